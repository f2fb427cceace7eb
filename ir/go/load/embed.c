/* Compiler directives in comments, and the files that //go:embed names. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ir/go/load/load.h"

static const char *restore_text(tp_go *go, const go_file *file) {
    if (!tp_source_restore(go->ctx, file->source)) {
        tp_error(go->ctx, TP_ERR_SYSTEM, TP_NO_POS, "%s changed while it was being read",
                 file->source->name);
        tp_go_give_up(go);
    }
    return file->source->text;
}

/* What follows `//go:NAME ` on a line, or NULL. */
static const char *match_directive(tp_go *go, const char *line, const char *name) {
    line += strspn(line, " \t");
    size_t length = strlen("//go:") + strlen(name);
    if (strncmp(line, "//go:", 5) != 0 || strncmp(line + 5, name, strlen(name)) != 0 ||
        (line[length] != ' ' && line[length] != '\t'))
        return NULL;
    line += length + strspn(line + length, " \t");
    return tp_arena_string(&go->arena, line, strcspn(line, "\r\n"));
}

go_strings tp_go_find_directives(tp_go *go, const go_file *file, const char *name, uint32_t pos) {
    go_strings found = {};
    const char *text = restore_text(go, file), *start = text, *end = text + file->source->length;
    if (pos) {
        end = text + (pos - file->source->first_pos);
        for (const char *line = end;; line--) {
            while (line > text && line[-1] != '\n')
                line--;
            const char *first = line + strspn(line, " \t\r");
            if (start != text && *first != '\n' && strncmp(first, "//", 2) != 0)
                break;
            start = line;
            if (line == text)
                break;
        }
    }
    for (const char *line = start, *argument; line < end; line = tp_go_next_line(line))
        if ((argument = match_directive(go, line, name)))
            TP_PUSH(&go->arena, &found, argument);
    return found;
}

typedef struct embedder {
    tp_go *go;
    const char *root; /* the package's directory */
    go_strings names;
    bool includes_hidden;
} embedder;

static const char *join_name(tp_go *go, const char *directory, const char *name) {
    return *directory ? GO_FORMAT(go, "%s/%s", directory, name) : name;
}

/* Version control's directories are never part of a module. */
static bool is_never_embedded(const char *name) {
    return !strcmp(name, ".git") || !strcmp(name, ".hg") || !strcmp(name, ".svn") ||
           !strcmp(name, ".bzr");
}

/* Adds the files below `name` that `pattern`, the rest of a slash-separated glob, matches. Once
 * that is empty, it adds a whole directory. Symbolic links and other modules are left out. */
static void add_matches(embedder *e, const char *name, const char *pattern) {
    tp_go *go = e->go;
    go_check_depth(go, 0);
    const char *path = GO_FORMAT(go, "%s/%s", e->root, name);
    struct stat status;
    if (lstat(path, &status))
        return;
    if (S_ISREG(status.st_mode) && !*pattern)
        TP_PUSH(&go->arena, &e->names, name);
    if (!S_ISDIR(status.st_mode) || (*name && tp_go_is_file(GO_FORMAT(go, "%s/go.mod", path))))
        return;
    size_t length = strcspn(pattern, "/");
    const char *element = tp_arena_string(&go->arena, pattern, length);
    go_strings entries = tp_go_list_directory(go, path, GO_LIST_ALL);
    TP_EACH(entry, entries) {
        bool is_hidden = **entry == '.' || **entry == '_';
        if (!is_never_embedded(*entry) &&
            (length ? !fnmatch(element, *entry, 0) : !is_hidden || e->includes_hidden))
            add_matches(e, join_name(go, name, *entry),
                        pattern + length + (pattern[length] == '/'));
    }
}

static void add_pattern(embedder *e, const char *pattern, uint32_t pos) {
    uint32_t old_count = e->names.count;
    e->includes_hidden = !strncmp(pattern, "all:", 4);
    const char *glob = pattern + (e->includes_hidden ? 4 : 0);
    if (*glob && *glob != '/' && !strstr(glob, "//") && glob[strlen(glob) - 1] != '/')
        add_matches(e, "", glob);
    if (e->names.count == old_count) {
        tp_error(e->go->ctx, TP_ERR_INPUT, (tp_pos){pos},
                 "go:embed pattern %s matches no file of the package", pattern);
        tp_go_give_up(e->go);
    }
}

go_strings tp_go_match_embeds(tp_go *go, const go_file *file, go_strings directives, uint32_t pos) {
    embedder e = {go, .root = tp_go_parent(go, file->source->name)};
    TP_EACH(directive, directives) {
        for (const char *cursor = *directive; *(cursor += strspn(cursor, " \t"));) {
            char quote[2] = {*cursor == '"' || *cursor == '`' ? *cursor++ : '\0'};
            size_t length = strcspn(cursor, *quote ? quote : " \t");
            add_pattern(&e, tp_arena_string(&go->arena, cursor, length), pos);
            cursor += length + (*quote && cursor[length]);
        }
    }
    return e.names;
}
