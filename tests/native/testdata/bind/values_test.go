//go:build !arm

package shapes

import "testing"

func TestStructsByValue(t *testing.T) {
	lib := must(Load(t.Context()))
	defer lib.Close()
	equal(t, lib.Shapes_swap(Point{1, 2}), Point{2, 1})
	equal(t, lib.Shapes_turn(Large{[3][2]int{2: {1: 8}}}).A[0][0], 8)
	equal(t, lib.Shapes_measure(must(NewMeasure(lib, func(p Point, scale int32) float64 { return (float64(p.X) + p.Y) * float64(scale) }))), 35)

	var number Number
	*number.D() = 1.25
	number = lib.Shapes_double(number)
	equal(t, *number.D(), 2.5)
	flags := lib.Shapes_next_flags(Flags{After: 4})
	equal(t, [...]any{flags.A(), flags.B(), int(flags.After), flags.D()}, [...]any{uint32(1), int32(-1), 5, uint64(1)})
}
