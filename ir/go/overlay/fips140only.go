// FIPS mode is off.

package fips140only

func Enforced() bool { return false }
