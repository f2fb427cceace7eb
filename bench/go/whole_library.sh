#!/bin/sh
# Times `tupelo check std` beside `go build -a std`. Usage: whole_library.sh TUPELO
set -eu
GOCACHE=$(mktemp -d)
export GOCACHE CGO_ENABLED=0
trap 'rm -r "$GOCACHE"' EXIT
format='%e s, %U s user, %S s system, %M KB: %C'
env time -f "$format" "$1" check std 2>&1
env time -f "$format" go build -a std 2>&1
env time -f "$format" "$1" check std 2>&1
