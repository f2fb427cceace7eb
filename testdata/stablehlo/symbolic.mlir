// One module serves each batch size, and its assertions are checked.
// run: '[[1, 2], [3, 4]]'
// out: [0 1 1 2]
// out: [1 2 3 4]
// run: '[[1, 2], [3, 4], [5, 6]]'
// out: [0 1 1 2 2 3]
// out: [1 2 3 4 5 6]
// run: '[[1, 2]]'
// status: 1
// err: b must be at least 2, not 1.
// run: '[1, 2]'
// status: 1
// err: argument 0 has the shape of tensor<2xi32>, not of tensor<?x2xi32>
func.func @main(%x: tensor<?x2xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %b = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x2xi32>) -> tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %enough = stablehlo.compare GE, %b, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%enough, %b) {has_side_effect = true,
    error_message = "b must be at least 2, not {0}. Using the specifications: args[0].shape = (b, 2)."} : (tensor<i1>, tensor<i32>) -> ()
  %n = stablehlo.multiply %b, %two : tensor<i32>
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %flat = stablehlo.dynamic_reshape %x, %shape : (tensor<?x2xi32>, tensor<1xi32>) -> tensor<?xi32>
  %0:2 = stablehlo.while(%v = %flat, %size = %shape) : tensor<?xi32>, tensor<1xi32>
  cond {
    %first = stablehlo.slice %v [0:1] : (tensor<?xi32>) -> tensor<1xi32>
    %scalar = stablehlo.reshape %first : (tensor<1xi32>) -> tensor<i32>
    %more = stablehlo.convert %scalar : (tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %twos = stablehlo.dynamic_broadcast_in_dim %two, %size, dims = [] : (tensor<i32>, tensor<1xi32>) -> tensor<?xi32>
    %half = stablehlo.divide %v, %twos : tensor<?xi32>
    stablehlo.return %half, %size : tensor<?xi32>, tensor<1xi32>
  }
  return %0#0, %flat : tensor<?xi32>, tensor<?xi32>
}
