// A loop over small arrays keeps them in registers, and fills its output in place.
// CHECK: updates
// CHECK: values in registers
// CHECK-NOT: copy of
// CHECK-NOT: reduces
module @jit_scan attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<50x4xi32>, %arg1: tensor<4x4xi32>) -> (tensor<4x4xi32> {jax.result_info = "result[0]"}, tensor<50x4xi32> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x4xi32>
    %c_0 = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<50x4xi32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %2:5 = stablehlo.while(%iterArg = %arg0, %iterArg_2 = %arg1, %iterArg_3 = %c_1, %iterArg_4 = %0, %iterArg_5 = %1) : tensor<50x4xi32>, tensor<4x4xi32>, tensor<i32>, tensor<4x4xi32>, tensor<50x4xi32>
    cond {
      %c_6 = stablehlo.constant dense<50> : tensor<i32>
      %3 = stablehlo.compare LT, %iterArg_3, %c_6, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %3 : tensor<i1>
    } do {
      %3 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_3) : (tensor<50x4xi32>, tensor<i32>) -> tensor<4xi32>
      %4:2 = func.call @closed_call(%iterArg_2, %iterArg_4, %3) : (tensor<4x4xi32>, tensor<4x4xi32>, tensor<4xi32>) -> (tensor<4x4xi32>, tensor<4xi32>)
      %5 = func.call @dynamic_update_index_in_dim(%iterArg_5, %4#1, %iterArg_3) : (tensor<50x4xi32>, tensor<4xi32>, tensor<i32>) -> tensor<50x4xi32>
      %c_6 = stablehlo.constant dense<1> : tensor<i32>
      %6 = stablehlo.add %iterArg_3, %c_6 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_2, %6, %4#0, %5 : tensor<50x4xi32>, tensor<4x4xi32>, tensor<i32>, tensor<4x4xi32>, tensor<50x4xi32>
    }
    return %2#3, %2#4 : tensor<4x4xi32>, tensor<50x4xi32>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<50x4xi32>, %arg1: tensor<i32>) -> tensor<4xi32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.dynamic_slice %arg0, %arg1, %c, sizes = [1, 4] : (tensor<50x4xi32>, tensor<i32>, tensor<i32>) -> tensor<1x4xi32>
    %1 = stablehlo.reshape %0 : (tensor<1x4xi32>) -> tensor<4xi32>
    return %1 : tensor<4xi32>
  }
  func.func private @closed_call(%arg0: tensor<4x4xi32>, %arg1: tensor<4x4xi32>, %arg2: tensor<4xi32>) -> (tensor<4x4xi32>, tensor<4xi32>) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi32>
    %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<4x4xi32>) -> tensor<4x4xi32>
    %2 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<4xi32>) -> tensor<1x4xi32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<1x4xi32>) -> tensor<4x4xi32>
    %4 = stablehlo.add %1, %3 : tensor<4x4xi32>
    %5 = stablehlo.slice %arg1 [1:2, 0:4] : (tensor<4x4xi32>) -> tensor<1x4xi32>
    %6 = stablehlo.reshape %5 : (tensor<1x4xi32>) -> tensor<4xi32>
    return %4, %6 : tensor<4x4xi32>, tensor<4xi32>
  }
  func.func private @dynamic_update_index_in_dim(%arg0: tensor<50x4xi32>, %arg1: tensor<4xi32>, %arg2: tensor<i32>) -> tensor<50x4xi32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<4xi32>) -> tensor<1x4xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c : (tensor<50x4xi32>, tensor<1x4xi32>, tensor<i32>, tensor<i32>) -> tensor<50x4xi32>
    return %1 : tensor<50x4xi32>
  }
}
