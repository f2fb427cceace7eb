/* Trains a linear model for 1,000 steps. Its weights are resources, which stay on the device and
 * are updated in place, and its learning rate is a constant. */
#include <stdio.h>
#include <string.h>

#include <tupelo/launcher.h>
#include <tupelo/stablehlo.h>

enum { ROWS = 64, FEATURES = 32, OUTPUTS = 16, STEPS = 1000 };

/* One step of gradient descent on the squared error: (w, b, rate, x, y) gives (w, b, loss). */
static const char model[] =
    "!w = tensor<32x16xf32> !b = tensor<16xf32> !x = tensor<64x32xf32> !y = tensor<64x16xf32>\n"
    "!s = tensor<f32>\n"
    "func.func @main(%w: !w, %b: !b, %rate: !s, %x: !x, %y: !y) -> (!w, !b, !s) {\n"
    "  %zero = stablehlo.constant dense<0.0> : !s\n"
    "  %xw = stablehlo.dot %x, %w : (!x, !w) -> !y\n"
    "  %guess = chlo.broadcast_add %xw, %b : (!y, !b) -> !y\n"
    "  %error = stablehlo.subtract %guess, %y : !y\n"
    "  %loss = stablehlo.einsum %error, %error, config = \"ij,ij->\" : (!y, !y) -> !s\n"
    "  %step = chlo.broadcast_multiply %error, %rate : (!y, !s) -> !y\n"
    "  %dw = stablehlo.einsum %x, %step, config = \"ik,ij->kj\" : (!x, !y) -> !w\n"
    "  %db = stablehlo.reduce(%step init: %zero) applies stablehlo.add\n"
    "    across dimensions = [0] : (!y, !s) -> !b\n"
    "  %new_w = stablehlo.subtract %w, %dw : !w\n"
    "  %new_b = stablehlo.subtract %b, %db : !b\n"
    "  return %new_w, %new_b, %loss : !w, !b, !s\n"
    "}\n";

static void count_copies(void *copies, tp_pos pos, const char *line) {
    (void)pos;
    *(int *)copies += !strncmp(line, "copy of", strlen("copy of"));
}

/* Output j is twice feature j, plus 1. */
static void make_batch(float x[ROWS][FEATURES], float y[ROWS][OUTPUTS], uint32_t *seed) {
    for (int i = 0; i < ROWS; i++) {
        for (int k = 0; k < FEATURES; k++)
            x[i][k] = (float)(int32_t)(*seed = *seed * 1664525 + 1013904223) * 0x1p-31F;
        for (int j = 0; j < OUTPUTS; j++)
            y[i][j] = 2 * x[i][j] + 1;
    }
}

static tp_status train(tp_context *ctx, tp_resource *weights[2]) {
    tp_stablehlo *program;
    tp_func *step;
    tp_launcher *launcher;
    int copies = 0;
    tp_operand operands[] = {{TP_OPERAND_RESOURCE, .updated_by = 1},
                             {TP_OPERAND_RESOURCE, .updated_by = 2},
                             {.kind = TP_OPERAND_CONSTANT}};
    tp_launcher_options options = {.operands = operands,
                                   .operand_count = 3,
                                   .compile = {.explain = count_copies, .explain_state = &copies}};
    if (tp_stablehlo_parse(ctx, "model", model, strlen(model), &program) ||
        tp_stablehlo_import(program, tp_module_new(ctx), NULL, &step) ||
        tp_resource_new(ctx, tp_func_signature(step).params[0].type, NULL, &weights[0]) ||
        tp_resource_new(ctx, tp_func_signature(step).params[1].type, NULL, &weights[1]) ||
        tp_launcher_new(step, &options, &launcher))
        return tp_context_status(ctx);

    float x[ROWS][FEATURES], y[ROWS][OUTPUTS], w[FEATURES][OUTPUTS], b[OUTPUTS], rate = 0.005F,
                                                                                 loss;
    uint32_t seed = 1;
    for (int i = 0; i < STEPS; i++) {
        make_batch(x, y, &seed);
        if (tp_launcher_run(launcher, (const void *[]){weights[0], weights[1], &rate, x, y},
                            (void *[]){NULL, NULL, &loss}))
            return tp_context_status(ctx);
        if (i == 0 || i == STEPS - 1)
            printf("step %d: loss %.0f\n", i + 1, loss);
    }
    tp_resource_read(weights[0], w);
    tp_resource_read(weights[1], b);
    tp_launcher_counts counts = tp_launcher_count(launcher);
    printf("w[3][3] = %.3f, b[3] = %.3f\n", w[3][3], b[3]);
    printf("compiled %d, updates in place %d, swapped %d, copies in the plan %d\n",
           (int)counts.compiled, (int)counts.in_place, (int)counts.swapped, copies);
    return TP_OK;
}

int main(void) {
    tp_context *ctx = tp_context_new(NULL);
    tp_resource *weights[2] = {};
    tp_status status = ctx ? train(ctx, weights) : TP_ERR_MEMORY;
    if (status != TP_OK)
        fputs(ctx ? tp_diagnostics_text(ctx) : "out of memory\n", stderr);
    tp_resource_free(weights[0]);
    tp_resource_free(weights[1]);
    tp_context_free(ctx);
    return status != TP_OK;
}
