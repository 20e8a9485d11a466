package text

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// finish joins the pieces, and settles what was used before its definition.
func (p *parser) finish(parsers []*parser, pieces []*piece) {
	p.finishTypes()
	named := map[string]int{}
	nextNumber := uint64(0)
	for _, piece := range pieces {
		p.load.List(piece.globals...)
		p.m.HadSummary = p.m.HadSummary || piece.summary
		for _, n := range piece.numbers {
			if n.number < nextNumber {
				p.failAt(n.offset, "this global must be numbered @%d or more", nextNumber)
			}
			nextNumber = n.number + 1
		}
		for _, list := range piece.named {
			if i, ok := named[list.Name]; ok {
				p.m.Named[i].Nodes = append(p.m.Named[i].Nodes, list.Nodes...)
			} else {
				named[list.Name], p.m.Named = len(p.m.Named), append(p.m.Named, list)
			}
		}
	}
	implicit := p.declareCalledIntrinsics(pieces)
	p.checkGlobalsDefined()
	p.finishComdats(pieces)
	p.finishNodes(parsers)
	p.finishBlockAddresses(pieces)
	p.checkGroups(pieces)
	par.For(len(parsers), len(pieces), func(worker, i int) { parsers[worker].applyGroups(pieces[i]) })
	for _, other := range parsers {
		p.evidence.merge(other.evidence)
	}
	if p.evidence.debugRecords && p.evidence.debugIntrinsics {
		p.failAt(p.evidence.lastDebugRecord, "a module cannot have both debug records and calls of llvm.dbg intrinsics")
	}
	// Full LTO writes a summary too, and says so with this flag.
	if thin := p.m.ModuleFlag("ThinLTO"); thin != 0 && p.m.IsZero(thin.Const()) {
		p.m.HadSummary = false
	}
	p.checkUseOrders(pieces)
	p.m.Dialect = p.evidence.dialect(p.m)
	p.mangleIntrinsics(implicit, len(parsers))
	if p.evidence.typedPointers {
		p.load.UpgradeTypedCalls(len(parsers))
	}
}

// failAtFirst reports the first token of the input that undefined accepts.
func (p *parser) failAtFirst(what string, undefined func() bool) {
	p.end = 0
	for p.next(); p.tok != tokEOF && !undefined(); p.next() {
	}
	p.failUndefined(p.start, what, p.src[p.start:p.end])
}

func (p *parser) failUndefined(offset int, what, spelling string) {
	panic(&syntaxError{offset: offset, message: "use of undefined " + what + " '" + shorten(spelling) + "'", missing: true})
}

func (p *parser) finishTypes() {
	for _, name := range p.types {
		if !name.defined {
			p.failAtFirstType()
		}
	}
	p.load.OrderStructs(p.structOrder)
	if t, err := p.m.CheckTypes(); err != nil {
		for _, name := range p.types {
			if name.typ == t && name.isStruct {
				p.failAt(name.offset, "this type %v", err)
			}
		}
	}
}

func (p *parser) failAtFirstType() {
	first := len(p.src)
	for _, name := range p.types {
		if !name.defined {
			first = min(first, name.offset)
		}
	}
	p.end = first
	p.next()
	p.failUndefined(first, "type", p.src[first:p.end])
}

func (p *parser) checkGlobalsDefined() {
	complete := len(p.load.Undefined()) == 0
	for _, v := range p.numberedGlobals {
		complete = complete && p.m.GlobalOf(v) != nil
	}
	if !complete {
		p.failAtFirst("global", func() bool {
			return p.tok == tokGlobal && p.text() != "" && p.m.Lookup(p.globalName().name) == nil ||
				p.tok == tokGlobalID && p.m.GlobalOf(p.numberedGlobals[p.number]) == nil
		})
	}
}

func (p *parser) finishComdats(pieces []*piece) {
	// A kind of 0 marks a comdat that has no definition yet.
	for _, piece := range pieces {
		for _, g := range piece.globals {
			if g.Comdat != nil {
				g.Comdat.Kind = 0
			}
		}
		for _, definition := range piece.comdats {
			definition.comdat.Kind = 0
		}
	}
	for _, piece := range pieces {
		for _, definition := range piece.comdats {
			if definition.comdat.Kind != 0 {
				p.failAt(definition.offset, "redefinition of comdat '$%s'", shorten(definition.comdat.Name()))
			}
			definition.comdat.Kind = definition.kind
		}
	}
	for _, piece := range pieces {
		for _, g := range piece.globals {
			if g.Comdat != nil && g.Comdat.Kind == 0 {
				p.failUndefined(g.Offset(), "comdat", "$"+g.Comdat.Name())
			}
		}
	}
}

