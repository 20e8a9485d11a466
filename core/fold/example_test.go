package fold_test

import (
	"fmt"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

func ExampleOp() {
	m := ir.NewModule()
	hundred := m.Int(ir.I8, 100)
	fmt.Println(m.IntValue(fold.Op(m, &ir.Info{Op: ir.OpAdd, Type: ir.I8}, hundred, hundred)))
	fmt.Println(fold.Op(m, &ir.Info{Op: ir.OpAdd, Flags: ir.NSW, Type: ir.I8}, hundred, hundred) == m.Poison(ir.I8))
	// Output:
	// -56 true
	// true
}
