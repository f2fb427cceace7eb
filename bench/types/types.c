/* Times the type library on the types of standard input, as `go-oracle bench` times Go's compiler:
 * parsing and the lookup of names are off the clock, and so are named types. Prints JSON.
 *
 * usage: types DECLS.go < types.txt */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tupelo/abi.h>
#include <tupelo/go.h>

enum { ROUNDS = 101, MOST_TYPES = 1 << 16, MOST_STEPS = 1 << 20, DEEPEST_STACK = 1 << 12 };

/* One constructor call, whose parts are on a stack. */
typedef struct step {
    tp_kind kind; /* TP_KIND_COUNT pushes `ready`, and one more ends a type */
    uint32_t count;
    int64_t detail;
    bool variadic;
    union {
        const tp_type *ready;
        const tp_label **labels;
    };
} step;

typedef struct bench {
    tp_context *source, *ctx;
    size_t live_bytes, count, step_count, label_count, sink, operations;
    const tp_type *given[MOST_TYPES], *made[MOST_TYPES], *again[MOST_TYPES], *work[MOST_TYPES],
        *spare[MOST_TYPES];
    step steps[MOST_STEPS];
    const tp_label *labels[MOST_STEPS];
} bench;

static void *counted_resize(void *state, void *block, size_t old_size, size_t new_size) {
    *(size_t *)state += new_size - old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static const tp_label *label_of(bench *b, const tp_type *type, size_t index) {
    tp_field field = tp_type_field(type, index);
    if (!field.name)
        field.name = tp_type_method(type, index).name,
        field.package = tp_type_method(type, index).package;
    return tp_label_get(b->ctx, field.package ? tp_package_get(b->ctx, field.package, NULL) : NULL,
                        field.name, field.tag, field.tag_length, field.embedded);
}

static void plan(bench *b, const tp_type *type) {
    step next = {tp_type_kind(type),
                 (uint32_t)tp_type_member_count(type),
                 tp_type_length(type) + tp_type_direction(type) +
                     (int64_t)tp_type_param_count(type),
                 tp_type_variadic(type),
                 {}};
    if (tp_type_name(type)) {
        char *text = tp_type_export(b->source, type);
        b->steps[b->step_count++] =
            (step){TP_KIND_COUNT, .ready = tp_type_parse(b->ctx, text, strlen(text))};
        tp_release(b->source, text);
        return;
    }
    for (size_t i = 0; i < next.count; i++)
        plan(b, tp_type_member(type, i));
    if (tp_type_key(type))
        plan(b, tp_type_key(type)), next.count++;
    if (tp_type_elem(type))
        plan(b, tp_type_elem(type)), next.count++;
    next.labels = b->labels + b->label_count;
    for (size_t i = 0; i < next.count && (next.kind == TP_STRUCT || next.kind == TP_INTERFACE); i++)
        b->labels[b->label_count++] = label_of(b, type, i);
    b->steps[b->step_count++] = next;
}

static void start_afresh(bench *b) {
    tp_context_free(b->ctx);
    b->ctx = tp_context_new(&(tp_context_options){.allocator = {counted_resize, &b->live_bytes}});
    tp_set_local_package(b->ctx, "p", NULL);
    b->step_count = b->label_count = 0;
    for (size_t i = 0; i < b->count; i++) {
        plan(b, b->given[i]);
        b->steps[b->step_count++] = (step){.kind = TP_KIND_COUNT + 1};
    }
}

static size_t construct(bench *b) {
    const tp_type *stack[DEEPEST_STACK], **top = stack, **out = b->made;
    tp_context *ctx = b->ctx;
    tp_layout layout;
    for (const step *s = b->steps; s < b->steps + b->step_count; s++) {
        const tp_type **parts = top -= s->count;
        switch ((int)s->kind) {
        case TP_KIND_COUNT: *top = s->ready; break;
        case TP_POINTER: *top = tp_type_pointer(ctx, parts[0]); break;
        case TP_SLICE: *top = tp_type_slice(ctx, parts[0]); break;
        case TP_ARRAY: *top = tp_type_array(ctx, parts[0], s->detail); break;
        case TP_CHAN: *top = tp_type_chan(ctx, parts[0], (tp_direction)s->detail); break;
        case TP_MAP: *top = tp_type_map(ctx, parts[0], parts[1]); break;
        case TP_STRUCT: *top = tp_type_struct_of(ctx, s->labels, parts, s->count); break;
        case TP_INTERFACE: *top = tp_type_interface_of(ctx, s->labels, parts, s->count); break;
        case TP_TUPLE: *top = tp_type_tuple(ctx, parts[0], parts[1]); break;
        case TP_RESULTS: *top = tp_type_results(ctx, parts, s->count); break;
        case TP_FUNC:
            *top = tp_type_func(ctx, parts, (size_t)s->detail, parts + s->detail,
                                s->count - (size_t)s->detail, s->variadic);
            break;
        default:
            *out++ = *--top;
            if (tp_type_kind(*top) < TP_MEM && !tp_type_layout(ctx, *top, &layout))
                b->sink += (size_t)layout.ptrdata;
            continue;
        }
        top++;
    }
    return b->count;
}

static size_t compare_equal(bench *b) {
    int sum = 0;
    for (size_t i = 0; i < b->count; i++)
        sum += tp_type_compare(b->made[i], b->again[i]);
    b->sink += (size_t)sum;
    return b->count;
}

static size_t print_all(bench *b) {
    for (size_t i = 0, length; i < b->count; i++)
        b->sink += tp_type_format(b->ctx, b->made[i], TP_STYLE_GO, &length) ? length : 0;
    return b->count;
}

static void gather_funcs(bench *b) {
    b->operations = 0;
    for (size_t i = 0; i < b->count; i++)
        if (tp_type_kind(b->made[i]) == TP_FUNC)
            b->work[b->operations++] = b->made[i];
}

static size_t assign_all(bench *b) {
    tp_abi_place places[DEEPEST_STACK];
    tp_abi_frame frame;
    for (size_t i = 0; i < b->operations; i++)
        b->sink += tp_abi_assign(b->ctx, b->work[i], places, &frame) ? 0 : (size_t)frame.size;
    return b->operations;
}

static void shuffle(bench *b) {
    uint64_t state = 1;
    for (size_t i = 0; i < b->count; i++) {
        size_t j = ((state = state * 6364136223846793005U + 1) >> 33) % (i + 1);
        b->work[i] = b->work[j];
        b->work[j] = b->made[i];
    }
}

static size_t sort_all(bench *b) {
    tp_type_sort(b->ctx, b->work, b->count);
    return b->count;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int order_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(bench *b, const char *name, void (*prepare)(bench *), size_t (*run)(bench *)) {
    double times[ROUNDS], bytes = 0;
    for (int i = 0; i < ROUNDS; i++) {
        if (prepare)
            prepare(b);
        size_t before = b->live_bytes;
        double start = now(), operations = (double)run(b);
        times[i] = (now() - start) / operations;
        bytes = (double)(b->live_bytes - before) / operations;
    }
    qsort(times, ROUNDS, sizeof *times, order_times);
    printf(
        "\"%s\": {\"ns_per_op_median\": %.2f, \"ns_per_op_best\": %.2f, \"bytes_per_op\": %.1f},\n",
        name, times[ROUNDS / 2], times[0], bytes);
}

int main(int argc, char **argv) {
    static bench b;
    b.source = tp_context_new(NULL);
    tp_go *go = tp_go_new(b.source, NULL);
    bool read = argc == 2 && tp_go_read_declarations(go, argv[1]) == TP_OK;
    for (char line[1 << 16]; read && b.count < MOST_TYPES && fgets(line, sizeof line, stdin);)
        read = (b.given[b.count++] = tp_go_type(go, line));
    if (!read) {
        fprintf(stderr, "usage: types DECLS.go < types.txt\n%s", tp_diagnostics_text(b.source));
        return 1;
    }
    puts("{");
    measure(&b, "construct", start_afresh, construct);
    memcpy(b.again, b.made, sizeof b.made);
    construct(&b);
    measure(&b, "compare_equal", NULL, compare_equal);
    measure(&b, "string", NULL, print_all);
    measure(&b, "abi", gather_funcs, assign_all);
    measure(&b, "sort", shuffle, sort_all);
    printf("\"types\": %zu, \"sink\": %zu}\n", b.count, b.sink);
    fputs(tp_diagnostics_text(b.ctx), stderr);
    return tp_context_status(b.ctx) != TP_OK;
}
