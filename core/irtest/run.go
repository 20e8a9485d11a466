package irtest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// Undefined is what a trace holds for a value that was never set, or was read from a dead object.
const Undefined = -1 << 63

const (
	longestTrace = 120
	longestPause = 5000 // instructions between two events, before a loop counts as endless
)

// Run interprets the @main of a RandomProgram, transformed or not, and returns what it hands to
// @emit, takes from @input and returns, up to some length.
func Run(m *ir.Module) []int64 {
	vm := machine{m: m, input: rand.New(rand.NewPCG(1, 2)), globals: map[ir.Value]*object{}}
	if result := vm.call(m.LookupFunction("main"), nil); !vm.stopped() {
		vm.record(result)
	}
	return vm.trace
}

// SameTrace fails the test unless a module gives a trace. Where that has Undefined, it may give anything.
func SameTrace(t testing.TB, want []int64, m *ir.Module) {
	t.Helper()
	if got := Run(m); !slices.EqualFunc(want, got, func(a, b int64) bool { return a == b || a == Undefined }) {
		t.Fatalf("the trace was\n%v\nand is\n%v\n%s", want, got, text.String(m))
	}
}

// A value is an int64, a pointer, a []any for a struct, or nil if it is undefined.
type pointer struct {
	*object
	field int64
}

type object struct {
	fields map[int64]any // nil while the object is dead
}

type machine struct {
	m       *ir.Module
	input   *rand.Rand
	globals map[ir.Value]*object
	trace   []int64
	pause   int
}

func (vm *machine) stopped() bool { return len(vm.trace) >= longestTrace || vm.pause > longestPause }

func (vm *machine) record(v any) {
	n, ok := v.(int64)
	if !ok {
		n = Undefined
	}
	vm.trace, vm.pause = append(vm.trace, n), 0
}

type frame struct {
	*machine
	f       *ir.Function
	values  map[ir.Value]any
	objects []*object
}

func (vm *machine) call(f *ir.Function, args []any) any {
	switch f.Name() {
	case "emit":
		vm.record(args[0])
	case "input":
		n := vm.input.Int64N(64)
		vm.record(n)
		return n
	case "llvm.lifetime.start.p0":
		args[0].(pointer).fields = map[int64]any{}
	case "llvm.lifetime.end.p0":
		args[0].(pointer).fields = nil
	}
	if f.IsDeclaration() {
		return nil
	}
	fr := frame{machine: vm, f: f, values: map[ir.Value]any{}}
	for n, arg := range args {
		fr.values[ir.Arg(n)] = arg
	}
	result := fr.run()
	for _, o := range fr.objects {
		o.fields = nil
	}
	return result
}

func (fr *frame) run() any {
	f := fr.f
	for from, b := ir.Block(0), f.Entry(); b != 0; from, b = b, fr.successor(f.Last(b)) {
		var incoming []any
		for phi := range f.Phis(b) {
			incoming = append(incoming, fr.get(f.IncomingFrom(phi, from)))
		}
		for i := range f.Insts(b) {
			switch fr.pause++; {
			case fr.stopped():
				return nil
			case f.Op(i) == ir.OpPhi:
				fr.values[i.Value()], incoming = incoming[0], incoming[1:]
			case f.Op(i) == ir.OpRet && len(f.Operands(i)) > 0:
				return fr.get(f.Operand(i, 0))
			default:
				fr.values[i.Value()] = fr.execute(i)
			}
		}
	}
	return nil
}

func (fr *frame) get(v ir.Value) any {
	if n, ok := fr.m.UintValue(v); ok {
		return int64(n)
	}
	if fr.m.GlobalOf(v) == nil {
		return fr.values[v]
	}
	if fr.globals[v] == nil {
		fr.globals[v] = &object{map[int64]any{}}
	}
	return pointer{object: fr.globals[v]}
}

// successor returns 0 at the function's end, and where a branch is on an undefined value.
func (fr *frame) successor(terminator ir.Inst) ir.Block {
	operands := fr.f.Operands(terminator)
	if len(operands) == 0 {
		return 0
	}
	on, known := fr.get(operands[0]).(int64)
	switch {
	case !known || len(operands) == 1:
		return operands[0].Block()
	case fr.f.Op(terminator) == ir.OpBr:
		return operands[2-on].Block()
	}
	for n := 2; n < len(operands); n += 2 {
		if fr.get(operands[n]) == on {
			return operands[n+1].Block()
		}
	}
	return operands[1].Block()
}

func (fr *frame) execute(i ir.Inst) any {
	f, info := fr.f, fr.f.Info(i)
	var in []any
	for _, v := range f.Operands(i) {
		in = append(in, fr.get(v))
	}
	switch info.Op {
	case ir.OpAlloca:
		o := &object{map[int64]any{}}
		for use := range f.Uses(i.Value()) {
			if _, start := f.LifetimeMarker(use.User); start {
				o.fields = nil
			}
		}
		fr.objects = append(fr.objects, o)
		return pointer{object: o}
	case ir.OpLoad:
		if p, ok := in[0].(pointer); ok {
			return p.fields[p.field]
		}
	case ir.OpStore:
		if p, ok := in[1].(pointer); ok && p.fields != nil {
			p.fields[p.field] = in[0]
		}
	case ir.OpGetElementPtr:
		return pointer{in[0].(pointer).object, in[2].(int64)}
	case ir.OpCall:
		return fr.call(f.CalledFunction(i), in[1:])
	case ir.OpExtractValue:
		if members, ok := in[0].([]any); ok {
			return members[in[1].(int64)]
		}
	case ir.OpInsertValue:
		members := make([]any, len(fr.m.Fields(info.Type)))
		old, _ := in[0].([]any)
		copy(members, old)
		members[in[2].(int64)] = in[1]
		return members
	case ir.OpAdd, ir.OpMul, ir.OpXor, ir.OpAnd, ir.OpICmp:
		a, knownA := in[0].(int64)
		if b, knownB := in[1].(int64); knownA && knownB {
			return compute(info, a, b)
		}
	}
	return nil
}

func compute(info *ir.Info, a, b int64) int64 {
	switch info.Op {
	case ir.OpAdd:
		return a + b
	case ir.OpMul:
		return a * b
	case ir.OpXor:
		return a ^ b
	case ir.OpAnd:
		return a & b
	}
	if info.Pred == ir.EQ && a == b || info.Pred == ir.NE && a != b || info.Pred == ir.ULT && uint64(a) < uint64(b) || info.Pred == ir.SGE && a >= b {
		return 1
	}
	return 0
}
