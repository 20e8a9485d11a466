package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A cutter copies, from the resumed function, what some of its entries reach. A copy costs what
// it holds, so a coroutine with many continuations is not copied whole for each.
type cutter struct {
	*plan
	debug *variables
	from  *ir.Function
	rank  []int32 // of each block in the text

	to      *ir.Function
	entry   ir.Block
	insts   []ir.Value // by instruction of from
	blocks  []ir.Block // by block of from
	reached []ir.Block
	mapped  []ir.Inst
	// swiftError is the part's own slot for the coroutine's swifterror argument.
	swiftError ir.Value
	// allocationCalls are the copies of the coroutine's own coro.alloc and coro.free.
	allocationCalls []ir.Inst
}

func (p *plan) newCutter(debug *variables) *cutter {
	from := p.resumed.f
	c := &cutter{
		plan: p, debug: debug, from: from, rank: make([]int32, from.NumBlocks()),
		insts: make([]ir.Value, from.NumInsts()), blocks: make([]ir.Block, from.NumBlocks()),
	}
	n := int32(0)
	for b := range from.Blocks() {
		c.rank[b], n = n, n+1
	}
	return c
}

// start begins a part, and returns a builder in its entry block.
func (c *cutter) start(to *ir.Function) *ir.Builder {
	for _, b := range c.reached {
		c.blocks[b] = 0
	}
	for _, i := range c.mapped {
		c.insts[i] = 0
	}
	c.to, c.reached, c.mapped, c.swiftError, c.allocationCalls = to, c.reached[:0], c.mapped[:0], 0, nil
	c.entry = to.NewBlock("entry")
	b := to.BuildAt(to.End(c.entry))
	b.Loc = c.callLocation(0)
	return b
}

// bind makes a value of the part stand for a placeholder.
func (c *cutter) bind(placeholder, v ir.Value) {
	c.insts[placeholder.Inst()], c.mapped = v, append(c.mapped, placeholder.Inst())
}

// cut copies what the entries reach, and leaves the entry block for the caller to end, with blocks[entry] as targets.
func (c *cutter) cut(b *ir.Builder, frame ir.Value, entries ...ir.Block) {
	from, to := c.from, c.to
	c.bind(c.resumed.frame, frame)
	c.debug.declare(b, frame, false)
	const found = ^ir.Block(0)
	visit := func(block ir.Block) {
		if c.blocks[block] == 0 {
			c.blocks[block], c.reached = found, append(c.reached, block)
		}
	}
	for _, entry := range entries {
		visit(entry)
	}
	for n := 0; n < len(c.reached); n++ {
		for next := range from.Successors(c.reached[n]) {
			visit(next)
		}
	}
	slices.SortFunc(c.reached, func(a, b ir.Block) int { return cmp.Compare(c.rank[a], c.rank[b]) })
	c.reserve(len(entries))
	for _, block := range c.reached {
		c.blocks[block] = to.NewBlock(from.NameOf(block.Value()))
	}
	first := ir.Inst(to.NumInsts())
	for _, block := range c.reached {
		for i := range from.Insts(block) {
			if c.resumed.isNeeded(i) && c.insts[i] == 0 {
				c.copy(i, to.End(c.blocks[block]))
			}
		}
	}
	for i, end := first, ir.Inst(to.NumInsts()); i < end; i++ {
		c.mapOperands(i)
	}
}

// reserve sizes the part for the blocks reached, a jump to each entry, and a few addresses.
func (c *cutter) reserve(entries int) {
	insts, operands := 32, 64+4*entries
	for _, block := range c.reached {
		for i := range c.from.Insts(block) {
			insts, operands = insts+1, operands+len(c.from.Operands(i))
		}
	}
	c.to.Grow(insts, operands+operands/4, len(c.reached)+1)
}

