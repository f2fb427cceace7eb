# Installing, and the source tarball.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man

SOVERSION := $(basename $(VERSION))
HEADERS := $(wildcard $(LAYERS:%=%/include/tupelo/*))
LIBRARY_NAMES := tupelo tupelo-types
CMAKE_FILES := tupelo-config.cmake tupelo-config-version.cmake

# The package files find the rest from where they lie, so an installed tree can be moved.
from_lib = $(shell realpath -sm --relative-to='$(LIBDIR)' '$(1)')
fill_in = sed -e 's|@VERSION@|$(VERSION)|g; s|@SOVERSION@|$(SOVERSION)|g' \
	-e 's|@INCLUDE@|$(call from_lib,$(INCLUDEDIR))|g; s|@LIBS@|$(LIBS)|g; s|@TYPES_LIBS@|$(TYPES_LIBS)|g' \
	$(1) >'$(DESTDIR)$(2)' && chmod 644 '$(DESTDIR)$(2)'

.PHONY: install uninstall dist
install: $(BUILD)/tupelo $(LIBRARIES) $(BUILD)/libtupelo_pjrt.so ## install under DESTDIR and PREFIX (default: /usr/local)
	install -D -m 755 $(BUILD)/tupelo '$(DESTDIR)$(BINDIR)/tupelo'
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/tupelo' $(HEADERS)
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(filter %.a,$(LIBRARIES))
	install -m 755 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libtupelo_pjrt.so
	for name in $(LIBRARY_NAMES:%=lib%.so); do \
		install -m 755 $(BUILD)/$$name '$(DESTDIR)$(LIBDIR)'/$$name.$(VERSION) && \
		ln -sf $$name.$(VERSION) '$(DESTDIR)$(LIBDIR)'/$$name.$(SOVERSION) && \
		ln -sf $$name.$(SOVERSION) '$(DESTDIR)$(LIBDIR)'/$$name || exit; done
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/tupelo' '$(DESTDIR)$(MANDIR)/man1'
	@$(foreach name,$(LIBRARY_NAMES),$(call fill_in,mk/package/$(name).pc.in,$(LIBDIR)/pkgconfig/$(name).pc) &&) \
		$(foreach name,$(CMAKE_FILES),$(call fill_in,mk/package/$(name).in,$(LIBDIR)/cmake/tupelo/$(name)) &&) \
		$(call fill_in,mk/package/tupelo.1.in,$(MANDIR)/man1/tupelo.1)

uninstall: ## remove what install put there
	rm -f '$(DESTDIR)$(BINDIR)/tupelo' '$(DESTDIR)$(MANDIR)/man1/tupelo.1' '$(DESTDIR)$(LIBDIR)/libtupelo_pjrt.so'
	@rm -f $(foreach name,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/tupelo/$(name)') \
		$(foreach name,$(CMAKE_FILES),'$(DESTDIR)$(LIBDIR)/cmake/tupelo/$(name)') \
		$(foreach name,$(LIBRARY_NAMES),'$(DESTDIR)$(LIBDIR)/pkgconfig/$(name).pc' \
			$(foreach suffix,a so so.$(SOVERSION) so.$(VERSION),'$(DESTDIR)$(LIBDIR)/lib$(name).$(suffix)'))
	@for folder in '$(DESTDIR)$(INCLUDEDIR)/tupelo' '$(DESTDIR)$(LIBDIR)/cmake/tupelo'; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

# Outside a git clone, such as in an unpacked tarball, it takes all but what was built.
dist: ## write the sources to build/tupelo-VERSION.tar.gz
	@mkdir -p $(BUILD)
	{ [ -e .git ] && git ls-files || find . -type f -not -path './build/*' -not -path './$(BUILD)/*' | cut -c3-; } | \
		LC_ALL=C sort | tar -czf $(BUILD)/tupelo-$(VERSION).tar.gz --owner=0 --group=0 \
		--transform 's|^|tupelo-$(VERSION)/|S' -T -

.PHONY: check-install
check-install: ## install from a clone and from the tarball, then use that from C, C++, CMake and Python
	+@sh .ci/install.sh

.PHONY: check-docs
check-docs: all ## compile and run the examples in the README and docs/
	@sh .ci/docs.sh $(BUILD) $(LIBS)
