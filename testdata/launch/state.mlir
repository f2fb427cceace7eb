// Functions for the tests of launchers.

// Moves `amount` from one array to another, reversing the first as it goes.
func.func @move(%from: tensor<999xi32>, %to: tensor<999xi32>, %amount: tensor<i32>)
    -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>) {
  %each = stablehlo.broadcast %amount, sizes = [999] : (tensor<i32>) -> tensor<999xi32>
  %turned = stablehlo.reverse %from, dims = [0] : tensor<999xi32>
  %0 = stablehlo.subtract %turned, %each : tensor<999xi32>
  %1 = stablehlo.add %to, %each : tensor<999xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %both = stablehlo.add %from, %to : tensor<999xi32>
  %sum = stablehlo.reduce(%both init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<999xi32>, tensor<i32>) -> tensor<i32>
  return %0, %1, %sum : tensor<999xi32>, tensor<999xi32>, tensor<i32>
}

// Moves 1 so many times. A negative count never ends.
func.func @repeat(%from: tensor<999xi32>, %to: tensor<999xi32>, %count: tensor<i32>)
    -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:4 = stablehlo.while(%a = %from, %b = %to, %sum = %zero, %left = %count) : tensor<999xi32>, tensor<999xi32>, tensor<i32>, tensor<i32>
  cond {
    %more = stablehlo.compare NE, %left, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %1:3 = func.call @move(%a, %b, %one) : (tensor<999xi32>, tensor<999xi32>, tensor<i32>) -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>)
    %step = stablehlo.sign %left : tensor<i32>
    %down = stablehlo.maximum %step, %zero : tensor<i32>
    %next = stablehlo.subtract %left, %down : tensor<i32>
    stablehlo.return %1#0, %1#1, %1#2, %next : tensor<999xi32>, tensor<999xi32>, tensor<i32>, tensor<i32>
  }
  return %0#0, %0#1, %0#2 : tensor<999xi32>, tensor<999xi32>, tensor<i32>
}

// Moves 1, calls the host, moves 1 and calls it again.
func.func @checked(%from: tensor<999xi32>, %to: tensor<999xi32>, %unused: tensor<i32>)
    -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:3 = call @move(%from, %to, %one) : (tensor<999xi32>, tensor<999xi32>, tensor<i32>) -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>)
  %again = stablehlo.custom_call @host(%0#0) : (tensor<999xi32>) -> tensor<i32>
  %1:3 = call @move(%0#0, %0#1, %again) : (tensor<999xi32>, tensor<999xi32>, tensor<i32>) -> (tensor<999xi32>, tensor<999xi32>, tensor<i32>)
  %last = stablehlo.custom_call @host(%1#1) : (tensor<999xi32>) -> tensor<i32>
  return %1#0, %1#1, %last : tensor<999xi32>, tensor<999xi32>, tensor<i32>
}
