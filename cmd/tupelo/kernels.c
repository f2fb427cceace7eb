#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peak.h"
#include "types/session.h"

enum { TRIAL_COUNT = 8, MIN_SIZE_LOG2 = 14, MAX_SIZE_LOG2 = 28, MAX_LINE_RANGE_COUNT = 6 };

bool tp_read_kernels(tp_kernel_report *report, tp_context *ctx, const tp_profile *profile) {
    *report = (tp_kernel_report){.ctx = ctx};
    while (tp_profile_get_kernel(profile, report->row_count).function)
        report->row_count++;
    report->rows = calloc(report->row_count + 1, sizeof *report->rows);
    for (size_t i = 0; report->rows && i < report->row_count; i++) {
        tp_kernel_profile kernel = tp_profile_get_kernel(profile, i);
        report->rows[i] = (tp_kernel_row){i, kernel, kernel.bytes_read + kernel.bytes_written,
                                          .operation_count = kernel.operation_count};
    }
    return report->rows;
}

/* A kernel cannot be faster than reading its bytes from the nearest cache that holds them, or than
 * issuing its operations at the full rate for their size. */
bool tp_time_kernels(tp_kernel_report *report, double launch_count, double launch_seconds,
                     size_t thread_count) {
    double bandwidths[MAX_SIZE_LOG2 + 1] = {};
    report->launch_seconds = launch_seconds;
    report->thread_count = thread_count;
    if (!(report->peak_operations = tp_measure_peak_operations(thread_count, TRIAL_COUNT)))
        return false;
    for (tp_kernel_row *row = report->rows; row < report->rows + report->row_count; row++) {
        const tp_kernel_profile *kernel = &row->kernel;
        row->run_count = (double)kernel->run_count / launch_count;
        row->seconds = kernel->seconds / launch_count;
        row->bytes *= (double)kernel->iteration_count / launch_count;
        row->operation_count *= (double)kernel->iteration_count / launch_count;
        if (!(row->seconds > 0))
            continue;
        int size_log2 = MIN_SIZE_LOG2;
        while (size_log2 < MAX_SIZE_LOG2 && row->bytes / row->run_count >= 2 << size_log2)
            size_log2++;
        double *bandwidth = &bandwidths[size_log2];
        if (!*bandwidth && !(*bandwidth = tp_measure_peak_bandwidth(thread_count, TRIAL_COUNT,
                                                                    (size_t)1 << size_log2)))
            return false;
        double memory_seconds = row->bytes / *bandwidth;
        double compute_seconds =
            row->operation_count * (kernel->operand_size > 4 ? 2 : 1) / report->peak_operations;
        row->is_memory_bound = memory_seconds > compute_seconds;
        row->peak_share = (row->is_memory_bound ? memory_seconds : compute_seconds) / row->seconds;
    }
    return true;
}

typedef struct quantity {
    char text[24];
} quantity;

/* As in "12.5 MB". */
static quantity format_quantity(double value, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t scale = 0;
    for (; value >= 999.5 && scale + 1 < sizeof prefixes / sizeof *prefixes; scale++)
        value /= 1000;
    quantity result;
    snprintf(result.text, sizeof result.text, "%.3g %s%s", value, prefixes[scale], unit);
    return result;
}

static const char *get_bound_name(const tp_kernel_row *row) {
    return row->is_memory_bound ? "memory" : "compute";
}

/* As in "model.mlir:4-7,12". */
static void print_source_lines(tp_context *ctx, const tp_kernel_profile *kernel) {
    const char *file = NULL;
    size_t i = 0;
    for (int range = 0; i < kernel->position_count && range < MAX_LINE_RANGE_COUNT; range++) {
        tp_location first = tp_pos_locate(ctx, kernel->positions[i]);
        uint32_t last_line = first.line;
        while (++i < kernel->position_count) {
            tp_location next = tp_pos_locate(ctx, kernel->positions[i]);
            if (next.line != last_line + 1 || strcmp(next.file, first.file) != 0)
                break;
            last_line++;
        }
        if (file && !strcmp(file, first.file))
            putchar(',');
        else
            printf("%s%s:", file ? " " : "", basename(first.file));
        file = first.file;
        printf(last_line > first.line ? "%u-%u" : "%u", first.line, last_line);
    }
    fputs(i < kernel->position_count ? ",..." : "", stdout);
}

static int compare_by_time(const void *left, const void *right) {
    const tp_kernel_row *x = left, *y = right;
    return (x->seconds < y->seconds) - (x->seconds > y->seconds)
               ?: (x->index > y->index) - (x->index < y->index);
}

static int compare_by_index(const void *left, const void *right) {
    const tp_kernel_row *x = left, *y = right;
    return (x->index > y->index) - (x->index < y->index);
}

