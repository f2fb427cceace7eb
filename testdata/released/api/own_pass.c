/* Passes of one's own: use counts, replacing a value, an op of one's own (a function without a
 * body that a pass expands), edge counters, folding a branch; with the analyses and the views. */
#include "check.h"
#include <tupelo/analysis.h>
#include <tupelo/builder.h>
#include <tupelo/launch.h>
#include <tupelo/pass.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

static const char source[] =
    "func avg(a int64, b int64) (_ int64)\n"
    "func tick(block int64)\n"
    "func f(n int64, debug bool) (_ int64) {\n"
    "entry:\n m = InitMem <mem>\n n = Arg <int64> [0]\n debug = Arg <bool> [1]\n"
    " zero = Const <int64> [0]\n one = Const <int64> [1]\n If debug -> trace head\n"
    "trace:\n r0 = MakeResult <results(int64, mem)> zero m\n Ret r0\n"
    "head: <- entry body\n i = Phi <int64> zero next\n s = Phi <int64> zero sum\n m1 = Phi <mem> m "
    "m2\n"
    " more = Less <bool> i n\n If more -> body done\n"
    "body:\n c = Call <results(int64, mem)> {avg} i n m1\n a = SelectN <int64> [0] c\n"
    " m2 = SelectN <mem> [1] c\n sum = Add s a\n next = Add i one\n Plain -> head\n"
    "done:\n r = MakeResult <results(int64, mem)> s m1\n Ret r\n}\n";

#define EACH_BLOCK(fn, b) \
    for (tp_block b = tp_block_next(fn, (tp_block){0}); b.id; b = tp_block_next(fn, b))
#define EACH_VALUE(fn, b, v) \
    for (tp_value v = tp_block_get(fn, b).first; v.id; v = tp_value_get(fn, v).next)

/* The library keeps no use lists, so this scans the function. */
static size_t use_count(const tp_func *fn, tp_value of) {
    size_t count = 0;
    EACH_BLOCK(fn, b) {
        count += tp_block_get(fn, b).control.id == of.id;
        EACH_VALUE(fn, b, v) {
            tp_value_info info = tp_value_get(fn, v);
            for (size_t k = 0; k < info.arg_count; k++)
                count += info.args[k].id == of.id;
        }
    }
    return count;
}

static tp_value insert(tp_func *fn, tp_value before, tp_op op, tp_value x, tp_value y) {
    return tp_value_insert(fn, tp_value_get(fn, before).block, before, op, NULL, (tp_value[]){x, y},
                           2, (tp_aux){0});
}

/* avg(a, b) => (a & b) + ((a ^ b) >> 1) */
static tp_status expand_avg(void *expanded, tp_func *fn) {
    tp_func *avg = tp_module_find(tp_func_module(fn), "avg");
    for (tp_value v = {1}; v.id < tp_func_value_limit(fn); v.id++) {
        tp_value_info call = tp_value_get(fn, v);
        if (call.op != TP_OP_CALL || call.aux.func != avg)
            continue;
        tp_value a = call.args[0], b = call.args[1], mem = call.args[2];
        tp_value one = tp_value_insert(fn, call.block, v, TP_OP_CONST, tp_value_get(fn, a).type,
                                       NULL, 0, (tp_aux){.number = 1});
        tp_value half = insert(fn, v, TP_OP_SHR, insert(fn, v, TP_OP_XOR, a, b), one);
        tp_value mean = insert(fn, v, TP_OP_ADD, insert(fn, v, TP_OP_AND, a, b), half);
        /* The call's SelectNs become copies, and then the call can go. */
        for (tp_value u = {1}; u.id < tp_func_value_limit(fn); u.id++) {
            tp_value_info user = tp_value_get(fn, u);
            if (user.op == TP_OP_SELECT_N && user.args[0].id == v.id)
                OK(tp_value_reset(fn, u, TP_OP_COPY, user.aux.number ? &mem : &mean, 1,
                                  (tp_aux){0}));
        }
        CHECK(use_count(fn, v) == 0);
        OK(tp_value_remove(fn, v));
        ++*(int *)expanded;
    }
    return TP_OK;
}

static tp_status observe(void *page, const char *pass, bool, double seconds) {
    return tp_page_add_stage(page, pass, seconds);
}

static int64_t ticks;
static void tick(int64_t by) {
    ticks += by;
}

