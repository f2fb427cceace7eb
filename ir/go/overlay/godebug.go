// Settings are read once, since a program cannot change its environment.

package godebug

import (
	"internal/godebugs"
	"tupelo/rt"
)

type Setting struct {
	name, value string
	isKnown     bool
}

func (s *Setting) IncNonDefault() {}

func (s *Setting) Value() string {
	if !s.isKnown {
		value, isSet := rt.LookupGodebug(s.Name())
		if info := godebugs.Lookup(s.Name()); !isSet && info != nil && rt.GetGodebugRelease() < info.Changed {
			value = info.Old
		}
		s.value, s.isKnown = value, true
	}
	return s.value
}