void tp_print_kernel_table(const tp_kernel_report *report) {
    printf("peak     %s in float32, on %zu thread%s\n\n",
           format_quantity(report->peak_operations, "op/s").text, report->thread_count,
           report->thread_count == 1 ? "" : "s");
    printf("%-7s %11s %6s %6s %9s %10s %13s  %s\n", "kernel", "us", "share", "runs", "bytes",
           "operations", "of peak", "source");
    qsort(report->rows, report->row_count, sizeof *report->rows, compare_by_time);
    double other_seconds = report->launch_seconds;
    for (const tp_kernel_row *row = report->rows; row < report->rows + report->row_count; row++) {
        other_seconds -= row->seconds;
        printf("%-7zu %11.3f %5.1f%% %6.6g %9s %10s ", row->index, 1e6 * row->seconds,
               100 * row->seconds / report->launch_seconds, row->run_count,
               format_quantity(row->bytes, "B").text,
               format_quantity(row->operation_count, "op").text);
        if (row->peak_share > 0)
            printf("%4.0f%% %-7s  ", 100 * row->peak_share, get_bound_name(row));
        else
            printf("%5s %7s  ", "-", "");
        print_source_lines(report->ctx, &row->kernel);
        printf("  %s\n", row->kernel.ops);
    }
    qsort(report->rows, report->row_count, sizeof *report->rows, compare_by_index);
    other_seconds = other_seconds > 0 ? other_seconds : 0;
    printf("%-7s %11.3f %5.1f%%\n", "other", 1e6 * other_seconds,
           100 * other_seconds / report->launch_seconds);
}

void tp_print_kernels_as_json(const tp_kernel_report *report) {
    printf(", \"profiled_us\": %.4f, \"peak_operations_per_second\": %.0f, \"kernels\": [",
           1e6 * report->launch_seconds, report->peak_operations);
    for (const tp_kernel_row *row = report->rows; row < report->rows + report->row_count; row++) {
        printf("%s{\"us\": %.4f, \"runs\": %g, \"bytes\": %.0f, \"operations\": %.0f, "
               "\"peak_share\": %.4f, \"bound\": \"%s\", \"ops\": \"%s\", \"lines\": [",
               row->index ? ", " : "", 1e6 * row->seconds, row->run_count, row->bytes,
               row->operation_count, row->peak_share, get_bound_name(row), row->kernel.ops);
        for (size_t i = 0; i < row->kernel.position_count; i++) {
            tp_location where = tp_pos_locate(report->ctx, row->kernel.positions[i]);
            fputs(i ? ", {\"file\": " : "{\"file\": ", stdout);
            tp_print_json(NULL, where.file);
            printf(", \"line\": %u}", where.line);
        }
        fputs("]}", stdout);
    }
    putchar(']');
}

/* NULL if memory runs out. */
static char *describe_kernel(const tp_kernel_report *report, const tp_kernel_row *row) {
    const tp_kernel_profile *kernel = &row->kernel;
    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){});
    if (!stream)
        return NULL;
    fprintf(stream, "kernel %zu: %s\n", row->index, kernel->ops);
    if (kernel->is_scalar_loop)
        fprintf(stream, "a loop of %s; each iteration:\n", kernel->function);
    else
        fprintf(stream, "%s\n", kernel->results);
    fprintf(stream, "reads %s, writes %s\n%s in %zu loop nest%s",
            format_quantity(kernel->bytes_read, "B").text,
            format_quantity(kernel->bytes_written, "B").text,
            format_quantity(kernel->operation_count, "op").text, kernel->loop_nest_count,
            kernel->loop_nest_count == 1 ? "" : "s");
    if (report->launch_seconds > 0)
        fprintf(stream, "\n%.3f us, %.1f%% of the launch", 1e6 * row->seconds,
                100 * row->seconds / report->launch_seconds);
    if (row->peak_share > 0)
        fprintf(stream, "\n%.0f%% of the %s peak", 100 * row->peak_share, get_bound_name(row));
    fclose(stream);
    return text;
}

tp_status tp_add_kernel_graph(tp_page *page, const tp_kernel_report *report) {
    tp_page_node *nodes = calloc(report->row_count + 1, sizeof *nodes);
    tp_status status = nodes ? TP_OK : TP_ERR_MEMORY;
    for (size_t i = 0; status == TP_OK && i < report->row_count; i++) {
        const tp_kernel_row *row = &report->rows[i];
        nodes[i] =
            (tp_page_node){describe_kernel(report, row),
                           row->kernel.producers,
                           row->kernel.producer_count,
                           row->kernel.positions,
                           row->kernel.position_count,
                           report->launch_seconds > 0 ? row->seconds / report->launch_seconds : 0};
        status = nodes[i].text ? TP_OK : TP_ERR_MEMORY;
    }
    if (status == TP_OK)
        status = tp_page_add_graph(page, "kernels", nodes, report->row_count);
    for (size_t i = 0; nodes && i < report->row_count; i++)
        free((char *)nodes[i].text);
    free(nodes);
    return status;
}
