#!/bin/sh
# Installs the wheel beside JAX, and runs its tests outside the checkout. Then runs the pjrt device's
# tests on XLA's CPU plugin. Usage: wheel.sh PYTHON BUILD
set -eu
root=$(pwd) build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# JAX needs Python 3.12 or later.
python=$1
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
    micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge python=3.12
    python=$work/python/bin/python
fi
"$python" -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check "$(ls "$build"/dist/tupelo-*.whl)[jax]" \
    flatbuffers pytest xla-cpu-pjrt

export TUPELO_CACHE_DIR="$work/cache"
(cd "$work" && JAX_PLATFORMS=tupelo venv/bin/python -B -m pytest --quiet -p no:cacheprovider "$root/python/tests")
TUPELO=$build/tupelo TUPELO_PJRT_PLUGIN=$(find "$work/venv" -name xla_cpu_pjrt.so) "$build/tests/cmd" --filter 'pjrt/*'
