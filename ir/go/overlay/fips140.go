// FIPS mode is off, so nothing reads which services were used.

package fips140

import "tupelo/rt"

func RecordApproved()        {}
func RecordNonApproved()     {}
func ServiceIndicator() bool { return false }
func ResetServiceIndicator() {}
func fatal(text string)      { rt.Fatal(text) }
