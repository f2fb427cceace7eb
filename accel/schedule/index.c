#include "accel/schedule/index.h"

static tp_index *allocate_form(tp_index_table *table, size_t capacity) {
    return tp_arena_alloc(table->arena, 1, sizeof(tp_index) + capacity * sizeof(tp_index_term));
}

static int64_t saturated_mul_add(int64_t a, int64_t b, int64_t c) {
    __int128 exact = (__int128)a * b + c;
    return exact > INT64_MAX ? INT64_MAX : exact < INT64_MIN ? INT64_MIN : (int64_t)exact;
}

static void add_range(int64_t *low, int64_t *high, int64_t from, int64_t to, int64_t scale) {
    *low = saturated_mul_add(scale < 0 ? to : from, scale, *low);
    *high = saturated_mul_add(scale < 0 ? from : to, scale, *high);
}

/* [low, high] is what the caller knows; it may be tighter than the terms alone would show. */
static const tp_index *intern(tp_index_table *table, tp_index *form, int64_t low, int64_t high) {
    size_t key_size =
        sizeof *form - offsetof(tp_index, constant) + form->count * sizeof(tp_index_term);
    tp_map_entry *entry = tp_map_entry_for(&table->forms, table->arena, &form->constant, key_size);
    if (!entry->pointer) {
        form->low = form->high = form->constant;
        for (size_t i = 0; i < form->count; i++) {
            const tp_atom *atom = form->terms[i].atom;
            add_range(&form->low, &form->high, atom->low, atom->high, form->terms[i].scale);
            form->vars |= atom->vars;
            form->non_affine_vars |= atom->kind == TP_ATOM_VAR ? 0 : atom->vars;
        }
        entry->pointer = form;
    }
    tp_index *kept = entry->pointer;
    kept->low = kept->low > low ? kept->low : low;
    kept->high = kept->high < high ? kept->high : high;
    return kept;
}

const tp_index *tp_index_constant(tp_index_table *table, int64_t constant) {
    tp_index *form = allocate_form(table, 0);
    form->constant = constant;
    return intern(table, form, constant, constant);
}

static const tp_index *intern_atom(tp_index_table *table, tp_atom atom) {
    if (atom.low == atom.high)
        return tp_index_constant(table, atom.low);
    int64_t key[] = {atom.kind,    atom.var,       (intptr_t)atom.dividend,
                     atom.divisor, atom.symbol.id, atom.high};
    tp_map_entry *entry = tp_map_entry_for(&table->atoms, table->arena, key, sizeof key);
    if (!entry->pointer) {
        atom.id = (uint32_t)table->atoms.count;
        entry->pointer = TP_COPY(table->arena, &atom, 1);
    }
    tp_index *form = allocate_form(table, 1);
    form->terms[form->count++] = (tp_index_term){entry->pointer, 1};
    return intern(table, form, atom.low, atom.high);
}

const tp_index *tp_index_var(tp_index_table *table, int var, int64_t extent) {
    return intern_atom(table, (tp_atom){.var = var, .high = extent - 1, .vars = tp_var_bit(var)});
}

const tp_index *tp_index_symbol(tp_index_table *table, tp_value symbol, int64_t high,
                                uint64_t vars) {
    return intern_atom(
        table, (tp_atom){.kind = TP_ATOM_SYMBOL, .symbol = symbol, .high = high, .vars = vars});
}

const tp_index *tp_index_add(tp_index_table *table, const tp_index *a, const tp_index *b,
                             int64_t scale) {
    tp_index *sum = allocate_form(table, a->count + b->count);
    sum->constant = a->constant + scale * b->constant;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint32_t left = i < a->count ? a->terms[i].atom->id : UINT32_MAX;
        uint32_t right = j < b->count ? b->terms[j].atom->id : UINT32_MAX;
        tp_index_term term = {};
        if (left <= right)
            term = a->terms[i++];
        if (right <= left) {
            term = (tp_index_term){b->terms[j].atom, term.scale + scale * b->terms[j].scale};
            j++;
        }
        if (term.scale)
            sum->terms[sum->count++] = term;
    }
    int64_t low = a->low, high = a->high;
    add_range(&low, &high, b->low, b->high, scale);
    return intern(table, sum, low, high);
}

