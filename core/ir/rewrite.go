package ir

// Rewrite is Copy for a caller that replaces instructions in one sweep and tracks the replacements
// itself, so that no use lists are built. It must name no value of the copy.
func (s *Sandbox) Rewrite(f *Function) *Function {
	old, c := s.copied.body, &s.copied
	c.standIn(f)
	c.insts, c.operands, c.blocks = copyInto(old.insts, f.insts), copyInto(old.operands, f.operands), copyInto(old.blocks, f.blocks)
	c.uses = nil
	return c
}

// Detach takes an instruction out of its block and leaves its uses, Info and operands as they are.
// The caller replaces the uses.
func (f *Function) Detach(i Inst) {
	f.unlinkInst(i)
	f.insts[i].block = 0
}
