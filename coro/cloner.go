package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// A cloner makes a part of the coroutine, such as f.resume, by copying what some entries of the
// resumed function reach. A copy costs what it holds, however many parts the coroutine has.
type cloner struct {
	*rewriter
	debug  *variables
	from   *ir.Function
	rank   []int32 // of each block in the text
	copier *transform.Copier
	// reachedIn and copiedIn hold the last part that has each block and instruction of from.
	reachedIn, copiedIn []*ir.Function
	kept                []ir.Inst

	to    *ir.Function
	entry ir.Block
	// swiftError is the part's own slot for the coroutine's swifterror argument.
	swiftError ir.Value
	// allocationCalls are the copies of the coroutine's own coro.alloc and coro.free.
	allocationCalls []ir.Inst
}

func newCloner(p *rewriter, debug *variables) *cloner {
	from := p.resumed.f
	c := &cloner{rewriter: p, debug: debug, from: from, rank: make([]int32, from.NumBlocks()), copier: transform.NewCopier(from, nil)}
	c.reachedIn, c.copiedIn = make([]*ir.Function, from.NumBlocks()), make([]*ir.Function, from.NumInsts())
	n := int32(0)
	for b := range from.Blocks() {
		c.rank[b], n = n, n+1
	}
	return c
}

// start begins a part, and returns a builder in its entry block.
func (c *cloner) start(to *ir.Function) *ir.Builder {
	c.copier.Reset(c.from, to)
	c.to, c.swiftError, c.allocationCalls, c.entry = to, 0, nil, to.NewBlock("entry")
	b := to.BuildAt(to.End(c.entry))
	b.Loc = c.callLocation(0)
	return b
}

func (c *cloner) isMapped(v ir.Value) bool {
	_, mapped := c.copier.Lookup(v)
	return mapped
}

func (c *cloner) blockFor(b ir.Block) ir.Block {
	copied, _ := c.copier.Lookup(b.Value())
	return copied.Block()
}

// clone copies what the entries reach, and leaves the part's entry block for the caller to end.
func (c *cloner) clone(b *ir.Builder, frame ir.Value, entries ...ir.Block) {
	from := c.from
	c.copier.Map(c.resumed.frame, frame)
	c.debug.declare(b, frame, false)
	blocks := c.reach(entries)
	kept := c.kept[:0]
	operands := 0
	for _, block := range blocks {
		for i := range from.Insts(block) {
			if c.resumed.isNeeded(i) && !c.isMapped(i.Value()) {
				kept, operands = append(kept, i), operands+len(from.Operands(i))
			}
		}
	}
	c.kept = kept
	c.to.Grow(len(kept)+32, operands+operands/4+64+4*len(entries), len(blocks)+2)
	for _, i := range kept {
		c.copiedIn[i] = c.to
	}
	for _, i := range kept {
		for n, v := range from.Operands(i) {
			if v.IsLocal() && (from.Op(i) != ir.OpPhi || c.reachedIn[from.Operand(i, n+1).Block()] == c.to) {
				c.mapFromOutside(v)
			}
		}
	}
	c.copier.CopyBlocksAlone(blocks, c.to.LastBlock(), func(i ir.Inst) bool { return c.copiedIn[i] == c.to })
	for _, i := range kept {
		copied, _ := c.copier.Lookup(i.Value())
		c.adapt(copied.Inst())
	}
}

// reach returns the blocks that some entries lead to, in the order of the text.
func (c *cloner) reach(entries []ir.Block) (blocks []ir.Block) {
	visit := func(block ir.Block) {
		if c.reachedIn[block] != c.to {
			c.reachedIn[block], blocks = c.to, append(blocks, block)
		}
	}
	for _, entry := range entries {
		visit(entry)
	}
	for n := 0; n < len(blocks); n++ {
		for next := range c.from.Successors(blocks[n]) {
			visit(next)
		}
	}
	slices.SortFunc(blocks, func(a, b ir.Block) int { return cmp.Compare(c.rank[a], c.rank[b]) })
	return blocks
}

// mapFromOutside gives the part its own version of a value that no copied block defines.
func (c *cloner) mapFromOutside(v ir.Value) {
	switch i := v.Inst(); {
	case !v.IsLocal() || c.copiedIn[i] == c.to || c.isMapped(v):
	case i == 0 && c.m.HasAttr(c.m.ParamAttrs(c.f.Attrs, v.Index()), ir.AttrSwiftError):
		c.copier.Map(v, c.swiftErrorSlot())
	case i == 0 || c.from.BlockOf(i) != c.resumed.entry:
		c.copier.Map(v, c.m.Poison(c.from.TypeOf(v))) // only a debug record can get here
	default:
		// The reloads and addresses in the resumed function's entry are copied when they are first needed.
		for _, operand := range c.from.Operands(i) {
			c.mapFromOutside(operand)
		}
		at := c.to.End(c.entry)
		if c.from.Op(i) == ir.OpAlloca {
			at = c.to.Top(c.entry)
		}
		c.copier.CopyInst(i, at)
	}
}

// adapt fits a copied instruction to the part's type.
func (c *cloner) adapt(i ir.Inst) {
	switch info := c.to.Info(i); info.Op {
	case ir.OpRet:
		// A way out that skips coro.end has no value that a continuation could return.
		if len(c.to.Operands(i)) == 0 && c.to.ResultType() != ir.Void {
			info.Op = ir.OpUnreachable
		}
	case ir.OpCall:
		if info.Flags&ir.MustTail != 0 && !c.canMustTail(c.to, info) {
			info.Flags = info.Flags&^ir.MustTail | ir.Tail
		}
		if k := c.to.CalledIntrinsic(i); (k == ir.IntrCoroAlloc || k == ir.IntrCoroFree) && c.to.Args(i)[0].IsConst() {
			c.allocationCalls = append(c.allocationCalls, i)
		}
	}
}

func (c *cloner) swiftErrorSlot() ir.Value {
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
func (c *cloner) finishPart(part *ir.Function, allocated bool) {
	for _, i := range c.allocationCalls {
		replaceAllocationCall(part, i, allocated)
	}
	c.finish(part)
}

// continuation defines the function that resumes one site of a retcon or async coroutine. results are what the suspend returns.
func (c *cloner) continuation(b *ir.Builder, site site, frame ir.Value, results []ir.Value) {
	if site.result != 0 {
		t := c.f.TypeOf(site.result)
		if len(results) == 1 && b.F.TypeOf(results[0]) == t {
			c.copier.Map(site.result, results[0])
		} else {
			c.copier.Map(site.result, aggregate(b, t, results))
		}
	}
	c.clone(b, frame, site.resume)
	b.Br(c.blockFor(site.resume))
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
