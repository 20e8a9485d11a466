package legalize

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A builder takes operations on any type, and inserts legal instructions that do them.
type builder struct {
	checker
	at  ir.Point
	loc ir.MD
	// origin is the block of the input whose instructions are being rewritten, and at.Block differs
	// from it once an expansion has added control flow.
	origin ir.Block
	// unwinds gives the block of the invoke, for a block of the input that has code after its invoke now.
	unwinds  map[ir.Block]ir.Block
	declared map[declaration]ir.Value
	// room is how much more the function may grow, in operands.
	room int
}

// An operation on a wide value takes many instructions, so a few lines of IR could exhaust memory.
const (
	// MaxExpansion is the most instructions that a function may gain, beside growthPerInst for each that it has.
	MaxExpansion, growthPerInst = 1 << 20, 8
	// instCost is the memory that an instruction takes until its code is written, in operands.
	instCost = 32
)

func (b *builder) spend(operands int) {
	if b.room -= operands; b.room < 0 {
		refuse.Construct("a function whose operations on aggregates, vectors or wide integers take more than %d instructions", MaxExpansion)
	}
}

type declaration struct {
	id   ir.IntrinsicID
	name string
	t    ir.Type
}

// An operation is an instruction that has not been inserted.
type operation struct {
	ir.Info
	args []ir.Value
}

// emit does an operation, legal or not, and returns its result.
func (b *builder) emit(in ir.Info, operands ...ir.Value) ir.Value {
	if b.accepts(&in, operands) {
		return b.insert(in, operands...)
	}
	return expand(b, operation{in, append([]ir.Value(nil), operands...)})
}

// insert adds an instruction that is known to be legal.
func (b *builder) insert(in ir.Info, operands ...ir.Value) ir.Value {
	b.spend(instCost + len(operands))
	in.Loc = b.loc
	return b.f.Insert(b.at, in, operands...).Value()
}

// join returns a value of an illegal type from its members. It has no code: it is a detached instruction that holds them as operands.
func (b *builder) join(t ir.Type, members ...ir.Value) ir.Value {
	if b.isLegal(t) {
		return members[0]
	}
	v := b.insert(ir.Info{Op: ir.OpInsertValue, Type: t}, members...)
	b.f.Detach(v.Inst())
	return v
}

// members returns the members of a value, which must not be changed. A legal value is its own only member.
func (b *builder) members(v ir.Value) []ir.Value {
	t := b.typeOf(v)
	s := b.shapeOf(t)
	switch {
	case s.form == legal:
		return []ir.Value{v}
	case v.IsConst():
		b.spend(len(s.members))
		return constMembers(b.m, v, s)
	}
	return b.f.Operands(v.Inst())
}

// membersAs is members, but for a mask, which it gives at the width that its type's shape has.
func (b *builder) membersAs(v ir.Value) []ir.Value {
	if s := b.shapeOf(b.typeOf(v)); s.form == mask {
		return []ir.Value{maskAs(b, v, s.members[0])}
	}
	return b.members(v)
}

// flatten appends the legal values that a value consists of.
func (b *builder) flatten(dst []ir.Value, v ir.Value) []ir.Value {
	if b.isLegal(b.typeOf(v)) {
		return append(dst, v)
	}
	for _, member := range b.membersAs(v) {
		dst = b.flatten(dst, member)
	}
	return dst
}

// assemble is the inverse of flatten: it calls next for each legal value.
func (b *builder) assemble(t ir.Type, next func(ir.Type) ir.Value) ir.Value {
	if b.isLegal(t) {
		return next(t)
	}
	return b.build(t, func(_ int, member ir.Type) ir.Value { return b.assemble(member, next) })
}

// build makes a value of an illegal type member by member.
func (b *builder) build(t ir.Type, member func(n int, t ir.Type) ir.Value) ir.Value {
	if b.isLegal(t) {
		return member(0, t)
	}
	types := b.shapeOf(t).members
	members := make([]ir.Value, len(types))
	for n, t := range types {
		members[n] = member(n, t)
	}
	return b.join(t, members...)
}

// newBlock adds a block after the current one.
func (b *builder) newBlock() ir.Block { return b.f.NewBlockAfter(b.at.Block, "") }

// jump ends the current block, and goes on in its successor.
func (b *builder) jump(to ir.Block) {
	b.insert(ir.Info{Op: ir.OpBr, Type: ir.Void}, to.Value())
	b.at = b.f.End(to)
}

// branch ends the current block, and goes on in the second successor.
func (b *builder) branch(condition ir.Value, then, otherwise ir.Block) {
	b.insert(ir.Info{Op: ir.OpBr, Type: ir.Void}, condition, then.Value(), otherwise.Value())
	b.at = b.f.End(otherwise)
}

