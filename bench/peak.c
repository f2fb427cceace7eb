/* What all of this machine's processors can do at best. With no argument it prints their float32
 * operations a second; given a number of bytes, how many a second they read of that much memory. */
#include <stdio.h>
#include <stdlib.h>

#include "cmd/tupelo/peak.h"

enum { TRIAL_COUNT = 40 };

int main(int argc, char **argv) {
    size_t thread_count = tp_count_allowed_processors();
    double rate =
        argc > 1 ? tp_measure_peak_bandwidth(thread_count, TRIAL_COUNT, strtoull(argv[1], NULL, 10))
                 : tp_measure_peak_operations(thread_count, TRIAL_COUNT);
    printf("%.0f\n", rate);
    return !(rate > 0);
}
