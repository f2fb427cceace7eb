/* Plans an Fft. A GPU has a stage for each radix. A CPU transforms a batch in one stage, with a
 * signal in each lane; if there are few signals, or they are long, it views each as a matrix and
 * takes two stages, with the lanes across its columns (the four-step algorithm). */
#include "accel/schedule/fft.h"

#include <math.h>

enum {
    CONFLICTING_ROW_BYTES = 2048,
    MAX_STREAMED_RADIX = 8, /* the rows of a butterfly may all share one set of the L1 cache */
};

/* Costs for each complex point, in vector instructions. */
static constexpr double PASS_COST = 5;   /* loads, stores and a twiddle factor */
static constexpr double COLUMN_COST = 3; /* separating or interleaving the parts */
static constexpr double TRANSPOSE_COST = 12;
static constexpr double CONVERSION_COST = 16;
static constexpr double SPILL_COST = 12; /* each time a buffer outgrows a level of the cache */
static constexpr double TILE_COST = 60;  /* for each tile: the call and its loops */

/* The largest radix whose points stay in registers, or nearly so. */
static int64_t get_max_radix(const tp_target *target) {
    return tp_target_is_gpu(target) ? 8 : target->vector_register_count / 2;
}

/* Takes the fewest radices up to `max_radix`, of about equal size. Larger primes go last, where no
 * twiddle factor follows. */
