// The generic form, with aliases, locations, a resource, sharding and unknown attributes.
// run: '[10, 20]'
// out: [11 22]
// out: [true false true false false false false false true]
// out: [(1+2i) (1+2i)]
#here = loc("model.py":3:1 to :9)
!vector = tensor<2xf32>
"builtin.module"() <{sym_name = "m"}> ({
  "sdy.mesh"() <{mesh = #sdy.mesh<["a"=1]>, sym_name = "mesh"}> : () -> ()
  "func.func"() <{arg_attrs = [{sdy.sharding = #sdy.sharding<@mesh, [{"a"}]>}], sym_name = "main",
      function_type = (!vector) -> (!vector, tensor<9xi1>, tensor<2xcomplex<f32>>)}> ({
  ^bb0(%x: !vector loc("x)"(#here))):
    %0 = "stablehlo.constant"() <{value = dense_resource<weights> : !vector}> : () -> !vector
    %1 = "stablehlo.add"(%x, %0) {mine.map = affine_map<(d0) -> (d0)>, mine.flag, "odd \22name" = 1.0e-3 : f16}
      : (!vector, !vector) -> !vector loc(#later)
    %2 = "stablehlo.custom_call"(%1) <{call_target_name = "Sharding"}> {mhlo.sharding = "{replicated}"} : (!vector) -> !vector
    %3 = sdy.sharding_constraint %2 <@mesh, [{"a"}]> : !vector
    %4 = stablehlo.constant dense<"0x0501"> : tensor<9xi1>
    %5 = stablehlo.constant dense<(1.0, 0x40000000)> : tensor<2xcomplex<f32>>
    "func.return"(%3, %4, %5) : (!vector, tensor<9xi1>, tensor<2xcomplex<f32>>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32} : () -> () loc(unknown)
#later = loc(callsite("f" at #here))
{-#
  dialect_resources: { builtin: { weights: "0x040000000000803f00000040" } }
#-}
