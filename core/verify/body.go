package verify

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A bodyChecker checks the instructions of one function after another.
type bodyChecker struct {
	metadataChecker
	intrinsics []*intrinsic // by the index of the function
	validRange memo         // of a node and a type
	cfg        analysis.CFG
	dom        analysis.DomTree

	// The walk over the function at hand.
	params     []ir.Type
	block      ir.Block
	subprogram ir.MD
	lastLoc    ir.MD // the last location that was found to be in subprogram
	exception  ir.Type
	hasCFG     bool
	hasDom     bool
	needs      laterChecks

	defs      []definition // by instruction
	types     []ir.Type    // of the operands at hand
	incoming  []incoming   // by block
	cases     []ir.Value
	variables []ir.MD // of the arguments, in debug info
}

// A definition is an instruction that has been passed. One that needs more care is left zero.
type definition struct {
	block ir.Block
	t     ir.Type
}

// laterChecks are the rules that few functions need, and that rely on each instruction being well formed.
type laterChecks uint8

const (
	needsPads laterChecks = 1 << iota
	needsFunclets
	needsSwiftError
	needsConvergence
	needsIntrinsicUses
)

func (c *bodyChecker) graph() *analysis.CFG {
	if !c.hasCFG {
		c.cfg.Compute(c.f)
		c.hasCFG = true
	}
	return &c.cfg
}

func (c *bodyChecker) dominators() *analysis.DomTree {
	if !c.hasDom {
		c.dom.Compute(c.graph())
		c.hasDom = true
	}
	return &c.dom
}

func (c *bodyChecker) checkBody(f *ir.Function) {
	f.Prefetch()
	c.params, c.subprogram, c.variables = f.ParamTypes(), f.Subprogram(), c.variables[:0]
	c.lastLoc, c.exception, c.hasCFG, c.hasDom, c.needs = 0, 0, false, false, 0
	c.defs = append(c.defs[:0], make([]definition, f.NumInsts())...)
	before := c.errors
	if c.terminators(); c.errors > before {
		return
	}
	for c.block = f.Entry(); c.block != 0 && !c.full(); c.block = f.NextBlock(c.block) {
		c.checkBlock()
	}
	if c.errors > before {
		return
	}
	for n, set := range c.m.AllParamAttrs(f.Attrs) {
		if n < len(c.params) && c.kindsOf(set).has(ir.AttrSwiftError) {
			c.needs |= needsSwiftError
		}
	}
	for n, check := range [...]func(*bodyChecker){
		(*bodyChecker).pads, (*bodyChecker).funclets, (*bodyChecker).swiftErrors, (*bodyChecker).convergence, (*bodyChecker).intrinsicUses,
	} {
		if c.needs>>n&1 != 0 && c.errors == before {
			check(c)
		}
	}
	if len(c.params) > 0 && c.kindsOf(c.m.FunctionAttrs(f.Attrs)).has(ir.AttrNaked) {
		for i := range f.AllInsts() {
			isArg := func(v ir.Value) bool { return v.Kind() == ir.ValueArg }
			c.fail(i, unless(f.Op(i).IsDebug() || !slices.ContainsFunc(f.Operands(i), isArg), "a naked function cannot use its arguments"))
		}
	}
}

// terminators checks as much as the control-flow graph needs.
func (c *bodyChecker) terminators() {
	f := c.f
	for b := range f.Blocks() {
		last := f.Last(b)
		if !f.Op(last).IsTerminator() {
			c.fail(last, c.say("block %v does not end with a terminator", b.Value()))
			continue
		}
		for _, v := range f.Operands(last) {
			switch {
			case v.Kind() != ir.ValueBlock:
			case !c.isBlock(v):
				c.fail(last, "a destination is not a block of this function")
			case v.Block() == f.Entry():
				c.fail(last, "nothing may branch to the entry block")
			}
		}
		// Dominance asks for the normal destination of an invoke that has not been reached yet.
		if operands := f.Operands(last); f.Op(last) == ir.OpInvoke &&
			(len(operands) < 3 || operands[len(operands)-2].Kind() != ir.ValueBlock || operands[len(operands)-1].Kind() != ir.ValueBlock) {
			c.fail(last, "invoke needs a callee, a normal destination and an unwind destination")
		}
	}
	if f.HasAddress(f.Entry()) {
		c.fail(0, "the address of the entry block cannot be taken")
	}
}

