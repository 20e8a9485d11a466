package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// inlinedDebugInfo makes the metadata of one inlined copy say where it was inlined.
type inlinedDebugInfo struct {
	m *ir.Module
	// keepsRecords says that both functions have debug info, so that the copy keeps its own lines and variables.
	// Otherwise all of it is at the call's location.
	keepsRecords bool
	callSite     ir.MD
	done         map[ir.MD]ir.MD
	chain        []ir.MD
}

func (d *inlinedDebugInfo) begin(f *ir.Function, call ir.Inst, callee *ir.Function) {
	d.m, d.callSite = f.Module, f.Info(call).Loc
	if d.callSite == 0 && f.Subprogram() != 0 {
		d.callSite = d.m.Location(0, 0, f.Subprogram(), 0)
	}
	if d.keepsRecords = d.callSite != 0 && callee.Subprogram() != 0; d.keepsRecords {
		// A distinct node tells two calls on one line apart.
		d.callSite = d.m.NewNode(ir.DILocation, true, d.m.NodeOperands(d.callSite)...)
		d.done = map[ir.MD]ir.MD{}
	}
}

// location returns a callee's location with the call site at the end of its chain of inlining.
func (d *inlinedDebugInfo) location(loc ir.MD) ir.MD {
	if !d.keepsRecords {
		return d.callSite
	}
	if loc == 0 {
		return 0
	}
	m, inlinedAt := d.m, d.callSite
	for ; loc != 0; loc = m.Field(loc, ir.FieldInlinedAt) {
		if done, ok := d.done[loc]; ok {
			inlinedAt = done
			break
		}
		d.chain = append(d.chain, loc)
	}
	for len(d.chain) > 0 {
		old := grow.Pop(&d.chain)
		var storage [8]ir.MD
		operands := append(storage[:0], m.NodeOperands(old)...)
		operands[ir.DILocation.Slot(ir.FieldInlinedAt)] = inlinedAt
		// The chain ends in the new call site, so there is no equal node to look for.
		inlinedAt = m.NewNode(ir.DILocation, m.IsDistinct(old), operands...)
		d.done[old] = inlinedAt
	}
	return inlinedAt
}

// attachments returns an instruction's metadata for its copy. Alias scopes hold within one call of the callee, and so must go.
func (d *inlinedDebugInfo) attachments(list ir.Attachments) ir.Attachments {
	m := d.m
	if all := m.AttachmentsOf(list); len(all) == 1 && all[0].Kind == ir.AttachTBAA {
		return list
	}
	list = m.Detach(list, ir.AttachAliasScope, ir.AttachNoAlias, ir.AttachAssignID)
	isLocation := func(md ir.MD) bool { return m.NodeKind(md) == ir.DILocation }
	loop := m.Attached(list, ir.AttachLoop)
	if !slices.ContainsFunc(m.NodeOperands(loop), isLocation) {
		return list
	}
	operands := slices.Clone(m.NodeOperands(loop))
	if !d.keepsRecords {
		operands = slices.DeleteFunc(operands, isLocation)
	}
	for n, operand := range operands {
		if isLocation(operand) {
			operands[n] = d.location(operand)
		}
	}
	loop = m.NewNode(ir.Tuple, true, operands...)
	m.SetNodeOperand(loop, 0, loop)
	return m.Attach(list, ir.AttachLoop, loop)
}
