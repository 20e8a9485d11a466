package extract

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// A rewriter carries out one plan: it fills the new function with copies, and then puts a call in place of the originals.
type rewriter struct {
	planner
	callee    *ir.Function
	call      ir.Inst
	stubs     []ir.Block // in the callee, beside Exits
	loc       ir.MD      // of the call
	lastLocs  []ir.MD    // beside Exits
	outerLoop ir.MD      // the metadata of a loop around the region, whose latch is inside
	lost      []ir.Inst  // copied debug records that have lost a value

	inputs, outputs []location // beside Inputs and Outputs
	params          []ir.Type
	results         []ir.Type
	fields          []ir.Type
	structType      ir.Type
	structArg       ir.Value
	listArg         ir.Value // the va_list that the caller starts
}

// A location says how one value is passed between caller and callee, and its position among those passed that way.
type location struct {
	way   way
	index int
}

type way uint8

const (
	asParam way = iota // for an output, the parameter points to its slot
	asField
	asResult
	asException
)

// Extract moves a region into a new internal function, which it returns, and leaves a call in the
// region's header. The error is a *Refusal, and the module is then unchanged.
//
// Regions that were apart stay apart, and keep their blocks, so they can be chosen first and
// extracted one by one. If an unreachable block refers to the region, all unreachable blocks are erased.
func (x *Extractor) Extract(blocks []ir.Block, options Options) (*ir.Function, error) {
	r, refusal := x.extract(blocks, options)
	if refusal != nil {
		return nil, refusal
	}
	return r.callee, nil
}

func (x *Extractor) extract(blocks []ir.Block, options Options) (*rewriter, *Refusal) {
	plan := x.Plan(blocks, options)
	if plan.Refusal != nil {
		return nil, plan.Refusal
	}
	if x.names == nil {
		x.runs, x.attrs, x.names = countRuns(x.cfg), inheritedAttrs(x.f), map[string]int{}
	}
	if !options.noInline {
		x.facts() // while all declarations of alias scopes are still there
	}
	if plan.usedByUnreachable {
		transform.RemoveUnreachableBlocks(x.f)
		return x.extract(blocks, options)
	}
	r := &rewriter{planner: planner{Extractor: x, Plan: plan, header: plan.Blocks[0]}}
	r.loc = r.callLocation()
	r.noteExits()
	r.layOutInterface()
	r.declare()
	ends := r.dropHints()
	r.fillCallee()
	joinComdat(x.f, r.callee)
	if !options.noInline && len(x.facts().scopeLists) > 0 {
		declareAliasScopes(r.callee, x.facts().scopeLists)
	}
	r.replaceWithCall(ends, r.followProfile())
	return r, nil
}

// noteExits keeps what the caller needs of the branches that leave the region.
func (r *rewriter) noteExits() {
	f := r.f
	for _, exit := range r.Exits {
		last := f.Last(exit.from[0])
		r.lastLocs = append(r.lastLocs, f.Info(last).Loc)
		if !slices.ContainsFunc(f.Operands(last), func(v ir.Value) bool { return v.Block() != 0 && r.inside(v.Block()) }) {
			r.outerLoop = cmp.Or(r.outerLoop, f.Attached(last, ir.AttachLoop))
		}
	}
}

func (r *rewriter) fitsStruct(v ir.Value, t ir.Type) bool {
	layout := r.f.Module.Layout()
	return r.options.AggregateArgs && layout.IsSized(t) && !layout.HasScalableSize(t) &&
		!isSwiftError(r.f, v) && !slices.Contains(r.options.Exclude, v)
}

// fieldAlign returns the alignment to claim for a field of the struct: 0 for its type's own, or 1 if
// its offset depends on a data layout that the module leaves open.
func (r *rewriter) fieldAlign() uint64 {
	if layout := r.f.Module.Layout(); !layout.IsKnown() && !layout.IsCertain(r.structType) {
		return 1
	}
	return 0
}

