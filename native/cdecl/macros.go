package cdecl

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A MacroSet follows the definitions of a translation unit.
type MacroSet struct {
	list   []Macro
	byName map[string]int
}

// Define adds a macro, in place of any of the same name.
func (s *MacroSet) Define(m Macro) {
	name := m.Text[:strings.IndexAny(m.Text+" ", " (")]
	if s.Undefine(name); s.byName == nil {
		s.byName = map[string]int{}
	}
	s.byName[name], s.list = len(s.list), append(s.list, m)
}

// Undefine removes a macro.
func (s *MacroSet) Undefine(name string) {
	if i, ok := s.byName[name]; ok {
		s.list[i] = Macro{}
	}
}

// Macros returns those that are still defined.
func (s *MacroSet) Macros() []Macro {
	return slices.DeleteFunc(slices.Clone(s.list), func(m Macro) bool { return m.Text == "" })
}

// maxMacroText is the most bytes of definitions that one object may have.
const maxMacroText = 256 << 20

// A macroReader reads .debug_macro (DWARF 5, section 6.3), or .debug_macinfo, which is that with no header and only the first four operations.
type macroReader struct {
	*Object
	MacroSet
	unit     *compileUnit
	includes []string
}

func (o *Object) macrosOf(unit *compileUnit) ([]Macro, error) {
	const gnuMacros = 0x2119
	r := &macroReader{Object: o, unit: unit}
	var err error
	if e := &unit.root; e.has(dwarf.AttrMacros) || e.has(gnuMacros) {
		err = r.readUnit(uint64(e.number(dwarf.AttrMacros)|e.number(gnuMacros)), 0)
	} else if e.has(dwarf.AttrMacroInfo) {
		err = r.readList(cursorAt(o.sections[".debug_macinfo"], uint64(e.number(dwarf.AttrMacroInfo))), 4, 0)
	}
	return r.Macros(), err
}

func (r *macroReader) readUnit(offset uint64, depth int) error {
	const wideOffsets, hasLines, hasOperandTable = 1, 2, 4
	c, offsetSize := cursorAt(r.sections[".debug_macro"], offset), 4
	c.fixed(2)
	flags := c.fixed(1)
	if flags&wideOffsets != 0 {
		offsetSize = 8
	}
	if flags&hasLines != 0 {
		c.fixed(offsetSize)
	}
	if flags&hasOperandTable != 0 || depth > MaxDepth {
		return errors.New("its macros use a vendor's operations, or import each other in a cycle")
	}
	return r.readList(c, offsetSize, depth)
}

func (r *macroReader) readList(c *cursor, offsetSize, depth int) error {
	const end, define, undefine, startFile, endFile, defineAt, undefineAt, importUnit, defineIndexed, undefineIndexed = 0, 1, 2, 3, 4, 5, 6, 7, 11, 12
	for {
		var line uint64
		var text string
		op := c.fixed(1)
		switch op {
		case end:
			if c.short {
				return errors.New("its macros are cut short")
			}
			return nil
		case startFile:
			c.uleb()
			r.includes = append(r.includes, r.file(r.unit, c.uleb()))
		case endFile:
			r.includes = r.includes[:max(len(r.includes)-1, 0)]
		case importUnit:
			if err := r.readUnit(c.fixed(offsetSize), depth+1); err != nil {
				return err
			}
		case define, undefine:
			line, text = c.uleb(), c.text()
		case defineAt, undefineAt:
			line, text = c.uleb(), r.stringOf(r.unit, attribute{class: sharedString, value: c.fixed(offsetSize)})
		case defineIndexed, undefineIndexed:
			line, text = c.uleb(), r.stringOf(r.unit, attribute{class: indexedString, value: c.uleb()})
		default:
			return fmt.Errorf("its macros use the unknown operation %#x", op)
		}
		if r.macroText += len(text) + 64; r.macroText > maxMacroText {
			return errors.New("its macros take more than the limit of 256 MiB")
		}
		switch {
		case op == undefine || op == undefineAt || op == undefineIndexed:
			r.Undefine(text)
		case text != "" && line > 0 && len(r.includes) > 0:
			r.Define(Macro{text, r.includes[len(r.includes)-1]})
		case text != "":
			r.Define(Macro{Text: text})
		}
	}
}
