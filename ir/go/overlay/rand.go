// For math/rand and math/rand/v2, whose top-level functions draw on the run time's generator.

package rand

import "tupelo/rt"

func runtime_rand() uint64 { return rt.GetRandom() }
