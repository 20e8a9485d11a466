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
func (p *plan) keepAwaitLocalsOnStack() {
	if p.abi != Switch || p.m.Dialect.Version >= versionAwaitWrappers {
		return
	}
	siteOf := p.windowInsts()
	for _, o := range p.objects {
		if o.need != needsEscape && o.need != needsSameAddress || o.carriesData || slices.ContainsFunc(o.pointers, p.isSpilledPointer) {
			continue
		}
		starts, local := 0, true
		for _, use := range o.uses {
			if use.Kind == analysis.UseLifetimeStart {
				starts++
				local = local && siteOf[use.User] != nil && !p.isLiveAcross(o, siteOf[use.User])
			}
		}
		o.staysOnStack = o.staysOnStack || starts > 0 && local
	}
}

func (p *plan) isSpilledPointer(pointer analysis.DerivedPointer) bool {
	_, crosses := p.resumed.crossing[pointer.Value]
	return crosses && !p.isFree(pointer.Value)
}

func (p *plan) isLiveAcross(o *object, site *site) bool {
	return slices.ContainsFunc([]ir.Block{site.resume, site.destroy}, func(b ir.Block) bool {
		return b != 0 && covers(o.live, p.timeline.blocks[b].Start)
	})
}

// windowInsts returns the site of each instruction that is on a path from a save to its suspend.
func (p *plan) windowInsts() map[ir.Inst]*site {
	f, siteOf := p.f, map[ir.Inst]*site{}
	for n := range p.sites {
		site := &p.sites[n]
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
