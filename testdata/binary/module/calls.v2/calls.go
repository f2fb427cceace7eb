package calls

func Fast(x, y float64) float64

func Each(n int) {
	_ = func(s string) {
		_ = func(f float64) {}
	}
}

func Pick[T any](xs []T, at int) T { return xs[at] }

func Show[T interface{ String() string }](x T) {}

type Box[T any] struct{ v T }

func (b *Box[T]) Get(i int) T { return b.v }
