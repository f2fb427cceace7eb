# The benchmarks of the SSA library. Those beside LLVM need Debian's llvm-22-dev.

LLVM_ROOT ?= /usr/lib/llvm-22
LINT_INCLUDES += -isystem $(LLVM_ROOT)/include

$(BUILD)/obj/bench/ssa/llvm.o $(BUILD)/obj/bench/ssa/jit.o: CPPFLAGS += -isystem $(LLVM_ROOT)/include
$(BUILD)/bench/ssa-llvm $(BUILD)/bench/ssa-jit: LIBS += -L$(LLVM_ROOT)/lib -lLLVM

$(BUILD)/bench/ssa-%: $(BUILD)/obj/bench/ssa/%.o $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

.PHONY: bench-ssa
bench-ssa: $(BUILD)/bench/ssa-llvm $(BUILD)/bench/ssa-scale ## time the SSA library, beside LLVM
	@$(BUILD)/bench/ssa-llvm && $(BUILD)/bench/ssa-scale

.PHONY: bench-jit
bench-jit: $(BUILD)/bench/ssa-jit ## time the native back end and its code, beside LLVM's ORC
	@$<
