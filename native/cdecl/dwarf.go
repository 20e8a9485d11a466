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
	sections map[string][]byte
	data     *dwarf.Data
	reader   *Reader
	units    []*compileUnit
	declared []declared
	bySymbol map[string]int
	types    []Ref
	// effort is how many more entries may be read. Entries that refer into each other's children could make that quadratic.
	effort    int
	macroText int // bytes so far
}

type compileUnit struct {
	entry *dwarf.Entry
	files []*dwarf.LineFile
	isC   bool
}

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
	defer refuseOnPanic(&err)
	loaded, err := elf.Load([]*elf.Input{{Name: name, Data: object}}, elf.Options{Debug: true, Complete: true})
	if err != nil {
		return nil, err
	}
	o = &Object{bySymbol: map[string]int{}}
	if o.sections, err = loaded.Graph.DebugSections(); err != nil || len(o.sections[".debug_info"]) == 0 {
		return o, err
	}
	s := o.sections
	if o.data, err = dwarf.New(s[".debug_abbrev"], nil, nil, s[".debug_info"], s[".debug_line"], nil, nil, s[".debug_str"]); err != nil {
		return nil, err
	}
	for _, section := range []string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		err = errors.Join(err, o.data.AddSection(section, s[section]))
	}
	o.reader, o.effort = NewReader(o.entryAt, int64(loaded.Graph.Arch.PointerSize)), 8*len(s[".debug_info"])
	return o, errors.Join(err, o.index())
}

// refuseOnPanic is for package debug/dwarf, which does not promise to survive damaged input.
func refuseOnPanic(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the DWARF is damaged: %v", r)
	}
}

// PassesAsC reports whether a DW_LANG code is that of C, C++, Objective-C, Rust or Zig. In Fortran, say, a parameter's type does not show how it is passed.
func PassesAsC(language int64) (ok, isC bool) {
	isC = slices.Contains([]int64{0x01, 0x02, 0x0c, 0x10, 0x1d, 0x2c, 0x3e}, language)
	return isC || slices.Contains([]int64{0x04, 0x11, 0x19, 0x1a, 0x1c, 0x21, 0x27, 0x2a, 0x2b, 0x3a}, language), isC
}

func (o *Object) next(r *dwarf.Reader) (*dwarf.Entry, error) {
	if o.effort--; o.effort < 0 {
		return nil, errors.New("the DWARF is damaged: its entries overlap")
	}
	return r.Next()
}

// child returns the next entry of a list of siblings, or nil at its end. It passes over the children of any but a scope.
func (o *Object) child(r *dwarf.Reader) (*dwarf.Entry, error) {
	e, err := o.next(r)
	if e == nil || e.Tag == 0 {
		return nil, err
	}
	// Reader.SkipChildren recurses as deep as the input says.
	for depth := 1; e.Children && e.Tag != dwarf.TagNamespace && depth > 0; {
		inner, err := o.next(r)
		switch {
		case inner == nil:
			return e, err
		case inner.Tag == 0:
			depth--
		case inner.Children:
			depth++
		}
	}
	return e, nil
}

func (o *Object) index() error {
	for r := o.data.Reader(); ; {
		e, err := o.next(r)
		if e == nil {
			return err
		}
		ok, isC := PassesAsC(number(e, dwarf.AttrLanguage))
		if e.Tag != dwarf.TagCompileUnit || !ok || !e.Children {
			continue
		}
		unit := &compileUnit{entry: e, isC: isC}
		o.units = append(o.units, unit)
		if err := o.indexUnit(r, unit); err != nil {
			return err
		}
	}
}

var namedTypes = []dwarf.Tag{dwarf.TagTypedef, dwarf.TagStructType, dwarf.TagUnionType}

func (o *Object) indexUnit(r *dwarf.Reader, unit *compileUnit) error {
	var found []declared
	hasTypes := false
	for scopes := 1; scopes > 0; {
		e, err := o.child(r)
		if err != nil {
			return err
		}
		if e == nil {
			scopes--
			continue
		}
		hasTypes = hasTypes || e.AttrField(dwarf.AttrType) != nil || e.Tag == dwarf.TagBaseType || flag(e, dwarf.AttrPrototyped)
		switch name := text(e, dwarf.AttrName); {
		case e.Tag == dwarf.TagNamespace && e.Children:
			scopes++
		case scopes == 1 && (e.Tag == dwarf.TagEnumerationType || name != "" && slices.Contains(namedTypes, e.Tag)):
			o.types = append(o.types, Ref(e.Offset))
		case (e.Tag == dwarf.TagSubprogram || e.Tag == dwarf.TagVariable) && flag(e, dwarf.AttrExternal) && name != "":
			const mipsLinkageName, normalCall = 0x2007, 1
			d := declared{name, cmp.Or(text(e, dwarf.AttrLinkageName), text(e, mipsLinkageName), name), Ref(e.Offset), !flag(e, dwarf.AttrDeclaration)}
			// gcc declares its built-in functions with no type, and in C "int f();" says nothing of the parameters.
			vague := e.Tag == dwarf.TagSubprogram && !d.definition && (unit.isC && !flag(e, dwarf.AttrPrototyped) || number(e, dwarf.AttrDeclLine) == 0)
			if !vague && number(e, dwarf.AttrCalling) <= normalCall {
				found = append(found, d)
			}
		}
	}
	if !hasTypes { // -g1 names functions, and describes none
		return nil
	}
	for _, d := range found {
		if i, known := o.bySymbol[d.symbol]; !known {
			o.bySymbol[d.symbol], o.declared = len(o.declared), append(o.declared, d)
		} else if d.definition && !o.declared[i].definition {
			o.declared[i] = d
		}
	}
	return nil
}

