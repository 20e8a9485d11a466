package extract

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// An Extractor plans and extracts any number of regions of one function, which must verify.
// While it is in use, nothing else may change the function. It is safe under ir.Module.EachFunction.
//
// What it knows of the function stays true as regions go, because a region's header stays
// behind, to hold the call, and stands for the region in the graph.
type Extractor struct {
	*Labels

	f   *ir.Function
	cfg *analysis.CFG // as it was at first

	// Worked out when first needed.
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
	input, feedsExit, examined, moved uint32
	position                          int32 // in the region
}

// New returns an extractor for a function that has a body.
func New(f *ir.Function) *Extractor {
	return newExtractor(analysis.NewCFG(f), &Labels{function: f}, new(tables))
}

func newExtractor(cfg *analysis.CFG, labels *Labels, t *tables) *Extractor {
	t.places = t.places[:0]
	return &Extractor{Labels: labels, f: cfg.F, cfg: cfg, tables: t}
}

// recomputeGraph is for after blocks were split, and before any region has gone.
func (x *Extractor) recomputeGraph() {
	x.cfg.Compute(x.f)
	x.places, x.cyclic, x.afterPad, x.funclets = x.places[:0], nil, nil, nil
}

func (x *Extractor) beginRegion() {
	x.stamp++
	x.blocks, x.insts = extend(x.blocks, x.f.NumBlocks()), extend(x.insts, x.f.NumInsts())
	if x.args = extend(x.args, x.f.NumParams()); x.globals == nil {
		x.globals = map[ir.Value]uint32{}
	}
}

// extend pads a table with zeros to n elements.
func extend[T any](s []T, n int) []T {
	missing := max(n-len(s), 0)
	if missing > cap(s)-len(s) {
		s = grow.Room(s, missing+n/8) // extraction adds a little
	}
	return append(s, make([]T, missing)...)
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

// bodyFacts are what one look at each instruction tells.
type bodyFacts struct {
	returnsTwice bool
	resumes      bool
	// ambiguousMarkers says that some lifetime marker may be about any of several allocas.
	ambiguousMarkers bool
	markers          []ir.Inst
	varArgs          []ir.Inst
	pads, typeIDs    []ir.Inst // landing pads, and calls of llvm.eh.typeid.for
	// scopeLists holds, for each alias scope that the function declares, the operand of its declaration.
	scopeLists map[ir.MD]ir.Value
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
		case op == ir.OpLandingPad:
			x.body.pads = append(x.body.pads, i)
		case op == ir.OpVAArg:
			x.body.varArgs = append(x.body.varArgs, i)
		case op.IsCall():
			x.body.noteCall(f, i)
		}
	}
	return x.body
}

func (facts *bodyFacts) noteCall(f *ir.Function, call ir.Inst) {
	switch f.CalledIntrinsic(call) {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		facts.markers = append(facts.markers, call)
		base := markedObject(f, call).Inst()
		facts.ambiguousMarkers = facts.ambiguousMarkers || base != 0 && f.Op(base) != ir.OpAlloca
	case ir.IntrEhTypeidFor:
		facts.typeIDs = append(facts.typeIDs, call)
	case ir.IntrVaStart, ir.IntrVaEnd, ir.IntrVaCopy:
		facts.varArgs = append(facts.varArgs, call)
	case ir.IntrNoaliasScopeDecl:
		if facts.scopeLists == nil {
			facts.scopeLists = map[ir.MD]ir.Value{}
		}
		for _, scope := range f.Module.NodeOperands(f.Args(call)[0].MD()) {
			facts.scopeLists[scope] = f.Args(call)[0]
		}
	default:
		facts.returnsTwice = facts.returnsTwice || analysis.ReturnsTwice(f, call)
	}
}

func markedObject(f *ir.Function, marker ir.Inst) ir.Value {
	pointer, _ := f.LifetimeMarker(marker)
	base, _, _ := analysis.StripOffsets(f, pointer)
	return base
}

// visit reports whether the walk at hand meets a block for the first time.
func (x *Extractor) visit(b ir.Block) bool {
	first := x.blocks[b].walk != x.walks
	x.blocks[b].walk = x.walks
	return first
}
