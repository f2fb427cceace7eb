// Package named is not called what its folder is.
package named

type Text string

var Ready bool

func init() { print("named "); Ready = true }
