# On x86-64 the demo names a C compiler that does not exist, to show that running needs none.
DEMO_ENVIRONMENT = $(if $(filter x86_64,$(shell uname -m)),TUPELO_CC=/nonexistent)

.PHONY: demo
demo: $(BUILD)/tupelo ## show a function of five results as one launch, and run it
	$< dump testdata/examples/extrema.mlir --after launched
	$(DEMO_ENVIRONMENT) $< run testdata/examples/extrema.mlir '[3, -1, 4, 1.5, -5, 9, 2.5, 6]'
	$< dump testdata/examples/stats.go --func Summary
	$(DEMO_ENVIRONMENT) $< run testdata/examples/stats.go --func Summary '[3, -1, 4, 1.5]'
