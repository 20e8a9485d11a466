package extract

import "github.com/tenon/tenon/core/ir"

// A Cost estimates, in bytes of machine code, what extracting a region does.
type Cost struct {
	// Size is the code that moves.
	Size int `json:"size"`
	// Call is the code that takes its place.
	Call int `json:"call"`
	// Growth is what the two functions together gain.
	Growth int `json:"growth"`
}

// saving returns the bytes that the function loses.
func (c Cost) saving() int { return c.Size - c.Call }

const minSaving = 8

// pays reports whether the caller shrinks by at least as much as the program grows. For an exception path
// half is enough, as most of those are merged with an identical one.
func (c Cost) pays(why Coldness) bool {
	growth := c.Growth
	if why == ColdByException {
		growth /= 2
	}
	return c.saving() >= max(minSaving, growth)
}

// Typical sizes on x86-64. Other targets differ in scale more than in proportion.
const (
	callBytes     = 5
	moveBytes     = 3
	addressBytes  = 5 // of an alloca
	globalBytes   = 7
	constantBytes = 5
	accessBytes   = 4
	jumpBytes     = 3
	caseBytes     = 8
	argRegisters  = 6
	// spillBytes is for saving registers around a call where there was none.
	spillBytes = 12
)

func operandBytes(f *ir.Function, v ir.Value) int {
	switch m := f.Module; {
	case f.Op(v.Inst()) == ir.OpAlloca || f.Op(v.Inst()) == ir.OpGetElementPtr:
		return addressBytes
	case !v.IsConst():
		return moveBytes
	case m.IsUndefined(v):
		return 0
	case m.IsZero(v):
		return 2
	case m.ConstKind(v) == ir.ConstInt:
		return constantBytes
	}
	return globalBytes
}

// immediateBytes is what a constant operand adds to an instruction.
func immediateBytes(f *ir.Function, v ir.Value) int {
	if n, ok := f.Module.IntValue(v); !v.IsConst() || ok && n == int64(int8(n)) {
		return 0
	}
	return operandBytes(f, v) - 1
}

func instBytes(f *ir.Function, i ir.Inst) int {
	operands := f.Operands(i)
	switch op := f.Op(i); op {
	case ir.OpPhi, ir.OpAlloca, ir.OpUnreachable, ir.OpExtractValue, ir.OpInsertValue, ir.OpFreeze, ir.OpRet,
		ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpTrunc:
		return 0
	case ir.OpGetElementPtr:
		if operands[len(operands)-1].IsConst() {
			return 0
		}
		return moveBytes
	case ir.OpBr:
		return 1 + len(operands)
	case ir.OpSwitch:
		return caseBytes * len(operands) / 2
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return callInstBytes(f, i)
	case ir.OpStore:
		if operands[0].IsConst() {
			return accessBytes + operandBytes(f, operands[0]) + immediateBytes(f, operands[1])
		}
	default:
		if op.IsDebug() {
			return 0
		}
	}
	size := accessBytes
	for _, v := range operands {
		size += immediateBytes(f, v)
	}
	return size
}

func callInstBytes(f *ir.Function, call ir.Inst) int {
	switch id := f.CalledIntrinsic(call); {
	case isHint(id) || id == ir.IntrNoaliasScopeDecl || id == ir.IntrExpect:
		return 0
	case id != ir.NotIntrinsic && id != ir.IntrMemcpy && id != ir.IntrMemmove && id != ir.IntrMemset:
		return accessBytes
	}
	size := callBytes
	for _, v := range f.Args(call) {
		size += operandBytes(f, v)
	}
	return size
}

func costOf(f *ir.Function, p *Plan) Cost {
	c, calls := Cost{Call: callBytes}, false
	for _, b := range p.Blocks {
		for i := range f.Insts(b) {
			c.Size += instBytes(f, i)
			calls = calls || f.Op(i).IsCall() && f.CalledIntrinsic(i) == ir.NotIntrinsic
		}
	}
	for n, v := range p.Inputs {
		if c.Call += operandBytes(f, v); n >= argRegisters {
			c.Call += moveBytes
		}
	}
	for _, out := range p.Outputs {
		if c.Call += moveBytes; !out.InRegister && !out.Thrown {
			c.Call += addressBytes + accessBytes
		}
	}
	if len(p.Exits) > 0 {
		if c.Call += jumpBytes + caseBytes*(len(p.Exits)-1); !calls {
			c.Call += spillBytes
		}
	}
	// The new function saves the registers that it keeps its inputs in, and sets its results.
	c.Growth = c.Call + moveBytes*(len(p.Inputs)+len(p.Outputs)+len(p.Exits))
	return c
}

// CostOf estimates the cost of a plan.
func (x *Extractor) CostOf(p *Plan) Cost { return costOf(x.f, p) }
