package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
)

// members returns the fields of a struct, nothing for void, and any other type by itself.
func members(m *ir.Module, t ir.Type) []ir.Type {
	switch {
	case t == ir.Void:
		return nil
	case m.Kind(t) == ir.KindStruct:
		return m.Fields(t)
	}
	return []ir.Type{t}
}

func typesOf(f *ir.Function, values []ir.Value) []ir.Type {
	types := make([]ir.Type, len(values))
	for n, v := range values {
		types[n] = f.TypeOf(v)
	}
	return types
}

// holds reports whether a value of type t is the values of the types, together or as the only one.
func holds(m *ir.Module, t ir.Type, types []ir.Type) bool {
	return slices.Equal(members(m, t), types) || len(types) == 1 && types[0] == t
}

func isPowerOfTwo(n uint64) bool { return n != 0 && n&(n-1) == 0 && n <= ir.MaxAlign }

func checkRetcon(s *shape) error {
	f, m := s.f, s.m
	s.buffer = f.Args(s.id)[retconBuffer]
	prototype, allocate, release := functionArg(f, s.id, retconPrototype), functionArg(f, s.id, retconAllocate), functionArg(f, s.id, retconRelease)
	returned := members(m, f.ResultType())
	switch {
	case !isPowerOfTwo(constantArg(f, s.id, retconAlign)):
		return malformed(f, s.id, "the buffer's alignment must be a power of two")
	case prototype == nil || prototype.NumParams() == 0 || prototype.ParamTypes()[0] != ir.Ptr:
		return malformed(f, s.id, "the prototype must be a function that takes the buffer first")
	case allocate == nil || allocate.NumParams() != 1 || !m.IsInt(allocate.ParamTypes()[0]) || allocate.ResultType() != ir.Ptr:
		return malformed(f, s.id, "the allocator must be a function from an integer to a pointer")
	case release == nil || !slices.Equal(release.ParamTypes(), []ir.Type{ir.Ptr}):
		return malformed(f, s.id, "the deallocator must be a function of one pointer")
	case len(returned) == 0 || returned[0] != f.TypeOf(f.Value()):
		return malformed(f, s.id, "the coroutine must return its continuation first")
	case s.abi == Retcon && prototype.ResultType() != f.ResultType():
		return malformed(f, s.id, "the prototype must return what the coroutine does")
	}
	for _, site := range s.sites {
		yielded := f.Args(site.suspend)
		if len(yielded) != len(returned)-1 {
			return malformed(f, site.suspend, "this suspend yields %d values, but the coroutine returns %d after its continuation", len(yielded), len(returned)-1)
		}
		for n, t := range typesOf(f, yielded) {
			if t != returned[1+n] && !m.CanCast(ir.OpBitCast, t, returned[1+n]) {
				return malformed(f, site.suspend, "value %d that this suspend yields does not have the type that the coroutine returns", n+1)
			}
		}
		if !holds(m, f.Info(site.suspend).Type, prototype.ParamTypes()[1:]) {
			return malformed(f, site.suspend, "this suspend must return the prototype's parameters after the buffer")
		}
	}
	for _, end := range s.ends {
		if s.abi == RetconOnce && !s.unwinds(end) && !holds(m, prototype.ResultType(), typesOf(f, s.resultsOf(end))) {
			return malformed(f, end, "the results of this end must be what the prototype returns")
		}
	}
	return nil
}

// allocate calls a retcon coroutine's allocator.
func (s *shape) allocate(b *ir.Builder, size ir.Value) ir.Value {
	allocate := functionArg(s.f, s.id, retconAllocate)
	op, t := ir.OpZExt, allocate.ParamTypes()[0]
	if s.m.Bits(b.F.TypeOf(size)) > s.m.Bits(t) {
		op = ir.OpTrunc
	}
	if n, constant := s.m.UintValue(size); constant {
		size = s.m.Int(t, int64(n))
	}
	b.Loc = s.callLocation(b.Loc)
	return b.Call(allocate, b.Cast(op, size, t)).Value()
}

