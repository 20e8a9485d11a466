// Package dwarf turns a module's debug info into DWARF 5: line tables, functions with their scopes
// and inlined calls, types, global variables, and the local variables that live in allocas.
//
// Each compile unit is complete in itself, with its own copy of the types that it uses, and with its
// strings in line. So units are written in parallel, and a linker only has to join them.
package dwarf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// A Section is one of those that a unit has a part of.
type Section uint8

// The sections.
const (
	Info Section = iota
	Abbreviations
	Lines
	Ranges
	NumSections
)

// Name returns the section's name in an ELF file.
func (s Section) Name() string {
	return [...]string{".debug_info", ".debug_abbrev", ".debug_line", ".debug_rnglists"}[s]
}

// A Unit is a compile unit's part of each section.
type Unit [NumSections]Part

// A Part is some bytes of a section, with the fields that a linker fills in.
type Part struct {
	Bytes  []byte
	Fields []Field
}

// A Field is 8 bytes for the address of a global, or for the offset of a thread-local one. If Global
// is 0, it is 4 bytes for where the unit's part of a section starts.
type Field struct {
	Offset, Addend uint32
	Global         ir.Value
	Section        Section
}

func (p *Part) address(global ir.Value, addend int32) {
	p.Fields = append(p.Fields, Field{Offset: uint32(len(p.Bytes)), Addend: uint32(addend), Global: global})
	p.Bytes = binary.LittleEndian.AppendUint64(p.Bytes, 0)
}

func (p *Part) offset(in Section, addend int) {
	p.Fields = append(p.Fields, Field{Offset: uint32(len(p.Bytes)), Addend: uint32(addend), Section: in})
	p.Bytes = binary.LittleEndian.AppendUint32(p.Bytes, 0)
}

func (p *Part) byte(b ...byte)  { p.Bytes = append(p.Bytes, b...) }
func (p *Part) number(n uint64) { p.Bytes = binary.AppendUvarint(p.Bytes, n) }

// join appends bytes with the fields among them, whose offsets count from start bytes before.
func (p *Part) join(bytes []byte, fields []Field, start int32) {
	for _, f := range fields {
		f.Offset += uint32(int32(len(p.Bytes)) - start)
		p.Fields = append(p.Fields, f)
	}
	p.byte(bytes...)
}

// begin starts a part with room for its length, the version, and the rest of its header. end fills the length in.
func (p *Part) begin(header ...byte) { p.Bytes = append(append(p.Bytes, 0, 0, 0, 0, 5, 0), header...) }
func (p *Part) end()                 { binary.LittleEndian.PutUint32(p.Bytes, uint32(len(p.Bytes)-4)) }

// A Function is a definition with its code.
type Function struct {
	*ir.Function
	Code *lower.Function
}

// contents are what a DICompileUnit has to describe.
type contents struct {
	node      ir.MD
	functions []Function
	variables []ir.MD // DIGlobalVariableExpressions
}

// Describe returns a unit for each DICompileUnit that has one of the functions, or a global variable.
// The variables are those that get an address.
func Describe(m *ir.Module, machine *lower.Machine, functions []Function, variables []*ir.Global, jobs int) []Unit {
	addresses := map[ir.MD]*ir.Global{}
	for _, g := range variables {
		for _, a := range m.AttachmentsOf(g.Attachments) {
			if a.Kind == ir.AttachDbg && (g.ThreadLocal == ir.NotThreadLocal || machine.ThreadOffset64 != 0) {
				addresses[a.Node] = g
			}
		}
	}
	all := gather(m, functions, len(variables) > 0)
	units, writers := make([]Unit, len(all)), make([]*unitWriter, par.Workers(jobs, len(all)))
	par.For(jobs, len(all), func(worker, n int) {
		writers[worker] = cmp.Or(writers[worker], &unitWriter{})
		writers[worker].write(m, machine, &all[n], addresses, &units[n])
	})
	return units
}

func gather(m *ir.Module, functions []Function, withVariables bool) (all []contents) {
	byUnit := map[ir.MD][]Function{}
	for _, f := range functions {
		unit := m.Field(f.Subprogram(), ir.FieldUnit)
		byUnit[unit] = append(byUnit[unit], f)
	}
	for _, node := range m.NamedNodes("llvm.dbg.cu") {
		c := contents{node: node, functions: byUnit[node]}
		if delete(byUnit, node); withVariables {
			c.variables = m.NodeOperands(m.Field(node, ir.FieldGlobals))
		}
		if m.NumberField(node, ir.FieldEmissionKind) != 0 && len(c.functions)+len(c.variables) > 0 {
			all = append(all, c)
		}
	}
	return all
}

// A unitWriter writes one unit after another, in the same storage.
type unitWriter struct {
	nodes     describer
	functions functionWriter
	lines     lineWriter
}

func (w *unitWriter) write(m *ir.Module, machine *lower.Machine, c *contents, addresses map[ir.MD]*ir.Global, out *Unit) {
	d, ranges := &w.nodes, &out[Ranges]
	w.lines.begin(m, c.node)
	d.begin(m, &w.lines.files)
	d.isC = slices.Contains([]uint64{languageC89, languageC, languageC99, languageC11}, language(m, c.node))
	ranges.begin(8, 0, 0, 0, 0, 0)

	d.open(root, tagCompileUnit)
	d.text(atProducer, m.StringField(c.node, ir.FieldProducer))
	d.unsigned(atLanguage, language(m, c.node))
	d.text(atName, m.StringField(m.Field(c.node, ir.FieldFile), ir.FieldFilename))
	d.text(atCompDir, m.StringField(m.Field(c.node, ir.FieldFile), ir.FieldDirectory))
	d.with(atStmtList, formSecOffset).offset(Lines, 0)
	if len(c.functions) > 0 {
		d.with(atLowPC, formAddr).byte(0, 0, 0, 0, 0, 0, 0, 0)
		d.with(atRanges, formSecOffset).offset(Ranges, len(ranges.Bytes))
		for _, f := range c.functions {
			ranges.byte(rangeStartLength)
			ranges.address(f.Value(), 0)
			ranges.number(uint64(len(f.Code.Code)))
		}
		ranges.byte(rangeEnd)
	}
	d.close()

	// A function's entry is the scope of its static variables and its local types, so all have theirs first.
	first := entryID(len(d.entries))
	for _, f := range c.functions {
		d.claim(f.Subprogram())
	}
	w.functions.describer, w.functions.ranges, w.functions.registers = d, ranges, machine.Unwind.Numbers
	for n, f := range c.functions {
		w.functions.write(f, first+entryID(n))
		w.lines.sequence(f)
	}
	for _, v := range c.variables {
		d.globalVariable(v, addresses[v])
	}
	d.retain(c.node)
	d.finish(&out[Info], &out[Abbreviations])
	w.lines.finish(&out[Lines])
	ranges.end()
}

func language(m *ir.Module, unit ir.MD) uint64 {
	const nameOfCxx = 4
	if m.NumberField(unit, ir.FieldSourceLanguageName) == nameOfCxx {
		return languageCxx14
	}
	return cmp.Or(m.NumberField(unit, ir.FieldLanguage), languageC99)
}
