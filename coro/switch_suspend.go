package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// What llvm.coro.suspend returns.
const suspended, resumed, destroyed = -1, 0, 1

func checkSwitch(s *shape, dom *analysis.DomTree) error {
	f := s.f
	finals := 0
	for n := range s.sites {
		site := &s.sites[n]
		if site.final = constantArg(f, site.suspend, 1) != 0; site.final {
			if finals++; finals > 1 {
				return malformed(f, site.suspend, "it has more than one final suspend")
			}
		}
		site.unwound = isUnwoundSuspend(f, site.suspend)
		site.final = site.final || site.unwound
		if site.save = f.Args(site.suspend)[0].Inst(); site.save == 0 {
			continue
		}
		if f.CalledIntrinsic(site.save) != ir.IntrCoroSave || !dom.InstDominates(s.begin, site.save) {
			return malformed(f, site.suspend, "%v needs none, or the result of a %v that follows %v", ir.IntrCoroSuspend, ir.IntrCoroSave, ir.IntrCoroBegin)
		}
		for use := range f.Uses(site.save.Value()) {
			if use.User != site.suspend {
				return malformed(f, use.User, "each suspend needs a %v of its own", ir.IntrCoroSave)
			}
		}
	}
	slices.SortStableFunc(s.sites, func(a, b site) int { return rank(a.unwound) - rank(b.unwound) })
	promise := f.Args(s.id)[idPromise]
	if s.m.IsZero(promise) || s.m.IsUndefined(promise) {
		return nil
	}
	s.promise, _, _ = analysis.StripOffsets(f, promise)
	if !isStaticAlloca(f, s.promise) {
		return malformed(f, s.id, "the promise must be an alloca of constant size")
	}
	return nil
}

// rank sorts false before true.
func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

func isStaticAlloca(f *ir.Function, v ir.Value) bool {
	if f.Op(v.Inst()) != ir.OpAlloca {
		return false
	}
	_, ok := f.MaxAllocaSize(v.Inst())
	return ok
}

// isolateSwitchSuspend ends a suspend's block with a switch whose cases lead to new blocks.
func (s normalizer) isolateSwitchSuspend(n int) {
	f, m, site := s.f, s.m, &s.sites[n]
	block, t := f.BlockOf(site.suspend), f.Info(site.suspend).Type
	s.hoistPastSuspend(site.suspend)
	s.hoistAboveSave(site)
	s.findTransfer(site)
	targets, direct := s.outcomes(site.suspend)
	var outcome ir.Inst
	if !direct {
		// The code after the suspend is shared by all three outcomes, so a phi tells them apart.
		site.exit = targets[1+suspended]
		landing := transform.SplitBlock(f, f.Next(site.suspend), "resume."+strconv.Itoa(n)+".landing")
		outcome = f.Insert(f.Top(landing), ir.Info{Op: ir.OpPhi, Type: t})
		f.ReplaceAllUses(site.suspend.Value(), outcome.Value())
		targets = [3]ir.Block{landing, landing, landing}
	}
	b := f.BuildBefore(f.Last(block))
	enter := func(result int64, name string) ir.Block {
		entry, target := f.NewBlockAfter(block, name+strconv.Itoa(n)), targets[1+result]
		b.MoveToEnd(entry)
		b.Br(target)
		for _, use := range transform.PhiEntries(f, block, target) {
			f.AddIncoming(use.User, f.Operand(use.User, use.Operand), entry)
		}
		if outcome != 0 {
			f.AddIncoming(outcome, m.Int(t, result), entry)
		}
		return entry
	}
	operands := []ir.Value{site.suspend.Value(), targets[1+suspended].Value()}
	if site.final || !s.destroysOnlyWhenComplete() {
		site.destroy = enter(destroyed, "destroy.")
		operands = append(operands, m.Int(t, destroyed), site.destroy.Value())
	}
	if !site.final {
		site.resume = enter(resumed, "resume.")
		operands = append(operands, m.Int(t, resumed), site.resume.Value())
	}
	kept := false
	for _, old := range slices.Collect(f.Successors(block)) {
		if old == targets[1+suspended] && !kept {
			kept = true
		} else {
			transform.RemovePhiEntries(f, block, old)
		}
	}
	if outcome != 0 {
		f.AddIncoming(outcome, m.Int(t, suspended), block)
	}
	for f.Last(block) != site.suspend {
		f.Erase(f.Last(block))
	}
	b.MoveToEnd(block)
	site.branch = b.Emit(ir.Info{Op: ir.OpSwitch}, operands...)
}

func (s normalizer) destroysOnlyWhenComplete() bool {
	return s.f.HasAttr(ir.AttrCoroOnlyDestroyWhenComplete)
}

func nextReal(f *ir.Function, i ir.Inst) ir.Inst {
	for i = f.Next(i); f.Op(i).IsDebug(); {
		i = f.Next(i)
	}
	return i
}

// soleUser returns the one instruction that uses another, or 0.
func soleUser(f *ir.Function, i ir.Inst) ir.Inst {
	var user ir.Inst
	for use := range f.Uses(i.Value()) {
		if user != 0 {
			return 0
		}
		user = use.User
	}
	return user
}

