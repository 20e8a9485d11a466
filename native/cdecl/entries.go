package cdecl

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
)

// A decoder reads the entries of .debug_info (DWARF 5, section 7.5). Package debug/dwarf does too, but
// it believes every count and copies every string, so a small damaged file can take all memory.
//
// After the first error a decoder reads nothing, so that a caller can check once, at the end.
type decoder struct {
	sections map[string][]byte
	info     []byte
	units    []*compileUnit
	err      error

	tables map[uint64]abbreviations // by their offsets in .debug_abbrev
	// claimed is the bytes of each section that its tables have taken. More than it has means that they overlap.
	claimed map[string]int
	// effort is how many more attributes and bytes of names may be read. Many entries can share one long name or abbreviation.
	effort int64
}

// maxRereading is the effort that each byte of the sections allows.
const maxRereading = 32

// An encoding is how a unit or a line table stores its values.
type encoding struct{ version, offsetSize, addressSize int }

type compileUnit struct {
	encoding
	start, end    uint64 // in .debug_info
	abbreviations abbreviations
	root          rawEntry
	stringsBase   uint64 // its part of .debug_str_offsets
	files         []sourceFile
	isC           bool
}

// An abbreviation is the shape that some entries share. Its attributes have their forms, and values only if those are implicit.
type abbreviation struct {
	tag         dwarf.Tag
	hasChildren bool
	attributes  []attribute
}

type abbreviations map[uint64]*abbreviation

// A rawEntry is a debugging information entry. The tag 0 ends a list of siblings.
type rawEntry struct {
	abbreviation
	unit   *compileUnit
	offset uint64
}

func newDecoder(sections map[string][]byte) *decoder {
	d := &decoder{sections: sections, info: sections[".debug_info"], tables: map[uint64]abbreviations{}, claimed: map[string]int{}}
	for _, content := range sections {
		d.effort += maxRereading * int64(len(content))
	}
	for c := cursorAt(d.info, 0); len(c.data) > 0 && d.err == nil; {
		d.readUnit(c)
	}
	return d
}

func (d *decoder) fail(section string, offset uint64, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%s+%#x: %s", section, offset, fmt.Sprintf(format, args...))
	}
}

// spend counts work that is done for the entry at an offset.
func (d *decoder) spend(offset uint64, effort int) {
	if d.effort -= int64(effort); d.effort < 0 {
		d.fail(".debug_info", offset, "its entries overlap or share so much that they are over the limit of %d times their size", maxRereading)
	}
}

// claim counts the bytes of a table that has been read.
func (d *decoder) claim(section string, offset uint64, size int) {
	if d.claimed[section] += size; d.claimed[section] > len(d.sections[section]) {
		d.fail(section, offset, "its tables overlap")
	}
}

// readUnit reads the header and the first entry of a unit.
func (d *decoder) readUnit(section *cursor) {
	const typeUnit, skeleton, splitCompile, splitType = 2, 4, 5, 6
	u := &compileUnit{start: uint64(len(d.info) - len(section.data))}
	var c *cursor
	if c, u.offsetSize = section.contribution(); len(c.data) == 0 && !c.short {
		return // padding
	}
	u.end, u.version = uint64(len(d.info)-len(section.data)), int(c.fixed(2))
	var table uint64
	if u.version < 5 {
		table, u.addressSize = c.fixed(u.offsetSize), int(c.fixed(1))
	} else {
		kind := c.fixed(1)
		switch u.addressSize, table = int(c.fixed(1)), c.fixed(u.offsetSize); kind {
		case skeleton, splitCompile:
			c.fixed(8)
		case typeUnit, splitType:
			c.fixed(8 + u.offsetSize)
		}
	}
	if c.short {
		d.fail(".debug_info", u.start, "the unit is cut short")
	} else if u.version < 2 || u.version > 5 {
		d.fail(".debug_info", u.start, "the unit has version %d, and Tenon reads 2 to 5", u.version)
	}
	if d.tables[table] == nil {
		d.tables[table] = d.readAbbreviations(table)
	}
	u.abbreviations = d.tables[table]
	d.read(u, c, &u.root)
	u.stringsBase, d.units = uint64(u.root.number(dwarf.AttrStrOffsetsBase)), append(d.units, u)
}