// temporary returns a new stack slot for a value of a type.
func (b *builder) temporary(t ir.Type) ir.Value {
	in := ir.Info{Op: ir.OpAlloca, Type: ir.Ptr, Elem: t, Align: ir.AlignOf(min(16, max(8, b.m.Layout().Align(t))))}
	return b.f.Insert(b.f.Top(b.f.Entry()), in, b.m.Int(ir.I32, 1)).Value()
}

func (b *builder) declare(id ir.IntrinsicID, name string, result ir.Type, args []ir.Value) (callee ir.Value, t ir.Type) {
	params := make([]ir.Type, 0, 8)
	for _, arg := range args {
		params = append(params, b.typeOf(arg))
	}
	key := declaration{id, name, b.m.FunctionType(result, params, false)}
	if callee = b.declared[key]; callee != 0 {
		return callee, key.t
	}
	if name == "" {
		callee = b.m.DeclareIntrinsic(id, key.t).Value()
	} else {
		callee = libraryFunction(b.m, name, key.t)
	}
	b.declared[key] = callee
	return callee, key.t
}

// libraryFunction returns the global that stands for a function of a library. A module may have its own use for
// the name, as with "define internal void @log(ptr)", and then a byte 1 in front names the library's symbol.
// Only a local memcpy and the like is taken as meant, since that is how freestanding C supplies them.
func libraryFunction(m *ir.Module, name string, t ir.Type) ir.Value {
	g := m.Lookup(name)
	if g != nil && g.Linkage.IsLocal() && (g.ValueType != t || !strings.HasPrefix(name, "mem")) {
		name = "\x01" + name
		g = m.Lookup(name)
	}
	if g != nil {
		return g.Value()
	}
	return m.Declare(name, t, 0).Value()
}

// library calls a function of the C library or of the compiler's run-time library.
func (b *builder) library(name string, result ir.Type, args ...ir.Value) ir.Value {
	callee, t := b.declare(0, name, result, args)
	if callee == b.f.Value() && !strings.HasPrefix(name, "mem") {
		refuse.Construct("an operation that it does by calling %s, in that very function", name)
	}
	return b.emit(ir.Info{Op: ir.OpCall, Type: result, Elem: t}, append([]ir.Value{callee}, args...)...)
}

// intrinsic does what an intrinsic does.
func (b *builder) intrinsic(id ir.IntrinsicID, result ir.Type, args ...ir.Value) ir.Value {
	return expandIntrinsic(b, intrinsicCall{id: id, result: result, args: args})
}

func (b *builder) refuseOperation(name string, t ir.Type) ir.Value {
	refuse.Construct("%s on %s", name, text.TypeString(b.m, t))
	return 0
}

// constMembers returns the members of a plain constant.
func constMembers(m *ir.Module, v ir.Value, s shape) []ir.Value {
	members := make([]ir.Value, len(s.members))
	kind := m.ConstKind(v)
	for n, t := range s.members {
		switch {
		case kind == ir.ConstZero:
			members[n] = m.Zero(t)
		case kind == ir.ConstUndef || kind == ir.ConstPoison:
			members[n] = m.Poison(t)
		case s.form == words:
			all := m.IntWords(v)
			if members[n] = m.Int(t, int64(all[len(all)-1])>>63); n < len(all) {
				members[n] = m.Int(t, int64(all[n]))
			}
		case s.form == soft && kind == ir.ConstInt:
			members[n] = m.WideInt(t, m.IntWords(v))
		case s.form == soft:
			low, high := m.FloatBits(v)
			members[n] = m.WideInt(t, []uint64{low, high})
		case s.form == chunks || s.form == mask:
			members[n] = constLanes(m, v, t, n*int(m.Len(t)))
		default:
			members[n] = constMember(m, v, n)
		}
	}
	return members
}

// constLanes returns a vector of type t with the lanes of a constant from first on. Integers are sign-extended.
func constLanes(m *ir.Module, v ir.Value, t ir.Type, first int) ir.Value {
	all, elem := make([]ir.Value, m.Len(t)), m.Elem(t)
	for n := range all {
		all[n] = m.Poison(elem)
		if first+n >= int(m.Len(m.ConstType(v))) {
			continue
		}
		switch lane := constMember(m, v, first+n); m.ConstKind(lane) {
		case ir.ConstInt:
			number, _ := m.IntValue(lane)
			all[n] = m.Int(elem, number)
		case ir.ConstZero:
			all[n] = m.Zero(elem)
		case ir.ConstFloat:
			all[n] = lane
		}
	}
	return m.Aggregate(t, all...)
}
