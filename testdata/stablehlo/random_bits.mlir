// Both generators. XLA gave the answers; floats are in units of 0.0001.
// run: '[1,2,4294967295,4294967295]'
// out: [1 2 1 0]
// out: [3850963268 2619805951 629071667]
// out: [1 2 2 0]
// out: [11251980885262141764 10065618714822106931 5203543169901498931]
// out: [1 2 0 0]
// out: [875035680 2457449792 952865925]
// out: [1 2 1 0]
// out: [10554666489077038112 2302958548785271941 1141394929143639256]
// out: [0 1 1 0]
// out: [1 0 2 0 -1 -1 -1 -1]
module @jit_g {
  func.func public @main(%arg0: tensor<4xui32>) -> (tensor<4xui32>, tensor<3xui32>, tensor<4xui32>, tensor<3xui64>, tensor<4xui32>, tensor<3xui32>, tensor<4xui32>, tensor<3xui64>, tensor<4xui32>, tensor<8xi16>) {
    %0 = stablehlo.reshape %arg0 : (tensor<4xui32>) -> tensor<2x2xui32>
    %1 = stablehlo.bitcast_convert %0 : (tensor<2x2xui32>) -> tensor<2xui64>
    %output_state, %output = stablehlo.rng_bit_generator %1, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x1xui32>)
    %2 = stablehlo.bitcast_convert %output_state : (tensor<2xui64>) -> tensor<2x2xui32>
    %3 = stablehlo.reshape %2 : (tensor<2x2xui32>) -> tensor<4xui32>
    %4 = stablehlo.reshape %arg0 : (tensor<4xui32>) -> tensor<2x2xui32>
    %5 = stablehlo.bitcast_convert %4 : (tensor<2x2xui32>) -> tensor<2xui64>
    %output_state_0, %output_1 = stablehlo.rng_bit_generator %5, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    %6 = stablehlo.bitcast_convert %output_state_0 : (tensor<2xui64>) -> tensor<2x2xui32>
    %7 = stablehlo.reshape %6 : (tensor<2x2xui32>) -> tensor<4xui32>
    %8 = stablehlo.reshape %arg0 : (tensor<4xui32>) -> tensor<2x2xui32>
    %9 = stablehlo.bitcast_convert %8 : (tensor<2x2xui32>) -> tensor<2xui64>
    %output_state_2, %output_3 = stablehlo.rng_bit_generator %9, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x1xui32>)
    %10 = stablehlo.bitcast_convert %output_state_2 : (tensor<2xui64>) -> tensor<2x2xui32>
    %11 = stablehlo.reshape %10 : (tensor<2x2xui32>) -> tensor<4xui32>
    %12 = stablehlo.reshape %arg0 : (tensor<4xui32>) -> tensor<2x2xui32>
    %13 = stablehlo.bitcast_convert %12 : (tensor<2x2xui32>) -> tensor<2xui64>
    %output_state_4, %output_5 = stablehlo.rng_bit_generator %13, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    %14 = stablehlo.bitcast_convert %output_state_4 : (tensor<2xui64>) -> tensor<2x2xui32>
    %15 = stablehlo.reshape %14 : (tensor<2x2xui32>) -> tensor<4xui32>
    %16 = stablehlo.reverse %arg0, dims = [0] : tensor<4xui32>
    %17 = chlo.mulhi %arg0, %16 : tensor<4xui32>, tensor<4xui32> -> tensor<4xui32>
    %18 = stablehlo.bitcast_convert %arg0 : (tensor<4xui32>) -> tensor<4x2xi16>
    %19 = stablehlo.reshape %output : (tensor<3x1xui32>) -> tensor<3xui32>
    %20 = stablehlo.reshape %output_3 : (tensor<3x1xui32>) -> tensor<3xui32>
    %21 = stablehlo.reshape %18 : (tensor<4x2xi16>) -> tensor<8xi16>
    return %3, %19, %7, %output_1, %11, %20, %15, %output_5, %17, %21 : tensor<4xui32>, tensor<3xui32>, tensor<4xui32>, tensor<3xui64>, tensor<4xui32>, tensor<3xui32>, tensor<4xui32>, tensor<3xui64>, tensor<4xui32>, tensor<8xi16>
  }
}
