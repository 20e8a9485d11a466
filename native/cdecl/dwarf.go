package cdecl

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/linker/elf"
)

// An Object is the DWARF of an ELF object, with an index of its declarations. Types are read when they are asked for.
type Object struct {
	*decoder
	reader   *Reader
	declared []declared
	bySymbol map[string]int
	types    []Ref

	converted, macroText int // entries and bytes so far
}

// maxEntries is the most types, members, parameters and enumerators that are read from one object.
const maxEntries = 1_000_000

type declared struct {
	name, symbol string
	ref          Ref
	definition   bool
}

// ReadObject indexes the DWARF of an object. One that has none declares nothing.
func ReadObject(name string, object []byte) (o *Object, err error) {
	defer func() {
		if err != nil {
			o, err = nil, fmt.Errorf("%s: cannot read its debug information: %w", name, err)
		}
	}()
	loaded, err := elf.Load([]*elf.Input{{Name: name, Data: object}}, elf.Options{Debug: true, Complete: true})
	if err != nil {
		return nil, err
	}
	sections, err := loaded.Graph.DebugSections()
	if err != nil {
		return nil, err
	}
	o = &Object{decoder: newDecoder(sections), bySymbol: map[string]int{}}
	if len(o.units) > 0 {
		o.reader = NewReader(o.entryAt, int64(loaded.Graph.Arch.PointerSize))
	}
	for _, unit := range o.units {
		if unit.isRead() {
			o.indexUnit(unit)
		}
	}
	return o, o.err
}

// PassesAsC reports whether a DW_LANG code is that of C, C++, Objective-C, Rust or Zig. In Fortran, say, a parameter's type does not show how it is passed.
func PassesAsC(language int64) (ok, isC bool) {
	isC = slices.Contains([]int64{0x01, 0x02, 0x0c, 0x10, 0x1d, 0x2c, 0x3e}, language)
	return isC || slices.Contains([]int64{0x04, 0x11, 0x19, 0x1a, 0x1c, 0x21, 0x27, 0x2a, 0x2b, 0x3a}, language), isC
}

// isRead reports whether a unit has declarations, in a language whose types show how values are passed.
func (u *compileUnit) isRead() bool {
	ok, _ := PassesAsC(u.root.number(dwarf.AttrLanguage))
	return ok && u.root.tag == dwarf.TagCompileUnit && u.root.hasChildren
}

var namedTypes = []dwarf.Tag{dwarf.TagTypedef, dwarf.TagStructType, dwarf.TagUnionType}

func (o *Object) indexUnit(unit *compileUnit) {
	_, unit.isC = PassesAsC(unit.root.number(dwarf.AttrLanguage))
	var found []declared
	hasTypes, e := false, new(rawEntry)
	_, c := o.seek(unit.root.offset)
	o.read(unit, c, e)
	for scopes := 1; scopes > 0; {
		if !o.read(unit, c, e) {
			scopes--
			continue
		}
		if e.tag != dwarf.TagNamespace {
			o.skipChildren(e, c)
		}
		hasTypes = hasTypes || e.has(dwarf.AttrType) || e.tag == dwarf.TagBaseType || e.flag(dwarf.AttrPrototyped)
		switch name := o.text(e, dwarf.AttrName); {
		case e.tag == dwarf.TagNamespace && e.hasChildren:
			scopes++
		case scopes == 1 && (e.tag == dwarf.TagEnumerationType || name != "" && slices.Contains(namedTypes, e.tag)):
			o.types = append(o.types, Ref(e.offset))
		case (e.tag == dwarf.TagSubprogram || e.tag == dwarf.TagVariable) && e.flag(dwarf.AttrExternal) && name != "":
			const mipsLinkageName, normalCall = 0x2007, 1
			d := declared{name, cmp.Or(o.text(e, dwarf.AttrLinkageName), o.text(e, mipsLinkageName), name), Ref(e.offset), !e.flag(dwarf.AttrDeclaration)}
			// gcc declares its built-in functions with no type, and in C "int f();" says nothing of the parameters.
			vague := e.tag == dwarf.TagSubprogram && !d.definition && (unit.isC && !e.flag(dwarf.AttrPrototyped) || e.number(dwarf.AttrDeclLine) == 0)
			if !vague && e.number(dwarf.AttrCalling) <= normalCall {
				found = append(found, d)
			}
		}
	}
	if !hasTypes { // -g1 names functions, and describes none
		return
	}
	for _, d := range found {
		if i, known := o.bySymbol[d.symbol]; !known {
			o.bySymbol[d.symbol], o.declared = len(o.declared), append(o.declared, d)
		} else if d.definition && !o.declared[i].definition {
			o.declared[i] = d
		}
	}
}

