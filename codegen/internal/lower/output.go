package lower

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Function is the machine code of one function, with the tables that describe it. Offsets count from its start.
type Function struct {
	Code        []byte
	Align       uint32
	Relocations []asm.Relocation
	// Addresses gives the offset of each block whose address is taken.
	Addresses map[ir.Block]int32
	// Unwind has the instructions of its FDE, and Handlers is its table of landing pads, if it has any.
	Unwind   []byte
	Handlers *unwind.Table

	// The rest is there only for a function with debug info.
	Lines     []Line // in order of offset
	Variables []Variable
	Base      Reg // of the frame
}

// A Line says that the code from an offset on comes from a debug location.
type Line struct {
	Offset   int32
	Location ir.MD
}

// A Variable is a dbg_declare.
type Variable struct {
	Node, Expression, Location ir.MD
	Offset                     int32
	// OnStack says that its address is known. The offset then counts from the base of the frame, or
	// with Incoming from the caller's stack pointer.
	OnStack, Incoming bool
}

// A recorder notes positions while code is written, and makes a Function of it.
type recorder struct {
	location ir.MD
	lines    []lineMark
	stepped  bool // the function's debug info says that it is not optimised
	sites    []siteMark
	handlers unwind.Handlers
	changes  []unwind.Change

	// The functions of one generator share large allocations.
	bytes       []byte
	relocations []asm.Relocation
	rows        []Line
}

type lineMark struct {
	at       asm.Position
	location ir.MD
}

type siteMark struct {
	start, end asm.Position
	pad        asm.Label
	action     int32
}

func (r *recorder) begin() {
	r.location, r.lines, r.sites = 0, r.lines[:0], r.sites[:0]
	r.handlers.Reset()
}

// mark notes where the code of another debug location starts. An instruction with none belongs to the one before it.
func (r *recorder) mark(c *Context, location ir.MD) {
	if location == 0 || c.F.Subprogram() == 0 {
		return
	}
	if len(r.lines) == 0 {
		// The prologue ends at the first mark. A debugger that stops there must find the parameters in their variables.
		if i := c.Insts[c.Regs.Position]; c.F.Op(i) == ir.OpStore && c.F.Operand(i, 0).Kind() == ir.ValueArg {
			return
		}
		r.stepped = c.M.NumberField(c.F.Subprogram(), ir.FieldSPFlags)&ir.SPFlagOptimized == 0
	}
	// It can stop at a line such as "break;" only if its jump is not threaded away.
	if r.stepped {
		c.Keep()
	}
	r.location, r.lines = location, append(r.lines, lineMark{c.Here(), location})
}

func (r *recorder) site(start, end asm.Position, pad asm.Label, action int32) {
	r.sites = append(r.sites, siteMark{start, end, pad, action})
}

// room makes sure that a shared slice can take n more elements, by starting another if it cannot.
func room[T any](shared []T, n, chunk int) []T {
	if shared = shared[len(shared):]; cap(shared) < n {
		return make([]T, 0, max(n, min(chunk, 8*n)))
	}
	return shared
}

func (r *recorder) finish(c *Context, frame *frameBuilder, edges *edgeWriter, out *Function) {
	f := c.F
	r.bytes, r.relocations = room(r.bytes, len(c.Code)*3/2+256, 64<<10), room(r.relocations, c.NumRelocations()+8, 2<<10)
	r.bytes, r.relocations = c.Finish(c.target, r.bytes, r.relocations, !f.HasAttr(ir.AttrOptNone))
	size := len(r.bytes)
	*out = Function{Code: r.bytes[:size:size], Relocations: slices.Clip(r.relocations), Base: c.Base}
	out.Align = uint32(max(1<<max(frame.FunctionAlign, c.Alignment()), f.Align.Bytes(), f.PrefAlign.Bytes()))
	for b := range f.Blocks() {
		if f.HasAddress(b) {
			if out.Addresses == nil {
				out.Addresses = map[ir.Block]int32{}
			}
			out.Addresses[b] = c.OffsetOf(edges.addressOf(b))
		}
	}

	r.changes = r.changes[:0]
	for _, e := range frame.exits {
		r.changes = append(r.changes, unwind.Change{Start: c.OffsetOf(e.room), End: c.End(e.after)})
	}
	for _, p := range frame.pops {
		if !c.HasFramePointer {
			r.changes = append(r.changes, unwind.Change{Start: c.Offset(p.start), End: c.Offset(p.end), Popped: p.bytes})
		}
	}
	slices.SortFunc(r.changes, func(a, b unwind.Change) int { return cmp.Compare(a.Start, b.Start) })
	r.bytes = frame.Unwind.AppendInstructions(r.bytes, &frame.prologue, &frame.epilogue, r.changes)
	out.Unwind = slices.Clip(r.bytes[size:])

	if len(r.sites) > 0 {
		sites := make([]unwind.Site, len(r.sites))
		for n, s := range r.sites {
			sites[n] = unwind.Site{Start: c.Offset(s.start), End: c.Offset(s.end), Pad: c.OffsetOf(s.pad), Action: s.action}
		}
		out.Handlers = r.handlers.Table(sites, int32(size))
	}
	if f.Subprogram() != 0 {
		r.describe(c, out)
	}
}

func (r *recorder) describe(c *Context, out *Function) {
	r.rows = room(r.rows, len(r.lines), 8<<10)
	for _, l := range r.lines {
		offset := c.Offset(l.at)
		if n := len(r.rows); n > 0 && r.rows[n-1].Offset == offset {
			r.rows[n-1].Location = l.location
		} else if offset >= 0 && int(offset) < len(out.Code) {
			r.rows = append(r.rows, Line{offset, l.location})
		}
	}
	if order := func(a, b Line) int { return cmp.Compare(a.Offset, b.Offset) }; !slices.IsSortedFunc(r.rows, order) {
		slices.SortStableFunc(r.rows, order)
	}
	out.Lines = slices.Clip(r.rows)
	f := c.F
	out.Variables = grow.Room(out.Variables, len(c.Declares))
	for _, i := range slices.Backward(c.Declares) {
		v := Variable{Node: f.Operand(i, ir.DbgVariable).MD(), Expression: f.Operand(i, ir.DbgExpression).MD(), Location: f.Info(i).Loc}
		if locations := f.DebugLocations(i); len(locations) == 1 && locations[0].IsLocal() {
			switch address, id := c.Resolve(locations[0]); {
			case c.Values[id].Kind == schedule.Slot:
				v.Offset, v.OnStack = int32(c.AddressOf(address).Bytes), true
			case address.Kind() == ir.ValueArg && c.Parameters.Locations[address.Index()].byValue != 0:
				v.Offset, v.OnStack, v.Incoming = c.Parameters.Locations[address.Index()].Offset, true, true
			}
		}
		out.Variables = append(out.Variables, v)
	}
}
