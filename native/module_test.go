//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native"
)

func TestLifeOfAModule(t *testing.T) {
	h, err := native.NewHost(native.Options{Args: []string{"program", "first argument"}})
	must(t, err)
	notes := journal(t, h)
	object := compile(t, "a.cpp", `#include <stdlib.h>
		extern "C" void note(const char *);
		struct Global { Global() { note("constructed"); } ~Global() { note("destroyed"); } } global;
		__attribute__((constructor(101))) static void early(int argc, char **argv, char **envp) { note(*envp ? argv[argc - 1] : "no environment"); }
		__attribute__((destructor)) static void late() { note("finalised"); }
		extern "C" int arm() { return atexit([] { note("exit handler"); }); }`)
	m := load(t, h, object)
	equal(t, notes(), "first argument, constructed")
	arm, armOrPanic := bind[func() (int32, error)](t, h, "arm"), bind[func() int32](t, h, "arm")
	must(t, second(arm()))
	wantError(t, second(h.Load(t.Context(), object)), "duplicate symbol: arm")

	must(t, m.Unload(t.Context()))
	equal(t, notes(), "exit handler, destroyed, finalised")
	load(t, h, object)
	equal(t, errors.Is(second(arm()), native.ErrUnloaded), true)
	equal(t, errors.Is(m.Unload(t.Context()), native.ErrUnloaded), true)
	must(t, h.Close())
	equal(t, notes(), "first argument, constructed, destroyed, finalised")
	equal(t, errors.Is(second(h.Address("arm")), native.ErrUnloaded), true)

	defer func() {
		err, _ := recover().(error)
		equal(t, errors.Is(err, native.ErrUnloaded), true)
	}()
	armOrPanic()
}

func noting(name, body string) string {
	return fmt.Sprintf(`void note(const char *); __attribute__((constructor)) static void start(void) { note(%q); } %s`, name, body)
}

func TestLazyModules(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	var modules []*native.Module
	for _, source := range [][2]string{
		{"top", "int even(int); int top(void) { return even(10); }"},
		{"even", "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"},
		{"odd", "int even(int); int odd(int n) { return n ? even(n - 1) : 0; }"},
		{"idle", "int nowhere(void); int idle(void) { return nowhere(); }"},
	} {
		m, err := h.LoadLazily(compile(t, source[0]+".c", noting(source[0], source[1])))
		must(t, err)
		modules = append(modules, m)
	}
	equal(t, notes(), "")
	equal(t, callInt(t, h, "top"), 1)
	if got := notes(); got != "odd, even, top" && got != "even, odd, top" {
		t.Errorf("the initialisers ran in the order %s", got)
	}
	wantError(t, modules[2].Unload(t.Context()), "cannot unload odd.c: even.c is linked to it")
	equal(t, callInt(t, h, "top"), 1)
	must(t, modules[0].Unload(t.Context()))
	must(t, h.Unload(t.Context(), modules[1:]...))
	wantError(t, second(h.Address("odd")), "undefined symbol")
}

func TestArchivesLoadOnDemand(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	archive := filepath.Join(t.TempDir(), "lib.a")
	testenv.Run(t, nil, "ar", "rcs", archive,
		compileFile(t, "one.c", noting("one", "int one(void) { return 1; }")),
		compileFile(t, "two.c", noting("two", "int one(void), later(void); int two(void) { return one() + later(); }")))
	library := load(t, h, native.File(archive))
	equal(t, notes(), "")
	equal(t, callInt(t, h, "one"), 1)
	wantError(t, second(h.Address("two")), "undefined symbol: later", "lib.a(two.c.o)")
	must(t, h.Define("later", func() int32 { return 10 }))
	user := load(t, h, compile(t, "user.c", "int two(void); int user(void) { return two(); }"))
	equal(t, callInt(t, h, "user"), 11)
	equal(t, notes(), "one, two")
	wantError(t, library.Unload(t.Context()), "user.c is linked to it")
	must(t, h.Unload(t.Context(), library, user))
}

func TestAnInitialiserMayUseTheHost(t *testing.T) {
	h := newHost(t)
	inner, got := compile(t, "inner.c", "int inner(void) { return 5; }"), int32(0)
	must(t, h.Define("note", func(string) {
		load(t, h, inner)
		got = callInt(t, h, "inner")
	}))
	load(t, h, compile(t, "outer.c", noting("", "")))
	equal(t, got, 5)
}