// entryAt is the object's Source.
func (o *Object) entryAt(ref Ref) (Entry, error) {
	unit, c := o.seek(uint64(ref))
	e := new(rawEntry)
	if !o.read(unit, c, e) {
		o.fail(".debug_info", uint64(ref), "an entry is referred to, and there is none")
	}
	entry, err := o.convert(e)
	for more := e.hasChildren; more && err == nil && o.read(unit, c, e); {
		var child Entry
		child, err = o.convert(e)
		entry.Children = append(entry.Children, child)
		o.skipChildren(e, c)
	}
	return entry, cmp.Or(o.err, err)
}

func (o *Object) convert(e *rawEntry) (Entry, error) {
	if o.converted++; o.converted > maxEntries {
		o.fail(".debug_info", e.offset, "it has more than the limit of %d types and members", maxEntries)
	}
	const gnuVector, passByValue = 0x2107, 5
	entry := Entry{
		Tag: e.tag, Name: o.text(e, dwarf.AttrName), Size: e.number(dwarf.AttrByteSize), Align: e.number(dwarf.AttrAlignment),
		Bits: e.number(dwarf.AttrBitSize), Encoding: e.number(dwarf.AttrEncoding), Value: e.number(dwarf.AttrConstValue),
		Declaration: e.flag(dwarf.AttrDeclaration), Vector: e.flag(gnuVector),
		OldStyle: e.unit.isC && !e.flag(dwarf.AttrPrototyped), Trivial: e.number(dwarf.AttrCalling) == passByValue,
	}
	if e.has(dwarf.AttrDeclFile) {
		entry.File = o.file(e.unit, uint64(e.number(dwarf.AttrDeclFile)))
	}
	switch to := e.find(dwarf.AttrType); {
	case to.class == elsewhere || e.has(dwarf.AttrSignature):
		return entry, errors.New("its types are in units of their own; compile it without -fdebug-types-section")
	case to.class == unitReference:
		entry.Type = Ref(e.unit.start + to.value)
	case to.class == infoReference:
		entry.Type = Ref(to.value)
	}
	switch e.tag {
	case dwarf.TagMember:
		entry.BitOffset = bitOffset(e)
	case dwarf.TagSubrangeType:
		entry.Value = e.number(dwarf.AttrCount)
		if e.find(dwarf.AttrUpperBound).class == constant {
			entry.Value = e.number(dwarf.AttrUpperBound) + 1
		}
	default:
	}
	return entry, nil
}

func bitOffset(member *rawEntry) int64 {
	const plusConstant = 0x23
	bytes := member.number(dwarf.AttrDataMemberLoc)
	if expression := member.find(dwarf.AttrDataMemberLoc).data; len(expression) > 0 && expression[0] == plusConstant { // DWARF 2
		bytes = int64((&cursor{data: expression[1:]}).uleb())
	}
	if member.has(dwarf.AttrBitOffset) { // it counts from the high end of the storage unit
		return 8*(bytes+member.number(dwarf.AttrByteSize)) - member.number(dwarf.AttrBitOffset) - member.number(dwarf.AttrBitSize)
	}
	return 8*bytes + member.number(dwarf.AttrDataBitOffset)
}

// Find returns the type of a symbol, or nil if the object does not declare it.
func (o *Object) Find(symbol string) (*Type, error) {
	if i, ok := o.bySymbol[symbol]; ok {
		return o.reader.Type(o.declared[i].ref)
	}
	return nil, nil
}

// Unit returns the declarations whose symbols are wanted, and all the types and macros.
func (o *Object) Unit(wanted func(symbol string) bool) (*Unit, error) {
	u := new(Unit)
	o.readFiles()
	for _, unit := range o.units {
		if !unit.isRead() {
			continue
		}
		macros, err := o.macrosOf(unit)
		if err = cmp.Or(o.err, err); err != nil {
			return nil, err
		}
		u.Macros = append(u.Macros, macros...)
	}
	for _, d := range o.declared {
		if wanted(d.symbol) {
			t, err := o.reader.Type(d.ref)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", d.name, err)
			}
			u.Declarations = append(u.Declarations, Declaration{d.name, d.symbol, t, d.definition})
		}
	}
	for _, ref := range o.types {
		t, err := o.reader.Type(ref)
		if err != nil {
			return nil, err
		}
		u.Types = append(u.Types, t)
	}
	if o.reader == nil {
		return u, nil
	}
	return u, o.reader.Finish()
}
