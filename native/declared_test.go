//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"github.com/tenon/tenon/native"
)

const declaredSource = `struct point { float x, y; }; struct large { long a[4]; }; enum mode { OFF, ON };
	int add(int a, int b) { return a + b; }
	double scale(float x, const char *text, enum mode m) { return x * *text * m; }
	void nothing(void) {} int main(void) { return 0; }
	int count(const char *format, ...) { return *format; }
	float length(struct point p) { return p.x + p.y; }
	struct large make(void) { return (struct large){{1}}; }`

func TestBindChecksAgainstDebugInfo(t *testing.T) {
	for _, flags := range [][]string{{"-g"}, {"-gdwarf-4", "-gz"}, {"-g", "-ffunction-sections", "-O0"}} {
		h := newHost(t)
		load(t, h, compile(t, "a.c", declaredSource, flags...))
		wantError(t, second(native.Bind[func(a int32) int32](h, "add")), "cannot bind add", "2 parameters in C, and 1 in Go")
		wantError(t, second(native.Bind[func(a, b, c int32) int32](h, "add")), "2 parameters in C, and 3 in Go")
		wantError(t, second(native.Bind[func(a int32, b int64) int32](h, "add")), "parameter 2 is int in C, which has 4 bytes")
		wantError(t, second(native.BindShort[func(a, b int32) float32](h, "add")), "the result is int in C", "other registers")
		wantError(t, second(native.Bind[func(int32, ...any) int32](h, "add")), "not variadic")
		wantError(t, second(native.Bind[func(float64, string, int32) float64](h, "scale")), "parameter 1 is float")
		wantError(t, second(native.Bind[func() int32](h, "nothing")), "returns nothing")
		wantError(t, second(native.Bind[func(string, int32) int32](h, "count")), "...any")
		wantError(t, second(native.Bind[func()](h, "make")), "cannot be left out")

		bind[func(a, b uint32)](t, h, "add")
		bind[func(float32, string, int32) (float64, syscall.Errno, error)](t, h, "scale")
		bind[func(float32, []byte, uint32) float64](t, h, "scale")
		bind[func(float32, uintptr, int32) float64](t, h, "scale")
		bind[func(unsafe.Pointer, int32, ...any) int32](t, h, "count")
		bind[func(int32, []*byte) int32](t, h, "main")
		bind[func() error](t, h, "nothing")
		if runtime.GOARCH != "arm" {
			wantError(t, second(native.Bind[func(struct{ X, Y int32 }) float32](h, "length")), "struct point", "other registers")
			equal(t, bind[func(struct{ XY [2]float32 }) float32](t, h, "length")(struct{ XY [2]float32 }{[2]float32{1, 2}}), 3)
		}
	}
}

func TestBindChecksNothingThatIsNotDescribed(t *testing.T) {
	for _, level := range []string{"-g0", "-g1"} {
		h := newHost(t)
		load(t, h, compile(t, "a.c", declaredSource, level))
		equal(t, bind[func(a, b, ignored int32) int32](t, h, "add")(1, 2, 3), 3)
	}
	h := newHost(t)
	load(t, h, compile(t, "old.c", "double half(x) float x; { return x / 2; }", "-g"),
		compile(t, "class.cpp", `struct box { long n; ~box() {} }; extern "C" long open_box(box b) { return b.n; }`, "-g"))
	equal(t, bind[func(float64) float64](t, h, "half")(3), 1.5)
	equal(t, bind[func(*int) int](t, h, "open_box")(new(4)), 4)
}

func TestBindChecksTheNewestVersion(t *testing.T) {
	h := newHost(t)
	r, err := h.LoadReplaceable(t.Context(), compile(t, "a.c", "int f(void) { return 1; }", "-g"))
	must(t, err)
	wantError(t, second(native.Bind[func(int32) int32](h, "f")), "0 parameters")
	must(t, r.Replace(t.Context(), compile(t, "a.c", "int f(int n) { return n; }", "-g")))
	equal(t, bind[func(int32) int32](t, h, "f")(5), 5)
}

func TestAFunctionPointerHoldsItsModule(t *testing.T) {
	h := newHost(t)
	m := load(t, h, compile(t, "a.c", "static int twice(int n) { return 2 * n; } void *get(void) { return twice; }"))
	twice, err := native.BindAddress[func(int32) (int32, error)](h, bind[func() uintptr](t, h, "get")())
	must(t, err)
	n, err := twice(4)
	must(t, err)
	equal(t, n, 8)
	must(t, m.Unload(t.Context()))
	wantError(t, second(twice(4)), "unloaded")
	wantError(t, second(native.BindAddress[func()](h, 0)), "null")
}
