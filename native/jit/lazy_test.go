//go:build linux && (amd64 || arm64)

package jit_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func loadLazily(t *testing.T, source string) (*native.Host, *native.Module, error) {
	t.Helper()
	host := must(native.NewHost(native.Options{}))
	t.Cleanup(func() { must(0, host.Close()) })
	module, err := jit.Load(t.Context(), host, "lazy.ll", must(tenon.Read("lazy.ll", []byte(source), tenon.Options{})), jit.Options{Lazy: true})
	return host, module, err
}

// The generator refuses this function, so a test passes only if it is never compiled.
const refused = `
define void @refused() naked {
  unreachable
}`

func TestFirstCalls(t *testing.T) {
	for name, source := range map[string]string{
		"arguments survive": `
			define internal double @mix(i64 %a, double %x, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, <2 x double> %v) {
			  %ab = add i64 %a, %b
			  %fi = add i64 %f, %i
			  %n = add i64 %ab, %fi
			  %y = sitofp i64 %n to double
			  %high = extractelement <2 x double> %v, i32 1
			  %s = fadd double %x, %y
			  %r = fadd double %s, %high
			  ret double %r
			}
			define i32 @test() {
			  %r = call double @mix(i64 1, double 2.0, i64 4, i64 0, i64 0, i64 0, i64 8, i64 0, i64 0, i64 16, <2 x double> <double 0.0, double 11.0>)
			  %n = fptosi double %r to i32
			  ret i32 %n
			}`,
		"a function has one address": `
			@pointer = global ptr @self
			define private ptr @self() {
			  ret ptr @self
			}
			define i32 @test() {
			  %before = load volatile ptr, ptr @pointer
			  %inside = call ptr %before()
			  %same = icmp eq ptr %inside, %before
			  %n = select i1 %same, i32 42, i32 0
			  ret i32 %n
			}`,
		"errno survives": `
			declare ptr @__errno_location()
			define i32 @read_errno() {
			  %p = call ptr @__errno_location()
			  %n = load i32, ptr %p
			  ret i32 %n
			}
			define i32 @test() {
			  %p = call ptr @__errno_location()
			  store i32 42, ptr %p
			  %n = call i32 @read_errno()
			  ret i32 %n
			}`,
		"variables, library calls and block addresses": `
			@own = internal thread_local global i32 30
			@divisor = private global double 7.0
			@target = internal global ptr blockaddress(@jump, %there)
			@environ = external global ptr
			@absent = extern_weak global i32
			define i32 @jump(ptr %to) {
			  indirectbr ptr %to, [label %there]
			there:
			  ret i32 5
			}
			define i32 @test() {
			  %p = call ptr @llvm.threadlocal.address(ptr @own)
			  %a = load i32, ptr %p
			  %d = load double, ptr @divisor
			  %rest = frem double 20.0, %d
			  %b = fptosi double %rest to i32
			  %c = call i32 @jump(ptr blockaddress(@jump, %there))
			  %e = load volatile ptr, ptr @environ
			  %null = icmp eq ptr @absent, null
			  %one = zext i1 %null to i32
			  %ab = add i32 %a, %b
			  %abc = add i32 %ab, %c
			  %n = add i32 %abc, %one
			  ret i32 %n
			}`,
		"an initialiser and a finaliser wait for a thread that makes a first call": `
			@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @start, ptr null}]
			@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @stop, ptr null}]
			@n = internal global i32 0
			declare i32 @pthread_create(ptr, ptr, ptr, ptr)
			declare i32 @pthread_join(i64, ptr)
			define internal void @on_thread(ptr %work) {
			  %id = alloca i64
			  call i32 @pthread_create(ptr %id, ptr null, ptr %work, ptr null)
			  %thread = load i64, ptr %id
			  call i32 @pthread_join(i64 %thread, ptr null)
			  ret void
			}
			define internal ptr @set(ptr) {
			  store i32 42, ptr @n
			  ret ptr null
			}
			define internal ptr @nothing(ptr) {
			  ret ptr null
			}
			define internal void @start() {
			  call void @on_thread(ptr @set)
			  ret void
			}
			define internal void @stop() {
			  call void @on_thread(ptr @nothing)
			  ret void
			}
			define i32 @test() {
			  %n = load i32, ptr @n
			  ret i32 %n
			}`,
		"an exception is caught": `
			@_ZTIi = external constant ptr
			declare i32 @__gxx_personality_v0(...)
			declare ptr @__cxa_allocate_exception(i64)
			declare void @__cxa_throw(ptr, ptr, ptr)
			declare ptr @__cxa_begin_catch(ptr)
			declare void @__cxa_end_catch()
			define internal void @throw() {
			  %e = call ptr @__cxa_allocate_exception(i64 4)
			  store i32 42, ptr %e
			  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
			  unreachable
			}
			define i32 @test() personality ptr @__gxx_personality_v0 {
			  invoke void @throw() to label %returned unwind label %caught
			returned:
			  ret i32 0
			caught:
			  %pad = landingpad {ptr, i32} catch ptr @_ZTIi
			  %e = extractvalue {ptr, i32} %pad, 0
			  %p = call ptr @__cxa_begin_catch(ptr %e)
			  %n = load i32, ptr %p
			  call void @__cxa_end_catch()
			  ret i32 %n
			}`,
	} {
		t.Run(name, func(t *testing.T) {
			host, module, err := loadLazily(t, source+refused)
			must(0, err)
			test := must(native.Bind[func() int32](host, "test"))
			if first, second := test(), test(); first != 42 || second != 42 {
				t.Errorf("the calls gave %d and %d, want 42", first, second)
			}
			must(0, module.Unload(t.Context()))
		})
	}
}

// chain has functions that each add 1 to the result of the next.
func chain(length int) string {
	var source strings.Builder
	for n := range length {
		fmt.Fprintf(&source, "define i32 @f%d() {\n %%n = call i32 @f%d()\n %%r = add i32 %%n, 1\n ret i32 %%r\n}\n", n, n+1)
	}
	fmt.Fprintf(&source, "define i32 @f%d() {\n ret i32 0\n}\n", length)
	return source.String()
}

func TestThreadsRaceToTheFirstCall(t *testing.T) {
	host, _, err := loadLazily(t, chain(100))
	must(0, err)
	var threads sync.WaitGroup
	for n := range 8 {
		f := must(native.Bind[func() int32](host, fmt.Sprint("f", 10*n)))
		threads.Go(func() {
			if got := f(); int(got) != 100-10*n {
				t.Errorf("f%d() = %d", 10*n, got)
			}
		})
	}
	threads.Wait()
}

func TestShortCallsFindTheCodeMade(t *testing.T) {
	host, _, err := loadLazily(t, chain(20))
	must(0, err)
	if got := must(native.BindShort[func() int32](host, "f0"))(); got != 20 {
		t.Errorf("f0() = %d, want 20", got)
	}
}

func TestLazyFailures(t *testing.T) {
	if _, _, err := loadLazily(t, "declare void @missing()\ndefine void @f() {\n call void @missing()\n ret void\n}"); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("loading a call of a missing function gave %v", err)
	}
	host, _, err := loadLazily(t, refused)
	must(0, err)
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "@refused") || !strings.Contains(got, "naked") {
			t.Errorf("the call of a refused function gave %s", got)
		}
	}()
	must(native.Bind[func()](host, "refused"))()
}
