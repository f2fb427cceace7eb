// In Go this only leaves a mark in the binary.

package sig

func StandardCrypto() {}
