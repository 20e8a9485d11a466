package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A loweredDescriber explains the calls in Julia IR that no pass changes. Once Julia has lowered
// the collector's intrinsics, its bookkeeping looks like escapes too, and must be told from them.
type loweredDescriber struct {
	*describer
	*function
	sites map[ir.Inst]*site
	loads map[stackSlot][]ir.Inst // filled on first use
}

// A stackSlot is an offset in an alloca.
type stackSlot struct {
	alloca ir.Value
	offset int64
}

// appendCalls adds the calls that are not sites of a pass, but allocate or may.
func (d *loweredDescriber) appendCalls(found []Allocation, stage JuliaStage) []Allocation {
	f, first, explained := d.f, len(found), map[ir.Inst]bool{}
	for _, a := range found {
		explained[a.Call] = true
	}
	d.sites, d.describer.walker.Classify = map[ir.Inst]*site{}, nil
	for i := range f.AllInsts() {
		if !f.Op(i).IsCall() || explained[i] {
			continue
		}
		a := Allocation{Call: i, Kind: kindOfJuliaCall(f, i), Size: analysis.UnknownSize, Bytes: analysis.UnknownSize, DecidedBy: ByAllocOpt}
		if stage == OptimisedJulia {
			a.DecidedBy = ByJulia
		}
		switch a.Kind {
		case UnknownCall:
			a.Reason = unknownCallText(f, i)
		case RuntimeCall:
			a.Verdict, a.Type, a.Size = Heap, typeName(f, i), loweredSize(f, i)
			a.Bytes, d.sites[i] = loweredBytes(f, i, a.Size), &site{call: i}
			if stage == OptimisedJulia {
				a.Kind = Site
			}
		default:
			continue
		}
		found = append(found, a)
	}
	// An object is mostly stored in one that is allocated after it.
	for n := len(found) - 1; n >= first; n-- {
		if s := d.sites[found[n].Call]; s != nil {
			found[n].TypeAddress = d.describe(s)
			found[n].Reason, found[n].Path = s.reason, s.path
		}
	}
	return found
}

func unknownCallText(f *ir.Function, call ir.Inst) string {
	switch name, _ := runtimeName(calledName(f, call)); {
	case name == "":
		return "a call through a pointer, as to C or to Julia's runtime"
	case name == "invoke" || slices.Contains(dynamicCalls, name):
		return "a dynamic call, which boxes its result unless that is an object already"
	}
	return "calls " + calleeText(f, call) + ", whose code is not in this module"
}

// describe gives a site its reason, and returns the address of its type if it comes across that.
func (d *loweredDescriber) describe(s *site) (address uint64) {
	f := d.f
	s.path, s.reason = []Step{{s.call, "allocated"}}, "allocated by "+calleeText(f, s.call)
	if d.work < 0 || !f.Module.IsPointer(f.Info(s.call).Type) {
		return 0
	}
	flow := d.describer.walker.Walk(f, s.call.Value())
	address = typeAddress(f, s.call, flow)
	best, escaping := d.bestEscape(flow)
	direct := best != nil
	var loads []ir.Inst
	if !direct {
		loads = d.reloads(flow)
	}
	for best == nil && len(loads) > 0 {
		if d.work < 0 {
			return address
		}
		flow = d.describer.walker.Walk(f, grow.Pop(&loads).Value())
		best, _ = d.bestEscape(flow)
	}
	if best == nil {
		s.reason = "nothing lets it escape, but Julia does not remove this kind of allocation"
		return address
	}
	var holder *site
	if f.Op(best.User) == ir.OpStore {
		base, _, _ := analysis.StripOffsets(f, f.Operand(best.User, 1))
		if holder = d.sites[base.Inst()]; holder == s {
			holder = nil
		}
	}
	d.trace(f, s, flow, best.Use, escapes, holder)
	if direct && d.returnsWithout(f.BlockOf(s.call), escaping) {
		s.reason += "; some paths return without that, and need not allocate"
	}
	return address
}

