// What a loop cannot update in place changes buffers, a result too, an odd number of times.
// CHECK: swap their buffers
module @jit_swaps attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<301xi32>, %arg1: tensor<301xi32>, %arg2: tensor<301xi32>) -> (tensor<301xi32> {jax.result_info = "result[0]"}, tensor<i32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0:4 = stablehlo.while(%iterArg = %c, %iterArg_2 = %arg0, %iterArg_3 = %arg1, %iterArg_4 = %arg2) : tensor<i32>, tensor<301xi32>, tensor<301xi32>, tensor<301xi32>
    cond {
      %c_5 = stablehlo.constant dense<21> : tensor<i32>
      %4 = stablehlo.compare LT, %iterArg, %c_5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %4 : tensor<i1>
    } do {
      %4:3 = func.call @closed_call(%iterArg_2, %iterArg_3, %iterArg_4) : (tensor<301xi32>, tensor<301xi32>, tensor<301xi32>) -> (tensor<301xi32>, tensor<301xi32>, tensor<301xi32>)
      %c_5 = stablehlo.constant dense<1> : tensor<i32>
      %5 = stablehlo.add %iterArg, %c_5 : tensor<i32>
      stablehlo.return %5, %4#0, %4#1, %4#2 : tensor<i32>, tensor<301xi32>, tensor<301xi32>, tensor<301xi32>
    }
    %1 = stablehlo.add %0#2, %0#3 : tensor<301xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %2:2 = stablehlo.while(%iterArg = %c_0, %iterArg_2 = %1) : tensor<i32>, tensor<301xi32>
    cond {
      %c_3 = stablehlo.constant dense<35> : tensor<i32>
      %4 = stablehlo.compare LT, %iterArg, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %4 : tensor<i1>
    } do {
      %4 = func.call @closed_call_1(%iterArg_2) : (tensor<301xi32>) -> tensor<301xi32>
      %c_3 = stablehlo.constant dense<1> : tensor<i32>
      %5 = stablehlo.add %iterArg, %c_3 : tensor<i32>
      stablehlo.return %5, %4 : tensor<i32>, tensor<301xi32>
    }
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.reduce(%2#1 init: %c_1) applies stablehlo.add across dimensions = [0] : (tensor<301xi32>, tensor<i32>) -> tensor<i32>
    return %0#1, %3 : tensor<301xi32>, tensor<i32>
  }
  func.func private @closed_call(%arg0: tensor<301xi32>, %arg1: tensor<301xi32>, %arg2: tensor<301xi32>) -> (tensor<301xi32>, tensor<301xi32>, tensor<301xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0:2 = stablehlo.while(%iterArg = %c, %iterArg_0 = %arg0) : tensor<i32>, tensor<301xi32>
    cond {
      %c_1 = stablehlo.constant dense<21> : tensor<i32>
      %3 = stablehlo.compare LT, %iterArg, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %3 : tensor<i1>
    } do {
      %3 = func.call @closed_call_0(%iterArg_0) : (tensor<301xi32>) -> tensor<301xi32>
      %c_1 = stablehlo.constant dense<1> : tensor<i32>
      %4 = stablehlo.add %iterArg, %c_1 : tensor<i32>
      stablehlo.return %4, %3 : tensor<i32>, tensor<301xi32>
    }
    %1 = stablehlo.subtract %arg2, %arg1 : tensor<301xi32>
    %2 = stablehlo.add %1, %0#1 : tensor<301xi32>
    return %0#1, %2, %arg1 : tensor<301xi32>, tensor<301xi32>, tensor<301xi32>
  }
  func.func private @closed_call_0(%arg0: tensor<301xi32>) -> tensor<301xi32> {
    %0 = stablehlo.reverse %arg0, dims = [0] : tensor<301xi32>
    %c = stablehlo.constant dense<3> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<301xi32>
    %2 = stablehlo.multiply %0, %1 : tensor<301xi32>
    %3 = stablehlo.add %arg0, %2 : tensor<301xi32>
    return %3 : tensor<301xi32>
  }
  func.func private @closed_call_1(%arg0: tensor<301xi32>) -> tensor<301xi32> {
    %c = stablehlo.constant dense<5> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<301xi32>
    %1 = stablehlo.multiply %arg0, %0 : tensor<301xi32>
    %2 = stablehlo.reverse %arg0, dims = [0] : tensor<301xi32>
    %3 = stablehlo.subtract %1, %2 : tensor<301xi32>
    return %3 : tensor<301xi32>
  }
}
