package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// versionAwaitWrappers is the first clang that keeps await_suspend out of line until the split.
const versionAwaitWrappers = 19

// keepAwaitLocalsOnStack finds the variables of an await_suspend that was inlined. They are used
// when the frame may be running elsewhere, or freed. Their scopes end before the suspend, but
// seem to reach a later one, as the inliner leaves no markers on the paths that unwind.
func (a *objectAnalysis) keepAwaitLocalsOnStack() {
	siteOf := a.afterSave
	if siteOf == nil {
		return
	}
	for _, o := range a.all {
		if o.reason != becauseEscaped && o.reason != becauseSameAddress || o.carriesData || slices.ContainsFunc(o.pointers, a.isSpilledPointer) {
			continue
		}
		starts, local := 0, true
		for _, use := range o.uses {
			if use.Kind == analysis.UseLifetimeStart {
				starts++
				local = local && siteOf[use.User] != nil && !a.isLiveAcross(o, siteOf[use.User])
			}
		}
		o.staysOnStack = o.staysOnStack || starts > 0 && local
	}
}

func (a *objectAnalysis) isSpilledPointer(pointer analysis.DerivedPointer) bool {
	_, crosses := a.resumed.crossing[pointer.Value]
	return crosses && !a.needsNoField(pointer.Value)
}

func (a *objectAnalysis) isLiveAcross(o *object, site *site) bool {
	return slices.ContainsFunc([]ir.Block{site.resume, site.destroy}, func(b ir.Block) bool {
		return b != 0 && covers(o.live, a.timeline.blocks[b].Start)
	})
}

// instsAfterSaves returns the site of each instruction that is on a path from a save to its suspend.
func (a *objectAnalysis) instsAfterSaves() map[ir.Inst]*site {
	f, siteOf := a.f, map[ir.Inst]*site{}
	for n := range a.sites {
		site := &a.sites[n]
		if site.save == 0 {
			continue
		}
		for work := []ir.Inst{site.suspend}; len(work) > 0; {
			i, last := work[len(work)-1], ir.Inst(0)
			for work = work[:len(work)-1]; i != 0 && i != site.save && siteOf[i] == nil; i = f.Prev(i) {
				siteOf[i], last = site, i
			}
			if i == 0 {
				for pred := range f.Predecessors(f.BlockOf(last)) {
					work = append(work, f.Last(pred))
				}
			}
		}
	}
	return siteOf
}

// mayOutlastSuspend reports whether a use hands an object to an await_suspend that could still be
// using it when another thread has resumed the coroutine. That does no harm if the coroutine is
// done with the object: all its uses are on the straight path from its lifetime.start to that call.
func (a *objectAnalysis) mayOutlastSuspend(o *object, use *analysis.PointerUse) bool {
	f := a.f
	if use.Kind != analysis.UseArgument || use.Access == 0 || !a.wasAwait(use.User) && a.afterSave[use.User] == nil {
		return false
	}
	const farthest = 128
	var path []ir.Inst
	for i := use.User; len(path) < farthest && len(o.uses) < farthest; {
		if marked, starts := f.LifetimeMarker(i); marked == o.root && starts {
			return slices.ContainsFunc(o.uses, func(other analysis.PointerUse) bool { return !isMarker(other) && !slices.Contains(path, other.User) })
		}
		if !f.Op(i).IsDebug() {
			path = append(path, i)
		}
		if block := f.BlockOf(i); f.Prev(i) != 0 {
			i = f.Prev(i)
		} else if pred := f.SinglePredecessor(block); pred != 0 && !a.timeline.blocks[block].isEntry {
			i = f.Last(pred)
		} else {
			break
		}
	}
	return true
}
