/* Shared by the programs here: each exits 0 only if every CHECK held. */
#ifndef CHECK_H
#define CHECK_H
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tupelo/context.h>

static tp_context *ctx;

#define CHECK(condition)                                                             \
    do {                                                                             \
        if (!(condition)) {                                                          \
            fprintf(stderr, "%s:%d: failed: %s\n%s", __FILE__, __LINE__, #condition, \
                    ctx ? tp_diagnostics_text(ctx) : "");                            \
            exit(1);                                                                 \
        }                                                                            \
    } while (0)
#define OK(call) CHECK((call) == TP_OK)
#define SAME(a, b) CHECK((a) && strcmp(a, b) == 0)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#endif
