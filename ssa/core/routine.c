#include "ssa/core/routine.h"

#include "ssa/core/ir.h"
#include "ssa/rt/routines.h"

static const struct {
    const char *name;
    const char *types; /* the result and then the parameters: p for a pointer, i for an int64 */
    void (*address)(void);
    uint32_t flags;
} routines[TP_ROUTINE_COUNT] = {
    [TP_ROUTINE_PANIC_TEXT] = {"tp_rt_panic_text", "piiip", (void (*)(void))tp_rt_panic_text,
                               TP_FUNC_TAKES_CALL},
    [TP_ROUTINE_WRITE] = {"tp_rt_write", "iipi", (void (*)(void))tp_rt_write, 0},
    [TP_ROUTINE_COMPARE] = {"tp_rt_compare", "ippi", (void (*)(void))tp_rt_compare, 0},
    [TP_ROUTINE_GET_ENV] = {"tp_rt_get_env", "ppp", (void (*)(void))tp_rt_get_env, 0},
    [TP_ROUTINE_READ_FILE] = {"tp_rt_read_file", "ipipi", (void (*)(void))tp_rt_read_file, 0},
    [TP_ROUTINE_READ_CLOCK] = {"tp_rt_read_clock", "ii", (void (*)(void))tp_rt_read_clock, 0},
};

tp_func *tp_routine(tp_module *module, tp_routine_id id) {
    tp_func *fn = tp_module_find(module, routines[id].name);
    if (fn)
        return fn;
    tp_param types[1 + TP_NATIVE_WORDS] = {};
    size_t count = 0;
    for (const char *letter = routines[id].types; *letter; letter++)
        types[count++].type = tp_basic(module->ctx, *letter == 'p' ? TP_UNSAFE_POINTER : TP_INT64);
    fn = tp_func_new(module, routines[id].name, (tp_signature){types + 1, count - 1, types, 1});
    if (fn) {
        fn->flags = routines[id].flags | TP_FUNC_PRIVATE;
        fn->native = routines[id].address;
    }
    return fn;
}

tp_routine_id tp_routine_named(const char *name) {
    tp_routine_id id = 0;
    while (id < TP_ROUTINE_COUNT && strcmp(routines[id].name, name) != 0)
        id++;
    return id;
}
