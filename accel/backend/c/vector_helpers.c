/* Each helper is plain C over the lanes, preceded by the x86 builtins that do it in one go. The
 * preprocessor chooses, so the text suits any processor and needs no intrinsics header, which would
 * take longer to parse than a kernel takes to compile. */
#include "accel/backend/c/vector_helpers.h"

#define AVX512 "defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)"

static int bits_of(tp_c_shape shape) {
    return 8 * shape.size * shape.lanes;
}

const char *tp_c_lane_type(tp_c_writer *w, tp_c_shape shape) {
    if (shape.letter == 'f')
        return shape.size == 4 ? "float" : "double";
    return TP_C(w, "tp_%c%d", shape.letter, 8 * shape.size);
}

const char *tp_c_shape_type(tp_c_writer *w, tp_c_shape shape) {
    const char *name = TP_C(w, "tp_%c%dx%d", shape.letter, 8 * shape.size, shape.lanes);
    if (tp_c_needs_helper(w, "vectors"))
        tp_text_add(&w->helpers, "#pragma GCC diagnostic ignored \"-Wpsabi\"\n");
    if (tp_c_needs_helper(w, name))
        tp_text_format(&w->helpers,
                       "typedef %s %s __attribute__((vector_size(%d)));\n"
                       "typedef %s %s_at __attribute__((aligned(1), may_alias));\n",
                       tp_c_lane_type(w, shape), name, bits_of(shape) / 8, name, name);
    return name;
}

/* The builtins want `char` and `long long` lanes exactly. */
static const char *builtin_type(tp_c_writer *w, int size, int bits) {
    static const char *const lanes[] = {"char", "short", "int", "long long"};
    const char *name = TP_C(w, "tp_x86_%dx%d", 8 * size, bits / 8 / size);
    if (tp_c_needs_helper(w, name))
        tp_text_format(&w->helpers, "typedef %s %s __attribute__((vector_size(%d)));\n",
                       lanes[__builtin_ctz((unsigned)size)], name, bits / 8);
    return name;
}

/* One way to write a helper's body. The first whose condition holds is taken. */
typedef struct choice {
    const char *condition, *body;
} choice;

typedef struct choices {
    choice at[4];
    int count;
} choices;

/* Compilers differ in which builtins they have, and drop some as they learn the plain form. */
static void offer(tp_c_writer *w, choices *all, const char *feature, const char *builtin,
                  const char *before, const char *after) {
    all->at[all->count++] =
        (choice){TP_C(w, "%s && __has_builtin(__builtin_ia32_%s)", feature, builtin),
                 TP_C(w, "%s__builtin_ia32_%s%s;", before, builtin, after)};
}

static const char *define(tp_c_writer *w, const char *result, const char *name, const char *params,
                          const choices *all, const char *plain) {
    if (!tp_c_needs_helper(w, name))
        return name;
    tp_text *out = &w->helpers;
    tp_text_format(out, "TP_RT_INLINE %s %s(%s) {\n", result, name, params);
    for (int i = 0; i < all->count; i++)
        tp_text_format(out, "#%s %s\n    %s\n", i ? "elif" : "if", all->at[i].condition,
                       all->at[i].body);
    tp_text_format(out, all->count ? "#else\n    %s\n#endif\n}\n" : "    %s\n}\n", plain);
    return name;
}

static const char *each_lane(tp_c_writer *w, tp_c_shape shape, const char *statement) {
    return TP_C(w, "_Pragma(\"GCC unroll 16\") for (int i = 0; i < %d; i++)\n        %s;",
                shape.lanes, statement);
}

static const char *float_feature(int bits) {
    return bits == 512   ? "defined(__AVX512F__)"
           : bits == 256 ? "defined(__AVX__)"
                         : "defined(__SSE4_1__)";
}

static bool is_x86_width(int bits) {
    return bits == 128 || bits == 256 || bits == 512;
}

static const char *float_builtin(tp_c_writer *w, const char *stem, tp_c_shape shape,
                                 const char *suffix512) {
    int bits = bits_of(shape);
    return TP_C(w, "%sp%c%s", stem, shape.size == 4 ? 's' : 'd',
                bits == 512   ? suffix512
                : bits == 256 ? "256"
                              : "");
}

