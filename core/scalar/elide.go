package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// An elider is coro-elide. It inlines the ramps of split coroutines, which are the functions that create
// their frames. A frame that cannot outlive the caller then becomes an alloca, and the calls that resume and
// destroy it become direct, and are inlined too. If the caller is a coroutine, the alloca goes into its frame.
type elider struct {
	inliner
	walker  analysis.PointerWalker
	begins  []ir.Inst
	visited []ir.Inst // by block: the coro.begin whose walk last reached it
	work    []ir.Inst

	// What the function at hand has left: bytes for frames, and instructions to walk over.
	room  uint64
	steps int
}

// An instance is a coroutine whose ramp was inlined.
type instance struct {
	id, begin ir.Inst
	// cleanup destroys the coroutine without freeing its frame.
	resume, destroy, cleanup *ir.Function
	size, align              uint64
}

const (
	// The bytes of all the frames that become allocas of one function, and of one that may recurse.
	maxElidedBytes, maxRecursiveBytes = 64 << 10, 1 << 10
	// maxLiveInstances is how many coroutines can be followed from one end of a function to the other.
	maxLiveInstances = 64
)

func (e *elider) run(u *pass.Unit) {
	e.begin(u)
	f := e.f
	e.inlineAll(func(call ir.Inst, callee *ir.Function) bool {
		return isMandatory(f, call) || u.MayRead(callee) && callee != f && e.summaryOf(callee).isRamp
	})
	e.begins = e.begins[:0]
	size := 0
	for i := range f.AllInsts() {
		if !f.Op(i).IsDebug() {
			size++
		}
		if f.Op(i) == ir.OpCall && f.CalledIntrinsic(i) == ir.IntrCoroBegin && e.instanceOf(i) != nil {
			e.begins = append(e.begins, i)
		}
	}
	if len(e.begins) == 0 || e.callsSetjmp() {
		return
	}
	e.cleanup.gvn.run(u)
	e.cleanup.run(u)
	e.visited, e.calls = grow.Zeroed(e.visited, f.NumBlocks()), e.calls[:0]
	if e.room, e.steps = maxElidedBytes, maxLiveInstances*size; u.CallGraph().SCCOf(f).Recursive {
		e.room = maxRecursiveBytes
	}
	elided := 0
	for _, begin := range e.begins {
		c := e.instanceOf(begin)
		if c == nil {
			continue
		}
		if reason := e.obstacle(c); reason != "" {
			u.Remark(pass.Missed, begin, "the frame of @%s stays on the heap: %s", e.nameOf(c), reason)
			continue
		}
		u.Remark(pass.Passed, begin, "the frame of @%s, of %d bytes, is kept in its caller's", e.nameOf(c), c.size)
		e.elide(c)
		e.room -= c.size
		elided++
	}
	if elided > 0 {
		u.Count("frames elided", elided)
		u.ChangedInsts()
		transform.ClearTailCalls(f)
		e.cleanup.run(u)
		e.calls = slices.DeleteFunc(e.calls, func(call ir.Inst) bool { return !f.Op(call).IsCall() })
		e.inlineAll(func(ir.Inst, *ir.Function) bool { return true })
	}
	e.summaries[f.Value().Index()] = summary{}
}

func (e *elider) nameOf(c *instance) string {
	if ramp := e.m.FunctionOf(e.f.Args(c.id)[2]); ramp != nil {
		return ramp.Name()
	}
	return c.resume.Name()
}

// instanceOf reads what coro-split left for an inlined coro.begin, or returns nil.
func (e *elider) instanceOf(begin ir.Inst) *instance {
	f, m := e.f, e.m
	if f.CalledIntrinsic(begin) != ir.IntrCoroBegin {
		return nil
	}
	id := f.Args(begin)[0].Inst()
	if f.CalledIntrinsic(id) != ir.IntrCoroId || f.Args(id)[2] == f.Value() {
		return nil
	}
	table := m.GlobalOf(f.Args(id)[3])
	if table == nil || !table.Constant || table.Init == 0 {
		return nil
	}
	part := func(n uint64) *ir.Function { return m.FunctionOf(fold.Member(m, table.Init, n)) }
	c := &instance{id: id, begin: begin, resume: part(0), destroy: part(1), cleanup: part(2)}
	if c.resume == nil || c.destroy == nil || c.cleanup == nil {
		return nil
	}
	frame := m.ParamAttrs(c.resume.Attrs, 0)
	c.size, c.align = m.Attr(frame, ir.AttrDereferenceable).Int, m.Attr(frame, ir.AttrAlign).Int
	return c
}

