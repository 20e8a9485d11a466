package ir_test

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

func show(m *ir.Module) { fmt.Println(strings.TrimSpace(text.String(m))) }

func ExampleBuilder() {
	m := ir.NewModule()
	f := m.AddFunction("abs", m.FunctionType(ir.I32, []ir.Type{ir.I32}, false))
	b := f.Build()
	x := b.Named("x", ir.Arg(0))
	negative := b.Compare(ir.SLT, x, m.Int(ir.I32, 0))
	b.Ret(b.Select(negative, b.WithFlags(ir.NSW, b.Neg(x)), x))
	show(m)
	// Output:
	// define i32 @abs(i32 %x) {
	// entry:
	//   %0 = icmp slt i32 %x, 0
	//   %1 = sub nsw i32 0, %x
	//   %2 = select i1 %0, i32 %1, i32 %x
	//   ret i32 %2
	// }
}

func ExampleFunction_Replace() {
	m, _ := text.ParseString("define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}")
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Op(i) == ir.OpAdd && m.IsZero(f.Operand(i, 1)) {
				f.Replace(i, f.Operand(i, 0))
			}
		}
	}
	show(m)
	// Output:
	// define i32 @f(i32 %x) {
	//   ret i32 %x
	// }
}

func ExampleModule_SetTarget() {
	for _, triple := range []string{"x86_64-linux-gnu", "i686-linux-gnu"} {
		m := ir.NewModule()
		if err := m.SetTarget(triple); err != nil {
			panic(err)
		}
		t := m.StructType(false, ir.I8, ir.Double, ir.Ptr)
		fmt.Println(triple, m.Layout().Size(t), m.Layout().FieldOffset(t, 1))
	}
	// Output:
	// x86_64-linux-gnu 24 8
	// i686-linux-gnu 16 4
}

func ExampleModule_ReplaceGlobal() {
	m, _ := text.ParseString("@old = global i32 1\n@new = global i32 2\n@table = global [1 x ptr] [ptr @old]")
	old := m.Lookup("old")
	m.ReplaceGlobal(old, m.Lookup("new").Value())
	m.RemoveGlobals(func(g *ir.Global) bool { return g == old })
	show(m)
	// Output:
	// @new = global i32 2
	// @table = global [1 x ptr] [ptr @new]
}

func ExampleModule_Clone() {
	m, _ := text.ParseString("@count = global i32 1")
	changed := m.Clone()
	changed.Lookup("count").Init = changed.Int(ir.I32, 2)
	show(m)
	show(changed)
	// Output:
	// @count = global i32 1
	// @count = global i32 2
}

func ExampleDebugBuilder() {
	m := ir.NewModule()
	d := m.NewDebugBuilder(ir.DebugUnit{File: "twice.src"})
	number := d.BasicType("number", ir.Double, ir.EncodingFloat)
	f := m.AddFunction("twice", m.FunctionType(ir.Double, []ir.Type{ir.Double}, false))
	scope := d.Function(f, "twice", 1, d.FunctionType(number, number))
	b := f.Build()
	b.SetLocation(scope, 2, 5)
	b.DebugValue(d.Parameter(scope, 0, "x", 1, number), ir.Arg(0))
	sum := b.Add(ir.Arg(0), ir.Arg(0))
	b.Ret(sum)
	fmt.Println(m.SourcePosition(f.Info(sum.Inst()).Loc), len(verify.Module(m, verify.Options{})), "problems")
	// Output: twice.src:2:5 0 problems
}
