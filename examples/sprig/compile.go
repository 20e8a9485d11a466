package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"text/scanner"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
)

type compiler struct {
	m         *ir.Module
	debug     *ir.DebugBuilder
	intType   ir.MD // i64, as a debugger shows it
	printf    *ir.Function
	format    *ir.Global
	functions map[string]*ir.Function

	// The function at hand.
	b         *ir.Builder
	generator *coro.Builder // nil in a fn
	scope     ir.MD
	variables []variable    // the innermost last
	running   []coro.Handle // of the for loops around this point, in a fn
}

type variable struct {
	name string
	slot ir.Value
}

// build turns a program into a module. It names no target, so it can be compiled for any.
// Its generators are coroutines that are not lowered yet.
func build(filename, source string) (m *ir.Module, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			d, ok := failure.(*diag.Diagnostic)
			if !ok {
				panic(failure)
			}
			m, err = nil, d
		}
	}()
	m = ir.NewModule()
	m.SourceFilename = filename
	c := &compiler{m: m, functions: map[string]*ir.Function{}}
	c.debug = m.NewDebugBuilder(ir.DebugUnit{File: filepath.Base(filename), Directory: filepath.Dir(filename), Producer: "sprig"})
	c.intType = c.debug.BasicType("int", ir.I64, ir.EncodingSigned)
	c.printf = m.AddFunction("printf", m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, true))
	c.format = m.AddString("format", "%lld\n")

	program := parse(filename, source)
	for _, n := range program {
		c.declare(n)
	}
	for _, n := range program {
		c.define(n)
	}
	c.entryPoint(scanner.Position{Filename: filename})
	return m, nil
}

func (c *compiler) declare(n *node) {
	if c.functions[n.name] != nil {
		fail(n.at, n.name+" is defined twice")
	}
	result := ir.I64
	if n.kind == "gen" {
		result = ir.Ptr // the handle
	}
	f := c.m.AddFunction("sprig."+n.name, c.m.FunctionType(result, slices.Repeat([]ir.Type{ir.I64}, len(n.args)), false))
	f.Linkage = ir.Internal
	c.functions[n.name] = f
}

func (c *compiler) define(n *node) {
	f, resultType := c.functions[n.name], c.intType
	if n.kind == "gen" {
		resultType = c.debug.PointerType(0)
	}
	c.scope = c.debug.Function(f, n.name, n.at.Line, c.debug.FunctionType(resultType, slices.Repeat([]ir.MD{c.intType}, len(n.args))...))
	if n.kind == "gen" {
		c.generator = coro.NewBuilder(f, coro.BuilderOptions{Promise: ir.I64})
		c.b = c.generator.Builder
	} else {
		c.generator, c.b = nil, f.Build()
	}
	c.locate(n)
	c.variables = nil
	for i, param := range n.args {
		c.bind(param.name, ir.Arg(i), c.debug.Parameter(c.scope, i, param.name, param.at.Line, c.intType))
	}
	c.statements(n.body)
	c.leave(c.m.Int(ir.I64, 0))
}

// entryPoint adds C's main, which calls the program's and flushes what it printed.
func (c *compiler) entryPoint(at scanner.Position) {
	m := c.m
	b := m.AddFunction("main", m.FunctionType(ir.I32, nil, false)).Build()
	c.b = b
	status := c.call(&node{name: "main", at: at}, ir.I64)
	b.Call(m.Declare("fflush", m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, false), 0), m.Zero(ir.Ptr))
	b.Ret(b.Convert(status, ir.I32, true))
}

func (c *compiler) locate(n *node) { c.b.SetLocation(c.scope, n.at.Line, n.at.Column) }

// bind makes a variable. It is a stack slot, which mem2reg turns into registers.
func (c *compiler) bind(name string, v ir.Value, described ir.MD) {
	slot := c.b.Named(name, c.b.Local(ir.I64))
	c.b.Declare(described, slot)
	c.b.Store(v, slot, 0)
	c.variables = append(c.variables, variable{name, slot})
}

func (c *compiler) let(n *node, v ir.Value) {
	c.bind(n.name, v, c.debug.Variable(c.scope, n.name, n.at.Line, c.intType))
}

func (c *compiler) slot(n *node) ir.Value {
	for _, v := range slices.Backward(c.variables) {
		if v.name == n.name {
			return v.slot
		}
	}
	fail(n.at, "there is no variable "+n.name)
	return 0
}

// leave ends the function at hand, and frees the generators that it was looping over.
func (c *compiler) leave(result ir.Value) {
	if c.generator != nil {
		c.generator.Return()
		return
	}
	for _, handle := range slices.Backward(c.running) {
		handle.Destroy(c.b)
	}
	c.b.Ret(result)
}

// nested writes a block with a scope of its own, and then goes on at next.
func (c *compiler) nested(n *node, block, next ir.Block, write func()) {
	scope, variables := c.scope, c.variables
	c.scope = c.debug.Block(scope, n.at.Line, n.at.Column)
	c.b.MoveToEnd(block)
	c.locate(n)
	write()
	c.scope, c.variables = scope, variables
	c.locate(n)
	c.b.Br(next)
}

func (c *compiler) statements(list []*node) {
	for _, n := range list {
		c.locate(n)
		c.statement(n)
	}
}

