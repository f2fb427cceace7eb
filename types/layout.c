/* Sizes, offsets, limits and pointer maps, as Go's compiler has them.
 *
 * A type is laid out when it is made. If a part has no size yet, the type waits on that part, and
 * defining a named type wakes all that waited for it. Each type waits on one other, so a type that
 * contains itself shows as a cycle of waiting. */
#include "types/store.h"

const tp_fault tp_too_deep = {TP_ERR_LIMIT, "a type is nested more than 1000 deep"};
static const tp_fault too_large = {TP_ERR_INPUT, "type too large for the target"};
static const tp_fault recursive = {TP_ERR_INPUT, "invalid recursive type"};
static const tp_fault large_element = {TP_ERR_INPUT, "channel element type too large (>64kB)"};
static const tp_fault incomparable_key = {TP_ERR_INPUT, "invalid map key type: not comparable"};
static const tp_fault outside_heap = {TP_ERR_INPUT,
                                      "a map or channel cannot hold a not-in-heap type"};

enum { INHERITED = TP_NOT_IN_HEAP | TP_INCOMPARABLE, UNKNOWN = -1 };

void tp_layout_start(const tp_arch *arch, tp_type *type) {
    static const struct {
        uint8_t words, flags;
    } kinds[TP_KIND_COUNT] = {
        [TP_POINTER] = {1, 0},           [TP_CHAN] = {1, 0},
        [TP_INTERFACE] = {2, 0},         [TP_FUNC] = {1, TP_INCOMPARABLE},
        [TP_MAP] = {1, TP_INCOMPARABLE}, [TP_SLICE] = {3, TP_INCOMPARABLE},
        [TP_ARRAY] = {0, TP_UNSIZED},    [TP_STRUCT] = {0, TP_UNSIZED},
        [TP_TUPLE] = {0, TP_NO_STORAGE}, [TP_RESULTS] = {0, TP_NO_STORAGE},
    };
    type->int_registers = kinds[type->kind].words;
    type->size = type->int_registers * arch->word_size;
    type->align = (uint8_t)(type->size ? arch->word_size : 1);
    type->flags |= kinds[type->kind].flags;
}

/* A pointer is pointer data unless its element is not in the heap, which is not known while that
 * element is unsized. Then it counts as a pointer, and `*certain` is cleared. */
static int64_t pointer_data(const tp_type *type, bool *certain);

static int64_t struct_pointer_data(const tp_type *type, bool *certain) {
    if (!type->member_count)
        return 0;
    int64_t *cache = tp_offsets_of(type), found = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (found != UNKNOWN)
        return found;
    bool sure = true;
    size_t i = type->member_count;
    while (i && !(found = pointer_data(type->members[--i], &sure)))
        continue;
    found += found ? tp_offset_of(type, i) : 0;
    if (sure)
        __atomic_store_n(cache, found, __ATOMIC_RELAXED);
    *certain &= sure;
    return found;
}

static int64_t pointer_data(const tp_type *type, bool *certain) {
    switch (type->kind) {
    case TP_POINTER:
    case TP_SLICE:
        *certain &= !(type->elem->flags & TP_UNSIZED);
        return type->elem->flags & TP_NOT_IN_HEAP ? 0 : type->align;
    case TP_STRING: return type->align;
    case TP_FUNC:
    case TP_CHAN:
    case TP_MAP:
    case TP_INTERFACE:
    case TP_UNSAFE_POINTER: return type->size;
    case TP_STRUCT: return type->size ? struct_pointer_data(type, certain) : 0;
    case TP_ARRAY: {
        int64_t last = type->size ? pointer_data(type->elem, certain) : 0;
        return last ? type->size - type->elem->size + last : 0;
    }
    default: return 0;
    }
}

int64_t tp_ptrdata_of(const tp_type *type) {
    bool certain = true;
    return pointer_data(type, &certain);
}

static int64_t field_limit(const tp_arch *arch) {
    return arch->word_size == 4 ? INT32_MAX : arch->max_size;
}

static const tp_fault *set_size(const tp_arch *arch, tp_type *type, int64_t size, unsigned depth,
                                unsigned flags) {
    if (arch->word_size == 4 && size > INT32_MAX)
        return &too_large;
    if (depth >= TP_TYPE_MAX_DEPTH)
        return &tp_too_deep;
    type->size = size;
    type->depth = depth + 1;
    type->flags = (type->flags & ~(unsigned)TP_UNSIZED) | (flags & INHERITED);
    return NULL;
}

