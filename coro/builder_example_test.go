package coro_test

import (
	"fmt"
	"log"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
)

// A generator of n and 2n, and a function that returns its first value.
func ExampleNewGenerator() {
	m := ir.NewModule()
	doubling := coro.NewGenerator(m, "doubling", ir.I64, ir.I64)
	n := doubling.Named("n", ir.Arg(0))
	doubling.Yield(n)
	doubling.Yield(doubling.Binary(ir.OpAdd, n, n))
	doubling.Return()

	first := m.AddFunction("first", m.FunctionType(ir.I64, nil, false))
	b := first.BuildAt(first.End(first.NewBlock("entry")))
	handle := doubling.Start(b, m.Int(ir.I64, 21))
	handle.Next(b)
	value := handle.Yielded(b)
	handle.Destroy(b)
	b.Ret(value)

	// The "coro" pass turns this into plain functions, with this frame.
	frames, err := coro.Explain(m, coro.ExplainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, field := range frames[0].Fields {
		fmt.Println(field.Offset, field.Name, field.LiveAcross)
	}
	// Output:
	// 0 resume [0 1 2 3]
	// 8 destroy [0 1 2 3]
	// 16 promise [0 1 2 3]
	// 24 %n [0 1]
	// 32 index [0 1 2 3]
}
