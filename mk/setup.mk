# Installs the Debian packages that are missing, and does nothing when none is.

PACKAGES := libc6-dev libcriterion-dev libffi-dev libgmp-dev libjansson-dev libjemalloc-dev libminizip-dev \
	libdw-dev libopenblas0 \
	libutf8proc-dev libxxhash-dev libzydis-dev locales ocl-icd-libopencl1 pocl-opencl-icd
LINT_PACKAGES := clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev llvm-22-dev pkg-config \
	python3-venv

install_missing = @missing=$$(for p in $(1); do \
		dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
	[ -z "$$missing" ] || { root=$$([ $$(id -u) = 0 ] || echo sudo); $$root apt-get update && \
		$$root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }

.PHONY: compiler setup setup-browser setup-lint
compiler:
	@[ "$$($(CC) -dumpversion 2>/dev/null | cut -d. -f1)" -ge $(if $(IS_CLANG),22,16) ] 2>/dev/null || \
		{ echo 'tupelo needs GCC 16 or Clang 22, and $(CC) is neither: name one, as in `make CC=gcc-16`' >&2; exit 1; }

setup: compiler ## install the libraries that building and testing need
	$(call install_missing,$(PACKAGES))

setup-browser: ## install the browser without which the tests of the HTML dump are skipped
	$(call install_missing,chromium-headless-shell)

setup-lint: setup ## also install the linters
	$(call install_missing,$(LINT_PACKAGES))
