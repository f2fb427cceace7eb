// Bytes have no masked accesses before AVX-512, and a piece of a concatenation runs backwards.
// CHECK: (Pad)
module @jit_life attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<37x71xui8>, %arg1: tensor<5x43xi16>) -> (tensor<37x71xui8> {jax.result_info = "result[0]"}, tensor<5x86xi16> {jax.result_info = "result[1]"}) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = call @_pad(%arg0, %c) : (tensor<37x71xui8>, tensor<i32>) -> tensor<39x73xui8>
    %1 = stablehlo.slice %0 [0:37, 0:71] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %c_0 = stablehlo.constant dense<0> : tensor<ui8>
    %2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<ui8>) -> tensor<37x71xui8>
    %3 = stablehlo.add %2, %1 : tensor<37x71xui8>
    %4 = stablehlo.slice %0 [0:37, 1:72] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %5 = stablehlo.add %3, %4 : tensor<37x71xui8>
    %6 = stablehlo.slice %0 [0:37, 2:73] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %7 = stablehlo.add %5, %6 : tensor<37x71xui8>
    %8 = stablehlo.slice %0 [1:38, 0:71] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %9 = stablehlo.add %7, %8 : tensor<37x71xui8>
    %10 = stablehlo.slice %0 [1:38, 1:72] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %11 = stablehlo.add %9, %10 : tensor<37x71xui8>
    %12 = stablehlo.slice %0 [1:38, 2:73] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %13 = stablehlo.add %11, %12 : tensor<37x71xui8>
    %14 = stablehlo.slice %0 [2:39, 0:71] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %15 = stablehlo.add %13, %14 : tensor<37x71xui8>
    %16 = stablehlo.slice %0 [2:39, 1:72] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %17 = stablehlo.add %15, %16 : tensor<37x71xui8>
    %18 = stablehlo.slice %0 [2:39, 2:73] : (tensor<39x73xui8>) -> tensor<37x71xui8>
    %19 = stablehlo.add %17, %18 : tensor<37x71xui8>
    %20 = stablehlo.reverse %arg1, dims = [1] : tensor<5x43xi16>
    %21 = stablehlo.concatenate %20, %arg1, dim = 1 : (tensor<5x43xi16>, tensor<5x43xi16>) -> tensor<5x86xi16>
    return %19, %21 : tensor<37x71xui8>, tensor<5x86xi16>
  }
  func.func private @_pad(%arg0: tensor<37x71xui8>, %arg1: tensor<i32>) -> tensor<39x73xui8> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<ui8>
    %1 = stablehlo.pad %arg0, %0, low = [1, 1], high = [1, 1], interior = [0, 0] : (tensor<37x71xui8>, tensor<ui8>) -> tensor<39x73xui8>
    return %1 : tensor<39x73xui8>
  }
}
