package graph

import (
	"fmt"

	"github.com/tenon/tenon/internal/par"
)

// Applied describes an edge that has been written.
type Applied struct {
	Block  *Block
	Offset uint32
	Type   string
	Target *Symbol // the real one, even where the edge goes through a stub
	Addend int64
	Value  int64 // before it is cut to fit the field
}

// A fixer writes the blocks of a graph that has its addresses.
type fixer struct {
	*Graph
	memory []byte
	trace  func(Applied)
}

// bytesPerTask is enough work to be worth handing to another core.
const bytesPerTask = 256 << 10

// effort returns the cost of writing a block, in bytes that could be copied in the same time.
func (b *Block) effort() int { return len(b.Content) + 64*len(b.Edges) }

// fixSections copies blocks to their memory and fixes them up, in one sweep.
func (x *fixer) fixSections(threadLocal bool) error {
	var tasks [][]*Block
	jobs := 1
	for _, s := range x.Sections {
		if (s.Use == ThreadLocal) != threadLocal || s.ZeroFilled() {
			continue
		}
		for start, end := range par.Runs(s.Blocks, (*Block).effort, bytesPerTask) {
			if tasks = append(tasks, s.Blocks[start:end]); start > 0 && x.trace == nil {
				jobs = 0
			}
		}
	}
	found := make([]problems, len(tasks))
	par.For(jobs, len(tasks), func(_, task int) {
		f := new(Fixup)
		for _, b := range tasks[task] {
			f.Code = x.memory[b.Address-x.Layout.Address:][:b.Size:b.Size]
			copy(f.Code, b.Content)
			b.Content = f.Code
			for i := range b.Edges {
				if problem := x.apply(f, b, &b.Edges[i]); problem != "" {
					found[task].add(b, &b.Edges[i], problem)
				}
			}
		}
	})
	var all problems
	for _, p := range found {
		all = append(all, p...)
	}
	return all.err(x.Graph)
}

// apply writes one edge, or says why it cannot.
func (x *fixer) apply(f *Fixup, b *Block, e *Edge) (problem string) {
	r := x.Arch.Relocation(e.Kind)
	target, addend := x.behindStub(e.Target, e.Addend)
	if r.Field == nil || target.marks&markFailed != 0 {
		return ""
	}
	if target.Kind == External && !target.Resolved() {
		return r.Name + " refers to " + target.String() + ", which has no address"
	}
	f.Offset, f.Place = e.Offset, b.Address+uint64(e.Offset)
	f.Target, f.Addend, f.Callable = target.Address(), addend, target.Callable || target.Kind != Defined
	switch {
	case target == e.Target:
	case r.Branch.SkipsNull && target.Kind == External && f.Target == 0:
		f.Target, f.Addend = f.Place+4, r.Branch.Bias
		if r.Branch.State == ThumbState {
			f.Target++
		}
	case !x.Arch.reaches(r, f.Place, f.Target, addend, f.Callable):
		f.Target, f.Addend, f.Callable = e.Target.Address(), e.Addend, true
	}

	value := f.Target
	if r.Value != Address {
		value = x.valueOf(r.Value, target)
	}
	value += uint64(f.Addend)
	switch r.Base {
	case Place:
		value -= f.Place
	case PlacePage:
		value = value&^0xfff - f.Place&^0xfff
	case Table:
		value -= x.table.Address
	case TablePage:
		value -= x.table.Address &^ 0xfff
	}
	f.Value = x.Arch.wrap(int64(value))
	if r.Adjust != nil && (r.Relaxable == nil || target.Kind == Defined || target.marks&markImported == 0) {
		r.Adjust(f)
	}

	if least, greatest := r.Field.Limits(); f.Value < least || f.Value > greatest {
		what := "its distance"
		if r.Base == Zero {
			what = "the value"
		}
		return fmt.Sprintf("%s at %#x is out of range: %s is at %#x, and %s, %d, is not within [%d, %d]",
			r.Name, f.Place, target, target.Address(), what, f.Value, least, greatest)
	}
	if r.Field.Aligned && f.Value&(1<<r.Field.Shift-1) != 0 {
		return fmt.Sprintf("%s needs a multiple of %d, but %s gives %#x", r.Name, 1<<r.Field.Shift, target, f.Value)
	}
	r.Field.Store(f.Code[f.Offset:], f.Value)
	if x.trace != nil {
		x.trace(Applied{Block: b, Offset: e.Offset, Type: r.Name, Target: target, Addend: addend, Value: f.Value})
	}
	return ""
}

func (x *fixer) valueOf(v Value, target *Symbol) uint64 {
	switch {
	case v == SizeOf:
		return target.Size
	case v == TableStart:
		return x.table.Address
	case target.extra == 0:
		return 0 // no slot was made, since Adjust is sure to relax the access
	}
	extra := &x.extras[target.extra-1]
	switch {
	case v == ThreadOffset:
		return uint64(extra.variable.ThreadOffset)
	case v == ModuleOffset:
		return extra.variable.localOffset
	case extra.slots[v-GOTSlot] == 0:
		return 0
	}
	return x.table.Address + uint64(extra.slots[v-GOTSlot]-1)
}
