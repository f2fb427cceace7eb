// Rows longer than a block, with many equal keys.
// CHECK: bitonic sort
module {
  func.func public @main(%arg0: tensor<2x5000xi32>, %arg1: tensor<2x5000xf32>) -> (tensor<2x5000xi32>, tensor<2x5000xf32>) {
    %0:2 = "stablehlo.sort"(%arg0, %arg1) <{dimension = 1 : i64, is_stable = true}> ({
    ^bb0(%arg2: tensor<i32>, %arg3: tensor<i32>, %arg4: tensor<f32>, %arg5: tensor<f32>):
      %1 = stablehlo.compare LT, %arg2, %arg3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    }) : (tensor<2x5000xi32>, tensor<2x5000xf32>) -> (tensor<2x5000xi32>, tensor<2x5000xf32>)
    return %0#0, %0#1 : tensor<2x5000xi32>, tensor<2x5000xf32>
  }
}
