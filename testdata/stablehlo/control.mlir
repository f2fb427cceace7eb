// A loop whose body branches, with a captured value, a tuple and a composite.
// run: 6 0
// out: 8
// out: [12 12]
// run: 1 -7
// out: 0
// out: [-1 -1]
func.func private @twice(%x: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %x, %x : tensor<i32>
  return %0 : tensor<i32>
}
func.func @main(%start: tensor<i32>, %way: tensor<i32>) -> (tensor<i32>, tensor<2xi32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:2 = stablehlo.while(%n = %start, %steps = %zero) : tensor<i32>, tensor<i32>
  cond {
    %more = stablehlo.compare GT, %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %low = stablehlo.and %n, %one : tensor<i32>
    %odd = stablehlo.convert %low : (tensor<i32>) -> tensor<i1>
    %next = "stablehlo.if"(%odd) ({
      %a = stablehlo.composite "my.twice" %n {decomposition = @twice} : (tensor<i32>) -> tensor<i32>
      %b = stablehlo.add %a, %n : tensor<i32>
      %c = stablehlo.add %b, %one : tensor<i32>
      stablehlo.return %c : tensor<i32>
    }, {
      %a = stablehlo.shift_right_arithmetic %n, %one : tensor<i32>
      stablehlo.return %a : tensor<i32>
    }) : (tensor<i1>) -> tensor<i32>
    %counted = stablehlo.add %steps, %one : tensor<i32>
    stablehlo.return %next, %counted : tensor<i32>, tensor<i32>
  }
  %pair = stablehlo.tuple %0#1, %start : tuple<tensor<i32>, tensor<i32>>
  %1 = "stablehlo.case"(%way) ({
    %a = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<i32>, tensor<i32>>) -> tensor<i32>
    %b = func.call @twice(%a) : (tensor<i32>) -> tensor<i32>
    stablehlo.return %b : tensor<i32>
  }, {
    %a = stablehlo.negate %start : tensor<i32>
    stablehlo.return %a : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  %2 = stablehlo.broadcast %1, sizes = [2] : (tensor<i32>) -> tensor<2xi32>
  return %0#1, %2 : tensor<i32>, tensor<2xi32>
}
