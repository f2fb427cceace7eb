/* The Go source of ir/go/overlay, built into the library. */
#include "ir/go/load/load.h"

// clang-format off
static const go_overlay overlays[] = {
    {"tupelo/rt", "<overlay>/rt/types.go", (const char[]){
#embed "ir/go/overlay/rt/types.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/map.go", (const char[]){
#embed "ir/go/overlay/rt/map.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/hash.go", (const char[]){
#embed "ir/go/overlay/rt/hash.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/environment.go", (const char[]){
#embed "ir/go/overlay/rt/environment.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/panic.go", (const char[]){
#embed "ir/go/overlay/rt/panic.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/string.go", (const char[]){
#embed "ir/go/overlay/rt/string.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/print.go", (const char[]){
#embed "ir/go/overlay/rt/print.go" suffix(, 0)
    }},
    {"tupelo/rt", "<overlay>/rt/task.go", (const char[]){
#embed "ir/go/overlay/rt/task.go" suffix(, 0)
    }},
    {"fmt", "<overlay>/fmt/print.go", (const char[]){
#embed "ir/go/overlay/fmt/print.go" suffix(, 0)
    }},
    {"fmt", "<overlay>/fmt/value.go", (const char[]){
#embed "ir/go/overlay/fmt/value.go" suffix(, 0)
    }},
    {"fmt", "<overlay>/fmt/scalar.go", (const char[]){
#embed "ir/go/overlay/fmt/scalar.go" suffix(, 0)
    }},
    {"sync/atomic", "<overlay>/atomic.go", (const char[]){
#embed "ir/go/overlay/atomic.go" suffix(, 0)
    }},
    {"math/bits", "<overlay>/bits.go", (const char[]){
#embed "ir/go/overlay/bits.go" suffix(, 0)
    }},
    {"internal/bytealg", "<overlay>/bytealg.go", (const char[]){
#embed "ir/go/overlay/bytealg.go" suffix(, 0)
    }},
    {"internal/chacha8rand", "<overlay>/chacha8rand.go", (const char[]){
#embed "ir/go/overlay/chacha8rand.go" suffix(, 0)
    }},
    {"hash/crc32", "<overlay>/crc32.go", (const char[]){
#embed "ir/go/overlay/crc32.go" suffix(, 0)
    }},
    {"internal/reflectlite", "<overlay>/reflectlite.go", (const char[]){
#embed "ir/go/overlay/reflectlite.go" suffix(, 0)
    }},
    {"crypto/internal/constanttime", "<overlay>/constanttime.go", (const char[]){
#embed "ir/go/overlay/constanttime.go" suffix(, 0)
    }},
    {"crypto/internal/fips140hash", "<overlay>/fips140hash.go", (const char[]){
#embed "ir/go/overlay/fips140hash.go" suffix(, 0)
    }},
    {"crypto/internal/fips140", "<overlay>/fips140.go", (const char[]){
#embed "ir/go/overlay/fips140.go" suffix(, 0)
    }},
    {"crypto/internal/fips140only", "<overlay>/fips140only.go", (const char[]){
#embed "ir/go/overlay/fips140only.go" suffix(, 0)
    }},
    {"internal/godebug", "<overlay>/godebug.go", (const char[]){
#embed "ir/go/overlay/godebug.go" suffix(, 0)
    }},
    {"maps", "<overlay>/maps.go", (const char[]){
#embed "ir/go/overlay/maps.go" suffix(, 0)
    }},
    {"math", "<overlay>/math.go", (const char[]){
#embed "ir/go/overlay/math.go" suffix(, 0)
    }},
    {"internal/sync", "<overlay>/mutex.go", (const char[]){
#embed "ir/go/overlay/mutex.go" suffix(, 0)
    }},
    {"os", "<overlay>/os.go", (const char[]){
#embed "ir/go/overlay/os.go" suffix(, 0)
    }},
    {"runtime", "<overlay>/runtime.go", (const char[]){
#embed "ir/go/overlay/runtime.go" suffix(, 0)
    }},
    {"crypto/internal/boring/sig", "<overlay>/sig.go", (const char[]){
#embed "ir/go/overlay/sig.go" suffix(, 0)
    }},
    {"math/rand", "<overlay>/rand.go", (const char[]){
#embed "ir/go/overlay/rand.go" suffix(, 0)
    }},
    {"math/rand/v2", "<overlay>/rand.go", (const char[]){
#embed "ir/go/overlay/rand.go" suffix(, 0)
    }},
    {"internal/synctest", "<overlay>/synctest.go", (const char[]){
#embed "ir/go/overlay/synctest.go" suffix(, 0)
    }},
    {"syscall", "<overlay>/syscall.go", (const char[]){
#embed "ir/go/overlay/syscall.go" suffix(, 0)
    }},
    {"time/tzdata", "<overlay>/tzdata.go", (const char[]){
#embed "ir/go/overlay/tzdata.go" suffix(, 0)
    }},
    {"sync", "<overlay>/sync.go", (const char[]){
#embed "ir/go/overlay/sync.go" suffix(, 0)
    }},
    {"time", "<overlay>/time.go", (const char[]){
#embed "ir/go/overlay/time.go" suffix(, 0)
    }},
    {"unique", "<overlay>/unique.go", (const char[]){
#embed "ir/go/overlay/unique.go" suffix(, 0)
    }},
};
// clang-format on

const go_overlay *tp_go_overlay(const char *package, const go_overlay *after) {
    for (const go_overlay *at = after ? after + 1 : overlays; at < overlays + TP_LENGTH(overlays);
         at++)
        if (!strcmp(at->package, package))
            return at;
    return NULL;
}
