package irgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Program is random functions that call one another, and a main that prints what they return. It
// is hard on a register allocator: any block may go to any other, and many variables of mixed types live
// across calls, exceptions, divisions and shifts. The variables are allocas, for mem2reg to promote.
// It has no undefined behaviour, and prints the same on every target. It needs the C++ library.
type Program []*function

const (
	// fuel is how many times one call from main may go back in a function or call another.
	fuel = 300
	// memoryBytes is the size of the memory that indices reach, and memoryRoom leaves room for an offset and an access beyond.
	memoryBytes, memoryRoom = 256, 384
)

var conventions = []string{"", "", "", "fastcc", "tailcc"}

// NewProgram returns a program of some functions.
func NewProgram(random *rand.Rand, functions int) Program { return newProgram(random, functions, true) }

// NewProgramThatNeverThrows is NewProgram for a target with no exceptions. It still has invokes and landing pads.
func NewProgramThatNeverThrows(random *rand.Rand, functions int) Program {
	return newProgram(random, functions, false)
}

func newProgram(random *rand.Rand, functions int, throws bool) (p Program) {
	for n := range functions {
		f := &function{name: fmt.Sprint("@f", n), convention: pick(random, conventions...), callees: slices.Clone(p), throws: throws}
		f.random = random
		for range 1 + random.IntN(4) {
			f.types = append(f.types, pick(random, valueTypes...))
		}
		f.result = pick(random, f.types...)
		for range pick(random, 0, 1, 2, 3, 5, 9, 20) {
			f.params = append(f.params, pick(random, f.types...))
		}
		f.write()
		p = append(p, f)
	}
	return p
}

// Text returns a module that defines some functions and declares the others. Number len(p) is main.
func (p Program) Text(defines func(n int) bool) string {
	var b strings.Builder
	b.WriteString(prelude)
	for n, f := range p {
		if defines(n) {
			b.WriteString(f.text.String())
		} else {
			fmt.Fprintf(&b, "declare %s %s %s(%s)\n", f.convention, f.result, f.name, strings.Join(f.params, ", "))
		}
	}
	if !defines(len(p)) {
		return b.String()
	}
	main := &function{expressions: expressions{random: rand.New(rand.NewPCG(0, 0))}}
	main.line("define i32 @main() personality ptr @__gxx_personality_v0 {")
	for _, f := range slices.Concat(p, p, p) {
		var args []string
		for _, t := range f.params {
			args = append(args, t+" "+main.constant(t))
		}
		main.line("store i32 %d, ptr @fuel", fuel)
		normal, pad, next := main.label(), main.label(), main.label()
		result := main.value("invoke %s %s %s(%s) to label %%%s unwind label %%%s", f.convention, f.result, f.name, strings.Join(args, ", "), normal, pad)
		main.catch(pad, next)
		main.line("%s:", normal)
		main.line("call i32 (ptr, ...) @printf(ptr @format, i64 %s)\nbr label %%%s\n%[2]s:", main.digest(f.result, result), next)
	}
	return b.String() + main.text.String() + "ret i32 0\n}\n"
}

var prelude = fmt.Sprintf(`@format = private constant [5 x i8] c"%%lx\0A\00"
@fuel = weak global i32 0
@memory = weak global [%d x i8] zeroinitializer
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
`, memoryRoom)

type function struct {
	expressions
	name, convention, result string
	params                   []string
	callees                  Program
	blocks                   int
	throws                   bool
	tables                   strings.Builder
}