func TestUnloadWaitsForCalls(t *testing.T) {
	h := newHost(t)
	entered, release := make(chan bool), make(chan bool)
	must(t, h.Define("block", func() { entered <- true; <-release }))
	m := load(t, h, compile(t, "a.c", "void block(void); int slow(void) { block(); return 4; } int quick(void) { return 1; }"))
	slow, quick, result := bind[func() int32](t, h, "slow"), bind[func() (int32, error)](t, h, "quick"), make(chan int32)
	go func() { result <- slow() }()
	<-entered
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		equal(t, m.Unload(ctx), context.DeadlineExceeded)
		cancel()
		must(t, second(quick()))
	}
	close(release)
	must(t, m.Unload(t.Context()))
	equal(t, <-result, 4)
}

func TestReplace(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	version := func(n int, more string) native.Input {
		return compile(t, "plugin.c", fmt.Sprintf(`void note(const char *); int state = %d;
			__attribute__((destructor)) static void end(void) { note("end of %[1]d"); }
			int value(void) { return state; } int (*pointer(void))(void) { return value; } %s`, n, more))
	}
	plugin, err := h.LoadReplaceable(t.Context(), version(1, ""))
	must(t, err)
	user := load(t, h, compile(t, "user.c", `int value(void), (*pointer(void))(void); static int (*saved)(void);
		__attribute__((constructor)) static void start(void) { saved = pointer(); }
		int direct(void) { return value(); } int indirect(void) { return saved == value ? saved() : -1; }`))
	callers := []func() int32{bind[func() int32](t, h, "value"), bind[func() int32](t, h, "direct"), bind[func() int32](t, h, "indirect")}
	want := func(n int32) {
		t.Helper()
		for _, call := range callers {
			equal(t, call(), n)
		}
	}
	want(1)
	wantError(t, plugin.Replace(t.Context(), version(2, "int gone(void); int extra(void) { return gone(); }")), "undefined symbol: gone")
	wantError(t, plugin.Replace(t.Context(), compile(t, "short.c", "int value(void) { return 0; }")), "short.c lacks functions", "pointer")
	want(1)
	next := version(3, "int extra(void) { return 30; }")
	must(t, plugin.Replace(t.Context(), next))
	want(3)
	equal(t, callInt(t, h, "extra"), 30)
	equal(t, notes(), "")
	must(t, plugin.DropOldVersions(t.Context()))
	equal(t, notes(), "end of 1")

	var stop atomic.Bool
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for !stop.Load() {
				want(3)
				runtime.Gosched()
			}
		})
	}
	for range 50 {
		must(t, plugin.Replace(t.Context(), next))
		must(t, plugin.DropOldVersions(t.Context()))
	}
	stop.Store(true)
	group.Wait()
	notes()
	must(t, h.Unload(t.Context(), user, plugin.Module))
	equal(t, notes(), "end of 3")
}

func TestALazyModuleIsNotLeftLinkedToAFailedOne(t *testing.T) {
	h := newHost(t)
	must(t, second(h.LoadLazily(compile(t, "lazy.c", "int good(void); int lazy(void) { return good(); }"))))
	must(t, second(h.LoadLazily(compile(t, "broken.c", "int gone(void); int broken(void) { return gone(); }"))))
	wantError(t, second(h.Load(t.Context(), compile(t, "a.c", `int lazy(void), broken(void);
		int good(void) { return 1; } int uses(void) { return lazy(); } int bad(void) { return broken(); }`, "-ffunction-sections"))), "gone")
	wantError(t, second(h.Address("lazy")), "undefined symbol: lazy")
}

// A footprint is what a leak would grow.
type footprint struct{ executable, mappings, descriptors, threads, goHeapKiB, residentKiB int }