func (c *compiler) statement(n *node) {
	b, f := c.b, c.b.F
	switch n.kind {
	case "let":
		c.let(n, c.expression(n.args[0]))
	case "=":
		b.Store(c.expression(n.args[0]), c.slot(n), 0)
	case "call":
		c.call(n, ir.I64)
	case "print":
		b.Call(c.printf, c.format.Value(), c.expression(n.args[0]))
	case "yield":
		c.generator.Yield(c.expression(n.args[0]))
	case "return":
		var result ir.Value
		if c.generator == nil {
			result = c.expression(n.args[0])
		}
		c.leave(result)
		b.MoveToEnd(f.NewBlock("unreachable"))
	case "if":
		then, otherwise, after := f.NewBlock("then"), f.NewBlock("else"), f.NewBlock("endif")
		b.CondBr(c.condition(n.args[0]), then, otherwise)
		c.nested(n, then, after, func() { c.statements(n.body) })
		c.nested(n, otherwise, after, func() { c.statements(n.rest) })
		b.MoveToEnd(after)
	case "while":
		c.loop(n, func() ir.Value { return c.condition(n.args[0]) }, func() { c.statements(n.body) })
	case "for":
		c.forLoop(n)
	}
}

func (c *compiler) loop(n *node, more func() ir.Value, body func()) {
	b, f := c.b, c.b.F
	test, repeat, after := f.NewBlock("test"), f.NewBlock("loop"), f.NewBlock("endloop")
	b.Br(test)
	b.MoveToEnd(test)
	b.CondBr(more(), repeat, after)
	c.nested(n, repeat, test, body)
	b.MoveToEnd(after)
}

func (c *compiler) forLoop(n *node) {
	if n.args[0].kind != "call" {
		fail(n.args[0].at, "for needs a call of a gen")
	}
	handle := coro.Handle{Value: c.call(n.args[0], ir.Ptr), Promise: ir.I64}
	loop := func() {
		c.loop(n, func() ir.Value { return handle.Next(c.b) }, func() {
			c.let(n, handle.Yielded(c.b))
			c.statements(n.body)
		})
	}
	if c.generator != nil {
		// A gen can also be destroyed while it is suspended in this loop.
		c.generator.Scope(loop, func() { handle.Destroy(c.b) })
		return
	}
	c.running = append(c.running, handle)
	loop()
	c.running = c.running[:len(c.running)-1]
	handle.Destroy(c.b)
}

// call calls a fn if result is i64, and starts a gen if it is ptr.
func (c *compiler) call(n *node, result ir.Type) ir.Value {
	callee := c.functions[n.name]
	switch {
	case callee == nil:
		fail(n.at, "there is no function "+n.name)
	case callee.ResultType() != result:
		fail(n.at, "for takes a gen and any other call a fn, which "+n.name+" is not")
	case callee.NumParams() != len(n.args):
		fail(n.at, fmt.Sprintf("%s takes %d arguments, not %d", n.name, callee.NumParams(), len(n.args)))
	}
	return c.b.Call(callee, c.operands(n)...).Value()
}

func (c *compiler) operands(n *node) (values []ir.Value) {
	for _, arg := range n.args {
		values = append(values, c.expression(arg))
	}
	return values
}

func (c *compiler) condition(n *node) ir.Value {
	return c.b.Compare(ir.NE, c.expression(n), c.m.Int(ir.I64, 0))
}

var (
	arithmetic  = map[string]ir.Opcode{"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpSDiv, "%": ir.OpSRem}
	comparisons = map[string]ir.Predicate{"==": ir.EQ, "!=": ir.NE, "<": ir.SLT, "<=": ir.SLE, ">": ir.SGT, ">=": ir.SGE}
)

func (c *compiler) expression(n *node) ir.Value {
	b := c.b
	switch n.kind {
	case "number":
		return c.m.Int(ir.I64, n.number)
	case "name":
		return b.Load(ir.I64, c.slot(n), 0)
	case "call":
		return c.call(n, ir.I64)
	case "negate":
		return b.Neg(c.expression(n.args[0]))
	}
	values := c.operands(n)
	if predicate, ok := comparisons[n.kind]; ok {
		return b.Convert(b.Compare(predicate, values[0], values[1]), ir.I64, false)
	}
	if n.kind == "/" || n.kind == "%" {
		c.checkDivision(values[0], values[1])
	}
	return b.Binary(arithmetic[n.kind], values[0], values[1])
}

// checkDivision traps where LLVM leaves division undefined: by zero, and of the least integer by -1.
func (c *compiler) checkDivision(dividend, divisor ir.Value) {
	b := c.b
	equals := func(v ir.Value, n int64) ir.Value { return b.Compare(ir.EQ, v, c.m.Int(ir.I64, n)) }
	overflows := b.Binary(ir.OpAnd, equals(dividend, -1<<63), equals(divisor, -1))
	trap, divide := b.F.NewBlock("trap"), b.F.NewBlock("divide")
	b.CondBr(b.Binary(ir.OpOr, equals(divisor, 0), overflows), trap, divide)
	b.MoveToEnd(trap)
	b.CallIntrinsic(ir.IntrTrap, ir.Void)
	b.Unreachable()
	b.MoveToEnd(divide)
}
