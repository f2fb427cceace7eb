#ifndef TP_RT_ROUTINE
#include "ssa/rt/routines.h"
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* X and Y stand for the two words. The second form is for a negative x. */
static const char *const texts[][2] = {
    [TP_PANIC_INDEX] = {"index out of range [X] with length Y", "index out of range [X]"},
#define SLICE(place, rest) \
    {"slice bounds out of range " place rest, "slice bounds out of range " place}
    [TP_PANIC_SLICE_LENGTH] = SLICE("[:X]", " with length Y"),
    [TP_PANIC_SLICE_CAP] = SLICE("[:X]", " with capacity Y"),
    [TP_PANIC_SLICE_ORDER] = {"slice bounds out of range [X:Y]", "slice bounds out of range [X:]"},
    [TP_PANIC_SLICE3_LENGTH] = SLICE("[::X]", " with length Y"),
    [TP_PANIC_SLICE3_CAP] = SLICE("[::X]", " with capacity Y"),
    [TP_PANIC_SLICE3_HIGH] = {"slice bounds out of range [:X:Y]",
                              "slice bounds out of range [:X:]"},
    [TP_PANIC_SLICE3_LOW] = {"slice bounds out of range [X:Y:]", "slice bounds out of range [X::]"},
    [TP_PANIC_SLICE_CONVERT] =
        {"cannot convert slice with length Y to array or pointer to array with length X"},
    [TP_PANIC_NIL] = {"invalid memory address or nil pointer dereference"},
    [TP_PANIC_DIVIDE] = {"integer divide by zero"},
    [TP_PANIC_SHIFT] = {"negative shift amount"},
    [TP_PANIC_OVERFLOW] = {"integer overflow"},
    [TP_PANIC_STACK] = {"stack overflow"},
    [TP_PANIC_MEMORY] = {"out of memory"},
    [TP_PANIC_CANCELLED] = {"cancelled"},
};

TP_RT_ROUTINE const char *tp_rt_describe(tp_i64 kind, tp_i64 x, tp_i64 y,
                                         char room[TP_RT_TEXT_CAPACITY], tp_i64 *length) {
    int is_unsigned = (kind & TP_PANIC_UNSIGNED) != 0;
    tp_u64 row = kind & ~(tp_i64)TP_PANIC_UNSIGNED;
    if (row == TP_PANIC_TEXT || row == TP_PANIC_FATAL) {
        *length = x && y > 0 ? y : 0;
        return x ? (const char *)x : "";
    }
    const char *form = "with the values X and Y";
    if (row < sizeof texts / sizeof *texts && texts[row][0])
        form = texts[row][x < 0 && !is_unsigned && texts[row][1]];
    char *end = room;
    if (row && row < TP_PANIC_TEXT)
        end += sprintf(end, "runtime error: ");
    for (; *form; form++) {
        if (*form == 'X' && is_unsigned)
            end += sprintf(end, "%llu", (unsigned long long)x);
        else if (*form == 'X' || *form == 'Y')
            end += sprintf(end, "%lld", (long long)(*form == 'X' ? x : y));
        else
            *end++ = *form;
    }
    *length = end - room;
    return room;
}

TP_RT_ROUTINE const char *tp_rt_panic_text(tp_rt_call *call, tp_i64 kind, tp_i64 x, tp_i64 y,
                                           tp_i64 *length) {
    char room[TP_RT_TEXT_CAPACITY];
    const char *text = tp_rt_describe(kind, x, y, room, length);
    if (text != room)
        return text;
    char *kept = tp_rt_alloc(call, *length, 0);
    if (kept)
        return memcpy(kept, room, *length);
    tp_rt_raise(call, TP_PANIC_MEMORY, 0, 0, 0);
    return NULL;
}

TP_RT_ROUTINE tp_i64 tp_rt_write(tp_i64 stream, const char *bytes, tp_i64 length) {
    if (length <= 0)
        return 0;
    /* Keeps the order of the two streams where they lead to one place. */
    if (stream != 1)
        fflush(stdout);
    return (tp_i64)fwrite(bytes, 1, length, stream == 1 ? stdout : stderr);
}

TP_RT_ROUTINE tp_i64 tp_rt_compare(const void *a, const void *b, tp_i64 size) {
    int order = size > 0 ? memcmp(a, b, size) : 0;
    return (order > 0) - (order < 0);
}

TP_RT_ROUTINE const char *tp_rt_get_env(const char *name, tp_i64 *length) {
    const char *value = getenv(name);
    *length = value ? (tp_i64)strlen(value) : 0;
    return value;
}

TP_RT_ROUTINE tp_i64 tp_rt_read_file(const char *path, tp_i64 offset, char *buffer, tp_i64 size) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return -errno;
    int failed = fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET);
    tp_i64 count = failed || !size ? 0 : (tp_i64)fread(buffer, 1, size, file);
    count = failed || ferror(file) ? -errno : count;
    fclose(file);
    return count;
}

TP_RT_ROUTINE tp_i64 tp_rt_read_clock(tp_i64 is_monotonic) {
    struct timespec now;
#ifdef CLOCK_MONOTONIC
    clock_gettime(is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, &now);
#else /* ahead-of-time C that is compiled as strict ISO C */
    timespec_get(&now, TIME_UTC);
#endif
    return (tp_i64)now.tv_sec * 1000000000 + now.tv_nsec;
}