func (p *parser) finishNodes(parsers []*parser) {
	undefined := 0
	for i := range p.definedNodes {
		for _, other := range parsers {
			undefined += bits.OnesCount32(other.usedNodes[i] &^ p.definedNodes[i].Load())
		}
	}
	for _, node := range p.sparseNodes {
		if !node.defined {
			undefined++
		}
	}
	if undefined > 0 {
		p.failAtFirst("metadata", func() bool { return p.tok == tokMetaID && p.m.NodeKind(p.node(p.number)) == ir.NotANode })
	}
}

func (p *parser) finishBlockAddresses(pieces []*piece) {
	labels := p.gappedBlocks
	for _, piece := range pieces {
		for _, use := range piece.blockUses {
			f := p.m.FunctionOf(use.key.function)
			if f == nil || f.IsDeclaration() {
				p.failAt(use.offset, "a blockaddress needs a function that is defined")
			}
			if labels[f] == nil {
				labels[f] = blockLabels(f)
			}
			b := labels[f][use.key.label]
			if b == 0 {
				p.failAt(use.offset, "the function has no block '%%%s'", shorten(strings.TrimPrefix(use.key.label, numberedPrefix)))
			}
			p.load.BindBlockAddress(p.blockAddresses[use.key], f, b)
		}
	}
}

// numberedPrefix sets a number apart from a name, which cannot hold a zero byte.
const numberedPrefix = "\x00"

func numberedKey(n uint64) string { return numberedPrefix + strconv.FormatUint(n, 10) }

func blockLabels(f *ir.Function) map[string]ir.Block {
	var numbers ir.Numbers
	numbers.Compute(f)
	labels := map[string]ir.Block{}
	for b := range f.Blocks() {
		if name := f.NameOf(b.Value()); name != "" {
			labels[name] = b
		} else {
			labels[numberedKey(uint64(numbers.Of(b.Value())))] = b
		}
	}
	return labels
}

// checkGroups lets an attribute group be undefined, as LLVM does, unless the input is a compiler's
// output that stops before its metadata: such a file has been cut short.
func (p *parser) checkGroups(pieces []*piece) {
	if len(p.m.Named) > 0 {
		return
	}
	for _, piece := range pieces {
		for _, use := range piece.groupUses {
			if _, ok := p.groups[use.group]; ok {
				continue
			}
			if strings.HasPrefix(p.src, "; ModuleID") && strings.Contains(p.src, "\n; Function Attrs:") {
				p.failAtFirst("attribute group", func() bool { return p.tok == tokGroup && p.number == uint64(use.group) })
			}
			return
		}
	}
}

func (p *parser) applyGroups(piece *piece) {
	type key struct {
		list  ir.AttrList
		group uint32
	}
	m, merged := p.m, map[key]ir.AttrList{}
	for _, use := range piece.groupUses {
		list := &use.global.Attrs
		if use.inst != 0 {
			list = &use.global.Function().Info(use.inst).Attrs
		} else if group := p.groups[use.group]; use.global.Function() != nil && m.HasAttr(group, ir.AttrAlign) {
			use.global.Align = ir.AlignOf(m.Attr(group, ir.AttrAlign).Int)
			*list = m.WithFunctionAttrs(*list, p.union(m.FunctionAttrs(*list), m.RemoveAttrs(group, ir.AttrAlign)))
			continue
		}
		with, ok := merged[key{*list, use.group}]
		if !ok {
			with = m.WithFunctionAttrs(*list, p.union(m.FunctionAttrs(*list), p.groups[use.group]))
			merged[key{*list, use.group}] = with
		}
		*list = with
	}
}

func (p *parser) union(a, b ir.AttrSet) ir.AttrSet {
	if a == 0 {
		return b
	}
	return p.m.AddAttrs(a, slices.Collect(p.m.Attrs(b))...)
}
