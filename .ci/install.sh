#!/bin/sh
# Builds and installs from a clone and from the tarball, deletes those sources, and uses what was
# installed. Needs c++, CMake 4.4, pkg-config and python3.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s dist BUILD="$work"
[ ! -e .git ] || git clone -q . "$work/clone"
cp -r testdata/examples cmd/examples/calc.c "$work"
cd "$work"
tar -xzf tupelo-*.tar.gz
mv tupelo-*/ tarball

# Optimising would only repeat the main build, at three times the cost.
export CFLAGS=-O0 TUPELO_CACHE_DIR="$work/cache"
for source in clone tarball; do
    [ -d $source ] || continue
    make -s -C $source install DESTDIR="$work/from-$source" PREFIX=/opt/tupelo >/dev/null
    make -s -C $source install PREFIX="$work/removed" >/dev/null
    make -s -C $source uninstall PREFIX="$work/removed" >/dev/null
    test -z "$(find removed ! -type d)"
    rm -rf $source
    root=$work/from-$source/opt/tupelo
    "$root/bin/tupelo" run examples/extrema.mlir '[3, -1, 4, 1.5, -5, 9, 2.5, 6]' | grep -qx -- -5
    "$root/bin/tupelo" run examples/stats.go --func Summary '[3, -1, 4, 1.5]' | grep -qx -- -1
done

export PKG_CONFIG_PATH="$root/lib/pkgconfig" LD_LIBRARY_PATH="$root/lib"
test -z "$(nm -D --defined-only "$root"/lib/*.so | awk 'NF == 3 && $3 !~ /^(tp_|GetPjrtApi$|__jit_debug_)/')"

cc calc.c $(pkg-config --cflags --libs tupelo) -o calc
test "$(./calc 'f(x) = x * x' 7)" = 49

(cd "$root/include" && printf '#include <%s>\n' tupelo/*.h) >main.cpp
echo 'int main() { tp_context *c = tp_context_new(nullptr); return !tp_module_new(c); }' >>main.cpp
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.4)
project(user CXX)
find_package(tupelo 0.1 REQUIRED)
foreach(library tupelo tupelo_static)
  add_executable(${library} main.cpp)
  target_link_libraries(${library} tupelo::${library})
endforeach()
END
cmake -B cmake -DCMAKE_PREFIX_PATH="$root" >/dev/null
cmake --build cmake >/dev/null
cmake/tupelo
cmake/tupelo_static

python3 -c '
import ctypes
library = ctypes.CDLL("libtupelo.so")
library.tp_version.restype = ctypes.c_char_p
print("tupelo", library.tp_version().decode(), "installs, and works from C, C++, CMake and Python")'
