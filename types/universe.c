/* A universe's life, its predeclared types, and its table of types. */
#include "types/universe.h"

#include "types/store.h"

#if defined __x86_64__
#define HOST_ARCH "amd64"
#elif defined __aarch64__
#define HOST_ARCH "arm64"
#elif defined __riscv
#define HOST_ARCH "riscv64"
#elif defined __powerpc64__
#define HOST_ARCH "ppc64le"
#elif defined __s390x__
#define HOST_ARCH "s390x"
#elif defined __loongarch64
#define HOST_ARCH "loong64"
#else
#error "tupelo runs on 64-bit machines that Go supports"
#endif

/* A negative size counts words. */
static const struct basic {
    const char *name;
    int8_t size, align_divisor, int_registers, float_registers;
} basics[TP_KIND_COUNT] = {
    [TP_INT8] = {"int8", 1, 1, 1, 0},
    [TP_UINT8] = {"uint8", 1, 1, 1, 0},
    [TP_INT16] = {"int16", 2, 1, 1, 0},
    [TP_UINT16] = {"uint16", 2, 1, 1, 0},
    [TP_INT32] = {"int32", 4, 1, 1, 0},
    [TP_UINT32] = {"uint32", 4, 1, 1, 0},
    [TP_INT64] = {"int64", 8, 1, 1, 0},
    [TP_UINT64] = {"uint64", 8, 1, 1, 0},
    [TP_INT] = {"int", -1, 1, 1, 0},
    [TP_UINT] = {"uint", -1, 1, 1, 0},
    [TP_UINTPTR] = {"uintptr", -1, 1, 1, 0},
    [TP_COMPLEX64] = {"complex64", 8, 2, 0, 2},
    [TP_COMPLEX128] = {"complex128", 16, 2, 0, 2},
    [TP_FLOAT32] = {"float32", 4, 1, 0, 1},
    [TP_FLOAT64] = {"float64", 8, 1, 0, 1},
    [TP_BOOL] = {"bool", 1, 1, 1, 0},
    [TP_STRING] = {"string", -2, 2, 2, 0},
    [TP_UNSAFE_POINTER] = {"Pointer", -1, 1, 1, 0},
    [TP_FLOAT16] = {"float16", 2, 1, 0, 1},
    [TP_BFLOAT16] = {"bfloat16", 2, 1, 0, 1},
    [TP_MEM] = {"mem", 0, 1, 0, 0},
    [TP_VOID] = {"void", 0, 1, 0, 0},
    [TP_FLAGS] = {"flags", 0, 1, 0, 0},
    [TP_INT128] = {"int128", 16, 2, 2, 0},
    [TP_INVALID] = {"invalid", 0, 1, 0, 0},
};

static tp_named *predeclare(tp_universe *universe, const char *name, const tp_type *like) {
    tp_named *named = TP_NEW(&universe->arena, tp_named, 1);
    size_t length = strlen(name);
    *named = (tp_named){.as.type = *like,
                        .underlying = like,
                        .package = &universe->builtin,
                        .name = {name, length},
                        .base_length = length,
                        .scope_start = length};
    named->as.type.flags |= TP_NAMED;
    return named;
}

static void *add_basic_types(tp_universe *universe, void *unsafe) {
    int64_t word = universe->arch->word_size;
    for (size_t kind = 0; kind < TP_KIND_COUNT; kind++) {
        const struct basic *basic = &basics[kind];
        if (!basic->name)
            continue;
        int64_t size = basic->size < 0 ? -basic->size * word : basic->size;
        int64_t align = size ? size / basic->align_divisor : 1;
        tp_type like = {.hash = tp_hash_mix(1, kind),
                        .kind = (uint8_t)kind,
                        .align = (uint8_t)(align > word && kind != TP_INT128 ? word : align),
                        .int_registers = (uint8_t)basic->int_registers,
                        .float_registers = (uint8_t)basic->float_registers,
                        .flags = size ? 0 : TP_NO_STORAGE,
                        .size = size};
        tp_named *named = predeclare(universe, basic->name, &like);
        if (kind == TP_UNSAFE_POINTER)
            named->package = unsafe;
        universe->basic[kind] = named->underlying = named->as.type.canonical = &named->as.type;
    }
    return universe;
}

static void *add_builtins(tp_universe *universe, void *argument) {
    static const char *const names[] = {"byte", "rune", "any", "error"};
    const tp_type *const *twins = argument;
    for (size_t i = 0; i < TP_LENGTH(names); i++) {
        tp_named *named = predeclare(universe, names[i], twins[i]);
        if (i == TP_ERROR) {
            named->as.type.canonical = &named->as.type;
            named->as.type.hash = tp_hash_mix(1, TP_INTERFACE);
        } else {
            named->underlying = &named->as.type;
        }
        universe->builtins[i] = &named->as.type;
    }
    return universe;
}

