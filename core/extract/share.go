package extract

import (
	"encoding/binary"

	"github.com/tenon/tenon/core/ir"
)

// outlined is a cold region that has become a function.
type outlined struct {
	caller, callee *ir.Function
	call           ir.Inst
	coldness       Coldness
	code           string
}

// shareIdentical makes the regions that have the same code call one function, and returns how many
// functions that saves. Within a caller, this does what the code generator would have done for
// equal tails. Exception paths run the same destructors all over a module, and are shared across it.
func shareIdentical(m *ir.Module, regions []outlined) int {
	type key struct {
		caller                       *ir.Function
		code, section, partition, gc string
	}
	first, unused := map[key]*ir.Function{}, map[*ir.Global]bool{}
	for n, r := range regions {
		k := key{r.caller, r.code, r.callee.Section, r.callee.Partition, r.callee.GC}
		if r.coldness == ColdByException {
			k.caller = nil
		}
		shared := first[k]
		if shared == nil {
			first[k] = r.callee
			continue
		}
		// What it calls may be another of its callers.
		shared.Attrs = m.WithFunctionAttrs(shared.Attrs, m.RemoveAttrs(m.FunctionAttrs(shared.Attrs), ir.AttrNoRecurse))
		if shared.Comdat != r.callee.Comdat {
			shared.Comdat = nil // the linker may keep one caller and discard the other
		}
		mergeDebugInfo(shared, r.callee)
		r.caller.SetOperand(r.call, 0, shared.Value())
		regions[n].callee, unused[&r.callee.Global] = shared, true
	}
	if len(unused) > 0 {
		m.RemoveGlobals(func(g *ir.Global) bool { return unused[g] })
	}
	return len(unused)
}

// appendCode appends a key that two outlined functions share if they do the same.
func appendCode(key []byte, g *ir.Function) []byte {
	numbers := make([]uint32, g.NumInsts())
	put := func(words ...uint32) {
		for _, word := range words {
			key = binary.AppendUvarint(key, uint64(word))
		}
	}
	var count uint32
	for i := range g.AllInsts() {
		if !g.Op(i).IsDebug() {
			count++
			numbers[i] = count
		}
	}
	put(uint32(g.ValueType), uint32(g.Attrs), uint32(g.Personality))
	for i := range g.AllInsts() {
		info := g.Info(i)
		if info.Op.IsDebug() {
			continue
		}
		key = append(key, byte(info.Op), byte(info.Align), byte(info.Pred), byte(info.RMW), byte(info.Ordering), byte(info.FailureOrdering), byte(info.Scope))
		attachments := info.Attachments
		if attachments != 0 {
			attachments = g.Module.Detach(attachments, ir.AttachAssignID)
		}
		put(uint32(g.BlockOf(i)), uint32(info.CallConv), uint32(info.Flags), uint32(info.Type), uint32(info.Elem),
			uint32(info.Attrs), uint32(info.Bundles), uint32(attachments), uint32(len(g.Operands(i))))
		for _, v := range g.Operands(i) {
			if v.Inst() != 0 {
				v = ir.Inst(numbers[v.Inst()]).Value()
			}
			put(uint32(v))
		}
	}
	return key
}

// mergeDebugInfo keeps of a shared function's debug info what also holds for its duplicate: the lines that both have, and no variables.
func mergeDebugInfo(shared, duplicate *ir.Function) {
	m := shared.Module
	if shared.Subprogram() == 0 {
		return
	}
	var locations []ir.MD
	for i := range duplicate.AllInsts() {
		if !duplicate.Op(i).IsDebug() {
			locations = append(locations, duplicate.Info(i).Loc)
		}
	}
	for i := range shared.AllInsts() {
		info := shared.Info(i)
		if info.Op.IsDebug() {
			shared.Erase(i)
			continue
		}
		if info.Loc != 0 && m.SourcePosition(info.Loc) != m.SourcePosition(locations[0]) {
			info.Loc = m.Location(0, 0, shared.Subprogram(), 0)
		}
		locations = locations[1:]
	}
}
