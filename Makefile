# `make` builds the command and the libraries; `make help` lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

LAYERS := types ssa ir accel
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
CLANG ?= clang-22
IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))
# Nothing is read after a guard's longjmp, so gcc's guess at clobbered locals does not apply.
# Structs and unions are hashed as bytes, so an initialiser must clear all of them, as clang's does.
GCC_ONLY := $(if $(IS_CLANG),,-Wno-clobbered -fzero-init-padding-bits=all)
PUBLIC := -std=gnu23 -D_GNU_SOURCE -DTP_VERSION='"$(VERSION)"' $(LAYERS:%=-I%/include)
# The folder and the interpreter round every operation by itself, as emitted code does.
CODEGEN := -fPIC -fvisibility=hidden -fno-semantic-interposition -ffp-contract=off -pthread

TYPES_LIBS := -lutf8proc -pthread
LIBS := $(TYPES_LIBS) -lgmp -lffi -ljansson -lminizip -ldw -lelf -ldl -lm
# Only programs link jemalloc: its static TLS would break dlopen of the shared libraries.
MALLOC_LIBS ?= -ljemalloc

c_files = $(sort $(shell find $(1) -name '*.c' $(2) 2>/dev/null))
sources = $(call c_files,$(1),-not -path '*/tests/*')
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

TYPES_OBJECTS := $(call objects,$(call sources,types))
LIB_OBJECTS := $(call objects,$(call sources,$(LAYERS)))
CMD_OBJECTS := $(call objects,$(call sources,cmd/tupelo))
EXAMPLES := $(patsubst cmd/examples/%.c,$(BUILD)/examples/%,$(wildcard cmd/examples/*.c))
LIBRARIES := $(foreach l,libtupelo libtupelo-types,$(BUILD)/$(l).a $(BUILD)/$(l).so)

.PHONY: all clean help
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/tupelo $(LIBRARIES) $(EXAMPLES) ## build the command, libraries and examples

# cmd/ does not get the root on its include path, so it can only use public headers.
PRIVATE = $(if $(filter cmd/%,$<),,-I. --embed-dir=.)

$(BUILD)/obj/%.o: %.c | compiler $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(PUBLIC) $(PRIVATE) $(CODEGEN) $(WARNINGS) $(GCC_ONLY) $(CPPFLAGS) $(CFLAGS) \
		-MMD -MP -c $< -o $@

$(BUILD)/libtupelo.a $(BUILD)/libtupelo.so: $(LIB_OBJECTS)
$(BUILD)/libtupelo-types.a $(BUILD)/libtupelo-types.so: $(TYPES_OBJECTS)
$(BUILD)/libtupelo-types.so: LIBS = $(TYPES_LIBS)

link = @mkdir -p $(@D) && echo "  LD  $@" && $(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/%.a:
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.so:
	$(link) -shared -Wl,--no-undefined -Wl,-soname,$(@F).$(basename $(VERSION)) $(LIBS)
	@ln -sf $(@F) $@.$(basename $(VERSION))

$(BUILD)/tupelo: $(CMD_OBJECTS) $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

$(BUILD)/examples/%: $(BUILD)/obj/cmd/examples/%.o $(BUILD)/libtupelo.a
	$(link) $(LIBS)

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile mk/*.mk | sort | expand -t 18

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
