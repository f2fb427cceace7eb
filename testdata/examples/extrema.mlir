// The least and greatest of eight numbers, where each is, and their mean: five results, which
// tupelo computes in one pass.
func.func @main(%x: tensor<8xf32>)
    -> (tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<f32>) {
  %least:2 = call @least(%x) : (tensor<8xf32>) -> (tensor<f32>, tensor<i32>)
  %negated = stablehlo.negate %x : tensor<8xf32>
  %opposite:2 = call @least(%negated) : (tensor<8xf32>) -> (tensor<f32>, tensor<i32>)
  %greatest = stablehlo.negate %opposite#0 : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %count = stablehlo.constant dense<8.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<8xf32>, tensor<f32>) -> tensor<f32>
  %mean = stablehlo.divide %sum, %count : tensor<f32>
  return %least#0, %least#1, %greatest, %opposite#1, %mean
    : tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<f32>
}

func.func private @least(%x: tensor<8xf32>) -> (tensor<f32>, tensor<i32>) {
  %places = stablehlo.iota dim = 0 : tensor<8xi32>
  %infinity = stablehlo.constant dense<0x7F800000> : tensor<f32>
  %first = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.reduce(%x init: %infinity), (%places init: %first) across dimensions = [0]
    : (tensor<8xf32>, tensor<8xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
  reducer(%a: tensor<f32>, %b: tensor<f32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %keep = stablehlo.compare LE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %value = stablehlo.select %keep, %a, %b : tensor<i1>, tensor<f32>
    %place = stablehlo.select %keep, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %value, %place : tensor<f32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<f32>, tensor<i32>
}
