#!/bin/sh
# Checks the examples in the README and docs/. Usage: docs.sh BUILD LIBS...
#
# - In a block of lines that start with `$ `, each command is run, and must print the lines that follow
#   it, in order; `...` stands for any others. It runs in a folder with testdata/ and build/.
# - A `c` block with a main is built and run. Any other is compiled as the body of a function, after the
#   declarations in a comment `<!-- given: ... -->` on the line before it.
# - An `ssa` block must parse and verify.
set -eu
root=$(pwd) build=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/blocks"
ln -s "$root/testdata" "$work/testdata"
ln -s "$build" "$work/build"

awk -v folder="$work/blocks" '
    /^```/ && !kind { kind = substr($0, 4) " "; page = FILENAME; gsub("/", "-", page); file = ""; next }
    /^```/ { kind = given = ""; next }
    !kind { given = sub(/^<!-- given:/, "") && sub(/-->$/, "") ? $0 : ""; next }
    { stem = folder "/" page "-" FNR }
    /^\$ / { print substr($0, 3) >(stem ".sh"); file = stem ".sh.wanted"; printf "" >file; next }
    !file && (kind == "c " || kind == "ssa ") { file = stem "." substr(kind, 1, length(kind) - 1); print given >file }
    file { print >file }
' $(ls *.md docs/*.md)

cd "$work"
export PATH="$build:$PATH" TUPELO_CACHE_DIR="$build/cache"
includes="-I$root/types/include -I$root/ssa/include -I$root/ir/include -I$root/accel/include -Igenerated"

prints_wanted() {
    sh "$1" >output 2>&1 || [ -s "$1.wanted" ] || return 1
    awk 'NR == FNR { if ($0 !~ /^ *\.\.\.$/) wanted[count++] = $0; next }
         seen < count && $0 == wanted[seen + 0] { seen++ }
         END { exit seen < count }' "$1.wanted" output || [ ! -s "$1.wanted" ]
}

# gcc allows a function inside another, as long as it is not static.
compiles() {
    if grep -q '^int main' "$1"; then
        block=$1
        shift
        cc -Wall -Wextra -Werror $includes "$block" $(ls generated/*.c 2>/dev/null) \
            "$build/libtupelo.a" "$@" -o example && ./example
    else
        { printf '#include <%s>\n' stdio.h stdlib.h string.h $(cd "$root" && ls */include/tupelo/*.h | cut -d/ -f3-)
          echo 'int example(void) {' && sed 's/^static //' "$1" && echo '}'; } |
            gcc -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
                -Werror=int-conversion -fsyntax-only $includes -x c -
    fi
}

status=0
for block in $(ls -v blocks/* | grep -v 'wanted$'); do
    case $block in
    *.sh) prints_wanted "$block" ;;
    *.c) compiles "$block" "$@" >output 2>&1 ;;
    *.ssa) tupelo check "$block" >output 2>&1 ;;
    esac || { status=1 && echo "the example at ${block#blocks/} fails:" && head -n 12 output; }
done
exit $status
