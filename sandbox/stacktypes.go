package sandbox

import (
	"errors"
	"slices"

	"github.com/tenon/tenon/internal/grow"
	w "github.com/tenon/tenon/internal/wasmbin"
)

// stackTypes follows the types on a function's operand stack, as far as to tell f32, f64 and v128 from the rest.
type stackTypes struct {
	types []w.Signature
	// functions has the index of each function's type; imported ones come first.
	functions       []uint32
	imported        int
	globals, locals []byte
	stack           []byte
	blocks          []block
}

type block struct {
	w.Signature
	height int
	// isDead says that the code in hand follows a branch, and may pop what was never pushed.
	isDead bool
}

const (
	// otherType stands for integers and references, and for what dead code pops.
	otherType  = w.I32
	mostLocals = 50_000 // as in browsers
)

func newStackTypes(m *module) (*stackTypes, error) {
	t := &stackTypes{imported: len(m.imports[w.ExternFunction])}
	for _, i := range m.imports[w.ExternFunction] {
		t.functions = append(t.functions, i.Type)
	}
	if len(m.imports[w.ExternGlobal]) > 0 {
		return nil, errors.New("it imports a global, and the sandbox gives only functions")
	}
	return t, errors.Join(
		m.each(w.SectionType, func(r *w.Reader) {
			r.Byte()
			t.types = append(t.types, w.Signature{Params: r.Name(), Results: r.Name()})
		}),
		m.each(w.SectionFunction, func(r *w.Reader) { t.functions = append(t.functions, r.Uint()) }),
		m.each(w.SectionGlobal, func(r *w.Reader) {
			t.globals = append(t.globals, r.Byte())
			r.Byte()
			for op := byte(0); op != w.End && r.Err == nil; {
				op, _ = r.Instruction()
			}
		}))
}

// at returns an element of a table, or fails.
func at[T any](r *w.Reader, table []T, index uint32) (element T) {
	if uint64(index) >= uint64(len(table)) {
		r.Fail("the index %d is out of range", index)
		return element
	}
	return table[index]
}

// enter starts the nth body, and reads its runs of locals.
func (t *stackTypes) enter(n, runs int, r *w.Reader) {
	s := at(r, t.types, at(r, t.functions, uint32(t.imported+n)))
	t.locals, t.stack = append(t.locals[:0], s.Params...), t.stack[:0]
	t.blocks = append(t.blocks[:0], block{Signature: w.Signature{Results: s.Results}})
	for range runs {
		count, typ := r.Uint(), r.Byte()
		if uint64(count)+uint64(len(t.locals)) > mostLocals {
			r.Fail("it has more than %d locals", mostLocals)
			return
		}
		t.locals = append(t.locals, slices.Repeat([]byte{typ}, int(count))...)
	}
}

func simplified(typ byte) byte {
	if typ == w.F32 || typ == w.F64 || typ == w.V128 {
		return typ
	}
	return otherType
}

func (t *stackTypes) top() byte {
	if len(t.blocks) == 0 || len(t.stack) <= t.blocks[len(t.blocks)-1].height {
		return otherType
	}
	return t.stack[len(t.stack)-1]
}

// replace pops some values and pushes others.
func (t *stackTypes) replace(pops int, pushes string) {
	t.stack = t.stack[:max(len(t.stack)-pops, t.blocks[len(t.blocks)-1].height)]
	for i := range len(pushes) {
		t.stack = append(t.stack, simplified(pushes[i]))
	}
}

// step reads an instruction, and returns its opcode.
func (t *stackTypes) step(r *w.Reader) byte {
	immediates := w.Reader{Rest: r.Rest[1:]}
	op, number := r.Instruction()
	if len(t.blocks) == 0 {
		r.Fail("code follows the end")
		return op
	}
	switch op {
	case w.Block, w.Loop, w.If:
		s := t.blockType(r, immediates.Int())
		if op == w.If {
			t.replace(1, "")
		}
		t.replace(len(s.Params), "")
		t.blocks = append(t.blocks, block{Signature: s, height: len(t.stack)})
		t.replace(0, s.Params)
	case w.Else, w.End:
		t.close(r, op)
	case w.Unreachable, w.Br, w.BrTable, w.Return, w.ReturnCall, w.ReturnCallIndirect:
		t.replace(len(t.stack), "")
		t.blocks[len(t.blocks)-1].isDead = true
	case w.Call:
		s := at(r, t.types, at(r, t.functions, immediates.Uint()))
		t.replace(len(s.Params), s.Results)
	case w.CallIndirect:
		s := at(r, t.types, immediates.Uint())
		t.replace(len(s.Params)+1, s.Results)
	case w.Select, w.SelectTyped:
		t.replace(1, "")
		t.replace(2, string(rune(t.top())))
	case w.LocalGet, w.LocalTee:
		t.replace(int(op-w.LocalGet)/2, string(rune(simplified(at(r, t.locals, immediates.Uint())))))
	case w.GlobalGet:
		t.replace(0, string(rune(simplified(at(r, t.globals, immediates.Uint())))))
	default:
		t.replace(effectOf(op, number))
	}
	return op
}

