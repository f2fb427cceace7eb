func.func @main(%x: tensor<9x33x17xf32>, %scale: tensor<33xf32>, %offset: tensor<33xf32>, %dy: tensor<9x33x17xf32>)
    -> (tensor<9x33x17xf32>, tensor<33xf32>, tensor<9x33x17xf32>, tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>) {
  %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %scale, %offset) <{epsilon = 1.0e-03 : f32, feature_index = 1 : i64}>
    : (tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>) -> (tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>)
  %z = "stablehlo.batch_norm_inference"(%dy, %scale, %offset, %mean, %var) <{epsilon = 0.5 : f32, feature_index = 1 : i64}>
    : (tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>, tensor<33xf32>, tensor<33xf32>) -> tensor<9x33x17xf32>
  %g:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %var, %dy) <{epsilon = 1.0e-03 : f32, feature_index = 1 : i64}>
    : (tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>, tensor<33xf32>, tensor<9x33x17xf32>)
    -> (tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>)
  return %y, %var, %z, %g#0, %g#1, %g#2
    : tensor<9x33x17xf32>, tensor<33xf32>, tensor<9x33x17xf32>, tensor<9x33x17xf32>, tensor<33xf32>, tensor<33xf32>
}
