package optimise

import (
	"fmt"
	"slices"
	"strings"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go keeps its stack in memory, and the pointer to it in a global that each call writes three times
// and reads twice. A function takes the pc to resume at, which is 0 in a call, and returns 1 to
// unwind the host's stack or else 0. The rewritten functions pass the pointer in those two places:
//
//	argument  the address of the return address; or a pc other than 0, with the pointer in the global
//	result    that address again, which differs if the stack has moved; or 1, to unwind
//
// The runtime's data comes before any stack, so an address is above every pc. Within a function,
// stackLocal is where the next return address goes, 8 bytes below Go's stack pointer. A call is then
//
//	i64.store (sp) (return address)
//	sp = call f (sp)
//	if sp == 1: return 1
//
// The runtime's assembly keeps Go's convention inside, and is adapted where it starts, calls and returns.
const (
	stackGlobal, goroutineGlobal = 0, 2

	returnAddressSize = 8
	unwinding         = 1
	goType            = 0 // the index of (i32) -> i32
)

func stackPointer() *expr             { return opWith(wasm.GlobalGet, stackGlobal) }
func setStackPointer(to *expr) *expr  { return opWith(wasm.GlobalSet, stackGlobal, to) }
func isAddress(argument *expr) *expr  { return op(wasm.I32GtU, argument, i32(1<<pcBits-1)) }
func isUnwinding(result *expr) *expr  { return op(wasm.I32Eq, result, i32(unwinding)) }
func isWriteBarrier(name string) bool { return strings.HasPrefix(name, "runtime.gcWriteBarrier") }

// panicStub returns a function that stores a return address, and calls another. Two calls in five
// are of a panic or of morestack, and a stub makes those short.
func (p *program) panicStub(callee int) int {
	const sp, address = 0, 1
	return p.helper(fmt.Sprint("panic ", callee), []byte{wasm.I32, wasm.I64}, []byte{wasm.I32}, func() []byte {
		return encodeBody(nil, op(wasm.I64Store, get(sp), get(address)), call(callee, get(sp)))
	})
}

// barrierStub returns a function that calls a write barrier, which needs the stack pointer in the global.
func (p *program) barrierStub(barrier int) int {
	return p.helper(fmt.Sprint("barrier ", barrier), []byte{wasm.I32}, []byte{wasm.I64}, func() []byte {
		return encodeBody(nil, setStackPointer(plus(get(0), returnAddressSize)), call(barrier))
	})
}

// resultAdapter returns a function that turns a result into Go's.
func (p *program) resultAdapter() int {
	return p.helper("result", []byte{wasm.I32}, []byte{wasm.I32}, func() []byte {
		return encodeBody(nil, when(isUnwinding(get(0)), returning(get(0))), setStackPointer(plus(get(0), returnAddressSize)), i32(0))
	})
}

// indirectAdapter returns a function that stands in for call_indirect with Go's argument.
func (p *program) indirectAdapter() int {
	const pc, slot = 0, 1
	return p.helper("indirect", []byte{wasm.I32, wasm.I32}, []byte{wasm.I32}, func() []byte {
		return encodeBody(nil, opWith(wasm.CallIndirect, goType, op(wasm.Select, get(pc), stackPointer(), get(pc)), get(slot)))
	})
}

// adapt returns the body of a function that is not rewritten, so that it can call and be called by those that are.
func (p *program) adapt(f *function) ([]byte, error) {
	w := encoder{out: declare(f.locals)}
	if f.isGo {
		w.writeExpr(when(isAddress(get(pcLocal)), setStackPointer(get(pcLocal)), set(pcLocal, i32(0))))
	}
	// finishCall follows a call, and returns how many more instructions it has dealt with.
	finishCall := func(rest []instruction) int {
		if f.isGo && startsWith(rest, append(slices.Clip(reloadStack), wasm.Return)...) { // a jump to another function
			w.write(wasm.Return)
			return reloadLength + 1
		}
		w.writeExpr(call(p.resultAdapter()))
		return 0
	}
	callsGo := func(i instruction) bool { return i[0] == wasm.Call && p.functions[i.immediate()].isGo }
	for code := f.code; len(code) > 0; {
		i, length := code[0], 1
		switch {
		case startsWith(code, wasm.I32Const, 0) && callsGo(code[1]):
			w.writeExpr(call(code[1].immediate(), stackPointer()))
			length = 2 + finishCall(code[2:])
		case i[0] == wasm.CallIndirect:
			w.writeExpr(call(p.indirectAdapter()))
			length += finishCall(code[1:])
		case f.isGo && startsWith(code, wasm.I32Const, 0, wasm.Return):
			w.writeExpr(returning(plus(stackPointer(), -returnAddressSize)))
			length = 2
		case f.isGo && startsWith(code, wasm.I32Const, unwinding, wasm.Return):
			w.writeExpr(returning(i32(unwinding)))
			length = 2
		case callsGo(i), f.isGo && i[0] == wasm.Return:
			return nil, fmt.Errorf("%s calls or returns in a way that %s does not", f.name, Toolchain)
		case i[0] == wasm.MemoryGrow:
			w.writeExpr(call(p.growAhead()))
		default:
			w.write(i...)
		}
		code = code[length:]
	}
	return w.out, nil
}