func measure(t testing.TB) (f footprint) {
	debug.FreeOSMemory()
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		f.mappings++
		if rights := strings.Fields(line)[1]; strings.HasPrefix(rights, "rwx") {
			t.Errorf("memory is writable and executable: %s", line)
		} else if rights[2] == 'x' {
			f.executable++
		}
	}
	descriptors, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	statm, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	pages, err := strconv.Atoi(strings.Fields(string(statm))[1])
	must(t, err)
	threads, err := os.ReadDir("/proc/self/task")
	must(t, err)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.threads, f.goHeapKiB = len(threads), int(stats.HeapAlloc>>10)
	f.descriptors, f.residentKiB = len(descriptors), pages*os.Getpagesize()>>10
	return f
}

func TestAFailedLinkLeavesNothing(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	dependency := compile(t, "dependency.c", "int gone(void); int dependency(void) { return gone(); }")
	user := compile(t, "user.c", noting("ran", "int dependency(void); int user(void) { return dependency(); }"))
	lazy, err := h.LoadLazily(dependency)
	must(t, err)
	wantError(t, second(h.Address("gone")), "undefined") // which opens the usual libraries
	before := measure(t)
	wantError(t, second(h.Load(t.Context(), user)), "undefined symbol: gone", "dependency in dependency.c")
	wantError(t, second(h.Load(t.Context(), user, native.File("/no/such.o"))), "/no/such.o")
	wantError(t, second(h.Load(t.Context(), native.Bytes("junk", []byte("junk")))), "junk: this is neither")
	equal(t, measure(t).executable <= before.executable, true) // what an earlier test left may have gone
	equal(t, notes(), "")

	must(t, lazy.Unload(t.Context()))
	load(t, h, user, dependency, compile(t, "gone.c", "int gone(void) { return 8; }"))
	equal(t, callInt(t, h, "user"), 8)
	wantError(t, second(native.NewHost(native.Options{Libraries: []string{"absent"}})), "cannot load the shared library libabsent.so")
}

func TestCyclesLeaveTheProcessFlat(t *testing.T) {
	cycles := 100_000
	if testing.Short() {
		cycles = 2_000
	}
	const goroutines = 8
	h := newHost(t)
	var objects [goroutines]native.Input
	for i := range objects {
		// One has a thread-local variable, which costs ten times as much.
		storage := map[bool]string{true: "__thread"}[i == 0]
		objects[i] = compile(t, "a.c", fmt.Sprintf(`#include <stdlib.h>
			static %s volatile int n = 40; static void bye(void) {} int f%d(const char *s) { atexit(bye); return n += atoi(s); }`, storage, i))
	}
	run := func(cycles int) {
		var group sync.WaitGroup
		var done atomic.Int64
		for i, object := range objects {
			group.Go(func() {
				for done.Add(1) <= int64(cycles) && !t.Failed() {
					m := load(t, h, object)
					equal(t, bind[func(string) int32](t, h, fmt.Sprint("f", i))("2"), 42)
					must(t, m.Unload(t.Context()))
				}
			})
		}
		group.Wait()
	}
	load(t, h, compile(t, "heap.c", "#include <malloc.h>\nint heap_kib(void) { return mallinfo2().uordblks >> 10; }"))
	run(cycles / 10)
	before, cHeap := measure(t), callInt(t, h, "heap_kib")
	run(cycles)
	after, cGrowth := measure(t), int(callInt(t, h, "heap_kib")-cHeap)
	t.Logf("before %+v, after %+v; C's heap grew by %d KiB", before, after, cGrowth)
	// Load decides how many threads Go starts, each with a stack and an arena of C's heap, and how much
	// memory it keeps. The bytes in use do not depend on that: 1 MiB is 11 bytes for each cycle.
	threads := max(after.threads-before.threads, 0)
	if after.executable > before.executable || after.descriptors > before.descriptors || after.mappings > before.mappings+40+8*threads ||
		after.goHeapKiB > before.goHeapKiB+1<<10 || cGrowth > 1<<10+64*threads || after.residentKiB > before.residentKiB+64<<10 {
		t.Error("the process grew")
	}
}

func BenchmarkLoadAndUnload(b *testing.B) {
	h := newHost(b)
	object := compile(b, "a.c", `#include <stdio.h>
		int calls; int greet(const char *name) { calls++; return printf("hello, %s\n", name); }`)
	for b.Loop() {
		m, err := h.Load(context.Background(), object)
		if err == nil {
			err = m.Unload(context.Background())
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
