// Package time reads TZ.

package syscall

import "tupelo/rt"

func Getenv(key string) (string, bool) { return rt.LookupEnv(key) }
