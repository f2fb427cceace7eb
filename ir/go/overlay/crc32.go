// The tables serve, since the faster forms are in assembly.

package crc32

func archAvailableIEEE() bool                    { return false }
func archAvailableCastagnoli() bool              { return false }
func archInitIEEE()                              {}
func archInitCastagnoli()                        {}
func archUpdateIEEE(uint32, []byte) uint32       { return 0 }
func archUpdateCastagnoli(uint32, []byte) uint32 { return 0 }