/* The constructors need a context, so a universe is filled through one of its own. */
static bool populate(tp_context *ctx) {
    TP_GUARD(ctx, false);
    tp_universe *universe = ctx->universe;
    tp_set_local_package(ctx, "main", NULL);
    tp_with_universe(ctx, add_basic_types, (void *)tp_package_get(ctx, "unsafe", NULL));
    const tp_type *const *basic = universe->basic;
    tp_method error = {"Error", tp_type_func(ctx, NULL, 0, &basic[TP_STRING], 1, false), NULL,
                       false};
    const tp_type *twins[] = {basic[TP_UINT8], basic[TP_INT32],
                              tp_type_interface(ctx, NULL, 0, NULL, 0),
                              tp_type_interface(ctx, &error, 1, NULL, 0)};
    return tp_with_universe(ctx, add_builtins, twins);
}

tp_status tp_universe_new(const char *arch, const tp_allocator *allocator, tp_universe **out) {
    *out = NULL;
    size_t index = 0;
    while (tp_arch_at(index) && strcmp(tp_arch_at(index)->name, arch ? arch : HOST_ARCH) != 0)
        index++;
    if (!tp_arch_at(index))
        return TP_ERR_USAGE;

    tp_heap heap = tp_heap_make(allocator);
    tp_universe *universe = heap.allocator.resize(heap.allocator.state, NULL, 0, sizeof *universe);
    if (!universe)
        return TP_ERR_MEMORY;
    *universe = (tp_universe){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .arch = tp_arch_at(index),
                              .heap = heap,
                              .arena.heap = &universe->heap,
                              .builtin = {{"", 0}, {"", 0}, .prefix = {"go:builtin", 10}}};
    tp_context_options options = {universe, heap.allocator};
    tp_context *ctx = tp_store_grow(universe, 0) ? tp_context_new(&options) : NULL;
    bool populated = ctx && populate(ctx);
    tp_context_free(ctx);
    if (!populated) {
        tp_universe_free(universe);
        return TP_ERR_MEMORY;
    }
    *out = universe;
    return TP_OK;
}

void tp_universe_free(tp_universe *universe) {
    if (!universe)
        return;
    tp_allocator allocator = universe->heap.allocator;
    pthread_mutex_destroy(&universe->lock);
    tp_heap_destroy(&universe->heap);
    allocator.resize(allocator.state, universe, sizeof *universe, 0);
}

const tp_type *const *tp_universe_basic_types(const tp_universe *universe) {
    return universe->basic;
}

static bool attempt(tp_universe *universe, void *(*work)(tp_universe *, void *), void *argument,
                    void **result) {
    TP_ON_HEAP_FAILURE(&universe->heap, true) return false;
    *result = work(universe, argument);
    return true;
}

void *tp_with_universe(tp_context *ctx, void *(*work)(tp_universe *, void *), void *argument) {
    void *result = NULL;
    pthread_mutex_lock(&ctx->universe->lock);
    bool done = attempt(ctx->universe, work, argument, &result);
    pthread_mutex_unlock(&ctx->universe->lock);
    return done ? result : tp_out_of_memory(ctx);
}

static void grow_table(tp_universe *universe) {
    const tp_type **slots = universe->slots;
    const uint8_t *tags = universe->tags;
    size_t old = universe->capacity, capacity = old ? 2 * old : 64;
    universe->slots = tp_heap_resize(&universe->heap, NULL, capacity, sizeof *slots + sizeof *tags);
    universe->tags = memset(universe->slots + capacity, 0, capacity);
    universe->capacity = capacity;
    universe->count = 0;
    for (size_t i = 0; i < old; i++)
        if (tags[i])
            tp_store_add(universe, slots[i]);
    tp_heap_free(&universe->heap, slots);
}

bool tp_store_grow(tp_universe *universe, size_t bytes) {
    /* Small steps: a universe is long-lived, and what it leaves unused stays so. */
    enum { STEP = 16 << 10 };
    TP_ON_HEAP_FAILURE(&universe->heap, true) return false;
    if (4 * universe->count + 8 >= 3 * universe->capacity)
        grow_table(universe);
    if (bytes >= universe->arena.left) {
        universe->arena.cursor = tp_heap_resize(&universe->heap, NULL, 1, bytes + STEP);
        universe->arena.left = bytes + STEP;
    }
    return true;
}
