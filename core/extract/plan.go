package extract

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// Options say how to extract a region. The zero value passes each input as a parameter.
type Options struct {
	// AggregateArgs passes the inputs, and the outputs that get no register, in one struct.
	AggregateArgs bool
	// Exclude lists the values that stay out of that struct.
	Exclude []ir.Value
	// StructInAddrSpaceZero passes the struct by a pointer in address space 0, and not that of allocas.
	StructInAddrSpaceZero bool
	// AllowAllocas lets a region hold allocas whose address does not outlive it.
	AllowAllocas bool
	// AllowVarArgs lets a region hold va_start, if all use of the variable arguments is inside it.
	AllowVarArgs bool
	// GlobalsAsInputs makes inputs of the global variables that the region's instructions use.
	GlobalsAsInputs bool
	// Suffix follows the function's name and a dot in the new name. The default is the header's
	// name, or else "extracted".
	Suffix string
	// SlotBlock is where the caller's allocas for outputs and the struct go. It must dominate the
	// region. The default is the entry block.
	SlotBlock ir.Block

	noInline bool // the new function will be marked so
}

// A Plan is the interface of a region, or the reason that it cannot move.
type Plan struct {
	// Refusal is nil for a region that can move. Otherwise the other fields hold what could be worked out.
	Refusal *Refusal
	// Blocks starts with the header, and goes on in the order of the function. Unreachable blocks are left out.
	Blocks []ir.Block
	// Inputs are the values that the region is handed. A phi of the header stands for what it takes from outside.
	Inputs  []ir.Value
	Outputs []Output
	Exits   []Exit
	// Moved are the allocas from outside that only the region uses, and their casts. They move with it.
	Moved []ir.Inst

	options     Options
	loops       bool       // the region branches to its own header
	entering    []ir.Value // what each phi of such a header takes from outside
	merges      []merge    // by exit
	assumptions []ir.Inst  // outside, about values inside
	unmarked    []ir.Inst  // allocas that lose their lifetime markers
	ended       []ir.Inst  // markers of ends that move to after the call
	vaStart     ir.Inst    // one of those inside
	funclet     ir.Inst    // the pad that the call runs under
	touchesDead bool       // an unreachable block branches to the region or uses its values
}

// An Output is a value that the region hands back.
type Output struct {
	// Value is an instruction of the region. Where edges to one exit carry different values, it is
	// the phi that they meet in, or the first ret or resume.
	Value ir.Value
	Type  ir.Type
	// InRegister says that it is a part of the new function's result, and not stored in a slot.
	InRegister bool
	// Thrown says that it is an exception, which leaves by the exit that unwinds.
	Thrown bool

	merge *merge // or nil, for an instruction of the region
}

// An Exit is a place where control goes on after a region.
type Exit struct {
	// Block is the block outside. It is 0 if the function ends here, by Op.
	Block ir.Block
	// Op is ir.OpRet or ir.OpResume, which stay in the caller, or ir.OpBr.
	Op ir.Opcode
	// Unwinds says that the new function leaves by resuming an exception, which lands again before Block.
	Unwinds bool

	from []ir.Block // once for each edge
}

// A merge is what the edges to one exit hand to a phi there, or to the ret or resume that the exit is.
type merge struct {
	exit    int
	user    ir.Inst
	entries []ir.Use
	same    ir.Value // the value of all entries, or 0 if they differ
}

// A Cause is a kind of reason for which a region cannot move.
type Cause string

// The causes.
const (
	CauseEmpty        Cause = "empty"
	CauseSecondEntry  Cause = "second-entry"
	CausePadHeader    Cause = "pad-header"
	CauseUnwind       Cause = "unwind-edge"
	CauseBlockAddress Cause = "blockaddress"
	CauseCoroutine    Cause = "coroutine"
	CauseMustTail     Cause = "musttail"
	CauseTypeID       Cause = "typeid"
	CauseToken        Cause = "token"
	CauseFrame        Cause = "frame"
	CauseCallBr       Cause = "callbr"
	CauseStackSave    Cause = "stacksave"
	CauseVarArgs      Cause = "varargs"
	CauseAlloca       Cause = "alloca"
	CauseNoOutline    Cause = "nooutline"
	CauseOptions      Cause = "options"
)

