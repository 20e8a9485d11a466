package extract

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// fillCallee gives the new function an entry block, copies of the region's blocks, and a stub for each exit.
func (r *rewriter) fillCallee() {
	f, g := r.f, r.callee
	r.copier.Reset(f, g)
	r.reserve()
	entry := g.NewBlock(r.blockName("entry"))
	b := g.BuildAt(g.End(entry))
	received := r.receiveInputs(b)
	for _, i := range r.Moved {
		r.copier.CopyInst(i, b.At)
	}
	stubs := make([]ir.Block, len(r.Exits))
	r.stubs = stubs
	for n, exit := range r.Exits {
		stubs[n] = g.NewBlock("")
		if exit.Block != 0 {
			r.copier.Map(exit.Block.Value(), name(g, stubs[n].Value(), f, exit.Block.Value(), ".exit"))
		} else {
			g.SetName(stubs[n].Value(), r.blockName(exit.Op.String()))
		}
	}
	r.copyBlocks(entry)
	header := r.copyOf(r.header.Value()).Block()
	b.Br(header)
	r.enterHeader(entry, received)
	r.returnOutputs(stubs, r.leaveByStubs(stubs))
	if r.options.GlobalsAsInputs {
		r.useGlobalParams(received)
	}
	if r.vaStart != 0 {
		r.copyVarArgs()
	}
	r.hoistAllocas(entry, header)
	r.moveDebugInfo(entry)
}

// reserve sizes the new function at once, as growing it by steps would take twice the memory.
func (r *rewriter) reserve() {
	insts, operands := len(r.Moved)+1+2*len(r.fields), len(r.Moved)+1+4*len(r.fields)
	for _, b := range r.Blocks {
		for i := range r.f.Insts(b) {
			insts, operands = insts+1, operands+len(r.f.Operands(i))
		}
	}
	for range r.f.Phis(r.header) {
		operands += 4
	}
	stubs := len(r.Exits)*(1+len(r.results)) + len(r.Outputs)*min(len(r.Exits), maxStoringStubs)
	r.callee.Grow(insts+stubs, operands+3*stubs, len(r.Blocks)+len(r.Exits)+1)
}

// blockName names a new block only in a function that has names.
func (r *rewriter) blockName(name string) string {
	if r.f.HasNames() {
		return name
	}
	return ""
}

func (r *rewriter) copyOf(v ir.Value) ir.Value {
	v, _ = r.copier.Lookup(v)
	return v
}

// receiveInputs returns what stands for each input in the new function.
func (r *rewriter) receiveInputs(b *ir.Builder) []ir.Value {
	f, g, m := r.f, r.callee, r.f.Module
	received := make([]ir.Value, len(r.Inputs))
	for n, v := range r.Inputs {
		in := r.inputs[n]
		if received[n] = ir.Arg(in.index); in.way == asField {
			received[n] = b.Load(r.fields[in.index], b.FieldAddress(r.structType, r.structArg, in.index), r.fieldAlign())
			if align := knownAlign(f, v); align > 1 {
				g.Attach(received[n].Inst(), ir.AttachAlign, m.Node(ir.Tuple, ir.ConstMD(m.Int(ir.I64, int64(align)))))
			}
		}
		switch {
		case r.definedInside(v):
			name(g, received[n], f, v, ".in")
		case v.IsLocal():
			r.copier.Map(v, name(g, received[n], f, v, ""))
		}
	}
	if r.structArg != 0 {
		g.SetName(r.structArg, r.blockName("args"))
	}
	return received
}

// copyBlocks copies all that moves, and nothing that refers to a value that the new function will not have.
func (r *rewriter) copyBlocks(entry ir.Block) {
	f := r.f
	r.copier.CopyBlocksFunc(r.Blocks, entry, r.moves)
	for _, b := range r.Blocks {
		for i := range f.Insts(b) {
			if f.Op(i).IsDebug() {
				r.poisonCallerValues(i, r.copyOf(i.Value()).Inst())
			}
		}
	}
}

// enterHeader gives each phi of the header one entry, from the new entry block, for all from outside.
func (r *rewriter) enterHeader(entry ir.Block, received []ir.Value) {
	if !r.loops {
		return
	}
	var operands []ir.Value
	n, input := 0, 0
	for phi := range r.f.Phis(r.header) {
		first := r.copyOf(r.entering[n])
		if r.entering[n] == phi.Value() {
			input += slices.Index(r.Inputs[input:], phi.Value())
			first = received[input]
		}
		operands = append(operands[:0], first, entry.Value())
		for v, from := range r.f.Incoming(phi) {
			if r.inside(from) {
				operands = append(operands, r.copyOf(v), r.copyOf(from.Value()))
			}
		}
		r.callee.SetOperands(r.copyOf(phi.Value()).Inst(), operands...)
		n++
	}
}

