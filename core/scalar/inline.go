package scalar

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/grow"
)

// An inliner visits each function after its callees, and inlines the calls that are worth it.
// The calls that come with an inlined body were turned down there, and are not looked at again,
// unless they are alwaysinline, have only now become direct, or have been given an alloca.
type inliner struct {
	body
	// simplifies says that a function is cleaned up after inlining, so that its callers see its true size.
	simplifies bool
	// onlyMandatory restricts it to alwaysinline calls.
	onlyMandatory bool
	cleanup       cleanup
	cloner        cloner
	summaries     []summary // by the index of a function's address
	compatible    map[attrPair]bool
	calls         []ir.Inst
	retries       []ir.Inst // for the next round

	// Of the function at hand.
	size, sizeLimit, stack int64
	personality            ir.Value
	exceptionType          ir.Type
	suspending             []bool // by instruction: the calls between a coro.save and its suspend
}

// cleanup is the passes that make use of what inlining exposes.
type cleanup struct {
	sroa     sroa
	combiner combiner
	cfg      cfgSimplifier
	gvn      gvn
}

func (c *cleanup) run(u *pass.Unit) {
	c.sroa.run(u)
	c.combiner.run(u)
	c.cfg.run(u)
}

// maxInlineRounds bounds how often cleaning up may turn indirect calls into direct ones that are inlined in turn.
const maxInlineRounds = 4

func (in *inliner) run(u *pass.Unit) {
	if in.onlyMandatory {
		in.runUnoptimised(u)
		return
	}
	in.begin(u)
	in.inlineAll(func(ir.Inst, *ir.Function) bool { return true })
}

// runUnoptimised inlines only what must be, and cleans nothing up.
func (in *inliner) runUnoptimised(u *pass.Unit) {
	defer func(was bool) { in.simplifies = was }(in.simplifies)
	in.simplifies = false
	in.begin(u)
	in.inlineAll(func(call ir.Inst, _ *ir.Function) bool { return isMandatory(in.f, call) })
}

// begin measures the function at hand, and lists its calls.
func (in *inliner) begin(u *pass.Unit) {
	in.open(u)
	f, c := in.f, &in.cleanup
	c.sroa.nested, c.combiner.nested, c.cfg.nested, c.gvn.nested = true, true, true, true
	in.summaries = grow.Cover(in.summaries, f.Value().Index())
	in.summaries[f.Value().Index()] = summary{}
	in.size, in.stack, in.personality, in.exceptionType, in.calls = 0, 0, f.Personality, 0, in.calls[:0]
	for i := range f.AllInsts() {
		op := f.Op(i)
		if op == ir.OpLandingPad || op == ir.OpResume {
			in.exceptionType = exceptionType(f, i)
		}
		if op == ir.OpCall || op == ir.OpInvoke {
			in.calls = append(in.calls, i)
		} else if !op.IsDebug() {
			in.size++
		}
	}
	in.sizeLimit = 2*(in.size+int64(len(in.calls))) + maxGrowth
	if in.suspending = in.suspending[:0]; in.isCoroutine() {
		in.findSuspending()
	}
}

// findSuspending marks the calls that may hand the coroutine to another thread. Once one has, the
// frame must not be touched, but code that was inlined there could have its values spilled and reloaded.
func (in *inliner) findSuspending() {
	f := in.f
	in.suspending = grow.Zeroed(in.suspending, f.NumInsts())
	var work []ir.Inst
	for _, suspend := range in.calls {
		if f.CalledIntrinsic(suspend) != ir.IntrCoroSuspend || f.Args(suspend)[0].Inst() == 0 {
			continue
		}
		save := f.Args(suspend)[0].Inst()
		for work = append(work, suspend); len(work) > 0; {
			for i := grow.Pop(&work); i != 0 && i != save && !in.suspending[i]; i = f.Prev(i) {
				if in.suspending[i] = true; f.Prev(i) == 0 {
					for pred := range f.Predecessors(f.BlockOf(i)) {
						work = append(work, f.Last(pred))
					}
				}
			}
		}
	}
}

