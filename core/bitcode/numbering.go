package bitcode

import (
	"iter"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A roster numbers handles from 1, in the order that they are added.
type roster[T ~uint8 | ~uint32] struct {
	list    []T
	numbers []uint32 // by handle
}

func (r *roster[T]) has(handle T) bool { return int(handle) < len(r.numbers) && r.numbers[handle] != 0 }

func (r *roster[T]) add(handle T) {
	r.list, r.numbers = append(r.list, handle), grow.Cover(r.numbers, int(handle))
	r.numbers[handle] = uint32(len(r.list))
}

// A keyRoster is a roster of things that are not handles.
type keyRoster[T comparable] struct {
	list    []T
	numbers map[T]uint64
}

func (r *keyRoster[T]) add(key T) {
	if r.numbers == nil {
		r.numbers = map[T]uint64{}
	}
	if r.numbers[key] == 0 {
		r.list = append(r.list, key)
		r.numbers[key] = uint64(len(r.list))
	}
}

// A numbering gives everything that functions share its number in the file, in the order that the
// module mentions it. Handles play no part in that order, so the file does not depend on which core made what.
type numbering struct {
	m       *ir.Module
	globals []*ir.Global

	types         roster[ir.Type]
	attrLists     roster[ir.AttrList]
	attrGroups    keyRoster[attrGroup]
	attachKinds   roster[ir.AttachKind]
	syncScopes    keyRoster[string]
	bundleTags    keyRoster[string]
	sections, gcs keyRoster[string]
	comdats       keyRoster[*ir.Comdat]
	metadataNumbering

	constants      constantNumbering
	seenConstants  []bool
	seenAttached   []bool
	addressedBlock map[*ir.Function][]uint32 // the numbers of the blocks of functions that a blockaddress names

	// For debug records that are written as calls: the intrinsic's type and value number, and those that the module lacks.
	debugTypes   [ir.NumOpcodes]ir.Type
	debugCallees [ir.NumOpcodes]uint32
	undeclared   []ir.Opcode
}

func numberModule(m *ir.Module, jobs int) *numbering {
	n := &numbering{
		m: m, globals: m.Globals(), addressedBlock: map[*ir.Function][]uint32{},
		seenConstants: make([]bool, m.NumConsts()), seenAttached: make([]bool, m.NumAttachments()),
	}
	n.constants.m = m
	n.beginMetadata()
	n.attrLists.numbers = make([]uint32, m.NumAttrLists())
	n.syncScopes.add("singlethread")
	n.syncScopes.add("")
	n.addGlobals(jobs)
	for _, named := range m.Named {
		for _, md := range named.Nodes {
			n.addMetadata(md)
		}
	}
	n.finishMetadata(jobs)
	n.numberValues()
	return n
}

func (n *numbering) numberValues() {
	c := &n.constants
	c.numbers = make([]uint32, n.m.NumConsts())
	for _, g := range n.globals {
		c.count++
		c.numbers[g.Value().Index()] = c.count
	}
	for op, t := range n.debugTypes {
		if t == 0 {
			continue
		}
		name := ir.Opcode(op).DebugIntrinsic()
		if g := n.m.Lookup(name); g != nil {
			n.debugCallees[op] = c.numbers[g.Value().Index()] - 1
			continue
		}
		if first := ir.DebugOpcode(name); n.debugCallees[first] == 0 {
			n.undeclared, n.debugCallees[first] = append(n.undeclared, ir.Opcode(op)), c.count
			c.count++
		}
		n.debugCallees[op] = n.debugCallees[ir.DebugOpcode(name)]
	}
	for _, g := range n.globals {
		for _, v := range constantsOf(g) {
			if v != 0 {
				c.add(v)
			}
		}
	}
	for _, md := range n.mdConstants {
		c.add(md.Const())
	}
}

func constantsOf(g *ir.Global) [3]ir.Value {
	if f := g.Function(); f != nil {
		return [...]ir.Value{f.Prologue, f.Prefix, f.Personality}
	}
	return [3]ir.Value{g.Init}
}

func (n *numbering) addGlobal(g *ir.Global) {
	n.addType(g.ValueType)
	n.addConstantTypes(g.Value())
	n.addAttrs(g.Attrs)
	n.addAttachments(g.Attachments)
	for _, v := range constantsOf(g) {
		if v != 0 {
			n.addConstantTypes(v)
		}
	}
	if g.Section != "" {
		n.sections.add(g.Section)
	}
	if g.Comdat != nil {
		n.comdats.add(g.Comdat)
	}
	if f := g.Function(); f != nil && f.GC != "" {
		n.gcs.add(f.GC)
	}
}

// addType adds a type after its parts. The recursion is bounded by ir.MaxNesting.
func (n *numbering) addType(t ir.Type) {
	if n.types.has(t) {
		return
	}
	for _, part := range n.m.Contained(t) {
		n.addType(part)
	}
	n.types.add(t)
}

func (n *numbering) typeID(t ir.Type) uint64 { return uint64(n.types.numbers[t] - 1) }

// addConstantTypes adds the types that a constant's records name, in whichever block they end up.
func (n *numbering) addConstantTypes(v ir.Value) {
	if n.seenConstants = grow.Cover(n.seenConstants, v.Index()); n.seenConstants[v.Index()] {
		return
	}
	n.seenConstants[v.Index()] = true
	m := n.m
	n.addType(m.ConstType(v))
	v = lowered(m, v)
	switch m.ConstKind(v) {
	case ir.ConstAggregate:
		n.constants.findData(v)
	case ir.ConstAsm:
		n.addType(m.AsmOf(v).Type)
	case ir.ConstExpr:
		if elem := m.ExprOf(v).Elem; elem != 0 {
			n.addType(elem)
		}
	case ir.ConstBlockAddress:
		if f, _ := m.AddressedBlock(v); n.addressedBlock[f] == nil {
			n.addressedBlock[f], _ = numberBlocks(nil, f)
		}
	}
	for _, part := range n.constants.parts(v) {
		n.addConstantTypes(part)
	}
}

// numberBlocks returns each block's position, by handle, and how many there are. It reuses a table.
func numberBlocks(table []uint32, f *ir.Function) (numbers []uint32, count uint32) {
	table = grow.Cover(table, f.NumBlocks())
	for b := range f.Blocks() {
		table[b] = count
		count++
	}
	return table, count
}

func (n *numbering) addAttrs(list ir.AttrList) {
	if list == 0 || n.attrLists.has(list) {
		return
	}
	n.attrLists.add(list)
	for group := range groupsOf(n.m, list) {
		if n.attrGroups.numbers[group] != 0 {
			continue
		}
		n.attrGroups.add(group)
		for a := range n.m.Attrs(group.set) {
			if a.Type != 0 {
				n.addType(a.Type)
			}
		}
	}
}

func groupsOf(m *ir.Module, list ir.AttrList) iter.Seq[attrGroup] {
	return func(yield func(attrGroup) bool) {
		sets := append(append(make([]ir.AttrSet, 0, 16), m.FunctionAttrs(list), m.ResultAttrs(list)), m.AllParamAttrs(list)...)
		for place, set := range sets {
			if set != 0 && !yield(attrGroup{uint32(place), set}) {
				return
			}
		}
	}
}

func (n *numbering) addAttachments(list ir.Attachments) {
	if n.seenAttached[list] {
		return
	}
	n.seenAttached[list] = true
	for _, a := range n.m.AttachmentsOf(list) {
		if !n.attachKinds.has(a.Kind) {
			n.attachKinds.add(a.Kind)
		}
		n.addMetadata(a.Node)
	}
}
