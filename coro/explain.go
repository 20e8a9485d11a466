package coro

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
)

// ExplainOptions choose what Explain describes.
type ExplainOptions struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Function, if set, is the IR name of the only coroutine to describe.
	Function string
	// Elide describes the frames of coro-split<elide>.
	Elide bool
}

// Explain returns the frames that coro-split would give the unsplit coroutines of a valid module,
// in the module's order. It changes nothing.
func Explain(m *ir.Module, options ExplainOptions) ([]Frame, error) {
	frames, lines := []Frame{}, sync.OnceValue(m.Source.Lines)
	explain := func(ctx *pass.Context) error {
		found, err := eachPlan(ctx, planOptions{share: true, elide: options.Elide}, options.Function, func(_ *pass.Unit, p *plan) []Frame {
			if p.begin == 0 || options.Function != "" && p.f.Name() != options.Function {
				return nil
			}
			return []Frame{(&explainer{p, lines(), text.NewPrinter(m)}).frame()}
		})
		frames = append(frames, slices.Concat(found...)...)
		return err
	}
	steps := pass.Pipeline{{Pass: pass.Pass{Name: "explain frames", Run: explain, ReportsChanges: true}}}
	_, err := steps.Run(m, pass.Options{Jobs: options.Jobs})
	return frames, err
}

type explainer struct {
	*plan
	lines   *diag.Lines
	printer *text.Printer
}

// fieldsByOffset puts the larger of two fields at one offset first.
func fieldsByOffset(all []field) []*field {
	fields := make([]*field, len(all))
	for n := range fields {
		fields[n] = &all[n]
	}
	slices.SortStableFunc(fields, func(a, b *field) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Size, a.Size)) })
	return fields
}

func (e *explainer) frame() Frame {
	f := e.f
	frame := Frame{
		Function: f.Name(), ABI: e.abi, Size: e.size, Align: e.align, Suspends: []Suspend{}, Fields: []Field{}, Widest: -1,
		Unoptimized: e.isUnoptimized(), Location: e.m.SourcePosition(f.Subprogram()), Line: e.line(0),
	}
	for n, site := range e.sites[:e.suspendCount()] {
		frame.Suspends = append(frame.Suspends, Suspend{Index: n, Final: site.final, Location: e.location(site.suspend), Line: e.line(site.suspend)})
	}
	// Fields come by offset, so the bytes covered once and twice are each one growing prefix.
	var covered, end, sharedEnd uint64
	fields := fieldsByOffset(e.fields)
	for _, field := range fields {
		described := e.field(field)
		frame.Fields = append(frame.Fields, described)
		for _, n := range described.LiveAcross {
			frame.Suspends[n].LiveBytes += field.Size
		}
		from, to := field.Offset, field.Offset+field.Size
		if start, stop := max(from, sharedEnd), min(to, end); start < stop {
			frame.Shared, sharedEnd = frame.Shared+stop-start, stop
		}
		if to > end {
			covered, end = covered+to-max(from, end), to
		}
	}
	frame.Padding = e.size - covered
	for n, suspend := range frame.Suspends {
		if n == 0 || suspend.LiveBytes > frame.Suspends[frame.Widest].LiveBytes {
			frame.Widest = n
		}
	}
	e.explainConflicts(frame.Fields, fields)
	frame.Advice = adviser{e, frame.Fields, fields}.advice()
	return frame
}

// isUnoptimized goes by what any optimiser would have done: promote the variables that are only loaded and stored.
func (e *explainer) isUnoptimized() bool {
	for i := range e.original.Insts(e.original.Entry()) {
		if e.original.Op(i) == ir.OpAlloca && i.Value() != e.promise && e.original.HasUses(i.Value()) && isPlainVariable(e.original, i) {
			return true
		}
	}
	return e.f.HasAttr(ir.AttrOptNone)
}

func isPlainVariable(f *ir.Function, alloca ir.Inst) bool {
	for use := range f.Uses(alloca.Value()) {
		op := f.Op(use.User)
		marked, _ := f.LifetimeMarker(use.User)
		if marked == 0 && (op != ir.OpLoad && (op != ir.OpStore || use.Operand == 0) || f.Info(use.User).Flags&ir.Volatile != 0) {
			return false
		}
	}
	return true
}