// isSuspending reports whether a call that findSuspending marked can do anything that another thread would see.
func (in *inliner) isSuspending(call ir.Inst) bool {
	return int(call) < len(in.suspending) && in.suspending[call] && in.f.CallEffects(call).Any()&ir.Writes != 0
}

// inlineAll inlines those of the listed calls that wanted accepts and that are worth it. It reports whether there were any.
func (in *inliner) inlineAll(wanted func(ir.Inst, *ir.Function) bool) (inlined bool) {
	f := in.f
	for round := 0; round < maxInlineRounds && len(in.calls) > 0; round++ {
		count := 0
		in.retries = in.retries[:0]
		// Going backwards, each split of a block moves only what no earlier split has moved.
		for _, call := range slices.Backward(in.calls) {
			if callee := f.CalledFunction(call); callee == nil {
				in.retries = append(in.retries, call)
			} else if !callee.IsDeclaration() && wanted(call, callee) && in.try(call, callee) {
				count++
			}
		}
		if count == 0 {
			break
		}
		inlined = true
		in.u.Changed()
		in.u.Count("calls inlined", count)
		if !in.simplifies {
			in.reachableCFG()
		} else if in.cleanup.run(in.u); slices.ContainsFunc(in.retries, in.mayBecomeDirect) {
			in.cleanup.gvn.run(in.u)
		}
		in.calls = append(in.calls[:0], in.retries...)
		in.calls = slices.DeleteFunc(in.calls, func(call ir.Inst) bool { return f.CalledFunction(call) == nil })
	}
	return inlined
}

// mayBecomeDirect reports whether a call goes through a pointer in a local object, or in its table of virtual functions.
func (in *inliner) mayBecomeDirect(call ir.Inst) bool {
	if !in.f.Op(call).IsCall() {
		return false
	}
	v := in.f.Callee(call)
	for loads := 0; loads < 2 && in.op(v) == ir.OpLoad; loads++ {
		if v = in.objectOf(in.operand(v, 0)); in.op(v) == ir.OpAlloca || in.op(v).IsCall() {
			return true
		}
	}
	return false
}

// try inlines one call, or says why not.
func (in *inliner) try(call ir.Inst, callee *ir.Function) bool {
	u := in.u
	if reason := in.refusal(call, callee); reason != "" {
		if u.Wants(pass.Missed) {
			u.Remark(pass.Missed, call, "@%s is not inlined: %s", callee.Name(), reason)
		}
		return false
	}
	if u.Wants(pass.Passed) {
		u.Remark(pass.Passed, call, "@%s is inlined", callee.Name())
	}
	s := in.summaryOf(callee)
	in.size, in.stack = in.size+s.size, in.stack+s.stack
	in.adoptHeader(callee, s)
	if isMandatory(in.f, call) {
		adoptOptions(in.f, callee)
	}
	in.retries = in.cloner.inline(u, call, callee, s, in.retries)
	return true
}

// adoptHeader changes what the caller's header says that is no longer true with a callee's code in it.
func (in *inliner) adoptHeader(callee *ir.Function, s *summary) {
	f, m := in.f, in.m
	in.exceptionType = cmp.Or(in.exceptionType, s.exceptionType)
	if s.exceptionType != 0 && in.personality == 0 {
		in.personality = callee.Personality
		f.UpdateHeader(func() { f.Personality = cmp.Or(f.Personality, callee.Personality) })
	}
	if f.HasAttr(ir.AttrMustProgress) && !callee.HasAttr(ir.AttrMustProgress) && !callee.HasAttr(ir.AttrWillReturn) && s.hasBranches {
		f.UpdateHeader(func() {
			f.Attrs = m.WithFunctionAttrs(f.Attrs, m.RemoveAttrs(m.FunctionAttrs(f.Attrs), ir.AttrMustProgress))
		})
	}
}