static void offer_float(tp_c_writer *w, choices *all, tp_op op, tp_c_shape shape) {
    int bits = bits_of(shape);
    const char *feature = float_feature(bits);
    if (op == TP_OP_SQRT) {
        offer(w, all, feature, float_builtin(w, "sqrt", shape, "512_mask"), "return ",
              bits == 512 ? "(x, x, -1, 4)" : "(x)");
        if (bits == 512)
            offer(w, all, feature, float_builtin(w, "sqrt", shape, "512"), "return ", "(x, 4)");
    } else if (op == TP_OP_FMA || op == TP_OP_MUL_ADD) {
        offer(w, all, bits == 512 ? feature : "defined(__FMA__)",
              float_builtin(w, "vfmadd", shape, "512_mask"), "return ",
              bits == 512 ? "(x, y, z, -1, 4)" : "(x, y, z)");
    } else {
        /* The mode, with bit 3 set so that inexactness raises nothing. */
        int mode = 8 + (op == TP_OP_FLOOR ? 1 : op == TP_OP_CEIL ? 2 : op == TP_OP_TRUNC ? 3 : 0);
        offer(w, all, feature, float_builtin(w, bits == 512 ? "rndscale" : "round", shape, "_mask"),
              "return ", TP_C(w, bits == 512 ? "(x, %d, x, -1, 4)" : "(x, %d)", mode));
    }
}

const char *tp_c_pick_helper(tp_c_writer *w, tp_op op, tp_c_shape shape) {
    const char *stem = op == TP_OP_MIN ? "min" : "max", *type = tp_c_shape_type(w, shape);
    const char *bits = tp_c_shape_type(w, tp_c_shape_as(shape, 'i'));
    choices all = {};
    if (is_x86_width(bits_of(shape)))
        offer(w, &all, float_feature(bits_of(shape)), float_builtin(w, stem, shape, "512_mask"),
              "return ", bits_of(shape) == 512 ? "(x, y, x, -1, 4)" : "(x, y)");
    return define(w, type, TP_C(w, "%s_pick_%s", type, stem), TP_C(w, "%s x, %s y", type, type),
                  &all,
                  TP_C(w, "%s m = x %c y;\n    return (%s)((m & (%s)x) | (~m & (%s)y));", bits,
                       op == TP_OP_MIN ? '<' : '>', type, bits, bits));
}

/* A pick gives y for a NaN or two zeros. Doing it both ways round and joining the bits keeps any
 * NaN; a minimum is negative if either is, a maximum if both are. */
static const char *extreme_helper(tp_c_writer *w, tp_op op, tp_c_shape shape) {
    const char *stem = op == TP_OP_MIN ? "min" : "max", *type = tp_c_shape_type(w, shape);
    const char *bits = tp_c_shape_type(w, tp_c_shape_as(shape, 'i')),
               *params = TP_C(w, "%s x, %s y", type, type), *pick = tp_c_pick_helper(w, op, shape);
    const char *joined =
        op == TP_OP_MIN ? "a | b"
                        : TP_C(w, "(a & b) | ((a | b) & (%s)(~0ull >> %d))",
                               tp_c_lane_type(w, tp_c_shape_as(shape, 'i')), 65 - 8 * shape.size);
    return define(w, type, TP_C(w, "%s_%s", type, stem), params, &(choices){},
                  TP_C(w, "%s a = (%s)%s(x, y), b = (%s)%s(y, x);\n    return (%s)(%s);", bits,
                       bits, pick, bits, pick, type, joined));
}

const char *tp_c_float_helper(tp_c_writer *w, tp_op op, tp_c_shape shape) {
    if (op == TP_OP_MIN || op == TP_OP_MAX)
        return extreme_helper(w, op, shape);
    if (op != TP_OP_SQRT && op != TP_OP_FMA && op != TP_OP_MUL_ADD && op != TP_OP_FLOOR &&
        op != TP_OP_CEIL && op != TP_OP_TRUNC && op != TP_OP_ROUND_EVEN)
        return NULL;
    const char *type = tp_c_shape_type(w, shape), *name = TP_C(w, "%s_%s", type, tp_ops[op].text);
    if (tp_map_find(&w->helper_names, name, strlen(name)))
        return name;
    choices all = {};
    if (is_x86_width(bits_of(shape)))
        offer_float(w, &all, op, shape);
    const tp_type *leaf = tp_basic(w->ctx, shape.size == 4 ? TP_FLOAT32 : TP_FLOAT64);
    const char *lane = tp_c_scalar_op(w, op, leaf, leaf, (const char *[]){"x[i]", "y[i]", "z[i]"});
    const char *params = tp_ops[op].arity == 1 ? TP_C(w, "%s x", type)
                                               : TP_C(w, "%s x, %s y, %s z", type, type, type);
    return define(w, type, name, params, &all,
                  TP_C(w, "%s\n    return x;", each_lane(w, shape, TP_C(w, "x[i] = %s", lane))));
}

