package runtime

import "tupelo/rt"

// Without finalizers and weak pointers, a program cannot tell when garbage is collected.

func GC()             {}
func KeepAlive(_ any) {}

func GOROOT() string {
	root, _ := rt.LookupEnv("GOROOT")
	return root
}
