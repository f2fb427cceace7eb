/* Opening a compiled Go program, and its functions. */
#include <inttypes.h>
#include <stdlib.h>

#include "ir/go/binary/binary.h"
#include "ir/go/generic_call.h"

static void finalize(tp_finalizer *finalizer) {
    tp_binary *b = (tp_binary *)finalizer;
    tp_binary_unmap(b);
    tp_arena_clear(&b->arena);
    tp_heap_free(&b->ctx->heap, b);
}

void tp_binary_close(tp_binary *b) {
    if (!b)
        return;
    tp_finalizer_remove(b->ctx, &b->finalizer);
    finalize(&b->finalizer);
}

/* If memory runs out, the context releases the binary. */
static tp_binary *map_binary(tp_context *ctx, const char *path) {
    tp_binary *b = tp_heap_alloc(&ctx->heap, 1, sizeof *b);
    *b = (tp_binary){.ctx = ctx, .arena = {.heap = &ctx->heap}};
    tp_finalizer_add(ctx, &b->finalizer, finalize);
    b->path = tp_arena_string(&b->arena, path, strlen(path));
    if (tp_binary_map(b) == TP_OK)
        return b;
    tp_binary_close(b);
    return NULL;
}

const char *tp_binary_detect_arch(tp_context *ctx, const char *path) {
    TP_GUARD(ctx, NULL);
    tp_binary *b = map_binary(ctx, path);
    const char *arch = b ? b->arch->name : NULL;
    tp_binary_close(b);
    return arch;
}

static tp_status read_headers(tp_binary *b) {
    const tp_arch *expected = tp_universe_arch(b->ctx->universe);
    if (b->arch != expected)
        return tp_binary_error(b, TP_ERR_USAGE, "built for %s, not for %s", b->arch->name,
                               expected->name);
    tp_binary_relocate(b);
    b->info.has_dwarf = tp_dwarf_is_present(b);
    TP_TRY(tp_binary_read_build_info(b));
    return tp_binary_read_module(b);
}

tp_binary *tp_binary_open(tp_context *ctx, const char *path) {
    TP_GUARD(ctx, NULL);
    tp_binary *b = map_binary(ctx, path);
    if (b && read_headers(b) == TP_OK)
        return b;
    tp_binary_close(b);
    return NULL;
}

const tp_binary_info *tp_binary_get_info(const tp_binary *b) {
    return &b->info;
}

/* A load that failed, even for lack of memory, leaves partial tables and is not tried again. */
static tp_status load_once(tp_binary *b, go_load_state *state, tp_status (*load)(tp_binary *)) {
    if (*state == GO_LOADED)
        return TP_OK;
    if (*state == GO_LOAD_FAILED)
        return tp_binary_error(b, TP_ERR_INPUT, "an earlier attempt to read the file failed");
    *state = GO_LOAD_FAILED;
    TP_TRY(load(b));
    if (b->budget < 0)
        return tp_binary_error(b, TP_ERR_LIMIT, "its tables expand to more than %d times its size",
                               TP_BINARY_MAX_EXPANSION);
    *state = GO_LOADED;
    return TP_OK;
}

tp_status tp_binary_list_types(tp_binary *b, const tp_type *const **types, size_t *count) {
    *types = NULL, *count = 0;
    TP_GUARD(b->ctx, TP_ERR_MEMORY);
    TP_TRY(load_once(b, &b->types_state, tp_binary_load_types));
    *types = b->named_types.at, *count = b->named_types.count;
    return TP_OK;
}

static int compare_address(const void *key, const void *function) {
    uint64_t a = *(const uint64_t *)key, b = ((const tp_binary_function *)function)->address;
    return (a > b) - (a < b);
}

static tp_binary_function *find_function_at(const tp_binary *b, uint64_t address) {
    return b->functions.count ? bsearch(&address, b->functions.at, b->functions.count,
                                        sizeof *b->functions.at, compare_address)
                              : NULL;
}

static go_function_detail *get_detail(const tp_binary *b, const tp_binary_function *function) {
    return &b->details[function - b->functions.at];
}

/* Some releases' function tables shorten type arguments to "...", and DWARF has them in full. */
static void attach_entry(tp_binary *b, uint64_t address, const char *name, Dwarf_Off entry) {
    tp_binary_function *function = find_function_at(b, address);
    if (!function)
        return;
    get_detail(b, function)->entry = entry;
    if (*name && strstr(function->name, "[...]"))
        function->name = name;
}

/* The symbol of a function that takes the stack ends in ".abi0". This tells such a wrapper from the
 * body, and the runtime's assembly functions that take registers from the others. */
static void read_conventions(tp_binary *b) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(b->elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && b->budget >= 0 && gelf_getsym(data, i, &symbol); i++) {
            const tp_binary_function *function = find_function_at(b, symbol.st_value);
            const char *name = function ? elf_strptr(b->elf, header.sh_link, symbol.st_name) : NULL;
            const char *suffix =
                name && tp_binary_charge(b, strlen(name)) ? strrchr(name, '.') : NULL;
            if (suffix && !strcmp(suffix, ".abi0"))
                get_detail(b, function)->is_abi0 = true;
        }
        return;
    }
}

static bool is_wrapper(const tp_binary_function *function) {
    return !strcmp(function->file, "<autogenerated>");
}