// A Refusal says why a region cannot move. A pointer to it is an error.
type Refusal struct {
	Cause  Cause
	Reason string
	// Inst is the instruction to blame, or 0.
	Inst ir.Inst
}

// Error returns the reason.
func (r *Refusal) Error() string { return r.Reason }

// A planner works out one Plan. Its tables are the extractor's, and hold what is stamped with the plan's number.
type planner struct {
	*Extractor
	*Plan
	header  ir.Block
	allocas []ir.Inst // inside
	markers []ir.Inst // inside
	pads    []ir.Inst // landing pads inside
	typeIDs []ir.Inst // inside
	// budget bounds the walks that prove things about allocas, which would else be quadratic.
	budget int
}

// Plan works out the interface of the region that some blocks make up, in any order, or why it
// cannot move. It changes nothing.
func (x *Extractor) Plan(blocks []ir.Block, options Options) *Plan {
	p := planner{Extractor: x, Plan: &Plan{options: options}}
	x.beginRegion()
	if !p.findHeader(blocks) {
		return p.Plan
	}
	p.checkBlocks()
	p.findExits()
	p.findOutputs()
	p.findInputs()
	p.planAllocas()
	p.checkExceptions()
	p.checkInterface()
	p.assignRegisters()
	return p.Plan
}

// refuse records the first reason. An ir.Value or an ir.Block among args is spelled as in the text.
func (p *planner) refuse(cause Cause, at ir.Inst, format string, args ...any) {
	if p.Refusal != nil {
		return
	}
	for n, arg := range args {
		switch v := arg.(type) {
		case ir.Value:
			args[n] = p.Spell(v)
		case ir.Block:
			args[n] = p.Spell(v.Value())
		}
	}
	p.Refusal = &Refusal{Cause: cause, Reason: fmt.Sprintf(format, args...), Inst: at}
}

func (p *planner) inside(b ir.Block) bool { return p.blocks[b].region == p.stamp }

// moves reports whether an instruction of the region goes to the new function. The phis of a header that
// is entered only from outside do not.
func (p *planner) moves(i ir.Inst) bool {
	b := p.f.BlockOf(i)
	return p.inside(b) && (p.loops || b != p.header || p.f.Op(i) != ir.OpPhi)
}

func (p *planner) definedInside(v ir.Value) bool { return v.Inst() != 0 && p.moves(v.Inst()) }

func (p *planner) findHeader(blocks []ir.Block) bool {
	f := p.f
	p.Blocks = make([]ir.Block, 0, len(blocks))
	for _, b := range blocks {
		if int(b) < f.NumBlocks() && p.reachable(b) && !p.inside(b) {
			p.blocks[b] = blockNote{region: p.stamp}
			p.Blocks = append(p.Blocks, b)
		}
	}
	if len(p.Blocks) == 0 {
		p.refuse(CauseEmpty, 0, "control reaches none of its blocks")
		return false
	}
	slices.SortFunc(p.Blocks, func(a, b ir.Block) int { return cmp.Compare(p.placeOf(a), p.placeOf(b)) })
	for _, b := range p.Blocks {
		var outside ir.Block
		looped := false
		for pred := range f.Predecessors(b) {
			switch {
			case p.inside(pred):
				looped = true
			case p.reachable(pred):
				outside = pred
			default:
				p.touchesDead = true
			}
		}
		switch {
		case outside == 0 && b != f.Entry():
		case p.header == 0:
			p.header, p.loops = b, looped
		case f.Pad(b) != 0:
			p.refuse(CauseUnwind, f.Last(outside), "the exception pad %v is shared with %v, which is outside the region", b, outside)
		default:
			p.refuse(CauseSecondEntry, f.Last(outside), "it has a second entry: control enters at %v, and also at %v from %v", p.header, b, outside)
		}
	}
	if p.Refusal != nil {
		return false
	}
	n := slices.Index(p.Blocks, p.header)
	copy(p.Blocks[1:], p.Blocks[:n])
	p.Blocks[0] = p.header
	if pad := f.Pad(p.header); pad != 0 {
		p.refuse(CausePadHeader, pad, "its header %v is an exception pad, which only unwinding can enter", p.header)
	}
	return true
}

