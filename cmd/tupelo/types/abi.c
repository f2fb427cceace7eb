/* `tupelo abi`: where a function's parameters and results go. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"

typedef struct assignment {
    tp_abi_place *places;
    tp_abi_frame frame;
    size_t count, params;
} assignment;

/* The caller frees `places`. */
static assignment assign(tp_context *ctx, const tp_type *func, int release) {
    assignment a = {.count = tp_type_member_count(func), .params = tp_type_param_count(func)};
    a.places = calloc(a.count + 1, sizeof *a.places);
    if (a.places && tp_abi_assign_for_release(ctx, release, func, a.places, &a.frame) != TP_OK) {
        free(a.places);
        a.places = NULL;
    }
    return a;
}

static size_t pieces_of(tp_context *ctx, const tp_abi_place *place, tp_abi_piece *pieces) {
    return tp_abi_pieces(ctx, place, pieces) == TP_OK
               ? (size_t)place->int_count + place->float_count
               : 0;
}

static void print_column(tp_context *ctx, FILE *to, const tp_abi_place *places, size_t count) {
    fputs(count ? "\t" : "\t-", to);
    for (size_t i = 0; i < count; i++) {
        tp_abi_piece pieces[TP_ABI_MAX_PIECES];
        fputs(i ? " " : "", to);
        for (size_t j = 0, used = pieces_of(ctx, &places[i], pieces); j < used; j++)
            fprintf(to, "%s%s", j ? "," : "", pieces[j].register_name);
        if (places[i].offset >= 0)
            fprintf(to, "@%" PRId64, places[i].offset);
    }
}

bool tp_print_places(tp_context *ctx, FILE *to, const tp_type *func, int release) {
    assignment a = assign(ctx, func, release);
    if (!a.places)
        return false;
    print_column(ctx, to, a.places, a.params);
    print_column(ctx, to, a.places + a.params, a.count - a.params);
    fprintf(to, "\t%" PRId64 "\t%" PRId64, a.frame.size, a.frame.spill_size);
    free(a.places);
    return true;
}

static void print_for_people(tp_session *s, const char *name, const tp_abi_place *place) {
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    size_t count = pieces_of(s->ctx, place, pieces);
    printf("  %s %s", name, tp_shown(s->ctx, place->type));
    if (count && place->offset >= 0)
        printf(", spilled at %" PRId64, place->offset);
    if (!count)
        printf("\n    stack+%" PRId64, place->offset);
    for (size_t i = 0; i < count; i++)
        printf("\n    %-4s %s%s", pieces[i].register_name, name, pieces[i].path);
    putchar('\n');
}

static void print_as_json(tp_session *s, const char *name, const tp_abi_place *place) {
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    size_t count = pieces_of(s->ctx, place, pieces);
    fputs("{\"name\": ", stdout);
    tp_print_json(NULL, name);
    tp_print_json("type", tp_shown(s->ctx, place->type));
    if (place->offset >= 0)
        printf(", \"%s\": %" PRId64, count ? "spill" : "stack", place->offset);
    fputs(", \"registers\": [", stdout);
    for (size_t i = 0; i < count; i++) {
        printf("%s{\"register\": \"%s\"", i ? ", " : "", pieces[i].register_name);
        tp_print_json("path", pieces[i].path);
        printf(", \"offset\": %" PRId64 ", \"size\": %" PRId64 ", \"pointer\": %s}",
               pieces[i].offset, pieces[i].size, pieces[i].is_pointer ? "true" : "false");
    }
    fputs("]}", stdout);
}

static void print_as_macros(tp_session *s, const char *owner, const char *name,
                            const tp_abi_place *place) {
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    size_t count = pieces_of(s->ctx, place, pieces);
    for (size_t i = 0; i < count; i++) {
        tp_begin_macro(s, owner, name, *pieces[i].path ? pieces[i].path : "REGISTER");
        printf("\"%s\"\n", pieces[i].register_name);
    }
    if (place->offset >= 0) {
        tp_begin_macro(s, owner, name, count ? "SPILL" : "STACK");
        printf("%" PRId64 "\n", place->offset);
    }
}

