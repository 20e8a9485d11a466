package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// Julia copies an immutable struct with memcpy, references and all, and LLVM may turn that into
// loads and stores of integers. In an object on the heap, the collector still finds such a
// reference by the object's type. In an SSA value or in stack bytes it would not. The functions
// here tell the copies that may hold a reference from those that cannot.

func isUsedAsData(f *ir.Function, load ir.Inst) bool {
	for use := range f.Uses(load.Value()) {
		if op := f.Op(use.User); op != ir.OpStore && op != ir.OpPhi && op != ir.OpSelect && op != ir.OpInsertValue {
			return true
		}
	}
	return false
}

// copiedReferences appends to an empty slice the references among the bytes that an evCopyIn brings. It reports false
// if there may be others, which only the copy would keep alive.
func copiedReferences(f *ir.Function, leaves []field, e *event) ([]field, bool) {
	m := f.Module
	source, offset, known := analysis.StripOffsets(f, f.Args(e.User)[1])
	if f.Op(source.Inst()) != ir.OpAlloca {
		return leaves, isPlainSource(f, source) || accessesPlainData(f, e.User)
	}
	t := f.Info(source.Inst()).Elem
	if !holdsManaged(m, t) {
		return leaves, true
	}
	leaves, ok := appendLeaves(m, leaves, t, e.offset-offset)
	if size, _ := f.AllocaSize(source.Inst()); !ok || !known || !e.known || size != m.Layout().Size(t) {
		return leaves[:0], false
	}
	return slices.DeleteFunc(leaves, func(l field) bool { return !isReference(m, l.t) || !l.overlaps(e.offset, e.size) }), true
}

// isPlainSource reports whether memory holds no reference, or only those that outlive the function.
func isPlainSource(f *ir.Function, base ir.Value) bool {
	m := f.Module
	op := f.Op(base.Inst())
	switch {
	case base.Kind() == ir.ValueArg:
		return !isReference(m, f.TypeOf(base))
	case op == ir.OpAlloca:
		return !holdsManaged(m, f.Info(base.Inst()).Elem)
	case op == ir.OpPhi || op == ir.OpSelect:
		return false
	}
	return base.IsConst() && !isManaged(m, f.TypeOf(base)) || op != ir.OpNone && !isManaged(m, f.TypeOf(base))
}

// accessesPlainData reports whether the alias tag of an instruction rules out a reference held as an integer.
// Julia copies references as bytes only between immutable values.
func accessesPlainData(f *ir.Function, i ir.Inst) bool {
	m := f.Module
	tag := m.NodeOperands(f.Attached(i, ir.AttachTBAA))
	if len(tag) == 0 || len(m.NodeOperands(tag[0])) == 0 {
		return false
	}
	name := m.StringOf(m.NodeOperands(tag[0])[0])
	return name == "jtbaa_mutab" || strings.HasPrefix(name, "jtbaa_array") && name != "jtbaa_arraybuf" || strings.HasPrefix(name, "jtbaa_memory")
}

// mayDisguiseReference reports whether a store may be what is left of a memcpy of one reference.
func mayDisguiseReference(f *ir.Function, store ir.Inst) bool {
	m := f.Module
	load := f.Operand(store, 0).Inst()
	if f.Op(load) != ir.OpLoad || !m.IsInt(f.Info(load).Type) || accessesPlainData(f, store) || accessesPlainData(f, load) || isUsedAsData(f, load) {
		return false
	}
	source, _, _ := analysis.StripOffsets(f, f.Operand(load, 0))
	t := f.Info(load).Type
	return !isPlainSource(f, source) && !isFieldOfType(f, f.Operand(load, 0), t) && !isFieldOfType(f, f.Operand(store, 1), t)
}

// isFieldOfType reports whether a pointer is to a field of a struct that is declared with a type.
func isFieldOfType(f *ir.Function, pointer ir.Value, t ir.Type) bool {
	info := f.Info(pointer.Inst())
	return info.Op == ir.OpGetElementPtr && f.Module.Kind(info.Elem) == ir.KindStruct &&
		f.Module.IndexedType(info.Elem, f.Operands(pointer.Inst())[1:]) == t
}
