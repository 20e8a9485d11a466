package bitcode

import (
	"cmp"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// Pointers are read as opaque, but some things took their type from a typed pointer. These get an
// attribute that says it:
//
//	call void @f(%T* byval %p)               →  call void @f(ptr byval(%T) %p)
//	call void asm "", "=*m"(i32* %p)         →  call void asm "", "=*m"(ptr elementtype(i32) %p)
//	call i64 @llvm.aarch64.ldxr(i8* %p)      →  call i64 @llvm.aarch64.ldxr(ptr elementtype(i8) %p)

// pointeeState is what a file with typed pointers says beyond its opaque types.
type pointeeState struct {
	// typeParts has, by type number, the pointee of a pointer, or the result and parameters of a function.
	// Each is a start and an end in partNumbers.
	typeParts   [][2]uint32
	partNumbers []uint64
	// untypedAttrs says that some byval, sret or inalloca has no type.
	untypedAttrs bool
	// functionTypes has the number of the type of each function, if untypedAttrs is set.
	functionTypes map[*ir.Function]uint64
}

func (d *decoder) keepParts(n int, ids []uint64) {
	d.typeParts = grow.Cover(d.typeParts, n)
	d.typeParts[n] = [2]uint32{uint32(len(d.partNumbers)), uint32(len(d.partNumbers) + len(ids))}
	d.partNumbers = append(grow.Room(d.partNumbers, len(ids)), ids...)
}

func (d *decoder) partsOf(typeNumber uint64) []uint64 {
	if typeNumber < uint64(len(d.typeParts)) {
		return d.partNumbers[d.typeParts[typeNumber][0]:d.typeParts[typeNumber][1]]
	}
	return nil
}

// pointee returns what the type with a number points to, or 0.
func (d *decoder) pointee(typeNumber uint64) ir.Type {
	if parts := d.partsOf(typeNumber); len(parts) == 1 && d.m.IsPointer(d.types[typeNumber]) {
		return entry(d.types, parts[0], noSuchType)
	}
	return 0
}

// paramPointee is pointee for a parameter of a function type; the result is parameter -1.
func (d *decoder) paramPointee(function uint64, n int) ir.Type {
	if parts := d.partsOf(function); n+1 < len(parts) {
		return d.pointee(parts[n+1])
	}
	return 0
}

// notePointee records what the newest value points to. Only a variadic argument that is byval with no type needs that.
func (d *decoder) notePointee(t ir.Type) {
	if d.untypedAttrs {
		d.valuePointees = grow.Cover(d.valuePointees, len(d.values)-1)
		d.valuePointees[len(d.values)-1] = t
	}
}

// resultPointee returns what the result of the instruction at hand points to, or 0 if that is not known.
func (d *decoder) resultPointee() ir.Type {
	switch op := d.info.Op; {
	case op == ir.OpAlloca:
		return d.info.Elem
	case op == ir.OpGetElementPtr:
		return d.m.IndexedType(d.info.Elem, d.operands[1:])
	case op.IsCall():
		return d.paramPointee(d.calledType, -1)
	case op.IsCast(), op == ir.OpLoad, op == ir.OpPhi, op == ir.OpVAArg:
		return d.pointee(d.lastType)
	}
	return 0
}

// typeAttrs gives a type to each byval, sret and inalloca of a list that has none.
func (d *decoder) typeAttrs(list ir.AttrList, pointeeOf func(param int) ir.Type) ir.AttrList {
	m := d.m
	for n, set := range m.AllParamAttrs(list) {
		for a := range m.Attrs(set) {
			if a.Kind.Form() == ir.AttrFormType && a.Type == 0 {
				a.Type = pointeeOf(n)
				require(a.Type != 0, "an attribute has no type, and its pointer does not tell one")
				list = m.WithParamAttrs(list, n, m.AddAttrs(m.ParamAttrs(list, n), a))
			}
		}
	}
	return list
}

// typeCall is typeAttrs for a call, which may also need elementtype. extra has the value numbers of its variadic arguments.
func (d *decoder) typeCall(info *ir.Info, extra []uint32) {
	m, fixed := d.m, len(d.m.Params(info.Elem))
	addElementType := func(n int) {
		if set, t := m.ParamAttrs(info.Attrs, n), d.paramPointee(d.calledType, n); t != 0 && !m.HasAttr(set, ir.AttrElementType) {
			info.Attrs = m.WithParamAttrs(info.Attrs, n, m.AddAttrs(set, ir.Attr{Kind: ir.AttrElementType, Type: t}))
		}
	}
	if callee := d.operands[0]; m.ConstKind(callee) == ir.ConstAsm {
		n := 0
		for constraint := range strings.SplitSeq(m.AsmOf(callee).Constraints, ",") {
			indirect := strings.HasPrefix(strings.TrimPrefix(constraint, "="), "*")
			if indirect {
				addElementType(n)
			}
			if indirect || !strings.ContainsAny(cmp.Or(constraint, "~")[:1], "=~!") {
				n++
			}
		}
	} else if n := m.FunctionOf(callee).IntrinsicID().ElementTypeArg(); n >= 0 {
		addElementType(n)
	}
	if !d.untypedAttrs {
		return
	}
	info.Attrs = d.typeAttrs(info.Attrs, func(n int) ir.Type {
		if n < fixed {
			return d.paramPointee(d.calledType, n)
		}
		return entry(d.valuePointees, uint64(extra[n-fixed]), noSuchValue)
	})
}
