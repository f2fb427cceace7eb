// Go's linker takes this from its run time.

package maps

import "tupelo/rt"

func clone(m any) any {
	table := (**rt.Table)(rt.ValueOf(&m).At)
	*table = rt.MapClone(*table)
	return m
}
