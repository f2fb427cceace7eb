// Weights that a loop reads by column are transposed before it.
// CHECK: it is transposed once
module {
  func.func public @main(%arg0: tensor<4x25xi32>, %arg1: tensor<100x25xi32>) -> (tensor<4x25xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i64>
    %0:3 = stablehlo.while(%iterArg = %arg1, %iterArg_0 = %c, %iterArg_1 = %arg0) : tensor<100x25xi32>, tensor<i64>, tensor<4x25xi32>
    cond {
      %c_2 = stablehlo.constant dense<30> : tensor<i64>
      %1 = stablehlo.compare LT, %iterArg_0, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    } do {
      %1 = stablehlo.transpose %iterArg, dims = [1, 0] : (tensor<100x25xi32>) -> tensor<25x100xi32>
      %2 = stablehlo.dot_general %iterArg_1, %1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x25xi32>, tensor<25x100xi32>) -> tensor<4x100xi32>
      %3 = stablehlo.slice %2 [0:4, 0:25] : (tensor<4x100xi32>) -> tensor<4x25xi32>
      %c_2 = stablehlo.constant dense<1> : tensor<i64>
      %4 = stablehlo.add %iterArg_0, %c_2 : tensor<i64>
      stablehlo.return %iterArg, %4, %3 : tensor<100x25xi32>, tensor<i64>, tensor<4x25xi32>
    }
    return %0#2 : tensor<4x25xi32>
  }
}
