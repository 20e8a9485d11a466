package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// An async function pointer is a constant { i32 relative address, i32 context size }.
const contextSizeField = 1

// asyncPointerOf returns the variable that an operand names, if it is an async function pointer.
func asyncPointerOf(m *ir.Module, v ir.Value) *ir.Global {
	g := m.GlobalOf(m.StripConstCasts(v))
	if g == nil || m.Kind(g.ValueType) != ir.KindStruct || m.ConstKind(g.Init) != ir.ConstAggregate {
		return nil
	}
	if fields := m.Fields(g.ValueType); len(fields) <= contextSizeField || !m.IsInt(fields[contextSizeField]) {
		return nil
	}
	return g
}

func setContextSize(m *ir.Module, pointer *ir.Global, size uint64) {
	fields := slices.Clone(m.ConstOperands(pointer.Init))
	fields[contextSizeField] = m.Int(m.ConstType(fields[contextSizeField]), int64(size))
	pointer.Init = m.Aggregate(pointer.ValueType, fields...)
}

// contextSize returns how much the caller of an async coroutine must allocate.
func (p *plan) contextSize() uint64 { return ir.AlignUp(p.asyncFrameOffset()+p.size, p.async.align) }

// asyncID is the arguments of llvm.coro.id.async.
type asyncID struct {
	headerSize, align uint64
	context           ir.Value
	pointer           *ir.Global
}

// asyncFrameOffset returns where the frame starts in the context.
func (p *plan) asyncFrameOffset() uint64 { return ir.AlignUp(p.async.headerSize, p.align) }

// The low byte of a suspend's first argument says which result is the context; the next, which is swiftself.
func contextResult(f *ir.Function, suspend ir.Inst) int {
	return int(constantArg(f, suspend, suspendContext) & 0xff)
}

func checkAsync(s *shape) error {
	f, m := s.f, s.m
	context := constantArg(f, s.id, asyncContext)
	s.async = asyncID{
		headerSize: constantArg(f, s.id, asyncHeaderSize), align: max(1, constantArg(f, s.id, asyncAlign)),
		context: ir.Arg(int(min(context, uint64(f.NumParams())))), pointer: asyncPointerOf(m, f.Args(s.id)[asyncPointer]),
	}
	switch {
	case !isPowerOfTwo(s.async.align):
		return malformed(f, s.id, "the context's alignment must be a power of two")
	case context >= uint64(f.NumParams()) || f.TypeOf(s.async.context) != ir.Ptr:
		return malformed(f, s.id, "the context must be a pointer parameter")
	case s.async.pointer == nil:
		return malformed(f, s.id, "the async function pointer must be a defined variable that holds an address and a size")
	case f.ResultType() != ir.Void:
		return malformed(f, s.id, "an async coroutine returns void")
	}
	for _, site := range s.sites {
		i, t := site.suspend, f.Info(site.suspend).Type
		projection := functionArg(f, i, suspendProjection)
		switch {
		case m.Kind(t) != ir.KindStruct || m.Member(t, uint64(contextResult(f, i))) != ir.Ptr:
			return malformed(f, i, "an async suspend returns a struct, with the context where its first argument says")
		case projection == nil || projection.ValueType != m.FunctionType(ir.Ptr, []ir.Type{ir.Ptr}, false):
			return malformed(f, i, "the context projection must be a function from a pointer to a pointer")
		}
		if err := checkTailCall(s, i, suspendCallee); err != nil {
			return err
		}
	}
	for _, end := range s.calls[ir.IntrCoroEndAsync] {
		if err := checkTailCall(s, end, endCallee); err != nil {
			return err
		}
	}
	return nil
}

// checkTailCall checks the function, at an argument of an intrinsic, that takes the rest of the arguments.
func checkTailCall(s *shape, i ir.Inst, at int) error {
	f := s.f
	if len(f.Args(i)) <= at {
		return nil
	}
	callee, types := functionArg(f, i, at), typesOf(f, f.Args(i)[at+1:])
	if callee != nil {
		types = types[:min(len(types), callee.NumParams())] // as in LLVM, any more are dropped
	}
	if callee == nil || !slices.EqualFunc(types, callee.ParamTypes(), func(from, to ir.Type) bool { return coercion(s.m, from, to) != ir.OpNone }) {
		return malformed(f, i, "argument %d must be a function that takes the arguments after it", at+1)
	}
	return nil
}

// coercion returns the cast that mends an argument's type, which an optimiser may change in a variadic call.
func coercion(m *ir.Module, from, to ir.Type) ir.Opcode {
	for _, op := range [...]ir.Opcode{ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr} {
		if from == to || m.CanCast(op, from, to) {
			return op
		}
	}
	return ir.OpNone
}

type asyncLowering struct {
	*rewriter
	continuations []*ir.Function
	projections   []*ir.Function
	contexts      []int
}

// swiftSuffixes are the projections by which Swift's tools know a continuation, and how they spell its name.
var swiftSuffixes = map[string]string{"__swift_async_resume_project_context": "TQ", "__swift_async_resume_get_context": "TY"}

