module example.com/app

go 1.21

require (
	example.com/Upper v1.2.0 // from the module cache
	"example.com/local" v0.0.0
)

replace example.com/local => ../local
