//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"context"
	"go/version"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/tenon/tenon/native"
)

// growStack needs about n KiB of the goroutine's stack.
//
//go:noinline
func growStack(n int) byte {
	var room [1024]byte
	if n > 0 {
		room[n%len(room)] = growStack(n - 1)
	}
	return room[n%7]
}

func function(t testing.TB, h *native.Host, name string) *native.Function {
	t.Helper()
	functions, err := h.Functions(name)
	must(t, err)
	return &functions[0]
}

// goabi.go and the assembly lean on these facts, which no release of Go promises. Check each against a
// new release's runtime, run these tests on all three architectures, and then add it here.
//
//   - runtime.cgocall, runtime.asmcgocall, runtime.load_g, _cgo_topofstack and crosscall2 exist, with
//     the same arguments; asmcgocall expects its callee to keep no register.
//   - A g starts with its stack's bounds and its two guards. On x86-64, g.m, g.sched and m.g0 are where the assembly says.
//   - Arguments are assigned to registers and the stack as goConvention does, in the registers that
//     the assembly saves; a function value points to a closure, which is passed in DX, R26 or R7.
//   - A function's map of its locals has the form of heldMap in the assembly.
//   - Assembly, or the body of a nosplit function, is never preempted, and a goroutine's stack moves only while it runs Go code.
//   - The arguments of a call through a function value escape to the heap.
func TestGoReleaseIsChecked(t *testing.T) {
	if release := version.Lang(runtime.Version()); !slices.Contains([]string{"go1.26"}, release) {
		t.Fatalf("package native has not been checked with %s", runtime.Version())
	}
}

const callsSource = `#include <string.h>
	struct pair { double x; long long n; }; struct large { long a[6]; };
	int add(int a, int b) { return a + b; }
	long six(long a, long b, long c, long d, long e, long f) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f; }
	double eight(double w, long a, long b, double x, double y, long c, long d, double z) {
		return w + 10 * x + 100 * y + 1000 * z + 10000 * (a + 10 * b + 100 * c + 1000 * d);
	}
	double mix(float a, const char *p, int n) { return a + p[n]; }
	struct pair pair(struct pair p) { return (struct pair){p.n, p.x}; }
	struct large large(struct large l) { l.a[0] = l.a[5]; return l; }
	long through(long (*f)(long), long *in) { long r = f(*in); return r + *in; }
	double sum(double (*f)(double, int), int n) { double s = 0; while (n--) s = f(s, n); return s; }`

