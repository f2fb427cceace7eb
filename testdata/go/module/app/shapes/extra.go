//go:build extra && !(arm || wasm)

package shapes

type Extra [3]byte
