//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon/native"
)

// onThread runs a function on a thread of its own, which ends with it.
func onThread(group *sync.WaitGroup, do func()) {
	group.Go(func() {
		runtime.LockOSThread()
		do()
	})
}

func TestExceptionsCrossModules(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "between.c", "int between(int (*f)(int)) { return f(3) + 1; }", "-fexceptions"))
	thrower := compile(t, "thrower.cpp", `#include <stdexcept>
		extern "C" int thrower(int n) { throw std::runtime_error(std::string(n, 'x')); }`)
	catcher := compile(t, "catcher.cpp", `#include <stdexcept>
		extern "C" int thrower(int), between(int (*)(int));
		extern "C" int catcher() { try { return between(thrower); } catch (std::exception &e) { return std::string(e.what()).size(); } }`)
	for range 3 {
		first, last := load(t, h, thrower), load(t, h, catcher)
		equal(t, callInt(t, h, "catcher"), 3)
		must(t, h.Unload(t.Context(), first, last))
	}
}

func TestThreadLocalsInGoThreads(t *testing.T) {
	dialect := map[string]string{"amd64": "-mtls-dialect=gnu2", "arm64": "-mtls-dialect=trad", "arm": "-mtls-dialect=gnu2"}[runtime.GOARCH]
	for _, c := range []struct {
		flags string
		size  int
	}{
		{"-ftls-model=global-dynamic", 1 << 20}, {"-ftls-model=local-dynamic", 8}, {"-ftls-model=initial-exec", 8},
		{"-fPIE", 8}, {dialect, map[bool]int{true: 8, false: 1 << 20}[runtime.GOARCH == "arm"]},
	} {
		t.Run(c.flags, func(t *testing.T) {
			h := newHost(t)
			load(t, h, compile(t, "owner.c", fmt.Sprintf("__thread char before[%d]; __thread int shared = 100;", c.size)))
			load(t, h, compile(t, "user.c", fmt.Sprintf(`extern __thread int shared; static __thread volatile char own[%d] = {10};
				int step(void) { return shared++ + own[0]++ + own[sizeof own - 1]++; }`, c.size), c.flags))
			step := bind[func() int32](t, h, "step")
			var group sync.WaitGroup
			for range 4 {
				onThread(&group, func() {
					for i := range int32(50) {
						equal(t, step(), 110+3*i)
					}
				})
			}
			group.Wait()
			wantError(t, second(h.Address("shared")), "thread-local")
		})
	}
}

func TestStaticTLSThatDoesNotFit(t *testing.T) {
	h := newHost(t)
	_, err := h.Load(t.Context(), compile(t, "big.c", "__thread char big[100000]; char *get(void) { return big; }", "-fPIE"))
	if need, ok := errors.AsType[*native.StaticTLSError](err); !ok || need.Size < 100000 {
		t.Errorf("got %v", err)
	}
	wantError(t, err, "big.c", "-fPIC")
}

func TestThreadLocalsPastTheLimit(t *testing.T) {
	_, err := newHost(t).Load(t.Context(), compile(t, "huge.c", "__thread char huge[1100 << 20]; char *get(void) { return huge; }"))
	wantError(t, err, "huge.c", "the limits are 1 GiB and 1 MiB")
}

// std::call_once uses thread-local variables of libstdc++.
func TestThreadLocalsOfASharedLibrary(t *testing.T) {
	for _, flag := range []string{"-fPIE", "-fPIC"} {
		h := newHost(t)
		load(t, h, compile(t, "once.cpp", `#include <mutex>
			extern "C" int once() { static std::once_flag flag; static int n; std::call_once(flag, [] { n += 5; }); return n; }`, flag))
		equal(t, callInt(t, h, "once")+callInt(t, h, "once"), 10)
	}
}

func TestAThreadsDestructorsOutliveTheUnload(t *testing.T) {
	h := newHost(t)
	notes := journal(t, h)
	helper := load(t, h, compile(t, "helper.c", `void note(const char *); void helper(void) { note("destroyed"); }`))
	m := load(t, h, compile(t, "a.cpp", `extern "C" void helper();
		struct Slot { ~Slot() { helper(); } };
		extern "C" void touch() { thread_local Slot slot; }`))
	// The thread is C's, so that it can be joined, but runs Go code, so that it is not in the module.
	touch, touched, release := bind[func()](t, h, "touch"), make(chan bool), make(chan bool)
	body, err := h.Callback(func(uintptr) uintptr { touch(); touched <- true; <-release; return 0 })
	must(t, err)
	var thread uintptr
	equal(t, bind[func(*uintptr, uintptr, uintptr, uintptr) int32](t, h, "pthread_create")(&thread, 0, body, 0), 0)
	<-touched
	code, err := h.Address("touch")
	must(t, err)
	must(t, h.Unload(t.Context(), m, helper))
	if runtime.GOARCH == "amd64" {
		equal(t, isExecutable(t, code), true)
	}
	close(release)
	equal(t, bind[func(uintptr, uintptr) int32](t, h, "pthread_join")(thread, 0), 0)
	equal(t, notes(), "destroyed")
	must(t, h.Close())
	if runtime.GOARCH == "amd64" { // qemu lists mappings only roughly
		equal(t, isExecutable(t, code), false)
	}
}