func (f *function) write() {
	var params []string
	for n, t := range f.params {
		params = append(params, fmt.Sprintf("%s %%p%d", t, n))
	}
	f.line("define %s %s %s(%s) personality ptr @__gxx_personality_v0 {", f.convention, f.result, f.name, strings.Join(params, ", "))
	f.line("%%local = alloca [%d x i8], align %d", memoryRoom, pick(f.random, 1, 8, 16, 16, 64))
	f.line("call void @llvm.memset.p0.i64(ptr %%local, i8 %d, i64 %d, i1 false)", f.random.IntN(100), memoryRoom)
	f.variables = append(slices.Clone(f.params), "i64")
	for range pick(f.random, 1, 4, 8, 14, 30, 60) {
		f.variables = append(f.variables, pick(f.random, f.types...))
	}
	for n, t := range f.variables {
		first := fmt.Sprintf("%%p%d", n)
		if n >= len(f.params) {
			first = f.constant(t)
		}
		f.line("%%v%d = alloca %s\nstore %[2]s %s, ptr %%v%[1]d", n, t, first)
	}
	f.line("%%pointer = alloca ptr\nstore ptr %%local, ptr %%pointer\nbr label %%b0")
	f.blocks = 1 + f.random.IntN(pick(f.random, 3, 10, 30))
	forward := f.random.IntN(5)
	for n := range f.blocks {
		f.line("b%d:", n)
		for range f.random.IntN(5) {
			f.statement(n)
		}
		f.terminator(n, forward)
	}
	f.line("b%d:", f.blocks)
	sum := "0"
	for n, t := range f.variables {
		if f.random.IntN(8) > 0 {
			sum = f.value("add i64 %s, %s", f.value("mul i64 %s, 31", sum), f.digest(t, f.value("load %s, ptr %%v%d", t, n)))
		}
	}
	f.line("ret %s %s\n}\n%s", f.result, f.fromWord(f.result, sum), &f.tables)
}

func (f *function) statement(block int) {
	n := f.random.IntN(len(f.variables))
	t := f.variables[n]
	switch kind := f.random.IntN(16); {
	case kind < 2 && isInteger(t):
		address, operand := f.address(), f.expression(t, 1)
		old := f.value("load %s, ptr %s, align 1", t, address)
		f.line("store %s %s, ptr %s, align 1", t, f.value("%s %s %s, %s", pick(f.random, "add", "sub", "and", "or", "xor"), t, old, operand), address)
	case kind < 4 && isInteger(t):
		f.line("store %s %s, ptr %s, align 1", t, f.expression(t, 2), f.address())
	case kind == 4:
		f.line("store ptr %s, ptr %%pointer", f.value("select i1 %s, ptr %%local, ptr @memory", f.condition(1)))
	case kind == 5 && f.random.IntN(8) == 0:
		saved, size := f.value("call ptr @llvm.stacksave()"), f.value("or i64 %s, 64", f.value("and i64 %s, 8191", f.expression("i64", 1)))
		room := f.value("alloca i8, i64 %s, align 32", size)
		f.line("store volatile %s %s, ptr %s, align 32", t, f.expression(t, 1), room)
		f.line("store %s %s, ptr %%v%d\ncall void @llvm.stackrestore(ptr %s)", t, f.value("load volatile %s, ptr %s, align 32", t, room), n, saved)
	case kind == 6 && f.throws && f.random.IntN(4) == 0:
		throw, next := f.label(), f.label()
		f.line("br i1 %s, label %%%s, label %%%s\n%[2]s:", f.value("icmp eq i64 %s, 3", f.value("and i64 %s, 7", f.expression("i64", 1))), throw, next)
		f.line("call void @__cxa_throw(ptr %s, ptr @_ZTIi, ptr null)\nunreachable\n%s:", f.value("call ptr @__cxa_allocate_exception(i64 4)"), next)
	case kind >= 13 && len(f.callees) > 0:
		f.call(block, n)
	default:
		f.line("store %s %s, ptr %%v%d", t, f.expression(t, f.random.IntN(4)), n)
	}
}

// spend leaves the function when there is no fuel.
func (f *function) spend() {
	left, next := f.value("sub i32 %s, 1", f.value("load i32, ptr @fuel")), f.label()
	f.line("store i32 %s, ptr @fuel", left)
	f.line("br i1 %s, label %%b%d, label %%%s\n%[3]s:", f.value("icmp slt i32 %s, 0", left), f.blocks, next)
}

func (f *function) callOf(callee *function) string {
	f.spend()
	var args []string
	for _, t := range callee.params {
		args = append(args, t+" "+f.expression(t, f.random.IntN(2)))
	}
	address := callee.name
	if f.random.IntN(4) == 0 {
		f.line("store volatile ptr %s, ptr %%local, align 1", address)
		address = f.value("load volatile ptr, ptr %%local, align 1")
		f.line("store i64 0, ptr %%local, align 1")
	}
	return fmt.Sprintf("%s %s %s(%s)", callee.convention, callee.result, address, strings.Join(args, ", "))
}