func TestCallsAllocateNothing(t *testing.T) {
	type (
		pair struct {
			X float64
			N int64
		}
		large struct{ A [6]int }
	)
	h := newHost(t)
	load(t, h, compile(t, "a.c", callsSource))
	add, six, data := bind[func(a, b int32) (int32, error)](t, h, "add"), function(t, h, "six"), []byte{1, 2}
	narrow, eight := function(t, h, "add"), function(t, h, "eight")
	short, err := native.BindShort[func(float32, []byte, int32) float64](h, "mix")
	must(t, err)
	step, err := h.Callback(func(s float64, n int32) float64 { return s + float64(n) })
	must(t, err)
	sum := bind[func(uintptr, int32) float64](t, h, "sum")
	calls := map[string]func() bool{
		"add": func() bool { n, err := add(2, -3); return n == -1 && err == nil },
		"Call": func() bool {
			return six.Call(1, 1, 1, 1, 1, 2) == 27 && narrow.CallInt32(4, 6, 0) == 10 && six.CallShort(1, 1, 1, 1, 2, 3) == 38
		},
		"CallFloats": func() bool {
			_, x := eight.CallFloats(1, 2, 3, 4, 0.5, 6, 7, 8)
			_, y := eight.CallShortFloats(1, 2, 3, 4, 0.5, 6, 7, 8)
			return x == 43218760.5 && y == x
		},
		"short":    func() bool { return short(0.5, data, 1) == 2.5 },
		"callback": func() bool { return sum(step, 5) == 10 },
	}
	if runtime.GOARCH != "arm" {
		swap, turn := bind[func(pair) pair](t, h, "pair"), bind[func(large) large](t, h, "large")
		calls["pair"] = func() bool { return swap(pair{1, 2}) == pair{2, 1} }
		calls["large"] = func() bool { return turn(large{[6]int{5: 7}}).A[0] == 7 }
	}
	for name, call := range calls {
		if n := testing.AllocsPerRun(100, func() { equal(t, call(), true) }); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
	length := bind[func(string) uintptr](t, h, "strlen")
	equal(t, testing.AllocsPerRun(100, func() { equal(t, length("four"), 4) }), 1)
}

func TestVariadicFunctions(t *testing.T) {
	h, buffer := newHost(t), make([]byte, 200)
	format := bind[func([]byte, uintptr, string, ...any) (int32, error)](t, h, "snprintf")
	n, err := format(buffer, 200, "%d %s %.1f %lld %c %p %g %g %g %g %g %g %g %g %d %d",
		int8(-1), "text", float32(1.5), int64(1)<<40, 'x', nil, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, true, uint16(65535))
	must(t, err)
	equal(t, string(buffer[:n]), "-1 text 1.5 1099511627776 x (nil) 1 2 3 4 5 6 7 8 1 65535")
	wantError(t, second(format(buffer, 200, "%s", "a\x00b")), "argument 4 has a NUL")
	wantError(t, second(format(buffer, 200, "%s", struct{}{})), "argument 4 is a struct {}")
	wantError(t, second(format(buffer, 200, "", make([]any, 200)...)), "the limit is 512")
}

// Only the call itself refers to its arguments, while its goroutine's stack moves, the collector runs and the profiler interrupts.
func TestCallsUnderPressure(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "a.c", callsSource+"const char *later(long (*f)(long), const char *s, long *in) { f(1); return s + *in; }"))
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	twice, err := h.Callback(func(n int) int {
		if growStack(n % 200); n%16 == 0 {
			runtime.GC()
		}
		for range 20 { // so that freed memory is written over
			sink.Store(new(-1))
		}
		return 2 * n
	})
	must(t, err)
	bound, fast, add := bind[func(uintptr, *int) int](t, h, "through"), function(t, h, "through"), function(t, h, "add")
	later := bind[func(uintptr, string, *int) string](t, h, "later")
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for i := range 24 {
				n, done := worker*24+i, make(chan bool)
				for _, call := range []func() bool{
					func() bool { return bound(twice, new(n)) == 3*n },
					func() bool { return int(fast.Call(twice, uintptr(unsafe.Pointer(new(n))), 0, 0, 0, 0)) == 3*n },
					func() bool { return int(fast.CallInt32(twice, uintptr(unsafe.Pointer(new(n))), 0)) == 3*n },
					func() bool {
						result, _ := fast.CallFloats(twice, uintptr(unsafe.Pointer(new(n))), 0, 0, 0, 0, 0, 0)
						return int(result) == 3*n
					},
					func() bool { return later(twice, "x"+strconv.Itoa(n), new(1)) == strconv.Itoa(n) },
					func() bool {
						total := uintptr(0)
						for range 5000 {
							total += add.CallShort(1, 0, 0, 0, 0, 0) & 0xffff
						}
						return total == 5000
					},
				} {
					go func() { done <- call() }() // on a new, small stack
					equal(t, <-done, true)
				}
			}
		})
	}
	group.Wait()
}

var sink atomic.Pointer[int]