func (p *planner) findExits() {
	f := p.f
	var returns, resumes int32
	leave := func(number *int32, exit Exit, from ir.Block) {
		if *number == 0 {
			p.Exits = append(p.Exits, exit)
			*number = int32(len(p.Exits))
		}
		p.Exits[*number-1].from = append(p.Exits[*number-1].from, from)
	}
	for _, b := range p.Blocks {
		switch last := f.Last(b); {
		case f.Op(last) == ir.OpRet:
			leave(&returns, Exit{Op: ir.OpRet}, b)
		case f.Op(last) == ir.OpResume && p.resumesInCaller(last):
			leave(&resumes, Exit{Op: ir.OpResume}, b)
		}
		for to := range f.Successors(b) {
			if !p.inside(to) {
				if p.blocks[to].exitOf != p.stamp {
					p.blocks[to] = blockNote{exitOf: p.stamp}
				}
				leave(&p.blocks[to].exit, Exit{Block: to, Op: ir.OpBr}, b)
			}
		}
	}
	for n, exit := range p.Exits {
		for _, from := range exit.from {
			p.blocks[from].leaves = true
		}
		p.findMerges(n)
	}
}

// findMerges goes by the uses of the region's blocks, as the phis of an exit may be much wider than the region.
func (p *planner) findMerges(n int) {
	f, exit := p.f, p.Exits[n]
	first := f.Last(exit.from[0])
	if exit.Block == 0 {
		if len(f.Operands(first)) > 0 {
			entries := make([]ir.Use, len(exit.from))
			for k, from := range exit.from {
				entries[k].User = f.Last(from)
			}
			p.addMerge(n, first, entries)
		}
		return
	}
	for phi := range f.Phis(exit.Block) {
		p.addMerge(n, phi, p.entriesOf(phi))
	}
}

// entriesOf returns the operands of a phi outside that come from the region.
func (p *planner) entriesOf(phi ir.Inst) []ir.Use {
	if p.entriesStamp != p.stamp {
		p.entries, p.entriesStamp = p.entries[:0], p.stamp
		for _, b := range p.Blocks {
			for use := range p.f.AllUses(b.Value()) {
				if p.f.Op(use.User) == ir.OpPhi && !p.inside(p.f.BlockOf(use.User)) {
					p.entries = append(p.entries, ir.Use{User: use.User, Operand: use.Operand - 1})
				}
			}
		}
		slices.SortFunc(p.entries, compareUses)
	}
	start, _ := slices.BinarySearchFunc(p.entries, ir.Use{User: phi}, compareUses)
	end, _ := slices.BinarySearchFunc(p.entries, ir.Use{User: phi + 1}, compareUses)
	return slices.Clone(p.entries[start:end])
}

func compareUses(a, b ir.Use) int {
	return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Operand, b.Operand))
}

func (p *planner) addMerge(exit int, user ir.Inst, entries []ir.Use) {
	same := p.f.Operand(entries[0].User, entries[0].Operand)
	for _, entry := range entries {
		if p.f.Operand(entry.User, entry.Operand) != same {
			same = 0
		}
	}
	p.merges = append(p.merges, merge{exit, user, entries, same})
}

