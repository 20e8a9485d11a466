package coro_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
)

// A body is random IR of shapes that no C++ compiler writes: work before coro.begin, jumps out of
// scopes with no marker, pointers that merge. Its twin, in which each suspend is a plain call, is the oracle.
type body struct {
	*rand.Rand
	allocas, code strings.Builder
	names         int
	objects       []randomObject // in scope
	pointers      []string       // into those, each to at least eight bytes
	values        []string       // i64s that dominate the end of the code
	exits         []string
	canSuspend    bool
}

type randomObject struct {
	name   string
	words  int
	marked bool
}

const variablesPerBody = 3

func (b *body) name(prefix string) string {
	b.names++
	return fmt.Sprint(prefix, b.names)
}

func (b *body) emit(format string, args ...any) { fmt.Fprintf(&b.code, "  "+format+"\n", args...) }

func (b *body) define(format string, args ...any) string {
	name := "%" + b.name("v")
	b.emit("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func pick[T any](b *body, from []T) T { return from[b.IntN(len(from))] }

func (b *body) condition() string {
	return b.define("trunc i64 %s to i1", b.define("call i64 @mix(i64 %s)", pick(b, b.values)))
}

func (b *body) open() {
	o := randomObject{"%" + b.name("o"), 1 + b.IntN(5), b.IntN(3) > 0}
	fmt.Fprintf(&b.allocas, "  %s = alloca [%d x i64], align %d\n", o.name, o.words, pick(b, []int{8, 8, 16, 64}))
	if o.marked {
		b.emit("START %s", o.name)
	}
	for word := range o.words {
		b.pointers = append(b.pointers, b.define("getelementptr i64, ptr %s, i64 %d", o.name, word))
		b.emit("store i64 %s, ptr %s", pick(b, b.values), b.pointers[len(b.pointers)-1])
	}
	b.objects = append(b.objects, o)
}

// scope emits statements whose values and objects end with them.
func (b *body) scope(depth int, first func()) {
	objects, pointers, values := len(b.objects), len(b.pointers), len(b.values)
	first()
	for range 1 + b.IntN(5) {
		b.statement(depth)
	}
	for _, o := range slices.Backward(b.objects[objects:]) {
		if o.marked {
			b.emit("STOP %s", o.name)
		}
	}
	b.objects, b.pointers, b.values = b.objects[:objects], b.pointers[:pointers], b.values[:values]
}

func (b *body) statement(depth int) {
	value, variable := pick(b, b.values), fmt.Sprintf("%%variable%d", b.IntN(variablesPerBody))
	switch kind := b.IntN(20); {
	case kind < 3 && b.canSuspend:
		b.emit("PAUSE %s", b.name("resumed"))
	case kind < 5:
		b.values = append(b.values, b.define("call i64 @mix(i64 %s)", value))
	case kind == 5:
		b.values = append(b.values, b.define("%s i64 %s, %s", pick(b, []string{"add", "xor", "mul"}), value, pick(b, b.values)))
	case kind == 6:
		narrow := pick(b, []string{"i1", "i8", "i24", "i32"})
		loaded := b.define("trunc i64 %s to %s", b.define("call i64 @mix(i64 %s)", value), narrow)
		b.values = append(b.values, b.define("zext %s %s to i64", narrow, b.define("freeze %s %s", narrow, loaded)))
	case kind == 7:
		b.emit("store i64 %s, ptr %s", value, variable)
	case kind == 8:
		b.values = append(b.values, b.define("load i64, ptr %s", variable))
	case kind == 9:
		b.open()
	case kind < 15 && len(b.pointers) > 0:
		b.memory(value, depth)
	case depth > 0:
		b.control(depth - 1)
	}
}

func (b *body) memory(value string, depth int) {
	pointer, o := pick(b, b.pointers), pick(b, b.objects)
	switch b.IntN(9) {
	case 0, 1:
		b.emit("store i64 %s, ptr %s", value, pointer)
	case 2:
		b.pointers = append(b.pointers, b.define("select i1 %s, ptr %s, ptr %s", b.condition(), pointer, pick(b, b.pointers)))
	case 3:
		b.pointers = append(b.pointers, b.define("getelementptr i64, ptr %s, i64 %s", o.name, b.define("urem i64 %s, %d", value, o.words)))
	case 4:
		b.emit("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 %d, i1 false)", o.name, b.IntN(100), 8*(1+b.IntN(o.words)))
	case 5:
		b.emit("call void @stir(ptr %s)", pointer)
	case 6:
		slot := "%" + b.name("slot")
		fmt.Fprintf(&b.allocas, "  %s = alloca ptr\n", slot)
		b.emit("store ptr %s, ptr %s", pointer, slot)
		b.statement(depth)
		b.pointers = append(b.pointers, b.define("load ptr, ptr %s", slot))
	case 7:
		// An address that has got out before coro.begin cannot follow its object.
		if b.canSuspend {
			global := b.name("@escaped")
			b.emit("GLOBAL %s", global)
			b.emit("store ptr %s, ptr %s", pointer, global)
			b.statement(depth)
			b.pointers = append(b.pointers, b.define("load ptr, ptr %s", global))
		}
	default:
		b.values = append(b.values, b.define("call i64 @mix(i64 %s)", b.define("load i64, ptr %s", pointer)))
	}
}

func (b *body) control(depth int) {
	first, second, after := b.name("b"), b.name("b"), b.name("b")
	switch kind := b.IntN(4); {
	case kind == 0 && len(b.exits) > 0:
		b.emit("br i1 %s, label %%%s, label %%%s\n%[3]s:", b.define("and i1 %s, %s", b.condition(), b.condition()), pick(b, b.exits), after)
	case kind == 1:
		b.emit("br label %%%s\n%[1]s:", first)
		b.exits = append(b.exits, after)
		b.scope(depth, b.open)
		b.exits = b.exits[:len(b.exits)-1]
		b.emit("br i1 %s, label %%%s, label %%%s\n%[3]s:", b.condition(), first, after)
	default:
		b.emit("br i1 %s, label %%%s, label %%%s", b.condition(), first, second)
		for _, arm := range []string{first, second} {
			b.scope(depth, func() { b.emit("%s:", arm) })
			b.emit("br label %%%s", after)
		}
		b.emit("%s:", after)
	}
}

// randomBody returns a function's code with the lines BORN, PAUSE, GLOBAL and LAST still to be replaced.
func randomBody(seed uint64) string {
	b := &body{Rand: rand.New(rand.NewPCG(seed, 0)), values: []string{"%n", "7"}}
	for n := range variablesPerBody {
		fmt.Fprintf(&b.allocas, "  %%variable%d = alloca i64\n", n)
		b.emit("store i64 %d, ptr %%variable%[1]d", n)
	}
	for range b.IntN(8) {
		b.statement(0)
	}
	b.emit("BORN")
	b.canSuspend = true
	for range 4 + b.IntN(24) {
		b.statement(3)
	}
	b.emit("br label %%cleanup\ncleanup:")
	b.emit("call i64 @mix(i64 %s)\n  LAST", b.define("load i64, ptr %%variable0"))
	return "entry:\n" + b.allocas.String() + b.code.String()
}

const randomRuntime = `
@state = internal global i64 1
declare { ptr, i64 } @prototype(ptr, i1)
define i64 @mix(i64 %v) noinline {
  %s = load i64, ptr @state
  %m = mul i64 %s, 6364136223846793005
  %h = lshr i64 %m, 29
  %x = xor i64 %m, %h
  %r = add i64 %x, %v
  store i64 %r, ptr @state
  ret i64 %r
}
define void @stir(ptr captures(none) %p) noinline {
  %v = load i64, ptr %p
  %w = call i64 @mix(i64 %v)
  store i64 %w, ptr %p
  ret void
}
; Overwrites the stack that a suspended coroutine has left, and says whether to destroy it.
define i1 @stops() noinline {
  %junk = alloca [4096 x i8]
  call void @llvm.memset.p0.i64(ptr %junk, i8 51, i64 4096, i1 true)
  %v = call i64 @mix(i64 0)
  %r = urem i64 %v, 24
  %stop = icmp eq i64 %r, 0
  ret i1 %stop
}
define void @run.plain(ptr %f) {
  call void %f(i64 5)
  ret void
}
define void @run.switch(ptr %f) {
entry:
  %h = call ptr %f(i64 5)
  br label %poll
poll:
  %done = call i1 @llvm.coro.done(ptr %h)
  br i1 %done, label %exit, label %ask
ask:
  %stop = call i1 @stops()
  br i1 %stop, label %destroy, label %resume
resume:
  call void @llvm.coro.resume(ptr %h)
  br label %poll
destroy:
  call void @llvm.coro.destroy(ptr %h)
  ret void
exit:
  ret void
}
define void @run.retcon(ptr %f) {
entry:
  %buffer = alloca [64 x i8], align 8
  %first = call { ptr, i64 } %f(ptr %buffer, i64 5)
  br label %poll
poll:
  %pair = phi { ptr, i64 } [%first, %entry], [%next, %resume]
  %k = extractvalue { ptr, i64 } %pair, 0
  %done = icmp eq ptr %k, null
  br i1 %done, label %exit, label %resume
resume:
  %stop = call i1 @stops()
  %next = call { ptr, i64 } %k(ptr %buffer, i1 %stop)
  br label %poll
exit:
  ret void
}
define void @check(ptr %run, ptr %f) {
  store i64 1, ptr @state
  store i64 16, ptr @used
  call void %run(ptr %f)
  %hash = load i64, ptr @state
  call void @print(i64 %hash)
  ret void
}
`

const stopOrGoOn = "\n  br i1 %NAME.stop, label %cleanup, label %NAME\nNAME:"

var randomForms = []struct{ name, header, born, pause, last string }{
	{"plain", "void @FUNCTION(i64 %n)", "", "%NAME.stop = call i1 @stops()" + stopOrGoOn, "ret void"},
	{"switch", "ptr @FUNCTION(i64 %n) presplitcoroutine", "BEGIN", "SUSPEND NAME",
		"%final = call i8 @llvm.coro.suspend(token none, i1 true)\n  br label %out\nout:\n  END"},
	{"retcon", "{ ptr, i64 } @FUNCTION(ptr %buffer, i64 %n) presplitcoroutine",
		"%id = call token @llvm.coro.id.retcon(i32 64, i32 8, ptr %buffer, ptr @prototype, ptr @allocate, ptr @release)\n" +
			"  %handle = call ptr @llvm.coro.begin(token %id, ptr null)",
		"%NAME.stop = call i1 (...) @llvm.coro.suspend.retcon.i1(i64 %n)" + stopOrGoOn,
		"call void @llvm.coro.end(ptr null, i1 false, token none)\n  unreachable"},
}

// randomModule prints, for each seed, one hash for each form.
func randomModule(firstSeed, count uint64) string {
	var globals, functions, main strings.Builder
	for seed := firstSeed; seed < firstSeed+count; seed++ {
		code := strings.ReplaceAll(randomBody(seed), "@escaped", fmt.Sprint("@escaped", seed, "."))
		for n, form := range randomForms {
			function := fmt.Sprint(form.name, seed)
			fmt.Fprintf(&functions, "define %s {\n", strings.Replace(form.header, "FUNCTION", function, 1))
			for line := range strings.Lines(strings.NewReplacer("BORN", form.born, "LAST", form.last).Replace(code)) {
				switch word, name, _ := strings.Cut(strings.TrimSpace(line), " "); {
				case word == "PAUSE":
					functions.WriteString(strings.ReplaceAll(form.pause, "NAME", name) + "\n")
				case word != "GLOBAL":
					functions.WriteString(line)
				case n == 0:
					globals.WriteString(name + " = global ptr null\n")
				}
			}
			functions.WriteString("}\n")
			fmt.Fprintf(&main, "  call void @check(ptr @run.%s, ptr @%s)\n", form.name, function)
		}
	}
	return randomRuntime + globals.String() + functions.String() + "define i32 @main() {\n" + main.String() + "  ret i32 0\n}\n"
}

func TestRandomCoroutinesComputeWhatTheirPlainTwinsDo(t *testing.T) {
	const perModule = 25
	first, count := seeds.Span(2 * perModule)
	for n := range (count + perModule - 1) / perModule {
		passes := [...]string{"coro", "mem2reg,simplifycfg,coro"}[n%2]
		lowered := text.String(lower(t, randomModule(first+n*perModule, perModule), passes))
		hashes := strings.Fields(string(testenv.Run(t, []byte(lowered), "lli-22", "-O0")))
		if len(hashes) != perModule*len(randomForms) {
			t.Fatalf("module %d printed %d hashes", n, len(hashes))
		}
		for i, hash := range hashes {
			if form := i % len(randomForms); hash != hashes[i-form] {
				seed := first + n*perModule + uint64(i/len(randomForms))
				t.Fatalf("seed %d differs as %s after %s:\n%s", seed, randomForms[form].name, passes, randomBody(seed))
			}
		}
	}
}
