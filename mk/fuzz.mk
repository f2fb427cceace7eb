# The libFuzzer targets of cmd/fuzz, for which the library is built once more.

FUZZ_SECONDS ?= 60
FUZZERS := archive binary bytecode data executable go ssa stablehlo type_text types
FUZZ_SEEDS_archive := testdata/exports
FUZZ_SEEDS_binary = $(BUILD)/fuzz/go-programs
FUZZ_SEEDS_bytecode := testdata/exports
FUZZ_SEEDS_data := testdata/data
FUZZ_SEEDS_go := testdata/go testdata/examples
FUZZ_SEEDS_ssa := testdata/ssa
FUZZ_SEEDS_stablehlo := testdata/stablehlo testdata/kernels bench/stablehlo/modules
FUZZ_SEEDS_type_text = $(BUILD)/fuzz/type-lines
# Go programs print; libFuzzer's own output and the sanitizers' still come through.
FUZZ_OPTIONS_go := -close_fd_mask=3
FUZZ_OPTIONS_types := -max_len=256

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%) ## run each libFuzzer target for FUZZ_SECONDS; fuzz-NAME runs one

fuzzers:
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(BUILD)/fuzz/targets/%)

$(BUILD)/targets/%: $(call objects,cmd/fuzz/%.c cmd/fuzz/shared.c) $(BUILD)/libtupelo.a
	$(link) -fsanitize=fuzzer $(LIBS)

$(BUILD)/fuzz/type-lines: testdata/types/facts-amd64.tsv
	@mkdir -p $@ && cut -f1 $< | split -l 1 -a 3 - $@/

$(BUILD)/fuzz/go-programs: testdata/binary/program.S
	@mkdir -p $@ && $(CC) -nostdlib -static-pie -Wl,-z,noseparate-code,-z,norelro $< -o $@/program

fuzz-binary: $(FUZZ_SEEDS_binary)
fuzz-type_text: $(FUZZ_SEEDS_type_text)
$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/targets/$* -max_total_time=$(FUZZ_SECONDS) -timeout=20 $(FUZZ_OPTIONS_$*) \
		-artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* $(FUZZ_SEEDS_$*)
