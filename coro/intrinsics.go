package coro

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// An intrinsic is one of the llvm.coro.* functions.
type intrinsic uint8

const (
	notCoro intrinsic = iota
	coroID
	coroIDRetcon
	coroIDRetconOnce
	coroIDAsync
	coroAlloc
	coroBegin
	coroBeginCustom
	coroFree
	coroEnd
	coroEndAsync
	coroEndResults
	coroFrame
	coroIsInRamp
	coroSize
	coroAlign
	coroSave
	coroSuspend
	coroSuspendRetcon
	coroSuspendAsync
	coroAwaitVoid
	coroAwaitBool
	coroAwaitHandle
	coroAllocaAlloc
	coroAllocaGet
	coroAllocaFree
	coroAsyncResume
	coroAsyncSizeReplace
	coroPrepareRetcon
	coroPrepareAsync
	coroResume
	coroDestroy
	coroDone
	coroPromise
	coroNoop
	coroSubfnAddr

	numIntrinsics
)

// intrinsics gives each one's result, then its arguments: v void, p pointer, t token, b i1, i any
// integer, c a constant integer, ? anything. After "*" anything more may follow.
var intrinsics = [numIntrinsics]struct {
	name, signature string
	throws          bool
}{
	coroID: {name: "id", signature: "tcppp"}, coroIDRetcon: {name: "id.retcon", signature: "tccpppp"},
	coroIDRetconOnce: {name: "id.retcon.once", signature: "tccpppp"}, coroIDAsync: {name: "id.async", signature: "tcccp"},
	coroAlloc: {name: "alloc", signature: "bt"}, coroBegin: {name: "begin", signature: "ptp"},
	coroBeginCustom: {name: "begin.custom.abi", signature: "ptpc"}, coroFree: {name: "free", signature: "ptp"},
	coroEnd: {name: "end", signature: "?pc*"}, coroEndAsync: {name: "end.async", signature: "?pc*"},
	coroEndResults: {name: "end.results", signature: "t*"}, coroFrame: {name: "frame", signature: "p"},
	coroIsInRamp: {name: "is_in_ramp", signature: "b"}, coroSize: {name: "size", signature: "i"},
	coroAlign: {name: "align", signature: "i"}, coroSave: {name: "save", signature: "tp"},
	coroSuspend: {name: "suspend", signature: "itc"}, coroSuspendRetcon: {name: "suspend.retcon", signature: "?*"},
	coroSuspendAsync: {name: "suspend.async", signature: "?cppp*"},
	coroAwaitVoid:    {"await.suspend.void", "vppp", true}, coroAwaitBool: {"await.suspend.bool", "bppp", true},
	coroAwaitHandle: {"await.suspend.handle", "vppp", true},
	coroAllocaAlloc: {name: "alloca.alloc", signature: "tic"}, coroAllocaGet: {name: "alloca.get", signature: "pt"},
	coroAllocaFree: {name: "alloca.free", signature: "vt"}, coroAsyncResume: {name: "async.resume", signature: "p"},
	coroAsyncSizeReplace: {name: "async.size.replace", signature: "vpp"},
	coroPrepareRetcon:    {name: "prepare.retcon", signature: "pp"}, coroPrepareAsync: {name: "prepare.async", signature: "pp"},
	coroResume: {"resume", "vp", true}, coroDestroy: {"destroy", "vp", true}, coroDone: {name: "done", signature: "bp"},
	coroPromise: {name: "promise", signature: "ppcc"}, coroNoop: {name: "noop", signature: "p"},
	coroSubfnAddr: {name: "subfn.addr", signature: "ppc"},
}

func (k intrinsic) String() string { return "llvm.coro." + intrinsics[k].name }

func (k intrinsic) isID() bool      { return k >= coroID && k <= coroIDAsync }
func (k intrinsic) isSuspend() bool { return k >= coroSuspend && k <= coroSuspendAsync }
func (k intrinsic) isEnd() bool     { return k == coroEnd || k == coroEndAsync }