const char *tp_c_dot_helper(tp_c_writer *w, tp_op op, tp_c_shape shape) {
    const char *type = tp_c_shape_type(w, shape);
    int bits = bits_of(shape);
    choices all = {};
    if (is_x86_width(bits) && op == TP_OP_DOT2_BF16) {
        const char *floats = tp_c_shape_type(w, tp_c_shape_as(shape, 'f'));
        offer(w, &all, "defined(__AVX512BF16__) && __GNUC__ >= 13",
              TP_C(w, "dpbf16ps_v%dsf", shape.lanes),
              TP_C(w, "typedef __bf16 halves __attribute__((vector_size(%d)));\n    return (%s)",
                   bits / 8, type),
              TP_C(w, "((%s)z, (halves)x, (halves)y)", floats));
    } else if (is_x86_width(bits)) {
        const char *words = builtin_type(w, 4, bits), *pairs = builtin_type(w, 2, bits);
        const char *cast = TP_C(w, "return (%s)", type);
        offer(w, &all, "defined(__AVX512VNNI__) && " AVX512,
              TP_C(w, "vpdp%s_v%dsi", op == TP_OP_DOT2_I16 ? "wssd" : "busd", shape.lanes), cast,
              TP_C(w, "((%s)z, (%s)x, (%s)y)", words, words, words));
        if (op == TP_OP_DOT2_I16)
            offer(w, &all,
                  bits == 512   ? AVX512
                  : bits == 256 ? "defined(__AVX2__)"
                                : "defined(__SSE2__)",
                  TP_C(w, "pmaddwd%d%s", bits, bits == 512 ? "_mask" : ""),
                  TP_C(w, "return z + (%s)", type),
                  TP_C(w, bits == 512 ? "((%s)x, (%s)y, (%s)z, -1)" : "((%s)x, (%s)y)", pairs,
                       pairs, words));
    }
    const tp_type *leaf = tp_basic(w->ctx, TP_UINT32);
    const char *lane = tp_c_scalar_op(w, op, leaf, leaf, (const char *[]){"x[i]", "y[i]", "z[i]"});
    return define(w, type, TP_C(w, "%s_%s", type, tp_ops[op].text),
                  TP_C(w, "%s x, %s y, %s z", type, type, type), &all,
                  TP_C(w, "%s\n    return z;", each_lane(w, shape, TP_C(w, "z[i] = %s", lane))));
}

const char *tp_c_float16_helper(tp_c_writer *w, tp_c_shape from, tp_c_shape to) {
    const char *source = tp_c_shape_type(w, from), *result = tp_c_shape_type(w, to);
    bool widens = to.size == 4;
    choices all = {};
    if (from.lanes == 8 || from.lanes == 16) {
        bool is_wide = from.lanes == 16;
        const char *halves = builtin_type(w, 2, 16 * from.lanes);
        offer(w, &all, is_wide ? "defined(__AVX512F__)" : "defined(__F16C__)",
              TP_C(w, "vcvt%s%s", widens ? "ph2ps" : "ps2ph", is_wide ? "512_mask" : "256"),
              TP_C(w, "return (%s)", result),
              widens ? TP_C(w, is_wide ? "((%s)x, (%s){0}, -1, 4)" : "((%s)x)", halves, result)
                     : TP_C(w, is_wide ? "(x, 0, (%s){0}, -1)" : "(x, 0)", halves));
    }
    const char *statement = widens ? "y[i] = tp_f16_widen(x[i])" : "y[i] = tp_f16_round(x[i])";
    return define(
        w, result, TP_C(w, "%s_from_%s", result, source), TP_C(w, "%s x", source), &all,
        TP_C(w, "%s y = {0};\n    %s\n    return y;", result, each_lane(w, to, statement)));
}

const char *tp_c_permute_helper(tp_c_writer *w, tp_c_shape shape) {
    const char *type = tp_c_shape_type(w, shape);
    choices all = {{{"__has_builtin(__builtin_shuffle)", "return __builtin_shuffle(x, lanes);"}},
                   1};
    return define(w, type, TP_C(w, "%s_permute", type),
                  TP_C(w, "%s x, %s lanes", type, tp_c_shape_type(w, tp_c_shape_as(shape, 'u'))),
                  &all,
                  TP_C(w, "%s y = x;\n    %s\n    return y;", type,
                       each_lane(w, shape, TP_C(w, "y[i] = x[lanes[i] %% %d]", shape.lanes))));
}

