/* A profile's kernels, as a table, as JSON and as the page's graph. */
#ifndef TP_CMD_KERNELS_H
#define TP_CMD_KERNELS_H

#include <tupelo/profile.h>
#include <tupelo/text.h>

typedef struct tp_kernel_row {
    size_t index;
    tp_kernel_profile kernel;
    /* For each launch. Unless the report is timed, the first two are those of one run. */
    double bytes, operation_count, run_count, seconds;
    double peak_share; /* of whichever bound is nearer; 0 if its work is not known */
    bool is_memory_bound;
} tp_kernel_row;

/* Give `rows` to free. */
typedef struct tp_kernel_report {
    tp_context *ctx;
    tp_kernel_row *rows;
    size_t row_count;
    double launch_seconds;  /* 0 unless it is timed */
    double peak_operations; /* float32 operations a second */
    size_t thread_count;
} tp_kernel_report;

/* Each returns false if memory runs out. */
bool tp_read_kernels(tp_kernel_report *report, tp_context *ctx, const tp_profile *profile);

/* Takes the totals as those of `launch_count` launches, and measures the machine's peaks. */
bool tp_time_kernels(tp_kernel_report *report, double launch_count, double launch_seconds,
                     size_t thread_count);

/* The table has the slowest kernel first. */
void tp_print_kernel_table(const tp_kernel_report *report);

/* Prints members of an object, each after a comma. */
void tp_print_kernels_as_json(const tp_kernel_report *report);

tp_status tp_add_kernel_graph(tp_page *page, const tp_kernel_report *report);

#endif
