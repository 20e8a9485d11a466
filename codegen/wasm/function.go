package wasm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// A function is the state of compiling one function. A worker reuses it, and so its tables, for the next.
type function struct {
	*compiler
	f         *ir.Function
	legalizer *legalize.Legalizer
	// at is the instruction that an error is about.
	at ir.Inst

	graph
	plan scopePlan
	code
	frame frame
	// values is by instruction. The register of one is firstValue plus its handle.
	values     []value
	firstValue reg
	copies     []phiCopy
	// pending lists the instructions of the block that wait for their first use, and loads those of them that read memory.
	pending, loads []ir.Inst
	addressUses    []addressUse
	work           []int32

	signature link.Signature
	// isBounced is the register that says that a trampoline made the call, or 0 if the function has no use for one.
	isBounced reg
	extras    []extra
}

// A worker has what one core needs.
type worker struct {
	function
	loops     loopFinder
	allocator allocator
	encoder   encoder
}

// A body is a compiled function. Its relocations hold references, not yet symbols.
type body struct {
	link.Function
	extras []extra
	err    error
}

// mostParams and largestBody are limits of the engines in browsers.
const (
	mostParams  = 1000
	largestBody = 7_654_321
)

func (w *worker) compile(c *compiler, f *ir.Function) (b body) {
	fn := &w.function
	if fn.compiler == nil {
		fn.compiler, fn.legalizer = c, legalize.New(c.m, &c.rules)
	}
	defer fn.catch(&b.err, f)
	fn.at, fn.extras = 0, nil
	if fn.f, b.err = fn.legalizer.Function(f); b.err != nil {
		return b
	}
	fn.start()
	fn.build(fn.f)
	w.loops.arrange(fn.f, &fn.graph)
	fn.survey()
	fn.plan.plan(&fn.graph)
	fn.selectAll()
	fn.finishFrame()
	fn.at = 0
	params := len(fn.signature.Params)
	locals := w.allocator.allocate(&fn.graph, &fn.code, params, fn.copies)
	if params > mostParams || params+len(locals) > mostLocals {
		panic(failure(fmt.Sprintf("it needs %d parameters and %d locals, and WebAssembly allows %d and %d", params, len(locals), mostParams, mostLocals)))
	}
	w.encoder.encode(fn, locals)
	if len(w.encoder.out) > largestBody {
		panic(failure(fmt.Sprintf("its code takes %d bytes, and WebAssembly allows a function %d", len(w.encoder.out), largestBody)))
	}
	chunk := link.Chunk{Bytes: slices.Clone(w.encoder.out), Relocs: slices.Clone(w.encoder.outRelocs)}
	return body{Function: link.Function{Chunk: chunk, Type: fn.signature}, extras: fn.extras}
}

// A failure is the panic that gives up on a function that is wrong or too large. refuse.Construct is for what is only not supported.
type failure string

// catch, when deferred, turns both into an error at the instruction in hand.
func (fn *function) catch(err *error, original *ir.Function) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = fn.f.ErrorAt(fn.at, string(r))
	default:
		*err = refusal(r, fn.m, &original.Global)
		if refused, ok := errors.AsType[*refuse.Error](*err); ok {
			refused.Diagnostic = fn.f.ErrorAt(fn.at, refused.Diagnostic.Message)
		}
	}
}

// start empties the tables, and makes the registers that every function has.
func (fn *function) start() {
	fn.reset()
	fn.signature = fn.signatureOfType(fn.f.ValueType)
	fn.firstValue = reg(len(fn.signature.Params))
	fn.values, fn.regs = grow.Zeroed(fn.values, fn.f.NumInsts()), grow.Zeroed(fn.regs, int(fn.firstValue)+fn.f.NumInsts())
	for i := range len(fn.signature.Params) {
		fn.regs[i].typ = fn.signature.Params[i]
	}
	fn.frame, fn.isBounced = frame{base: fn.newPinned(), caller: fn.newPinned()}, 0
	fn.copies = append(fn.copies[:0], phiCopy{})
}

func (fn *function) newPinned() reg {
	r := fn.newReg(wasmbin.I32)
	fn.regs[r].pinned = true
	return r
}

func (fn *function) regOf(v ir.Value) reg {
	if v.Kind() == ir.ValueArg {
		return reg(v.Index())
	}
	return fn.firstValue + reg(v.Index())
}

// selectAll writes the code of each node, and of the constants that phis take.
func (fn *function) selectAll() {
	choice := fn.newPinned()
	for _, id := range fn.order {
		n := &fn.nodes[id]
		fn.node = id
		if n.start = fn.mark(); id == entryNode {
			fn.selectEntry()
		}
		if n.block != 0 {
			fn.selectBlock(n)
		} else {
			n.selector = choice
			fn.use(eventKeep, choice)
		}
		n.end = fn.mark()
	}
	for i := 1; i < len(fn.copies); i++ {
		if c := &fn.copies[i]; c.isRecomputed {
			c.constant.from = fn.mark()
			fn.push(c.value)
			c.constant.to = fn.mark()
		}
	}
}

func (fn *function) selectEntry() {
	for n, t := range fn.f.ParamTypes() {
		if t == ir.I1 && fn.extensionOf(fn.m.ParamAttrs(fn.f.Attrs, n)) != zeroExtended {
			fn.get(fn.regOf(ir.Arg(n)))
			fn.truncateBit()
			fn.set(fn.regOf(ir.Arg(n)))
		}
	}
	if fn.isBounced != 0 {
		fn.enterFromTrampoline()
	}
}

func (fn *function) selectBlock(n *node) {
	f := fn.f
	for i := f.First(n.block); i != 0; i = f.Next(i) {
		fn.at = i
		switch v := &fn.values[i]; v.class {
		case classPhi:
			r := &fn.regs[fn.regOf(i.Value())]
			r.typ, r.def, v.state = fn.valueType(f.Info(i).Type), n.start, stateDone
		case classPure, classLoad:
			fn.postpone(i)
		case classEffect:
			fn.perform(i)
		case classTailCall:
			fn.tailCall(i)
			fn.pending, fn.loads = fn.pending[:0], fn.loads[:0]
			return
		}
	}
	fn.selectExit(n, f.Last(n.block))
}

// selectExit leaves on the stack, or in the selector, what the encoder needs to leave a node.
func (fn *function) selectExit(n *node, last ir.Inst) {
	switch n.exit {
	case exitNone:
		fn.op(wasmbin.Unreachable)
	case exitReturn:
		fn.ret(last)
	case exitBranch:
		fn.pushCondition(fn.f.Operand(last, 0), n.negated != n.usesIf)
	case exitSwitch:
		v := fn.f.Operand(last, 0)
		fn.pushExtended(v, zeroExtended)
		n.selector = fn.pop(fn.valueType(fn.f.TypeOf(v)))
	}
	fn.finishBlock()
	if n.exit == exitSwitch {
		fn.use(eventKeep, n.selector)
	}
	for _, e := range fn.leaving(n) {
		for id := e.copies; id != 0; id = fn.copies[id].next {
			if c := &fn.copies[id]; !c.isRecomputed {
				fn.use(eventKeep, c.source)
			}
		}
	}
}
