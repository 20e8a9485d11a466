package coro_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro"
	"github.com/tenon/tenon/internal/testenv"
)

// builtProgram builds:
//
//	gen count(n):   try { i = 0; do { yield i } while (++i < n) } finally { show(-1) }
//	gen squares(n): g = count(n); try { while g.next() { yield g.value * g.value } } finally { destroy g }
//	main:           drains squares(3) and asks twice more, then drops squares(9) after two values
func builtProgram(version int) *ir.Module {
	m := ir.NewModule()
	m.Dialect = ir.DialectOf(version)
	number := func(n int64) ir.Value { return m.Int(ir.I32, n) }
	printf := m.AddFunction("printf", m.FunctionType(ir.I32, []ir.Type{m.PointerType(0)}, true))
	format := m.AddVariable("format", m.Bytes("%d \x00")).Value()
	show := func(b *ir.Builder, v ir.Value) { b.Call(printf, format, b.Cast(ir.OpZExt, v, ir.I32)) }
	each := func(b *ir.Builder, h coro.Handle, body func(ir.Value)) {
		test, more, done := b.F.NewBlock("test"), b.F.NewBlock("more"), b.F.NewBlock("done")
		b.Br(test)
		b.MoveToEnd(test)
		b.CondBr(h.Next(b), more, done)
		b.MoveToEnd(more)
		body(h.Yielded(b))
		b.Br(test)
		b.MoveToEnd(done)
	}

	count := coro.NewGenerator(m, "count", ir.I32, ir.I32)
	count.Scope(func() {
		i, loop, done := count.Alloca(ir.I32, 0), count.F.NewBlock("loop"), count.F.NewBlock("done")
		count.Store(number(0), i, 0)
		count.Br(loop)
		count.MoveToEnd(loop)
		count.Yield(count.Load(ir.I32, i, 0))
		next := count.Binary(ir.OpAdd, count.Load(ir.I32, i, 0), number(1))
		count.Store(next, i, 0)
		count.CondBr(count.Compare(ir.SLT, next, ir.Arg(0)), loop, done)
		count.MoveToEnd(done)
		count.Return()
	}, func() { show(count.Builder, number(-1)) })

	squares := coro.NewGenerator(m, "squares", ir.I32, ir.I32)
	inner := count.Start(squares.Builder, ir.Arg(0))
	squares.Scope(func() {
		each(squares.Builder, inner, func(v ir.Value) { squares.Yield(squares.Binary(ir.OpMul, v, v)) })
	}, func() { inner.Destroy(squares.Builder) })
	squares.Return()

	eager := coro.NewBuilder(m.AddFunction("eager", m.FunctionType(m.PointerType(0), nil, false)), coro.BuilderOptions{Eager: true, Promise: ir.I32})
	eager.Store(number(70), eager.Promise(), 0)
	eager.Await(func() { show(eager.Builder, eager.Handle().Yielded(eager.Builder)) })
	show(eager.Builder, number(72))
	eager.Return()

	main := m.AddFunction("main", m.FunctionType(ir.I32, nil, false))
	b := main.BuildAt(main.End(main.NewBlock("entry")))
	drained := squares.Start(b, number(3))
	each(b, drained, func(v ir.Value) { show(b, v) })
	show(b, drained.Next(b))
	drained.Destroy(b)
	dropped := squares.Start(b, number(9))
	for range 2 {
		dropped.Resume(b)
		show(b, dropped.Yielded(b))
	}
	dropped.Destroy(b)
	task := eager.Start(b)
	show(b, number(71))
	task.Resume(b)
	show(b, task.Done(b))
	task.Destroy(b)
	b.Ret(number(0))
	return m
}

const builtProgramPrints = "0 1 4 -1 0 0 1 -1 70 71 72 1 "

func runBuiltProgram(t *testing.T, m *ir.Module, version int, level string) {
	t.Helper()
	program := t.TempDir() + "/program"
	testenv.Run(t, []byte(text.String(m)), "clang-"+strconv.Itoa(version), level, "-w", "-x", "ir", "-", "-o", program)
	if got := string(testenv.Run(t, nil, program)); got != builtProgramPrints {
		t.Errorf("printed %q, want %q", got, builtProgramPrints)
	}
}

func TestBuilderWritesWhatLLVMLowers(t *testing.T) {
	for _, version := range []int{16, 19, 22} {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(fmt.Sprint(version, level), func(t *testing.T) { runBuiltProgram(t, builtProgram(version), version, level) })
		}
	}
}

func TestBuilderWritesWhatTenonLowers(t *testing.T) {
	for _, version := range []int{16, 22} {
		t.Run(strconv.Itoa(version), func(t *testing.T) {
			m := builtProgram(version)
			if _, err := tenon.Opt(m, "coro", tenon.OptOptions{}); err != nil {
				t.Fatal(err)
			}
			runBuiltProgram(t, m, version, "-O0")
		})
	}
}

func TestBuilderNamesMisuse(t *testing.T) {
	m := ir.NewModule()
	for want, misuse := range map[string]func(){
		"coro: @plain must return ptr and have no body to become a coroutine": func() {
			coro.NewBuilder(m.AddFunction("plain", m.FunctionType(ir.Void, nil, false)), coro.BuilderOptions{})
		},
		"coro: @words yields a value that does not have the type of its promise": func() {
			coro.NewGenerator(m, "words", ir.I64).Yield(m.Bool(true))
		},
	} {
		func() {
			defer func() {
				if got := recover(); got != want {
					t.Errorf("panic = %v, want %s", got, want)
				}
			}()
			misuse()
		}()
	}
}
