# Comparisons with XLA. PYTHON must have JAX; bench/xla/README.md says how to get it.

PYTHON ?= python3

.PHONY: bench-xla

bench-xla: $(BUILD)/tupelo ## check and time array programs beside XLA; needs JAX
	for set in workloads programs families sweep; do \
		$(PYTHON) bench/xla/compare.py --workloads bench/xla/$$set.py --tupelo $< || exit; done
