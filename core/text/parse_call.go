package text

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

func (p *parser) call(info *ir.Info) {
	m := p.m
	info.CallConv = p.callConv()
	resultAttrs := p.attrSet(ir.OnResult)
	pointer := m.PointerType(p.addrSpace(m.Layout().ProgramAddrSpace))
	at := p.start
	t := p.resultType()

	var name globalName
	var asm *ir.Asm
	var callee ir.Value
	switch {
	case p.tok == tokGlobal:
		name = p.globalName()
		p.next()
		callee = p.reference(name, pointer)
	case p.acceptWord("asm"):
		asm = p.inlineAsm()
	default:
		callee = p.value(pointer)
	}
	intrinsic := ir.IsReservedName(name.name)
	p.argTypes, p.argAttrs = p.argTypes[:0], p.argAttrs[:0]
	if intrinsic && info.Op == ir.OpCall && ir.DebugOpcode(name.name) != ir.OpNone {
		p.debugIntrinsic(info, ir.DebugOpcode(name.name))
	} else {
		p.operands = append(p.operands, callee)
		p.arguments(info)
	}

	if t > ir.Ptr && m.Kind(t) == ir.KindFunction {
		p.checkArguments(t, at)
	} else {
		p.checkResultType(t, at)
		t = m.FunctionType(t, p.argTypes, false)
	}
	if call := (typedCallee{callee, t}); intrinsic && !p.called[call] {
		p.called[call] = true
		p.calledNames = append(p.calledNames, calledName{call, name.name, name.offset})
	}
	if asm != nil {
		asm.Type = t
		p.operands[0] = m.InlineAsm(*asm)
	}
	inst := ir.Inst(p.load.Scratch.NumInsts())
	if functionAttrs := p.functionAttrs(&p.locals.function.Global, inst); functionAttrs|resultAttrs != 0 || slices.Max(append(p.argAttrs, 0)) != 0 {
		info.Attrs = m.AttrList(functionAttrs, resultAttrs, p.argAttrs...)
	}
	if !info.Op.IsDebug() {
		info.Elem, info.Type = t, m.Result(t)
		p.callSuffix(info)
	}
}

func (p *parser) inlineAsm() *ir.Asm {
	asm := &ir.Asm{
		SideEffect: p.acceptWord("sideeffect"), AlignStack: p.acceptWord("alignstack"),
		Intel: p.acceptWord("inteldialect"), Throw: p.acceptWord("unwind"), Text: p.expectString(),
	}
	p.expect(',')
	asm.Constraints = p.expectString()
	return asm
}

func (p *parser) arguments(info *ir.Info) {
	forwardsVarArgs := info.Flags&ir.MustTail != 0 && p.m.IsVariadic(p.locals.function.ValueType)
	p.expect('(')
	for p.more(len(p.argTypes) == 0, ')') {
		if forwardsVarArgs && p.accept(tokEllipsis) {
			p.expect(')')
			return
		}
		t := p.typ()
		p.argTypes, p.argAttrs = append(p.argTypes, t), append(p.argAttrs, p.attrSet(ir.OnParam))
		p.argument(t)
	}
	if forwardsVarArgs {
		p.fail("a musttail call in a variadic function must end its arguments with '...'")
	}
}

func (p *parser) argument(t ir.Type) {
	if t == ir.Metadata {
		v := p.metadataOperand()
		p.operands = append(p.operands, v)
	} else {
		p.operandOf(t)
	}
}

const valueAsExtraMetadata = "a value can be passed as metadata only to a parameter of that type"

// extraArgument reads an operand whose type no parameter gives. The IR could not tell a value passed as metadata there from the value itself.
func (p *parser) extraArgument() {
	at, t := p.start, p.typ()
	if p.argument(t); t == ir.Metadata && p.operands[len(p.operands)-1].Kind() != ir.ValueMetadata {
		p.failAt(at, valueAsExtraMetadata)
	}
}

