package ir

import (
	"slices"
	"strings"
)

// DebugInfoVersion is the value of the module flag "Debug Info Version" that LLVM reads.
const DebugInfoVersion = 3

// StripDebugInfo removes the compile units, and every debug record, location and attachment.
func (m *Module) StripDebugInfo() {
	m.Named = slices.DeleteFunc(m.Named, func(named NamedMetadata) bool {
		return strings.HasPrefix(named.Name, "llvm.dbg.") || named.Name == "llvm.gcov"
	})
	for _, g := range m.Globals() {
		g.Attachments = m.Detach(g.Attachments, AttachDbg)
	}
	heapAllocSite, loops := m.AttachKind("heapallocsite"), map[MD]MD{}
	for _, f := range m.functions {
		for i := range f.AllInsts() {
			info := f.Info(i)
			if info.Op.IsDebug() {
				f.Erase(i)
				continue
			}
			info.Loc, info.Attachments = 0, m.Detach(info.Attachments, AttachAssignID, heapAllocSite)
			if loop := f.Attached(i, AttachLoop); loop != 0 {
				f.Attach(i, AttachLoop, m.withoutLocations(loop, loops, 0))
			}
		}
	}
}

// withoutLocations returns a loop's properties less their DILocations, or null if there is nothing else.
func (m *Module) withoutLocations(md MD, done map[MD]MD, depth int) MD {
	if stripped, ok := done[md]; ok {
		return stripped
	}
	if m.NodeKind(md) == DILocation {
		return 0
	}
	if m.NodeKind(md) != Tuple || depth > MaxNesting {
		return md
	}
	done[md] = md
	operands := m.NodeOperands(md)
	var kept []MD
	for _, operand := range operands {
		if stripped := m.withoutLocations(operand, done, depth+1); stripped != 0 || operand == 0 {
			kept = append(kept, stripped)
		}
	}
	switch {
	case slices.Equal(kept, operands):
	case len(kept) == 0 || len(kept) == 1 && kept[0] == md:
		done[md] = 0
	default:
		done[md] = m.NewNode(Tuple, m.IsDistinct(md), kept...)
		if kept[0] == md {
			m.SetNodeOperand(done[md], 0, done[md])
		}
	}
	return done[md]
}