func isExecutable(t *testing.T, address uintptr) bool {
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		var low, high uintptr
		var rights string
		must(t, second(fmt.Sscanf(line, "%x-%x %s", &low, &high, &rights)))
		if low <= address && address < high {
			return rights[2] == 'x'
		}
	}
	return false
}

func TestDestructorsRunInGoThreads(t *testing.T) {
	h := newHost(t)
	load(t, h, compile(t, "a.cpp", `static volatile int ended; struct Slot { ~Slot() { ended = 1; } };
		extern "C" void touch() { thread_local Slot slot; } extern "C" int count() { return ended; }`))
	touch := bind[func()](t, h, "touch")
	// One of the threads may be the process's first, which never ends.
	var group sync.WaitGroup
	onThread(&group, touch)
	onThread(&group, touch)
	group.Wait()
	for deadline := time.Now().Add(time.Minute); callInt(t, h, "count") == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no destructor ran")
		}
	}
}

func TestIndirectFunctionsAcrossModules(t *testing.T) {
	h := newHost(t)
	_, err := h.LoadLazily(compile(t, "a.c", `static int seven(void) { return 7; } static void *choose(void) { return seven; }
		int chosen(void) __attribute__((ifunc("choose")));`))
	must(t, err)
	load(t, h, compile(t, "b.c", "int chosen(void), got; __attribute__((constructor)) static void start(void) { got = chosen(); } int get(void) { return got; }"))
	equal(t, callInt(t, h, "get")+callInt(t, h, "chosen"), 14)
}

func TestSharedLibrariesAndHelpers(t *testing.T) {
	version := map[string]string{"amd64": "2.2.5", "arm64": "2.17", "arm": "2.4"}[runtime.GOARCH]
	h := newHost(t)
	load(t, h, compile(t, "a.c", `#include <math.h>
		__asm__(".symver old_length, strlen@GLIBC_`+version+`"); unsigned long old_length(const char *);
		volatile double x = 1; volatile long long wide = 1LL << 40; int atom;
		int sum(void) { return old_length("four") + (int)(10 * sin(x)) + wide / (wide >> 1) + __builtin_popcountll(wide) + __sync_add_and_fetch(&atom, 100); }`))
	equal(t, callInt(t, h, "sum"), 4+8+2+1+100)
	twice, err := h.Functions("cbrt", "cbrt")
	must(t, err)
	equal(t, twice[0].Address(), twice[1].Address())
	wantError(t, second(h.Load(t.Context(), compile(t, "b.c", "void __aarch64_unheard_of(void); void f(void) { __aarch64_unheard_of(); }"))), "add libgcc.a")
}

func TestDataThatIsOutOfReach(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("skipped: only x86-64 code needs both low addresses and libc's data")
	}
	h := newHost(t)
	const source = "extern int %s; int *%s(void) { return &%[1]s; }"
	load(t, h, compile(t, "low.c", fmt.Sprintf(source, "opterr", "low"), notPIC...))
	load(t, h, compile(t, "high.c", fmt.Sprintf(source, "opterr", "high")+fmt.Sprintf(source, "optopt", "holder")))
	fromGo, err := native.Variable[int32](h, "opterr")
	must(t, err)
	equal(t, bind[func() *int32](t, h, "low")(), fromGo)
	equal(t, bind[func() *int32](t, h, "high")(), fromGo)
	equal(t, *fromGo, 1)
	wantError(t, second(h.Load(t.Context(), compile(t, "late.c", fmt.Sprintf(source, "optopt", "late"), notPIC...))), "optopt is out of reach", "-fPIC")
}

func TestPerfMap(t *testing.T) {
	h, err := native.NewHost(native.Options{Perf: true, GDB: true})
	must(t, err)
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	must(t, os.RemoveAll(path)) // an earlier process may have had the same number
	load(t, h, compile(t, "a.cpp", "int hot(int n) { return n + 1; }"))
	address, err := h.Address("_Z3hoti")
	must(t, err)
	text, err := os.ReadFile(path)
	must(t, errors.Join(err, os.Remove(path), h.Close()))
	if line := string(text); !strings.HasPrefix(line, fmt.Sprintf("%x ", address&^1)) || !strings.HasSuffix(line, " hot(int)\n") {
		t.Errorf("the map is %q, and the function is at %#x", line, address)
	}
}
