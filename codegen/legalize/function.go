package legalize

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Legalizer rewrites one function after another, in the same storage. It is for one goroutine.
type Legalizer struct {
	builder
	workspace ir.Workspace

	args     []ir.Value // what stands for each parameter of the input
	result   ir.Value   // the memory that the results go in, if they do
	guard    ir.Value   // the slot of the stack protector, if there is one
	replaced []ir.Value // for each instruction of the input
	last     []ir.Block // for each block of the input, the one that now holds its terminator; 0 if it is not reached
	work     []ir.Block
	phis     []splitPhi
	parts    []ir.Value
}

// A splitPhi is a phi of the input, with the legal phis that stand for it, whose handles are consecutive.
type splitPhi struct {
	old, first ir.Inst
	count      int
}

// New returns a legalizer for the functions of a module. It may read the rules at any time.
func New(m *ir.Module, rules *Rules) *Legalizer {
	l := new(Legalizer)
	l.m, l.rules, l.intPtr, l.declared = m, rules, m.Layout().IndexType(ir.Ptr), map[declaration]ir.Value{}
	l.unwinds = map[ir.Block]ir.Block{}
	return l
}

// Function returns f if it is legal, and otherwise a legal copy that is good until the next call.
// Blocks keep their handles. It may add declarations to the module, and so belongs under
// [ir.Module.EachFunction] where several run at once. An error names what cannot be made legal.
func (l *Legalizer) Function(f *ir.Function) (rewritten *ir.Function, err error) {
	defer refuse.Catch(&err, l.m, &f.Global)
	protect := l.rules.ABI != WebAssembly && needsProtector(f)
	if !protect && l.acceptsFunction(f) {
		return f, nil
	}
	l.f = l.workspace.Copy(f)
	demoteIndirectPhis(&l.builder)
	l.replaced, l.last = grow.Zeroed(l.replaced, l.f.NumInsts()), grow.Zeroed(l.last, l.f.NumBlocks())
	l.phis, l.guard, l.loc = l.phis[:0], 0, 0
	l.room = instCost * (MaxExpansion + growthPerInst*l.f.NumInsts())
	clear(l.unwinds)

	entry := l.f.Entry()
	first := l.f.First(entry)
	l.at = l.f.Before(first)
	l.args, l.result = flattenParameters(&l.builder, l.args[:0])
	if protect {
		l.guard = plantGuard(&l.builder)
	}
	// Any search from the entry meets a definition before its uses, but for those in phis.
	l.last[entry], l.work = entry, append(l.work[:0], entry)
	for len(l.work) > 0 {
		block := grow.Pop(&l.work)
		if block != entry {
			first = l.f.First(block)
		}
		l.rewriteBlock(block, first)
	}
	for _, phi := range l.phis {
		l.fillPhi(phi)
	}
	return l.f, nil
}

func (l *Legalizer) rewriteBlock(block ir.Block, first ir.Inst) {
	f := l.f
	for succ := range f.Successors(block) {
		if l.last[succ] == 0 {
			l.last[succ], l.work = succ, append(l.work, succ)
		}
	}
	l.origin, l.at.Block = block, block
	for i := first; i != 0; {
		next := f.Next(i)
		if l.at.Block == block {
			l.at.Before = i
		}
		l.rewrite(i)
		i = next
	}
	l.last[block] = l.at.Block
}

func (l *Legalizer) rewrite(i ir.Inst) {
	f := l.f
	in := *f.Info(i)
	l.loc = in.Loc
	var keep bool
	switch {
	case in.Op == ir.OpPhi:
		keep = l.splitPhi(i)
	case in.Op == ir.OpDbgDeclare:
		at := in.Op.FirstLocation()
		if keep = len(f.Operands(i)) == at+1 && f.Operand(i, at).IsLocal(); keep {
			f.SetOperand(i, at, l.resolveLocal(f.Operand(i, at)))
		}
	case in.Op.IsDebug() || in.Op == ir.OpCall && IsIgnored(f.CalledIntrinsic(i)):
	default:
		if l.mustStayTailCall(i) {
			in.Flags = in.Flags&^ir.Tail | ir.MustTail
			f.Info(i).Flags = in.Flags
		}
		if l.guard != 0 && leavesFunction(f, i) {
			checkGuard(&l.builder, l.guard)
		}
		keep = l.rewriteOperation(i, in)
	}
	if !keep {
		f.Detach(i)
	} else if l.at.Block != l.origin {
		f.Move(i, l.at)
	}
}

