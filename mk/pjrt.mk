# The PJRT plugin, and the Python package around it.

PLUGIN := $(BUILD)/libtupelo_pjrt.so
PLUGIN_OBJECTS := $(call objects,$(call sources,cmd/pjrt))
WHEEL_FILES := $(BUILD)/wheel

all test-cmd: $(PLUGIN)

# It holds its own copy of the library, hidden, so that it can share a process with any other.
$(PLUGIN) $(WHEEL_FILES)/libtupelo_pjrt.so: $(PLUGIN_OBJECTS) $(BUILD)/libtupelo.a
	$(link) -shared -Wl,--no-undefined,--exclude-libs,ALL,--as-needed $(LIBS)

$(WHEEL_FILES)/tupelo: $(CMD_OBJECTS) $(BUILD)/libtupelo.a
	$(link) $(LIBS)

# The wheel carries the shared libraries that these need; see python/build_hook.py.
$(WHEEL_FILES)/%: LDFLAGS += -Wl,--strip-debug,--disable-new-dtags,-rpath,'$$ORIGIN/lib'

.PHONY: wheel wheel-files check-wheel
wheel-files: $(WHEEL_FILES)/tupelo $(WHEEL_FILES)/libtupelo_pjrt.so

wheel: ## write the Python package to build/dist/
	TUPELO_BUILD=$(BUILD) $(PYTHON) -m pip wheel --quiet --no-deps --ignore-requires-python --wheel-dir $(BUILD)/dist .

check-wheel: wheel $(BUILD)/tupelo $(BUILD)/tests/cmd $(PLUGIN) ## install the wheel beside JAX, and run its tests outside the checkout
	@sh .ci/wheel.sh $(PYTHON) $(BUILD)
