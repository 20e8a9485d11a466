package cdecl

import "debug/dwarf"

// A class says what an attribute's value is.
type class uint8

const (
	absent        class = iota
	constant            // also a flag, or an offset in another section
	block               // in data
	inlineString        // in data
	sharedString        // an offset in .debug_str
	lineString          // an offset in .debug_line_str
	indexedString       // an index of the unit's part of .debug_str_offsets
	unitReference       // an offset from the start of the unit
	infoReference       // an offset in .debug_info
	elsewhere           // a reference to a type unit, or to another file
	unused              // such as an address
)

// An attribute is a name, a form and, once it is read, a value.
type attribute struct {
	name  dwarf.Attr
	form  uint32
	class class
	value uint64
	data  []byte
}

// The forms that are not read by their row alone.
const formString, formInfoReference, formIndirect, formPresent, formImplicit = 0x08, 0x10, 0x16, 0x19, 0x21

// Sizes in a row of forms that are not numbers of bytes.
const unsignedLEB, signedLEB, anOffset, anAddress = -1, -2, -3, -4

// forms has the class of each form (DWARF 5, table 7.6), and the size of its value or of its block's length.
var forms = [...]struct {
	class class
	size  int
}{
	0x0b: {constant, 1}, 0x05: {constant, 2}, 0x06: {constant, 4}, 0x07: {constant, 8}, 0x1e: {unused, 16}, // data
	0x0d: {constant, signedLEB}, 0x0f: {constant, unsignedLEB}, formImplicit: {constant, 0},
	0x0c: {constant, 1}, formPresent: {constant, 0}, 0x17: {constant, anOffset}, // flags and sec_offset
	0x0a: {block, 1}, 0x03: {block, 2}, 0x04: {block, 4}, 0x09: {block, unsignedLEB}, 0x18: {block, unsignedLEB},
	formString: {inlineString, 0}, 0x0e: {sharedString, anOffset}, 0x1f: {lineString, anOffset}, 0x1d: {elsewhere, anOffset},
	0x25: {indexedString, 1}, 0x26: {indexedString, 2}, 0x27: {indexedString, 3}, 0x28: {indexedString, 4}, 0x1a: {indexedString, unsignedLEB},
	0x11: {unitReference, 1}, 0x12: {unitReference, 2}, 0x13: {unitReference, 4}, 0x14: {unitReference, 8}, 0x15: {unitReference, unsignedLEB},
	formInfoReference: {infoReference, anOffset}, 0x20: {elsewhere, 8}, 0x1c: {elsewhere, 4}, 0x24: {elsewhere, 8},
	0x01: {unused, anAddress}, 0x29: {unused, 1}, 0x2a: {unused, 2}, 0x2b: {unused, 3}, 0x2c: {unused, 4}, 0x1b: {unused, unsignedLEB}, // addresses
	0x22: {unused, unsignedLEB}, 0x23: {unused, unsignedLEB}, // lists of locations and ranges
}

// read gives the attribute its class and its value. It reports false for an unknown form.
func (a *attribute) read(c *cursor, e encoding) bool {
	for a.form == formIndirect {
		a.form = uint32(c.uleb())
	}
	if a.form >= uint32(len(forms)) || forms[a.form].class == absent {
		return false
	}
	switch size := forms[a.form].size; {
	case a.form == formImplicit: // the abbreviation had the value
	case a.form == formPresent:
		a.value = 1
	case a.form == formString:
		start := c.data
		a.data = start[:len(c.text())]
	case size == unsignedLEB:
		a.value = c.uleb()
	case size == signedLEB:
		a.value = uint64(c.sleb())
	case size == anAddress || a.form == formInfoReference && e.version == 2:
		a.value = c.fixed(e.addressSize)
	case size == anOffset:
		a.value = c.fixed(e.offsetSize)
	default:
		a.value = c.fixed(size)
	}
	if a.class = forms[a.form].class; a.class == block {
		a.data = c.bytes(a.value)
	}
	return true
}
