package text

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// An intrinsic may be called with no declaration, and an overloaded one without the types in its name:
//
//	%a = call i32 @llvm.smax(i32 %x, i32 %y)   ; declares @llvm.smax.i32
//	%b = call i64 @llvm.smax(i64 %v, i64 %w)   ; declares @llvm.smax.i64

// A typedCallee is what a call names, with the function type that the call gives it.
type typedCallee struct {
	callee ir.Value
	typ    ir.Type
}

// A calledName is the first call of an intrinsic at one type.
type calledName struct {
	typedCallee
	name   string
	offset int
}

// targetPrefixes start the names of the intrinsics that belong to one target, most of which Tenon has no table of.
var targetPrefixes = []string{
	"aarch64", "amdgcn", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390", "spv", "ve",
	"wasm", "x86", "xcore",
}

// declareCalledIntrinsics declares each intrinsic that has no declaration, at the type of its first call.
// It returns all calls of those, which mangleIntrinsics then tells apart by type.
func (p *parser) declareCalledIntrinsics(pieces []*piece) (calls []calledName) {
	var implicit []*ir.Global
	isImplicit := map[ir.Value]bool{}
	for _, piece := range pieces {
		for _, call := range piece.calledNames {
			if g := p.load.Define(call.callee, ir.GlobalFunction, call.name, call.offset); g != nil {
				prefix, _, _ := strings.Cut(call.name[len("llvm."):], ".")
				if !g.Function().IntrinsicID().IsKnown() && !slices.Contains(targetPrefixes, prefix) {
					p.failAt(call.offset, "unknown intrinsic '@%s': declare it if LLVM has one of this name", shorten(call.name))
				}
				g.ValueType, implicit, isImplicit[call.callee] = call.typ, append(implicit, g), true
			}
			if isImplicit[call.callee] {
				calls = append(calls, call)
			}
		}
	}
	slices.SortFunc(implicit, func(a, b *ir.Global) int { return strings.Compare(a.Name(), b.Name()) })
	p.load.List(implicit...)
	return calls
}

// mangleIntrinsics sends each call of an undeclared intrinsic to a declaration with the full name for its type.
func (p *parser) mangleIntrinsics(calls []calledName, jobs int) {
	m := p.m
	atSeveralTypes := map[ir.Value]bool{}
	for _, call := range calls {
		if m.FunctionOf(call.callee).ValueType != call.typ {
			atSeveralTypes[call.callee] = true
		}
	}
	// Each name that is not right for all of its calls is given up first, as another call may need it.
	var renamed []calledName
	unwanted := map[ir.Value]bool{}
	for _, call := range calls {
		id := ir.LookupIntrinsic(call.name)
		if atSeveralTypes[call.callee] || id.IsKnown() && m.MangleIntrinsic(call.name, call.typ) != call.name {
			renamed, unwanted[call.callee] = append(renamed, call), true
		}
	}
	if renamed == nil {
		return
	}
	m.RemoveGlobals(func(g *ir.Global) bool { return unwanted[g.Value()] })
	declared := map[typedCallee]ir.Value{}
	for _, call := range renamed {
		id := ir.LookupIntrinsic(call.name)
		f := m.DeclareIntrinsic(id, call.typ)
		if !id.IsKnown() {
			f = m.Declare(m.MangleIntrinsic(call.name, call.typ), call.typ, 0)
		} else if f == nil {
			p.failAt(call.offset, "%v cannot have type '%s'", id, p.show(call.typ))
		}
		declared[call.typedCallee] = f.Value()
	}
	m.EachFunction(m.Functions(), jobs, func(_, _ int, f *ir.Function) {
		for i := range f.AllInsts() {
			if f.Op(i).IsCall() && unwanted[f.Callee(i)] {
				f.SetOperand(i, 0, declared[typedCallee{f.Callee(i), f.Info(i).Elem}])
			}
		}
	})
}
