// On one device a collective is an identity, but a permutation without pairs gives zeros.
// run: '[1, -2]'
// out: [1 -2]
// out: [0 0]
!v = tensor<2xf32>
sdy.mesh @single = <["i"=1]>
func.func @main(%x: !v) -> (!v, !v) {
  sdy.sharding_group %x group_id=0 : !v
  %0 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<0> : tensor<1x1xi64>, use_global_device_ids}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (!v) -> !v
  %1 = "stablehlo.async_start"(%0) ({
    %all = "stablehlo.all_gather"(%0) {all_gather_dim = 0, replica_groups = dense<0> : tensor<1x1xi64>} : (!v) -> !v
    stablehlo.return %all : !v
  }) : (!v) -> !stablehlo.future<!v>
  %2 = "stablehlo.async_done"(%1) : (!stablehlo.future<!v>) -> !v
  %3 = "stablehlo.collective_permute"(%2) {source_target_pairs = dense<0> : tensor<1x2xi64>} : (!v) -> !v
  %4 = "stablehlo.collective_permute"(%2) {source_target_pairs = dense<> : tensor<0x2xi64>} : (!v) -> !v
  return %3, %4 : !v, !v
}
