package dwarf

import (
	"cmp"
	"encoding/binary"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/leb"
)

// A fileTable numbers the source files of a unit. Number 0 is the unit's own, and so is 1, where older debuggers start.
type fileTable struct {
	numbers    map[ir.MD]uint64
	files      []ir.MD
	last       ir.MD
	lastNumber uint64
}

func (t *fileTable) number(file ir.MD) uint64 {
	if file != t.last {
		if t.last, t.lastNumber = file, t.numbers[file]; t.lastNumber == 0 {
			t.lastNumber, t.files = uint64(len(t.files)), append(t.files, file)
			t.numbers[file] = t.lastNumber
		}
	}
	return t.lastNumber
}

// The opcodes of a line number program. A special one, from opcodeBase on, advances both address and line, and adds a row.
const (
	lineExtended    = 0
	lineAdvancePC   = 2
	lineAdvanceLine = 3
	lineSetFile     = 4
	lineSetColumn   = 5
	lineNegateStmt  = 6
	linePrologueEnd = 10

	lineEndSequence = 1
	lineSetAddress  = 2

	opcodeBase, lineBase, lineRange = 13, -5, 14
)

// A lineWriter writes a unit's line table, with a sequence for each function.
type lineWriter struct {
	m       *ir.Module
	files   fileTable
	program Part
	state   row
}

type row struct {
	offset             int32
	file, line, column uint64
	// statement says that a debugger should stop here when it steps, as the line is another.
	statement bool
}

func (w *lineWriter) begin(m *ir.Module, unit ir.MD) {
	own := m.Field(unit, ir.FieldFile)
	w.files = fileTable{numbers: map[ir.MD]uint64{0: 1, own: 1}, files: []ir.MD{own, own}, lastNumber: 1}
	w.m, w.program = m, Part{w.program.Bytes[:0], w.program.Fields[:0]}
}

func (w *lineWriter) sequence(f Function) {
	m, p, subprogram := w.m, &w.program, w.m.View(f.Subprogram())
	p.Bytes = append(grow.Room(p.Bytes, 32+6*len(f.Code.Lines)), lineExtended, 9, lineSetAddress)
	p.address(f.Value(), 0)
	w.state = row{file: 1, line: 1, statement: true}
	file := w.files.number(subprogram.Field(ir.FieldFile))
	w.add(row{0, file, cmp.Or(m.NumberOf(subprogram.Field(ir.FieldScopeLine)), m.NumberOf(subprogram.Field(ir.FieldLine))), 0, true})
	scope, inPrologue, lastLine := f.Subprogram(), true, uint64(0)
	for _, l := range f.Code.Lines {
		n := m.View(l.Location)
		if n.Field(ir.FieldScope) != scope {
			scope = n.Field(ir.FieldScope)
			file = w.files.number(m.Field(scope, ir.FieldFile))
		}
		r := row{l.Offset, file, m.NumberOf(n.Field(ir.FieldLine)), m.NumberOf(n.Field(ir.FieldColumn)), false}
		if r.line != 0 {
			if r.statement, lastLine = r.line != lastLine || r.file != w.state.file, r.line; inPrologue {
				p.byte(linePrologueEnd)
				inPrologue = false
			}
		}
		if r.statement || r.line != w.state.line || r.column != w.state.column {
			w.add(r)
		}
	}
	p.byte(lineAdvancePC)
	p.number(uint64(len(f.Code.Code)) - uint64(w.state.offset))
	p.byte(lineExtended, 1, lineEndSequence)
}

func (w *lineWriter) add(r row) {
	out := w.program.Bytes
	if r.file != w.state.file {
		out = binary.AppendUvarint(append(out, lineSetFile), r.file)
	}
	if r.column != w.state.column {
		out = binary.AppendUvarint(append(out, lineSetColumn), r.column)
	}
	if r.statement != w.state.statement {
		out = append(out, lineNegateStmt)
	}
	lines, bytes := int64(r.line-w.state.line), int64(r.offset-w.state.offset)
	if lines < lineBase || lines >= lineBase+lineRange {
		out, lines = leb.AppendSigned(append(out, lineAdvanceLine), lines), 0
	}
	if opcodeBase+lines-lineBase+bytes*lineRange > 255 {
		out, bytes = binary.AppendUvarint(append(out, lineAdvancePC), uint64(bytes)), 0
	}
	w.program.Bytes, w.state = append(out, byte(opcodeBase+lines-lineBase+bytes*lineRange)), r
}

// finish writes the table: a header that lists the files, and then the sequences.
func (w *lineWriter) finish(out *Part) {
	const path, directoryIndex = 1, 2
	m := w.m
	out.begin(8, 0, 0, 0, 0, 0)
	start := len(out.Bytes)
	out.byte(1, 1, 1, lineBase&0xff, lineRange, opcodeBase) // bytes and operations of an instruction; rows start as statements
	out.byte(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1)            // operands of each standard opcode

	var directories, files Part
	numbers := map[string]uint64{}
	for _, file := range w.files.files {
		directory := m.StringField(file, ir.FieldDirectory)
		if _, ok := numbers[directory]; !ok {
			numbers[directory], directories.Bytes = uint64(len(numbers)), appendString(directories.Bytes, directory)
		}
		files.Bytes = appendString(files.Bytes, m.StringField(file, ir.FieldFilename))
		files.number(numbers[directory])
	}
	out.byte(1, path, byte(formString))
	out.number(uint64(len(numbers)))
	out.byte(directories.Bytes...)
	out.byte(2, path, byte(formString), directoryIndex, byte(formUData))
	out.number(uint64(len(w.files.files)))
	out.byte(files.Bytes...)
	binary.LittleEndian.PutUint32(out.Bytes[start-4:], uint32(len(out.Bytes)-start))
	out.join(w.program.Bytes, w.program.Fields, 0)
	out.end()
}