func (p *planner) findOutputs() {
	f := p.f
	for _, m := range p.merges {
		if p.definedInside(m.same) {
			p.insts[m.same.Inst()].handedOn = p.stamp
		}
	}
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			if t := f.Info(i).Type; t != ir.Void && p.moves(i) && (p.usedOutside(i) || p.insts[i].handedOn == p.stamp) {
				p.Outputs = append(p.Outputs, Output{Value: i.Value(), Type: t})
			}
		}
	}
	for n, m := range p.merges {
		if m.same == 0 {
			t := f.TypeOf(f.Operand(m.entries[0].User, m.entries[0].Operand))
			p.Outputs = append(p.Outputs, Output{Value: m.user.Value(), Type: t, merge: &p.merges[n]})
		}
	}
}

func (p *planner) usedOutside(i ir.Inst) bool {
	used := false
	for use := range p.f.Uses(i.Value()) {
		switch b := p.f.UseBlock(use); {
		case p.inside(b):
		case !p.reachable(b):
			p.touchesDead = true
		case p.f.CalledIntrinsic(use.User) == ir.IntrAssume:
			p.assumptions = append(p.assumptions, use.User)
		default:
			used = true
		}
	}
	return used
}

func (p *planner) findInputs() {
	f := p.f
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			switch op := f.Op(i); {
			case op == ir.OpPhi:
				p.findPhiInputs(i)
			case op.IsDebug() || op.IsTerminator() && p.blocks[b].leaves && (op == ir.OpRet || op == ir.OpResume):
			case op == ir.OpCall && isHint(f.CalledIntrinsic(i)):
			default:
				for _, v := range f.Operands(i) {
					p.need(v, i)
				}
			}
		}
	}
	for _, m := range p.merges {
		if m.same == 0 {
			for _, entry := range m.entries {
				p.need(f.Operand(entry.User, entry.Operand), m.user)
			}
		}
	}
}

// isHint reports whether an intrinsic can be left out, and so is no reason to pass a value.
func isHint(id ir.IntrinsicID) bool {
	return id == ir.IntrAssume || id.IsLifetimeMarker()
}

func (p *planner) findPhiInputs(phi ir.Inst) {
	if !p.moves(phi) {
		return
	}
	var entering ir.Value
	for v, from := range p.f.Incoming(phi) {
		switch {
		case p.inside(from):
			p.need(v, phi)
		case !p.reachable(from):
		case entering == 0 && !p.definedInside(v):
			entering = v
		case entering != v:
			entering = phi.Value()
		}
	}
	if p.f.BlockOf(phi) != p.header {
		return
	}
	p.entering = append(p.entering, entering)
	if entering == phi.Value() {
		p.Inputs = append(p.Inputs, entering)
	} else {
		p.need(entering, phi)
	}
}

// need makes an operand an input if it comes from outside.
func (p *planner) need(v ir.Value, user ir.Inst) {
	switch {
	case v.IsLocal():
		if seen := p.inputStamp(v); *seen != p.stamp && !p.definedInside(v) {
			*seen, p.Inputs = p.stamp, append(p.Inputs, v)
		}
	case v.IsConst() && p.options.GlobalsAsInputs:
		if takesAsParameter(p.f, user, v) && p.globals[v] != p.stamp {
			p.globals[v], p.Inputs = p.stamp, append(p.Inputs, v)
		}
	}
}

// takesAsParameter reports whether an operand is a global variable that need not be a constant there.
func takesAsParameter(f *ir.Function, user ir.Inst, v ir.Value) bool {
	g := f.Module.GlobalOf(v)
	if g == nil || g.Kind() != ir.GlobalVariable || f.Op(user).IsPad() || f.Op(user).IsDebug() {
		return false
	}
	return !f.Op(user).IsCall() || f.CalledIntrinsic(user) == ir.NotIntrinsic && f.Module.ConstKind(f.Callee(user)) != ir.ConstAsm
}

// CostOf estimates the cost of a plan.
func (x *Extractor) CostOf(p *Plan) Cost { return costOf(x.f, p) }
