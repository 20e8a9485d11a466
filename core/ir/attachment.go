package ir

import (
	"slices"
	"unsafe"
)

// An AttachKind is the name under which metadata is attached to an instruction or a global.
type AttachKind uint32

// The kinds that LLVM numbers alike in every module.
const (
	AttachDbg AttachKind = iota
	AttachTBAA
	AttachProf
	AttachFPMath
	AttachRange
	AttachTBAAStruct
	AttachInvariantLoad
	AttachAliasScope
	AttachNoAlias
	AttachNonTemporal
	AttachParallelLoopAccess
	AttachNonNull
	AttachDereferenceable
	AttachDereferenceableOrNull
	AttachMakeImplicit
	AttachUnpredictable
	AttachInvariantGroup
	AttachAlign
	AttachLoop
	AttachType
	AttachSectionPrefix
	AttachAbsoluteSymbol
	AttachAssociated
	AttachCallees
	AttachIrreducibleLoop
	AttachAccessGroup
	AttachCallback
	AttachPreserveAccessIndex
	AttachVCallVisibility
	AttachNoUndef
	AttachAnnotation
	AttachNoSanitize
	AttachFuncSanitize
	AttachExclude
	AttachMemProf
	AttachCallSite
	AttachKCFIType
	AttachPCSections
	AttachAssignID
	AttachCoroOutsideFrame

	NumFixedAttachKinds
)

var fixedAttachKinds = [NumFixedAttachKinds]string{
	"dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
	"llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
	"unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated",
	"callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
	"annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type", "pcsections",
	"DIAssignID", "coro.outside.frame",
}

// AttachKind returns the kind with a name.
func (m *Module) AttachKind(name string) AttachKind {
	return AttachKind(m.attachKinds.intern(name, nil))
}

// AttachName returns the name of a kind.
func (m *Module) AttachName(kind AttachKind) string { return m.attachKinds.at(uint32(kind)).text }

// An Attachment is a node attached under a name.
type Attachment struct {
	Kind AttachKind
	Node MD
}

// Attachments is an interned list of attachments. An instruction's !dbg is its Loc, and is not in its list.
type Attachments uint32

// Attachments returns the list of the given attachments, in their order.
func (m *Module) Attachments(list ...Attachment) Attachments {
	if len(list) == 0 {
		return 0
	}
	return Attachments(m.attachments.intern(unsafe.Slice((*uint32)(unsafe.Pointer(&list[0])), 2*len(list))))
}

// AttachmentsOf returns the members of a list.
func (m *Module) AttachmentsOf(a Attachments) []Attachment {
	if a == 0 {
		return nil
	}
	words := m.attachments.get(uint32(a))
	return unsafe.Slice((*Attachment)(unsafe.Pointer(&words[0])), len(words)/2)
}

// NumAttachments returns a bound on the module's Attachments handles.
func (m *Module) NumAttachments() int { return m.attachments.count() }

// Attached returns the first node of a kind in a list, or null.
func (m *Module) Attached(a Attachments, kind AttachKind) MD {
	for _, attachment := range m.AttachmentsOf(a) {
		if attachment.Kind == kind {
			return attachment.Node
		}
	}
	return 0
}

// Attach returns the list with node as its one attachment of a kind, or with none if node is null.
func (m *Module) Attach(a Attachments, kind AttachKind, node MD) Attachments {
	a = m.Detach(a, kind)
	if node == 0 {
		return a
	}
	return m.Attachments(append(slices.Clip(m.AttachmentsOf(a)), Attachment{kind, node})...)
}

// Detach returns the list without the attachments of some kinds.
func (m *Module) Detach(a Attachments, kinds ...AttachKind) Attachments {
	kept := make([]Attachment, 0, 8)
	for _, attachment := range m.AttachmentsOf(a) {
		if !slices.Contains(kinds, attachment.Kind) {
			kept = append(kept, attachment)
		}
	}
	return m.Attachments(kept...)
}

// Attached returns the node that an instruction has under a kind, or null.
func (f *Function) Attached(i Inst, kind AttachKind) MD {
	return f.Module.Attached(f.insts[i].Attachments, kind)
}

// Attach sets the node that an instruction has under a kind. Null removes it.
func (f *Function) Attach(i Inst, kind AttachKind, node MD) {
	f.insts[i].Attachments = f.Module.Attach(f.insts[i].Attachments, kind, node)
}
