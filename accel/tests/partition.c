/* A partitioned launch gives what the whole function does, or is refused with the reason. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include <tupelo/data.h>
#include <tupelo/load.h>
#include <tupelo/partition.h>

#include "accel/tests/chains.h"
#include "accel/tests/compare.h"
#include "ssa/core/shape.h"

enum { MOST_VALUES = 8, MOST_DEVICES = 5 };

static void *allocate_buffer(tp_context *ctx, const tp_type *type) {
    tp_data *data;
    cr_assert_eq(tp_data_new(ctx, type, &data), TP_OK, "%s", tp_diagnostics_text(ctx));
    return tp_data_bytes(data);
}

static void *piece_of(tp_context *ctx, const tp_type *type, tp_placement placement, uint32_t device,
                      const void *whole) {
    void *piece = allocate_buffer(ctx, tp_piece_type(ctx, type, placement, device));
    if (whole)
        tp_piece_take(type, placement, device, whole, piece);
    return piece;
}

/* Every device's piece must be right, so replicas are checked too. */
static tp_status check(tp_func *fn, tp_partition_options options, uint64_t seed) {
    tp_context *ctx = fn->ctx;
    tp_partitioned *program;
    TP_TRY(tp_partition(fn, &options, &program));
    tp_signature signature = fn->signature;
    uint32_t n = options.devices;
    void *args[MOST_VALUES], *expected[MOST_VALUES], *in[MOST_VALUES * MOST_DEVICES],
        *out[MOST_VALUES * MOST_DEVICES];
    for (size_t i = 0; i < signature.param_count; i++) {
        const tp_type *type = signature.params[i].type;
        tp_random_elements(type, args[i] = allocate_buffer(ctx, type), seed + i);
        for (uint32_t d = 0; d < n; d++)
            in[i * n + d] =
                piece_of(ctx, type, (tp_placement){options.param_dims[i], n}, d, args[i]);
    }
    for (size_t i = 0; i < signature.result_count * n; i++) {
        const tp_type *type = signature.results[i / n].type;
        expected[i / n] = allocate_buffer(ctx, type);
        out[i] = piece_of(ctx, type, (tp_placement){options.result_dims[i / n], n}, i % n, NULL);
    }
    tp_executable *whole;
    TP_TRY(tp_compile(fn, &(tp_compile_options){.device = TP_DEVICE_INTERP}, &whole));
    TP_TRY(tp_launch(whole, (const void *const *)args, expected));
    TP_TRY(tp_partitioned_launch(program, (const void *const *)in, out));
    for (size_t i = 0; i < signature.result_count * n; i++) {
        const tp_type *type = signature.results[i / n].type;
        tp_placement placement = {options.result_dims[i / n], n};
        void *got = memcpy(allocate_buffer(ctx, type), expected[i / n], (size_t)tp_size_of(type));
        tp_piece_put(type, placement, i % n, out[i], got);
        cr_expect_lt(tp_first_difference(type, got, expected[i / n]), 0,
                     "seed %" PRIu64 ": piece %zu of result %zu", seed, i % n, i / n);
    }
    return TP_OK;
}

static int32_t some_dim(const tp_type *type, uint64_t choice, uint32_t devices) {
    tp_dims shape = tp_shape_of(type);
    uint32_t dim = (uint32_t)(choice % (shape.rank + 1));
    return dim < shape.rank && shape.at[dim] >= devices ? (int32_t)dim : TP_REPLICATED;
}

Test(partition, random_chains) {
    int split = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_func *fn = tp_random_chains(tp_module_new(ctx), seed, 1, true);
        int32_t params[MOST_VALUES], result;
        tp_partition_options options = {{.device = seed % 50 ? TP_DEVICE_INTERP : TP_DEVICE_CPU},
                                        2 + seed % 4,
                                        params,
                                        &result};
        bool splits = false;
        for (size_t i = 0; i < fn->signature.param_count; i++)
            splits |= (params[i] = some_dim(fn->signature.params[i].type,
                                            seed / 4 + i * (seed / 16), options.devices)) >= 0;
        result = some_dim(fn->signature.results->type, seed / 64, options.devices);
        tp_status status = check(fn, options, seed);
        cr_expect(status == TP_OK || status == TP_ERR_UNSUPPORTED, "seed %" PRIu64 ": %s", seed,
                  tp_diagnostics_text(ctx));
        split += splits && status == TP_OK;
        tp_context_free(ctx);
    }
    cr_expect_gt(split, 300);
}

static tp_func *loaded(tp_context *ctx, const char *path, const char *name) {
    tp_module *module = tp_module_new(ctx);
    cr_assert_eq(tp_load(module, &path, 1, NULL), TP_OK, "%s", tp_diagnostics_text(ctx));
    return tp_module_find(module, name);
}

static void check_reductions(tp_device_kind device, uint32_t devices) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = loaded(ctx, "testdata/launch/partition.mlir", "main");
    const int32_t whole = TP_REPLICATED;
    tp_partition_options options = {
        {.device = device}, devices, (int32_t[]){0, whole}, (int32_t[]){0, whole, 0, whole}};
    cr_expect_eq(check(fn, options, 1), TP_OK, "%s", tp_diagnostics_text(ctx));
    tp_context_free(ctx);
}

Test(partition, combines_reductions_across_uneven_pieces) {
    check_reductions(TP_DEVICE_CPU, 1);
    check_reductions(TP_DEVICE_CPU, 3);
}

Test(partition, on_a_gpu) {
    check_reductions(tp_gpu_for_test(), 2);
}

Test(partition, a_result_stays_split_for_the_next_launch) {
    tp_context *ctx = tp_context_new(NULL);
    tp_partitioned *program;
    tp_partition_options options = {.devices = 2, (int32_t[]){0}, (int32_t[]){0}};
    cr_assert_eq(
        tp_partition(loaded(ctx, "testdata/launch/partition.mlir", "add_sum"), &options, &program),
        TP_OK, "%s", tp_diagnostics_text(ctx));
    int32_t first[] = {1, 2, 3}, second[3];
    void *pieces[2][2] = {{first, first + 2}, {second, second + 2}};
    for (int i = 0; i < 2; i++)
        cr_assert_eq(tp_partitioned_launch(program, (const void *const *)pieces[i], pieces[!i]),
                     TP_OK);
    cr_expect_arr_eq(first, ((int32_t[]){31, 32, 33}), sizeof first);
    cr_expect_eq(
        tp_partitioned_launch(program, (const void *const *)pieces[0], (void *[]){second, first}),
        TP_ERR_USAGE);
    tp_context_free(ctx);
}

Test(partition, says_why_it_refuses) {
    static const struct {
        const char *name;
        uint32_t devices;
        const char *reason;
    } cases[] = {
        {"reversed", 2, "at this Reverse: it works across the dimension that is split"},
        {"add_sum", 4, "too short to split over 4 devices"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_func *fn = loaded(ctx, "testdata/launch/partition.mlir", cases[i].name);
        cr_expect_eq(check(fn,
                           (tp_partition_options){
                               .devices = cases[i].devices, (int32_t[]){0}, (int32_t[]){0}},
                           0),
                     TP_ERR_UNSUPPORTED);
        cr_expect(strstr(tp_diagnostics_text(ctx), cases[i].reason), "%s",
                  tp_diagnostics_text(ctx));
        tp_context_free(ctx);
    }
}