func text(e *dwarf.Entry, a dwarf.Attr) string {
	s, _ := e.Val(a).(string)
	return s
}

func flag(e *dwarf.Entry, a dwarf.Attr) bool {
	set, _ := e.Val(a).(bool)
	return set
}

func number(e *dwarf.Entry, a dwarf.Attr) int64 {
	switch n := e.Val(a).(type) {
	case int64:
		return n
	case uint64:
		return int64(n)
	}
	return 0
}

func (o *Object) unitOf(offset dwarf.Offset) *compileUnit {
	i, _ := slices.BinarySearchFunc(o.units, offset, func(u *compileUnit, offset dwarf.Offset) int { return cmp.Compare(u.entry.Offset, offset) })
	return o.units[max(i-1, 0)]
}

func (u *compileUnit) file(index int64) string {
	if uint64(index) < uint64(len(u.files)) && u.files[index] != nil {
		return u.files[index].Name
	}
	return ""
}

// entryAt is the object's Source.
func (o *Object) entryAt(ref Ref) (Entry, error) {
	r := o.data.Reader()
	r.Seek(dwarf.Offset(ref))
	e, err := o.next(r)
	if e == nil {
		return Entry{}, cmp.Or(err, fmt.Errorf("there is no entry at %#x", ref))
	}
	unit := o.unitOf(e.Offset)
	entry, err := convertEntry(e, unit)
	for more := e.Children; more && err == nil; {
		var child *dwarf.Entry
		if child, err = o.child(r); child == nil {
			break
		}
		var converted Entry
		converted, err = convertEntry(child, unit)
		entry.Children = append(entry.Children, converted)
	}
	return entry, err
}

func convertEntry(e *dwarf.Entry, unit *compileUnit) (Entry, error) {
	const gnuVector, passByValue = 0x2107, 5
	entry := Entry{
		Tag: e.Tag, Name: text(e, dwarf.AttrName), Size: number(e, dwarf.AttrByteSize), Align: number(e, dwarf.AttrAlignment),
		Bits: number(e, dwarf.AttrBitSize), Encoding: number(e, dwarf.AttrEncoding), Value: number(e, dwarf.AttrConstValue),
		Declaration: flag(e, dwarf.AttrDeclaration), Vector: flag(e, gnuVector),
		OldStyle: unit.isC && !flag(e, dwarf.AttrPrototyped), Trivial: number(e, dwarf.AttrCalling) == passByValue,
	}
	if e.AttrField(dwarf.AttrDeclFile) != nil {
		entry.File = unit.file(number(e, dwarf.AttrDeclFile))
	}
	switch to := e.Val(dwarf.AttrType).(type) {
	case dwarf.Offset:
		entry.Type = Ref(to)
	case uint64:
		return entry, errTypeUnits
	}
	if e.AttrField(dwarf.AttrSignature) != nil {
		return entry, errTypeUnits
	}
	switch e.Tag {
	case dwarf.TagMember:
		entry.BitOffset = bitOffset(e)
	case dwarf.TagSubrangeType:
		entry.Value = number(e, dwarf.AttrCount)
		if last := e.AttrField(dwarf.AttrUpperBound); last != nil && last.Class == dwarf.ClassConstant {
			entry.Value = number(e, dwarf.AttrUpperBound) + 1
		}
	default:
	}
	return entry, nil
}

var errTypeUnits = errors.New("its types are in units of their own; compile it without -fdebug-types-section")

func bitOffset(member *dwarf.Entry) int64 {
	const plusConstant = 0x23
	bytes := number(member, dwarf.AttrDataMemberLoc)
	if expression, _ := member.Val(dwarf.AttrDataMemberLoc).([]byte); len(expression) > 0 && expression[0] == plusConstant { // DWARF 2
		bytes = int64((&cursor{data: expression[1:]}).uleb())
	}
	if member.AttrField(dwarf.AttrBitOffset) != nil { // it counts from the high end of the storage unit
		return 8*(bytes+number(member, dwarf.AttrByteSize)) - number(member, dwarf.AttrBitOffset) - number(member, dwarf.AttrBitSize)
	}
	return 8*bytes + number(member, dwarf.AttrDataBitOffset)
}

// Find returns the type of a symbol, or nil if the object does not declare it.
func (o *Object) Find(symbol string) (_ *Type, err error) {
	defer refuseOnPanic(&err)
	if i, ok := o.bySymbol[symbol]; ok {
		return o.reader.Type(o.declared[i].ref)
	}
	return nil, nil
}

// Unit returns the declarations whose symbols are wanted, and all the types and macros.
func (o *Object) Unit(wanted func(symbol string) bool) (_ *Unit, err error) {
	defer refuseOnPanic(&err)
	u := new(Unit)
	for _, unit := range o.units {
		lines, err := o.data.LineReader(unit.entry)
		if err != nil {
			return nil, err
		}
		if lines != nil {
			unit.files = lines.Files()
		}
		macros, err := o.macrosOf(unit)
		if err != nil {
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
