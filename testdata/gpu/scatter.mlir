// Updates that meet are sorted; some fall outside the table.
// CHECK: bitonic sort
module {
  func.func public @main(%arg0: tensor<900x4xi32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<1100xi32>, %arg2: tensor<1100xi32>, %arg3: tensor<1100x4xi32>) -> (tensor<900x4xi32>) {
    %0 = stablehlo.multiply %arg1, %arg2 : tensor<1100xi32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<1100xi32>) -> tensor<1100x1xi32>
    %2 = "stablehlo.scatter"(%arg0, %1, %arg3) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
    ^bb0(%arg4: tensor<i32>, %arg5: tensor<i32>):
      %3 = stablehlo.add %arg4, %arg5 : tensor<i32>
      stablehlo.return %3 : tensor<i32>
    }) : (tensor<900x4xi32>, tensor<1100x1xi32>, tensor<1100x4xi32>) -> tensor<900x4xi32>
    return %2 : tensor<900x4xi32>
  }
}
