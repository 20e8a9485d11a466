package transform

import "github.com/tenon/tenon/core/ir"

// ClearTailCalls takes back the promise of each call marked tail, that it uses none of the function's stack.
func ClearTailCalls(f *ir.Function) {
	for i := range f.AllInsts() {
		if f.Op(i) == ir.OpCall {
			f.Info(i).Flags &^= ir.Tail
		}
	}
}