// leaveByStubs sends returns to their stubs, merges what the edges to each stub carry, and returns
// the value of each output in the new function.
func (r *rewriter) leaveByStubs(stubs []ir.Block) []ir.Value {
	f, g := r.f, r.callee
	for n, exit := range r.Exits {
		if exit.Block != 0 {
			continue
		}
		for _, from := range exit.from {
			last := r.copyOf(f.Last(from).Value()).Inst()
			g.SetOperands(last, stubs[n].Value())
			g.Info(last).Op, g.Info(last).Attachments = ir.OpBr, 0
		}
	}
	values := make([]ir.Value, len(r.Outputs))
	for n, out := range r.Outputs {
		if out.merge == nil {
			values[n] = r.copyOf(out.Value)
			continue
		}
		operands := make([]ir.Value, 0, 2*len(out.merge.entries))
		for _, entry := range out.merge.entries {
			operands = append(operands, r.copyOf(f.Operand(entry.User, entry.Operand)), r.copyOf(f.UseBlock(entry).Value()))
		}
		phi := g.Insert(g.End(stubs[out.merge.exit]), ir.Info{Op: ir.OpPhi, Type: out.Type}, operands...)
		values[n] = name(g, phi.Value(), f, out.Value, "")
	}
	return values
}

func (r *rewriter) calleeDominators() *analysis.DomTree {
	r.calleeCFG.Compute(r.callee)
	r.calleeDom.Compute(&r.calleeCFG)
	return &r.calleeDom
}

// Past this many exits, an output is stored where it is defined, and not once for each.
const maxStoringStubs = 4

// returnOutputs fills the stubs. An output that is not defined on all paths to an exit is not needed after it.
func (r *rewriter) returnOutputs(stubs []ir.Block, values []ir.Value) {
	g, m := r.callee, r.f.Module
	var dom *analysis.DomTree
	if len(stubs) > 1 && len(values) > 0 {
		dom = r.calleeDominators()
	}
	var atExits []int
	var exception ir.Value
	for n, v := range values {
		if r.Outputs[n].Thrown {
			exception = v
			continue
		}
		at := g.After(v.Inst())
		if g.Op(v.Inst()) == ir.OpPhi && len(stubs) > maxStoringStubs {
			at = g.Start(at.Block)
		}
		if r.outputs[n].way == asParam {
			name(g, ir.Arg(r.outputs[n].index), g, v, ".out")
		}
		open := !g.Op(g.Last(at.Block)).IsTerminator()
		if r.outputs[n].way != asResult && len(stubs) > maxStoringStubs && (at.Before != 0 || open) {
			r.storeOutput(g.BuildAt(at), n, v)
		} else {
			atExits = append(atExits, n)
		}
	}
	for exit, stub := range stubs {
		b := &ir.Builder{F: g, At: g.End(stub), Loc: r.f.Info(r.f.Last(r.Exits[exit].from[0])).Loc}
		if r.Exits[exit].Unwinds {
			b.Emit(ir.Info{Op: ir.OpResume}, exception)
			continue
		}
		var result ir.Value
		if len(r.results) > 0 {
			result = m.Poison(g.ResultType())
		}
		give := func(v ir.Value, index int) {
			if len(r.results) > 1 {
				v = b.InsertValue(result, v, index)
			}
			result = v
		}
		if exits := len(r.returning()); exits == 2 {
			give(m.Bool(exit == 0), 0)
		} else if exits > 2 {
			give(m.Int(ir.I32, int64(exit)), 0)
		}
		for _, n := range atExits {
			switch {
			case dom != nil && !dom.DominatesPoint(values[n], b.At):
			case r.outputs[n].way == asResult:
				give(values[n], r.outputs[n].index)
			default:
				r.storeOutput(b, n, values[n])
			}
		}
		b.Ret(result)
	}
}

func (r *rewriter) storeOutput(b *ir.Builder, n int, v ir.Value) {
	if out := r.outputs[n]; out.way == asField {
		b.Store(v, b.FieldAddress(r.structType, r.structArg, out.index), r.fieldAlign())
	} else {
		b.Store(v, ir.Arg(out.index), 0)
	}
}

func (r *rewriter) useGlobalParams(received []ir.Value) {
	g, params := r.callee, map[ir.Value]ir.Value{}
	for n, v := range r.Inputs {
		if v.IsConst() {
			params[v] = received[n]
		}
	}
	for i := range g.AllInsts() {
		for n, v := range g.Operands(i) {
			if param := params[v]; param != 0 && takesAsParameter(g, i, v) {
				g.SetOperand(i, n, param)
			}
		}
	}
}

// copyVarArgs turns each va_start into a copy of the list that the caller has started, as no call can pass "..." on.
func (r *rewriter) copyVarArgs() {
	g := r.callee
	for i := range g.AllInsts() {
		if g.CalledIntrinsic(i) == ir.IntrVaStart {
			g.BuildBefore(i).CallIntrinsic(ir.IntrVaCopy, ir.Void, g.Args(i)[0], r.listArg)
			g.Erase(i)
		}
	}
}

// hoistAllocas keeps the allocas of a function's entry block in an entry block, where they are static.
func (r *rewriter) hoistAllocas(entry, header ir.Block) {
	if g := r.callee; r.header == r.f.Entry() {
		for i := range g.Insts(header) {
			if g.Op(i) == ir.OpAlloca && g.Operand(i, 0).IsConst() && g.Info(i).Flags&ir.InAlloca == 0 {
				g.Move(i, g.Before(g.Last(entry)))
			}
		}
	}
}
