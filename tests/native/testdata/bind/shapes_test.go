package shapes

import (
	"syscall"
	"testing"
	"unsafe"

	"github.com/tenon/tenon/native"
)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestConstants(t *testing.T) {
	equal(t, [...]int64{ANSWER, MINUS_ONE, ALL_BITS, MIXED, OCTAL, LETTER, NARROWED, LARGEST, PACKED, CHOSEN, POINTS_SIZE, RED, BLUE},
		[...]int64{42, -1, 1<<32 - 1, 0, 15, 10, -1, 1<<31 - 2, 554, 5, 16, 0, -2})
	equal(t, [...]uint64{WRAPPED, WIDE}, [...]uint64{1<<64 - 2, 1 << 63})
	equal(t, RATIO, 0.25)
	equal(t, GREETING, "aA\x0042")
}

// These would not compile if the bindings had them.
const GONE, NOT_A_CONSTANT, INT_MAX, EINVAL = 0, 0, 0, 0

func (*Library) Shapes_missing() {}
func (*Library) Shapes_inline()  {}

func TestCalls(t *testing.T) {
	lib := must(Load(t.Context()))
	defer lib.Close()
	equal(t, lib.Shapes_add(2, -3), -1)
	equal(t, lib.Shapes_short_add(2, -3), -1)
	equal(t, testing.AllocsPerRun(10, func() { lib.Shapes_add(1, 2) }), 0)
	*lib.Shapes_counter += 10
	equal(t, lib.Shapes_add(1, 2), 13)
	equal(t, native.String(unsafe.Pointer(lib.Shapes_version)), "1.0")
	equal(t, lib.Shapes_seven(1, 1, 1, 1, 1, 2, 3), 325)
	equal(t, lib.Shapes_narrow(-2, 65535, true), 65534)
	equal(t, lib.Shapes_scale(1.5, -2, 10, 0.25), 6.75)
	equal(t, lib.Shapes_short_scale(-3, 0.5), -1.5)
	equal(t, lib.Shapes_round(2.75), 3)
	equal(t, [2]bool{lib.Shapes_is_null(nil), lib.Shapes_is_null(unsafe.Pointer(lib))}, [2]bool{true, false})
	equal(t, lib.Shapes_read(lib.Shapes_open()), 11)
	equal(t, lib.Shapes_sum(3, 1.0, float32(2), 3.0), 6)
	equal(t, lib.Shapes_renamed(), 2)
	equal(t, lib.Shapes_aliased(), 3)
	result, errno := lib.Shapes_fail(int32(syscall.EBUSY))
	equal(t, result, -1)
	equal(t, errno, syscall.EBUSY)

	equal(t, lib.Shapes_each(must(NewShapes_each_visit(lib, func(n int32, _ unsafe.Pointer) int32 { return 10 * n })), nil), 30)
	equal(t, must(lib.Shapes_table().Apply.Func(lib))(4), -4)
}

func TestLayouts(t *testing.T) {
	lib := must(Load(t.Context()))
	defer lib.Close()
	last := lib.Shapes_list().Next
	equal(t, *last, Node{Name: [5]byte{'l', 'a', 's', 't'}, Colour: BLUE, Big: 1 << 40})
	equal(t, native.GoString(lib.Shapes_buffer().Data()), "hi")

	var (
		tagged Tagged
		wire   Wire
		spaced Spaced
		flags  Flags
	)
	lib.Shapes_fill(&tagged, &wire, &spaced)
	equal(t, *tagged.Anonymous.I(), 7)
	equal(t, wire.Value, [4]byte{4, 3, 2, 1})
	equal(t, spaced.B, 9)

	flags.SetA(6)
	flags.SetB(-63)
	flags.SetD(1 << 39)
	lib.Shapes_fill_flags(&flags)
	equal(t, [...]any{flags.A(), flags.B(), flags.C(), int(flags.After), flags.D()}, [...]any{uint32(7), int32(-64), true, 1, uint64(1<<39 + 1)})
}
