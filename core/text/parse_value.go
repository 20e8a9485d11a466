package text

import (
	"math"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// typedValue reads "type value".
func (p *parser) typedValue() (ir.Value, ir.Type) {
	t := p.typ()
	return p.value(t), t
}

// value reads a local or a constant of a type.
func (p *parser) value(t ir.Type) ir.Value {
	if p.tok == tokLocalID || p.tok == tokLocal {
		return p.local(t)
	}
	return p.constant(t)
}

func (p *parser) typedConstant() (ir.Value, ir.Type) {
	t := p.typ()
	return p.constant(t), t
}

func (p *parser) failType(at int, what string, t ir.Type) {
	p.failAt(at, "%s cannot have type '%s'", what, p.show(t))
}

func (p *parser) constant(t ir.Type) ir.Value {
	at := p.start
	switch p.tok {
	case tokInt:
		return p.integer(t)
	case tokGlobal, tokGlobalID:
		return p.globalReference(t)
	case tokFloat:
		if !t.IsFloat() {
			p.failType(at, "a floating-point constant", t)
		}
		low, high, ok := parseFloat(p.text(), t)
		if !ok {
			var problem string
			if low, high, problem = parseNewFloat(p.text(), t); problem != "" {
				p.fail("this %s type '%s'", problem, t.Keyword())
			}
			p.evidence.since(ir.VersionFloatLiterals)
		}
		p.next()
		return p.m.FloatFromBits(t, low, high)
	case tokWord:
		if v := p.simpleConstant(t); v != 0 {
			p.next()
			return v
		}
	case tokLocal, tokLocalID:
		p.fail("a constant cannot use a local value")
	}
	p.enter()
	v := p.compoundConstant(t)
	p.leave()
	if found := p.m.ConstType(v); found != t {
		p.failAt(at, "this constant has type '%s', but '%s' is expected", p.show(found), p.show(t))
	}
	return v
}

func (p *parser) integer(t ir.Type) ir.Value {
	if p.tok != tokInt {
		p.failExpecting("an integer")
	}
	if !p.m.IsInt(t) && !p.m.IsByte(t) {
		p.failType(p.start, "an integer constant", t)
	}
	var v ir.Value
	switch n := int64(p.number); {
	case p.wide || n < 0 && p.m.Bits(t) > 64:
		v = p.m.WideInt(t, p.wideInt())
	case p.negative:
		v = p.load.Int(t, -n)
	default:
		v = p.load.Int(t, n)
	}
	p.next()
	return v
}

func (p *parser) wideInt() []uint64 {
	literal := p.text()
	if len(literal) > maxDecimalDigits && literal[2] != 'x' {
		p.fail("a decimal integer has at most %d digits: write it as u0x...", maxDecimalDigits)
	}
	words := parseWideInt(literal)
	if words == nil {
		p.failExpecting("an integer")
	}
	return words
}

// simpleConstant returns the constant that the current word is by itself, or 0.
func (p *parser) simpleConstant(t ir.Type) ir.Value {
	m, word := p.m, p.text()
	var v ir.Value
	valid := t != ir.Label && t != ir.Metadata && m.Kind(t) != ir.KindFunction
	switch word {
	case "null":
		v, valid = p.load.Zero(t), m.IsPointer(t)
	case "true", "false":
		v, valid = m.Bool(word == "true"), t == ir.I1
	case "none":
		v, valid = m.Zero(t), t == ir.Token
	case "zeroinitializer":
		v = m.Zero(t)
	case "undef":
		v = m.Undef(t)
	case "poison":
		v = m.Compound(ir.ConstPoison, t)
	default:
		return 0
	}
	if !valid {
		p.failType(p.start, word, t)
	}
	return v
}

func (p *parser) popConstants(base int) []ir.Value {
	values := p.constStack[base:]
	p.constStack = p.constStack[:base]
	return values
}

func (p *parser) pushConstant() ir.Type {
	v, t := p.typedConstant()
	p.constStack = append(p.constStack, v)
	return t
}

func (p *parser) compoundConstant(t ir.Type) ir.Value {
	m, at := p.m, p.start
	switch {
	case p.accept('{'):
		return p.aggregate(t, at, m.Kind(t) == ir.KindStruct && !m.IsPacked(t), '}')
	case p.accept('['):
		return p.aggregate(t, at, m.Kind(t) == ir.KindArray, ']')
	case p.accept('<'):
		if !p.accept('{') {
			return p.aggregate(t, at, m.Kind(t) == ir.KindVector && !m.IsScalable(t), '>')
		}
		v := p.aggregate(t, at, m.IsPacked(t), '}')
		p.expect('>')
		return v
	case p.acceptWord("c"):
		if m.Kind(t) == ir.KindArray && m.Elem(t) != ir.I8 && m.Elem(t) == m.ByteType(8) {
			return p.load.ByteArray(p.expectString())
		}
		return m.Bytes(p.expectString())
	case p.keyword().op != ir.OpNone:
		return p.expression()
	case p.acceptWord("splat"):
		p.evidence.since(19)
		p.expect('(')
		elem, elemType := p.typedConstant()
		if p.expect(')'); m.Kind(t) != ir.KindVector || m.Elem(t) != elemType {
			p.failType(at, "this splat", t)
		}
		return m.Compound(ir.ConstSplat, t, elem)
	case p.acceptWord("blockaddress"):
		return p.blockAddress(t)
	case p.acceptWord("dso_local_equivalent"):
		return m.Compound(ir.ConstDSOLocal, t, p.globalReference(t))
	case p.acceptWord("no_cfi"):
		return m.Compound(ir.ConstNoCFI, t, p.globalReference(t))
	case p.acceptWord("ptrauth"):
		return p.ptrAuth()
	}
	p.failExpecting("a value")
	return 0
}

func (p *parser) aggregate(t ir.Type, at int, fits bool, closer token) ir.Value {
	if !fits || p.m.IsOpaque(t) {
		p.failType(at, "this constant", t)
	}
	base := len(p.constStack)
	var same uint64 // how many members have the type of the first
	if p.m.Kind(t) != ir.KindStruct {
		const shortestElement = len("i1 0,")
		same = p.m.Len(t)
		p.constStack = grow.Room(p.constStack, int(min(same, uint64((len(p.src)-at)/shortestElement))))
	}
	var want ir.Type
	for n := uint64(0); p.more(n == 0, closer); n++ {
		elemAt := p.start
		if n == 0 || n >= same {
			want = p.m.Member(t, n)
		}
		if want == 0 {
			p.fail("too many elements for type '%s'", p.show(t))
		}
		if found := p.pushConstant(); found != want {
			p.failAt(elemAt, "this element has type '%s', but '%s' is expected", p.show(found), p.show(want))
		}
	}
	elems := p.popConstants(base)
	if p.m.Member(t, uint64(len(elems))) != 0 {
		p.failAt(at, "too few elements for type '%s'", p.show(t))
	}
	return p.m.Aggregate(t, elems...)
}

func (p *parser) ptrAuth() ir.Value {
	at, base := p.start, len(p.constStack)
	p.expect('(')
	for n := 0; p.more(n == 0, ')'); n++ {
		elemAt, t := p.start, p.pushConstant()
		isNumber := p.m.ConstKind(p.constStack[base+n]) == ir.ConstInt
		fits := n == 1 && t == ir.I32 && isNumber || n == 2 && t == ir.I64 && isNumber || (n == 0 || n == 3 || n == 4) && p.m.IsPointer(t)
		if !fits {
			p.failAt(elemAt, "ptrauth takes a pointer, an i32 key, then optionally an i64 and two pointers")
		}
	}
	operands := p.popConstants(base)
	if len(operands) < 2 {
		p.failAt(at, "ptrauth needs a pointer and a key")
	}
	return p.m.Compound(ir.ConstPtrAuth, p.m.ConstType(operands[0]), operands...)
}

// A blockKey names a block of a function that may not have been read yet.
type blockKey struct {
	function ir.Value
	label    string
}

type blockUse struct {
	key    blockKey
	offset int
}

func (p *parser) blockAddress(t ir.Type) ir.Value {
	p.expect('(')
	use := blockUse{offset: p.start}
	use.key.function = p.globalReference(t)
	if p.expect(','); p.tok != tokLocal && p.tok != tokLocalID {
		p.failExpecting("a block")
	}
	use.key.label = p.nameKey()
	p.next()
	p.expect(')')
	p.blockUses = append(p.blockUses, use)

	p.lock.Lock()
	defer p.lock.Unlock()
	if p.blockAddresses[use.key] == 0 {
		p.blockAddresses[use.key] = p.load.BlockAddress(use.key.function)
	}
	return p.blockAddresses[use.key]
}

// flags reads the flags that may follow an opcode.
func (p *parser) flags(op ir.Opcode) ir.Flags {
	var flags ir.Flags
	for p.keyword().flag&op.AllowedFlags() != 0 {
		flags |= p.keyword().flag
		p.evidence.since(op.FlagsSince(flags))
		p.next()
	}
	if flags&ir.InBounds != 0 {
		flags &^= ir.NUSW
	}
	return flags
}

func (p *parser) predicate(op ir.Opcode) ir.Predicate {
	if op == ir.OpFCmp {
		return ir.Predicate(p.expectEnum(ir.FloatPredicates, "a predicate such as 'oeq'"))
	}
	return ir.Predicate(p.expectEnum(ir.IntPredicates, "a predicate such as 'eq'"))
}

func (p *parser) expression() ir.Value {
	m, at, base := p.m, p.start, len(p.constStack)
	e := ir.Expr{Op: p.keyword().op}
	p.evidence.before(e.Op.ConstantUntil())
	p.next()
	e.Flags = p.flags(e.Op)
	if e.Op == ir.OpICmp || e.Op == ir.OpFCmp {
		e.Pred = p.predicate(e.Op)
	}
	if e.Op == ir.OpGetElementPtr && p.acceptWord("inrange") {
		p.evidence.since(ir.VersionRangedInRange)
		e.InRange = p.bounds(ir.I64, p.pair(ir.I64))
	}
	p.expect('(')
	if e.Op == ir.OpGetElementPtr {
		e.Elem = p.typ()
		p.expect(',')
	}
	p.pushConstant()
	if e.Op.IsCast() {
		p.expectWord("to")
		e.Type = p.typ()
	}
	for p.more(false, ')') {
		if e.Op == ir.OpGetElementPtr && p.acceptWord("inrange") {
			p.evidence.before(ir.VersionRangedInRange)
			e.InRangeOperand = len(p.constStack) - base
		}
		if p.tok == tokInt && (e.Op == ir.OpExtractValue || e.Op == ir.OpInsertValue) {
			p.constStack = append(p.constStack, p.memberIndex())
		} else {
			p.pushConstant()
		}
	}
	e.Operands = p.popConstants(base)
	if e.Type = m.ExprType(e); e.Type == 0 {
		p.failAt(at, "this is not a valid constant %v", e.Op)
	}
	return m.ConstExpr(e)
}

func (p *parser) memberIndex() ir.Value {
	return p.load.Int(ir.I32, int64(p.expectUint(math.MaxUint32)))
}
