package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/sandbox"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// faulty goes wrong in the way that its argument names.
var faulty = sync.OnceValue(func() []byte {
	return compile(string(must(os.ReadFile("../tests/wasm/testdata/faults.ll"))), tenon.WasmOptions{})
})

func start(t *testing.T, wasm []byte, options sandbox.Options) (*sandbox.Instance, error) {
	program := must(sandbox.Compile(t.Context(), wasm))
	instance, err := program.Start(t.Context(), options)
	t.Cleanup(func() {
		if instance != nil {
			_ = instance.Close()
		}
		_ = program.Close()
	})
	return instance, err
}

func TestAFaultIsAnErrorAndTheHostGoesOn(t *testing.T) {
	program := must(sandbox.Compile(t.Context(), faulty()))
	t.Cleanup(func() { _ = program.Close() })
	for _, c := range []struct {
		fault, message string
		cause          error
	}{
		{"divide", "trap: integer divide by zero\n  in divide\n  in main", sandbox.ErrFault},
		{"abort", "trap: abort was called", sandbox.ErrFault},
		{"recurse", "stack overflow: calls nest too deeply", sandbox.ErrStack},
		{"frames", "stack overflow: the stack in memory is full\n  in frames", sandbox.ErrStack},
		{"hoard", "out of memory", sandbox.ErrMemory},
		{"loop", "the time limit was reached\n  in main", context.DeadlineExceeded},
		{"tree", "the time limit was reached\n  in tree", context.DeadlineExceeded},
		{"chatter", "the time limit was reached", context.DeadlineExceeded},
	} {
		options := sandbox.Options{Args: []string{"program", c.fault}, MaxMemory: 8 << 20}
		if errors.Is(c.cause, context.DeadlineExceeded) {
			options.Timeout = 200 * time.Millisecond
		}
		if _, err := program.Run(t.Context(), options); !errors.Is(err, c.cause) || !strings.HasPrefix(err.Error(), c.message) {
			t.Errorf("%s: got %v, want %s", c.fault, err, c.message)
		}
		var out bytes.Buffer
		status, err := program.Run(t.Context(), sandbox.Options{Args: []string{"program", "echo", "né"}, Stdin: strings.NewReader("ü"), Stdout: &out})
		if status != 3 || err != nil || out.String() != "né\nü" {
			t.Errorf("after %s: status %d, %v, %q", c.fault, status, err, &out)
		}
	}
}

func TestAProgramSeesOnlyWhatItIsGiven(t *testing.T) {
	wasm := compile(`
		@result = global [2 x i32] zeroinitializer
		declare i32 @environ_sizes_get(ptr, ptr) "wasm-import-module"="wasi_snapshot_preview1"
		declare i32 @fd_prestat_get(i32, ptr) "wasm-import-module"="wasi_snapshot_preview1"
		define i32 @variables() {
			call i32 @environ_sizes_get(ptr @result, ptr getelementptr (i32, ptr @result, i32 1))
			%count = load i32, ptr @result
			ret i32 %count
		}
		define i1 @has_folder() {
			%error = call i32 @fd_prestat_get(i32 3, ptr @result)
			%has = icmp eq i32 %error, 0
			ret i1 %has
		}`, tenon.WasmOptions{})
	t.Setenv("OF_THE_HOST", "1")
	for want, options := range []sandbox.Options{{}, {Env: []string{"A=b"}, FS: fstest.MapFS{}}} {
		instance := must(start(t, wasm, options))
		for _, name := range []string{"variables", "has_folder"} {
			if got, err := instance.Call(t.Context(), name); got != int32(want) {
				t.Errorf("%s: got %v, %v; want %d", name, got, err, want)
			}
		}
	}
}

const greeter = `
	@text = constant [3 x i8] c"hi\00"
	declare double @show(ptr, float)
	define double @greet(float %x) {
		%r = call double @show(ptr @text, float %x)
		ret double %r
	}`

