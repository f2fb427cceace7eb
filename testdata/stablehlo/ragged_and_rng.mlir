// A ragged free and a ragged summed dimension. rng stays in range, has the mean and variance asked
// for, and does not repeat itself.
// run: '[[1, 2], [3, 4], [5, 6]]' '[[[1], [0]], [[0], [10]]]' '[2, 1]'
// out: [[1] [3] [60]]
// out: [[[10 14] [14 20]] [[25 30] [30 36]]]
// out: [-2 2 3 4 0]
func.func @main(%x: tensor<3x2xi32>, %y: tensor<2x2x1xi32>, %sizes: tensor<2xi32>)
    -> (tensor<3x1xi32>, tensor<2x2x2xi32>, tensor<5xi32>) {
  %0 = "chlo.ragged_dot"(%x, %y, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<3x2xi32>, tensor<2x2x1xi32>, tensor<2xi32>) -> tensor<3x1xi32>
  %1 = "chlo.ragged_dot"(%x, %x, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}>
    : (tensor<3x2xi32>, tensor<3x2xi32>, tensor<2xi32>) -> tensor<2x2x2xi32>

  %shape = stablehlo.constant dense<4000> : tensor<1xi64>
  %low = stablehlo.constant dense<-2> : tensor<i32>
  %high = stablehlo.constant dense<3> : tensor<i32>
  %u = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<4000xi32>
  %least = stablehlo.reduce(%u init: %high) applies stablehlo.minimum across dimensions = [0] : (tensor<4000xi32>, tensor<i32>) -> tensor<i32>
  %most = stablehlo.reduce(%u init: %low) applies stablehlo.maximum across dimensions = [0] : (tensor<4000xi32>, tensor<i32>) -> tensor<i32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  %three = stablehlo.constant dense<3.0> : tensor<f32>
  %a = stablehlo.rng %three, %two, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4000xf32>
  %b = stablehlo.rng %zero, %two, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4000xf32>
  %sum = stablehlo.reduce(%a init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4000xf32>, tensor<f32>) -> tensor<f32>
  %squares = stablehlo.dot %b, %b : (tensor<4000xf32>, tensor<4000xf32>) -> tensor<f32>
  %products = stablehlo.dot %a, %b : (tensor<4000xf32>, tensor<4000xf32>) -> tensor<f32>
  %2 = stablehlo.reshape %least : (tensor<i32>) -> tensor<1xi32>
  %3 = stablehlo.reshape %most : (tensor<i32>) -> tensor<1xi32>
  %4 = call @mean(%sum) : (tensor<f32>) -> tensor<1xi32>
  %5 = call @mean(%squares) : (tensor<f32>) -> tensor<1xi32>
  %6 = call @mean(%products) : (tensor<f32>) -> tensor<1xi32>
  %all = stablehlo.concatenate %2, %3, %4, %5, %6, dim = 0
    : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<5xi32>
  return %0, %1, %all : tensor<3x1xi32>, tensor<2x2x2xi32>, tensor<5xi32>
}

func.func private @mean(%sum: tensor<f32>) -> tensor<1xi32> {
  %count = stablehlo.constant dense<4000.0> : tensor<f32>
  %0 = stablehlo.divide %sum, %count : tensor<f32>
  %1 = stablehlo.round_nearest_even %0 : tensor<f32>
  %2 = stablehlo.convert %1 : (tensor<f32>) -> tensor<i32>
  %3 = stablehlo.reshape %2 : (tensor<i32>) -> tensor<1xi32>
  return %3 : tensor<1xi32>
}
