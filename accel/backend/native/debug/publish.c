/* Making loaded code known to gdb ("JIT Compilation Interface" in its manual), to libgcc's
 * unwinder, and to perf (tools/perf/Documentation/jit-interface.txt in Linux). */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accel/backend/cache.h"
#include "accel/backend/native/debug/debug.h"
#include "accel/target/library.h"

struct tp_publication {
    /* gdb's jit_code_entry. */
    tp_publication *next, *previous;
    const void *file;
    uint64_t file_size;

    const void *unwind_table;
    struct {
        void (*add)(const void *table), (*remove)(const void *table);
    } unwinder;
};

enum { REGISTER = 1, UNREGISTER };

/* gdb finds these two by name. They are weak, since another JIT in the process may define them. */
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, misc-use-internal-linkage)
#define FOR_GDB __attribute__((weak, visibility("default")))
FOR_GDB struct {
    uint32_t version, action;
    tp_publication *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

FOR_GDB void __jit_debug_register_code(void);
__attribute__((noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*, misc-use-internal-linkage)

static pthread_mutex_t descriptor_lock = PTHREAD_MUTEX_INITIALIZER;

static void notify_debugger(tp_publication *entry, uint32_t action) {
    pthread_mutex_lock(&descriptor_lock);
    if (action == REGISTER)
        entry->next = __jit_debug_descriptor.first;
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) =
        action == REGISTER ? entry : entry->next;
    if (entry->next)
        entry->next->previous = action == REGISTER ? entry : entry->previous;
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_descriptor.action = action;
    __jit_debug_register_code();
    pthread_mutex_unlock(&descriptor_lock);
}

tp_publication *tp_publish_code(const tp_native_unit *unit, const void *base, tp_arena *arena) {
    tp_object object = {unit, unit->arena, .base = (uintptr_t)base};
    tp_bytes file = tp_object_write(&object), table = object.sections[TP_SECTION_EH_FRAME].bytes;
    tp_publication *entry = TP_NEW(arena, tp_publication, 1);
    entry->file = TP_COPY(arena, file.at, file.count);
    entry->file_size = file.count;
    entry->unwind_table = TP_COPY(arena, table.at, table.count);
    /* backtrace() and C++ use this library; a system without it has nothing to tell. */
    if (tp_bind_library("libgcc_s.so.1", "__register_frame __deregister_frame", &entry->unwinder))
        entry->unwind_table = NULL;
    else
        entry->unwinder.add(entry->unwind_table);
    notify_debugger(entry, REGISTER);
    return entry;
}

void tp_retract_code(tp_publication *publication) {
    if (!publication)
        return;
    notify_debugger(publication, UNREGISTER);
    if (publication->unwind_table)
        publication->unwinder.remove(publication->unwind_table);
}

tp_status tp_write_perf_map(const tp_native_unit *unit, const void *base) {
    TP_TEXT(lines, unit->arena->heap);
    TP_EACH(symbol, unit->symbols) {
        const char *name = tp_unit_get_symbol_name(unit, symbol);
        if (symbol->size)
            tp_text_format(&lines, "%zx %x %.*s\n", (uintptr_t)base + symbol->offset, symbol->size,
                           (int)strcspn(name, "\r\n"), name);
    }
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat about;
    int error = file < 0 || fstat(file, &about)                        ? errno
                : !S_ISREG(about.st_mode) || about.st_uid != geteuid() ? EACCES
                : tp_write_all(file, lines.at, lines.length)           ? 0
                                                                       : errno;
    if (file >= 0)
        close(file);
    return error ? tp_error(unit->ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot write %s: %s", path,
                            strerror(error))
                 : TP_OK;
}
