package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// A cloner puts a copy of a callee's body in place of a call. It folds constants as it goes, and
// copies only the blocks that the arguments let it reach. It only reads the callee, as other
// goroutines may be doing too.
type cloner struct {
	body
	callee *ir.Function
	call   ir.Inst
	args   []ir.Value
	// stackTop is the stack pointer from before the callee's dynamic allocas, or 0 if it has none.
	stackTop ir.Value
	// keepsMustTail says that the call is musttail, so those of the callee stay so, with their returns.
	keepsMustTail bool
	values        []ir.Value // by the callee's instruction
	blocks        []ir.Block // by the callee's block
	// onlyTo is, for a block whose branch was folded, where it goes.
	onlyTo []ir.Block
	work   []ir.Block

	operands        []ir.Value
	phis, records   []ir.Inst // the callee's, whose operands are filled in at the end
	returns         []ir.Inst // the copies, from here on
	throwers, pads  []ir.Inst
	allocas, marked []ir.Inst
	copies          []ir.Value // of arguments that are passed by value
	retries         []ir.Inst
	debug           inlinedDebugInfo
	unwinder        unwinder
}

// inline replaces a call, and appends to a list those calls of the copy that deserve another look. Blocks may be left unreachable.
func (c *cloner) inline(u *pass.Unit, call ir.Inst, callee *ir.Function, s *summary, retries []ir.Inst) []ir.Inst {
	c.open(u)
	f := c.f
	c.callee, c.call, c.retries = callee, call, retries
	c.values, c.blocks = grow.Zeroed(c.values, callee.NumInsts()), grow.Zeroed(c.blocks, callee.NumBlocks())
	c.onlyTo = grow.Zeroed(c.onlyTo, callee.NumBlocks())
	c.phis, c.records, c.returns, c.throwers, c.pads = c.phis[:0], c.records[:0], c.returns[:0], c.throwers[:0], c.pads[:0]
	c.allocas, c.marked, c.copies = c.allocas[:0], c.marked[:0], c.copies[:0]
	c.debug.begin(f, call, callee)
	c.passArguments()
	if c.stackTop = 0; s.growsStack {
		c.stackTop = c.before(call).builder().CallIntrinsic(ir.IntrStacksave, c.m.PointerType(c.m.Layout().AllocaAddrSpace)).Value()
	}
	c.keepsMustTail = s.hasMustTail && f.Info(call).Flags&ir.MustTail != 0
	if last := callee.Last(callee.Entry()); callee.Op(last) == ir.OpRet && f.Op(call) == ir.OpCall && !c.keepsMustTail {
		c.inlineStraight(last)
	} else {
		c.inlineBlocks()
	}
	return c.retries
}

// passArguments copies what is passed by value.
func (c *cloner) passArguments() {
	f, m := c.f, c.m
	c.args = append(c.args[:0], f.Args(c.call)...)
	for n, arg := range c.args {
		byval := m.Attr(m.ParamAttrs(c.callee.Attrs, n), ir.AttrByVal)
		if byval.Kind == ir.AttrNone {
			continue
		}
		align := max(m.Attr(m.ParamAttrs(c.callee.Attrs, n), ir.AttrAlign).Int, m.Layout().MaxAlign(byval.Type))
		c.args[n] = c.newAlloca(byval.Type, ir.AlignOf(align))
		b := c.before(c.call).builder()
		b.LifetimeStart(c.args[n])
		b.MemCpy(c.args[n], arg, m.Layout().Size(byval.Type), 1)
		c.copies = append(c.copies, c.args[n])
	}
}

// inlineStraight inlines a callee of one block, with no need to split the caller's.
func (c *cloner) inlineStraight(ret ir.Inst) {
	f, callee := c.f, c.callee
	// A placeholder keeps the place where the copy starts.
	start := c.before(c.call).emit(ir.Info{Op: ir.OpUnreachable, Type: ir.Void}).Inst()
	for i := callee.First(callee.Entry()); i != ret; i = callee.Next(i) {
		c.copyInst(i, f.Before(c.call))
	}
	c.fillRecords()
	if len(callee.Operands(ret)) > 0 {
		f.ReplaceAllUses(c.call.Value(), c.mapped(callee.Operand(ret, 0)))
	}
	c.markLifetimes(f.Before(start), f.Before(c.call))
	f.Erase(start)
	f.Erase(c.call)
}

