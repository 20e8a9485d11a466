package cabi_test

import (
	"fmt"

	"github.com/tenon/tenon/core/cabi"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// The function that this builds is "int rest(int n) { return div(n, 5).rem; }".
func Example() {
	m := ir.NewModule()
	if err := m.SetTarget("x86_64-linux-gnu"); err != nil {
		panic(err)
	}
	c, err := cabi.For(m)
	if err != nil {
		panic(err)
	}
	divT := cabi.Struct(cabi.Int, cabi.Int)
	div := c.Declare("div", cabi.Func(divT, cabi.Int, cabi.Int))

	rest := c.Declare("rest", cabi.Func(cabi.Int, cabi.Int))
	b, params := rest.Define()
	result := div.Call(b, params[0], m.Int(ir.I32, 5))
	rest.Return(b, b.Load(ir.I32, c.Field(b, divT, result, 1), 0))
	fmt.Print(text.String(m))
	// Output:
	// target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
	// target triple = "x86_64-linux-gnu"
	//
	// declare i64 @div(i32, i32)
	//
	// define i32 @rest(i32 %0) {
	// entry:
	//   %1 = alloca [8 x i8], align 8
	//   %2 = call i64 @div(i32 %0, i32 5)
	//   store i64 %2, ptr %1, align 8
	//   %3 = getelementptr inbounds i8, ptr %1, i64 4
	//   %4 = load i32, ptr %3, align 4
	//   ret i32 %4
	// }
}
