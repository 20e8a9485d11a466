package text

import (
	"math"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

const maxAliasBytes = 1 << 20

// A typeName is what %name stands for.
type typeName struct {
	typ      ir.Type
	offset   int // of the definition, or until then of the first use
	size     int // of the text that another name for a type stands for
	defined  bool
	isStruct bool // and not another name for some type
}

// nameKey returns the key of the current local name or number.
func (p *parser) nameKey() string {
	if p.tok == tokLocalID {
		return numberedKey(p.number)
	}
	return p.name()
}

// name returns the text of a token that names something.
func (p *parser) name() string {
	name := p.text()
	if p.quoted && strings.IndexByte(name, 0) >= 0 {
		p.fail("a name cannot hold a zero byte")
	}
	return name
}

func (p *parser) namedType() *typeName {
	key := p.nameKey()
	name := p.types[key]
	if name == nil {
		p.needWholeInput()
		structName := key
		if p.tok == tokLocalID {
			structName = ""
		}
		name = &typeName{typ: p.m.NewStruct(structName), offset: p.start, isStruct: true}
		p.types[key] = name
	}
	p.aliasBytes += name.size
	p.next()
	return name
}

func (p *parser) typeDefinition() {
	at := p.start
	name := p.namedType()
	if name.defined {
		p.failAt(at, "redefinition of a type")
	}
	used := name.offset != at
	p.expect('=')
	p.expectWord("type")
	name.offset = at
	if !p.acceptWord("opaque") {
		p.aliasBytes = 0
		body := p.typ()
		if p.m.Kind(body) != ir.KindStruct || p.m.IsNamed(body) {
			if used || body == name.typ {
				p.failAt(at, "only a struct type can be used before its definition")
			}
			// Such a name is written out at each use, so a few that each use the last twice would fill any memory.
			if name.size = p.start - at + p.aliasBytes; p.aliasBytes > maxAliasBytes {
				p.failAt(at, "written out, this type takes more than %d bytes", maxAliasBytes)
			}
			name.typ, name.defined, name.isStruct = body, true, false
			return
		}
		p.load.SetFields(name.typ, p.m.IsPacked(body), p.m.Fields(body)...)
	}
	name.defined, p.structOrder = true, append(p.structOrder, name.typ)
}

// typ reads a type other than void.
func (p *parser) typ() ir.Type {
	at := p.start
	t := p.resultType()
	if t == ir.Void {
		p.failAt(at, "only a function's result can be void")
	}
	return t
}

func (p *parser) resultType() ir.Type {
	var t ir.Type
	if p.tok == tokType {
		t = ir.Type(p.number)
		p.next()
		if t == ir.Ptr {
			if p.isWord("addrspace") {
				t = p.m.PointerType(p.addrSpace(0))
			}
			if p.tok == '*' {
				p.fail("ptr* is not a type: write ptr")
			}
		}
	} else {
		t = p.compoundType()
	}
	if p.tok == '*' || p.tok == '(' || p.isWord("addrspace") {
		return p.typeSuffixes(t)
	}
	return t
}

func (p *parser) typeSuffixes(t ir.Type) ir.Type {
	for {
		switch {
		case p.tok == '(':
			t = p.functionType(t)
		case p.tok == '*' || p.isWord("addrspace"):
			if t == ir.Void || t == ir.Label || t == ir.Metadata || t == ir.Token {
				p.fail("a pointer to %s is not a type", t.Keyword())
			}
			t = p.m.PointerType(p.addrSpace(0))
			p.expect('*')
			p.evidence.before(ir.OldestVersion + 1)
			p.evidence.typedPointers = true
		default:
			return t
		}
	}
}

// addrSpace reads "addrspace(n)" if it is there.
func (p *parser) addrSpace(otherwise uint32) uint32 {
	if !p.acceptWord("addrspace") {
		return otherwise
	}
	p.expect('(')
	if p.tok != tokString {
		n := p.expectUint(ir.MaxAddrSpace)
		p.expect(')')
		return uint32(n)
	}
	layout := p.m.Layout()
	n, ok := map[string]uint32{"A": layout.AllocaAddrSpace, "G": layout.GlobalsAddrSpace, "P": layout.ProgramAddrSpace}[p.text()]
	if !ok {
		p.failExpecting(`a number, "A", "G" or "P"`)
	}
	p.next()
	p.expect(')')
	return n
}

func (p *parser) compoundType() ir.Type {
	if p.tok == tokLocal || p.tok == tokLocalID {
		return p.namedType().typ
	}
	p.enter()
	defer p.leave()
	switch {
	case p.accept('{'):
		return p.structType(false)
	case p.accept('['):
		n := p.expectUint(math.MaxUint64)
		p.expectWord("x")
		t := p.m.ArrayType(n, p.memberType(ir.KindArray))
		p.expect(']')
		return t
	case p.accept('<'):
		var t ir.Type
		if p.accept('{') {
			t = p.structType(true)
		} else {
			t = p.vectorType()
		}
		p.expect('>')
		return t
	case p.acceptWord("target"):
		return p.targetType()
	}
	p.failExpecting("a type")
	return 0
}

func (p *parser) memberType(of ir.TypeKind) ir.Type {
	at := p.start
	t := p.typ()
	if !p.m.CanContain(of, t) {
		p.failAt(at, "'%s' cannot be an element, a field or a parameter here", p.show(t))
	}
	return t
}

func (p *parser) show(t ir.Type) string { return shorten(TypeString(p.m, t)) }

func (p *parser) vectorType() ir.Type {
	scalable := p.acceptWord("vscale")
	if scalable {
		p.expectWord("x")
	}
	if p.tok == tokInt && p.number == 0 {
		p.fail("a vector needs at least one element")
	}
	n := p.expectUint(math.MaxUint32)
	p.expectWord("x")
	return p.m.VectorType(n, p.memberType(ir.KindVector), scalable)
}

// popTypes takes the types above base off the stack. They are good until the next push.
func (p *parser) popTypes(base int) []ir.Type {
	types := p.typeStack[base:]
	p.typeStack = p.typeStack[:base]
	return types
}

func (p *parser) structType(packed bool) ir.Type {
	base := len(p.typeStack)
	for p.more(len(p.typeStack) == base, '}') {
		field := p.memberType(ir.KindStruct)
		p.typeStack = append(p.typeStack, field)
	}
	return p.m.StructType(packed, p.popTypes(base)...)
}

func (p *parser) checkResultType(t ir.Type, at int) {
	if t == ir.Label || t == ir.Metadata || t > ir.Ptr && p.m.Kind(t) == ir.KindFunction {
		p.failAt(at, "a function cannot return '%s'", p.show(t))
	}
}

func (p *parser) functionType(result ir.Type) ir.Type {
	p.enter()
	defer p.leave()
	p.checkResultType(result, p.start)
	p.expect('(')
	base, variadic := len(p.typeStack), false
	for p.more(len(p.typeStack) == base, ')') {
		if variadic = p.accept(tokEllipsis); variadic {
			p.expect(')')
			break
		}
		param := p.memberType(ir.KindFunction)
		p.typeStack = append(p.typeStack, param)
	}
	return p.m.FunctionType(result, p.popTypes(base), variadic)
}

func (p *parser) targetType() ir.Type {
	p.expect('(')
	name, base := p.expectString(), len(p.typeStack)
	var ints []uint32
	for p.more(false, ')') {
		if p.tok == tokInt || len(ints) > 0 {
			ints = append(ints, uint32(p.expectUint(math.MaxUint32)))
		} else {
			param := p.resultType()
			p.typeStack = append(p.typeStack, param)
		}
	}
	return p.m.TargetType(name, p.popTypes(base), ints)
}