static const tp_fault *lay_out_array(const tp_arch *arch, tp_array_type *array) {
    tp_type *type = &array->type;
    const tp_type *elem = type->elem;
    int64_t size;
    if (ckd_mul(&size, elem->size, array->length) || size >= arch->max_size)
        return &too_large;
    if (ckd_mul(&array->count, tp_count_of(elem), array->length))
        array->count = INT64_MAX;
    array->leaf = tp_leaf_of(elem);
    type->detail = tp_rank_of(elem) + 1;
    type->align = elem->align;
    if (array->length) {
        type->int_registers = array->length == 1 ? elem->int_registers : UINT8_MAX;
        type->float_registers = array->length == 1 ? elem->float_registers : UINT8_MAX;
    }
    return set_size(arch, type, size, elem->depth, elem->flags);
}

static const tp_fault *lay_out_struct(const tp_arch *arch, tp_type *type) {
    int64_t *offsets = type->canonical == type ? tp_offsets_of(type) : NULL;
    int64_t end = 0, last_size = 1, limit = field_limit(arch);
    unsigned align = 1, flags = 0, depth = 0, ints = 0, floats = 0;
    for (size_t i = 0, count = type->member_count; i < count; i++) {
        const tp_type *field = type->members[i];
        end = tp_round_up(end, field->align);
        if (offsets)
            offsets[i] = i ? end : UNKNOWN;
        end += last_size = field->size;
        if (end >= limit)
            return &too_large;
        align = field->align > align ? field->align : align;
        depth = field->depth > depth ? field->depth : depth;
        flags |= field->flags;
        ints += field->int_registers;
        floats += field->float_registers;
    }
    /* The address of an empty last field must not point at the next object. */
    end += end && !last_size;
    bool fits = ints < UINT8_MAX && floats < UINT8_MAX;
    type->int_registers = (uint8_t)(fits ? ints : UINT8_MAX);
    type->float_registers = (uint8_t)(fits ? floats : UINT8_MAX);
    type->align = (uint8_t)align;
    return set_size(arch, type, tp_round_up(end, align), depth, flags);
}

static const tp_fault *check_func(const tp_arch *arch, const tp_type *type) {
    int64_t end = 0, limit = field_limit(arch);
    for (size_t i = 0, count = type->member_count; i < count; i++) {
        if (i == type->detail)
            end = tp_round_up(end, arch->word_size);
        end = tp_round_up(end, type->members[i]->align) + type->members[i]->size;
        if (end >= limit)
            return &too_large;
    }
    return arch->word_size == 4 && tp_round_up(end, 4) > INT32_MAX ? &too_large : NULL;
}

static bool is_marker(const tp_named *named, const char *path, const char *name) {
    return named->as.type.kind == TP_STRUCT && !strcmp(named->name.at, name) &&
           !strcmp(named->package->path.at, path);
}

/* Takes over all that the underlying type has so far. */
static void mirror(tp_named *named) {
    tp_type *type = &named->as.type;
    const tp_type *from = named->underlying;
    type->kind = from->kind;
    type->align = from->align;
    type->int_registers = from->int_registers;
    type->float_registers = from->float_registers;
    type->flags = TP_NAMED | TP_DECLARED | (from->flags & (INHERITED | TP_VARIADIC | TP_UNSIZED));
    type->depth = from->depth > named->name_depth ? from->depth : named->name_depth;
    type->member_count = from->member_count;
    type->detail = from->detail;
    type->size = from->size;
    type->members = from->members;
    named->as.length = tp_length_of(from);
    named->as.count = tp_count_of(from);
    named->as.leaf = tp_leaf_of(from);
    if (is_marker(named, "sync/atomic", "align64") ||
        is_marker(named, "internal/runtime/atomic", "align64") ||
        is_marker(named, "runtime/internal/atomic", "align64")) {
        type->align = 8;
        type->size = tp_round_up(type->size, 8);
    }
    if (is_marker(named, "internal/runtime/sys", "nih") ||
        is_marker(named, "runtime/internal/sys", "nih"))
        type->flags |= TP_NOT_IN_HEAP;
}

const tp_fault *tp_layout_finish(const tp_arch *arch, tp_type *type) {
    if (type->flags & TP_NAMED) {
        mirror((tp_named *)type);
        return NULL;
    }
    switch (type->kind) {
    case TP_ARRAY: return lay_out_array(arch, (tp_array_type *)type);
    case TP_STRUCT: return lay_out_struct(arch, type);
    case TP_FUNC: return check_func(arch, type);
    case TP_CHAN:
        return type->elem->flags & TP_NOT_IN_HEAP ? &outside_heap
               : type->elem->size >= 1 << 16      ? &large_element
                                                  : NULL;
    case TP_MAP:
        return (type->elem->flags | tp_key_of(type)->flags) & TP_NOT_IN_HEAP ? &outside_heap
               : tp_key_of(type)->flags & TP_INCOMPARABLE                    ? &incomparable_key
                                                                             : NULL;
    default: return NULL;
    }
}