int main(void) {
    ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    OK(tp_module_parse(module, "f.ssa", source, strlen(source)));
    tp_func *f = tp_module_func_at(module, 2), *tick_fn = tp_module_find(module, "tick");
    SAME(tp_func_name(f), "f");
    OK(tp_func_bind(tick_fn, (void (*)(void))tick));
    SAME(tp_op_name(TP_OP_ADD), "Add");
    CHECK(tp_op_takes_mem(TP_OP_LOAD) && !tp_op_gives_mem(TP_OP_LOAD) &&
          tp_op_gives_mem(TP_OP_STORE));

    tp_analysis *analysis = tp_analysis_new(f, true);
    tp_blocks order = tp_analysis_order(analysis);
    CHECK(order.count == 5 && tp_func_block_limit(f) > 5);
    tp_block entry = order.at[0], head = tp_block_get(f, entry).successors[1];
    tp_block body = tp_block_get(f, head).successors[0];
    tp_loop_info loop = tp_analysis_loop(analysis, body);
    CHECK(loop.header.id == head.id && loop.depth == 1 && loop.blocks.count == 2);
    CHECK(tp_analysis_dominator(analysis, body).id == head.id &&
          tp_analysis_dominates(analysis, entry, body));
    CHECK(tp_analysis_live_in(analysis, body).count >= 3 &&
          tp_analysis_live_out(analysis, body).count >= 3);
    CHECK(tp_block_predecessor(f, head, 1).id == body.id);
    tp_analysis_free(analysis);
    tp_location where = tp_pos_locate(ctx, tp_value_get(f, tp_block_get(f, body).first).pos);
    SAME(where.file, "f.ssa");

    /* A counter on the back edge: split it, call the host there, and repair the phi of mem. */
    tp_value mem_phi = {0};
    EACH_VALUE(f, head, v)
    if (tp_value_get(f, v).op == TP_OP_PHI && tp_type_kind(tp_value_get(f, v).type) == TP_MEM)
        mem_phi = v;
    tp_value incoming[2];
    memcpy(incoming, tp_value_get(f, mem_phi).args, sizeof incoming);
    tp_block edge = tp_block_split_edge(f, body, 0);
    tp_value last = {0};
    tp_value one = tp_value_insert(f, edge, last, TP_OP_CONST, tp_type_basic(ctx, TP_INT64), NULL,
                                   0, (tp_aux){.number = 1});
    tp_value call = tp_value_insert(f, edge, last, TP_OP_CALL, NULL, (tp_value[]){one, incoming[1]},
                                    2, (tp_aux){.func = tick_fn});
    incoming[1] =
        tp_value_insert(f, edge, last, TP_OP_SELECT_N, NULL, &call, 1, (tp_aux){.number = 0});
    OK(tp_value_reset(f, mem_phi, TP_OP_PHI, incoming, 2, (tp_aux){0}));

    /* An ill-typed edit is refused and changes nothing. Then specialise for debug == false. */
    CHECK(tp_block_set_control(f, entry, one) == TP_ERR_USAGE);
    tp_diagnostics_clear(ctx);
    OK(tp_block_keep_successor(f, entry, 1));
    OK(tp_func_verify(f));

    int expanded = 0;
    tp_page *page = tp_page_new(module, "f");
    tp_user_pass pass = {"expand-avg", "inline", expand_avg, &expanded};
    OK(tp_optimize(module, &(tp_optimize_options){.verify = true,
                                                  .user_passes = &pass,
                                                  .user_pass_count = 1,
                                                  .observe = observe,
                                                  .observe_state = page}));
    CHECK(expanded == 1 && tp_module_value_count(module) > 0);
    CHECK(tp_optimize(module, &(tp_optimize_options){.passes = "nonesuch"}) == TP_ERR_USAGE);
    tp_diagnostics_clear(ctx);
    OK(tp_optimize(module, &(tp_optimize_options){.passes = "cse,deadcode"}));
    CHECK(tp_pass_at(0).name && tp_rule_at(0).name && !tp_pass_at(10000).name);
    CHECK(tp_rule_count(tp_module_new(ctx), 0) == 0);

    char *c, *text = tp_func_print(f, &(tp_print_options){.positions = true}),
             *dot = tp_module_dot(module, f);
    CHECK(text && !strstr(text, "{avg}") && strstr(text, "{tick}") && dot &&
          strstr(dot, "digraph"));
    OK(tp_emit_c(f, NULL, &c));
    OK(tp_page_add_text(page, "C", c));
    char *html = tp_page_finish(page);
    CHECK(html && strstr(html, "expand-avg"));
    for (char **p = (char *[]){c, text, dot, html, NULL}; *p; p++)
        tp_release(ctx, *p);

    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        tp_executable *executable;
        int64_t got, want = 0;
        for (int i = 0; i < 100; i++)
            want += (i + 100) / 2;
        ticks = 0;
        OK(tp_compile(
            f, &(tp_compile_options){.device = device, .no_cache = true, .no_optimize = true},
            &executable));
        OK(tp_call(executable, &(struct {
                       int64_t n;
                       bool debug;
                   }){100, true},
                   &got));
        CHECK(got == want && ticks == 100);
    }

    /* With folding off the builder keeps what it is given. */
    const tp_type *i64 = tp_type_basic(ctx, TP_INT64);
    tp_func *g = tp_func_new(module, "g", (tp_signature){NULL, 0, &(tp_param){.type = i64}, 1});
    tp_builder *b = tp_builder_new(g);
    tp_builder_set_folding(b, false);
    tp_value sum = tp_build_binary(b, TP_OP_ADD, tp_build_int(b, i64, 1), tp_build_int(b, i64, 2));
    tp_build_return(b, &sum, 1);
    OK(tp_builder_finish(b));
    text = tp_func_print(g, NULL);
    CHECK(strstr(text, "Add"));
    tp_release(ctx, text);
    tp_context_free(ctx);
}
