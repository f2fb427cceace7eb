// No code runs in a test's bubble.

package synctest

func IsInBubble() bool                { return false }
func Associate[T any](*T) Association { return Unbubbled }
func Disassociate[T any](*T)          {}
func IsAssociated[T any](*T) bool     { return false }