// Every way to call must hold its module: on any depth of callbacks, and with or without the fence.
func TestUnloadWaitsForEveryKindOfCall(t *testing.T) {
	const source = "long wait(long); long enter(long n) { return wait(n) + 1; } long quick(long n) { return n + 1; }"
	object := compile(t, "a.c", source)
	for _, depth := range []int{0, 3, 40} {
		h, inside, release := newHost(t), make(chan bool), make(chan bool)
		var outer func(int) int
		must(t, h.Define("wait", func(int) int { inside <- true; <-release; return 1 }))
		m := load(t, h, object)
		enter := function(t, h, "enter")
		load(t, h, compile(t, "b.c", "long nest(long (*f)(long), long n) { return f(n) + 0 * *(volatile long *)&n; }"))
		nest := function(t, h, "nest")
		back, err := h.Callback(func(n int) int { return outer(n) })
		must(t, err)
		outer = func(n int) int {
			if n == 0 {
				return int(enter.Call(0, 0, 0, 0, 0, 0))
			}
			return int(nest.Call(back, uintptr(n-1), 0, 0, 0, 0))
		}
		result := make(chan int)
		go func() { outer(0); result <- outer(depth) }() // the first call registers the thread
		<-inside
		release <- true
		<-inside
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		wantError(t, m.Unload(ctx), "deadline")
		cancel()
		release <- true
		equal(t, <-result, 2)
		must(t, m.Unload(t.Context()))
	}

	for range 100 {
		h := newHost(t)
		must(t, h.Define("wait", func(int) int { return 0 }))
		m := load(t, h, object)
		quick, err := native.BindShort[func(int) (int, error)](h, "quick")
		must(t, err)
		fast, running := function(t, h, "quick"), make(chan bool, 2)
		var group sync.WaitGroup
		group.Go(func() {
			for running <- true; second(quick(1)) == nil; {
				runtime.Gosched()
			}
		})
		group.Go(func() {
			defer func() { wantError(t, recover().(error), "unloaded") }()
			for running <- true; ; runtime.Gosched() {
				for range 100 {
					fast.CallShort(0, 0, 0, 0, 0, 0)
					fast.Call(0, 0, 0, 0, 0, 0)
				}
			}
		})
		<-running
		<-running
		must(t, m.Unload(t.Context()))
		group.Wait()
	}
}

func TestARecoveredPanicReleasesTheModule(t *testing.T) {
	h := newHost(t)
	m := load(t, h, compile(t, "a.c", callsSource))
	fail, err := h.Callback(func(int) int { panic("on purpose") })
	must(t, err)
	through := bind[func(uintptr, *int) int](t, h, "through")
	for range 3 {
		func() {
			defer func() { equal(t, recover(), any("on purpose")) }()
			through(fail, new(int))
		}()
	}
	must(t, m.Unload(t.Context()))
}

func TestCallbacksAreManyAndCanBeFreed(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "a.c", callsSource))
	through, addresses := bind[func(uintptr, *int) int](t, h, "through"), make([]uintptr, 10_000)
	for i := range addresses {
		var err error
		addresses[i], err = h.Callback(func(int) int { return i })
		must(t, err)
	}
	for i, address := range addresses {
		equal(t, through(address, new(int)), i)
		must(t, h.FreeCallback(address))
	}
	wantError(t, h.FreeCallback(addresses[0]), "not a callback")
}

func TestACallbackRaises(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "a.cpp", `#include <csetjmp>
		extern "C" {
			static std::jmp_buf target;
			void jump(long n) { std::longjmp(target, n); }
			void toss(long a, long b, long c) { throw a + b + c; }
			long attempt(long (*f)(long), long n) {
				if (int code = setjmp(target)) return -code;
				try { return f(n); } catch (long thrown) { return 100 * thrown; }
			}
		}`))
	jump, toss := function(t, h, "jump").Address(), function(t, h, "toss").Address()
	callback, err := h.Callback(func(n int) (int, native.TailCall) {
		return 7, []native.TailCall{{}, native.Raise(jump, 5, 0, 0), native.Raise(toss, 1, 2, 3)}[n]
	})
	must(t, err)
	attempt := bind[func(uintptr, int) int](t, h, "attempt")
	for range 100 {
		equal(t, [3]int{attempt(callback, 0), attempt(callback, 1), attempt(callback, 2)}, [3]int{7, -5, 600})
	}
}