static void print_side(tp_session *s, const char *input, const char *const *names,
                       const assignment *a, bool results) {
    size_t first = results ? a->params : 0, end = results ? a->count : a->params;
    if (s->output == TP_AS_JSON)
        printf(", \"%s\": [", results ? "results" : "params");
    else if (s->output == TP_FOR_PEOPLE && first < end)
        puts(results ? "results" : "parameters");
    for (size_t i = first; i < end; i++) {
        char numbered[32];
        snprintf(numbered, sizeof numbered, "%s%zu", results ? "result" : "arg", i - first);
        const char *name = *names[i] && (*names[i] != '_' || names[i][1]) ? names[i] : numbered;
        fputs(s->output == TP_AS_JSON && i > first ? ", " : "", stdout);
        if (s->output == TP_AS_HEADER)
            print_as_macros(s, input, name, &a->places[i]);
        else if (s->output == TP_AS_BPFTRACE)
            tp_print_bpftrace_reads(s, name, &a->places[i]);
        else
            (s->output == TP_AS_JSON ? print_as_json : print_for_people)(s, name, &a->places[i]);
    }
    fputs(s->output == TP_AS_JSON ? "]" : "", stdout);
}

/* What is known about one function. */
typedef struct function {
    const char *title;
    tp_go_signature signature; /* without a type, if a binary does not record it */
    const tp_binary_function *code;
    bool is_from_source; /* the signature, although the code is in a binary */
} function;

static void print_heading(tp_session *s, const function *f) {
    const char *symbol = f->code ? f->code->name : f->signature.symbol;
    bool is_abi0 = f->signature.type && !f->signature.release;
    if (s->output == TP_FOR_PEOPLE) {
        printf("%s on %s", f->title, s->arch->name);
        if (f->code)
            printf(", at %#" PRIx64 " (file offset %#" PRIx64 ")", f->code->address,
                   f->code->file_offset);
        puts(is_abi0 ? ", by the stack convention of assembly" : "");
        if (symbol && strstr(symbol, "go.shape.") && strcmp(symbol, f->title) != 0)
            printf("compiled as %s\n", symbol);
        if (f->is_from_source || !f->signature.type)
            printf("the binary does not record its parameters%s\n",
                   f->is_from_source ? "; these are from source" : "");
    } else if (s->output == TP_AS_JSON) {
        if (symbol)
            tp_print_json("symbol", symbol);
        if (f->code)
            printf(", \"address\": %" PRIu64 ", \"file_offset\": %" PRIu64 ", \"size\": %" PRIu64,
                   f->code->address, f->code->file_offset, f->code->size);
        if (f->signature.type)
            printf(", \"abi0\": %s%s", is_abi0 ? "true" : "false",
                   f->is_from_source ? ", \"from_source\": true" : "");
    } else if (s->output == TP_AS_HEADER && f->code) {
        tp_begin_macro(s, f->title, "", "ADDRESS");
        printf("%#" PRIx64 "\n", f->code->address);
        tp_begin_macro(s, f->title, "", "FILE_OFFSET");
        printf("%#" PRIx64 "\n", f->code->file_offset);
    } else if (s->output == TP_AS_BPFTRACE) {
        fputs("uprobe:", stdout);
        tp_print_bpftrace_string(tp_option_text(s->call, "--binary", "PROGRAM"));
        putchar(':');
        if (f->code) {
            printf("%#" PRIx64 " // ", f->code->address);
            tp_print_bpftrace_string(symbol);
        } else {
            tp_print_bpftrace_string(symbol ? symbol : "FUNCTION");
        }
        puts("\n{");
    }
}

