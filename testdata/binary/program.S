/* The tables that Go 1.26's linker would write for this program on a 64-bit target, so that the
 * tests need no Go. With -DPADDED the struct has one more field, and with -DNEXT_OFFSET=N the file
 * contradicts Go's layout rules.
 *
 *     type Node struct { id int64 `key`; next *Node }
 *     func Visit(n *Node, depth int64) int64
 *     func Pick[T any](x T)    // compiled for go.shape.int64
 *     func Fast()              // in assembly, in another package
 */
#ifdef PADDED
#define EXTRA 8
#else
#define EXTRA 0
#endif
#ifndef NEXT_OFFSET
#define NEXT_OFFSET (8 + EXTRA)
#endif
#ifndef VERSION
#define VERSION "go1.26.0"
#endif

.macro counted text
    .byte 9f - 8f
8:  .ascii "\text"
9:
.endm
.macro name label, text
\label: .byte 0
    counted "\text"
.endm
.macro slice start, end, size=1
    .quad \start, (\end - \start) / \size, (\end - \start) / \size
.endm
.macro descriptor label, size, flags, kind, name
    .balign 8
\label: .quad \size, 0
    .long 0
    .byte \flags, 8, 8, \kind
    .quad 0, 0
    .long \name - types, 0
.endm
.macro function label, code, name, arguments, file
\label: .long \code - _start, \name - names, \arguments, 0, 0, \file - pc_values, 0, 0, 0, 0, 0
.endm

    .text
    .globl _start
    .hidden _start
_start:
visit: .zero 16
pick: .zero 16
fast: .zero 16
text_end:

    .data
    .balign 16
    .ascii "\377 Go buildinf:"
    .byte 8, 2
    .zero 16
    counted VERSION
    counted "................path\tapp\nmod\tapp\t(devel)\t\ndep\texample.com/lib\tv1.2.3\th1:\n................"

    .balign 8
module: .quad header
    slice names, units
    slice units, files, 4
    slice files, pc_values
    slice pc_values, functions
    slice functions, index
    slice index, types, 8
    .quad 0, 0, 0, _start, text_end
    .zero 8 * 13
    .quad types, types_end, 0, 0, 0
    .quad 0, 0, 0
    slice type_links, types_end, 4
    .quad 0, 0, 0

header: .long 0xfffffff1
    .byte 0, 0, 1, 8
    .quad 3, 2, 0, names - header, 0, 0, 0, 0
names:
visit_name: .asciz "main.Visit"
pick_name: .asciz "main.Pick[go.shape.int64]"
fast_name: .asciz "example.com/yaml%2ev3.Fast"
units: .long 0, assembly_file - files
files: .asciz "main.go"
assembly_file: .asciz "fast.s"
pc_values: .byte 0
in_go: .byte 2
in_assembly: .byte 4
functions:
    function visit_record, visit, visit_name, 16, in_go
    function pick_record, pick, pick_name, 16, in_go
    function fast_record, fast, fast_name, 0, in_assembly
index: .long visit - _start, visit_record - functions, pick - _start, pick_record - functions
    .long fast - _start, fast_record - functions, text_end - _start, 0

types: .byte 0
    name main_name, "main"
    name int64_name, "int64"
    name node_name, "*main.Node"
    name next_name, "next"
    name extra_name, "extra"
id_name: .byte 2
    counted "id"
    counted "key"
    descriptor int64, 8, 4, 6, int64_name
    descriptor node_pointer, 8, 0, 22, node_name
    .quad node
    descriptor node, (16+EXTRA), 7, 25, node_name
    .quad main_name
    slice fields, type_links, 24
    .long main_name - types, 0, 0, 0
fields: .quad id_name, int64, 0
#ifdef PADDED
    .quad extra_name, int64, 8
#endif
    .quad next_name, node_pointer, NEXT_OFFSET
type_links: .long node_pointer - types
types_end:

.macro abbreviation code, tag, has_children, attributes:vararg
    .uleb128 \code, \tag, \has_children, \attributes, 0, 0
.endm
.macro entry label, code, text
\label: .byte \code
    .asciz "\text"
.endm
.macro parameter text, type, is_result=0
    .byte 7
    .asciz "\text"
    .long \type - unit
    .byte \is_result
.endm

    .section .debug_abbrev
    abbreviation 1, 0x11, 1, 3, 8, 0x13, 0xb                         /* unit: language */
    abbreviation 2, 0x24, 0, 3, 8, 0x2900, 0xb                       /* base type: kind */
    abbreviation 3, 0x0f, 0, 3, 8, 0x2900, 0xb, 0x49, 0x13           /* pointer: kind, type */
    abbreviation 4, 0x13, 1, 3, 8, 0x2900, 0xb, 0xb, 0xb, 0x2904, 6  /* struct: size, descriptor */
    abbreviation 5, 0x0d, 0, 3, 8, 0x49, 0x13, 0x38, 0xb             /* field: type, offset */
    abbreviation 6, 0x2e, 1, 3, 8, 0x11, 1                           /* function: address */
    abbreviation 7, 0x05, 0, 3, 8, 0x49, 0x13, 0x4b, 0xc             /* parameter: type, result */
    .byte 0

    .section .debug_info
unit: .long unit_end - unit - 4
    .short 4
    .long 0
    .byte 8
    entry runtime_entry, 1, "runtime"
    .byte 0x16
    entry int64_entry, 2, "int64"
    .byte 6
    entry shape_entry, 2, "go.shape.int64"
    .byte 6
    entry pointer_entry, 3, "*main.Node"
    .byte 22
    .long node_entry - unit
    entry node_entry, 4, "main.Node"
    .byte 25, 16 + EXTRA
    .long node - types
    .byte 0
    entry pair_entry, 4, "example.com/yaml%2ev3.Pair[map[string]main.Node]"
    .byte 25, 8
    .long 0
    entry value_entry, 5, "Value"
    .long int64_entry - unit
    .byte 0, 0
    entry visit_entry, 6, "main.Visit"
    .quad visit
    parameter "n", pointer_entry
    parameter "depth", int64_entry
    parameter "~r0", int64_entry, 1
    .byte 0
    entry pick_entry, 6, "main.Pick[go.shape.int64]"
    .quad pick
    parameter "x", shape_entry
    .byte 0, 0
unit_end:

    .section .note.GNU-stack, "", %progbits
