//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"reflect"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/tenon/tenon/native"
)

func TestScalarsStringsAndSlices(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "a.c", `#include <string.h>
		long long mix(signed char a, long long b, _Bool c, double d, unsigned short e) { return a + b + c + (long long)d + e; }
		float halve(float x) { return x / 2; }
		long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) { return a + 2 * g + 3 * i + 4 * j; }
		const char *tail(const char *s) { return strchr(s, ' '); }
		void squares(int *out, int n) { while (n--) out[n] = n * n; }
		static int *kept;
		void keep(int *p) { kept = p; }
		int bump(void) { return ++*kept; }
		int counter = 3;
		int count(void) { return counter; }`))
	equal(t, bind[func(int8, int64, bool, float64, uint16) int64](t, h, "mix")(-1, 1<<40, true, 2.5, 65535), 1<<40+65537)
	equal(t, bind[func(float32) float32](t, h, "halve")(3), 1.5)
	equal(t, bind[func(a, b, c, d, e, f, g, h, i, j int) int](t, h, "many")(1, 0, 0, 0, 0, 0, 10, 0, 100, 1000), 4321)
	tail := bind[func(string) (string, error)](t, h, "tail")
	got, err := tail("two words")
	must(t, err)
	equal(t, got, " words")
	wantError(t, second(tail("cut\x00 short")), "tail: argument 1 has a NUL")

	var squares [4]int32
	bind[func([]int32, int32)](t, h, "squares")(squares[:], 4)
	equal(t, squares, [4]int32{0, 1, 4, 9})

	var pinner runtime.Pinner
	defer pinner.Unpin()
	shared := new(int32(41))
	pinner.Pin(shared)
	bind[func(*int32)](t, h, "keep")(shared)
	runtime.GC()
	equal(t, callInt(t, h, "bump"), 42)
	equal(t, *shared, 42)

	counter, err := native.Variable[int32](h, "counter")
	must(t, err)
	*counter *= 2
	equal(t, callInt(t, h, "count"), 6)
	wantError(t, second(native.Variable[int64](h, "counter")), "counter has 4 bytes")
	wantError(t, second(native.Bind[func()](h, "counter")), "not a function")
	wantError(t, second(native.Bind[func()](h, "nowhere")), "undefined symbol: nowhere")
}

func TestErrno(t *testing.T) {
	access := bind[func(string, int32) (int32, syscall.Errno, error)](t, newHost(t), "access")
	for path, want := range map[string]syscall.Errno{"/no/such/file": syscall.ENOENT, "/": 0} {
		_, errno, err := access(path, 0)
		must(t, err)
		equal(t, errno, want)
	}
}

func TestStructsByValue(t *testing.T) {
	type (
		point struct{ X, Y float64 }
		mixed struct {
			N int32
			F float32
			P int64
		}
		large struct{ A [5]int64 }
	)
	h := newHost(t)
	load(t, h, compile(t, "a.c", `
		struct point { double x, y; }; struct mixed { int n; float f; long long p; }; struct large { long long a[5]; };
		struct point swap(struct point p) { return (struct point){p.y, p.x}; }
		struct mixed add(int n, struct mixed m) { m.n += n; m.f += n; m.p += n; return m; }
		struct large turn(struct large l) { l.a[0] = l.a[4]; return l; }
		long long crowded(long a, long b, long c, long d, long e, struct mixed m, long f) { return m.n + m.p + f; }`))
	if runtime.GOARCH == "arm" {
		wantError(t, second(native.Bind[func(point) point](h, "swap")), "pass a pointer")
		return
	}
	equal(t, bind[func(point) point](t, h, "swap")(point{1, 2}), point{2, 1})
	equal(t, bind[func(int32, mixed) mixed](t, h, "add")(1, mixed{1, 2, 3}), mixed{2, 3, 4})
	equal(t, bind[func(large) large](t, h, "turn")(large{[5]int64{1, 2, 3, 4, 5}}), large{[5]int64{5, 2, 3, 4, 5}})
	equal(t, bind[func(a, b, c, d, e int, m mixed, f int) int64](t, h, "crowded")(0, 0, 0, 0, 0, mixed{1, 0, 20}, 300), 321)
}

func TestSignaturesThatAreRefused(t *testing.T) {
	h := newHost(t)
	wantError(t, second(native.Bind[func(string, ...int) int32](h, "printf")), "cannot bind printf", "...any")
	wantError(t, second(native.Bind[func(func())](h, "puts")), "Host.Callback")
	wantError(t, second(native.Bind[func(map[int]int)](h, "puts")), "no C type for map[int]int")
	wantError(t, second(native.Bind[func([]string)](h, "puts")), "[]string")
	wantError(t, second(native.Bind[func() []byte](h, "puts")), "[]uint8")
	wantError(t, second(native.Bind[func() (int, int)](h, "puts")), "one result")
	wantError(t, second(native.Bind[int](h, "puts")), "not a function type")
	tooMany := slices.Repeat([]reflect.Type{reflect.TypeFor[int64]()}, 80)
	wantError(t, second(native.BindAs(h, "puts", reflect.FuncOf(tooMany, nil, false))), "the limit is 512")
	wantError(t, h.Define("f", func() string { return "" }), "returns a string")
	wantError(t, h.Define("f", 3), "must be a function")
}

func TestGoFunctionsFromC(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	must(t, h.Define("getpid", func() int32 { return -7 }))
	must(t, h.Define("scale", func(n int32, by float64) int32 { return int32(float64(n) * by) }))
	load(t, h, compile(t, "a.c", `#include <pthread.h>
		int getpid(void), scale(int, double); void note(const char *);
		static void *work(void *text) { note(text); return 0; }
		int run(void) { pthread_t t; pthread_create(&t, 0, work, "from a C thread"); pthread_join(t, 0); return scale(getpid(), 2.0); }`))
	equal(t, callInt(t, h, "run"), -14)
	equal(t, notes(), "from a C thread")

	descending, err := h.Callback(func(a, b *int32) int32 { return *b - *a })
	must(t, err)
	numbers := [3]int32{2, 3, 1}
	bind[func(unsafe.Pointer, uint, uint, uintptr)](t, h, "qsort")(unsafe.Pointer(&numbers), 3, 4, descending)
	equal(t, numbers, [3]int32{3, 2, 1})
}

func TestCallbacksAreReused(t *testing.T) {
	for i := range int32(2500) {
		h, err := native.NewHost(native.Options{})
		must(t, err)
		must(t, h.Define("f", func() int32 { return i }))
		equal(t, callInt(t, h, "f"), i)
		must(t, h.Close())
	}
}
