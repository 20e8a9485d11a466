package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/internal/readers"
	"github.com/tenon/tenon/internal/grow"
)

// MaxInputSize is the largest input, in bytes, that a module is read from.
const MaxInputSize = 1<<31 - 1

// A Loader is the way in for readers of a file format, which meet uses before definitions and
// need to be fast. Only those under core can make one. Each goroutine has its own; several may fill one module.
type Loader struct {
	m *Module
	// Scratch is the function being read. Its accessors work on what has been appended so far.
	Scratch Function

	// The instructions and operands of bodies are read in place, one body after another, into larger blocks.
	numInsts, numOperands int // in all bodies so far, of any module

	globals   arena[Global]
	functions arena[Function]
	operands  arena[MD]
	// A run of the module's metadata strings that only this loader fills.
	nextString, endString uint32
	recentInts            []recentInt // a power of two of them
	intMisses             int
	recentLists           [256]recentList
	null                  Value
}

// NewLoader returns a loader that fills m.
func NewLoader(m *Module, _ readers.Key) *Loader {
	l := spareLoaders.Get().(*Loader)
	l.m = m
	return l
}

var spareLoaders = sync.Pool{New: func() any { return &Loader{recentInts: make([]recentInt, fewestRecentInts)} }}

// Release lets a later loader reuse the scratch space of this one, which must not be used again.
func (l *Loader) Release() {
	s := &l.Scratch
	*l = Loader{
		Scratch:  Function{body: body{insts: s.insts[:0], operands: s.operands[:0], blocks: s.blocks[:0]}},
		numInsts: l.numInsts, numOperands: l.numOperands, recentInts: l.recentInts[:fewestRecentInts],
	}
	clear(l.recentInts)
	spareLoaders.Put(l)
}

// SetFields is Module.SetFields for a module in which no size has been asked for yet.
func (l *Loader) SetFields(t Type, packed bool, fields ...Type) { l.m.setFields(t, packed, fields) }

const fewestRecentInts, mostRecentInts = 1 << 9, 1 << 15

type recentInt struct {
	n     int64
	t     Type
	value Value
}

// Int is Module.Int behind a cache, as a few numbers are most of the constants that a module uses.
// The cache grows for a module with large tables.
func (l *Loader) Int(t Type, n int64) Value {
	recent := &l.recentInts[(int(n)+int(n>>15)+int(t)*97)&(len(l.recentInts)-1)]
	if recent.n != n || recent.t != t {
		*recent = recentInt{n, t, l.m.Int(t, n)}
		if l.intMisses++; l.intMisses > 2*len(l.recentInts) && len(l.recentInts) < mostRecentInts {
			l.recentInts = make([]recentInt, 8*len(l.recentInts))
		}
	}
	return recent.value
}

// Zero is Module.Zero behind the same cache, for the types that most zeros have.
func (l *Loader) Zero(t Type) Value {
	if t >= I1 && t <= I64 {
		return l.Int(t, 0)
	}
	if t != Ptr {
		return l.m.Zero(t)
	}
	if l.null == 0 {
		l.null = l.m.Zero(t)
	}
	return l.null
}

// Attachments is Module.Attachments behind a small cache, as most lists are one of a few !tbaa tags.
func (l *Loader) Attachments(list []Attachment) Attachments {
	if len(list) != 1 {
		return l.m.Attachments(list...)
	}
	recent := &l.recentLists[int(list[0].Node)%len(l.recentLists)]
	if recent.only != list[0] {
		*recent = recentList{list[0], l.m.Attachments(list...)}
	}
	return recent.list
}

type recentList struct {
	only Attachment
	list Attachments
}

// Reference returns the address of a global that may not be defined yet. For a name, every call
// returns the same value, with the first call's type. With no name, it is a new value.
func (l *Loader) Reference(name string, pointer Type) Value {
	m := l.m
	if name == "" {
		return m.newReference(pointer)
	}
	return m.symbols.at(m.symbols.intern(name, func() Value { return m.newReference(pointer) })).value
}

// Define makes the global that a Reference with that name stands for; offset is its place in the
// source, or -1. It returns nil if the reference has a global already. List puts it in the module.
func (l *Loader) Define(reference Value, kind GlobalKind, name string, offset int) *Global {
	var g *Global
	if kind == GlobalFunction {
		f := &l.functions.alloc(1)[0]
		f.Module, f.function, g = l.m, f, &f.Global
	} else {
		g = &l.globals.alloc(1)[0]
	}
	g.kind, g.offset = kind, uint32(offset+1)
	g.setName(name)
	if !l.m.bind(reference, g) {
		return nil
	}
	return g
}

