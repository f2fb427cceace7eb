// Shapes that are computed with the shape, tensor and arith dialects.
// run: '[[0, 1], [2, -3], [4, 5]]' '[10, 20]'
// out: [10 21 12 17 14 25]
// out: 6
func.func @main(%x: tensor<?x2xf32>, %y: tensor<2xf32>) -> (tensor<?xf32>, tensor<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %sx = shape.shape_of %x : tensor<?x2xf32> -> tensor<2xindex>
  %sy = shape.shape_of %y : tensor<2xf32> -> tensor<1xindex>
  %w0 = shape.cstr_broadcastable %sx, %sy : tensor<2xindex>, tensor<1xindex>
  %w1 = shape.cstr_require %true, "never"
  %w = shape.assuming_all %w0, %w1
  %sum = shape.assuming %w -> (tensor<?x2xf32>) {
    %s = shape.broadcast %sx, %sy : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
    %b = stablehlo.dynamic_broadcast_in_dim %y, %s, dims = [1] : (tensor<2xf32>, tensor<2xindex>) -> tensor<?x2xf32>
    %r = stablehlo.add %x, %b : tensor<?x2xf32>
    shape.assuming_yield %r : tensor<?x2xf32>
  }
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %columns = tensor.extract %sx[%c1] : tensor<2xindex>
  %count = arith.muli %rows, %columns : index
  %narrow = arith.index_cast %count : index to i32
  %is_empty = arith.cmpi ult, %count, %c1 : index
  %length = arith.select %is_empty, %c0, %count : index
  %flat_shape = tensor.from_elements %length : tensor<1xindex>
  %flat = stablehlo.dynamic_reshape %sum, %flat_shape : (tensor<?x2xf32>, tensor<1xindex>) -> tensor<?xf32>
  %scalar = tensor.from_elements %narrow : tensor<i32>
  return %flat, %scalar : tensor<?xf32>, tensor<i32>
}