/* A negative size is unknown. */
static void print_frame(tp_session *s, const char *title, tp_abi_frame frame) {
    bool has_size = frame.size >= 0, has_spill = frame.spill_size >= 0;
    if (s->output == TP_AS_BPFTRACE) {
        puts("}");
    } else if (s->output == TP_AS_TSV) {
        if (!has_spill)
            printf(has_size ? "\t?\t?\t%" PRId64 "\t?" : "\t?\t?\t?\t?", frame.size);
    } else if (s->output == TP_AS_HEADER && has_size) {
        tp_begin_macro(s, title, "", "FRAME_SIZE");
        printf("%" PRId64 "\n", frame.size);
    } else if (has_size) {
        bool is_json = s->output == TP_AS_JSON;
        printf(is_json ? ", \"frame_size\": %" PRId64 : "argument area: %" PRId64 " bytes",
               frame.size);
        if (has_spill)
            printf(is_json ? ", \"spill_size\": %" PRId64 : ", of which %" PRId64 " are for spills",
                   frame.spill_size);
        fputs(is_json ? "" : "\n", stdout);
    }
}

static bool print_function(tp_session *s, const function *f) {
    const tp_go_signature *signature = &f->signature;
    assignment a = {.frame = {f->code ? f->code->argument_size : -1, -1}};
    if (signature->type && !(a = assign(s->ctx, signature->type, signature->release)).places)
        return false;
    tp_begin_item(s, "input", f->title);
    print_heading(s, f);
    /* Return probes corrupt Go's stacks, so bpftrace gets no results. */
    int sides = !a.places || s->output == TP_AS_TSV ? 0 : s->output == TP_AS_BPFTRACE ? 1 : 2;
    for (int results = 0; results < sides; results++)
        print_side(s, f->title, signature->names, &a, results);
    if (a.places && s->output == TP_AS_TSV)
        tp_print_places(s->ctx, stdout, signature->type, signature->release);
    print_frame(s, f->title, a.frame);
    tp_end_item(s);
    free(a.places);
    return true;
}

/* A declaration stands in for DWARF if it needs exactly the argument area that the binary
 * records. Assembly need not record one. */
static bool find_signature_in_source(tp_session *s, function *f) {
    tp_go_signature signature;
    if (tp_go_function(s->go, f->code->name, &signature) != TP_OK)
        return false;
    signature.release = signature.release ? tp_binary_get_info(s->binary)->release : 0;
    assignment a = assign(s->ctx, signature.type, signature.release);
    int64_t padding = a.frame.size - f->code->argument_size;
    f->is_from_source = a.places && (signature.release || f->code->is_assembly) &&
                        (f->code->argument_size < 0 ? !signature.release
                                                    : padding >= 0 && padding < s->arch->word_size);
    f->signature = f->is_from_source ? signature : f->signature;
    free(a.places);
    return f->is_from_source;
}

/* A listing has every function; one that the user names must have known parameters. */
static bool print_compiled_function(tp_session *s, const tp_binary_function *code, bool is_named) {
    function f = {code->name, .code = code};
    tp_status status = tp_binary_get_signature(s->binary, code, &f.signature);
    if (status != TP_OK && status != TP_ERR_UNSUPPORTED)
        return false;
    tp_diagnostics_clear(s->ctx);
    if (status != TP_OK && (is_named || code->is_assembly))
        find_signature_in_source(s, &f);
    tp_diagnostics_clear(s->ctx);
    if (!print_function(s, &f))
        return false;
    if (is_named && !f.signature.type) {
        int exit_status =
            tp_report_status(s->ctx, tp_binary_get_signature(s->binary, code, &f.signature));
        s->exit_status = s->exit_status ? s->exit_status : exit_status;
    }
    return true;
}

/* What follows `prefix` in a symbol, where a dot may be escaped as %2e; NULL if it is no prefix. */
static const char *skip_symbol_prefix(const char *symbol, const char *prefix) {
    for (; *prefix; prefix++) {
        bool is_escaped = *prefix == '.' && !strncmp(symbol, "%2e", 3);
        if (!is_escaped && *symbol != *prefix)
            return NULL;
        symbol += is_escaped ? 3 : 1;
    }
    return symbol;
}

