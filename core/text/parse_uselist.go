package text

import "github.com/tenon/tenon/core/ir"

// A useOrder is a uselistorder directive. It is checked and then dropped, as Tenon keeps no order of uses.
type useOrder struct {
	function *ir.Function // that it stands in, if any
	value    ir.Value
	label    string // for uselistorder_bb, whose value is the function
	count    int
	offset   int
}

// skipUseListOrder reads a directive, whose indexes must be a permutation.
func (p *parser) skipUseListOrder() {
	order := useOrder{function: p.locals.function, offset: p.start}
	if p.acceptWord("uselistorder_bb") {
		order.value = p.globalReference(p.m.PointerType(p.m.Layout().ProgramAddrSpace))
		if p.expect(','); p.tok != tokLocal {
			p.failExpecting("a named block")
		}
		order.label = p.name()
		p.next()
	} else {
		p.next()
		order.value, _ = p.typedValue()
	}
	p.expect(',')
	at := p.start
	p.expect('{')
	seen, largest, ordered := map[uint64]bool{}, uint64(0), true
	count := uint64(0)
	for ; p.more(count == 0, '}'); count++ {
		n := p.expectUint(1<<32 - 1)
		seen[n], largest, ordered = true, max(largest, n), ordered && n == count
	}
	if ordered || largest >= count || uint64(len(seen)) != count {
		p.failAt(at, "a use-list order must be a permutation that changes the order")
	}
	order.count = int(count)
	p.useOrders = append(p.useOrders, order)
}

// checkUseOrders sees that each directive has as many indexes as its local or global has uses.
func (p *parser) checkUseOrders(pieces []*piece) {
	var uses map[useKey]int
	labels := map[*ir.Function]map[string]ir.Block{}
	for _, piece := range pieces {
		for _, order := range piece.useOrders {
			if order.label != "" {
				f := p.m.FunctionOf(order.value)
				if f != nil && labels[f] == nil {
					labels[f] = blockLabels(f)
				}
				if labels[f][order.label] == 0 {
					p.failAt(order.offset, "uselistorder_bb needs a function and one of its blocks")
				}
				continue
			}
			// With typed pointers, the casts that have been dropped were uses.
			if p.evidence.typedPointers || !order.value.IsLocal() && p.m.GlobalOf(order.value) == nil {
				continue
			}
			if uses == nil {
				uses = countUses(p.m)
			}
			if n := uses[keyOf(order.function, order.value)]; n != order.count && n < uncounted {
				p.failAt(order.offset, "the use-list order has %d indexes, but its value has %d uses", order.count, n)
			}
		}
	}
}

type useKey struct {
	function *ir.Function // nil for a constant
	value    ir.Value
}

func keyOf(f *ir.Function, v ir.Value) useKey {
	if v.IsConst() {
		f = nil
	}
	return useKey{f, v}
}

// uncounted marks a global that another constant holds. LLVM folds and merges those, so its count may differ.
const uncounted = 1 << 30

func countUses(m *ir.Module) map[useKey]int {
	uses, seen := map[useKey]int{}, map[ir.Value]bool{}
	var markParts func(v ir.Value)
	markParts = func(v ir.Value) {
		if v.IsConst() && !seen[v] {
			seen[v] = true
			for _, part := range m.ConstOperands(v) {
				uses[keyOf(nil, part)] = uncounted
				markParts(part)
			}
		}
	}
	use := func(f *ir.Function, v ir.Value) {
		uses[keyOf(f, v)]++
		markParts(v)
	}
	for _, g := range m.Globals() {
		use(nil, g.Init)
	}
	for md := range ir.MD(m.NumNodes()) {
		for _, operand := range m.NodeOperands(md) {
			markParts(operand.Const())
		}
	}
	for _, f := range m.Functions() {
		for _, v := range [...]ir.Value{f.Personality, f.Prefix, f.Prologue} {
			use(nil, v)
		}
		for i := range f.AllInsts() {
			for n, v := range f.Operands(i) {
				info := f.Info(i)
				asMetadata := info.Op.IsDebug() || info.Op.IsCall() && n > 0 && n <= len(m.Params(info.Elem)) && m.Params(info.Elem)[n-1] == ir.Metadata
				if asMetadata {
					markParts(v)
				} else {
					use(f, v)
				}
			}
		}
	}
	return uses
}
