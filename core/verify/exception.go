package verify

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// padOf returns the pad that a block starts with, or 0. LLVM lets debug records come before it.
func (c *bodyChecker) padOf(b ir.Block) ir.Inst {
	f := c.f
	i := f.FirstNonPhi(b)
	for f.Op(i).IsDebug() {
		i = f.Next(i)
	}
	if !f.Op(i).IsPad() {
		return 0
	}
	return i
}

// exceptional checks a pad, or a terminator that leaves one, on its own.
func (c *bodyChecker) exceptional(i ir.Inst, info *ir.Info, operands []ir.Value, types []ir.Type) string {
	f, op := c.f, info.Op
	switch {
	case f.Personality == 0:
		return c.say("%v needs a function with a personality", op)
	case op.IsPad() && c.padOf(c.block) != i:
		return c.say("%v must be the first instruction of its block after the phis", op)
	case !op.IsTerminator() && slices.Contains(types, ir.Label):
		return "a block cannot be an argument of a pad"
	case op.IsPad() && c.block == f.Entry():
		return "the entry block cannot be an exception pad"
	}
	c.needs |= needsPads
	switch op {
	case ir.OpResume:
		return cmp.Or(unless(types[0] != ir.Token || f.Op(operands[0].Inst()) == ir.OpLandingPad, "the only token that resume takes is a landingpad's"),
			c.exceptionType(types[0]), c.gives(info, ir.Void))
	case ir.OpLandingPad:
		for n, t := range types {
			if !operands[n].IsConst() || !c.m.IsPointer(t) && c.m.Kind(t) != ir.KindArray {
				return "a clause must be a constant: a pointer to catch, or an array to filter by"
			}
		}
		return cmp.Or(unless(len(operands) > 0 || info.Flags&ir.Cleanup != 0, "a landingpad needs a clause, or cleanup"), c.exceptionType(info.Type))
	}
	c.needs |= needsFunclets
	parent := f.Op(operands[0].Inst())
	inFunclet := parent == ir.OpCatchPad || parent == ir.OpCleanupPad || operands[0] == c.m.Zero(ir.Token)
	switch op {
	case ir.OpCatchRet:
		return cmp.Or(unless(parent == ir.OpCatchPad && types[1] == ir.Label, "catchret takes a catchpad and a block"), c.gives(info, ir.Void))
	case ir.OpCleanupRet:
		return cmp.Or(unless(parent == ir.OpCleanupPad && allLabels(types[1:]), "cleanupret takes a cleanuppad, and at most a block"), c.gives(info, ir.Void))
	case ir.OpCatchPad:
		return cmp.Or(unless(parent == ir.OpCatchSwitch, "a catchpad must be within a catchswitch"), c.gives(info, ir.Token))
	case ir.OpCatchSwitch:
		if !allLabels(types[1:]) || info.Flags&ir.UnwindToCaller == 0 && len(types) < 3 {
			return "catchswitch needs one or more handlers, which are blocks"
		}
	}
	return cmp.Or(unless(inFunclet, "the parent must be a catchpad, a cleanuppad or none"), c.gives(info, ir.Token))
}

func (c *bodyChecker) exceptionType(t ir.Type) string {
	if c.exception = cmp.Or(c.exception, t); t != c.exception {
		return c.say("all landingpads and resumes of a function must have one type, and another has %v", c.exception)
	}
	return unless(c.is(t, firstClass), "an exception must be a first-class value")
}