// outcomes returns where control goes for each result of a suspend, if that decides its block's
// branch, and whether the suspend does no more than feed a branch right after it.
func (s normalizer) outcomes(suspend ir.Inst) (targets [3]ir.Block, direct bool) {
	f := s.f
	branch := f.Last(f.BlockOf(suspend))
	if f.Op(branch) != ir.OpSwitch && f.Op(branch) != ir.OpBr {
		return targets, false
	}
	user := branch
	direct = true
	if compare := f.Operand(branch, 0).Inst(); f.Op(compare) == ir.OpICmp {
		user, direct = compare, soleUser(f, compare) == branch && nextReal(f, compare) == branch
	}
	if f.Operand(user, 0) != suspend.Value() {
		return targets, false
	}
	direct = direct && soleUser(f, suspend) == user && nextReal(f, suspend) == user
	condition := f.Operand(branch, 0)
	for n := range targets {
		f.SetOperand(user, 0, s.m.Int(f.Info(suspend).Type, int64(n-1)))
		if user != branch {
			f.SetOperand(branch, 0, transform.ConstantResult(f, user))
		}
		targets[n] = transform.KnownTarget(f, branch)
	}
	f.SetOperand(branch, 0, condition)
	f.SetOperand(user, 0, suspend.Value())
	return targets, direct && !slices.Contains(targets[:], 0)
}

// hoistPastSuspend moves up the arithmetic that an optimiser left between a suspend and its branch.
// Otherwise the way back to the caller would seem to lead into the rest of the body.
func (s normalizer) hoistPastSuspend(suspend ir.Inst) {
	f := s.f
	stay := []ir.Value{suspend.Value()}
	dependent := func(v ir.Value) bool { return slices.Contains(stay, v) }
	for i := nextReal(f, suspend); isPure(f, i) && len(stay) < maxHoistDistance; {
		next := nextReal(f, i)
		if slices.ContainsFunc(f.Operands(i), dependent) {
			stay = append(stay, i.Value())
		} else {
			f.Move(i, f.Before(suspend))
		}
		i = next
	}
}

// maxHoistDistance bounds the instructions that others are moved past.
const maxHoistDistance = 64

// instsAfterSave returns the instructions between a save and its suspend, where those are in one block or two that follow each other.
func (s normalizer) instsAfterSave(site *site) []ir.Inst {
	f := s.f
	var between []ir.Inst
	block := f.BlockOf(site.suspend)
	if site.save == 0 || block != f.BlockOf(site.save) && f.SinglePredecessor(block) != f.BlockOf(site.save) {
		return nil
	}
	for i := f.Next(site.save); i != site.suspend; {
		between = append(between, i)
		if i = f.Next(i); i == 0 {
			i = f.First(block)
		}
	}
	return between
}

// hoistAboveSave moves plain arithmetic up past the save. Another thread may own the frame before
// the suspend is reached, so a value defined there could not be spilled safely.
func (s normalizer) hoistAboveSave(site *site) {
	f := s.f
	var stay []ir.Inst
	for _, i := range s.instsAfterSave(site) {
		dependent := func(v ir.Value) bool { return slices.Contains(stay, v.Inst()) }
		if isPure(f, i) && len(stay) < maxHoistDistance && !slices.ContainsFunc(f.Operands(i), dependent) {
			f.Move(i, f.Before(site.save))
		} else if f.Info(i).Type != ir.Void {
			stay = append(stay, i)
		}
	}
}

// findTransfer looks for a symmetric transfer: the last thing that a suspend does is to resume another coroutine.
func (s normalizer) findTransfer(site *site) {
	f := s.f
	i := site.suspend
	for steps := 0; steps < 64; {
		if prev := f.Prev(i); prev != 0 {
			i = prev
		} else if pred := f.SinglePredecessor(f.BlockOf(i)); pred != 0 {
			i = f.Last(pred)
		} else {
			return
		}
		_, awaits := slices.BinarySearch(s.calls[ir.IntrCoroAwaitSuspendHandle], i)
		marked, _ := f.LifetimeMarker(i)
		switch op := f.Op(i); {
		case op.IsDebug():
			continue
		case awaits:
			site.transfer = i
			return
		case s.isOldTransfer(i, site):
			f.Move(i, f.Before(site.suspend))
			site.transfer = i
			return
		case marked == 0 && !isPure(f, i) && op != ir.OpPhi && (op != ir.OpBr || len(f.Operands(i)) > 1):
			return
		}
		steps++
	}
}

// isOldTransfer reports whether an instruction is how clang 18 and older resume the result of await_suspend.
func (s normalizer) isOldTransfer(i ir.Inst, site *site) bool {
	f := s.f
	if s.m.Dialect.Version >= versionAwaitWrappers || f.Op(i) != ir.OpCall || f.Info(i).Elem != subfunctionType(s.m) {
		return false
	}
	if address := f.Callee(i).Inst(); f.CalledIntrinsic(address) != ir.IntrCoroSubfnAddr || constantArg(f, address, 1) != resumeSlot {
		return false
	}
	// A tail call skips the way back to the caller, so nothing may happen on it.
	targets, direct := s.outcomes(site.suspend)
	next := f.FirstNonPhi(targets[1+suspended])
	for steps := 0; direct && steps < 16; steps++ {
		switch marked, _ := f.LifetimeMarker(next); {
		case f.Op(next).IsDebug():
			next, steps = f.Next(next), steps-1
		case marked != 0 || isPure(f, next):
			next = f.Next(next)
		case f.Op(next) == ir.OpBr && len(f.Operands(next)) == 1:
			next = f.FirstNonPhi(f.Operand(next, 0).Block())
		default:
			return f.CalledIntrinsic(next) == ir.IntrCoroEnd
		}
	}
	return false
}
