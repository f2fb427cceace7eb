/* Reorders the dispatches of a block so that two become adjacent and can be fused.
 *
 *     early, a, b, late    ->    a, early+late, b
 *
 * Here `b` depends on `early`, and `a` does not. If `late` depended on `b`, fusing would create a
 * cycle. */
#include "accel/schedule/fusion/fusion.h"

/* The search window for a fusion partner, which keeps scheduling linear in the function's size. */
enum { MAX_SEARCH_DISTANCE = 200 };

typedef bool dispatch_predicate(const tp_dispatch *dispatch, const void *state);

static bool is_produced_by(const tp_tensor *tensor, dispatch_predicate *test, const void *state) {
    return tensor && tensor->producer && test(tensor->producer->dispatch, state);
}

static bool depends_on(const tp_dispatch *dispatch, dispatch_predicate *test, const void *state) {
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(read, (*kernel)->reads)
            if (is_produced_by((*read)->tensor, test, state))
                return true;
        const tp_output *output = (*kernel)->outputs.at;
        for (uint32_t i = 0; output->bases && i < output->count; i++)
            if (is_produced_by(output->bases[i], test, state))
                return true;
    }
    return false;
}

static bool is_same_dispatch(const tp_dispatch *dispatch, const void *state) {
    return dispatch == state;
}

static bool has_mark(const tp_dispatch *dispatch, const void *mark) {
    return dispatch->mark == *(const uint32_t *)mark;
}

bool tp_dispatch_feeds(const tp_dispatch *early, const tp_dispatch *late) {
    return depends_on(late, is_same_dispatch, early);
}

static bool reads_tensor(const tp_dispatch *dispatch, const tp_tensor *tensor) {
    TP_EACH(kernel, dispatch->kernels)
        TP_EACH(read, (*kernel)->reads)
            if ((*read)->tensor == tensor)
                return true;
    return false;
}

/* Only an operand that varies with the outermost loop makes a shared pass profitable. */
bool tp_dispatches_share_operand(const tp_dispatch *a, const tp_dispatch *b) {
    TP_EACH(kernel, b->kernels)
        TP_EACH(read, (*kernel)->reads)
            if ((*read)->vars & 1 && reads_tensor(a, (*read)->tensor))
                return true;
    return false;
}

static bool updates_what_is_read(const tp_dispatch *dispatch, const tp_dispatch *reader) {
    const tp_output *output = dispatch->kernels.at[0]->outputs.at;
    for (uint32_t i = 0; output->bases && i < output->count; i++)
        if (output->bases[i] && reads_tensor(reader, output->bases[i]))
            return true;
    return false;
}

/* Marks the dispatches between the two that depend on `early`. Returns whether `late` depends on
 * none of them. */
static bool mark_dependents(tp_plan *plan, tp_dispatch **dispatches, uint32_t early,
                            uint32_t late) {
    uint32_t mark = dispatches[early]->mark = ++plan->visit_epoch;
    for (uint32_t i = early + 1; i < late; i++)
        if (depends_on(dispatches[i], has_mark, &mark) ||
            updates_what_is_read(dispatches[i], dispatches[early]))
            dispatches[i]->mark = mark;
    dispatches[early]->mark = 0;
    return !depends_on(dispatches[late], has_mark, &mark);
}

/* Makes the two adjacent, and returns the new index of `early`. */
static uint32_t make_adjacent(const tp_plan *plan, tp_dispatch **dispatches, uint32_t early,
                              uint32_t late) {
    tp_dispatch *moved[MAX_SEARCH_DISTANCE + 1] = {dispatches[early], dispatches[late]};
    uint32_t count = 2, index = early;
    for (uint32_t i = early + 1; i < late; i++)
        *(dispatches[i]->mark == plan->visit_epoch ? &moved[count++] : &dispatches[index++]) =
            dispatches[i];
    memcpy(dispatches + index, moved, count * sizeof(tp_dispatch *));
    return index;
}

static uint32_t get_search_start(uint32_t late) {
    return late > MAX_SEARCH_DISTANCE ? late - MAX_SEARCH_DISTANCE : 0;
}

static void record_refusal(const tp_dispatch *early, const tp_dispatch *late, const char *reason) {
    TP_EACH(kernel, late->kernels)
        TP_EACH(read, (*kernel)->reads)
            if (is_produced_by((*read)->tensor, is_same_dispatch, early))
                (*read)->tensor->unfused_reason = reason;
}

/* Merges the last of *count dispatches into earlier ones. */
static void merge_backwards(tp_plan *plan, tp_dispatch **dispatches, uint32_t *count,
                            const tp_fusion_strategy *strategy) {
    uint32_t late = *count - 1;
    for (uint32_t early = late; early-- > get_search_start(late);) {
        if (dispatches[early]->in_registers)
            continue;
        const char *refusal = strategy->check(plan, dispatches[early], dispatches[late]);
        if (!refusal && !mark_dependents(plan, dispatches, early, late))
            refusal = "another kernel must run between them";
        if (refusal && plan->options.explain)
            record_refusal(dispatches[early], dispatches[late], refusal);
        if (refusal)
            continue;
        late = early = make_adjacent(plan, dispatches, early, late);
        strategy->merge(plan, dispatches[late], dispatches[late + 1]);
        --*count;
        memmove(dispatches + late + 1, dispatches + late + 2,
                (*count - late - 1) * sizeof(tp_dispatch *));
    }
}

void tp_merge_dispatches(tp_plan *plan, const tp_fusion_strategy *strategy) {
    TP_EACH(id, plan->order) {
        tp_block_plan *block = &plan->blocks[id->id];
        uint32_t count = 0;
        TP_EACH(dispatch, block->dispatches) {
            block->dispatches.at[count++] = *dispatch;
            if (!(*dispatch)->in_registers)
                merge_backwards(plan, block->dispatches.at, &count, strategy);
        }
        block->dispatches.count = count;
    }
}

void tp_order_updates(tp_plan *plan) {
    TP_EACH(id, plan->order) {
        tp_dispatch **dispatches = plan->blocks[id->id].dispatches.at;
        for (uint32_t late = 1; late < plan->blocks[id->id].dispatches.count; late++) {
            for (uint32_t early = get_search_start(late); early < late; early++) {
                if (!updates_what_is_read(dispatches[early], dispatches[late]) ||
                    tp_dispatch_feeds(dispatches[early], dispatches[late]) ||
                    !mark_dependents(plan, dispatches, early, late))
                    continue;
                uint32_t index = make_adjacent(plan, dispatches, early, late);
                tp_dispatch *update = dispatches[index];
                dispatches[index] = dispatches[index + 1];
                dispatches[index + 1] = update;
                break;
            }
        }
    }
}