const char *tp_c_stream_helper(tp_c_writer *w, tp_c_shape floats) {
    const char *type = tp_c_shape_type(w, floats);
    choices all = {};
    if (is_x86_width(bits_of(floats)))
        offer(w, &all, float_feature(bits_of(floats)), float_builtin(w, "movnt", floats, "512"), "",
              "((float *)(void *)at, x)");
    return define(w, "void", TP_C(w, "%s_stream", type), TP_C(w, "char *at, %s x", type), &all,
                  TP_C(w, "*(%s_at *)at = x;", type));
}

const char *tp_c_fence_helper(tp_c_writer *w) {
    choices all = {};
    offer(w, &all, "defined(__SSE__)", "sfence", "", "()");
    return define(w, "void", "tp_store_fence", "void", &all, "");
}

static char size_letter(tp_c_shape shape) {
    return "bwdq"[__builtin_ctz((unsigned)shape.size)];
}

static const char *mask_bits(tp_c_writer *w, tp_c_shape shape) {
    int bits = bits_of(shape);
    return TP_C(w, "cvt%c2mask%d((%s)mask)", size_letter(shape), bits,
                builtin_type(w, shape.size, bits));
}

const char *tp_c_masked_helper(tp_c_writer *w, bool stores, tp_c_shape shape) {
    const char *type = tp_c_shape_type(w, shape),
               *mask = tp_c_shape_type(w, tp_c_shape_as(shape, 'i'));
    const char *verb = stores ? "store" : "load",
               *before = stores ? "" : TP_C(w, "return (%s)", type);
    int bits = bits_of(shape), log = __builtin_ctz((unsigned)shape.size);
    choices all = {};
    if (is_x86_width(bits)) {
        const char *native = builtin_type(w, shape.size, bits);
        offer(w, &all, AVX512, TP_C(w, "%sdqu%ci%d_mask", verb, "qhsd"[log], bits), before,
              TP_C(w, "((void *)at, (%s)%s, known ? known : __builtin_ia32_%s)", native,
                   stores ? "x" : "{0}", mask_bits(w, shape)));
        if (bits < 512 && shape.size >= 4)
            offer(w, &all, "defined(__AVX2__)",
                  TP_C(w, "mask%s%c%s", verb, size_letter(shape), bits == 256 ? "256" : ""),
                  TP_C(w, "(void)known;\n    %s", before),
                  TP_C(w, "((void *)at, (%s)mask%s)", native,
                       stores ? TP_C(w, ", (%s)x", native) : ""));
    }
    const char *lane = TP_C(w, "*(tp_at_u%d *)TP_ELEMENT(at, i, %d)", 8 * shape.size, shape.size);
    const char *plain =
        stores ? each_lane(w, shape, TP_C(w, "if (mask[i])\n            %s = x[i]", lane))
               : TP_C(w, "%s x = {0};\n    %s\n    return x;", type,
                      each_lane(w, shape, TP_C(w, "if (mask[i])\n            x[i] = %s", lane)));
    return define(
        w, stores ? "void" : type, TP_C(w, "%s_%s", type, verb),
        TP_C(w, "char *at, %s%s mask, tp_u64 known", stores ? TP_C(w, "%s x, ", type) : "", mask),
        &all, TP_C(w, "(void)known;\n    %s", plain));
}

/* The builtins take and give at least 16 bytes, of which the first lanes count. */
static const char *first_lanes(tp_c_writer *w, const char *x, int count, int known) {
    const char *list = TP_C(w, "%s, %s", x, x);
    for (int lane = 0; lane < count; lane++)
        list = TP_C(w, "%s, %d", list, lane < known ? lane : -1);
    return count == known ? x : TP_C(w, "__builtin_shufflevector(%s)", list);
}