static tp_status load_functions(tp_binary *b) {
    TP_TRY(tp_binary_read_function_table(b));
    TP_TRY(tp_dwarf_open(b));
    b->details = TP_NEW(&b->arena, go_function_detail, b->functions.count);
    if (b->dwarf)
        tp_dwarf_visit_functions(b, attach_entry);
    read_conventions(b);
    TP_EACH(function, b->functions) {
        if (get_detail(b, function)->is_abi0 && is_wrapper(function))
            function->name = tp_arena_format(&b->arena, "%s.abi0", function->name);
        tp_map_entry *entry = tp_map_entry_for(&b->functions_by_name, &b->arena, function->name,
                                               strlen(function->name));
        if (!entry->pointer || is_wrapper(entry->pointer))
            entry->pointer = function;
    }
    return TP_OK;
}

tp_status tp_binary_list_functions(tp_binary *b, const tp_binary_function **functions,
                                   size_t *count) {
    *functions = NULL, *count = 0;
    TP_GUARD(b->ctx, TP_ERR_MEMORY);
    TP_TRY(load_once(b, &b->functions_state, load_functions));
    *functions = b->functions.at, *count = b->functions.count;
    return TP_OK;
}

const tp_binary_function *tp_binary_find_function(tp_binary *b, const char *name) {
    TP_GUARD(b->ctx, NULL);
    if (load_once(b, &b->functions_state, load_functions) != TP_OK)
        return NULL;
    const tp_binary_function *function = tp_map_get(&b->functions_by_name, name, strlen(name));
    if (!function)
        tp_binary_error(b, TP_ERR_INPUT, "no function is named %s; it may be inlined or unused",
                        name);
    return function;
}

/* Closures of generic functions capture the dictionary instead. */
static bool takes_dictionary(const char *name, bool *is_method) {
    const char *shape = strstr(name, "[" TP_SHAPE_PACKAGE "."), *end = strrchr(name, ']');
    if (!shape || !end || !strncmp(name, "type:", 5) || !strncmp(name, "type..", 6))
        return false;
    const char *rest = end + 1 + (end[1] == ')');
    *is_method = *rest;
    return !*rest || !strpbrk(rest + 1, ".-");
}

static bool read_signature(tp_binary *b, const tp_binary_function *function, tp_go_signature *out) {
    TP_SCRATCH(scratch, &b->ctx->heap);
    go_type_record record;
    if (!tp_dwarf_describe_function(b, &scratch, get_detail(b, function)->entry, &record))
        return false;
    size_t count = record.members.count;
    const tp_type **types = TP_NEW(&scratch, const tp_type *, count);
    const char **names = TP_NEW(&b->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        /* The compiler calls unnamed parameters ~p0 and results ~r0. */
        names[i] = *record.members.at[i].name.at == '~' ? "" : record.members.at[i].name.at;
        types[i] = tp_binary_get_type(b, record.members.at[i].type);
    }
    out->names = names;
    out->type = tp_type_func(b->ctx, types, record.param_count, types + record.param_count,
                             count - record.param_count, false);
    return out->type;
}

static bool has_argument_size(tp_binary *b, const tp_go_signature *signature, int64_t expected) {
    TP_SCRATCH(scratch, &b->ctx->heap);
    tp_abi_frame frame;
    int64_t word = b->arch->word_size;
    return signature->type &&
           tp_abi_assign_for_release(b->ctx, signature->release, signature->type,
                                     TP_NEW(&scratch, tp_abi_place, tp_arity_of(signature->type)),
                                     &frame) == TP_OK &&
           frame.size == (expected + word - 1) / word * word;
}

/* DWARF omits the dictionary, and in some releases blank and unnamed parameters. */
static bool complete_signature(tp_binary *b, const tp_binary_function *function,
                               tp_go_signature *signature) {
    bool is_method;
    tp_go_signature shaped = *signature;
    if (takes_dictionary(function->name, &is_method) &&
        tp_go_insert_dictionary(b->ctx, &b->arena, &shaped, is_method) &&
        has_argument_size(b, &shaped, function->argument_size)) {
        *signature = shaped;
        return true;
    }
    return has_argument_size(b, signature, function->argument_size);
}

tp_status tp_binary_get_signature(tp_binary *b, const tp_binary_function *function,
                                  tp_go_signature *out) {
    const go_function_detail *detail = get_detail(b, function);
    *out = (tp_go_signature){};
    TP_GUARD(b->ctx, TP_ERR_MEMORY);
    if (!detail->entry || function->is_assembly)
        return tp_binary_error(
            b, TP_ERR_UNSUPPORTED, "the parameters of %s are not recorded: %s", function->name,
            function->is_assembly ? "it is written in assembly" : "it has no DWARF");
    TP_TRY(load_once(b, &b->types_state, tp_binary_load_types));
    tp_go_signature signature = {.symbol = function->name,
                                 .release = detail->is_abi0 ? 0 : b->info.release};
    uint32_t reports = b->ctx->reports.count;
    int64_t budget = b->budget;
    bool is_complete = function->argument_size >= 0 && read_signature(b, function, &signature) &&
                       complete_signature(b, function, &signature);
    /* A query may be repeated any number of times. */
    b->budget = budget;
    b->ctx->reports.count = reports;
    if (!is_complete)
        return tp_binary_error(b, TP_ERR_UNSUPPORTED,
                               "DWARF does not describe all the parameters of %s", function->name);
    *out = signature;
    return TP_OK;
}