func declareAsync(p *rewriter) *asyncLowering {
	f, m := p.f, p.m
	l := &asyncLowering{rewriter: p}
	for n, site := range p.sites {
		projection, context := functionArg(f, site.suspend, suspendProjection), contextResult(f, site.suspend)
		suffix := ".resume." + strconv.Itoa(n)
		if letters, ok := swiftSuffixes[projection.Name()]; ok {
			suffix = letters + strconv.Itoa(n) + "_"
		}
		params, attrs := m.Fields(f.Info(site.suspend).Type), m.AttrList(p.partAttrs(), 0)
		if m.HasAttr(m.ParamAttrs(f.Attrs, p.async.context.Index()), ir.AttrSwiftAsync) {
			attrs = m.WithParamAttrs(attrs, context, m.AddFlagAttrs(0, ir.AttrSwiftAsync))
			if self := int(constantArg(f, site.suspend, suspendContext) >> 8 & 0xff); self != 0 && self != context && self < len(params) {
				attrs = m.WithParamAttrs(attrs, self, m.AddFlagAttrs(0, ir.AttrSwiftSelf))
			}
		}
		l.continuations = append(l.continuations, p.addPart(suffix, m.FunctionType(ir.Void, params, false), f.CallConv, attrs))
		l.projections, l.contexts = append(l.projections, projection), append(l.contexts, context)
	}
	return l
}

func (l *asyncLowering) makeFrame(b *ir.Builder) ir.Value {
	return b.Offset(l.async.context, int64(l.asyncFrameOffset()))
}

func (l *asyncLowering) suspend(g body, n int) {
	suspend := l.sites[n].suspend
	if resume := g.Args(suspend)[suspendResume].Inst(); g.Function.CalledIntrinsic(resume) == ir.IntrCoroAsyncResume {
		g.Replace(resume, l.continuations[n].Value())
	}
	l.leave(g, suspend, suspendCallee)
	g.Erase(suspend)
}

func (l *asyncLowering) end(g body, end ir.Inst, unwinds bool) {
	switch {
	case unwinds:
	case g.Function.CalledIntrinsic(end) == ir.IntrCoroEndAsync && len(g.Args(end)) > endCallee:
		l.leave(g, end, endCallee)
	default:
		terminate(g.Function, end, ir.Info{Op: ir.OpRet})
	}
}

// leave ends a block with a tail call of the function at an argument of an intrinsic.
func (l *asyncLowering) leave(g body, i ir.Inst, at int) {
	b := g.BuildBefore(i)
	callee, args := functionArg(g.Function, i, at), slices.Clone(g.Args(i)[at+1:])
	for n, t := range callee.ParamTypes() {
		args[n] = b.Cast(coercion(l.m, g.TypeOf(args[n]), t), args[n], t)
	}
	before := g.Prev(i)
	l.callOrInline(b, callee, args[:callee.NumParams()])
	if last := g.Prev(i); last != before && g.Op(last) == ir.OpCall {
		info := g.Info(last)
		if called := g.CalledFunction(last) == callee; called || info.Flags&ir.MustTail != 0 {
			if info.Flags &^= ir.TailFlags; l.canMustTail(l.f, info) {
				info.Flags |= ir.MustTail
			}
		}
	}
	terminate(g.Function, i, ir.Info{Op: ir.OpRet})
}

// callOrInline copies the body of a function that is one block, as the glue that front ends write
// is: its own tail call then becomes the coroutine's.
func (l *asyncLowering) callOrInline(b *ir.Builder, callee *ir.Function, args []ir.Value) ir.Value {
	b.Loc = l.callLocation(b.Loc)
	if !l.canInline(callee) {
		call := b.Call(callee, args...)
		b.F.Info(call).Attrs = l.m.AttrList(0, 0, l.m.AllParamAttrs(callee.Attrs)...)
		return call.Value()
	}
	copier := transform.NewCopier(callee, b.F)
	for n, arg := range args {
		copier.Map(ir.Arg(n), arg)
	}
	ret := callee.Last(callee.Entry())
	for i := callee.First(callee.Entry()); i != ret; i = callee.Next(i) {
		if !callee.Op(i).IsDebug() {
			copied := copier.CopyInst(i, b.At)
			info := b.F.Info(copied)
			info.Loc, info.Attachments = b.Loc, l.m.Detach(info.Attachments, ir.AttachAssignID)
			if callee.ResultType() != ir.Void {
				info.Flags &^= ir.MustTail
			}
		}
	}
	if callee.ResultType() == ir.Void {
		return 0
	}
	result, _ := copier.Lookup(callee.Operand(ret, 0))
	return result
}

func (l *asyncLowering) canInline(callee *ir.Function) bool {
	if l.module.coroutines[callee] != nil || callee.IsDeclaration() || callee.Entry() != callee.LastBlock() || l.m.IsVariadic(callee.ValueType) ||
		callee.IsInterposable() {
		return false
	}
	for n := range callee.NumParams() {
		if l.m.HasAttr(l.m.ParamAttrs(callee.Attrs, n), ir.AttrByVal) {
			return false
		}
	}
	for i := range callee.AllInsts() {
		if callee.Op(i) == ir.OpAlloca {
			return false
		}
	}
	return callee.Op(callee.Last(callee.Entry())) == ir.OpRet
}

func (l *asyncLowering) defineParts(c *cloner) {
	for n, part := range l.continuations {
		b := c.start(part)
		context := l.callOrInline(b, l.projections[n], []ir.Value{ir.Arg(l.contexts[n])})
		c.continuation(b, l.sites[n], b.Offset(context, int64(l.asyncFrameOffset())), arguments(part))
	}
}
