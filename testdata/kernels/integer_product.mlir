// A product of bytes multiplies words of several terms.
// CHECK: reduce 35]
module {
  func.func public @main(%arg0: tensor<40x70xi8>, %arg1: tensor<70x50xi8>) -> (tensor<40x50xi32>) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<40x70xi8>, tensor<70x50xi8>) -> tensor<40x50xi32>
    return %0 : tensor<40x50xi32>
  }
}