// copy leaves the operands as the resumed function's.
func (c *cutter) copy(i ir.Inst, at ir.Point) ir.Inst {
	from := c.from
	info, operands := *from.Info(i), from.Operands(i)
	switch info.Op {
	case ir.OpPhi:
		operands = nil
		for v, pred := range from.Incoming(i) {
			if c.blocks[pred] != 0 {
				operands = append(operands, v, pred.Value())
			}
		}
	case ir.OpRet:
		// A way out that skips coro.end has no value that a continuation could return.
		if len(operands) == 0 && c.to.ResultType() != ir.Void {
			info.Op = ir.OpUnreachable
		}
	case ir.OpCall:
		if info.Flags&ir.MustTail != 0 && !c.canMustTail(c.to, &info) {
			info.Flags = info.Flags&^ir.MustTail | ir.Tail
		}
	}
	copied := c.to.Insert(at, info, operands...)
	c.to.SetName(copied.Value(), from.NameOf(i.Value()))
	c.bind(i.Value(), copied.Value())
	if k := c.declared.called(from, i); (k == coroAlloc || k == coroFree) && operands[1].IsConst() {
		c.allocationCalls = append(c.allocationCalls, copied)
	}
	return copied
}

func (c *cutter) mapOperands(i ir.Inst) {
	for n := range c.to.Operands(i) {
		if v := c.to.Operand(i, n); !v.IsConst() && v.Kind() != ir.ValueMetadata {
			mapped := c.mapValue(v)
			c.to.SetOperand(i, n, mapped)
		}
	}
}

func (c *cutter) mapValue(v ir.Value) ir.Value {
	switch i := v.Inst(); {
	case v.Block() != 0:
		return c.blocks[v.Block()].Value()
	case i == 0 && c.m.HasAttr(c.m.ParamAttrs(c.f.Attrs, v.Index()), ir.AttrSwiftError):
		return c.swiftErrorSlot()
	case i != 0 && c.insts[i] != 0:
		return c.insts[i]
	case i == 0 || c.from.BlockOf(i) != c.resumed.entry:
		return c.m.Poison(c.from.TypeOf(v)) // only a debug record can get here
	}
	// What the resumed function's entry makes is copied when it is first needed, after its operands.
	for _, operand := range c.from.Operands(v.Inst()) {
		if operand.IsLocal() {
			c.mapValue(operand)
		}
	}
	at := c.to.End(c.entry)
	if c.from.Op(v.Inst()) == ir.OpAlloca {
		at = c.to.Top(c.entry)
	}
	copied := c.copy(v.Inst(), at)
	c.mapOperands(copied)
	return copied.Value()
}

func (c *cutter) swiftErrorSlot() ir.Value {
	for n := range c.to.NumParams() {
		if c.m.HasAttr(c.m.ParamAttrs(c.to.Attrs, n), ir.AttrSwiftError) {
			return ir.Arg(n)
		}
	}
	if c.swiftError == 0 {
		b := c.to.BuildAt(c.to.Top(c.entry))
		c.swiftError = b.Alloca(ir.Ptr, 0)
		c.to.Info(c.swiftError.Inst()).Flags |= ir.SwiftError
		b.Store(c.m.Zero(ir.Ptr), c.swiftError, 0)
	}
	return c.swiftError
}

// finishPart tells a part, or a copy of the current one, whether its frame came from the allocator.
func (c *cutter) finishPart(part *ir.Function, allocated bool) {
	for _, i := range c.allocationCalls {
		settle(part, i, allocated)
	}
	c.finish(part)
}

// continuation defines the function that resumes one site of a retcon or async coroutine. results are what the suspend returns.
func (c *cutter) continuation(b *ir.Builder, site site, frame ir.Value, results []ir.Value) {
	if site.result != 0 {
		t := c.f.TypeOf(site.result)
		if len(results) == 1 && b.F.TypeOf(results[0]) == t {
			c.bind(site.result, results[0])
		} else {
			c.bind(site.result, aggregate(b, t, results))
		}
	}
	c.cut(b, frame, site.resume)
	b.Br(c.blocks[site.resume])
	c.finishPart(b.F, true)
}

// aggregate builds a struct from its first fields.
func aggregate(b *ir.Builder, t ir.Type, fields []ir.Value) ir.Value {
	result := b.F.Module.Poison(t)
	for n, v := range fields {
		result = b.InsertValue(result, v, n)
	}
	return result
}

// arguments returns a continuation's arguments as data, which a swifterror slot is not.
func arguments(f *ir.Function) []ir.Value {
	m, args := f.Module, make([]ir.Value, f.NumParams())
	for n, t := range f.ParamTypes() {
		if args[n] = ir.Arg(n); m.HasAttr(m.ParamAttrs(f.Attrs, n), ir.AttrSwiftError) {
			args[n] = m.Poison(t)
		}
	}
	return args
}
