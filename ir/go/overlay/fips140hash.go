// Go's linker takes this from crypto/sha3, whose SHA3 starts with its Digest.

package fips140hash

import (
	digest "crypto/internal/fips140/sha3"
	"crypto/sha3"
	"unsafe"
)

func sha3Unwrap(hash *sha3.SHA3) *digest.Digest {
	hash.Size() // initialises a zero SHA3
	return (*digest.Digest)(unsafe.Pointer(hash))
}
