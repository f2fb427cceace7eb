/* Why a running program stopped. This header includes nothing, since emitted C embeds it. */
#ifndef TUPELO_PANIC_H
#define TUPELO_PANIC_H

/* Each comes with two words, x and y. For the bounds kinds they are the index and its limit. */
typedef enum tp_panic_kind {
    TP_PANIC_NONE,
    TP_PANIC_INDEX,         /* s[x] with length y */
    TP_PANIC_SLICE_LENGTH,  /* s[:x] with length y */
    TP_PANIC_SLICE_CAP,     /* s[:x] with capacity y */
    TP_PANIC_SLICE_ORDER,   /* s[x:y] */
    TP_PANIC_SLICE3_LENGTH, /* s[::x] with length y */
    TP_PANIC_SLICE3_CAP,    /* s[::x] with capacity y */
    TP_PANIC_SLICE3_HIGH,   /* s[:x:y] */
    TP_PANIC_SLICE3_LOW,    /* s[x:y:] */
    TP_PANIC_SLICE_CONVERT, /* a slice of length y to an array of length x */
    TP_PANIC_NIL,
    TP_PANIC_DIVIDE,
    TP_PANIC_SHIFT,
    TP_PANIC_OVERFLOW,
    TP_PANIC_TEXT,  /* the message is the y bytes at address x */
    TP_PANIC_VALUE, /* the words mean something only to the program that catches them */
    /* These cannot be caught. */
    TP_PANIC_FATAL, /* with a message, as TP_PANIC_TEXT */
    TP_PANIC_STACK,
    TP_PANIC_MEMORY,
    TP_PANIC_CANCELLED,
    /* Added to a bounds kind whose index was of an unsigned type. */
    TP_PANIC_UNSIGNED = 64
} tp_panic_kind;

#endif
