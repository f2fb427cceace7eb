// Functions for the tests of partitioned launches.

// Rows less their column sums, the Gram matrix of those, a histogram, and each column's argmax.
func.func @main(%x: tensor<101x7xi32>, %bins: tensor<9xi32>) -> (tensor<101x7xi32>, tensor<7x7xi32>, tensor<9xi32>, tensor<7xi32>) {
  %five = stablehlo.constant dense<5> : tensor<i32>
  %sums = stablehlo.reduce(%x init: %five) applies stablehlo.add across dimensions = [0] : (tensor<101x7xi32>, tensor<i32>) -> tensor<7xi32>
  %spread = stablehlo.broadcast %sums, sizes = [101] : (tensor<7xi32>) -> tensor<101x7xi32>
  %centred = stablehlo.subtract %x, %spread : tensor<101x7xi32>
  %gram = stablehlo.dot_general %centred, %centred, contracting_dims = [0] x [0] : (tensor<101x7xi32>, tensor<101x7xi32>) -> tensor<7x7xi32>
  %counts = "stablehlo.scatter"(%bins, %x, %centred) <{scatter_dimension_numbers = #stablehlo.scatter<
    inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 2>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<9xi32>, tensor<101x7xi32>, tensor<101x7xi32>) -> tensor<9xi32>
  %rows = stablehlo.iota dim = 0 : tensor<101x7xi32>
  %least = stablehlo.constant dense<-2147483648> : tensor<i32>
  %best:2 = stablehlo.reduce(%x init: %least), (%rows init: %five) across dimensions = [0]
    : (tensor<101x7xi32>, tensor<101x7xi32>, tensor<i32>, tensor<i32>) -> (tensor<7xi32>, tensor<7xi32>)
  reducer(%a: tensor<i32>, %b: tensor<i32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %keep = stablehlo.compare GE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %value = stablehlo.select %keep, %a, %b : tensor<i1>, tensor<i32>
    %place = stablehlo.select %keep, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %value, %place : tensor<i32>, tensor<i32>
  }
  return %centred, %gram, %counts, %best#1 : tensor<101x7xi32>, tensor<7x7xi32>, tensor<9xi32>, tensor<7xi32>
}

func.func @add_sum(%x: tensor<3xi32>) -> tensor<3xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
  %0 = chlo.broadcast_add %x, %sum : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

func.func @reversed(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = stablehlo.reverse %x, dims = [0] : tensor<3xi32>
  return %0 : tensor<3xi32>
}