// blockType decodes a signed number: a type's index, or a byte that is a value type or NoResult.
func (t *stackTypes) blockType(r *w.Reader, code int64) w.Signature {
	switch typ := byte(code) & 0x7f; {
	case code >= 0:
		return at(r, t.types, uint32(code))
	case typ != w.NoResult:
		return w.Signature{Results: string(rune(typ))}
	}
	return w.Signature{}
}

// close ends a block or the first arm of an if. Its check also shows any mistake in the tables below.
func (t *stackTypes) close(r *w.Reader, op byte) {
	b := &t.blocks[len(t.blocks)-1]
	if !b.isDead && !slices.EqualFunc(t.stack[b.height:], []byte(b.Results), func(got, want byte) bool { return got == simplified(want) }) {
		r.Fail("a block leaves other values than its type says")
	}
	if op == w.Else {
		t.replace(len(t.stack), b.Params)
		b.isDead = false
		return
	}
	t.replace(len(t.stack), b.Results)
	grow.Pop(&t.blocks)
}

// The effects of plain instructions on the stack, a character for each opcode. A digit pops so many
// values and pushes none. A letter pushes one: i, j or k an integer or a reference, after popping 0,
// 1 or 2 values; f, g or h an f32; c, d or e an f64; and v, w, x or y, which pops 3, a v128.
const (
	plainEffects = "" +
		"0000000000000100" + "0000000000100000" + "01001j20jjgdjjjj" + "jjjjjj222222222i" + // 0x00
		"jiifcjkkkkkkkkkk" + "jkkkkkkkkkkkkkkk" + "kkkkkkkjjjkkkkkk" + "kkkkkkkkkjjjkkkk" + // 0x40
		"kkkkkkkkkkkggggg" + "gghhhhhhhddddddd" + "eeeeeeejjjjjjjjj" + "jjgggggdddddjjgd" + // 0x80
		"jjjjj00000000000" + "iji" // 0xc0
	miscEffects = "jjjjjjjj3033303ki3"
	simdEffects = "" +
		"wwwwwwwwwww2vxxw" + "wwwwwjjxjjxjxjxg" + "xdxxxxxxxxxxxxxx" + "xxxxxxxxxxxxxxxx" + // 0x00
		"xxxxxxxxxxxxxwxx" + "xxyjxxxx2222wwww" + "wwwjjxxwwwwxxxxx" + "xxxxwwxxxxwxwwww" + // 0x40
		"wwxjjxxwwwwxxxxx" + "xxxxwxxxxx0xxxxx" + "ww0jj00wwwwxxxx0" + "0x000xxxxxx0xxxx" + // 0x80
		"ww0jj00wwwwxxxx0" + "0x000xxxxxxxxxxx" + "ww0wxxxxxxxxww0w" + "xxxxxxxxwwwwwwww" //   0xc0
)

func effectOf(op byte, number uint32) (pops int, pushes string) {
	table := plainEffects
	switch op {
	case w.PrefixMisc:
		table = miscEffects
	case w.PrefixSIMD:
		table = simdEffects
	default:
		number = uint32(op)
	}
	if number >= uint32(len(table)) {
		return 0, "" // wazero refuses it
	}
	switch c := table[number]; {
	case c >= 'v':
		return int(c - 'v'), string(rune(w.V128))
	case c >= 'i':
		return int(c - 'i'), string(rune(otherType))
	case c >= 'f':
		return int(c - 'f'), string(rune(w.F32))
	case c >= 'c':
		return int(c - 'c'), string(rune(w.F64))
	default:
		return int(c - '0'), ""
	}
}
