package wasm

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/wasmbin"
)

// A blockWriter writes the instructions of each block that have effects, in their order, and its exit.
// Each pushes its operands, which is what writes the code of all other instructions.
type blockWriter struct {
	*operandStack
	calls caller
}

// selectAll writes the code of each node, and of the constants that phis take.
func (w *blockWriter) selectAll() {
	choice := w.newPinned()
	for _, id := range w.order {
		n := &w.nodes[id]
		w.node = id
		if n.start = w.mark(); id == entryNode {
			w.selectEntry()
		}
		if n.block != 0 {
			w.selectBlock(n)
		} else {
			n.selector = choice
			w.use(eventKeep, choice)
		}
		n.end = w.mark()
	}
	for i := 1; i < len(w.copies); i++ {
		if c := &w.copies[i]; c.isRecomputed {
			c.constant.from = w.mark()
			w.push(c.value)
			c.constant.to = w.mark()
		}
	}
}

func (w *blockWriter) selectEntry() {
	for n, t := range w.f.ParamTypes() {
		if t == ir.I1 && w.extensionOf(w.m.ParamAttrs(w.f.Attrs, n)) != zeroExtended {
			w.get(w.regOf(ir.Arg(n)))
			w.truncateBit()
			w.set(w.regOf(ir.Arg(n)))
		}
	}
	if w.hasTailCall && !w.features.Has(target.TailCall) {
		w.calls.enterFromTrampoline()
	}
}

func (w *blockWriter) selectBlock(n *node) {
	f := w.f
	for i := f.First(n.block); i != 0; i = f.Next(i) {
		w.at = i
		switch v := &w.values[i]; v.class {
		case classPhi:
			r := &w.regs[w.regOf(i.Value())]
			r.typ, r.def, v.state = w.valueType(f.Info(i).Type), n.start, stateDone
		case classPure, classLoad:
			w.postpone(i)
		case classEffect:
			w.perform(i)
		case classTailCall:
			w.calls.tailCall(i)
			w.pending, w.loads = w.pending[:0], w.loads[:0]
			return
		}
	}
	w.selectExit(n, f.Last(n.block))
}

// selectExit leaves on the stack, or in the selector, what the encoder needs to leave a node.
func (w *blockWriter) selectExit(n *node, last ir.Inst) {
	switch n.exit {
	case exitNone:
		w.op(wasmbin.Unreachable)
	case exitReturn:
		w.ret(last)
	case exitBranch:
		w.pushCondition(w.f.Operand(last, 0), n.negated != n.usesIf)
	case exitSwitch:
		v := w.f.Operand(last, 0)
		w.pushExtended(v, zeroExtended)
		n.selector = w.pop(w.valueType(w.f.TypeOf(v)))
	}
	w.finishBlock()
	if n.exit == exitSwitch {
		w.use(eventKeep, n.selector)
	}
	for _, e := range w.leaving(n) {
		for id := e.copies; id != 0; id = w.copies[id].next {
			if c := &w.copies[id]; !c.isRecomputed {
				w.use(eventKeep, c.source)
			}
		}
	}
}

// perform writes an instruction that has an effect.
func (w *blockWriter) perform(i ir.Inst) {
	info := w.f.Info(i)
	switch info.Op {
	case ir.OpStore:
		w.store(i)
	case ir.OpLoad:
		w.compute(i)
	case ir.OpAlloca:
		w.dynamicAlloca(i)
	case ir.OpAtomicRMW:
		w.readModifyWrite(i)
	case ir.OpCmpXchg:
		w.compareExchange(i)
	default:
		if id := w.f.CalledIntrinsic(i); id != ir.NotIntrinsic {
			w.machineIntrinsic(id, w.f.Args(i))
		} else {
			w.calls.call(i)
		}
	}
	if info.Type == ir.I1 && !w.givesBit(i) {
		w.truncateBit()
	}
	if info.Type != ir.Void && !w.m.IsAggregate(info.Type) {
		w.set(w.resultOf(i))
	}
}

func (w *blockWriter) ret(i ir.Inst) {
	for _, v := range w.f.Operands(i) {
		w.pushExtended(v, max(zeroExtended, w.extensionOf(w.m.ResultAttrs(w.f.Attrs))))
	}
	w.event(eventEpilogue, 0)
}