static uint32_t choose_radices(int64_t length, int64_t max_radix, int64_t *radices) {
    int64_t rest = length;
    for (int64_t prime = 2; prime <= max_radix; prime++)
        while (rest % prime == 0)
            rest /= prime;
    uint32_t count = 0;
    for (int64_t left = length / rest; left > 1; left /= radices[count++]) {
        int pass_count = 1;
        for (int64_t reach = max_radix; reach < left; reach *= max_radix)
            pass_count++;
        for (int64_t radix = 2; radix <= max_radix; radix++) {
            if (left % radix)
                continue;
            radices[count] = radix;
            if (pow((double)radix, pass_count) >= (double)left)
                break;
        }
    }
    for (int64_t prime = max_radix + 1; rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            radices[count++] = prime;
    return count;
}

double tp_estimate_fft_tile_cost(const tp_fft_stage *stage) {
    if (stage->only_converts)
        return TILE_COST +
               CONVERSION_COST * (double)tp_count_fft_tile_samples(stage) / stage->lanes;
    double passes = 0,
           moves = (stage->remaining * stage->inner > 1 ? COLUMN_COST : TRANSPOSE_COST) +
                   (stage->inner > 1 ? COLUMN_COST : TRANSPOSE_COST);
    for (uint32_t i = 0; i < stage->radix_count; i++) {
        double radix = (double)stage->radices[i];
        passes += PASS_COST + (radix > TP_MAX_UNROLLED_RADIX ? 1.5 * radix : 3 * log2(radix));
    }
    return TILE_COST + moves * (double)tp_count_fft_points(stage) +
           (stage->convolution_length ? 2 * (passes + PASS_COST) : passes) *
               (double)tp_count_fft_buffer_points(stage);
}

/* Of one index of the outer dimension. */
static int64_t count_row_bytes(const tp_fft_stage *stage) {
    return tp_count_fft_points(stage) * stage->remaining * stage->inner * 2 *
           tp_size_of(stage->element_type);
}

static bool is_streamed(const tp_target *target, const tp_fft_stage *stage) {
    return stage->outer * count_row_bytes(stage) > 4 * target->l2_bytes;
}

/* Completes a CPU stage whose dimensions are set, and returns its cost. */
static double plan_stage(const tp_target *target, tp_fft_stage *stage) {
    int64_t signal_count = tp_count_lane_signals(stage);
    stage->lanes = (uint32_t)tp_min(target->vector_bytes / tp_size_of(stage->element_type),
                                    tp_round_up_to_power_of_two(tp_max(signal_count, 2)));
    if (tp_find_largest_prime_factor(stage->length) > TP_MAX_FFT_PRIME)
        stage->convolution_length = tp_choose_convolution_length(tp_count_fft_points(stage));
    int64_t max_radix = get_max_radix(target);
    if (is_streamed(target, stage) && stage->length > max_radix * max_radix &&
        count_row_bytes(stage) % (max_radix * CONFLICTING_ROW_BYTES) == 0)
        max_radix = tp_min(max_radix, MAX_STREAMED_RADIX);
    stage->radix_count =
        choose_radices(tp_count_fft_buffer_points(stage), max_radix, stage->radices);
    int64_t bytes = tp_count_fft_buffer_bytes(stage);
    int spill_count = (bytes > target->l1_bytes) + 2 * (bytes > target->l2_bytes);
    /* A transpose evicts its own rows if they fall into few sets of the cache. */
    spill_count +=
        stage->remaining * stage->inner == 1 && count_row_bytes(stage) % CONFLICTING_ROW_BYTES == 0;
    int64_t tile_count =
        stage->outer * stage->remaining * stage->inner / signal_count * tp_count_fft_tiles(stage);
    return (double)tile_count *
           (tp_estimate_fft_tile_cost(stage) +
            spill_count * SPILL_COST * (double)tp_count_fft_buffer_points(stage));
}

/* Takes a stage of `length` off the front of `rest`. */
static tp_fft_stage split_stage(tp_fft_stage *rest, int64_t length) {
    tp_fft_stage first = *rest;
    first.length = length;
    first.remaining = rest->length /= length;
    first.scale = first.remaining > 1 ? 1 : rest->scale;
    rest->inner *= length;
    return first;
}

static uint32_t plan_gpu_stages(const tp_target *target, tp_fft_stage whole, tp_fft_stage *stages) {
    int64_t radices[TP_MAX_FFT_FACTORS];
    uint32_t count = choose_radices(whole.length, get_max_radix(target), radices);
    for (uint32_t i = 0; i < count; i++)
        stages[i] = split_stage(&whole, radices[i]);
    return count;
}

/* A tile's accesses are in an order that hardware prefetchers do not follow. Each prefetches for
 * the same access in the next row if rows are short, and otherwise in the next tile. Between the
 * stages a short row stays in the cache. */
static void plan_prefetches(const tp_target *target, tp_fft_stage *stages, uint32_t count) {
    for (uint32_t i = 0; i < count && is_streamed(target, stages); i++) {
        tp_fft_stage *stage = &stages[i];
        int64_t row_bytes = count_row_bytes(stage),
                column_bytes = 2 * tp_size_of(stage->element_type) * stage->lanes;
        bool is_short = row_bytes <= target->l2_bytes / 4;
        bool has_rows[] = {stage->remaining * stage->inner == 1, stage->inner == 1};
        for (int side = 0; side < 2; side++) {
            int64_t next_tile =
                has_rows[side] ? column_bytes * tp_count_fft_points(stage) : column_bytes;
            bool is_intermediate = side ? i + 1 < count : i > 0;
            stage->prefetch_distances[side] = has_rows[0] || !is_short ? next_tile
                                              : is_intermediate        ? 0
                                                                       : row_bytes;
        }
    }
}

/* Plans a complex transform. */
static uint32_t plan_cpu_stages(const tp_target *target, tp_fft_stage whole, tp_fft_stage *stages,
                                double *min_cost) {
    stages[0] = whole;
    *min_cost = plan_stage(target, stages);
    uint32_t count = 1;
    for (int64_t factor = 2; whole.inner == 1 && factor * factor <= whole.length; factor++) {
        for (int order = 0; whole.length % factor == 0 && order < 2; order++) {
            tp_fft_stage second = whole,
                         first = split_stage(&second, order ? whole.length / factor : factor);
            double cost = plan_stage(target, &first) + plan_stage(target, &second);
            if (cost <= *min_cost) {
                *min_cost = cost;
                stages[0] = first;
                stages[1] = second;
                count = 2;
            }
        }
    }
    plan_prefetches(target, stages, count);
    return count;
}

uint32_t tp_plan_fft_stages(const tp_target *target, const tp_type *element_type,
                            tp_fft_dimensions fft, tp_fft_stage stages[TP_MAX_FFT_FACTORS]) {
    bool is_gpu = tp_target_is_gpu(target);
    tp_fft_stage whole = {
        element_type,           fft.outer, fft.length, 1, fft.inner, .is_inverse = fft.is_inverse,
        .is_real = fft.is_real, .lanes = 1};
    whole.scale = fft.is_inverse ? 1 / (double)tp_count_fft_points(&whole) : 1;
    tp_fft_stage packed = whole, conversion = whole;
    packed.length = tp_count_fft_points(&whole);
    packed.is_real = false;
    double cost = 0;
    tp_fft_stage *first = stages + (fft.is_real && fft.is_inverse);
    uint32_t count = is_gpu ? plan_gpu_stages(target, packed, first)
                            : plan_cpu_stages(target, packed, first, &cost);
    if (!fft.is_real)
        return count;
    conversion.only_converts = true;
    conversion.lanes = is_gpu ? 1 : target->vector_bytes / (uint32_t)tp_size_of(element_type);
    cost += (double)(fft.outer * tp_count_fft_tiles(&conversion)) *
            tp_estimate_fft_tile_cost(&conversion);
    if (!is_gpu && (plan_stage(target, &whole) <= cost || fft.length % 2 ||
                    fft.length / 4 < conversion.lanes)) {
        stages[0] = whole;
        plan_prefetches(target, stages, 1);
        return 1;
    }
    stages[fft.is_inverse ? 0 : count] = conversion;
    return count + 1;
}
