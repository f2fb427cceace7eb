/* `tupelo abi --bpftrace`: expressions that read parameters at a function's entry. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "session.h"

/* A probe has 512 bytes of stack, so a larger struct is given by its address. */
enum { MAX_STRUCT_SIZE = 128, MAX_NAME_LENGTH = 200 };

typedef struct reader {
    tp_session *session;
    const tp_abi_place *place;
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    size_t piece_count; /* zero for a parameter on the stack */
} reader;

int64_t tp_get_bpftrace_stack_offset(const tp_arch *arch) {
    /* On x86 the call has pushed the return address. */
    if (!strcmp(arch->name, "amd64") || !strcmp(arch->name, "386"))
        return arch->word_size;
    return strncmp(arch->name, "arm", 3) ? -1 : arch->frame_start;
}

void tp_print_bpftrace_string(const char *text) {
    putchar('"');
    for (; *text; text++)
        printf((unsigned char)*text < ' ' ? "\\%03o"
               : strchr("\"\\", *text)    ? "\\%c"
                                          : "%c",
               *text);
    putchar('"');
}

static void print_variable(const char *name) {
    putchar('$');
    for (; *name; name++)
        putchar(isalnum((unsigned char)*name) ? *name : '_');
}

static void print_address(const reader *r, int64_t offset) {
    printf("reg(\"sp\") + %" PRId64,
           tp_get_bpftrace_stack_offset(r->session->arch) + r->place->offset + offset);
}

static void print_scalar(const reader *r, const char *name, int64_t offset, int64_t size,
                         bool is_signed) {
    const tp_abi_piece *piece = NULL;
    for (size_t i = 0; i < r->piece_count; i++)
        piece = r->pieces[i].offset == offset ? &r->pieces[i] : piece;
    fputs(piece && piece->is_float ? "    // " : "    ", stdout);
    print_variable(name);
    if (piece && piece->is_float) {
        printf(" is in %s, which a probe cannot read\n", piece->register_name);
    } else if (piece) {
        printf(" = (%sint%" PRId64 ")reg(\"", is_signed ? "" : "u", 8 * size);
        for (const char *at = piece->register_name; *at; at++)
            putchar(tolower((unsigned char)*at));
        puts("\");");
    } else {
        printf(" = *(%sint%" PRId64 " *)(", is_signed ? "" : "u", 8 * size);
        print_address(r, offset);
        puts(");");
    }
}

static void print_value(const reader *r, const char *name, const tp_type *type, int64_t offset) {
    static const char *const parts[TP_KIND_COUNT][4] = {
        [TP_STRING] = {"ptr", "len"},       [TP_SLICE] = {"ptr", "len", "cap"},
        [TP_INTERFACE] = {"type", "data"},  [TP_COMPLEX64] = {"real", "imag"},
        [TP_COMPLEX128] = {"real", "imag"},
    };
    tp_kind kind = tp_type_kind(type);
    tp_layout layout;
    char part[MAX_NAME_LENGTH];
    if (tp_type_layout(r->session->ctx, type, &layout) != TP_OK || !layout.size)
        return;
    if (kind == TP_ARRAY && tp_type_length(type) == 1) {
        print_value(r, name, tp_type_elem(type), offset);
    } else if (kind == TP_ARRAY || (!r->piece_count && layout.size > MAX_STRUCT_SIZE)) {
        fputs("    ", stdout);
        print_variable(name);
        fputs("_address = ", stdout);
        print_address(r, offset);
        puts(";");
    } else if (kind == TP_STRUCT) {
        for (size_t i = 0; i < tp_type_member_count(type); i++) {
            snprintf(part, sizeof part, "%s_%s", name, tp_type_field(type, i).name);
            print_value(r, part, tp_type_member(type, i), offset + tp_type_offset(type, i));
        }
    } else if (parts[kind][0]) {
        int64_t count = parts[kind][2] ? 3 : 2, size = layout.size / count;
        for (int64_t i = 0; i < count; i++) {
            bool is_itab = kind == TP_INTERFACE && !i && tp_type_member_count(type);
            snprintf(part, sizeof part, "%s_%s", name, is_itab ? "itab" : parts[kind][i]);
            print_scalar(r, part, offset + i * size, size, false);
        }
    } else {
        print_scalar(r, name, offset, layout.size,
                     kind == TP_INT || kind == TP_INT8 || kind == TP_INT16 || kind == TP_INT32 ||
                         kind == TP_INT64);
    }
}

void tp_print_bpftrace_reads(tp_session *s, const char *name, const tp_abi_place *place) {
    reader r = {s, place, .piece_count = (size_t)place->int_count + place->float_count};
    if (tp_abi_pieces(s->ctx, place, r.pieces) == TP_OK)
        print_value(&r, name, place->type, 0);
}