func (c *cloner) inlineBlocks() {
	f, callee, call := c.f, c.callee, c.call
	head := f.BlockOf(call)
	var rest ir.Block
	if f.Op(call) == ir.OpInvoke {
		rest = transform.SplitEdge(f, ir.Use{User: call, Operand: len(f.Operands(call)) - 2}, "")
	} else {
		rest = transform.SplitBlock(f, f.Next(call), "")
		f.Erase(f.Last(head))
	}
	entry := c.reach(callee.Entry())
	for len(c.work) > 0 {
		b := grow.Pop(&c.work)
		for i := range callee.Insts(b) {
			c.copyInst(i, f.End(c.blocks[b]))
		}
	}
	after := head
	for b := range callee.Blocks() {
		if c.blocks[b] != 0 {
			f.MoveBlock(c.blocks[b], after)
			after = c.blocks[b]
		}
	}
	c.fillPhis()
	c.fillRecords()
	c.joinReturns(rest)
	c.markLifetimes(f.Before(call), f.Start(rest))
	if f.Op(call) == ir.OpInvoke {
		if c.stackTop != 0 {
			c.throwers, c.pads = c.unwinder.restoreStack(c.u, call, c.stackTop, c.throwers, c.pads)
		}
		c.unwinder.redirect(c.u, call, c.throwers, c.pads)
	}
	c.before(call).jump(entry)
	f.Erase(call)
}

// reach returns the copy of a block, which it adds to the work if need be. A block is reached only
// from one that is copied, so all that dominate it are copied before it.
func (c *cloner) reach(b ir.Block) ir.Block {
	if c.blocks[b] == 0 {
		c.blocks[b], c.work = c.f.NewBlock(c.callee.NameOf(b.Value())), append(c.work, b)
	}
	return c.blocks[b]
}

func (c *cloner) mapped(v ir.Value) ir.Value {
	switch v.Kind() {
	case ir.ValueInst:
		return c.values[v.Index()]
	case ir.ValueArg:
		return c.args[v.Index()]
	case ir.ValueBlock:
		return c.reach(v.Block()).Value()
	}
	return v
}

func (c *cloner) copyInst(i ir.Inst, at ir.Point) {
	f, callee, info := c.f, c.callee, *c.callee.Info(i)
	operands := callee.Operands(i)
	c.operands = c.operands[:0]
	static := info.Op == ir.OpAlloca && isStaticAlloca(callee, i)
	switch {
	case info.Op == ir.OpPhi:
		c.phis, operands = append(c.phis, i), nil
	case info.Op.IsDebug():
		if !c.debug.keepsRecords {
			return
		}
		c.records, operands = append(c.records, i), nil
	case info.Op == ir.OpBr && len(operands) == 3 || info.Op == ir.OpSwitch:
		if to := transform.TargetOn(callee, i, c.mapped(operands[0])); to != 0 {
			c.onlyTo[callee.BlockOf(i)] = to
			emitter{&c.body, at, c.debug.location(info.Loc)}.jump(c.reach(to))
			return
		}
	case info.Op == ir.OpCall && callee.CalledIntrinsic(i) == ir.IntrNoaliasScopeDecl:
		return
	case static:
		at, info.Loc = f.Top(f.Entry()), 0
	}
	constant := len(operands) > 0 && info.Op != ir.OpAlloca
	for _, v := range operands {
		v = c.mapped(v)
		c.operands, constant = append(c.operands, v), constant && v.IsConst()
	}
	if constant {
		if c.values[i] = fold.InstWith(callee, i, c.operands); c.values[i] != 0 {
			return
		}
	}
	if !static {
		info.Loc = c.debug.location(info.Loc)
	}
	if info.Attachments != 0 {
		info.Attachments = c.debug.attachments(info.Attachments)
	}
	info.Flags &^= ir.Tail // it may now be given the caller's allocas
	if !c.keepsMustTail {
		info.Flags &^= ir.MustTail
	}
	made := f.Insert(at, info, c.operands...)
	if c.values[i] = made.Value(); callee.HasNames() {
		f.SetName(made.Value(), callee.NameOf(i.Value()))
	}
	if info.Op.IsCall() && (!operands[0].IsConst() || c.gainsAlloca(i) || isMandatory(callee, i) && operands[0] != callee.Value()) {
		c.retries = append(c.retries, made)
	}
	if static {
		c.allocas = append(c.allocas, made)
	}
	c.note(made)
}

// gainsAlloca reports whether one of the callee's calls passes on an argument that turns out to be an alloca.
func (c *cloner) gainsAlloca(call ir.Inst) bool {
	target := c.callee.CalledFunction(call)
	if target == nil || target.IsDeclaration() || !slices.ContainsFunc(c.callee.Args(call), func(v ir.Value) bool {
		return v.Kind() == ir.ValueArg && c.op(c.mapped(v)) == ir.OpAlloca
	}) {
		return false
	}
	component := c.u.CallGraph().SCCOf(target)
	return component != nil && !component.Recursive
}

