# Programs written for the first release's API. They must compile unchanged and exit with 0.

RELEASED_PROGRAMS := $(patsubst testdata/released/api/%.c,$(BUILD)/released/%,\
	$(wildcard testdata/released/api/*.c))

$(BUILD)/released/%: testdata/released/api/%.c $(BUILD)/libtupelo.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LAYERS:%=-I%/include) -o $@ $^ $(LIBS)

.PHONY: test-released
test: test-released
test-released: $(RELEASED_PROGRAMS)
	@for program in $^; do $(TEST_ENV) $$program >/dev/null || exit; done
