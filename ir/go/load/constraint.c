/* Build constraints: file names, //go:build lines and the older // +build ones. */
#include <stdlib.h>

#include "ir/go/load/load.h"

static const char systems[] = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl "
                              "netbsd openbsd plan9 solaris wasip1 windows zos";
static const char unix_systems[] =
    "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris";
static const char architectures[] =
    "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 "
    "mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/* The default feature levels of Go 1.26; each holds only on its own architecture. */
static const char features[] =
    "386.sse2 amd64.v1 arm.5 arm.6 arm.7 arm64.v8.0 mips.hardfloat mipsle.hardfloat "
    "mips64.hardfloat mips64le.hardfloat ppc64.power8 ppc64le.power8 riscv64.rva20u64 wasm.satconv "
    "wasm.signext";

static bool is_listed(const char *list, tp_string word) {
    for (size_t length; *(list += strspn(list, " ,")); list += length)
        if ((length = strcspn(list, " ,")) == word.length && !memcmp(list, word.at, length))
            return true;
    return false;
}

static tp_string whole(const char *text) {
    return (tp_string){text, strlen(text)};
}

bool tp_go_known_os(const char *name) {
    return is_listed(systems, whole(name));
}

static int language_of(tp_string tag) {
    bool is_version = tag.length > 4 && tag.length < 8 && !memcmp(tag.at, "go1.", 4) &&
                      strspn(tag.at + 4, "0123456789") == tag.length - 4;
    return is_version ? (int)strtol(tag.at + 4, NULL, 10) : 0;
}

/* The experiments that are on by default, and the releases in which they are. */
static const struct experiment {
    const char *names;
    int first_release, last_release;
} default_experiments[] = {
    {"pacerredesign", 18, 18},    {"unified", 20, 20},
    {"coverageredesign", 20, 24}, {"allocheaders exectracer2", 22, 22},
    {"spinbitmutex", 24, 24},     {"aliastypeparams swissmap synchashtriemap", 24, 25},
    {"dwarf5", 25, GO_LANGUAGE},  {"greenteagc randomizedheapbase64", 26, GO_LANGUAGE},
};

static bool is_default_experiment(tp_go *go, tp_string name) {
    int release = tp_go_get_release(go);
    if (is_listed("regabiwrappers regabiargs", name) ||
        (release <= 18 && is_listed("regabireflect", name)) ||
        (release == 17 && is_listed("regabi regabig regabidefer", name)))
        return tp_arch_for_release(go->arch, release).int_register_count;
    if (is_listed("dwarf5", name) && is_listed("aix darwin ios", whole(go->os)))
        return false;
    for (size_t i = 0; i < TP_LENGTH(default_experiments); i++)
        if (is_listed(default_experiments[i].names, name))
            return release >= default_experiments[i].first_release &&
                   release <= default_experiments[i].last_release;
    return false;
}

static bool has_experiment(tp_go *go, tp_string name) {
    const char *setting = tp_go_get_setting(go, "GOEXPERIMENT");
    if (setting && is_listed(setting, whole(GO_FORMAT(go, "no%.*s", (int)name.length, name.at))))
        return false;
    return (setting && is_listed(setting, name)) || is_default_experiment(go, name);
}

/* A feature level of the target, such as amd64.v2. */
static bool has_feature(tp_go *go, tp_string tag) {
    const char *arch = go->arch->name;
    if (strncmp(tag.at, arch, strlen(arch)) != 0 || tag.at[strlen(arch)] != '.')
        return false;
    const char *level =
        is_listed("amd64.v2 amd64.v3 amd64.v4", tag) ? tp_go_get_setting(go, "GOAMD64") : NULL;
    return level ? *level == 'v' && level[1] >= tag.at[tag.length - 1] : is_listed(features, tag);
}

static bool is_target_tag(const tp_go *go, tp_string tag) {
    const char *os = go->os;
    const char *related_os = !strcmp(os, "android")   ? "linux"
                             : !strcmp(os, "illumos") ? "solaris"
                             : !strcmp(os, "ios")     ? "darwin"
                                                      : "";
    return is_listed(os, tag) || is_listed(related_os, tag) || is_listed(go->arch->name, tag);
}