// slotOf returns 0 if a value is the address of an instance's resume function, 1 if of its destroy function, and otherwise -1.
func (e *elider) slotOf(c *instance, v ir.Value) int64 {
	if i := v.Inst(); e.f.CalledIntrinsic(i) == ir.IntrCoroSubfnAddr && e.f.Args(i)[0] == c.begin.Value() {
		if slot, ok := e.m.IntValue(e.f.Args(i)[1]); ok && slot <= 1 {
			return slot
		}
	}
	return -1
}

// callsPart returns the slot of an instance that an instruction calls on its frame, or -1.
func (e *elider) callsPart(c *instance, i ir.Inst) int64 {
	if !e.f.Op(i).IsCall() || len(e.f.Args(i)) != 1 || e.f.Args(i)[0] != c.begin.Value() {
		return -1
	}
	return e.slotOf(c, e.f.Callee(i))
}

// obstacle says why a frame cannot be an alloca, or returns "".
func (e *elider) obstacle(c *instance) string {
	f, allocates, begins := e.f, false, 0
	for use := range f.Uses(c.id.Value()) {
		allocates = allocates || f.CalledIntrinsic(use.User) == ir.IntrCoroAlloc
		if f.CalledIntrinsic(use.User) == ir.IntrCoroBegin {
			begins++
		}
	}
	switch {
	case !allocates || begins != 1 || c.size == 0 || c.align == 0 || e.m.Layout().AllocaAddrSpace != 0 || c.resume.HasAttr(ir.AttrNoIPA):
		return "its ramp cannot do without the allocation"
	case c.size > e.room:
		return "it would add too much to the caller's stack"
	case e.steps < 0:
		return "the caller has too many coroutines alive at once"
	}
	paths := e.followPaths(c)
	switch {
	case paths.returns:
		return "it is not destroyed on every path"
	case paths.callsOut && e.freesItself(c):
		return "it may run off its end, and free its frame"
	case (paths.unwinds || paths.callsOut && !paths.hasDestructor && !e.isCoroutine()) && e.mayEscape(c):
		return "its handle may escape, and a call may leave the function before it is destroyed"
	}
	return ""
}

// livePaths says what can happen between the start of a coroutine and its destruction.
type livePaths struct {
	returns bool // the function returns, or starts the coroutine again
	unwinds bool // an exception leaves the function
	// callsOut says that a call may never return, as after a longjmp, and so leave a handle to a dead stack frame.
	// That cannot matter if hasDestructor, which a cleanup pad on these paths shows: C++ forbids a longjmp past a destructor.
	// Nor can it in a coroutine, whose frame outlives the jump.
	callsOut, hasDestructor bool
}

func (e *elider) followPaths(c *instance) (paths livePaths) {
	f := e.f
	for e.work = append(e.work[:0], f.Next(c.begin)); len(e.work) > 0; {
		for i := grow.Pop(&e.work); i != 0 && !e.endsLife(c, i); i = f.Next(i) {
			if f.Op(i).IsDebug() {
				continue
			}
			e.steps--
			switch info := f.Info(i); {
			case i == c.begin || info.Op == ir.OpRet || info.Flags&ir.MustTail != 0:
				return livePaths{returns: true}
			case info.Op == ir.OpResume || info.Op == ir.OpCleanupRet || info.Op == ir.OpCatchSwitch:
				paths.unwinds = true
			case info.Op == ir.OpLandingPad:
				paths.hasDestructor = paths.hasDestructor || info.Flags&ir.Cleanup != 0
			case info.Op.IsCall() && !f.CalledIntrinsic(i).HasAttr(ir.AttrNoUnwind):
				paths.unwinds = paths.unwinds || info.Op != ir.OpInvoke && e.callMayThrow(c, i)
				paths.callsOut = paths.callsOut || !f.CallHasAttr(i, ir.AttrWillReturn)
			}
			if f.Op(i).IsTerminator() {
				e.followEdges(c, i)
			}
		}
	}
	return paths
}

func (e *elider) callMayThrow(c *instance, call ir.Inst) bool {
	return e.mayThrow(call) && (e.callsPart(c, call) != 0 || !c.resume.HasAttr(ir.AttrNoUnwind))
}

