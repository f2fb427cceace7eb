// The host runs a loop of long steps, and reads back only what it tests.
// CHECK: it is a branch condition
// CHECK-NOT: live ranges overlap
module {
  func.func public @main(%arg0: tensor<40000xi32>) -> (tensor<40000xi32>, tensor<i32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0:2 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %c) : tensor<40000xi32>, tensor<i32>
    cond {
      %c_1 = stablehlo.constant dense<4> : tensor<i32>
      %1 = stablehlo.compare LT, %iterArg_0, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %1 : tensor<i1>
    } do {
      %1 = stablehlo.reverse %iterArg, dims = [0] : tensor<40000xi32>
      %2 = stablehlo.broadcast_in_dim %iterArg_0, dims = [] : (tensor<i32>) -> tensor<40000xi32>
      %3 = stablehlo.add %1, %2 : tensor<40000xi32>
      %c_1 = stablehlo.constant dense<1> : tensor<i32>
      %4 = stablehlo.add %iterArg_0, %c_1 : tensor<i32>
      %5 = stablehlo.slice %iterArg [5:6] : (tensor<40000xi32>) -> tensor<1xi32>
      %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
      %c_2 = stablehlo.constant dense<1> : tensor<i32>
      %7 = stablehlo.and %6, %c_2 : tensor<i32>
      %8 = stablehlo.add %4, %7 : tensor<i32>
      stablehlo.return %3, %8 : tensor<40000xi32>, tensor<i32>
    }
    return %0#0, %0#1 : tensor<40000xi32>, tensor<i32>
  }
}
