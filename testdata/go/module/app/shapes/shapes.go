package shapes

import (
	"example.com/Upper"
	"example.com/local"
)

var Count = len(Wide{}.Bytes)

func init() { print("shapes ") }

type Wide struct {
	flag  bool
	hits  int64
	Bytes [upper.Width]byte
	name  *named.Text
}