static void offer_widening(tp_c_writer *w, choices *all, tp_c_shape from, tp_c_shape to) {
    int bits = bits_of(to), given = bits_of(from) < 128 ? 128 : bits_of(from);
    const char *x = TP_C(w, "(%s)%s", builtin_type(w, from.size, given),
                         first_lanes(w, "x", given / 8 / from.size, from.lanes));
    offer(w, all,
          bits == 512   ? AVX512
          : bits == 256 ? "defined(__AVX2__)"
                        : "defined(__SSE4_1__)",
          TP_C(w, "pmov%cx%c%c%d%s", from.letter == 'i' ? 's' : 'z', size_letter(from),
               size_letter(to), bits, bits == 512 ? "_mask" : ""),
          TP_C(w, "return (%s)", tp_c_shape_type(w, to)),
          bits == 512 ? TP_C(w, "(%s, (%s){0}, -1)", x, builtin_type(w, to.size, bits))
                      : TP_C(w, "(%s)", x));
}

const char *tp_c_resize_helper(tp_c_writer *w, tp_c_shape from, tp_c_shape to) {
    const char *type = tp_c_shape_type(w, to), *given = tp_c_shape_type(w, from);
    choices all = {};
    if (to.size > from.size && is_x86_width(bits_of(to)))
        offer_widening(w, &all, from, to);
    /* Compilers have instructions for a step of two, and fall back on single lanes for more. */
    const char *plain = "x";
    while (from.size != to.size) {
        from.size = from.size < to.size ? 2 * from.size : from.size / 2;
        plain = TP_C(w, "__builtin_convertvector(%s, %s)", plain, tp_c_shape_type(w, from));
    }
    return define(w, type, TP_C(w, "%s_to_%c%d", given, to.letter, 8 * to.size),
                  TP_C(w, "%s x", given), &all, TP_C(w, "return (%s)%s;", type, plain));
}

const char *tp_c_blend_helper(tp_c_writer *w, tp_c_shape mask) {
    const char *type = tp_c_shape_type(w, mask);
    int bits = bits_of(mask);
    choices all = {};
    if (bits == 128 || bits == 256) {
        const char *bytes = builtin_type(w, 1, bits);
        offer(w, &all, bits == 256 ? "defined(__AVX2__)" : "defined(__SSE4_1__)",
              TP_C(w, "pblendvb%d", bits), TP_C(w, "return (%s)", type),
              TP_C(w, "((%s)no, (%s)yes, (%s)mask)", bytes, bytes, bytes));
    }
    return define(w, type, TP_C(w, "%s_blend", type),
                  TP_C(w, "%s mask, %s yes, %s no", type, type, type), &all,
                  "return (mask & yes) | (~mask & no);");
}

const char *tp_c_any_helper(tp_c_writer *w, tp_c_shape mask) {
    const char *type = tp_c_shape_type(w, mask);
    int bits = bits_of(mask);
    choices all = {};
    if (bits == 512)
        all.at[all.count++] =
            (choice){AVX512, TP_C(w, "return __builtin_ia32_%s;", mask_bits(w, mask))};
    else if (is_x86_width(bits))
        offer(w, &all, bits == 256 ? "defined(__AVX2__)" : "defined(__SSE2__)",
              TP_C(w, "pmovmskb%d", bits), "return ",
              TP_C(w, "((%s)mask)", builtin_type(w, 1, bits)));
    return define(w, "_Bool", TP_C(w, "%s_any", type), TP_C(w, "%s mask", type), &all,
                  TP_C(w, "%s any = 0;\n    %s\n    return any;", tp_c_lane_type(w, mask),
                       each_lane(w, mask, "any |= mask[i]")));
}

const char *tp_c_gather_helper(tp_c_writer *w, tp_c_shape shape, tp_c_shape offsets) {
    const char *type = tp_c_shape_type(w, shape), *offsets_type = tp_c_shape_type(w, offsets);
    choices all = {};
    if (bits_of(shape) == 512 && shape.size >= 4 && offsets.size == 4 && offsets.letter == 'i')
        offer(w, &all, AVX512, shape.size == 4 ? "gathersiv16si" : "gathersiv8di",
              TP_C(w, "return (%s)", type),
              TP_C(w, "((%s){0}, at, offsets, -1, %d)", builtin_type(w, shape.size, 512),
                   shape.size));
    return define(w, type, TP_C(w, "%s_gather_%c%d", type, offsets.letter, 8 * offsets.size),
                  TP_C(w, "char *at, %s offsets", offsets_type), &all,
                  TP_C(w, "%s x = {0};\n    %s\n    return x;", type,
                       each_lane(w, shape,
                                 TP_C(w, "x[i] = *(tp_at_u%d *)TP_ELEMENT(at, offsets[i], %d)",
                                      8 * shape.size, shape.size))));
}