func TestImports(t *testing.T) {
	wasm := compile(greeter, tenon.WasmOptions{Imports: []string{"show"}})
	with := func(show any) sandbox.Options { return sandbox.Options{Imports: map[string]any{"show": show}} }

	var shown string
	refusal := errors.New("negative")
	instance := must(start(t, wasm, with(func(in *sandbox.Instance, text uint32, x float32) (_ float64, err error) {
		if x < 0 {
			return 0, refusal
		}
		shown, err = in.CString(text)
		return 2 * float64(x), err
	})))
	if got, err := instance.Call(t.Context(), "greet", 1.25); got != 2.5 || shown != "hi" {
		t.Errorf("got %v, %v, %q", got, err, shown)
	}
	if _, err := instance.Memory(1<<31, 4); err == nil {
		t.Error("memory past the end was read")
	}
	for _, args := range [][]any{{}, {"1"}, {1, 2}} {
		if _, err := instance.Call(t.Context(), "greet", args...); err == nil || !strings.Contains(err.Error(), "(f32) -> f64") {
			t.Errorf("arguments %v: %v", args, err)
		}
	}
	for _, x := range []float32{-1, 1} { // the second is refused, as the program has ended
		if _, err := instance.Call(t.Context(), "greet", x); !errors.Is(err, refusal) {
			t.Errorf("greet(%v): %v", x, err)
		}
	}

	for _, show := range []any{nil, func(int32) {}} {
		if _, err := start(t, wasm, with(show)); err == nil || !strings.Contains(err.Error(), "imports env.show as (i32, f32) -> f64") {
			t.Errorf("with %T: %v", show, err)
		}
	}
}

func TestAnImportCallsItsOwnCaller(t *testing.T) {
	program, err := sandbox.Compile(t.Context(), compile(`
		declare i32 @below(i32)
		define i32 @sum(i32 %n) {
			%rest = call i32 @below(i32 %n)
			%sum = add i32 %rest, %n
			ret i32 %sum
		}`, tenon.WasmOptions{Imports: []string{"below"}}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = program.Close() }()
	below := func(ctx context.Context, in *sandbox.Instance, n int32) (int32, error) {
		if n == 0 {
			return 0, nil
		}
		result, err := in.Call(ctx, "sum", n-1)
		sum, _ := result.(int32)
		return sum, err
	}
	instance, err := program.Start(t.Context(), sandbox.Options{Imports: map[string]any{"below": below}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = instance.Close() }()
	for range 2 {
		if got, err := instance.Call(t.Context(), "sum", 10); got != int32(55) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestInstancesRunAtOnce(t *testing.T) {
	program := must(sandbox.Compile(t.Context(), faulty()))
	t.Cleanup(func() { _ = program.Close() })
	var group sync.WaitGroup
	for _, word := range strings.Fields("one two three four") {
		group.Go(func() {
			var out bytes.Buffer
			if _, err := program.Run(t.Context(), sandbox.Options{Args: []string{"program", "echo", word}, Stdout: &out}); out.String() != word+"\n" {
				t.Errorf("got %q, %v", &out, err)
			}
		})
	}
	group.Wait()
}

// The calls of fmod spill every lane, and the selects then reload them with no register free.
func TestSelectUnderPressure(t *testing.T) {
	const source = `
		@x = global <40 x TYPE> splat (TYPE 7.0)
		define i1 @are_ones(i1 %c) {
			%x = load <40 x TYPE>, ptr @x
			%rest = frem <40 x TYPE> %x, splat (TYPE 4.0)
			%again = frem <40 x TYPE> %rest, %rest
			%s = select i1 %c, <40 x TYPE> %rest, <40 x TYPE> splat (TYPE 1.0)
			%ones = fcmp oeq <40 x TYPE> %s, splat (TYPE 1.0)
			%all = call i1 @llvm.vector.reduce.and(<40 x i1> %ones)
			ret i1 %all
		}`
	for _, c := range [][2]string{{"float", ""}, {"double", ""}, {"double", "+simd128"}} {
		wasm := compile(strings.ReplaceAll(source, "TYPE", c[0]), tenon.WasmOptions{Features: c[1]})
		for condition := range 2 {
			if got, err := must(start(t, wasm, sandbox.Options{})).Call(t.Context(), "are_ones", condition); got != int32(1-condition) {
				t.Errorf("%s, condition %d: got %v, %v", c, condition, got, err)
			}
		}
	}
}

// Rewriting reads a module before wazero has validated it.
func FuzzCompile(f *testing.F) {
	wasm := compile(greeter, tenon.WasmOptions{Imports: []string{"show"}})
	for size := 0; size <= len(wasm); size += 7 {
		f.Add(slices.Clone(wasm[:size]))
	}
	f.Add(wasm)
	f.Fuzz(func(t *testing.T, data []byte) {
		if program, err := sandbox.Compile(t.Context(), data); err == nil {
			_ = program.Close()
		} else if !strings.Contains(err.Error(), "not valid") {
			t.Error(err)
		}
	})
}