// line returns an instruction's line in the IR, or for 0 the function's.
func (e *explainer) line(i ir.Inst) int {
	if i == 0 {
		return e.lines.Position(e.f.Global.Offset()).Line
	}
	return e.lines.Position(e.f.Offset(i)).Line
}

// location returns an instruction's place in the coroutine's own source, whatever was inlined there.
func (e *explainer) location(i ir.Inst) diag.Position {
	return e.m.SourcePosition(e.m.OutermostLocation(e.f.Info(i).Loc))
}

func (e *explainer) field(field *field) Field {
	described := Field{
		Kind: field.kind, Type: e.printer.Type(e.typeOf(field)), Offset: field.Offset, Size: field.Size, Align: field.Align,
		Realigned: field.realignTo != 0, Shared: field.shared, LiveAcross: e.liveAcross(field), UseLines: []int{},
	}
	described.Reason = e.reason(field, described.LiveAcross)
	switch field.kind {
	case HeaderField:
		described.Name = [...]string{"resume", "destroy"}[field.Offset/field.Size]
		return described
	case IndexField:
		described.Name = "index"
		return described
	}
	def := field.value.Inst()
	described.Name, described.Line, described.Location = e.spell(e.printer, field.value), e.line(def), e.location(def)
	users := slices.Clone(field.readers)
	if field.object != nil {
		for _, use := range field.object.uses {
			users = append(users, use.User)
		}
	}
	slices.SortFunc(users, func(a, b ir.Inst) int { return cmp.Compare(e.timeline.points[a], e.timeline.points[b]) })
	for _, i := range users {
		if described.Location.Line == 0 {
			described.Location = e.location(i)
		}
		if line := e.line(i); line != 0 {
			described.UseLines = append(described.UseLines, line)
		}
	}
	slices.Sort(described.UseLines)
	described.UseLines = slices.Compact(described.UseLines)
	if field.kind == PromiseField {
		described.Name = "promise"
	}
	if variable := variableOf(e.plan, field); variable != 0 {
		if field.kind != PromiseField {
			described.Name = cmp.Or(e.m.StringField(variable, ir.FieldName), described.Name)
		}
		described.Type = cmp.Or(sourceTypeName(e.m, e.m.Field(variable, ir.FieldType), 0), described.Type)
		if position := e.m.SourcePosition(variable); position.Line != 0 {
			described.Location = position
		}
	}
	return described
}

func (e *explainer) liveAcross(field *field) []int {
	sites := []int{}
	if field.Live == nil {
		for n := range e.suspendCount() {
			sites = append(sites, n)
		}
	}
	for _, r := range field.Live {
		for _, entry := range e.timeline.entriesIn(r) {
			if !e.sites[entry.site].unwound {
				sites = append(sites, entry.site)
			}
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

// sourceTypeName spells a type of the debug info roughly as C would, or returns "".
func sourceTypeName(m *ir.Module, t ir.MD, depth int) string {
	const tagReference, tagConst, tagVolatile, tagRValueReference, maxDepth = 0x10, 0x26, 0x35, 0x42, 8
	if name := m.StringField(t, ir.FieldName); name != "" || t == 0 || depth == maxDepth {
		return name
	}
	base := cmp.Or(sourceTypeName(m, m.Field(t, ir.FieldBaseType), depth+1), "void")
	switch m.NumberField(t, ir.FieldTag) {
	case ir.TagPointerType:
		return base + "*"
	case tagReference:
		return base + "&"
	case tagRValueReference:
		return base + "&&"
	case tagConst:
		return "const " + base
	case tagVolatile:
		return "volatile " + base
	case ir.TagArrayType:
		var bounds strings.Builder
		for _, subrange := range m.NodeOperands(m.Field(t, ir.FieldElements)) {
			bounds.WriteString("[" + number(m.NumberField(subrange, ir.FieldCount)) + "]")
		}
		return base + bounds.String()
	}
	return ""
}