// note lists a copy that needs more work once all are made.
func (c *cloner) note(i ir.Inst) {
	f := c.f
	switch f.Op(i) {
	case ir.OpRet:
		if !c.keepsMustTail || !followsMustTail(f, i) {
			c.returns = append(c.returns, i)
		}
	case ir.OpLandingPad:
		c.pads = append(c.pads, i)
	case ir.OpResume:
		c.throwers = append(c.throwers, i)
	case ir.OpCall, ir.OpInvoke:
		if pointer, _ := f.LifetimeMarker(i); pointer != 0 {
			c.marked = append(c.marked, c.objectOf(pointer).Inst())
		} else if f.Op(i) == ir.OpCall && f.Op(c.call) == ir.OpInvoke && c.mayThrow(i) {
			c.throwers = append(c.throwers, i)
		}
	}
}

// followsMustTail reports whether a ret is that of a musttail call.
func followsMustTail(f *ir.Function, ret ir.Inst) bool {
	i := f.Prev(ret)
	for f.Op(i).IsDebug() || f.Op(i) == ir.OpBitCast {
		i = f.Prev(i)
	}
	return f.Op(i) == ir.OpCall && f.Info(i).Flags&ir.MustTail != 0
}

func (c *cloner) fillPhis() {
	callee := c.callee
	for _, phi := range c.phis {
		c.operands = c.operands[:0]
		for v, pred := range callee.Incoming(phi) {
			only := c.onlyTo[pred]
			// A folded switch has one edge left, however many it had to this block.
			if c.blocks[pred] == 0 || only != 0 && (only != callee.BlockOf(phi) || c.hasEntry(c.blocks[pred])) {
				continue
			}
			c.operands = append(c.operands, c.mapped(v), c.blocks[pred].Value())
		}
		c.f.SetOperands(c.values[phi].Inst(), c.operands...)
	}
}

func (c *cloner) hasEntry(pred ir.Block) bool {
	for n := len(c.operands) - 1; n > 0; n -= 2 {
		if c.operands[n] == pred.Value() {
			return true
		}
	}
	return false
}

// fillRecords gives debug records their operands, which need not dominate them, or have been copied at all.
func (c *cloner) fillRecords() {
	for _, record := range c.records {
		made, operands := c.values[record].Inst(), c.callee.Operands(record)
		c.operands = c.operands[:0]
		for n, v := range operands {
			// Assignment tracking links a record to one store, and there are now several.
			if c.callee.Op(record) == ir.OpDbgAssign && n >= ir.DbgAssignID && n <= ir.DbgAddress {
				c.f.Info(made).Op = ir.OpDbgValue
			} else if to := c.mapped(v); to != 0 || v == 0 {
				c.operands = append(c.operands, to)
			} else {
				c.operands = append(c.operands, c.m.Poison(c.callee.TypeOf(v)))
			}
		}
		c.f.SetOperands(made, c.operands...)
	}
}

// joinReturns makes each return jump to the block that follows the call.
func (c *cloner) joinReturns(rest ir.Block) {
	f, t := c.f, c.f.Info(c.call).Type
	c.operands = c.operands[:0]
	for _, ret := range c.returns {
		if t != ir.Void {
			c.operands = append(c.operands, f.Operand(ret, 0), f.BlockOf(ret).Value())
		}
		c.before(ret).jump(rest)
		f.Erase(ret)
	}
	if len(c.operands) == 2 {
		f.ReplaceAllUses(c.call.Value(), c.operands[0])
	} else if len(c.operands) > 2 {
		f.ReplaceAllUses(c.call.Value(), f.Insert(f.Top(rest), ir.Info{Op: ir.OpPhi, Type: t}, c.operands...).Value())
	}
}

// markLifetimes bounds the lives of the callee's allocas that have no markers, so that they can share
// stack slots, and stay out of a coroutine's frame. It frees the dynamic ones, which a loop would else pile up.
func (c *cloner) markLifetimes(start, end ir.Point) {
	loc := c.f.Info(c.call).Loc
	slices.Sort(c.marked)
	for _, alloca := range c.allocas {
		if _, marked := slices.BinarySearch(c.marked, alloca); !marked {
			emitter{&c.body, start, loc}.builder().LifetimeStart(alloca.Value())
			c.copies = append(c.copies, alloca.Value())
		}
	}
	for _, alloca := range c.copies {
		emitter{&c.body, end, loc}.builder().LifetimeEnd(alloca)
	}
	if c.stackTop != 0 {
		emitter{&c.body, end, loc}.builder().CallIntrinsic(ir.IntrStackrestore, ir.Void, c.stackTop)
	}
}