func (f *function) call(block, variable int) {
	callee, t := pick(f.random, f.callees...), f.variables[variable]
	var result string
	if call := f.callOf(callee); f.random.IntN(2) == 0 {
		result = f.value("call %s", call)
	} else {
		normal, pad := f.label(), f.label()
		result = f.value("invoke %s to label %%%s unwind label %%%s", call, normal, pad)
		f.catch(pad, fmt.Sprint("b", min(f.blocks, block+1+f.random.IntN(3))))
		f.line("%s:", normal)
	}
	if callee.result != t {
		result = f.fromWord(t, f.digest(callee.result, result))
	}
	f.line("store %s %s, ptr %%v%d", t, result, variable)
}

func (f *function) catch(pad, next string) {
	f.line("%s:", pad)
	exception := f.value("extractvalue {ptr, i32} %s, 0", f.value("landingpad {ptr, i32} catch ptr null"))
	f.line("call ptr @__cxa_begin_catch(ptr %s)\ncall void @__cxa_end_catch()\nbr label %%%s", exception, next)
}

// terminator ends a block. forward, out of 4, is how often an edge goes to one of the next few.
func (f *function) terminator(block, forward int) {
	kind := f.random.IntN(12)
	if kind == 0 && len(f.callees) > 0 {
		// LLVM 22 gets some tail calls wrong whose callee pops stack arguments, so it could not judge those.
		if callee := pick(f.random, f.callees...); callee.result == f.result && callee.convention == f.convention && f.convention != "tailcc" {
			f.line("ret %s %s", f.result, f.value("tail call %s", f.callOf(callee)))
			return
		}
	}
	successors := make([]int, 1+f.random.IntN(2))
	if kind >= 9 {
		successors = make([]int, 1+f.random.IntN(9))
	}
	var labels []string
	for n := range successors {
		if successors[n] = f.random.IntN(f.blocks); f.random.IntN(4) < forward {
			successors[n] = min(f.blocks, block+1+f.random.IntN(3))
		}
		labels = append(labels, fmt.Sprintf("label %%b%d", successors[n]))
	}
	if slices.Min(successors) <= block {
		f.spend()
	}
	switch {
	case kind == 9 || kind == 10:
		f.writeSwitch(labels)
	case kind == 11:
		var addresses []string
		for _, to := range successors {
			addresses = append(addresses, fmt.Sprintf("ptr blockaddress(%s, %%b%d)", f.name, to))
		}
		table := fmt.Sprint(f.name, ".", block)
		fmt.Fprintf(&f.tables, "%s = private constant [%d x ptr] [%s]\n", table, len(labels), strings.Join(addresses, ", "))
		entry := f.value("getelementptr ptr, ptr %s, i64 %s", table, f.value("urem i64 %s, %d", f.expression("i64", 1), len(labels)))
		f.line("indirectbr ptr %s, [%s]", f.value("load ptr, ptr %s", entry), strings.Join(labels, ", "))
	case len(labels) == 1:
		f.line("br %s", labels[0])
	default:
		f.line("br i1 %s, %s", f.condition(2), strings.Join(labels, ", "))
	}
}

func (f *function) writeSwitch(labels []string) {
	t, count := pick(f.random, "i16", "i32", "i64"), pick(f.random, 2, 5, 12, 40)
	stride, first := pick(f.random, 1, 1, 1, 3, 701), pick(f.random, 0, 0, 2, -5, 1000)
	var cases []string
	for n := range count {
		if f.random.IntN(5) > 0 {
			cases = append(cases, fmt.Sprintf("%s %d, %s", t, first+n*stride, pick(f.random, labels...)))
		}
	}
	choice := f.value("mul %s %s, %d", t, f.value("urem %s %s, %d", t, f.expression(t, 1), count+2), stride)
	f.line("switch %s %s, %s [%s]", t, f.value("add %s %s, %d", t, choice, first-stride), labels[0], strings.Join(cases, " "))
}
