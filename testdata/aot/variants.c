/* Runs testdata/exports/layer.jaxexport, compiled for two batch sizes, through its tables. */
#include <stdio.h>
#include <stdlib.h>

#include "layer.h"

static void print_parameter(const layer_parameter *parameter) {
    printf("%s ", parameter->name);
    for (size_t d = 0; d < parameter->rank; d++)
        printf("[%d]", (int)parameter->dims[d]);
    printf("%s %zu\n", parameter->element_type, parameter->size);
}

int main(void) {
    const float bias[] = {10, 20}, weights[] = {1, 2, 3, 4}, x[] = {1, 1, 0, 2, 1, 0};
    const int32_t unused = 0;
    const void *args[] = {bias, weights, &unused, &unused, x};
    for (int64_t batch = 1; batch <= 3; batch++) {
        const int64_t shape[] = {batch, 2}, *dims[] = {NULL, NULL, NULL, NULL, shape};
        const layer_variant *variant = layer_find_variant(dims);
        if (!variant) {
            puts("none");
            continue;
        }
        print_parameter(&variant->describe_args()[variant->arg_count - 1]);
        float y[6], looked_up[6];
        void *results[] = {y, looked_up}, *workspace = malloc(variant->workspace_size);
        if (!workspace || variant->run_with(args, results, workspace, NULL))
            return 1;
        printf("%g\n", y[2 * batch - 1]);
        free(workspace);
    }
    print_parameter(&layer_0_describe_args()[1]);
    print_parameter(&layer_1_describe_args()[3]);
    return layer_get_variant(LAYER_VARIANT_COUNT) != NULL;
}
