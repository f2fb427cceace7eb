func.func @main(%p: tensor<i1>, %x: tensor<67x35xf32>, %k: tensor<67x35xi32>) -> (tensor<67x35xf32>, tensor<67x35xi32>, tensor<67x35xf32>) {
  %pair = stablehlo.tuple %x, %k : tuple<tensor<67x35xf32>, tensor<67x35xi32>>
  %0:2 = "stablehlo.if"(%p) ({
    %a = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<67x35xf32>, tensor<67x35xi32>>) -> tensor<67x35xf32>
    %b = stablehlo.power %k, %k : tensor<67x35xi32>
    stablehlo.return %a, %b : tensor<67x35xf32>, tensor<67x35xi32>
  }, {
    %a = stablehlo.logistic %x : tensor<67x35xf32>
    %b = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<67x35xf32>, tensor<67x35xi32>>) -> tensor<67x35xi32>
    %c = stablehlo.power %b, %k : tensor<67x35xi32>
    stablehlo.return %a, %c : tensor<67x35xf32>, tensor<67x35xi32>
  }) : (tensor<i1>) -> (tensor<67x35xf32>, tensor<67x35xi32>)
  %1 = "stablehlo.map"(%x, %k) <{dimensions = array<i64: 0, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<i32>):
    %half = stablehlo.constant dense<0.5> : tensor<f32>
    %c = stablehlo.convert %b : (tensor<i32>) -> tensor<f32>
    %d = stablehlo.clamp %half, %a, %c : tensor<f32>
    stablehlo.return %d : tensor<f32>
  }) : (tensor<67x35xf32>, tensor<67x35xi32>) -> tensor<67x35xf32>
  return %0#0, %0#1, %1 : tensor<67x35xf32>, tensor<67x35xi32>, tensor<67x35xf32>
}
