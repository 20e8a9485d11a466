package extract

import (
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// An Extractor plans and extracts any number of regions of one function, which must verify.
// While it is in use, nothing else may change the function. It is safe under ir.Module.EachFunction.
//
// What it knows of the function stays true as regions go, because a region's header stays
// behind, to hold the call, and stands for the region in the graph.
type Extractor struct {
	f   *ir.Function
	cfg *analysis.CFG // as it was at first

	// Worked out when first needed.
	numbers     *numbering
	body        *bodyFacts
	cyclic      []bool
	afterPad    []bool
	funclets    []ir.Inst
	selectors   *selectorGroups
	addressFree map[ir.Value]bool

	// Worked out before the first extraction.
	runs  []float64  // how often a profile saw each block run, or nil
	attrs ir.AttrSet // what new functions inherit
	names map[string]int

	*tables
}

// tables are scratch space that can serve one function after another. An entry counts if it holds
// the stamp of the region, or the number of the walk, at hand.
type tables struct {
	stamp, walks uint32
	blocks       []blockNote
	insts        []instNote
	args         []uint32
	globals      map[ir.Value]uint32
	places       []int32
	entries      []ir.Use
	entriesStamp uint32
	walker       analysis.PointerWalker
	copier       transform.Copier
	calleeCFG    analysis.CFG
	calleeDom    analysis.DomTree
}

type blockNote struct {
	region, exitOf uint32
	exit           int32 // one more than the position in Exits
	leaves         bool  // an edge or a return leaves the region here
	walk           uint32
}

type instNote struct {
	input, handedOn, examined, moved uint32
	position                         int32 // in the region
}

// New returns an extractor for a function that has a body.
func New(f *ir.Function) *Extractor { return newExtractor(analysis.NewCFG(f), new(tables)) }

func newExtractor(cfg *analysis.CFG, t *tables) *Extractor {
	t.places = t.places[:0]
	return &Extractor{f: cfg.F, cfg: cfg, tables: t}
}

func (x *Extractor) beginRegion() {
	x.stamp++
	x.blocks, x.insts = extend(x.blocks, x.f.NumBlocks()), extend(x.insts, x.f.NumInsts())
	if x.args = extend(x.args, x.f.NumParams()); x.globals == nil {
		x.globals = map[ir.Value]uint32{}
	}
}

// extend pads a table with zeros to n elements. It doubles, as append does only for short ones.
func extend[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(make([]T, 0, max(n+n/4, 2*cap(s))), s...)
	}
	return append(s, make([]T, max(n-len(s), 0))...)
}

func (x *Extractor) inputStamp(v ir.Value) *uint32 {
	if v.Kind() == ir.ValueArg {
		return &x.args[v.Index()]
	}
	return &x.insts[v.Index()].input
}

func (x *Extractor) isNew(b ir.Block) bool { return int(b) >= x.cfg.NumBlocks() }

func (x *Extractor) reachable(b ir.Block) bool {
	return x.f.IsLive(b) && (x.isNew(b) || x.cfg.Reachable(b))
}

// placeOf orders blocks as the function does. Those that extraction has added come last.
func (x *Extractor) placeOf(b ir.Block) int {
	if len(x.places) == 0 {
		x.places = extend(x.places, x.f.NumBlocks())
		var place int32
		for b := range x.f.Blocks() {
			x.places[b] = place
			place++
		}
	}
	if int(b) >= len(x.places) {
		return int(b)
	}
	return int(x.places[b])
}

// onCycle reports whether a block may run twice in one call of the function.
func (x *Extractor) onCycle(b ir.Block) bool {
	if x.cyclic == nil {
		x.cyclic = x.cfg.OnCycles()
	}
	return x.isNew(b) || x.cyclic[b] || x.facts().returnsTwice
}

// A numbering holds the numbers that a function's text gives its unnamed values.
type numbering struct {
	ir.Numbers
	insts, blocks int
}

func (x *Extractor) number() {
	if x.numbers == nil {
		x.numbers = &numbering{insts: x.f.NumInsts(), blocks: x.f.NumBlocks()}
		x.numbers.Compute(x.f)
	}
}

// Label returns the name or number of an argument, instruction or block, without "%".
// Numbers are those of the function when the first was asked for.
func (x *Extractor) Label(v ir.Value) string {
	if name := x.f.NameOf(v); name != "" {
		return name
	}
	x.number()
	if int(v.Inst()) >= x.numbers.insts || int(v.Block()) >= x.numbers.blocks {
		return "new"
	}
	return strconv.Itoa(x.numbers.Of(v))
}

// Spell returns a block, an input or an output as the text has it, such as "%sum" or "@table".
// A value that several returns merge into is "ret", or "resume".
func (x *Extractor) Spell(v ir.Value) string {
	if g := x.f.Module.GlobalOf(v); g != nil {
		return "@" + g.Name()
	}
	if info := x.f.Info(v.Inst()); info.Type == ir.Void {
		return info.Op.String()
	}
	return "%" + x.Label(v)
}

// bodyFacts are what one look at each instruction tells.
type bodyFacts struct {
	returnsTwice bool
	resumes      bool
	// tangled says that some lifetime marker may be about any of several allocas.
	tangled bool
	markers []ir.Inst
	varArgs []ir.Inst
}

func (x *Extractor) facts() *bodyFacts {
	if x.body != nil {
		return x.body
	}
	f := x.f
	x.body = new(bodyFacts)
	for i := range f.AllInsts() {
		switch op := f.Op(i); {
		case op == ir.OpResume:
			x.body.resumes = true
		case op == ir.OpVAArg:
			x.body.varArgs = append(x.body.varArgs, i)
		case op.IsCall():
			x.body.noteCall(f, i)
		}
	}
	return x.body
}

func (facts *bodyFacts) noteCall(f *ir.Function, call ir.Inst) {
	switch f.Intrinsic(call) {
	case "lifetime.start", "lifetime.end":
		facts.markers = append(facts.markers, call)
		base := markedObject(f, call).Inst()
		facts.tangled = facts.tangled || base != 0 && f.Op(base) != ir.OpAlloca
	case "va_start", "va_end", "va_copy":
		facts.varArgs = append(facts.varArgs, call)
	default:
		facts.returnsTwice = facts.returnsTwice || returnsTwice(f, call)
	}
}

func markedObject(f *ir.Function, marker ir.Inst) ir.Value {
	pointer, _ := f.LifetimeMarker(marker)
	base, _, _ := analysis.StripOffsets(f, pointer)
	return base
}
