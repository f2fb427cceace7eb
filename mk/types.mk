# The type library's example and benchmark. The latter needs Go 1.26 on PATH.

$(BUILD)/examples/go_layout: $(BUILD)/obj/cmd/examples/go_layout.o $(BUILD)/libtupelo-types.a
	$(link) $(TYPES_LIBS)

$(BUILD)/go-oracle: $(wildcard bench/go-oracle/oracle/*.go)
	sh bench/go-oracle/build.sh $@

$(BUILD)/bench/types: $(BUILD)/obj/bench/types/types.o $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

$(BUILD)/bench/read-binary: $(BUILD)/obj/bench/binary/read_types.o $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

.PHONY: bench-types bench-binary check-binaries check-oracle

bench-binary: $(BUILD)/bench/read-binary ## time reading a Go binary's types beside debug/dwarf
	cd "$$(go env GOROOT)/src/cmd/go" && go build -o $(abspath $(BUILD))/bench/go-command .
	go build -o $(BUILD)/bench/read-binary-go bench/binary/read_types.go
	python3 bench/binary/time_reading.py $(addprefix $(BUILD)/bench/,go-command read-binary read-binary-go)

check-binaries: $(BUILD)/tupelo ## compare what is read from Go binaries with source and with gdb
	@mkdir -p $(BUILD)/go-programs && for arch in amd64 arm64 386 arm; do for strip in '' -s; do \
		CGO_ENABLED=0 GOARCH=$$arch go build -ldflags="$$strip" \
			-o $(BUILD)/go-programs/$$arch$$strip bench/binary/sample.go || exit; done; done
	python3 bench/binary/check_against_source.py $< "$$(go env GOROOT)" $(BUILD)/go-programs/*
	python3 bench/binary/check_against_gdb.py $<

bench-types: $(BUILD)/bench/types $(BUILD)/go-oracle $(BUILD)/tupelo ## time the type library beside Go's
	python3 bench/types/beside_go.py $(BUILD)

check-oracle: $(BUILD)/go-oracle $(BUILD)/tupelo ## compare a million generated types with Go's compiler
	python3 bench/types/beside_go.py $(BUILD) --rows 1000000
