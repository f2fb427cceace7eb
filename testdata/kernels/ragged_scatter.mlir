// Each task has a table of its own. The updates that do not divide evenly come last.
// CHECK: loops=[4, 16500]
// CHECK: loops=[3]
module {
  func.func public @main(%arg0: tensor<20xi32>, %arg1: tensor<66003xi32>, %arg2: tensor<66003xi32>) -> (tensor<20xi32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<66003xi32>
    %1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<66003xi32>, tensor<66003xi32>) -> tensor<66003xi1>
    %c_0 = stablehlo.constant dense<20> : tensor<i32>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<66003xi32>
    %3 = stablehlo.add %arg1, %2 : tensor<66003xi32>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<66003xi1>, tensor<66003xi32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<66003xi32>) -> tensor<66003x1xi32>
    %6 = "stablehlo.scatter"(%arg0, %5, %arg2) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      %7 = stablehlo.add %arg3, %arg4 : tensor<i32>
      stablehlo.return %7 : tensor<i32>
    }) : (tensor<20xi32>, tensor<66003x1xi32>, tensor<66003xi32>) -> tensor<20xi32>
    return %6 : tensor<20xi32>
  }
}