func (r *rewriter) layOutInterface() {
	m := r.f.Module
	slotPointer := m.PointerType(m.Layout().AllocaAddrSpace)
	add := func(list *[]ir.Type, w way, t ir.Type) location {
		*list = append(*list, t)
		return location{w, len(*list) - 1}
	}
	for _, v := range r.Inputs {
		if t := r.f.TypeOf(v); r.fitsStruct(v, t) {
			r.inputs = append(r.inputs, add(&r.fields, asField, t))
		} else {
			r.inputs = append(r.inputs, add(&r.params, asParam, t))
		}
	}
	if len(r.returning()) == 2 {
		r.results = append(r.results, ir.I1)
	} else if len(r.returning()) > 2 {
		r.results = append(r.results, ir.I32)
	}
	for _, out := range r.Outputs {
		switch {
		case out.Thrown:
			r.outputs = append(r.outputs, location{way: asException})
		case out.InRegister:
			r.outputs = append(r.outputs, add(&r.results, asResult, out.Type))
		case r.fitsStruct(out.Value, out.Type):
			r.outputs = append(r.outputs, add(&r.fields, asField, out.Type))
		default:
			r.outputs = append(r.outputs, add(&r.params, asParam, slotPointer))
		}
	}
	if r.vaStart != 0 {
		r.listArg = ir.Arg(add(&r.params, asParam, r.f.TypeOf(r.f.Args(r.vaStart)[0])).index)
	}
	if len(r.fields) > 0 {
		if r.options.StructInAddrSpaceZero {
			slotPointer = ir.Ptr
		}
		r.structType, r.structArg = m.StructType(false, r.fields...), ir.Arg(add(&r.params, asParam, slotPointer).index)
	}
}

func (r *rewriter) declare() {
	f, m := r.f, r.f.Module
	result := ir.Void
	if len(r.results) == 1 {
		result = r.results[0]
	} else if len(r.results) > 1 {
		result = m.StructType(false, r.results...)
	}
	suffix := cmp.Or(r.options.Suffix, f.NameOf(r.header.Value()), "extracted")
	if r.names[suffix]++; r.names[suffix] > 1 {
		suffix += "." + strconv.Itoa(r.names[suffix])
	}
	g := f.AddFunction(f.Name()+"."+suffix, m.FunctionType(result, r.params, false))
	g.Linkage, g.Section, g.Partition, g.GC, g.Personality = ir.Internal, f.Section, f.Partition, f.GC, f.Personality
	g.Attrs = m.AttrList(r.attrs, 0)
	if len(r.returning()) == 0 {
		addFunctionAttrs(g, ir.AttrNoReturn)
	}
	for n, v := range r.Inputs {
		if isSwiftError(f, v) {
			g.Attrs = m.WithParamAttrs(g.Attrs, r.inputs[n].index, m.AddFlagAttrs(0, ir.AttrSwiftError))
		}
	}
	if len(r.returning()) < len(r.Exits) {
		g.Attrs = m.WithFunctionAttrs(g.Attrs, m.RemoveAttrs(m.FunctionAttrs(g.Attrs), ir.AttrNoUnwind))
	}
	r.callee = g
}

// A marker is a copy of an erased lifetime marker, to be inserted again after the call.
type marker struct {
	info     ir.Info
	operands []ir.Value
}

// dropHints erases the assumptions and lifetime markers that cannot move to the new function. It returns the ends that follow the call.
func (r *rewriter) dropHints() (ends []marker) {
	f := r.f
	for _, i := range r.assumptions {
		f.Erase(i)
	}
	for _, object := range r.unmarked {
		r.dropMarkers(object)
	}
	for _, end := range r.ended {
		if f.Op(end) != ir.OpNone {
			ends = append(ends, marker{*f.Info(end), slices.Clone(f.Operands(end))})
		}
	}
	for _, b := range r.Blocks {
		for i := range f.Insts(b) {
			if id := f.CalledIntrinsic(i); isHint(id) && (id == ir.IntrAssume || !r.isCalleeAlloca(markedObject(f, i))) {
				f.Erase(i)
			}
		}
	}
	return ends
}

// isCalleeAlloca reports whether a value is an alloca of the new function.
func (r *rewriter) isCalleeAlloca(v ir.Value) bool {
	i := v.Inst()
	return r.f.Op(i) == ir.OpAlloca && (r.moves(i) || r.insts[i].moved == r.stamp)
}

// name gives a new value the name of another with a suffix, if that has a name.
func name(to *ir.Function, v ir.Value, from *ir.Function, original ir.Value, suffix string) ir.Value {
	if base := from.NameOf(original); base != "" {
		to.SetName(v, base+suffix)
	}
	return v
}

// Carve splits off the landing pads and invokes that a cold region of a [Survey] leaves behind, and
// returns the blocks to extract. It must come before the first call of Extract.
func (x *Extractor) Carve(r Region) []ir.Block {
	c, blocks := carving{Extractor: x}, make([]ir.Block, len(r.cuts))
	for n, cut := range r.cuts {
		blocks[n] = c.part(cut)
	}
	x.recomputeGraph()
	return blocks
}
