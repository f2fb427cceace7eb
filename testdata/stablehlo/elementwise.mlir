// run: '[0, Inf, -Inf, NaN]' '[2, -1, 0, 3]' '[10, -3, 0, -1]' '[(1+2i), (1-3i)]' 1
// out: [0.5 1 0 NaN]
// out: [true false false false]
// out: [0 1 -1 NaN]
// out: [1024 -1 1 0]
// out: [(1-2i) (1+3i)]
// out: [(1+2i) (1+3i)]
// out: [-1 0]
func.func @main(%x: tensor<4xf32>, %base: tensor<4xi32>, %exponent: tensor<4xi32>,
                %z: tensor<2xcomplex<f32>>, %at: tensor<i32>)
    -> (tensor<4xf32>, tensor<4xi1>, tensor<4xf32>, tensor<4xi32>, tensor<2xcomplex<f32>>,
        tensor<2xcomplex<f32>>, tensor<2xi32>) {
  %logistic = stablehlo.logistic %x : tensor<4xf32>
  %finite = stablehlo.is_finite %x : (tensor<4xf32>) -> tensor<4xi1>
  %low = stablehlo.constant dense<-1.0> : tensor<f32>
  %high = stablehlo.constant dense<1.0> : tensor<f32>
  %clamped = stablehlo.clamp %low, %x, %high : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %power = stablehlo.power %base, %exponent : tensor<4xi32>
  %conjugate = chlo.conj %z : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  %greater = stablehlo.maximum %z, %conjugate : tensor<2xcomplex<f32>>
  %start = stablehlo.reshape %at : (tensor<i32>) -> tensor<1xi32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %limit = stablehlo.add %start, %two : tensor<1xi32>
  %window = stablehlo.real_dynamic_slice %base, %start, %limit, %one
    : (tensor<4xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  return %logistic, %finite, %clamped, %power, %conjugate, %greater, %window
    : tensor<4xf32>, tensor<4xi1>, tensor<4xf32>, tensor<4xi32>, tensor<2xcomplex<f32>>,
      tensor<2xcomplex<f32>>, tensor<2xi32>
}
