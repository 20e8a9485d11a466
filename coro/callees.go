package coro

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A parameter is one of a function's.
type parameter struct {
	function *ir.Function
	index    int
}

// A captureAnalysis reads the bodies of callees to find the parameters whose address they do not keep.
// LLVM leaves most of those unmarked: it infers nothing about an inline function or a template, and
// has not optimised the wrappers of await_suspend when it splits their coroutine.
//
// Another definition under the one-definition rule may access the object in ways that were optimised
// out of this one, so the call counts as reading and writing it. It cannot keep the address to any effect.
type captureAnalysis struct {
	borrows map[parameter]bool
	walkers [maxCalleeDepth]analysis.PointerWalker
}

// The search goes this deep into calls, through functions of at most this size.
const maxCalleeDepth, maxCalleeSize = 6, 400

// findBorrowedParameters returns, for the parameters that the coroutines pass their locals to, whether they do not capture.
func findBorrowedParameters(coroutines []*ir.Function) map[parameter]bool {
	c := &captureAnalysis{borrows: map[parameter]bool{}}
	for _, f := range coroutines {
		if f.HasAttr(ir.AttrOptNone) || f.Module.ModuleFlag("SemanticInterposition") != 0 {
			continue
		}
		for i := range f.AllInsts() {
			switch k := f.CalledIntrinsic(i); {
			case isAwait(k):
				c.onlyBorrows(parameter{functionArg(f, i, awaitWrapper), 0}, 0)
			case k == ir.NotIntrinsic && f.CalledFunction(i) != nil:
				for n, arg := range f.Args(i) {
					if base, _, _ := analysis.StripOffsets(f, arg); f.Op(base.Inst()) == ir.OpAlloca {
						c.onlyBorrows(parameterOf(f, ir.Use{User: i, Operand: n + 1}), 0)
					}
				}
			}
		}
	}
	return c.borrows
}

// parameterOf returns the parameter that an operand of a call is passed to, by address. Its function is nil if there is none.
func parameterOf(f *ir.Function, use ir.Use) parameter {
	callee, n := f.CalledFunction(use.User), use.Operand-1
	if callee == nil || callee.IsDeclaration() || callee.ValueType != f.Info(use.User).Elem || n < 0 || n >= callee.NumParams() {
		return parameter{}
	}
	for _, kind := range [...]ir.AttrKind{ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated} {
		if f.ArgAttr(use.User, n, kind).Kind != ir.AttrNone {
			return parameter{}
		}
	}
	return parameter{callee, n}
}

func (c *captureAnalysis) onlyBorrows(p parameter, depth int) bool {
	f := p.function
	if borrows, known := c.borrows[p]; known || f == nil || depth == maxCalleeDepth {
		return borrows
	}
	c.borrows[p] = false // also for a call of itself
	if f.IsDeclaration() || f.IsInterposable() || f.HasAttr(ir.AttrPresplitCoroutine) || f.HasAttr(ir.AttrNaked) || f.HasAttr(ir.AttrNoIPA) ||
		p.index >= f.NumParams() || !f.Module.IsPointer(f.ParamTypes()[p.index]) || isLarge(f) {
		return false
	}
	captured := false
	walker := &c.walkers[depth]
	walker.ThroughSlots = true
	walker.Classify = func(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
		if call, ok := passedToCoroutine(f, use); ok {
			return call, true
		}
		if callee := parameterOf(f, use); !captured && callee.function != nil {
			if c.onlyBorrows(callee, depth+1) {
				return borrowed, true
			}
			captured = true
		}
		return analysis.CallUse{}, false
	}
	c.borrows[p] = walkObject(walker, f, ir.Arg(p.index)).Escape() == nil
	return c.borrows[p]
}

// isLarge does not count debug records, which must change no frame.
func isLarge(f *ir.Function) bool {
	if f.NumInsts() <= maxCalleeSize {
		return false
	}
	size := 0
	for i := range f.AllInsts() {
		if !f.Op(i).IsDebug() {
			if size++; size > maxCalleeSize {
				return true
			}
		}
	}
	return false
}

var borrowed = analysis.CallUse{Kind: analysis.UseArgument, Access: ir.Reads | ir.Writes}

// passedToCoroutine knows that the promise can be reached from the handle, and that a coroutine
// keeps its arguments whatever their attributes say.
func passedToCoroutine(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
	callee := f.CalledFunction(use.User)
	keeps := isID(callee.IntrinsicID()) || callee != nil && callee.HasAttr(ir.AttrPresplitCoroutine)
	return analysis.CallUse{Kind: analysis.UseEscape}, keeps && use.Operand > 0 && f.ArgAttr(use.User, use.Operand-1, ir.AttrByVal).Kind == ir.AttrNone
}

// classifyArgument is the Classify of a walk of a coroutine's objects.
func (m *moduleFacts) classifyArgument(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
	if call, ok := passedToCoroutine(f, use); ok {
		return call, true
	}
	if !m.borrows[parameterOf(f, use)] {
		return analysis.CallUse{}, false
	}
	// Attributes that say as much also say what is accessed.
	inResult, elsewhere := f.ArgCaptures(use.User, use.Operand-1)
	return borrowed, inResult|elsewhere != 0
}
