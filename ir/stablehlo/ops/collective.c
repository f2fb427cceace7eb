/* Collectives and sharding annotations, on one device.
 *
 * A collective whose groups each have one member is an identity. An annotation says where data
 * lies, and changes no value. Code that is written for one shard of several is refused. */
#include "ir/stablehlo/import.h"

static bool has_several_devices(const tp_importer *m) {
    return m->func->program->has_several_devices;
}

static void require_one_device(const tp_importer *m, bool condition) {
    if (!condition)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "it is written for several devices");
}

/* Groups that are empty, or are given by a mesh's axes, span what the module has. */
static void import_collective(const tp_importer *m) {
    const tp_hlo_attr *groups = tp_hlo_attr_of(m, "replica_groups");
    bool is_listed = groups && groups->kind == TP_HLO_DENSE && groups->type->count == 2 &&
                     groups->type->dims[0] && groups->type->dims[1];
    require_one_device(m, is_listed ? groups->type->dims[1] == 1 : !has_several_devices(m));
    uint32_t count = m->in_count - (m->in_count && tp_hlo_int_or(m, "has_dynamic_root", 0));
    TP_HLO_REQUIRE(m, count == m->out_count, "it needs a result for each operand");
    for (uint32_t i = 0; i < count; i++)
        m->out[i] = tp_hlo_promoted(m, i, i);
}

/* A device that is no pair's target gets zeros. */
static void import_permute(const tp_importer *m) {
    require_one_device(m, !has_several_devices(m));
    tp_ints pairs = tp_hlo_ints(m, tp_hlo_attr_of(m, "source_target_pairs"));
    for (size_t i = 0; i < pairs.count; i++)
        require_one_device(m, !pairs.at[i]);
    m->out[0] = TP_HLO_MAP(part, tp_hlo_tensor(m, 0),
                           pairs.count ? part : tp_build_int(m->a.b, tp_type_of(m->a.fn, part), 0));
}

static void import_device_index(const tp_importer *m) {
    require_one_device(m, !has_several_devices(m));
    m->out[0] = tp_hlo_of(tp_build_int(m->a.b, tp_basic(m->ctx, TP_UINT32), 0));
}

/* Where per-shard code meets whole arrays, the shard must be the whole. With several devices only
 * fixed shapes can show that. */
static void require_whole(const tp_importer *m, tp_hlo_value x, uint32_t number) {
    const tp_hlo_type *declared = &m->func->values.at[number];
    tp_hlo_type actual = tp_hlo_type_of(m, x);
    require_one_device(m, tp_hlo_types_agree(&actual, declared) &&
                              !(has_several_devices(m) && tp_hlo_is_symbolic(declared)));
}

static void set_whole_results(const tp_importer *m, tp_hlo_values results) {
    tp_hlo_set_results(m, results);
    for (uint32_t i = 0; i < m->out_count; i++)
        require_whole(m, m->out[i], m->op->first_result + i);
}

static void import_manual_computation(const tp_importer *m) {
    const tp_hlo_region *body = m->op->regions.at;
    for (uint32_t i = 0; i < m->in_count && i < body->param_count; i++)
        require_whole(m, m->in[i], body->first_param + i);
    set_whole_results(m, tp_hlo_run_region(m, body, tp_hlo_operands(m)));
}

static void import_shard_conversion(const tp_importer *m) {
    set_whole_results(m, tp_hlo_operands(m));
}

static void import_nothing(const tp_importer *) {}

enum { ANY = TP_HLO_ANY };

#define COLLECTIVE(name, region_count) \
    {"stablehlo." name, import_collective, ANY, ANY, .regions = (region_count)}
#define ANNOTATION(name) {name, tp_hlo_import_identity, ANY, ANY, .forwards_values = true}

const tp_hlo_rule tp_hlo_collective_rules[] = {
    COLLECTIVE("all_gather", 0),
    COLLECTIVE("all_reduce", 1),
    COLLECTIVE("all_to_all", 0),
    COLLECTIVE("collective_broadcast", 0),
    COLLECTIVE("collective_reduce", 1),
    COLLECTIVE("cross-replica-sum", 0),
    COLLECTIVE("reduce_scatter", 1),
    {"stablehlo.collective_permute", import_permute, 1, .results = 1},
    {"stablehlo.partition_id", import_device_index, 0, .results = 1},
    {"stablehlo.replica_id", import_device_index, 0, .results = 1},

    {"sdy.manual_computation", import_manual_computation, ANY, ANY, .regions = 1},
    {"@SPMDFullToShardShape", import_shard_conversion, 1, .results = 1},
    {"@SPMDShardToFullShape", import_shard_conversion, 1, .results = 1},
    {"@xla.sdy.GlobalToLocalShape", import_shard_conversion, ANY, .results = ANY},
    {"@xla.sdy.LocalToGlobalShape", import_shard_conversion, ANY, .results = ANY},

    {"sdy.sharding_group", import_nothing, 1, .results = 0},
    {"@dce_sink", import_nothing, ANY, .results = 0},
    {"@xla.sdy.ShardingGroup", import_nothing, 1, .results = 0},
    ANNOTATION("sdy.data_flow_edge"),
    ANNOTATION("sdy.propagation_barrier"),
    ANNOTATION("sdy.reshard"),
    ANNOTATION("sdy.sharding_constraint"),
    ANNOTATION("@InspectSharding"),
    ANNOTATION("@LayoutConstraint"),
    ANNOTATION("@Sharding"),
    ANNOTATION("@annotate_device_placement"),
    ANNOTATION("@xla.sdy.FuncResultSharding"),
    ANNOTATION("@xla.sdy.PropagationBarrier"),
    {},
};
