package ir

// A Translation gives, for the handles of one module, those of another.
type Translation interface {
	// Info rewrites an instruction's types, attributes and metadata in place.
	Info(*Info)
	// Operand returns the counterpart of a constant or of metadata.
	Operand(Value) Value
}

// MoveBody gives a function the body of one in another module, which becomes a declaration. Nothing
// is copied, and the handles of instructions and blocks stay as they are. The caller binds block addresses anew.
func (l *Loader) MoveBody(to, from *Function, translate Translation) {
	to.body, from.body = from.body, body{}
	to.uses = nil
	for i := range to.insts {
		if in := &to.insts[i]; in.Op != OpNone {
			in.offset = 0
			translate.Info(&in.Info)
		}
	}
	for slot, v := range to.operands {
		if kind := v.Kind(); kind == ValueConst || kind == ValueMetadata {
			to.operands[slot] = translate.Operand(v)
		}
	}
	for b := range to.blocks {
		to.blocks[b].address = 0
	}
}

// NameStruct names a struct that NewStruct made without one. A name that is taken gets a suffix.
func (l *Loader) NameStruct(t Type, name string) {
	m := l.m
	if name = m.freeStructName(name); name != "" {
		m.structNames[name] = t
		m.typeRecord(t)[1] = m.internText(name)
	}
}
