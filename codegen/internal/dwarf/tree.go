package dwarf

import (
	"encoding/binary"
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/leb"
)

// An entryID names a debugging information entry of a tree. 0 is none.
type entryID int32

// root is the entry of the compile unit.
const root entryID = 1

type entry struct {
	firstChild, lastChild, next entryID
	shape                       int32
	// The values of its attributes, with the fields and references among them, are parts of the tree's.
	start, end, firstField, endField, firstReference, endReference int32

	offset int32 // in the unit, once it is placed
}

// A tree collects entries in any order, and writes them in DWARF's, where children follow their parent.
// An entry's attributes are given between open and close.
type tree struct {
	entries    []entry
	values     Part
	references []int32 // places in values that hold an entryID
	current    entryID

	// A shape is a tag, and then each attribute with its form, as an abbreviation lists them.
	shape  []byte
	shapes []string
	known  map[string]int32
}

func (t *tree) reset() {
	t.entries, t.references, t.shapes = append(t.entries[:0], entry{}, entry{}), t.references[:0], t.shapes[:0]
	t.values, t.known = Part{t.values.Bytes[:0], t.values.Fields[:0]}, map[string]int32{}
}

// add returns an entry that is yet to get its parent and its attributes.
func (t *tree) add() entryID {
	t.entries = append(grow.Room(t.entries, 1), entry{})
	return entryID(len(t.entries) - 1)
}

func (t *tree) adopt(parent, child entryID) {
	if p := &t.entries[parent]; p.firstChild == 0 {
		p.firstChild, p.lastChild = child, child
	} else {
		t.entries[p.lastChild].next, p.lastChild = child, child
	}
}

// openChild adds an entry, and opens it.
func (t *tree) openChild(parent entryID, tag uint64) entryID {
	id := t.add()
	t.adopt(parent, id)
	t.open(id, tag)
	return id
}

func (t *tree) open(id entryID, tag uint64) {
	e := &t.entries[id]
	e.start, e.firstField, e.firstReference = int32(len(t.values.Bytes)), int32(len(t.values.Fields)), int32(len(t.references))
	t.current, t.shape, t.values.Bytes = id, binary.AppendUvarint(t.shape[:0], tag), grow.Room(t.values.Bytes, 256)
}

func (t *tree) close() {
	shape, ok := t.known[string(t.shape)]
	if !ok {
		shape, t.shapes = int32(len(t.shapes)), append(t.shapes, string(t.shape))
		t.known[t.shapes[shape]] = shape
	}
	e := &t.entries[t.current]
	e.shape, e.end, e.endField, e.endReference = shape, int32(len(t.values.Bytes)), int32(len(t.values.Fields)), int32(len(t.references))
}

// with adds an attribute, and returns where to append its value.
func (t *tree) with(at attribute, f form) *Part {
	t.shape = append(binary.AppendUvarint(t.shape, uint64(at)), byte(f))
	return &t.values
}

func (t *tree) unsigned(at attribute, n uint64) { t.with(at, formUData).number(n) }

func (t *tree) signed(at attribute, n int64) {
	t.values.Bytes = leb.AppendSigned(t.with(at, formSData).Bytes, n)
}

// The next four add nothing for a value that is zero or empty.

func (t *tree) optional(at attribute, n uint64) {
	if n != 0 {
		t.unsigned(at, n)
	}
}

func (t *tree) flag(at attribute, set bool) {
	if set {
		t.with(at, formFlagPresent)
	}
}

func (t *tree) text(at attribute, s string) {
	if s != "" {
		t.values.Bytes = appendString(t.with(at, formString).Bytes, s)
	}
}

func (t *tree) refer(at attribute, to entryID) {
	if to != 0 {
		t.references = append(grow.Room(t.references, 1), int32(len(t.values.Bytes)))
		t.values.Bytes = binary.LittleEndian.AppendUint32(t.with(at, formRef4).Bytes, uint32(to))
	}
}

// expression adds an attribute whose value is an expression.
func (t *tree) expression(at attribute, e *Part) {
	v := t.with(at, formExprLoc)
	v.number(uint64(len(e.Bytes)))
	v.join(e.Bytes, e.Fields, 0)
}

// appendString appends a string as C has it, so a NUL in it is its end.
func appendString(dst []byte, s string) []byte {
	s, _, _ = strings.Cut(s, "\x00")
	return append(append(dst, s...), 0)
}

// encode writes the unit, and the abbreviations that it uses.
func (t *tree) encode(info, abbreviations *Part) {
	const compileUnit = 1
	*info = Part{make([]byte, 0, 16+len(t.values.Bytes)+3*len(t.entries)), make([]Field, 0, 1+len(t.values.Fields))}
	info.begin(compileUnit, 8)
	info.offset(Abbreviations, 0)
	w := treeWriter{tree: t, info: info, abbreviations: abbreviations, codes: make([]uint64, 2*len(t.shapes))}
	w.place(root, true)
	for child := t.entries[root].firstChild; child != 0; child = t.entries[child].next {
		w.placeAll(child)
	}
	// Scopes that lie in each other are valid IR, and leave entries that the root does not reach.
	for id := root; int(id) < len(t.entries); id++ {
		w.placeAll(id)
	}
	info.byte(0)
	for _, at := range t.references {
		to := binary.LittleEndian.Uint32(info.Bytes[at:])
		binary.LittleEndian.PutUint32(info.Bytes[at:], uint32(t.entries[to].offset))
	}
	info.end()
	abbreviations.byte(0)
}

type treeWriter struct {
	*tree
	info, abbreviations *Part
	codes               []uint64 // of the abbreviations, for each shape without and with children
	lastCode            uint64
	stack               []entryID // for each entry whose children are being written, the next of them
}

// placeAll writes an entry and all below it, except what is written already.
func (w *treeWriter) placeAll(id entryID) {
	for {
		if e := &w.entries[id]; e.offset == 0 {
			if w.place(id, e.firstChild != 0); e.firstChild != 0 {
				w.stack = append(w.stack, e.firstChild)
			}
		}
		for len(w.stack) > 0 && w.stack[len(w.stack)-1] == 0 {
			w.stack = w.stack[:len(w.stack)-1]
			w.info.byte(0)
		}
		if len(w.stack) == 0 {
			return
		}
		id = w.stack[len(w.stack)-1]
		w.stack[len(w.stack)-1] = w.entries[id].next
	}
}

// place writes one entry. From then on, its references are places in the unit.
func (w *treeWriter) place(id entryID, children bool) {
	e, info := &w.entries[id], w.info
	e.offset = int32(len(info.Bytes))
	info.number(w.code(e.shape, children))
	shift := int32(len(info.Bytes)) - e.start
	info.join(w.values.Bytes[e.start:e.end], w.values.Fields[e.firstField:e.endField], e.start)
	for n := e.firstReference; n < e.endReference; n++ {
		w.references[n] += shift
	}
}

func (w *treeWriter) code(shape int32, children bool) uint64 {
	var has byte
	if children {
		has = 1
	}
	code := &w.codes[2*shape+int32(has)]
	if *code == 0 {
		w.lastCode++
		*code = w.lastCode
		text, out := []byte(w.shapes[shape]), w.abbreviations
		tag, size := binary.Uvarint(text)
		out.number(*code)
		out.number(tag)
		out.byte(has)
		out.byte(append(text[size:], 0, 0)...)
	}
	return *code
}
