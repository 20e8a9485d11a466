package dwarf

import "github.com/tenon/tenon/core/ir"

// typeAttributes adds those of a type, a member or a namespace. Each has the fields that apply to it.
func (d *describer) typeAttributes(n ir.NodeView, tag uint64, self entryID) {
	m := d.m
	flags, bits := m.NumberOf(n.Field(ir.FieldFlags)), m.NumberOf(n.Field(ir.FieldSize))
	d.declared(n)
	d.link(atType, n.Field(ir.FieldBaseType))
	d.flag(atDeclaration, flags&(ir.DIFlagFwdDecl|flagStaticMember) != 0)
	d.flag(atExportSymbols, flags&flagExportSymbols != 0 || m.NumberOf(n.Field(ir.FieldExportSymbols)) != 0)
	d.optional(atAlignment, m.NumberOf(n.Field(ir.FieldAlign))/8)
	switch {
	case flags&flagStaticMember != 0:
		d.flag(atExternal, true)
		d.constant(atConstValue, n.Field(ir.FieldExtraData), isUnsigned(m, n.Field(ir.FieldBaseType)))
	case tag == ir.TagMember || tag == tagInheritance:
		d.memberLocation(m.NumberOf(n.Field(ir.FieldOffset)), bits, flags)
	case tag == tagPointerToMember:
		d.link(atContainingType, n.Field(ir.FieldExtraData))
	case tag == tagVariantPart:
		d.refer(atDiscr, d.entry(n.Field(ir.FieldDiscriminator), self))
	case tag == tagSubrange:
		d.bounds(n)
	case tag == ir.TagArrayType:
		d.flag(atVector, flags&flagVector != 0)
		d.bound(atDataLocation, n.Field(ir.FieldDataLocation))
		d.bound(atAssociated, n.Field(ir.FieldAssociated))
		d.bound(atAllocated, n.Field(ir.FieldAllocated))
	case n.Kind == ir.DICompositeType && flags&ir.DIFlagFwdDecl == 0:
		const byReference, byValue = 4, 5
		d.unsigned(atByteSize, bits/8)
		d.flag(atEnumClass, flags&flagEnumClass != 0)
		d.link(atContainingType, n.Field(ir.FieldVTableHolder))
		if flags&flagPassByReference != 0 {
			d.unsigned(atCallingConvention, byReference)
		} else if flags&flagPassByValue != 0 {
			d.unsigned(atCallingConvention, byValue)
		}
	case n.Kind != ir.DIDerivedType && n.Kind.IsType() && tag != tagUnspecifiedType && flags&ir.DIFlagFwdDecl == 0:
		d.unsigned(atByteSize, (bits+7)/8)
		d.optional(atEncoding, m.NumberOf(n.Field(ir.FieldEncoding)))
	}
}

func (d *describer) memberLocation(offset, bits, flags uint64) {
	switch {
	case flags&flagVirtual != 0:
		// Here the offset is how many bytes below the address in the object's vptr the base's own offset lies.
		e := d.startExpression(opDup, ir.DwOpDeref, ir.DwOpConstU)
		e.number(offset)
		e.byte(ir.DwOpMinus, ir.DwOpDeref, ir.DwOpPlus)
		d.expression(atMemberLocation, e)
		d.unsigned(atVirtuality, 1)
	case flags&flagBitField != 0:
		d.unsigned(atBitSize, bits)
		d.unsigned(atDataBitOffset, offset)
	default:
		d.unsigned(atMemberLocation, offset/8)
	}
}