func intrinsicOf(f *ir.Function) intrinsic {
	if name, ok := strings.CutPrefix(f.IntrinsicName(), "coro."); ok {
		for k := notCoro + 1; k < numIntrinsics; k++ {
			if intrinsics[k].name == name {
				return k
			}
		}
	}
	return notCoro
}

// declarations finds the coroutine intrinsics that a module had when it was made, by the index of their address.
type declarations []intrinsic

// declarationsOf returns nil for a module that has none.
func declarationsOf(m *ir.Module) declarations {
	var table declarations
	for _, f := range m.Functions() {
		if k := intrinsicOf(f); k != notCoro {
			if table == nil {
				table = make(declarations, m.NumConsts())
			}
			table[f.Value().Index()] = k
		}
	}
	return table
}

// called returns the intrinsic that an instruction calls.
func (d declarations) called(f *ir.Function, i ir.Inst) intrinsic {
	if !f.Op(i).IsCall() {
		return notCoro
	}
	return d.at(f.Callee(i))
}

// at returns the intrinsic that has an address.
func (d declarations) at(v ir.Value) intrinsic {
	if v.IsConst() && v.Index() < len(d) {
		return d[v.Index()]
	}
	return notCoro
}

// A call is a use of a coroutine intrinsic.
type call struct {
	inst ir.Inst
	kind intrinsic
}

// callsIn returns a function's calls of coroutine intrinsics, in order, once it has checked their form.
func (d declarations) callsIn(f *ir.Function) ([]call, error) {
	if !f.MayUse(func(v ir.Value) bool { return d.at(v) != notCoro }) {
		return nil, nil
	}
	var calls []call
	for i := range f.AllInsts() {
		if k := d.called(f, i); k != notCoro {
			if !fitsSignature(f, i, intrinsics[k].signature) {
				return nil, malformed(f, i, "%v has the wrong type, or an argument that must be a constant is not", k)
			}
			if f.Op(i) != ir.OpCall && !intrinsics[k].throws {
				return nil, malformed(f, i, "%v cannot be invoked", k)
			}
			calls = append(calls, call{i, k})
		}
	}
	return calls, nil
}

func fitsSignature(f *ir.Function, i ir.Inst, signature string) bool {
	m := f.Module
	letters, open := strings.CutSuffix(signature, "*")
	args := f.Args(i)
	if len(args) < len(letters)-1 || len(args) > len(letters)-1 && !open {
		return false
	}
	for n, letter := range []byte(letters) {
		v := i.Value()
		if n > 0 {
			v = args[n-1]
		}
		t := f.TypeOf(v)
		_, isConstant := m.UintValue(v)
		if !(letter == '?' || letter == 'v' && t == ir.Void || letter == 'p' && m.IsPointer(t) || letter == 't' && t == ir.Token ||
			letter == 'b' && t == ir.I1 || letter == 'i' && m.IsInt(t) || letter == 'c' && isConstant) {
			return false
		}
	}
	return true
}

// constantArg returns an argument that the signature says is a constant.
func constantArg(f *ir.Function, i ir.Inst, n int) uint64 {
	value, _ := f.Module.UintValue(f.Args(i)[n])
	return value
}

// functionArg returns the function that an argument names, or nil.
func functionArg(f *ir.Function, i ir.Inst, n int) *ir.Function {
	return f.Module.FunctionOf(f.Module.StripConstCasts(f.Args(i)[n]))
}

// The arguments of the intrinsics that have several.
const (
	idAlign, idPromise, idFunction, idResumers = 0, 1, 2, 3

	retconSize, retconAlign, retconBuffer, retconPrototype, retconAllocate, retconRelease = 0, 1, 2, 3, 4, 5

	asyncHeaderSize, asyncAlign, asyncContext, asyncPointer = 0, 1, 2, 3

	suspendContext, suspendResume, suspendProjection, suspendCallee = 0, 1, 2, 3

	endUnwinds, endResults, endCallee = 1, 2, 2
)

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
		if c.kind.isSuspend() || c.kind.isEnd() {
			return true
		}
	}
	return isMarkedPresplit(f)
}