// endsLife reports whether an instruction destroys an instance, or is where its ramp frees it.
func (e *elider) endsLife(c *instance, i ir.Inst) bool {
	return e.callsPart(c, i) == 1 && e.f.Info(i).Flags&ir.MustTail == 0 ||
		e.f.CalledIntrinsic(i) == ir.IntrCoroFree && e.f.Args(i)[0] == c.id.Value()
}

func (e *elider) followEdges(c *instance, terminator ir.Inst) {
	f, operands := e.f, e.f.Operands(terminator)
	// The default edge of a suspend leaves the caller's frame, and all that is in it, alive.
	if f.Op(terminator) == ir.OpSwitch && f.CalledIntrinsic(operands[0].Inst()) == ir.IntrCoroSuspend && len(operands) == 6 {
		operands = operands[2:]
	}
	for _, v := range operands {
		if b := v.Block(); b != 0 && e.visited[b] != c.begin {
			e.visited[b], e.work = c.begin, append(e.work, f.First(b))
		}
	}
}

// mayEscape reports whether code that runs after the caller is left could reach the frame.
func (e *elider) mayEscape(c *instance) bool {
	f := e.f
	e.walker.Classify = func(_ *ir.Function, use ir.Use) (analysis.CallUse, bool) {
		id := f.CalledIntrinsic(use.User)
		return analysis.CallUse{Kind: analysis.UseArgument}, id == ir.IntrCoroSubfnAddr || id == ir.IntrCoroFree || e.callsPart(c, use.User) >= 0
	}
	if e.walker.Walk(f, c.begin.Value()).Escape() != nil || !e.u.MayRead(c.resume) {
		return true
	}
	result, other := e.m.CapturesOf(e.m.ParamAttrs(c.resume.Attrs, 0))
	return result|other != 0
}

// freesItself reports whether a resume function may free its frame, as one does that runs off its end. It takes
// for a deallocator any function to which both resume and destroy pass the frame. After coro-split<elide>,
// resume tests whether its frame is elided before it frees it.
func (e *elider) freesItself(c *instance) bool {
	if !e.u.MayRead(c.resume) || !e.u.MayRead(c.destroy) {
		return true
	}
	takers := func(f *ir.Function) (callees []ir.Value) {
		for i := range f.AllInsts() {
			if callee := f.CalledFunction(i); callee != nil && !callee.IsIntrinsic() && slices.Contains(f.Args(i), ir.Arg(0)) {
				callees = append(callees, callee.Value())
			}
		}
		slices.Sort(callees)
		return slices.Compact(callees)
	}
	frees := takers(c.destroy)
	return slices.ContainsFunc(takers(c.resume), func(callee ir.Value) bool { return slices.Contains(frees, callee) })
}

// elide makes a frame an alloca, and lists the calls that become direct.
func (e *elider) elide(c *instance) {
	f, m := e.f, e.m
	frame := e.newAlloca(m.ArrayType(c.size, ir.I8), ir.AlignOf(c.align))
	if f.HasNames() {
		f.SetName(frame, e.nameOf(c)+".frame")
	}
	e.work = e.work[:0]
	for use := range f.Uses(c.begin.Value()) {
		e.work = append(e.work, use.User)
	}
	for _, i := range e.work {
		slot := e.callsPart(c, i)
		if slot >= 0 {
			e.calls = append(e.calls, i)
		}
		if slot == 1 && f.Op(i) == ir.OpCall {
			e.before(f.Next(i)).builder().LifetimeEnd(frame)
		} else if slot == 1 && f.SinglePredecessor(f.NormalDest(i)) != 0 {
			emitter{&e.body, f.Start(f.NormalDest(i)), f.Info(i).Loc}.builder().LifetimeEnd(frame)
		}
	}
	for _, i := range e.work {
		if slot := e.slotOf(c, i.Value()); slot >= 0 {
			f.Replace(i, [...]*ir.Function{c.resume, c.cleanup}[slot].Value())
		}
	}
	e.before(c.begin).builder().LifetimeStart(frame)
	f.Replace(c.begin, frame)
	for _, use := range slices.Collect(f.Uses(c.id.Value())) {
		if id := f.CalledIntrinsic(use.User); id == ir.IntrCoroAlloc || id == ir.IntrCoroFree {
			f.Replace(use.User, m.Zero(f.Info(use.User).Type))
		}
	}
	f.Erase(c.id)
}