// elements adds the children of a composite type. Two types may share the node of a member or an
// enumerator, so each gets an entry of its own for those.
func (d *describer) elements(n ir.NodeView, tag uint64, self entryID) {
	m := d.m
	for _, field := range [...]ir.Field{ir.FieldElements, ir.FieldTemplateParams} {
		for _, node := range m.NodeOperands(n.Field(field)) {
			switch kind := m.NodeKind(node); {
			case kind != ir.DIDerivedType || m.NumberField(node, ir.FieldFlags)&flagStaticMember != 0:
				if d.entry(node, self) == 0 && node.IsNode() {
					d.element(m.View(node), self)
				}
			case tag == tagVariantPart:
				variant := d.openChild(self, tagVariant)
				d.constant(atDiscrValue, m.Field(node, ir.FieldExtraData), isUnsigned(m, n.Field(ir.FieldDiscriminator)))
				d.close()
				d.member(node, variant)
			default:
				d.member(node, self)
			}
		}
	}
}

func (d *describer) member(node ir.MD, parent entryID) {
	if tag := tagOf(d.m, node); tag != 0 {
		d.typeAttributes(d.m.View(node), tag, d.openChild(parent, tag))
		d.close()
	}
}

// element describes a child that nothing else can refer to.
func (d *describer) element(n ir.NodeView, parent entryID) {
	m := d.m
	switch n.Kind {
	case ir.DIEnumerator:
		d.openChild(parent, tagEnumerator)
		d.constant(atConstValue, n.Field(ir.FieldValue), m.NumberOf(n.Field(ir.FieldIsUnsigned)) != 0)
	case ir.DISubrange:
		d.openChild(parent, tagSubrange)
		d.bounds(n)
	case ir.DIGenericSubrange:
		d.openChild(parent, tagGenericSubrange)
		d.bounds(n)
	case ir.DITemplateTypeParameter:
		d.openChild(parent, tagTemplateType)
	case ir.DITemplateValueParameter:
		if n.Field(ir.FieldValue).Const() == 0 {
			return
		}
		d.openChild(parent, tagTemplateValue)
		d.constant(atConstValue, n.Field(ir.FieldValue), isUnsigned(m, n.Field(ir.FieldType)))
	default:
		return
	}
	d.declared(n)
	d.link(atType, n.Field(ir.FieldType))
	d.close()
}

func (d *describer) bounds(n ir.NodeView) {
	const unknown = 1<<64 - 1
	if d.m.NumberOf(n.Field(ir.FieldCount)) != unknown {
		d.bound(atCount, n.Field(ir.FieldCount))
	}
	d.bound(atLowerBound, n.Field(ir.FieldLowerBound))
	d.bound(atUpperBound, n.Field(ir.FieldUpperBound))
	d.bound(atByteStride, n.Field(ir.FieldStride))
}

// bound adds a value that is a number, a variable or an expression.
func (d *describer) bound(at attribute, md ir.MD) {
	switch kind := d.m.NodeKind(md); {
	case kind == ir.DILocalVariable:
		d.link(at, md)
	case kind != ir.DIExpression:
		d.constant(at, md, false)
	case appendOperations(d.startExpression(), d.m, md):
		d.expression(at, &d.scratch)
	}
}

// constant adds a value, if it is an integer that fits in 64 bits.
func (d *describer) constant(at attribute, md ir.MD, unsigned bool) {
	n, ok := d.m.NumberOf(md), md.Kind() == ir.MDNumber
	if v := md.Const(); v != 0 && unsigned {
		n, ok = d.m.UintValue(v)
	} else if v != 0 {
		var signed int64
		signed, ok = d.m.IntValue(v)
		n = uint64(signed)
	}
	if ok && unsigned {
		d.unsigned(at, n)
	} else if ok {
		d.signed(at, int64(n))
	}
}

// isUnsigned reports whether a type, or that of a member, is anything but a signed integer.
func isUnsigned(m *ir.Module, t ir.MD) bool {
	const signedChar, longestChain = 0x06, 64
	for n := 0; n < longestChain && m.Field(t, ir.FieldBaseType) != 0; n++ {
		t = m.Field(t, ir.FieldBaseType)
	}
	encoding := m.NumberField(t, ir.FieldEncoding)
	return encoding != ir.EncodingSigned && encoding != signedChar
}
