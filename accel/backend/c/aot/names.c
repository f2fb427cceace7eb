/* Making the input's names safe to write as code. */
#include "accel/backend/c/aot/aot.h"

/* The keywords of C, C++ and Go, common macros, and what the generated code itself calls things. */
static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "complex "
    "concept const const_cast consteval constexpr constinit continue co_await co_return co_yield "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for "
    "friend goto if imaginary inline int long mutable namespace new noexcept noreturn not not_eq "
    "nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict return "
    "short signed sizeof static static_assert static_cast struct switch template this thread_local "
    "throw "
    "true try typedef typeid typename typeof union unsigned using virtual void volatile while xor "
    "xor_eq "
    "chan defer fallthrough func go import interface map package range select type var nil len "
    "error "
    "byte string append uintptr int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 "
    "float64 "
    "complex64 complex128 main init errno linux unix stdin stdout stderr NULL EOF NAN INFINITY I C "
    "errors runtime strings sync unsafe args results result_list workspace workspaces pins options "
    "message err BUFSIZ EDOM ERANGE EILSEQ EINVAL ENOMEM WEOF i386 math_errhandling L_tmpnam ";

/* The families of macros in C's standard headers and in the generated source. */
static const char *const macro_prefixes[] = {
    "TP_",   "M_",    "FLT_",  "DBL_",  "LDBL_",   "FP_", "FE_",     "HUGE_",
    "MATH_", "EXIT_", "SEEK_", "CHAR_", "CLOCKS_", "LC_", "ATOMIC_", "SIG_"};
static const char *const macro_suffixes[] = {"_MAX", "_MIN", "_WIDTH", "_C"};

static bool is_letter(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static bool is_alphanumeric(char c) {
    return is_letter(c) || (unsigned)(c - '0') < 10;
}

bool tp_aot_is_identifier(const char *text) {
    const char *at = text;
    while (is_alphanumeric(*at) || *at == '_')
        at++;
    return !*at && (is_letter(*text) || *text == '_');
}

static bool has_prefix(const char *name, const char *prefix) {
    return !strncmp(name, prefix, strlen(prefix));
}

static bool has_suffix(const tp_text *name, const char *suffix) {
    size_t length = strlen(suffix);
    return name->length > length && !strcmp(name->at + name->length - length, suffix);
}

static bool may_be_macro(tp_aot *a, const tp_text *name) {
    if (strpbrk(name->at, "abcdefghijklmnopqrstuvwxyz"))
        return false;
    TP_TEXT(own_prefix, a->arena->heap);
    tp_aot_add(a, &own_prefix, "`_");
    bool matches = has_prefix(name->at, own_prefix.at);
    for (size_t i = 0; i < TP_LENGTH(macro_prefixes); i++)
        matches |= has_prefix(name->at, macro_prefixes[i]);
    for (size_t i = 0; i < TP_LENGTH(macro_suffixes); i++)
        matches |= has_suffix(name, macro_suffixes[i]);
    return matches;
}

static bool is_reserved(tp_aot *a, const tp_text *name) {
    return strstr(reserved, tp_arena_format(a->arena, " %s ", name->at)) ||
           has_suffix(name, "_t") || may_be_macro(a, name);
}

const char *tp_aot_parameter_name(tp_aot *a, tp_map *taken, const char *preferred,
                                  const char *fallback) {
    const char *name = tp_aot_name(a, &(tp_map){}, preferred, fallback);
    /* It would hide a type or function of the header, all of which start with NAME_. */
    if (has_prefix(name, tp_arena_format(a->arena, "%s_", a->options.name)))
        name = tp_arena_format(a->arena, "%s_", name);
    return tp_aot_name(a, taken, NULL, name);
}

const char *tp_aot_name(tp_aot *a, tp_map *taken, const char *requested, const char *fallback) {
    enum { LONGEST = 60 };
    TP_TEXT(name, a->arena->heap);
    for (const char *at = requested; at && *at && name.length < LONGEST; at++) {
        if (!(name.length ? is_alphanumeric(*at) : is_letter(*at)))
            continue;
        if (name.length && !is_alphanumeric(at[-1]))
            tp_text_char(&name, '_');
        tp_text_char(&name, *at);
    }
    if (!name.length)
        tp_text_add(&name, fallback);
    if (is_reserved(a, &name))
        tp_text_char(&name, '_');
    size_t stem = name.length;
    for (size_t n = taken->count; tp_map_find(taken, name.at, name.length); n++) {
        name.length = stem;
        tp_text_format(&name, "%s%zu", name.at[stem - 1] == '_' ? "" : "_", n);
    }
    return tp_map_entry_for(taken, a->arena, name.at, name.length)->key;
}

void tp_aot_add(tp_aot *a, tp_text *out, const char *format, ...) {
    TP_TEXT(text, out->heap);
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    for (const char *at = text.at; *at; at++) {
        if (*at != '@' && *at != '`')
            tp_text_char(out, *at);
        for (const char *c = a->options.name; (*at == '@' || *at == '`') && *c; c++)
            tp_text_char(out, (char)(*at == '`' && is_letter(*c) ? *c & ~0x20 : *c));
    }
}
