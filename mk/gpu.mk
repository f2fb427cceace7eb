# No GPU is needed to see that the CUDA of some programs compiles, without a warning or a spill.

CUDA_SAMPLES ?= $(addprefix testdata/gpu/,rows.mlir product.mlir top_k.mlir recurrence.mlir)

.PHONY: check-cuda
check-cuda: $(BUILD)/tupelo ## compile CUDA_SAMPLES for sm_80 and sm_90; needs nvcc
	@for program in $(CUDA_SAMPLES); do echo "  CUDA  $$program"; \
		$< dump $$program --format cuda -o $(BUILD)/sample.cu || exit; \
		for arch in sm_80 sm_90; do \
			nvcc -arch=$$arch -cubin -Werror all-warnings -Xptxas --warn-on-spills,--warning-as-error \
				$(BUILD)/sample.cu -o $(BUILD)/sample.cubin || exit; \
		done; done

# The bundle carries every library but the C library's own, and finds them through its RPATH.
BUNDLE := $(BUILD)/gpu-bundle
BUNDLE_LINK = -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' $(LIBS)

$(BUNDLE)/tupelo: $(CMD_OBJECTS) $(BUILD)/libtupelo.a
	$(link) $(BUNDLE_LINK)
$(BUNDLE)/accel-tests: $(call objects,$(call c_files,accel/tests)) $(BUILD)/libtupelo.a
	$(link) -lcriterion -lZydis $(BUNDLE_LINK)

.PHONY: gpu-bundle
gpu-bundle: $(BUNDLE)/tupelo $(BUNDLE)/accel-tests ## write build/gpu-bundle, whose check.py tests and times a GPU
	@rm -rf $(addprefix $(BUNDLE)/,lib bench testdata stablehlo-cases) && mkdir -p $(BUNDLE)/lib $(BUNDLE)/bench
	@ldd $^ | awk '$$2 == "=>" && $$1 !~ /^lib(c|m|dl|pthread|resolv|rt)\.so/ { print $$3 }' | sort -u | \
		xargs cp -Lt $(BUNDLE)/lib
	@cp -r testdata bench/gpu/check.py $(BUNDLE) && cp -r bench/models bench/stablehlo bench/xla $(BUNDLE)/bench
	@$(if $(STABLEHLO_CASES),cp -r $(STABLEHLO_CASES) $(BUNDLE)/stablehlo-cases)