static bool holds(tp_go *go, const go_package *package, tp_string tag) {
    static const char experiment[] = "goexperiment.";
    size_t prefix_length = strlen(experiment);
    bool is_standard = package->origin == GO_STANDARD;
    if (is_target_tag(go, tag) || is_listed(tp_go_get_tags(go), tag) || is_listed("gc", tag))
        return true;
    if (is_listed("cgo", tag))
        return !is_standard && tp_go_is_cgo_enabled(go);
    if (is_listed("unix", tag))
        return is_listed(unix_systems, whole(go->os));
    if (tag.length > prefix_length && !memcmp(tag.at, experiment, prefix_length))
        return has_experiment(go, (tp_string){tag.at + prefix_length, tag.length - prefix_length});
    /* Assembly cannot run. GOROOT's portable code gives the same results. */
    if (is_standard && is_listed("purego math_big_pure_go", tag))
        return go->with_overlay;
    if (is_listed("purego noasm", tag))
        return package->directory &&
               tp_map_find(&go->portable_packages, package->directory, strlen(package->directory));
    /* Every supported release has the oldest one's tags, which spares looking for GOROOT. */
    if (language_of(tag))
        return language_of(tag) <= GO_OLDEST_RELEASE || language_of(tag) <= tp_go_get_release(go);
    return has_feature(go, tag);
}

bool tp_go_name_matches(tp_go *go, const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    if (!dot || strcmp(dot, extension) != 0 || *name == '_' || *name == '.' ||
        (dot - name > 5 && !strncmp(dot - 5, "_test", 5)))
        return false;
    const char *end = strchr(name, '.'), *last = memrchr(name, '_', (size_t)(end - name));
    if (!last)
        return true;
    const char *before = memrchr(name, '_', (size_t)(last - name));
    tp_string suffix = {last + 1, (size_t)(end - last - 1)};
    tp_string system = before ? (tp_string){before + 1, (size_t)(last - before - 1)} : whole("");
    if (!is_listed(architectures, suffix))
        return !is_listed(systems, suffix) || is_target_tag(go, suffix);
    return is_target_tag(go, suffix) && (!is_listed(systems, system) || is_target_tag(go, system));
}

typedef struct reader {
    tp_go *go;
    const char *at;
    const go_package *package;
} reader;

/* Whether an expression holds, and the least language version that it implies. */
typedef struct verdict {
    bool holds;
    int language;
} verdict;

static bool take(reader *r, const char *token) {
    r->at += strspn(r->at, " \t");
    bool found = !strncmp(r->at, token, strlen(token));
    r->at += found ? strlen(token) : 0;
    return found;
}

static verdict read_or(reader *r);

static verdict read_term(reader *r) {
    go_check_depth(r->go, 0);
    if (take(r, "!"))
        return (verdict){!read_term(r).holds, 0};
    if (take(r, "(")) {
        verdict inner = read_or(r);
        inner.holds &= take(r, ")");
        return inner;
    }
    tp_string tag = {r->at, strcspn(r->at, " \t\r\n!&|(),")};
    r->at += tag.length;
    return (verdict){holds(r->go, r->package, tag), language_of(tag)};
}

static verdict read_and(reader *r, const char *separator) {
    verdict all = read_term(r);
    while (take(r, separator)) {
        verdict next = read_term(r);
        all = (verdict){all.holds && next.holds,
                        next.language > all.language ? next.language : all.language};
    }
    return all;
}

static verdict read_or(reader *r) {
    verdict any = read_and(r, "&&");
    while (take(r, "||")) {
        verdict next = read_and(r, "&&");
        any = (verdict){any.holds || next.holds,
                        next.language < any.language ? next.language : any.language};
    }
    return any;
}

/* Options are separated by spaces, and the terms of one by commas. */
static bool read_old_line(reader *r) {
    bool any = false;
    for (const char *before = NULL; take(r, ""), r->at != before && !strchr("\r\n", *r->at);) {
        before = r->at;
        any |= read_and(r, ",").holds;
    }
    return any;
}

bool tp_go_header_matches(tp_go *go, const go_package *package, const char *text, int *language) {
    reader r = {go, text, package};
    /* An old line counts only if a blank line follows it before the package clause. */
    bool old = true, old_so_far = true;
    for (;; r.at = strchrnul(r.at, '\n'), r.at += *r.at == '\n') {
        if (take(&r, "//go:build ") || take(&r, "//go:build\t")) {
            verdict found = read_or(&r);
            if (found.language)
                *language = found.language < 21 ? 21 : found.language;
            return found.holds;
        }
        if (take(&r, "//")) {
            old_so_far &= !take(&r, "+build ") || read_old_line(&r);
        } else if (take(&r, "/*") && strstr(r.at, "*/")) {
            r.at = strstr(r.at, "*/");
        } else if (*r.at == '\n' || *r.at == '\r') {
            old = old_so_far;
        } else {
            return old;
        }
    }
}