func (d *decoder) readAbbreviations(offset uint64) abbreviations {
	table, c := abbreviations{}, cursorAt(d.sections[".debug_abbrev"], offset)
	available := len(c.data)
	for code := c.uleb(); code != 0; code = c.uleb() {
		a := &abbreviation{tag: dwarf.Tag(c.uleb()), hasChildren: c.fixed(1) != 0}
		for name, form := c.uleb(), c.uleb(); name|form != 0; name, form = c.uleb(), c.uleb() {
			next := attribute{name: dwarf.Attr(name), form: uint32(form)}
			if form == formImplicit {
				next.value = uint64(c.sleb())
			}
			a.attributes = append(a.attributes, next)
		}
		table[code] = a
	}
	if d.claim(".debug_abbrev", offset, available-len(c.data)); c.short {
		d.fail(".debug_abbrev", offset, "the table is cut short")
	}
	return table
}

// seek returns the unit that has an offset, and a cursor from there to the unit's end.
func (d *decoder) seek(offset uint64) (*compileUnit, *cursor) {
	i, _ := slices.BinarySearchFunc(d.units, offset, func(u *compileUnit, offset uint64) int { return cmp.Compare(u.end-1, offset) })
	if i == len(d.units) || offset < d.units[i].root.offset {
		d.fail(".debug_info", offset, "an entry is referred to, and there is none")
		return new(compileUnit), new(cursor)
	}
	return d.units[i], cursorAt(d.info[:d.units[i].end], offset)
}

// read decodes the next entry into e, whose storage it reuses. It reports false at the end of a list of siblings.
func (d *decoder) read(u *compileUnit, c *cursor, e *rawEntry) bool {
	*e = rawEntry{abbreviation{attributes: e.attributes[:0]}, u, u.end - uint64(len(c.data))}
	code := c.uleb()
	if code == 0 || d.err != nil {
		return false
	}
	a := u.abbreviations[code]
	if a == nil {
		d.fail(".debug_info", e.offset, "there is no abbreviation %d", code)
		return false
	}
	d.spend(e.offset, 1+len(a.attributes))
	e.tag, e.hasChildren, e.attributes = a.tag, a.hasChildren, append(e.attributes, a.attributes...)
	for i := range e.attributes {
		if at := &e.attributes[i]; !at.read(c, u.encoding) {
			d.fail(".debug_info", e.offset, "an attribute has the unknown form %#x", at.form)
		}
	}
	if c.short {
		d.fail(".debug_info", e.offset, "the entry is cut short")
	}
	return d.err == nil
}

// skipChildren moves past the descendants of an entry that has just been read.
func (d *decoder) skipChildren(e *rawEntry, c *cursor) {
	var inner rawEntry
	for depth := 1; e.hasChildren && depth > 0; {
		if !d.read(e.unit, c, &inner) {
			depth--
		} else if inner.hasChildren {
			depth++
		}
	}
}

// find returns an entry's attribute, whose class is absent if it has none.
func (e *rawEntry) find(name dwarf.Attr) attribute {
	for i := range e.attributes {
		if e.attributes[i].name == name {
			return e.attributes[i]
		}
	}
	return attribute{}
}

func (e *rawEntry) has(name dwarf.Attr) bool { return e.find(name).class != absent }

func (e *rawEntry) flag(name dwarf.Attr) bool { return e.number(name) != 0 }

func (e *rawEntry) number(name dwarf.Attr) int64 {
	if a := e.find(name); a.class == constant {
		return int64(a.value)
	}
	return 0
}

func (d *decoder) text(e *rawEntry, name dwarf.Attr) string {
	text := d.stringOf(e.unit, e.find(name))
	d.spend(e.offset, len(text))
	return text
}

// stringOf returns the value of an attribute, or "" if that is no string.
func (d *decoder) stringOf(u *compileUnit, a attribute) string {
	section := ".debug_str"
	switch {
	case d.err != nil:
		return ""
	case a.class == inlineString:
		return string(a.data)
	case a.class == lineString:
		section = ".debug_line_str"
	case a.class == indexedString:
		slot := u.stringsBase + a.value*uint64(u.offsetSize)
		offsets := cursorAt(d.sections[".debug_str_offsets"], slot)
		if a.value = offsets.fixed(u.offsetSize); offsets.short {
			d.fail(".debug_str_offsets", slot, "a string is referred to, and there is none")
		}
	case a.class != sharedString:
		return ""
	}
	c := cursorAt(d.sections[section], a.value)
	text := c.text()
	if c.short {
		d.fail(section, a.value, "the string is absent, or has no end")
	}
	return text
}
