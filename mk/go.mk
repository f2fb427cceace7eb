# The Go front end's comparisons with Go, which need Go 1.26 on PATH.

$(BUILD)/go-verdicts: bench/go/verdicts/main.go
	go build -o $@ $<

.PHONY: bench-go check-go

check-go: $(BUILD)/tupelo $(BUILD)/go-verdicts ## run Go's own test programs and the standard library
	$< check --verify-each std
	for arch in amd64 arm; do \
		$< layout --arch $$arch --tsv std | diff - testdata/types/std-layout-$$arch.tsv || exit 1; done
	for device in interp cpu; do \
		for f in testdata/go/library/*.go; do \
			$< run --device $$device $$f | diff - $${f%.go}.out || exit 1; done; \
		python3 bench/go/run_suite.py bench/go/run-tier-*.txt --tupelo $< --device $$device || exit 1; done
	python3 bench/go/examples.py $<
	python3 bench/go/mutate.py $(BUILD)

bench-go: $(BUILD)/tupelo ## time checking and kernels beside `go build`; needs numpy and GNU time
	sh bench/go/whole_library.sh $<
	python3 bench/go/time_heap.py --tupelo $<
	for set in kernels programs applications utilities; do for size in small large; do \
		python3 bench/go/time_kernels.py --tupelo $< --kernels bench/go/$$set --size $$size || exit 1; \
	done; done
