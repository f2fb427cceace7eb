# One Criterion program for each folder that has tests/. They run from the repository's root, with
# the command under test in $TUPELO and a code cache of their own.

SUITES := $(patsubst %/tests,%,$(wildcard $(LAYERS:%=%/tests) cmd/tests))
TEST_ENV = TUPELO=$(abspath $(BUILD)/tupelo) TUPELO_CACHE_DIR=$(abspath $(BUILD)/cache) \
	POCL_CACHE_DIR=$(abspath $(BUILD)/cache-pocl) LOCPATH=$(abspath $(BUILD)/locales) \
	TUPELO_VERIFY_CODE=1 \
	LSAN_OPTIONS=suppressions=$(abspath mk/leaks.txt):print_suppressions=0
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: coverage test test-sanitized test-threads $(SUITES:%=test-%)
test: all $(SUITES:%=test-%) ## run the tests; test-FOLDER runs one folder's

$(BUILD)/locales/tr_TR.ISO-8859-9: | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D) && localedef -i tr_TR -f ISO-8859-9 $@

$(BUILD)/tests/accel: LIBS += -lZydis
test-accel: $(BUILD)/locales/tr_TR.ISO-8859-9
test-cmd: $(BUILD)/tupelo $(EXAMPLES)
$(SUITES:%=test-%): test-%: $(BUILD)/tests/%
	@$(TEST_ENV) $< $(TEST_FLAGS)

test-sanitized: ## run the tests, and the code that they generate, under ASan and UBSan
	@TUPELO_CC='$(CC) -fsanitize=address' \
		$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 $(SANITIZERS)' MALLOC_LIBS= test

$(BUILD)/stress/%: $(BUILD)/obj/cmd/stress/%.o $(BUILD)/libtupelo.a
	$(link) $(LIBS)

# Criterion cannot start under ThreadSanitizer, so this runs programs of its own.
THREAD_TESTS := $(addprefix $(BUILD)/threads/,examples/shared_resources stress/threads stress/shared_executable)
test-threads: ## check many contexts, shared executables and shared resources under ThreadSanitizer
	@$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' $(THREAD_TESTS)
	@for program in $(THREAD_TESTS); do $(TEST_ENV) $$program || exit; done

coverage: ## run the tests, and report the share of the libraries' lines that they reach
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || :
	@$(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage' test
	@gcov --stdout $(patsubst $(BUILD)/%,$(BUILD)/coverage/%,$(LIB_OBJECTS)) 2>/dev/null | \
		awk -f mk/coverage.awk -v listing=$(BUILD)/coverage/missed.txt

define suite
$(BUILD)/tests/$(1): $(call objects,$(call c_files,$(1)/tests)) $(BUILD)/libtupelo.a
	$$(link) -lcriterion $$(LIBS)
endef
$(foreach name,$(SUITES),$(eval $(call suite,$(name))))
