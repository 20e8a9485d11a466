package wasm

import (
	"math"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	link "github.com/tenon/tenon/linker/wasm"
)

// A surveyor finds what the later steps need to know of a function's values. It writes no code.
type surveyor struct {
	*function
	graph
	signature link.Signature
	// values is by instruction. The register of one is firstValue plus its handle.
	values      []value
	firstValue  reg
	copies      []phiCopy
	hasTailCall bool
	addressUses []addressUse
}

// A value is what is known of an instruction.
type value struct {
	class class
	state state
	// extension is what the high bits of an i8 or an i16 are known to be.
	extension extension
	// escapes says that a phi or another block uses it.
	escapes bool
	// isOffset says that it is a getelementptr that only adds offset, and cannot wrap, as the offset of a load cannot.
	isOffset bool
	// depth is that of the tree of pending instructions under it.
	depth uint8
	uses  int32
	// A classFixed value is base, a constant or an alloca, plus offset. An alloca has its place in the
	// frame in offset, and a cmpxchg the register of its first result.
	base   ir.Value
	offset int32
}

// A class says when an instruction's code is written.
type class uint8

const (
	classNothing  class = iota // never: it has no code, or its user writes that
	classPhi                   // on the edges
	classFixed                 // at each use: it is an address in the frame or in a global
	classPure                  // at its first use
	classLoad                  // at its first use, or before the next effect
	classEffect                // where it stands
	classTailCall              // where it stands, ending the block
)

// A phiCopy gives a phi its value on one edge.
type phiCopy struct {
	phi, source reg
	value       ir.Value
	// isRecomputed says that the value has no register. Its code is then between the marks in constant.
	isRecomputed bool
	constant     span
	next         int32
	depth        int32 // of the loop that the edge is in
}

type addressUse struct {
	pointer ir.Value
	block   ir.Block
}

// survey classes each instruction, and finds which values are used outside their blocks.
func (sv *surveyor) survey() {
	f := sv.f
	sv.signature = sv.signatureOfType(f.ValueType)
	sv.values, sv.firstValue = grow.Zeroed(sv.values, f.NumInsts()), reg(len(sv.signature.Params))
	sv.copies, sv.addressUses, sv.hasTailCall = append(sv.copies[:0], phiCopy{}), sv.addressUses[:0], false
	for _, id := range sv.order {
		n := &sv.nodes[id]
		for i := f.First(n.block); n.block != 0 && i != 0; i = f.Next(i) {
			if sv.at = i; !f.Op(i).IsDebug() {
				sv.surveyInst(n, i)
			}
		}
	}
	for _, id := range sv.order {
		if n := &sv.nodes[id]; n.block != 0 && f.Op(f.First(n.block)) == ir.OpPhi {
			sv.addCopies(n)
		}
	}
	// What a load takes its address from depends on which offsets have registers anyway, so that comes last.
	for _, use := range sv.addressUses {
		base, _ := sv.baseOf(use.pointer, func(i ir.Inst) bool { return sv.values[i].escapes && f.BlockOf(i) != use.block })
		if i := base.Inst(); i != 0 && f.BlockOf(i) != use.block {
			sv.values[i].escapes = true
		}
	}
}

func (sv *surveyor) surveyInst(n *node, i ir.Inst) {
	f, v, info := sv.f, &sv.values[i], sv.f.Info(i)
	address := -1
	switch info.Op {
	case ir.OpPhi:
		v.class = classPhi
	case ir.OpAlloca:
		v.class = classEffect
		if _, isConstant := f.AllocaSize(i); isConstant && n.loop == 0 {
			v.class, v.base = classFixed, i.Value()
		}
	case ir.OpLoad:
		v.class, address = classLoad, 0
		if info.Flags&ir.Volatile != 0 {
			v.class = classEffect
		}
	case ir.OpStore:
		v.class, address = classEffect, 1
	case ir.OpGetElementPtr:
		if sv.surveyOffset(i); v.isOffset {
			address = 0
		}
	case ir.OpCall, ir.OpInvoke:
		if v.class = sv.classOfCall(i); v.class == classNothing {
			return
		} else if v.class == classTailCall {
			n.exit, sv.hasTailCall = exitNone, true
		}
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		v.class = classEffect
	case ir.OpCallBr, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		refuse.Construct("the instruction %s", info.Op)
	default:
		if !info.Op.IsTerminator() && info.Op != ir.OpFence {
			v.class = classPure
		}
	}
	if info.Type == ir.I8 || info.Type == ir.I16 {
		v.extension = sv.deriveExtension(i)
	}
	for k, operand := range f.Operands(i) {
		if def := operand.Inst(); def != 0 {
			sv.values[def].uses++
			if k == address {
				sv.addressUses = append(sv.addressUses, addressUse{operand, n.block})
			} else if info.Op == ir.OpPhi || f.BlockOf(def) != n.block {
				sv.values[def].escapes = true
			}
		}
	}
}