static const tp_type *if_unsized(const tp_type *type) {
    return type->flags & TP_UNSIZED ? type : NULL;
}

const tp_type *tp_layout_blocker(const tp_type *type) {
    if (type->flags & TP_NAMED)
        return if_unsized(tp_underlying_of(type));
    /* A struct's offsets are in its twin, which therefore goes first. */
    if (type->canonical != type && if_unsized(type->canonical))
        return type->canonical;
    switch (type->kind) {
    case TP_MAP: return if_unsized(tp_key_of(type)) ? tp_key_of(type) : if_unsized(type->elem);
    case TP_ARRAY:
    case TP_CHAN: return if_unsized(type->elem);
    case TP_STRUCT:
    case TP_FUNC:
        for (size_t i = 0; i < type->member_count; i++)
            if (if_unsized(type->members[i]))
                return type->members[i];
        return NULL;
    default: return NULL;
    }
}

void tp_layout_wait(tp_type *type, const tp_type *blocker) {
    tp_wait_of(type)->blocker = (tp_type *)blocker;
    tp_wait_of(type)->next_waiter = tp_wait_of(blocker)->first_waiter;
    tp_wait_of(blocker)->first_waiter = type;
}

static const tp_fault *check_waiting(const tp_type *type, const tp_type *blocker) {
    /* Each level of nesting may be a name, a struct and its twin. */
    for (size_t steps = 0; blocker; blocker = tp_wait_of(blocker)->blocker) {
        if (blocker == type)
            return &recursive;
        if (++steps > 3 * TP_TYPE_MAX_DEPTH)
            return &tp_too_deep;
    }
    return NULL;
}

const tp_fault *tp_layout_define(const tp_arch *arch, tp_named *named, const tp_type *underlying) {
    named->underlying = underlying;
    mirror(named);
    const tp_fault *first = NULL;
    for (tp_type *type, *ready = &named->as.type; (type = ready);) {
        tp_wait *wait = tp_wait_of(type);
        ready = wait->next_waiter;
        const tp_type *blocker = tp_layout_blocker(type);
        const tp_fault *fault =
            blocker ? check_waiting(type, blocker) : tp_layout_finish(arch, type);
        if (fault) {
            type->flags |= TP_BROKEN;
            first = first ? first : fault;
        } else if (blocker) {
            tp_layout_wait(type, blocker);
        } else {
            for (tp_type *waiter; (waiter = wait->first_waiter); ready = waiter) {
                wait->first_waiter = tp_wait_of(waiter)->next_waiter;
                tp_wait_of(waiter)->next_waiter = ready;
                tp_wait_of(waiter)->blocker = NULL;
            }
        }
    }
    return first;
}

tp_status tp_type_layout(tp_context *ctx, const tp_type *type, tp_layout *out) {
    if (type && tp_has_storage(type)) {
        *out = (tp_layout){type->size, type->align, tp_ptrdata_of(type)};
        return TP_OK;
    }
    *out = (tp_layout){};
    const char *text = tp_type_format(ctx, type, TP_STYLE_EXACT, NULL);
    if (!text)
        return tp_context_status(ctx) ? tp_context_status(ctx) : TP_ERR_USAGE;
    return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "%s has no size: %s", text,
                    type->flags & TP_UNSIZED ? "it holds an undefined or invalid type"
                                             : "only the SSA has this type");
}

typedef struct bitmap {
    uint8_t *bytes;
    int64_t word_size, limit;
} bitmap;

static void mark_pointers(const bitmap *map, const tp_type *type, int64_t at) {
    if (at >= map->limit || !tp_ptrdata_of(type))
        return;
    if (type->kind == TP_STRUCT) {
        for (size_t i = 0; i < type->member_count; i++)
            mark_pointers(map, type->members[i], at + tp_offset_of(type, i));
    } else if (type->kind == TP_ARRAY) {
        for (int64_t end = at + type->size; at < end && at < map->limit; at += type->elem->size)
            mark_pointers(map, type->elem, at);
    } else {
        /* The first word of an interface points outside the heap. */
        int64_t word = at / map->word_size + (type->kind == TP_INTERFACE);
        if (word * map->word_size < map->limit)
            map->bytes[word / 8] |= (uint8_t)(1 << word % 8);
    }
}

tp_status tp_type_pointer_mask(tp_context *ctx, const tp_type *type, uint8_t *mask, size_t size) {
    tp_layout layout;
    TP_TRY(tp_type_layout(ctx, type, &layout));
    int64_t word_size = ctx->universe->arch->word_size;
    if (size)
        memset(mask, 0, size);
    mark_pointers(&(bitmap){mask, word_size, (int64_t)size * 8 * word_size}, type, 0);
    return TP_OK;
}
