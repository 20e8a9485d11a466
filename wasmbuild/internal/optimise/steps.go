package optimise

import (
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// A stepReader turns one piece of a function's code into the steps of a block. It knows every way in
// which compiled code touches the stack pointer or the pc, and gives up on any other.
type stepReader struct {
	*splitter
	code        []instruction
	outward     int // makes the depth of a branch that of one in the first piece
	block, next *block
	operands    []*expr
}

// reloadStack starts a function, and follows each call.
var reloadStack = []byte{wasm.GlobalGet, stackGlobal, wasm.LocalSet, stackLocal}

const reloadLength = 2

// skip passes over some whole instructions, if the code starts with them.
func (r *stepReader) skip(want ...byte) bool {
	if !startsWith(r.code, want...) {
		return false
	}
	for n := len(want); n > 0; r.code = r.code[1:] {
		n -= len(r.code[0])
	}
	return true
}

// skipWith passes over an instruction with an opcode, and stores its immediate.
func (r *stepReader) skipWith(op byte, immediate *int) bool {
	if len(r.code) == 0 || r.code[0][0] != op {
		return false
	}
	*immediate, r.code = r.code[0].immediate(), r.code[1:]
	return true
}

// try puts the code back unless a whole pattern matches.
func (r *stepReader) try(match func() bool) bool {
	start := r.code
	if match() {
		return true
	}
	r.code = start
	return false
}

// movesStack matches adding a constant to the stack pointer, or subtracting one.
func (r *stepReader) movesStack(op byte, size *int) bool {
	return r.skip(wasm.LocalGet, stackLocal) && r.skipWith(wasm.I32Const, size) && r.skip(op, wasm.LocalTee, stackLocal, wasm.GlobalSet, stackGlobal)
}

// calls matches a call, from pushing its return address to the branch that unwinds. depth is 1 inside an if.
// The address of an indirect callee is an operand.
func (r *stepReader) calls(s *step, depth int) bool {
	var size, address, label int
	const alignment = 3
	if !r.movesStack(wasm.I32Sub, &size) || size != returnAddressSize || !r.skip(wasm.LocalGet, stackLocal) ||
		!r.skipWith(wasm.I64Const, &address) || address>>pcBits != r.number || !r.skip(wasm.I64Store, alignment, 0) {
		return false
	}
	s.returnPC, s.callee = address-r.number<<pcBits, indirect
	return (r.skip(wasm.I32Const, 0) && r.skipWith(wasm.Call, &s.callee) ||
		r.skip(wasm.I64Const, pcBits, wasm.I64ShrU, wasm.I32WrapI64, wasm.LocalSet, pcLocal, wasm.I32Const, 0, wasm.LocalGet, pcLocal, wasm.CallIndirect, 0, 0)) &&
		r.skip(reloadStack...) && r.skipWith(wasm.BrIf, &label) && label-depth+r.outward == r.unwindDepth
}

func (r *stepReader) jumps(s *step, depth int) bool {
	var pc, label int
	if !r.skipWith(wasm.I32Const, &pc) || !r.skip(wasm.LocalSet, pcLocal) || !r.skipWith(wasm.Br, &label) || label-depth+r.outward != r.loopDepth {
		return false
	}
	s.target = r.blockAt[min(pc, len(r.blockAt)-1)]
	return true
}

func (r *stepReader) returns() bool {
	var size int
	return (r.frame == 0 || r.movesStack(wasm.I32Add, &size) && size == r.frame) &&
		r.movesStack(wasm.I32Add, &size) && size == returnAddressSize && r.skip(wasm.I32Const, 0, wasm.Return)
}

// readPrologue takes the check of the stack, and then the making of the frame.
func (r *stepReader) readPrologue() {
	var s step
	var guard, extra, size int
	const alignment = 2
	if r.try(func() bool {
		if !r.skip(wasm.LocalGet, stackLocal, wasm.GlobalGet, goroutineGlobal, wasm.I32WrapI64) || !startsWith(r.code, wasm.I32Load, alignment) {
			return false
		}
		guard, r.code = r.code[0][1:].immediate(), r.code[1:]
		return (!r.skipWith(wasm.I32Const, &extra) || r.skip(wasm.I32Add)) &&
			r.skip(wasm.I32LeU, wasm.If, wasm.NoResult) && r.calls(&s, 1) && s.returnPC == 0 && r.skip(wasm.End)
	}) {
		r.stackLimit, r.moreStack = opWith(wasm.I32Load, guard, op(wasm.I32WrapI64, opWith(wasm.GlobalGet, goroutineGlobal))), s.callee
		if extra != 0 {
			r.stackLimit = plus(r.stackLimit, extra)
		}
	}
	// With no frame, the first thing that moves the stack may be a call.
	if probe := *r; !probe.calls(&s, 0) && r.try(func() bool { return r.movesStack(wasm.I32Sub, &size) }) {
		r.frame = size
	}
}

// read reports whether it knew all the code.
func (r *stepReader) read() bool {
	if r.outward == 0 {
		r.readPrologue()
	}
	for len(r.code) > 0 {
		count := len(r.block.steps)
		if !r.readControl() && !r.readInstruction() {
			return false
		}
		if count < len(r.block.steps) && r.block.steps[count].leaves() {
			return true
		}
	}
	return r.add(step{kind: jumpStep, target: r.next})
}

// add reports whether the step has used every operand, so that nothing runs out of order.
func (r *stepReader) add(s step) bool {
	r.block.steps = append(r.block.steps, s)
	return len(r.operands) == 0
}

func (r *stepReader) pop(n int) []*expr {
	rest := len(r.operands) - n
	taken := slices.Clone(r.operands[rest:])
	r.operands = r.operands[:rest]
	return taken
}

// readControl takes a jump, a call or a return, if one is next.
func (r *stepReader) readControl() bool {
	var s step
	switch r.code[0][0] {
	case wasm.If:
		// Besides morestack, only sigpanic is called inside an if.
		if len(r.operands) != 1 || !r.try(func() bool {
			return r.skip(wasm.If, wasm.NoResult) && (r.try(func() bool { return r.jumps(&s, 1) }) || r.calls(&s, 1) && s.returnPC != 0) && r.skip(wasm.End)
		}) {
			return false
		}
		if s.kind, s.condition = jumpStep, simplifyCondition(r.pop(1)[0]); s.target == nil {
			s.kind = panicStep
		}
	case wasm.I32Const:
		if s.kind = jumpStep; len(r.operands) > 0 || !r.try(func() bool { return r.jumps(&s, 0) }) {
			return false
		}
	case wasm.LocalGet:
		if len(r.operands) == 0 && r.try(r.returns) {
			return r.add(step{kind: returnStep})
		}
		if !r.try(func() bool {
			return r.calls(&s, 0) && len(r.code) == 0 && s.returnPC == r.next.pc && (len(r.operands) == 0 && s.callee != indirect || len(r.operands) == 1 && s.callee == indirect)
		}) {
			return false
		}
		if s.kind, s.target = callStep, r.next; s.callee == indirect {
			s.value = op(wasm.I32WrapI64, op(wasm.I64ShrU, r.pop(1)[0], i64(pcBits)))
		}
	default:
		return false
	}
	return r.add(s)
}

// readInstruction takes an instruction that computes.
func (r *stepReader) readInstruction() bool {
	i := r.code[0]
	r.code = r.code[1:]
	switch i[0] {
	case wasm.Nop:
		return true
	case wasm.Unreachable:
		return r.add(step{kind: trapStep})
	case wasm.Call:
		return r.skip(reloadStack...) && r.readHelperCall(i.immediate())
	case wasm.LocalTee:
		return r.compute(withIndex(wasm.LocalSet, i.immediate())) && r.compute(withIndex(wasm.LocalGet, i.immediate()))
	}
	return r.compute(i)
}

func (r *stepReader) compute(i instruction) bool {
	e, operands, hasValue := decode(i)
	switch {
	case e == nil, (e.op == wasm.GlobalGet || e.op == wasm.GlobalSet) && e.n == stackGlobal:
		return false
	case e.op == wasm.LocalGet && e.n == stackLocal:
		e = op(frameAddress)
	case e.op == wasm.LocalGet, e.op == wasm.LocalSet:
		if e.n <= stackLocal {
			return false
		}
		e.n++ // for addressLocal
	}
	e.args = r.pop(operands)
	if e = simplify(e); hasValue {
		r.operands = append(r.operands, e)
		return true
	}
	if e.op == wasm.LocalSet && e.args[0].op == wasm.LocalGet && e.args[0].n == e.n {
		return true
	}
	return r.add(step{value: r.withoutBulkMemory(e)})
}

// readHelperCall takes a call of a routine that has WebAssembly's own convention.
func (r *stepReader) readHelperCall(callee int) bool {
	switch name := r.functions[callee].name; {
	case isWriteBarrier(name):
		r.operands = append(r.operands, call(r.barrierStub(callee), get(stackLocal)))
	case name == "runtime.wasmDiv":
		r.operands = append(r.operands, call(callee, r.pop(2)...))
	case name == "runtime.wasmTruncS", name == "runtime.wasmTruncU":
		r.operands = append(r.operands, call(callee, r.pop(1)...))
	default:
		return false
	}
	return true
}
