package ir

import "slices"

// ReplaceGlobal makes everything that refers to a global refer to a constant of the same type:
// instructions, initialisers, other constants and metadata. The global stays in the module.
// This visits the whole module, so give many replacements to ReplaceGlobals at once.
func (m *Module) ReplaceGlobal(old *Global, with Value) {
	m.ReplaceGlobals(map[*Global]Value{old: with})
}

// ReplaceGlobals is ReplaceGlobal for several globals at the same time: the replacements themselves are not changed.
func (m *Module) ReplaceGlobals(replacements map[*Global]Value) {
	if m.parallel {
		panic("ir: globals cannot be replaced under EachFunction")
	}
	mapped := make([]Value, m.NumConsts())
	for g, with := range replacements {
		if !with.IsConst() || m.ConstType(with) != m.ConstType(g.value) {
			panic("ir: @" + g.name + " can be replaced only by a constant pointer in its address space")
		}
		mapped[g.value.index()] = with
	}
	changes := func(v Value) bool { return v.IsConst() && v.Index() < len(mapped) && mapped[v.index()] != 0 }
	update := func(v *Value) {
		if changes(*v) {
			*v = mapped[v.index()]
		}
	}
	// A constant is newer than its operands, so one pass in order reaches any depth.
	for index := 1; index < len(mapped); index++ {
		v := makeValue(ValueConst, uint32(index))
		if old := m.ConstOperands(v); m.ConstKind(v) != ConstBlockAddress && slices.ContainsFunc(old, changes) {
			record := slices.Clone(m.constRecord(v))
			operands := handles[Value](record[len(record)-len(old):])
			for n := range operands {
				update(&operands[n])
			}
			mapped[index] = makeValue(ValueConst, m.consts.intern(record))
		}
	}
	for _, g := range m.Globals() {
		update(&g.Init)
	}
	for _, f := range m.functions {
		update(&f.Personality)
		update(&f.Prefix)
		update(&f.Prologue)
		for slot := range f.operands {
			update(&f.operands[slot])
		}
	}
	for md := range m.metadata.nodes.n {
		operands := m.node(MD(md)).operands()
		for n, operand := range operands {
			if v := operand.Const(); changes(v) {
				operands[n] = ConstMD(mapped[v.index()])
			}
		}
	}
}
