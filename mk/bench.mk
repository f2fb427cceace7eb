# Every benchmark that has a peer, in one table. PYTHON must have JAX, and Go 1.26 must be on PATH.

BENCH_PROGRAMS := $(addprefix $(BUILD)/,tupelo go-oracle bench/peak bench/types bench/ssa-llvm)

$(BUILD)/bench/peak: $(call objects,bench/peak.c cmd/tupelo/peak.c cmd/tupelo/progress.c)
	$(link) -pthread -lm

$(BUILD)/bench/stages: $(BUILD)/obj/bench/stages.o $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

.PHONY: bench bench-stages
bench-stages: $(BUILD)/bench/stages $(BUILD)/tupelo ## time each reader, pass and printer, and the interpreter
	$(PYTHON) bench/xla/compare.py --workloads bench/xla/lengths.py --only different_layers --size large \
		--export $(BUILD)/bench/long
	$< testdata/kernels/attention.mlir $(BUILD)/bench/long/*/*/module.mlir testdata/go/library/seeded.go
	for device in interp cpu; do \
		$(BUILD)/tupelo bench testdata/loops/loops.go --func Run 1 --device $$device --json || exit; done

bench: $(BENCH_PROGRAMS) $(BUILD)/bench/stages ## time everything beside its peer, and list the worst ratios first
	$(MAKE) bench-stages
	rm -rf $(BUILD)/bench/results
	$(PYTHON) bench/summary.py $(BUILD)