// surveyOffset classes a getelementptr.
func (sv *surveyor) surveyOffset(i ir.Inst) {
	v, info, operands := &sv.values[i], sv.f.Info(i), sv.f.Operands(i)
	v.class = classPure
	offset, isConstant := sv.layout.IndexOffset(info.Elem, operands[1:])
	if !isConstant {
		return
	}
	if base, before, ok := sv.fixed(operands[0]); ok {
		v.class, v.base, v.offset = classFixed, base, before+int32(offset)
	} else if offset == 0 || offset > 0 && offset <= math.MaxInt32/longestChain && info.Flags&(ir.InBounds|ir.NUSW|ir.NUW) != 0 {
		v.isOffset, v.offset = true, int32(offset)
	}
}

// fixed reports whether a pointer is a constant distance from a constant or from a slot of the frame.
func (sv *surveyor) fixed(p ir.Value) (base ir.Value, offset int32, ok bool) {
	if p.IsConst() {
		return p, 0, true
	}
	v := &sv.values[p.Inst()]
	if v.base == p {
		return p, 0, true
	}
	return v.base, v.offset, v.class == classFixed
}

// longestChain is how many getelementptrs are folded into one offset.
const longestChain = 8

// baseOf follows offsets back from a pointer, until one has a register.
func (sv *surveyor) baseOf(p ir.Value, hasRegister func(ir.Inst) bool) (base ir.Value, offset int32) {
	for range longestChain {
		i := p.Inst()
		if !sv.values[i].isOffset || hasRegister(i) {
			break
		}
		p, offset = sv.f.Operand(i, 0), offset+sv.values[i].offset
	}
	return p, offset
}

// addCopies puts a copy for each of a node's phis on each edge into it.
func (sv *surveyor) addCopies(n *node) {
	for id := n.in; id != 0; id = sv.edges[id].nextIn {
		if from := sv.edges[id].from; sv.nodes[from].block != 0 {
			sv.edgeTo[from] = id
		}
	}
	for phi := range sv.f.Phis(n.block) {
		t, r := sv.f.Info(phi).Type, sv.regOf(phi.Value())
		for v, from := range sv.f.Incoming(phi) {
			source := sv.nodeOf[from]
			e := &sv.edges[sv.edgeTo[source]]
			// A phi's own value is copied like any other, since that is what keeps it live as far as the edge.
			// An i1 must be 0 or 1 even when it is undefined. A block that has several edges here is named once for each.
			if sv.values[phi].uses == 0 || source == 0 || e.from != source || sv.nodes[e.target].block != n.block ||
				t != ir.I1 && sv.m.IsUndefined(v) || e.copies != 0 && sv.copies[e.copies].phi == r {
				continue
			}
			c := phiCopy{phi: r, value: v, next: e.copies, depth: sv.nodes[sv.nodes[source].loop].depth}
			if _, _, c.isRecomputed = sv.fixed(v); !c.isRecomputed {
				c.source = sv.regOf(v)
			}
			e.copies, sv.copies = int32(len(sv.copies)), append(sv.copies, c)
		}
	}
}

func (sv *surveyor) classOfCall(i ir.Inst) class {
	switch id := sv.f.CalledIntrinsic(i); {
	case id == ir.NotIntrinsic && sv.f.Op(i) == ir.OpCall && sv.isTailCall(i):
		return classTailCall
	case legalize.IsIgnored(id), id == ir.IntrPrefetch:
		return classNothing
	case id == ir.NotIntrinsic, sv.f.Info(i).Type == ir.Void,
		id == ir.IntrStacksave, id == ir.IntrFrameaddress, id == ir.IntrWasmMemorySize, id == ir.IntrWasmMemoryGrow:
		return classEffect
	}
	return classPure
}

func (sv *surveyor) regOf(v ir.Value) reg {
	if v.Kind() == ir.ValueArg {
		return reg(v.Index())
	}
	return sv.firstValue + reg(v.Index())
}

// variadicBuffer is the function's last parameter.
func (sv *surveyor) variadicBuffer() reg { return sv.firstValue - 1 }