func TestCallbacksOnAFiber(t *testing.T) {
	h := newHost(t)
	must(t, h.Define("next", func(n int) int {
		if n%500 == 0 {
			growStack(100)
			runtime.GC()
		}
		return n + 1
	}))
	load(t, h, compile(t, "a.c", `#include <pthread.h>
		#include <ucontext.h>
		long next(long); static ucontext_t a, b; static long total; static char low[1 << 17];
		static void fiber(void) { for (int i = 0; i < 2000; i++) total += next(i); }
		static void *run(void *stack) { getcontext(&b); b.uc_stack.ss_sp = stack; b.uc_stack.ss_size = sizeof low; b.uc_link = &a; makecontext(&b, fiber, 0); swapcontext(&a, &b); return 0; }
		long all(void *stack) { pthread_t t; total = 0; run(stack); run(low); pthread_create(&t, 0, run, low); pthread_join(t, 0); return total; }`))
	stack, err := syscall.Mmap(-1, 0, 1<<17, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	must(t, err)
	equal(t, bind[func([]byte) int](t, h, "all")(stack), 3*2000*2001/2)
	must(t, syscall.Munmap(stack))
}

// Each case ends its process, so the test starts itself again.
func TestFatalErrorsNameTheirCause(t *testing.T) {
	const marker = "TENON_TEST_CRASH"
	cases := map[string]string{
		"fault": "native code crashed in innermost (crash.c)", "library": "probably called from library (crash.c)",
		"jump": "return native.Raise", "freed": "callback that has been freed", "inGo": "nil pointer dereference",
		"short": "native code crashed in innermost (crash.c)", "shortCallback": "fatal error",
	}
	if name := os.Getenv(marker); name != "" {
		h := newHost(t)
		load(t, h, compile(t, "crash.c", `#include <setjmp.h>
			#include <stdlib.h>
			static jmp_buf target; volatile int after;
			__attribute__((noipa)) static int innermost(int *p) { return *p; }
			void fault(void) { after = innermost(0); }
			void library(void) { after = strtol((char *)8, 0, 0); }
			void leave(void) { longjmp(target, 1); }
			void jump(void (*f)(void)) { if (!setjmp(target)) f(); }
			void freed(void (*f)(void)) { f(); } void inGo(void (*f)(void)) { f(); }`))
		if name == "short" {
			function(t, h, "fault").CallShort(0, 0, 0, 0, 0, 0)
		}
		leave := bind[func()](t, h, "leave")
		callback, err := h.Callback(map[bool]func(){false: leave, true: func() { *sink.Load() = 0 }}[name == "inGo"])
		if must(t, err); name == "freed" {
			must(t, h.FreeCallback(callback))
		}
		if name == "shortCallback" {
			function(t, h, "inGo").CallShort(callback, 0, 0, 0, 0, 0)
		}
		bind[func(uintptr)](t, h, name)(callback)
		return
	}
	for name, want := range cases {
		command := []string{os.Args[0], "-test.run=^TestFatalErrorsNameTheirCause$"}
		if emulator := os.Getenv("TENON_TEST_EMULATOR"); emulator != "" {
			command = append(strings.Fields(emulator), command...)
			if name == "library" {
				continue // qemu cannot read a process's own stack for it
			}
		}
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env, cmd.Dir = append(os.Environ(), marker+"="+name), t.TempDir()
		out, err := cmd.CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || name == "inGo" && strings.Contains(string(out), "native code crashed") ||
			name == "short" && !strings.Contains(string(out), "(*Function).CallShort(") {
			t.Errorf("%s ended with %v, and printed:\n%.1000s", name, err, out)
		}
	}
}