// pads checks that unwind edges lead to pads of the right kind, and that no other edge does.
func (c *bodyChecker) pads() {
	f := c.f
	for b := range f.Blocks() {
		last := f.Last(b)
		op, operands := f.Op(last), f.Operands(last)
		for n, v := range operands {
			if v.Kind() != ir.ValueBlock {
				continue
			}
			pad := c.padOf(v.Block())
			switch padOp := f.Op(pad); {
			case n == len(operands)-1 && f.UnwindDest(last) != 0:
				c.fail(last, cmp.Or(unless(pad != 0 && padOp != ir.OpCatchPad, "the unwind destination must start with a landingpad, a cleanuppad or a catchswitch"),
					unless(padOp != ir.OpLandingPad || op == ir.OpInvoke, "only an invoke can unwind to a landingpad")))
			case op == ir.OpCatchSwitch:
				c.fail(last, unless(padOp == ir.OpCatchPad && f.Operand(pad, 0) == last.Value(), "each handler must start with a catchpad within this catchswitch"))
			case pad != 0:
				c.fail(last, c.say("block %v is an exception pad, which only unwinding can reach", v))
			}
		}
	}
}

// funcletOf returns the pad that an instruction unwinds out of, or 0.
func (c *bodyChecker) funcletOf(i ir.Inst) ir.Inst {
	f := c.f
	switch f.Op(i) {
	case ir.OpCatchSwitch:
		return i
	case ir.OpCleanupRet:
		return f.Operand(i, 0).Inst()
	}
	for bundle := range f.BundlesOf(i) {
		if bundle.Tag == "funclet" {
			return bundle.Operands[0].Inst()
		}
	}
	return 0
}

// funclets checks that an unwind edge enters one pad, and that all edges out of a pad agree on where they lead.
func (c *bodyChecker) funclets() {
	f := c.f
	exits := map[ir.Inst]ir.Inst{} // the pad that each pad unwinds to, or 0 for the caller
	for b := range f.Blocks() {
		last := f.Last(b)
		op, to := f.Op(last), ir.Inst(0)
		if dest := f.UnwindDest(last); dest != 0 {
			to = c.padOf(dest)
		} else if op != ir.OpCleanupRet {
			continue
		}
		harmless := op == ir.OpInvoke && f.CalledIntrinsic(last) != ir.NotIntrinsic && c.funcletOf(last) == 0
		if !harmless {
			c.fail(last, c.unwindEdge(last, to, exits))
		}
	}
	const walking, done = 1, 2
	states := map[ir.Inst]int{}
	for b := range f.Blocks() {
		var path []ir.Inst
		pad := c.padOf(b)
		for pad != 0 && f.Op(pad) != ir.OpLandingPad && states[pad] == 0 {
			states[pad], path = walking, append(path, pad)
			if next := exits[pad]; next != 0 && f.Op(next) != ir.OpLandingPad && f.Operand(next, 0) == f.Operand(pad, 0) {
				pad = next
			} else {
				pad = 0
			}
		}
		c.fail(pad, unless(!slices.Contains(path, pad), "pads cannot unwind to each other in a circle"))
		for _, pad := range path {
			states[pad] = done
		}
	}
}

func (c *bodyChecker) unwindEdge(i, to ir.Inst, exits map[ir.Inst]ir.Inst) string {
	f, from := c.f, c.funcletOf(i)
	var within ir.Inst
	if to != 0 && f.Op(to) != ir.OpLandingPad {
		within = f.Operand(to, 0).Inst()
	}
	if f.Op(i) == ir.OpCleanupRet && from == within {
		return "a cleanupret must leave its cleanuppad"
	}
	for depth := 0; from != within; depth++ {
		known, ok := exits[from]
		switch {
		case from == 0:
			return "an unwind edge can enter only one pad"
		case from == to:
			return "a pad cannot handle an exception that is raised within it"
		case depth == ir.MaxNesting:
			return c.say("pads are within each other in a circle, or more than %d deep", ir.MaxNesting)
		case ok && known != to:
			return "all unwind edges out of a pad must have one destination"
		case f.Op(from) == ir.OpCatchSwitch && to != 0 && f.UnwindDest(from) != f.BlockOf(to):
			return "an unwind edge out of a catchpad must lead where its catchswitch unwinds to"
		}
		exits[from], from = to, f.Operand(from, 0).Inst()
	}
	return ""
}