// mustStayTailCall reports whether a call is one that tailcc guarantees, and whose result is about to be converted
// on its way to the ret. The back end would then no longer see that the call is in tail position.
func (l *Legalizer) mustStayTailCall(i ir.Inst) bool {
	f, in := l.f, l.f.Info(i)
	if in.Op != ir.OpCall || in.CallConv != ir.CallTail && in.CallConv != ir.CallSwiftTail || in.CallConv != f.CallConv ||
		in.Flags&ir.Tail == 0 || l.isLegal(in.Type) || l.result != 0 {
		return false
	}
	next := f.Next(i)
	for f.Op(next).IsDebug() {
		next = f.Next(next)
	}
	return f.Op(next) == ir.OpRet && slices.Contains(f.Operands(next), i.Value())
}

func (l *Legalizer) rewriteOperation(i ir.Inst, in ir.Info) (keep bool) {
	f := l.f
	for n, v := range f.Operands(i) {
		switch {
		case v.IsLocal():
			f.SetOperand(i, n, l.resolveLocal(v))
		case !l.isPlain(v) && in.Op != ir.OpLandingPad && !l.isThreadLocalAddress(i):
			f.SetOperand(i, n, computeConstant(&l.builder, v))
		}
	}
	operands := f.Operands(i)
	switch {
	case l.accepts(&in, operands):
		return true
	case in.Op == ir.OpRet:
		flattenReturn(&l.builder, operands[0], l.result)
	default:
		l.replaced[i] = expand(&l.builder, operation{in, operands})
	}
	return false
}

func (l *Legalizer) resolveLocal(v ir.Value) ir.Value {
	if v.Kind() == ir.ValueArg {
		return l.args[v.Index()]
	}
	if with := l.replaced[v.Index()]; with != 0 {
		return with
	}
	return v
}

func (l *Legalizer) splitPhi(i ir.Inst) (keep bool) {
	t := l.f.Info(i).Type
	if l.isLegal(t) {
		l.phis = append(l.phis, splitPhi{i, i, 1})
		return true
	}
	phi := splitPhi{old: i, first: ir.Inst(l.f.NumInsts())}
	for _, part := range l.flatTypes(nil, t) {
		l.insert(ir.Info{Op: ir.OpPhi, Type: part})
		phi.count++
	}
	next := phi.first - 1
	l.replaced[i] = l.assemble(t, func(ir.Type) ir.Value { next++; return next.Value() })
	l.phis = append(l.phis, phi)
	return false
}

// fillPhi gives phis their operands, once every value has been rewritten.
func (l *Legalizer) fillPhi(phi splitPhi) {
	f := l.f
	for n, end := 0, len(f.Operands(phi.old)); n < end; n += 2 {
		v, from := f.Operand(phi.old, n), f.Operand(phi.old, n+1).Block()
		if l.last[from] == 0 {
			v = l.m.Poison(f.Info(phi.old).Type)
		} else {
			from = l.edgeSource(from, f.BlockOf(phi.first))
			l.at, l.loc = f.Before(f.Last(from)), 0
		}
		if v.IsLocal() {
			v = l.resolveLocal(v)
		} else if !l.isPlain(v) {
			v = computeConstant(&l.builder, v)
		}
		if phi.old == phi.first {
			f.SetOperand(phi.old, n, v)
			f.SetOperand(phi.old, n+1, from.Value())
			continue
		}
		l.parts = l.flatten(l.parts[:0], v)
		l.spend(instCost / 4 * len(l.parts))
		for k, part := range l.parts {
			f.AddIncoming(phi.first+ir.Inst(k), part, from)
		}
	}
}

// edgeSource returns the block that now leads to a successor of a block of the input. An invoke
// whose results were taken apart is followed by blocks that only its normal edge goes through.
func (l *Legalizer) edgeSource(from, to ir.Block) ir.Block {
	if len(l.unwinds) > 0 && l.f.Pad(to) != 0 && l.unwinds[from] != 0 {
		return l.unwinds[from]
	}
	return l.last[from]
}
