package coro

import (
	"fmt"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
)

// abiOf gives the ABI that each llvm.coro.id* chooses.
var abiOf = map[ir.IntrinsicID]ABI{ir.IntrCoroId: Switch, ir.IntrCoroIdRetcon: Retcon, ir.IntrCoroIdRetconOnce: RetconOnce, ir.IntrCoroIdAsync: Async}

func isID(k ir.IntrinsicID) bool { return k != ir.NotIntrinsic && abiOf[k] != "" }

func isSuspend(k ir.IntrinsicID) bool {
	return k == ir.IntrCoroSuspend || k == ir.IntrCoroSuspendRetcon || k == ir.IntrCoroSuspendAsync
}

func isEnd(k ir.IntrinsicID) bool { return k == ir.IntrCoroEnd || k == ir.IntrCoroEndAsync }

func isAwait(k ir.IntrinsicID) bool {
	return k == ir.IntrCoroAwaitSuspendVoid || k == ir.IntrCoroAwaitSuspendBool || k == ir.IntrCoroAwaitSuspendHandle
}

func isCoro(k ir.IntrinsicID) bool { return k != ir.NotIntrinsic && k.In(ir.FamilyCoro) }

// A call is a use of a coroutine intrinsic.
type call struct {
	inst ir.Inst
	kind ir.IntrinsicID
}

// The arguments of the intrinsics that have several.
const (
	idAlign, idPromise, idFunction, idResumers = 0, 1, 2, 3

	retconSize, retconAlign, retconBuffer, retconPrototype, retconAllocate, retconRelease = 0, 1, 2, 3, 4, 5

	asyncHeaderSize, asyncAlign, asyncContext, asyncPointer = 0, 1, 2, 3

	suspendContext, suspendResume, suspendProjection, suspendCallee = 0, 1, 2, 3

	awaitWrapper = 2

	endUnwinds, endResults, endCallee = 1, 2, 2
)

// constantArgs lists the arguments that lowering needs to be constants, although LLVM's verifier does not.
var constantArgs = map[ir.IntrinsicID][]int{
	ir.IntrCoroId: {idAlign}, ir.IntrCoroIdRetcon: {retconSize, retconAlign}, ir.IntrCoroIdRetconOnce: {retconSize, retconAlign},
	ir.IntrCoroIdAsync: {asyncHeaderSize, asyncAlign, asyncContext}, ir.IntrCoroEnd: {endUnwinds}, ir.IntrCoroEndAsync: {endUnwinds},
	ir.IntrCoroSuspend: {1}, ir.IntrCoroSuspendAsync: {suspendContext}, ir.IntrCoroAllocaAlloc: {1}, ir.IntrCoroPromise: {1, 2},
	ir.IntrCoroSubfnAddr: {1},
}

// declaredIntrinsics returns the indexes of the addresses of a module's coroutine intrinsics, or nil if
// it has none, and of those that have the right type.
func declaredIntrinsics(m *ir.Module) (declared, wellTyped bitset.Set) {
	for _, f := range m.Functions() {
		if f.IsIntrinsic() && isCoro(f.IntrinsicID()) {
			declared.Grow(m.NumConsts())
			wellTyped.Grow(m.NumConsts())
			declared.Add(f.Value().Index())
			if _, ok := m.MatchIntrinsic(f.IntrinsicID(), f.ValueType); ok {
				wellTyped.Add(f.Value().Index())
			}
		}
	}
	return declared, wellTyped
}

// coroutineCalls returns a function's calls of coroutine intrinsics, in order, once it has checked their form.
func coroutineCalls(f *ir.Function, declared, wellTyped bitset.Set) ([]call, error) {
	m := f.Module
	if !f.MayUse(func(v ir.Value) bool { return v.IsConst() && declared.Has(v.Index()) }) {
		return nil, nil
	}
	var calls []call
	for i := range f.AllInsts() {
		k := f.CalledIntrinsic(i)
		if !isCoro(k) {
			continue
		}
		if !wellTyped.Has(f.Callee(i).Index()) || f.Info(i).Elem != f.CalledFunction(i).ValueType {
			return nil, malformed(f, i, "%v has the wrong type", k)
		}
		for _, n := range constantArgs[k] {
			if _, constant := m.UintValue(f.Args(i)[n]); !constant {
				return nil, malformed(f, i, "argument %d of %v must be a constant", n+1, k)
			}
		}
		if f.Op(i) != ir.OpCall && !isAwait(k) && k != ir.IntrCoroResume && k != ir.IntrCoroDestroy {
			return nil, malformed(f, i, "%v cannot be invoked", k)
		}
		calls = append(calls, call{i, k})
	}
	return calls, nil
}

// constantArg returns an argument of constantArgs.
func constantArg(f *ir.Function, i ir.Inst, n int) uint64 {
	value, _ := f.Module.UintValue(f.Args(i)[n])
	return value
}

// functionArg returns the function that an argument names, or nil.
func functionArg(f *ir.Function, i ir.Inst, n int) *ir.Function {
	return f.Module.FunctionOf(f.Module.StripConstCasts(f.Args(i)[n]))
}

func malformed(f *ir.Function, i ir.Inst, format string, args ...any) error {
	return f.ErrorAt(i, "malformed coroutine: "+fmt.Sprintf(format, args...))
}

func unsupported(f *ir.Function, i ir.Inst, format string, args ...any) error {
	return f.ErrorAt(i, "cannot lower the coroutine: "+fmt.Sprintf(format, args...))
}

// oldPresplitAttr is how LLVM 14 marks a coroutine.
const oldPresplitAttr = "coroutine.presplit"

func isMarkedPresplit(f *ir.Function) bool {
	_, old := f.Module.StringAttr(f.Module.FunctionAttrs(f.Attrs), oldPresplitAttr)
	return old || f.HasAttr(ir.AttrPresplitCoroutine)
}

// isUnsplit reports whether a function with these calls is a coroutine that still has to be split.
func isUnsplit(f *ir.Function, calls []call) bool {
	for _, c := range calls {
		if isSuspend(c.kind) || isEnd(c.kind) {
			return true
		}
	}
	return isMarkedPresplit(f)
}
