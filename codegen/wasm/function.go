package wasm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	link "github.com/tenon/tenon/linker/wasm"
)

// A function is the legal function that is being compiled. Its methods read only the IR.
type function struct {
	*compiler
	f         *ir.Function
	legalizer *legalize.Legalizer
	// at is the instruction that an error is about.
	at ir.Inst
}

// A worker has the steps of compiling, for one core. Each keeps its tables for the next function.
type worker struct {
	function
	loops     loopFinder
	values    surveyor
	scopes    scopePlan
	stack     operandStack
	blocks    blockWriter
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
	fn, values, stack := &w.function, &w.values, &w.stack
	if fn.compiler == nil {
		fn.compiler, fn.legalizer = c, legalize.New(c.m, &c.rules)
		values.function, stack.surveyor = fn, values
		w.blocks = blockWriter{stack, caller{operandStack: stack}}
		w.encoder.operandStack, w.encoder.plan = stack, &w.scopes
	}
	defer fn.catch(&b.err, f)
	fn.at = 0
	if fn.f, b.err = fn.legalizer.Function(f); b.err != nil {
		return b
	}
	values.graph.build(fn.f)
	w.loops.arrange(fn.f, &values.graph)
	values.survey()
	w.scopes.plan(&values.graph)
	stack.start()
	w.blocks.selectAll()
	stack.frame.finish(stack.regs)
	fn.at = 0
	params := len(values.signature.Params)
	locals := w.allocator.allocate(&values.graph, &stack.code, params, values.copies)
	if params > mostParams || params+len(locals) > mostLocals {
		panic(failure(fmt.Sprintf("it needs %d parameters and %d locals, and WebAssembly allows %d and %d", params, len(locals), mostParams, mostLocals)))
	}
	w.encoder.encode(locals)
	if len(w.encoder.out) > largestBody {
		panic(failure(fmt.Sprintf("its code takes %d bytes, and WebAssembly allows a function %d", len(w.encoder.out), largestBody)))
	}
	chunk := link.Chunk{Bytes: slices.Clone(w.encoder.out), Relocs: slices.Clone(w.encoder.outRelocs)}
	return body{Function: link.Function{Chunk: chunk, Type: values.signature}, extras: stack.extras}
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