func (p *parser) checkArguments(function ir.Type, at int) {
	params := p.m.Params(function)
	if len(p.argTypes) < len(params) || len(p.argTypes) > len(params) && !p.m.IsVariadic(function) {
		p.failAt(at, "the call has %d arguments, but its type takes %d", len(p.argTypes), len(params))
	}
	for n := len(params); n < len(p.argTypes); n++ {
		if p.argTypes[n] == ir.Metadata && (1+n >= len(p.operands) || p.operands[1+n].Kind() != ir.ValueMetadata) {
			p.failAt(at, valueAsExtraMetadata)
		}
	}
	for n, param := range params {
		if p.argTypes[n] != param {
			p.failAt(at, "argument %d has type '%s', but '%s' is expected", n+1, p.show(p.argTypes[n]), p.show(param))
		}
	}
}

// callSuffix reads a call's bundles and destinations.
func (p *parser) callSuffix(info *ir.Info) {
	if p.accept('[') {
		var shapes []ir.BundleShape
		for len(shapes) == 0 || p.more(false, ']') {
			shape := ir.BundleShape{Tag: p.expectString()}
			for p.expect('('); p.more(shape.Operands == 0, ')'); shape.Operands++ {
				p.extraArgument()
			}
			shapes = append(shapes, shape)
		}
		info.Bundles = p.m.Bundles(shapes...)
	}
	if info.Op == ir.OpCall {
		return
	}
	p.expectWord("to")
	p.label()
	if info.Op == ir.OpCallBr {
		p.labels()
		p.operands = p.load.UpgradeCallBr(info, p.operands)
		return
	}
	p.expectWord("unwind")
	p.label()
}

func (p *parser) debugRecord(info *ir.Info) {
	if info.Op = p.keywords.rows[*p.keywords.slot(p.src[p.start+1 : p.end])].op; !info.Op.IsDebug() {
		p.failExpecting("a debug record such as '#dbg_value'")
	}
	p.evidence.debugRecords, p.evidence.lastDebugRecord = true, max(p.evidence.lastDebugRecord, p.start)
	p.next()
	p.debugOperands(info, func() {})
	p.expect(',')
	info.Loc = p.nodeReference()
	p.expect(')')
}

func (p *parser) debugIntrinsic(info *ir.Info, op ir.Opcode) {
	info.Op, p.evidence.debugIntrinsics = op, true
	unknown := false
	p.debugOperands(info, func() {
		// Up to LLVM 5, llvm.dbg.value has an offset after the value. LLVM keeps only those at offset 0.
		if op == ir.OpDbgValue && len(p.argTypes) == 1 && p.tok == tokType && ir.Type(p.number) == ir.I64 {
			offset, _ := p.typedConstant()
			unknown = !p.m.IsZero(offset)
			p.expect(',')
		}
		at := p.start
		if p.typ() != ir.Metadata {
			p.failAt(at, "expected 'metadata': a debug intrinsic takes nothing else")
		}
		p.argTypes = append(p.argTypes, ir.Metadata)
	})
	p.expect(')')
	if unknown {
		p.operands, info.Flags = append(p.operands[:op.FirstLocation()], p.m.Poison(ir.I1)), info.Flags&^ir.ArgList
	}
}

// debugOperands reads from "(" to a record's last operand; each has a prefix in a call.
func (p *parser) debugOperands(info *ir.Info, prefix func()) {
	p.operands = append(p.operands, make([]ir.Value, info.Op.FirstLocation())...)
	p.expect('(')
	if info.Op != ir.OpDbgLabel {
		prefix()
		p.debugLocations(info)
		p.expect(',')
	}
	for n, slot := range debugOperandOrder[:info.Op.FirstLocation()] {
		if n > 0 {
			p.expect(',')
		}
		prefix()
		v := p.metadataOperand()
		p.operands[slot] = v
	}
}

// debugOperandOrder is the order in which a record's operands are written, after its locations.
var debugOperandOrder = [...]int{ir.DbgVariable, ir.DbgExpression, ir.DbgAssignID, ir.DbgAddress, ir.DbgAddressExpression}

func (p *parser) debugLocations(info *ir.Info) {
	if p.tok != tokMeta || p.text() != "DIArgList" {
		p.argument(ir.Metadata)
		return
	}
	info.Flags |= ir.ArgList
	p.next()
	p.expect('(')
	for first := true; p.more(first, ')'); first = false {
		p.operand()
	}
}
