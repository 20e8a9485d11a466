package wasm

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

type switchCase struct {
	value int64
	label int32
}

const (
	// A br_table is used for at least this many cases, if they fill a tenth of it. Engines take 65,520 entries.
	fewestInTable = 3
	sparsestTable = 10
	largestTable  = 65_000
)

// writeSwitch ends a node that has a switch or an indirectbr, or is a dispatcher.
func (e *encoder) writeSwitch(n *node) {
	// An edge with copies goes by a block of its own, after whose end they come.
	edges, base := e.leaving(n), e.height
	labels := e.edgeTo
	for i := range edges {
		if labels[edges[i].target] = e.labelOf(&edges[i]); e.hasCopies(&edges[i]) {
			labels[edges[i].target] = e.open(wasmbin.Block)
		}
	}
	fallback := labels[edges[0].target]
	e.cases = e.cases[:0]
	add := func(value int64, target int32) {
		if labels[target] != fallback {
			e.cases = append(e.cases, switchCase{value, labels[target]})
		}
	}
	if last := e.f.Last(n.block); e.f.Op(last) == ir.OpSwitch {
		for operands := e.f.Operands(last)[2:]; len(operands) > 0; operands = operands[2:] {
			add(e.intValue(operands[0]), e.nodeOf[operands[1].Block()])
		}
	} else {
		for i, edge := range edges {
			if n.block == 0 {
				add(int64(i), edge.target)
			} else {
				add(int64(e.nodes[edge.target].block), edge.target) // the address of a block is its handle
			}
		}
	}
	slices.SortFunc(e.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	e.search(n.selector, e.cases, fallback)
	for i := len(edges) - 1; e.height > base; i-- {
		if e.hasCopies(&edges[i]) {
			e.close()
			e.writeCopies(&edges[i])
			e.branch(wasmbin.Br, e.labelOf(&edges[i]))
		}
	}
}

// search branches to the label of a sorted case, by halves until the cases are few or dense.
func (e *encoder) search(selector reg, cases []switchCase, fallback int32) {
	typ := e.regs[selector].typ
	test := func(op byte, value int64) {
		e.writeGet(selector)
		e.writeConst(typ, value)
		e.write(wide(op, typ))
	}
	if len(cases) < fewestInTable {
		for _, c := range cases {
			test(wasmbin.I32Eq, c.value)
			e.branch(wasmbin.BrIf, c.label)
		}
		e.branch(wasmbin.Br, fallback)
		return
	}
	low := cases[0].value
	if size := uint64(cases[len(cases)-1].value - low); size < uint64(min(sparsestTable*len(cases), largestTable)) {
		if low > 0 && low <= 3 {
			low = 0 // the entries are shorter than a subtraction
		}
		e.table(selector, cases, low, fallback)
		return
	}
	// Split at the widest gap near the middle, which keeps dense runs whole.
	gap := func(i int) uint64 { return uint64(cases[i].value - cases[i-1].value) }
	split := len(cases) / 2
	for i := max(1, len(cases)/8); i < len(cases)-len(cases)/8; i++ {
		if gap(i) > gap(split) {
			split = i
		}
	}
	test(wasmbin.I32LtS, cases[split].value)
	e.open(wasmbin.If)
	e.search(selector, cases[:split], fallback)
	e.close()
	e.search(selector, cases[split:], fallback)
}

func (e *encoder) table(selector reg, cases []switchCase, low int64, fallback int32) {
	typ, size := e.regs[selector].typ, cases[len(cases)-1].value-low+1
	index := func() {
		if e.writeGet(selector); low != 0 {
			e.writeConst(typ, low)
			e.write(wide(wasmbin.I32Sub, typ))
		}
	}
	if index(); typ == wasmbin.I64 {
		e.writeConst(typ, size)
		e.write(wasmbin.I64GeU)
		e.branch(wasmbin.BrIf, fallback)
		index()
		e.write(wasmbin.I32WrapI64)
	}
	e.out = wasmbin.AppendUint(append(e.out, wasmbin.BrTable), uint64(size))
	for i := range size + 1 {
		label := fallback
		if len(cases) > 0 && cases[0].value == low+i {
			label, cases = cases[0].label, cases[1:]
		}
		e.out = wasmbin.AppendUint(e.out, e.height-label)
	}
}
