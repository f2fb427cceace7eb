// Go's linker takes this from package time.

package tzdata

import "time"

func registerLoadFromEmbeddedTZData(load func(string) (string, error)) {
	time.RegisterEmbeddedZones(load)
}