/* Lists the functions whose names start with a package path and a dot, or all for "". */
static bool list_compiled_functions(tp_session *s, const char *package) {
    const tp_binary_function *functions;
    size_t count, printed = s->items;
    if (tp_binary_list_functions(s->binary, &functions, &count) != TP_OK)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *rest = skip_symbol_prefix(functions[i].name, package);
        if (rest && (!*package || *rest == '.') &&
            !print_compiled_function(s, &functions[i], false))
            return false;
    }
    return s->items > printed;
}

static bool answer_from_binary(tp_session *s, char *input) {
    const tp_binary_function *functions;
    size_t count;
    if (tp_binary_list_functions(s->binary, &functions, &count) != TP_OK)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *rest = skip_symbol_prefix(functions[i].name, input);
        if (rest && !*rest)
            return print_compiled_function(s, tp_binary_find_function(s->binary, functions[i].name),
                                           true);
    }
    /* The lookup fails, and says why. */
    return list_compiled_functions(s, input) ||
           (!tp_context_status(s->ctx) && tp_binary_find_function(s->binary, input));
}

static bool list_packages(tp_session *s, const char *pattern) {
    tp_go_list paths;
    if (tp_go_match(s->go, &pattern, 1, &paths) != TP_OK)
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const tp_go_signature *functions;
        size_t count;
        if (tp_go_list_functions(s->go, paths.at[i], &functions, &count) != TP_OK)
            return false;
        for (size_t j = 0; j < count; j++)
            if (!print_function(s, &(function){functions[j].symbol, .signature = functions[j]}))
                return false;
    }
    return true;
}

/* A word that is no function is a package pattern, if it matches any package. */
static bool is_package_pattern(tp_session *s, const char *word) {
    tp_go_list paths, names;
    tp_diagnostics_clear(s->ctx);
    bool matches = tp_go_match(s->go, &word, 1, &paths) == TP_OK && paths.count &&
                   tp_go_type_names(s->go, paths.at[0], &names) == TP_OK;
    tp_diagnostics_clear(s->ctx);
    return matches;
}

static bool answer_from_source(tp_session *s, char *input) {
    function f = {.title = input};
    if (tp_go_function(s->go, input, &f.signature) == TP_OK)
        return print_function(s, &f);
    if (strpbrk(input, " ([*") || tp_context_status(s->ctx) != TP_ERR_INPUT)
        return false;
    if (is_package_pattern(s, input))
        return list_packages(s, input);
    return tp_go_function(s->go, input, &f.signature) == TP_OK && print_function(s, &f);
}

static void answer_functions(tp_session *s) {
    if (s->output == TP_AS_BPFTRACE && tp_get_bpftrace_stack_offset(s->arch) < 0) {
        tp_fail("--bpftrace knows amd64, arm64, 386 and arm, not %s", s->arch->name);
        s->exit_status = TP_EXIT_UNSUPPORTED;
    } else if (s->call->word_count) {
        tp_answer_each(s, s->binary ? answer_from_binary : answer_from_source);
    } else if (!list_compiled_functions(s, "")) {
        s->exit_status = tp_report_status(s->ctx, tp_context_status(s->ctx));
    }
}

static int run_abi(const tp_invocation *call) {
    return call->word_count || tp_option_given(call, "--binary")
               ? tp_with_session(call, answer_functions)
               : tp_usage_error(call, "no function given");
}

static const tp_option options[] = {
    {"--header", NULL, "print registers and offsets as a C header"},
    {"--bpftrace", NULL, "print a bpftrace probe that reads each parameter"},
    {}};

const tp_command tp_abi_command = {
    "abi",
    "SIGNATURE... | PKG.Func... | PACKAGE...",
    "Show the register or stack place of each parameter and result",
    "tupelo abi 'func(name string, at [2]int) (int, error)'\n"
    "tupelo abi --arch arm64 strconv.ParseInt 'net/http.(*Client).Do'\n"
    "tupelo abi --binary ./server --bpftrace 'net/http.(*Client).Do'\n",
    {options, tp_type_options, tp_target_options},
    run_abi};