func (c *bodyChecker) isBlock(v ir.Value) bool {
	return v.Kind() == ir.ValueBlock && v.Index() < c.f.NumBlocks() && c.f.IsLive(v.Block())
}

func (c *bodyChecker) checkBlock() {
	f := c.f
	i, last := f.First(c.block), f.Last(c.block)
	for ; f.Op(i) == ir.OpPhi; i = f.Next(i) {
		c.finish(i, f.Info(i), c.phi(i))
	}
	for ; i != 0; i = f.Next(i) {
		info, operands := f.Info(i), f.Operands(i)
		var message string
		switch op := info.Op; {
		case op == ir.OpNone || op >= ir.NumOpcodes:
			message = "the instruction has no opcode that LLVM has"
		case op.IsTerminator() && i != last:
			message = "a terminator must be the last instruction of its block"
		case !operandCounts[op].allows(len(operands)):
			message = operandCount(op, len(operands))
		case op.IsDebug():
			message = c.debugRecord(i, info, operands)
		case op.IsCall():
			message = c.call(i, info, operands)
		default:
			if message = c.operands(i, operands, nil); message == "" {
				message = c.instruction(i, info, operands, c.types)
			}
		}
		if c.finish(i, info, message); message != "" && c.full() {
			return
		}
	}
}

// finish checks what any instruction may have, once its own rules hold.
func (c *bodyChecker) finish(i ir.Inst, info *ir.Info, message string) {
	if message == "" && info.Flags != 0 {
		message = c.flags(info)
	}
	if message == "" && info.Attrs != 0 && !info.Op.IsCall() {
		message = c.functionAttrs(c.m.FunctionAttrs(info.Attrs))
	}
	if message == "" && info.Attachments != 0 {
		message = c.attachments(i, info)
	}
	if message == "" && info.Type == ir.Void && c.f.NameOf(i.Value()) != "" {
		message = "an instruction that gives no value cannot have a name"
	}
	c.fail(i, message)
	if info.Loc != c.lastLoc && info.Loc != 0 {
		c.failDebug(i, c.location(info.Loc))
	}
	if info.Op != ir.OpInvoke && message == "" && info.Type != ir.Void {
		c.defs[i] = definition{c.block, info.Type}
	}
}

// operands checks that each operand exists and may be used here, and leaves their types in c.types.
// For a call, params has the types that the first few should have.
func (c *bodyChecker) operands(i ir.Inst, operands []ir.Value, params []ir.Type) string {
	types := slices.Grow(c.types[:0], len(operands))[:len(operands)]
	c.types = types
	for n, v := range operands {
		var t ir.Type
		switch index := v.Index(); v.Kind() {
		case ir.ValueInst:
			if index < len(c.defs) {
				if def := c.defs[index]; def.block == c.block || def.block == c.f.Entry() ||
					def.block != 0 && c.dominators().Dominates(def.block, c.block) {
					t = def.t
				}
			}
		case ir.ValueConst:
			if index < len(c.constTypes) {
				t = c.constTypes[index]
			}
		case ir.ValueArg:
			if index < len(c.params) {
				t = c.params[index]
			}
		}
		if n < len(params) && params[n] == ir.Metadata {
			if message := c.metadataOperand(v); message != "" {
				return message
			}
			t = ir.Metadata
		} else if t == 0 {
			var message string
			if t, message = c.operand(v); message != "" {
				return message
			}
			if v.Kind() == ir.ValueInst && !c.dominators().DominatesPoint(v, c.f.Before(i)) {
				return c.notDominated(v, i)
			}
		}
		types[n] = t
	}
	return ""
}

func (c *bodyChecker) notDominated(v ir.Value, user ir.Inst) string {
	if v.Inst() == user && c.f.Op(user) != ir.OpPhi {
		return "only a phi can use its own result"
	}
	return c.say("the definition of %v does not dominate this use", v)
}

