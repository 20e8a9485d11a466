package ir

import "github.com/tenon/tenon/internal/grow"

// A Sandbox holds a copy of one function after another, to try changes on and throw away, in the
// same storage. The zero value is ready to use, by one goroutine.
type Sandbox struct {
	copied Function
	uses   useIndex
}

// Copy is Function.Scratch for a copy that is good until the next call, and cannot be committed.
func (s *Sandbox) Copy(f *Function) *Function {
	old, c := s.copied.body, &s.copied
	c.standIn(f)
	c.insts, c.operands, c.blocks = copyInto(old.insts, f.insts), copyInto(old.operands, f.operands), copyInto(old.blocks, f.blocks)
	c.names, c.argNames = copyInto(old.names, f.names), copyInto(old.argNames, f.argNames)
	c.order = nil
	c.indexUsesIn(&s.uses)
	return c
}

// copyInto reuses storage, and leaves room to grow by a quarter.
func copyInto[T any](storage, s []T) []T {
	return append(grow.Room(storage[:0], len(s)+len(s)/4), s...)
}