const tp_index *tp_index_affine(tp_index_table *table, const tp_index *a, int64_t scale,
                                int64_t constant) {
    return tp_index_add(table, tp_index_constant(table, constant), a, scale);
}

static int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

const tp_index *tp_index_divide(tp_index_table *table, const tp_index *a, int64_t divisor,
                                const tp_index **remainder) {
    /* a = divisor*whole + rest, where rest starts in [0, divisor). */
    tp_index *multiples = allocate_form(table, a->count);
    for (size_t i = 0; i < a->count; i++)
        if (a->terms[i].scale % divisor == 0)
            multiples->terms[multiples->count++] =
                (tp_index_term){a->terms[i].atom, a->terms[i].scale / divisor};
    const tp_index *whole = intern(table, multiples, INT64_MIN, INT64_MAX);
    const tp_index *rest = tp_index_add(table, a, whole, -divisor);
    int64_t shift = floor_divide(rest->low, divisor);
    whole = tp_index_affine(table, whole, 1, shift);
    rest = tp_index_affine(table, rest, 1, -shift * divisor);

    const tp_index *quotient = intern_atom(table, (tp_atom){.kind = TP_ATOM_QUOTIENT,
                                                            .dividend = rest,
                                                            .divisor = divisor,
                                                            .high = rest->high / divisor,
                                                            .vars = rest->vars});
    *remainder =
        intern(table, (tp_index *)tp_index_add(table, rest, quotient, -divisor), 0, divisor - 1);
    return intern(table, (tp_index *)tp_index_add(table, whole, quotient, 1),
                  floor_divide(a->low, divisor), floor_divide(a->high, divisor));
}

const tp_index *tp_index_flatten(tp_index_table *table, const tp_index *const *indices,
                                 const int64_t *dims, uint32_t rank) {
    const tp_index *flat = tp_index_constant(table, 0);
    for (uint32_t d = 0; d < rank; d++)
        flat = tp_index_add(table, indices[d], flat, dims[d]);
    return flat;
}

void tp_index_unflatten(tp_index_table *table, const tp_index *flat, const int64_t *dims,
                        uint32_t rank, const tp_index **indices) {
    uint32_t outermost = 0;
    while (outermost < rank && dims[outermost] == 1)
        indices[outermost++] = tp_index_constant(table, 0);
    for (uint32_t d = rank; d > outermost + 1; d--)
        flat = tp_index_divide(table, flat, dims[d - 1], &indices[d - 1]);
    if (outermost < rank)
        indices[outermost] = flat;
}

int64_t tp_index_get_coefficient(const tp_index *index, int var) {
    for (size_t i = 0; i < index->count; i++)
        if (index->terms[i].atom->kind == TP_ATOM_VAR && index->terms[i].atom->var == var)
            return index->terms[i].scale;
    return 0;
}

bool tp_quotient_is_uniform(const tp_atom *quotient, int var, int64_t lanes) {
    const tp_index *dividend = quotient->dividend;
    int64_t step;
    if (!tp_index_get_lane_stride(dividend, var, lanes, &step))
        return false;
    if (!step)
        return true;
    if (step != 1 || quotient->divisor % lanes || dividend->constant % lanes)
        return false;
    for (size_t i = 0; i < dividend->count; i++) {
        tp_index_term term = dividend->terms[i];
        if ((term.atom->kind != TP_ATOM_VAR || term.atom->var != var) && term.scale % lanes)
            return false;
    }
    return true;
}

bool tp_index_get_lane_stride(const tp_index *index, int var, int64_t lanes, int64_t *step) {
    *step = tp_index_get_coefficient(index, var);
    for (size_t i = 0; i < index->count && index->non_affine_vars & tp_var_bit(var); i++) {
        const tp_atom *atom = index->terms[i].atom;
        if (atom->kind == TP_ATOM_VAR || !(atom->vars & tp_var_bit(var)))
            continue;
        if (atom->kind == TP_ATOM_SYMBOL || !tp_quotient_is_uniform(atom, var, lanes))
            return false;
    }
    return true;
}
