package ir

import (
	"strconv"

	"github.com/tenon/tenon/internal/grow"
)

// NameOf returns the name of an instruction, argument or block, without "%". It is "" for one that is numbered.
func (f *Function) NameOf(v Value) string {
	if len(f.names) == 0 {
		return ""
	}
	if slot := f.nameSlot(v, false); slot != nil {
		return f.names[*slot]
	}
	return ""
}

// HasNames reports whether any of the function's values may have a name.
func (f *Function) HasNames() bool { return len(f.names) > 0 }

// Names returns the names that the function's values have or have had, in no order.
func (f *Function) Names() []string { return f.names[min(1, len(f.names)):] }

func (f *body) nameSlot(v Value, grow bool) *uint32 {
	switch v.Kind() {
	case ValueInst:
		return &f.insts[v.index()].name
	case ValueBlock:
		return &f.blocks[v.index()].name
	case ValueArg:
		for grow && len(f.argNames) <= v.Index() {
			f.argNames = append(f.argNames, 0)
		}
		if v.Index() < len(f.argNames) {
			return &f.argNames[v.index()]
		}
	}
	return nil
}

// SetName names an instruction, argument or block. Names need not differ: see MakeNamesUnique.
func (f *Function) SetName(v Value, name string) {
	f.setLocalName(v, name)
	f.renamed = f.renamed || name != ""
}

func (f *body) setLocalName(v Value, name string) {
	slot := f.nameSlot(v, name != "")
	switch {
	case slot == nil:
	case name == "":
		*slot = 0
	default:
		if len(f.names) == 0 {
			f.names = append(f.names, "")
		}
		*slot = uint32(len(f.names))
		f.names = append(grow.Room(f.names, 1), name)
	}
}

// MakeNamesUnique adds a number to each name that an older value of the function has too. Writers call it.
func (f *Function) MakeNamesUnique() {
	if !f.renamed {
		return
	}
	f.renamed = false
	inUse := make([]bool, len(f.names))
	for _, name := range f.argNames {
		inUse[name] = true
	}
	for b := range f.Blocks() {
		inUse[f.blocks[b].name] = true
		for i := range f.Insts(b) {
			inUse[f.insts[i].name] = true
		}
	}
	taken := make(map[string]bool, len(f.names))
	var clashes []int
	for n := 1; n < len(f.names); n++ {
		if inUse[n] && taken[f.names[n]] {
			clashes = append(clashes, n)
		} else if inUse[n] {
			taken[f.names[n]] = true
		}
	}
	suffix := 0
	for _, n := range clashes {
		for base := f.names[n]; taken[f.names[n]]; {
			suffix++
			f.names[n] = base + "." + strconv.Itoa(suffix)
		}
		taken[f.names[n]] = true
	}
}

// Numbers gives the numbers that the text uses for a function's values that have no name.
type Numbers struct {
	tables [3][]int32 // instructions, arguments and blocks
}

// Compute numbers the values of f, and reuses the storage of any function before.
func (n *Numbers) Compute(f *Function) {
	for kind, size := range [3]int{len(f.insts), f.NumParams(), len(f.blocks)} {
		n.tables[kind] = append(n.tables[kind][:0], make([]int32, size)...)
	}
	insts, args, blocks := n.tables[0], n.tables[1], n.tables[2]
	var count int32
	for a := range args {
		if a >= len(f.argNames) || f.argNames[a] == 0 {
			count++
			args[a] = count
		}
	}
	for b := f.first; b != 0; b = f.blocks[b].next {
		if f.blocks[b].name == 0 {
			count++
			blocks[b] = count
		}
		for i := f.blocks[b].first; i != 0; i = f.insts[i].next {
			if in := &f.insts[i]; in.name == 0 && in.Type != Void {
				count++
				insts[i] = count
			}
		}
	}
}

// Of returns the number of an instruction, argument or block, or -1 if it has none.
func (n *Numbers) Of(v Value) int { return int(n.tables[v.Kind()-ValueInst][v.index()]) - 1 }

// Label returns the name of an instruction, argument or block, or else its number, without "%".
func (n *Numbers) Label(f *Function, v Value) string {
	if name := f.NameOf(v); name != "" {
		return name
	}
	return strconv.Itoa(n.Of(v))
}
