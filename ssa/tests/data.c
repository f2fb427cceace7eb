/* Literals, printing and .npy files. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <tupelo/data.h>

#include "types/text.h"

static tp_context *ctx;
static char path[] = "/tmp/tupelo data XXXXXX";

static void start(void) {
    ctx = tp_context_new(NULL);
    close(mkstemp(path));
}

static void end(void) {
    tp_context_free(ctx);
    unlink(path);
}

TestSuite(data, .init = start, .fini = end);

static const tp_type *type_from(const char *text) {
    TP_GUARD(ctx, NULL);
    const tp_source *source;
    cr_assert_eq(tp_source_add(ctx, "type", text, strlen(text), &source), TP_OK);
    const char *at = source->text;
    const tp_type *type = tp_type_read(ctx, source, &at);
    cr_assert(type, "%s", tp_diagnostics_text(ctx));
    return type;
}

/* The value, or else the message. */
static const char *outcome(tp_status status, tp_data *const *data) {
    if (status == TP_OK)
        return tp_data_text(ctx, tp_data_type(*data), tp_data_bytes(*data), NULL);
    cr_assert_null(*data);
    return tp_diagnostic_at(ctx, tp_diagnostic_count(ctx) - 1).message;
}

Test(data, literals_print_as_in_go) {
    static const char *const cases[][3] = {
        {"int8", "-128", "-128"},
        {"uint64", "0xffffffffffffffff", "18446744073709551615"},
        {"[4]float64", "[1e20, 1e21, 0.0001, 0.00001]",
         "[100000000000000000000 1e+21 0.0001 1e-05]"},
        {"[3]float64", "[5e-324, 0x1p-44, 1.7976931348623157e308]",
         "[5e-324 5.684341886080802e-14 1.7976931348623157e+308]"},
        {"[5]float32", "[0.1 -0 NaN -Inf 16777217]", "[0.1 -0 NaN -Inf 16777216]"},
        {"float32", "1.00000005960464477539062500000000001", "1.0000001"},
        {"[3]float16", "[0.1, 65504, 6e-8]", "[0.1 65500 6e-08]"},
        {"bfloat16", "3.14159", "3.14"},
        {"[3]complex64", "[(1-2i), 3j, Inf]", "[(1-2i) (0+3i) (+Inf+0i)]"},
        {"[][]bool", "[[true], [], nil, [False, True,]]", "[[true] [] [] [false true]]"},
        {"struct { A int; B string }", "{7, \"a\\tb\"}", "{7 a\tb}"},
        {"string", "two words", "two words"},
        {"*[2]int", "[1, 2]", "&[1 2]"},
        {"*int", "nil", "<nil>"},
        {"int8", "128", "the number does not fit in int8"},
        {"uint8", "-1", "the number does not fit in uint8"},
        {"float32", "1e39", "the number does not fit in float32"},
        {"int32", "1.5", "expected a value of type int32"},
        {"[2]int", "[1]", "too few values for [2]int"},
        {"[2]int", "[1, 2, 3]", "too many values for [2]int"},
        {"[]int", "[1, 2", "expected a value of type int"},
        {"bool", "true false", "unexpected text after the bool"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        tp_data *data;
        const char *text = outcome(
            tp_data_parse(ctx, type_from(cases[i][0]), "literal", cases[i][1], &data), &data);
        cr_expect_str_eq(text, cases[i][2], "%s gave %s", cases[i][1], text);
    }
}

Test(data, a_literal_has_the_shape_of_its_first_elements) {
    tp_ints shape;
    cr_assert_eq(
        tp_literal_shape(ctx, "[[[1, 2], [3, 4], [5 6]], [[7, 8], [9, 0], [1, 2]]]", &shape),
        TP_OK);
    cr_assert_eq(shape.count, 3);
    cr_expect_arr_eq(shape.at, ((int64_t[]){2, 3, 2}), 3 * sizeof(int64_t));
    cr_assert_eq(tp_literal_shape(ctx, "7", &shape), TP_OK);
    cr_expect_eq(shape.count, 0);
}

Test(data, npy_files_read_back) {
    static const char *const cases[][2] = {
        {"float64", "2.5"},
        {"[]struct { X float32; V [2]float32 }", "[{1 [2 3]} {4 [5 6]}]"},
        {"[2][0]int8", "[[] []]"},
        {"[2]bfloat16", "[1.5 -2]"},
        {"[2]bool", "[true false]"},
        {"[][2]int", "[[1 2] [3 4] [5 6]]"},
        {"*[1]complex128", "&[(1+2i)]"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        const tp_type *type = type_from(cases[i][0]);
        tp_data *data;
        cr_assert_eq(tp_data_parse(ctx, type, "literal", cases[i][1], &data), TP_OK);
        cr_assert_eq(tp_data_write_npy(ctx, type, tp_data_bytes(data), path), TP_OK);
        cr_expect_str_eq(outcome(tp_data_read_npy(ctx, type, path, &data), &data), cases[i][1]);
        cr_expect_eq((uintptr_t)tp_data_bytes(data) % 64, 0);
    }
}

/* The elements are the bytes 0, 1, 2, ... 11. */
static const char *read_made_file(int version, const char *header, const char *type) {
    FILE *file = fopen(path, "wb");
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(header), 0);
    if (version > 1)
        fprintf(file, "%c%c", 0, 0);
    fputs(header, file);
    for (int i = 0; i < 12; i++)
        fputc(i, file);
    fclose(file);
    tp_data *data;
    return outcome(tp_data_read_npy(ctx, type ? type_from(type) : NULL, path, &data), &data);
}

Test(data, npy_files_come_in_many_forms) {
    static const struct {
        int version;
        const char *header, *type, *expected;
    } cases[] = {
        {1, "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }\n", NULL,
         "[[0 1 2] [3 4 5]]"},
        {2, "{'descr': '|u1', 'fortran_order': True, 'shape': (2L, 3L)}", NULL,
         "[[0 2 4] [1 3 5]]"},
        {3, "{\"shape\":(2,),\"fortran_order\":False,\"descr\":\">i2\"}", NULL, "[1 515]"},
        {1, "{'descr': '|b1', 'fortran_order': False, 'shape': (3,)}", NULL, "[false true true]"},
        {1, "{'descr': '<u2', 'fortran_order': True, 'shape': ()}", NULL, "256"},
        {1, "{'descr': '<f8', 'fortran_order': False, 'shape': ()}", "float32",
         "holds float64, but the parameter is float32; convert it with .astype(numpy.float32)"},
        {1, "{'descr': '|u1', 'fortran_order': False, 'shape': (3,)}", "[4]uint8",
         "has shape (3,), but the parameter is [4]uint8"},
        {1, "{'descr': '<f8', 'fortran_order': False, 'shape': (2,)}", NULL,
         "the file ends too early"},
        {1, "{'descr': '<f8', 'fortran_order': False, 'shape': (1099511627776,)}", NULL,
         "the file ends too early"},
        {1, "{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", NULL,
         "too large"},
        {1, "{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", NULL,
         "its dtype '|O' is not"},
        {1, "{'descr': '<f8', 'shape': (-1,)}", NULL, "the header does not give"},
        {4, "", NULL, "version 1, 2 or 3"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        const char *text = read_made_file(cases[i].version, cases[i].header, cases[i].type);
        cr_expect(strstr(text, cases[i].expected), "%s gave %s", cases[i].header, text);
    }
}