// bestEscape returns the use that explains an allocation best, or nil, and the blocks of all its escapes.
func (d *loweredDescriber) bestEscape(flow *analysis.PointerFlow) (best *analysis.PointerUse, escaping map[ir.Block]bool) {
	d.work -= len(flow.Pointers) + len(flow.Uses)
	bestScore, escaping := 0, map[ir.Block]bool{}
	for n := range flow.Uses {
		score := d.score(&flow.Uses[n])
		if score > 0 {
			escaping[d.f.BlockOf(flow.Uses[n].User)] = true
		}
		if score > bestScore || score == bestScore && score > 0 && flow.Uses[n].User < best.User {
			best, bestScore = &flow.Uses[n], score
		}
	}
	return best, escaping
}

// returnsWithout reports whether a path leads from a block to a return and avoids some blocks. It adds the blocks that it visits to those.
func (d *loweredDescriber) returnsWithout(from ir.Block, avoided map[ir.Block]bool) bool {
	for work := []ir.Block{from}; len(work) > 0 && d.work >= 0; d.work-- {
		if b := grow.Pop(&work); !avoided[b] {
			if d.f.Op(d.f.Last(b)) == ir.OpRet {
				return true
			}
			avoided[b], work = true, append(work, d.cfg().Succs(b)...)
		}
	}
	return false
}

// score says how well a use explains an allocation, and is 0 for one that is no escape.
func (d *loweredDescriber) score(use *analysis.PointerUse) int {
	f, i := d.f, use.User
	switch {
	case use.Kind != analysis.UseEscape && use.Kind != analysis.UseArgument, f.Op(i) == ir.OpStore && d.isRootingStore(i):
		return 0
	case f.Op(i).IsCall() && kindOfJuliaCall(f, i) == "" && (f.CalledFunction(i) == nil || f.CalledFunction(i).IsDeclaration()):
		if name, _ := runtimeName(calledName(f, i)); f.CalledIntrinsic(i) != ir.NotIntrinsic || strings.HasPrefix(name, "gc_") {
			return 0
		}
		return 1
	case use.Kind == analysis.UseArgument || use.Cause == analysis.EscapeToInteger || use.Pointer.Offset != 0:
		return 1
	case d.isThrowing(f.BlockOf(i)):
		return 2
	}
	return 3
}

// reloads returns the loads of the stack slots that an object is stored in. A variable that lives in the
// GC frame is written as a root is, but unlike a root it is read again:
//
//	store ptr %tuple, ptr %xs
//	%again = load ptr, ptr %xs
func (d *loweredDescriber) reloads(flow *analysis.PointerFlow) (loads []ir.Inst) {
	f := d.f
	slotOf := func(pointer ir.Value) stackSlot {
		base, offset, _ := analysis.StripOffsets(f, pointer)
		return stackSlot{base, offset}
	}
	if d.loads == nil {
		d.loads = map[stackSlot][]ir.Inst{}
		for i := range f.AllInsts() {
			if f.Op(i) != ir.OpLoad {
				continue
			}
			if slot := slotOf(f.Operand(i, 0)); f.Op(slot.alloca.Inst()) == ir.OpAlloca {
				d.loads[slot] = append(d.loads[slot], i)
			}
		}
	}
	for _, use := range flow.Uses {
		if f.Op(use.User) == ir.OpStore && use.Operand == 0 && d.work >= 0 {
			found := d.loads[slotOf(f.Operand(use.User, 1))]
			loads, d.work = append(loads, found...), d.work-len(found)
		}
	}
	return loads
}

// isRootingStore reports whether a store only shows the collector that an object is live. It goes to
// the GC frame, but so does a store to any stack variable that holds references, and Julia 1.12 passes
// the references of a struct in such a variable:
//
//	store ptr %job, ptr %roots, !tbaa !18           ; the program's own, and an escape
//	call void @j_keep(ptr %wrap, ptr %roots)
//	store ptr %job, ptr %gc_slot_addr_0             ; added by the lowering, with no metadata
func (d *loweredDescriber) isRootingStore(store ir.Inst) bool {
	f, pointer := d.f, d.f.Operand(store, 1)
	frame, _, _ := analysis.StripOffsets(f, pointer)
	if name := f.NameOf(frame); f.Op(frame.Inst()) != ir.OpAlloca || name != "" && !strings.HasPrefix(name, "gcframe") {
		return false
	}
	return strings.HasPrefix(f.NameOf(pointer), "gc_slot_addr") || f.Info(store).Loc == 0 && f.Info(store).Attachments == 0
}
