// With one thread, every operation is atomic.

package atomic

import "unsafe"

func exchange[T any](at *T, x T) (old T) {
	old, *at = *at, x
	return old
}

func exchangeIf[T comparable](at *T, old, x T) bool {
	return *at == old && exchange(at, x) == old
}

func runtime_procPin() int { return 0 }
func runtime_procUnpin()   {}

func LoadInt32(at *int32) int32                        { return *at }
func StoreInt32(at *int32, x int32)                    { *at = x }
func SwapInt32(at *int32, x int32) int32               { return exchange(at, x) }
func CompareAndSwapInt32(at *int32, old, x int32) bool { return exchangeIf(at, old, x) }
func AddInt32(at *int32, x int32) int32                { return exchange(at, *at+x) + x }
func AndInt32(at *int32, x int32) int32                { return exchange(at, *at&x) }
func OrInt32(at *int32, x int32) int32                 { return exchange(at, *at|x) }

func LoadInt64(at *int64) int64                        { return *at }
func StoreInt64(at *int64, x int64)                    { *at = x }
func SwapInt64(at *int64, x int64) int64               { return exchange(at, x) }
func CompareAndSwapInt64(at *int64, old, x int64) bool { return exchangeIf(at, old, x) }
func AddInt64(at *int64, x int64) int64                { return exchange(at, *at+x) + x }
func AndInt64(at *int64, x int64) int64                { return exchange(at, *at&x) }
func OrInt64(at *int64, x int64) int64                 { return exchange(at, *at|x) }

func LoadUint32(at *uint32) uint32                        { return *at }
func StoreUint32(at *uint32, x uint32)                    { *at = x }
func SwapUint32(at *uint32, x uint32) uint32              { return exchange(at, x) }
func CompareAndSwapUint32(at *uint32, old, x uint32) bool { return exchangeIf(at, old, x) }
func AddUint32(at *uint32, x uint32) uint32               { return exchange(at, *at+x) + x }
func AndUint32(at *uint32, x uint32) uint32               { return exchange(at, *at&x) }
func OrUint32(at *uint32, x uint32) uint32                { return exchange(at, *at|x) }

func LoadUint64(at *uint64) uint64                        { return *at }
func StoreUint64(at *uint64, x uint64)                    { *at = x }
func SwapUint64(at *uint64, x uint64) uint64              { return exchange(at, x) }
func CompareAndSwapUint64(at *uint64, old, x uint64) bool { return exchangeIf(at, old, x) }
func AddUint64(at *uint64, x uint64) uint64               { return exchange(at, *at+x) + x }
func AndUint64(at *uint64, x uint64) uint64               { return exchange(at, *at&x) }
func OrUint64(at *uint64, x uint64) uint64                { return exchange(at, *at|x) }

func LoadUintptr(at *uintptr) uintptr                        { return *at }
func StoreUintptr(at *uintptr, x uintptr)                    { *at = x }
func SwapUintptr(at *uintptr, x uintptr) uintptr             { return exchange(at, x) }
func CompareAndSwapUintptr(at *uintptr, old, x uintptr) bool { return exchangeIf(at, old, x) }
func AddUintptr(at *uintptr, x uintptr) uintptr              { return exchange(at, *at+x) + x }
func AndUintptr(at *uintptr, x uintptr) uintptr              { return exchange(at, *at&x) }
func OrUintptr(at *uintptr, x uintptr) uintptr               { return exchange(at, *at|x) }

func LoadPointer(at *unsafe.Pointer) unsafe.Pointer                   { return *at }
func StorePointer(at *unsafe.Pointer, x unsafe.Pointer)               { *at = x }
func SwapPointer(at *unsafe.Pointer, x unsafe.Pointer) unsafe.Pointer { return exchange(at, x) }
func CompareAndSwapPointer(at *unsafe.Pointer, old, x unsafe.Pointer) bool {
	return exchangeIf(at, old, x)
}