func (s *shape) release(b *ir.Builder, memory ir.Value) ir.Inst {
	b.Loc = s.callLocation(b.Loc)
	return b.Call(functionArg(s.f, s.id, retconRelease), memory)
}

// fitsBuffer reports whether a retcon coroutine's frame is in the caller's buffer. Otherwise the buffer holds its address.
func (l *retconLowering) fitsBuffer() bool {
	return l.size <= constantArg(l.f, l.id, retconSize) && l.align <= constantArg(l.f, l.id, retconAlign)
}

type retconLowering struct {
	*rewriter
	prototype     *ir.Function
	continuations []*ir.Function
}

func declareRetcon(p *rewriter) *retconLowering {
	m := p.m
	l := &retconLowering{rewriter: p, prototype: functionArg(p.f, p.id, retconPrototype)}
	buffer := p.frameParamAttrs(constantArg(p.f, p.id, retconSize), constantArg(p.f, p.id, retconAlign))
	buffer = m.AddAttrs(m.ParamAttrs(l.prototype.Attrs, 0), slices.Collect(m.Attrs(buffer))...)
	attrs := m.WithParamAttrs(m.WithFunctionAttrs(l.prototype.Attrs, p.partAttrs()), 0, buffer)
	for n := range p.sites {
		l.continuations = append(l.continuations, p.addPart(".resume."+strconv.Itoa(n), l.prototype.ValueType, l.prototype.CallConv, attrs))
	}
	return l
}

func (l *retconLowering) makeFrame(b *ir.Builder) ir.Value {
	if l.fitsBuffer() {
		return l.buffer
	}
	frame := l.allocate(b, l.m.Int(ir.I64, int64(l.size)))
	b.Store(frame, l.buffer, l.bufferAlign())
	return frame
}

func (l *retconLowering) bufferAlign() uint64 {
	return min(constantArg(l.f, l.id, retconAlign), l.m.Layout().Align(ir.Ptr))
}

// leave returns values, together or as the only one.
func leave(g body, at ir.Inst, t ir.Type, values ...ir.Value) {
	if t != ir.Void && (len(values) != 1 || g.TypeOf(values[0]) != t) {
		values = []ir.Value{aggregate(g.BuildBefore(at), t, values)}
	}
	terminate(g.Function, at, ir.Info{Op: ir.OpRet}, values...)
}

func (l *retconLowering) suspend(g body, n int) {
	suspend := l.sites[n].suspend
	if g.isRamp || l.abi == Retcon {
		b, types := g.BuildBefore(suspend), members(l.m, l.f.ResultType())
		values := append([]ir.Value{l.continuations[n].Value()}, g.Args(suspend)...)
		for k, v := range values {
			values[k] = b.Cast(ir.OpBitCast, v, types[k])
		}
		leave(g, suspend, l.f.ResultType(), values...)
	}
	g.Erase(suspend)
}

func (l *retconLowering) end(g body, end ir.Inst, unwinds bool) {
	if !l.fitsBuffer() && g.frame != 0 {
		release := l.release(g.BuildBefore(end), g.frame)
		if pad := funcletOf(g.Function, end); pad != 0 {
			g.Info(release).Bundles = l.m.Bundles(ir.BundleShape{Tag: "funclet", Operands: 1})
			g.AppendOperands(release, pad)
		}
	}
	switch results := l.resultsCall(g.Function, end); {
	case unwinds:
	case g.isRamp || l.abi == Retcon:
		leave(g, end, l.f.ResultType(), l.m.Zero(members(l.m, l.f.ResultType())[0]))
	case results != 0:
		leave(g, end, l.prototype.ResultType(), slices.Clone(g.Args(results))...)
	default:
		leave(g, end, l.prototype.ResultType())
	}
}

func (l *retconLowering) defineParts(c *cloner) {
	for n, part := range l.continuations {
		b, frame := c.start(part), ir.Arg(0)
		if !l.fitsBuffer() {
			frame = b.Load(ir.Ptr, frame, l.bufferAlign())
		}
		part.SetName(frame, "frame")
		c.continuation(b, l.sites[n], frame, arguments(part)[1:])
	}
}