// List appends defined globals to the module's lists. Only one loader may call it at a time.
func (l *Loader) List(globals ...*Global) {
	for _, g := range globals {
		l.m.list(g)
	}
}

// Undefined returns the names that Reference was given and Define was not.
func (l *Loader) Undefined() []string {
	var names []string
	for i := range l.m.symbols.n {
		if e := l.m.symbols.at(i); l.m.GlobalOf(e.value) == nil {
			names = append(names, e.text)
		}
	}
	return names
}

// OrderStructs sets the order of the module's Structs.
func (l *Loader) OrderStructs(structs []Type) { l.m.structs = structs }

// ReserveNodes returns the first of n consecutive nodes, of kind NotANode until DefineNode.
func (l *Loader) ReserveNodes(n int) MD {
	store := &l.m.metadata
	store.uniqued.Lock()
	defer store.uniqued.Unlock()
	return MD(store.nodes.grow(uint32(n)))
}

// DefineNode fills a reserved node with a copy of the operands: one for each field, if the kind has fields.
func (l *Loader) DefineNode(md MD, kind NodeKind, distinct bool, operands []MD, offset int) {
	*l.m.node(md) = makeNode(&l.operands, kind, distinct, operands, offset)
}

// String is Module.String without the search for an equal one.
func (l *Loader) String(s string) MD {
	store := &l.m.metadata
	if l.nextString == l.endString {
		const run = 64
		store.stringsLock.Lock()
		l.nextString = store.strings.grow(run)
		store.stringsLock.Unlock()
		l.endString = l.nextString + run
	}
	*store.strings.at(l.nextString) = s
	l.nextString++
	return mdString | MD(l.nextString-1)
}

// BlockAddress returns the address of a block, which BindBlockAddress will supply, of a function's Reference.
func (l *Loader) BlockAddress(function Value) Value { return l.m.newBlockAddress(function) }

// BindBlockAddress says which block of a finished function an address names.
func (l *Loader) BindBlockAddress(address Value, f *Function, b Block) {
	l.m.bindBlockAddress(address, f, b)
}

// BeginBody empties Scratch, to read the body of a function of type t.
func (l *Loader) BeginBody(t Type) {
	s := &l.Scratch
	s.Module, s.ValueType = l.m, t
	s.body = body{insts: s.insts[:0], operands: s.operands[:0], blocks: s.blocks[:0], names: s.names[:0], argNames: s.argNames[:0]}
	l.makeRoom(1, 1)
}

// ReserveBlock returns a block that has no place yet.
func (l *Loader) ReserveBlock() Block { return l.Scratch.reserveBlock() }

// StartBlock puts a reserved block last, so that instructions are appended to it.
func (l *Loader) StartBlock(b Block) { l.Scratch.linkBlock(b, l.Scratch.last) }

// Append adds an instruction to the last block; offset is its place in the source, or -1.
func (l *Loader) Append(info *Info, operands []Value, offset int) Inst {
	s := &l.Scratch
	i, b := Inst(len(s.insts)), &s.blocks[s.last]
	if len(s.insts) == cap(s.insts) || len(s.operands)+len(operands) > cap(s.operands) {
		l.makeRoom(1, len(operands))
	}
	s.insts = s.insts[:i+1]
	in := &s.insts[i]
	in.Info = *info
	in.start, in.count = uint32(len(s.operands)), uint32(len(operands))
	in.block, in.prev, in.next, in.name, in.offset = s.last, b.last, 0, 0, uint32(offset+1)
	s.operands = s.operands[:len(s.operands)+len(operands)]
	to := s.operands[in.start:][:len(operands)]
	for n, v := range operands { //nolint:staticcheck // a few stores cost less than a call to copy
		to[n] = v
	}
	if b.last == 0 {
		b.first = i
	} else {
		s.insts[b.last].next = i
	}
	b.last = i
	return i
}

// makeRoom moves the body at hand to new blocks if need be. Their size follows what has been read, so that a small job wastes little.
func (l *Loader) makeRoom(insts, operands int) {
	const fewest, most = 64, 1 << 13
	s := &l.Scratch
	if len(s.insts)+insts > cap(s.insts) {
		s.insts = grow.Room(s.insts, max(fewest, min(l.numInsts/2, most)))
	}
	if len(s.operands)+operands > cap(s.operands) {
		s.operands = grow.Room(s.operands, max(operands, 2*fewest, min(l.numOperands/2, 2*most)))
	}
}

// SetName names a value of Scratch. The reader sees to it that names differ.
func (l *Loader) SetName(v Value, name string) { l.Scratch.setLocalName(v, name) }

// Forward returns the nth placeholder for a value of the body that is not defined yet.
func Forward(n int) Value { return makeValue(ValueForward, uint32(n)) }