// operand returns the type of an operand that exists, wherever it is defined.
func (c *bodyChecker) operand(v ir.Value) (ir.Type, string) {
	f := c.f
	switch v.Kind() {
	case ir.ValueConst:
		if message := c.constant(v); message != "" {
			return 0, message
		}
		return c.constTypes[v.Index()], ""
	case ir.ValueInst:
		if v.Index() >= f.NumInsts() || f.BlockOf(v.Inst()) == 0 {
			return 0, "an operand is an instruction that was erased, or that is in another function"
		}
		if f.Op(v.Inst()) == ir.OpInvoke && f.Next(v.Inst()) != 0 {
			return 0, "an operand is an invoke that does not end its block"
		}
		t := f.Info(v.Inst()).Type
		return t, unless(c.is(t, firstClass), "an operand is an instruction that gives no value")
	case ir.ValueArg:
		if v.Index() >= len(c.params) {
			return 0, "an operand is an argument that this function does not have"
		}
		return c.params[v.Index()], ""
	case ir.ValueBlock:
		return ir.Label, unless(c.isBlock(v), "an operand is a block that was erased, or that is in another function")
	case ir.ValueMetadata:
		return ir.Metadata, c.metadataOperand(v)
	}
	return 0, "an operand has no value"
}

// metadataOperand checks an operand that is passed as metadata, for which dominance does not matter.
func (c *bodyChecker) metadataOperand(v ir.Value) string {
	switch md := v.MD(); {
	case v.Kind() != ir.ValueMetadata:
		_, message := c.operand(v)
		return message
	case md.IsNode():
		return unless(md.Index() < c.numNodes, "an operand "+unknownHandle)
	default:
		return unless(isString(md) && md.Index() < c.numStrings, "an operand "+unknownHandle)
	}
}

// incoming is a predecessor of the block at hand, as a phi is matched against it.
type incoming struct {
	edges int32 // that have no entry yet
	value ir.Value
}

func (c *bodyChecker) phi(i ir.Inst) string {
	f := c.f
	t, operands, preds := f.Info(i).Type, f.Operands(i), c.graph().Preds(c.block)
	switch {
	case !c.is(t, firstClass) || t == ir.Token:
		return c.say("a phi cannot have type %v", t)
	case len(operands) != 2*len(preds):
		return c.say("the phi has %d entries, but its block has %d incoming edges", len(operands)/2, len(preds))
	}
	if missing := f.NumBlocks() - len(c.incoming); missing > 0 {
		c.incoming = append(c.incoming, make([]incoming, missing)...)
	}
	for _, pred := range preds {
		c.incoming[pred].edges++
	}
	message := ""
	for n := 0; n < len(operands) && message == ""; n += 2 {
		message = c.phiEntry(ir.Use{User: i, Operand: n}, t, operands[n], operands[n+1])
	}
	for _, pred := range preds {
		c.incoming[pred] = incoming{}
	}
	return message
}

func (c *bodyChecker) phiEntry(use ir.Use, t ir.Type, v, from ir.Value) string {
	if !c.isBlock(from) {
		return "a phi's entry does not name a block of this function"
	}
	pred := &c.incoming[from.Block()]
	got, message := c.operand(v)
	switch {
	case message != "":
		return message
	case got != t:
		return c.say("the entry for %v is %v, but the phi is %v", from, got, t)
	case pred.edges == 0:
		return c.say("the phi has more entries for %v than there are edges from it", from)
	case pred.value != 0 && pred.value != v:
		return c.say("the phi has two different values for %v", from)
	case v.Kind() == ir.ValueInst && c.defs[v.Index()].block != from.Block() && !c.dominators().DominatesUse(v, use):
		return c.notDominated(v, use.User)
	}
	pred.edges, pred.value = pred.edges-1, v
	return ""
}

// swiftErrors checks that a swifterror slot is only loaded, stored to, and passed on as one.
func (c *bodyChecker) swiftErrors() {
	f := c.f
	for i := range f.AllInsts() {
		for n, v := range f.Operands(i) {
			if op := f.Op(i); c.isSwiftError(v) && !op.IsDebug() {
				c.fail(i, unless(op == ir.OpLoad || op == ir.OpStore && n == 1 ||
					op.IsCall() && n > 0 && f.ArgAttr(i, n-1, ir.AttrSwiftError).Kind != ir.AttrNone,
					"a swifterror value can only be loaded from, stored to, or passed as a swifterror argument"))
			}
		}
	}
}

func (c *bodyChecker) isSwiftError(v ir.Value) bool {
	if v.Kind() == ir.ValueArg {
		return c.m.HasAttr(c.m.ParamAttrs(c.f.Attrs, v.Index()), ir.AttrSwiftError)
	}
	return c.f.Op(v.Inst()) == ir.OpAlloca && c.f.Info(v.Inst()).Flags&ir.SwiftError != 0
}
