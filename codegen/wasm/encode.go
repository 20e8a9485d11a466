package wasm

import (
	"github.com/tenon/tenon/internal/leb"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// An encoder writes a function's body: the code of each node, with its locals filled in, and the control flow between them.
type encoder struct {
	*operandStack
	plan      *scopePlan
	work      []int32
	out       []byte
	outRelocs []link.Reloc
	// height is how many scopes are open.
	height int32
	// Where the last local.set ends and what it sets, so that a local.get just after it can make it a local.tee.
	setStart, setEnd int
	setLocal         uint32
	cases            []switchCase
}

func (e *encoder) encode(locals []local) {
	e.out, e.outRelocs, e.setEnd = e.out[:0], e.outRelocs[:0], -1
	e.declare(locals)
	e.prologue()
	for _, id := range e.order {
		n := &e.nodes[id]
		e.enter(n)
		e.copyCode(span{n.start, n.end})
		e.leave(n)
		for h := n.loop; h != 0 && e.nodes[h].loopEnd == n.position; h = e.nodes[h].outer {
			e.close()
		}
	}
	if last := &e.nodes[e.order[len(e.order)-1]]; last.exit == exitReturn {
		e.out = e.out[:len(e.out)-1]
	} else if last.loop != 0 {
		e.write(wasmbin.Unreachable)
	}
	e.write(wasmbin.End)
}

func (e *encoder) declare(locals []local) {
	runs := 0
	for i, l := range locals {
		runs += count(i == 0 || l.typ != locals[i-1].typ)
	}
	e.out = wasmbin.AppendUint(e.out, runs)
	for start, i := 0, 1; i <= len(locals); i++ {
		if i == len(locals) || locals[i].typ != locals[start].typ {
			e.out, start = append(wasmbin.AppendUint(e.out, i-start), locals[start].typ), i
		}
	}
}

func (e *encoder) write(bytes ...byte) { e.out = append(e.out, bytes...) }

func (e *encoder) writeConst(typ byte, n int64) {
	e.out = leb.AppendSigned(append(e.out, wasmbin.I32Const+byte(count(typ == wasmbin.I64))), n)
}

func (e *encoder) writeReloc(r link.Reloc) {
	r.Offset = uint32(len(e.out))
	e.outRelocs, e.out = append(e.outRelocs, r), wasmbin.AppendPadded(e.out, 0)
}

func (e *encoder) writeGet(r reg) {
	if local := e.regs[r].local; e.setEnd == len(e.out) && e.setLocal == local {
		e.out[e.setStart], e.setEnd = wasmbin.LocalTee, -1
	} else {
		e.out = wasmbin.AppendUint(append(e.out, wasmbin.LocalGet), local)
	}
}

func (e *encoder) writeSet(r reg) {
	if e.regs[r].uses == 0 {
		e.write(wasmbin.Drop)
		return
	}
	e.setStart, e.setLocal = len(e.out), e.regs[r].local
	e.out = wasmbin.AppendUint(append(e.out, wasmbin.LocalSet), e.setLocal)
	e.setEnd = len(e.out)
}

func (e *encoder) writeTee(r reg) {
	if e.regs[r].uses > 0 {
		e.out = wasmbin.AppendUint(append(e.out, wasmbin.LocalTee), e.regs[r].local)
	}
}

// copyCode writes the code between two marks.
func (e *encoder) copyCode(marks span) {
	from := e.events[marks.from].offset
	for _, event := range e.events[marks.from+1 : marks.to+1] {
		if event.offset > from {
			e.out, from = append(e.out, e.bytes[from:event.offset]...), event.offset
		}
		switch r := reg(event.operand); event.kind {
		case eventGet:
			e.writeGet(r)
		case eventSet:
			e.writeSet(r)
		case eventTee:
			e.writeTee(r)
		case eventReloc:
			e.writeReloc(e.relocs[event.operand])
		case eventEpilogue:
			e.epilogue()
		}
	}
}

// open starts a scope, and returns its height.
func (e *encoder) open(op byte) int32 {
	e.write(op, wasmbin.NoResult)
	e.height++
	return e.height
}

func (e *encoder) close() {
	e.write(wasmbin.End)
	e.height--
}

func (e *encoder) enter(n *node) {
	if n.elseEdge != 0 && e.hasCopies(&e.edges[n.elseEdge]) {
		e.write(wasmbin.Else)
		e.writeCopies(&e.edges[n.elseEdge])
	}
	if n.firstSource != 0 {
		e.close()
	}
	for id := n.opens; id != 0; id = e.plan.scopes[id].next {
		if s := e.plan.scopes[id]; s.isLoop {
			e.nodes[s.node].loopLabel = e.open(wasmbin.Loop)
		} else {
			e.nodes[s.node].label = e.open(wasmbin.Block)
		}
	}
}

func (e *encoder) leave(n *node) {
	switch n.exit {
	case exitReturn:
		e.write(wasmbin.Return)
	case exitSwitch:
		e.writeSwitch(n)
	case exitBranch:
		switch taken := &e.edges[n.first]; {
		case n.usesIf:
			e.nodes[taken.to].label = e.open(wasmbin.If)
		case e.hasCopies(taken):
			e.open(wasmbin.If)
			e.writeCopies(taken)
			e.branch(wasmbin.Br, e.labelOf(taken))
			e.close()
		default:
			e.branch(wasmbin.BrIf, e.labelOf(taken))
		}
		fallthrough
	case exitJump:
		last := &e.edges[n.last-1]
		if e.writeCopies(last); !e.fallsThrough(last) {
			e.branch(wasmbin.Br, e.labelOf(last))
		}
	}
}

func (e *encoder) labelOf(edge *edge) int32 {
	if e.isBack(edge) {
		return e.nodes[edge.to].loopLabel
	}
	return e.nodes[edge.to].label
}

func (e *encoder) branch(op byte, label int32) {
	e.out = wasmbin.AppendUint(append(e.out, op), e.height-label)
}

func (e *encoder) isNeeded(c *phiCopy) bool {
	return e.regs[c.phi].uses > 0 && (c.isRecomputed || e.regs[c.source].local != e.regs[c.phi].local)
}

func (e *encoder) hasCopies(edge *edge) bool {
	for id := edge.copies; id != 0; id = e.copies[id].next {
		if e.isNeeded(&e.copies[id]) {
			return true
		}
	}
	return edge.to != edge.target
}

// writeCopies sets an edge's phis. It reads every source before it sets any phi, as one may be the source of another.
func (e *encoder) writeCopies(edge *edge) {
	pushed := e.work[:0]
	for id := edge.copies; id != 0; id = e.copies[id].next {
		if c := &e.copies[id]; e.isNeeded(c) {
			if pushed = append(pushed, id); c.isRecomputed {
				e.copyCode(c.constant)
			} else {
				e.writeGet(c.source)
			}
		}
	}
	for i := len(pushed) - 1; i >= 0; i-- {
		e.writeSet(e.copies[pushed[i]].phi)
	}
	if e.work = pushed; edge.to != edge.target {
		e.writeConst(wasmbin.I32, int64(edge.choice))
		e.writeSet(e.nodes[edge.to].selector)
	}
}