// FinishBody gives f what was read into Scratch, with forwards[n] in place of Forward(n).
func (l *Loader) FinishBody(f *Function, forwards []Value) {
	if len(forwards) > 0 {
		for slot, v := range l.Scratch.operands {
			if v.Kind() == ValueForward {
				l.Scratch.operands[slot] = forwards[v.index()]
			}
		}
	}
	s := &l.Scratch
	insts, operands := s.insts, s.operands
	s.insts, s.operands = nil, nil
	f.body = s.clone()
	f.insts, f.operands = slices.Clip(insts), slices.Clip(operands)
	s.insts, s.operands = insts[len(insts):], operands[len(operands):]
	l.numInsts, l.numOperands = min(l.numInsts+len(insts), 1<<20), min(l.numOperands+len(operands), 1<<20)
}

// CheckTypes returns a struct that contains itself or nests past MaxNesting, with the reason.
// No size may be asked for until it has passed.
func (m *Module) CheckTypes() (Type, error) {
	const visiting = -1
	depths := make([]int16, m.NumTypes())
	var measure func(t Type, above int) (int, error)
	measure = func(t Type, above int) (int, error) {
		switch {
		case depths[t] == visiting:
			return 0, errors.New("contains itself")
		case above+int(depths[t]) > MaxNesting:
			return 0, fmt.Errorf("nests more than %d deep", MaxNesting)
		case depths[t] > 0:
			return int(depths[t]), nil
		}
		depths[t] = visiting
		depth := 0
		for _, member := range m.Contained(t) {
			d, err := measure(member, above+1)
			if err != nil {
				return 0, err
			}
			depth = max(depth, d)
		}
		depths[t] = int16(depth + 1)
		return depth + 1, nil
	}
	for _, t := range m.structs {
		if _, err := measure(t, 0); err != nil {
			return t, err
		}
	}
	return 0, nil
}

// OpaqueIntrinsicName drops the pointee types from an intrinsic's name, as in LLVM 14's
// llvm.memcpy.p0i8.p0i8.i64. Any other name is returned as it is.
func (l *Loader) OpaqueIntrinsicName(name string) string {
	if !strings.HasPrefix(name, "llvm.") {
		return name
	}
	end := len("llvm.") + len(intrinsicBase(name))
	renamed := append(make([]byte, 0, 128), name[:end]...)
	for rest := name[end:]; rest != ""; {
		ok := rest[0] == '.'
		if ok {
			renamed, rest, ok = l.opaqueMangling(append(renamed, '.'), rest[1:], 0)
		}
		if !ok {
			return name
		}
	}
	if string(renamed) == name {
		return name
	}
	return string(renamed)
}

// opaqueMangling moves one mangled type from the start of s to out, less any pointee.
func (l *Loader) opaqueMangling(out []byte, s string, depth int) (_ []byte, rest string, ok bool) {
	if depth > MaxNesting {
		return out, s, false
	}
	for _, word := range [...]string{"isVoid", "Metadata", "x86mmx", "x86amx", "vararg"} {
		if rest, ok := strings.CutPrefix(s, word); ok {
			return append(out, word...), rest, true
		}
	}
	if strings.HasPrefix(s, "s_") {
		// A struct's name may hold anything, so take the longest that the module has.
		for end := len(s) - 1; end >= 2; end-- {
			if s[end] == 's' && (end == 2 || l.m.LookupStruct(s[2:end]) != 0) {
				return append(out, s[:end+1]...), s[end+1:], true
			}
		}
		return out, s, false
	}
	for _, list := range [...]struct{ open, end string }{{"sl_", "s"}, {"f_", "f"}} {
		if rest, ok = strings.CutPrefix(s, list.open); ok {
			out = append(out, list.open...)
			for {
				longer, after, ok := l.opaqueMangling(out, rest, depth+1)
				if !ok {
					rest, ok = strings.CutPrefix(rest, list.end)
					return append(out, list.end...), rest, ok
				}
				out, rest = longer, after
			}
		}
	}
	if !startsMangledType(s) {
		return out, s, false
	}
	digits := strings.TrimLeft(s, "abcfinpvx")
	rest = strings.TrimLeft(digits, "0123456789")
	out = append(out, s[:len(s)-len(rest)]...)
	switch s[:len(s)-len(digits)] {
	case "v", "nxv", "a":
		return l.opaqueMangling(out, rest, depth+1)
	case "p":
		// Inside a list, an opaque pointer and the next type look like a typed pointer.
		if _, after, ok := l.opaqueMangling(nil, rest, depth+1); ok && (depth == 0 || l.m.Dialect.Version == OldestVersion) {
			rest = after
		}
	}
	return out, rest, true
}
