package text

import (
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// Write writes a valid module in its dialect. Nodes that nothing refers to are left out, and the rest are numbered afresh.
func Write(w io.Writer, m *ir.Module, options Options) error {
	n := numberModule(m)
	parts := n.globalParts()
	printers := make([]*Printer, par.Workers(options.Jobs, (len(parts)+m.NumNodes()/partWeight)/4))
	n.lead = 2 * partWeight * (len(printers) - 1)
	out := &orderedWriter{w: w, bufferSize: min(len(parts), 16) << 13}
	write := func(parts []part) {
		out.parts, out.next = make([]waitingPart, len(parts)), 0
		par.For(len(printers), len(parts), func(worker, i int) {
			if printers[worker] == nil {
				printers[worker] = &Printer{m: m, numbering: n, out: out, buf: make([]byte, 0, out.bufferSize)}
			}
			if p := printers[worker]; !out.failed.Load() {
				p.part = i
				parts[i](p)
				p.buf = out.exchange(i, p.buf, true)
			}
		})
	}
	write(parts)
	// Only now are all the nodes numbered.
	write(appendLines([]part{(*Printer).trailer}, n.nodes, func(ir.MD) int { return 1 }, (*Printer).nodeDefinition))
	return out.err
}

// String returns what Write writes.
func String(m *ir.Module) string {
	var b strings.Builder
	_ = Write(&b, m, Options{}) // a Builder does not fail
	return b.String()
}

// A part prints a stretch of the output.
type part func(*Printer)

// A part has about the weight of this many instructions: some tens of kilobytes, which stay in a core's cache.
const partWeight = 1024

// globalParts returns the parts up to the last function.
func (n *numbering) globalParts() []part {
	m := n.m
	parts := appendLines([]part{(*Printer).header}, n.comdats, func(*ir.Comdat) int { return 4 }, (*Printer).comdatDefinition)
	for _, globals := range [][]*ir.Global{m.Variables(), m.Aliases(), m.IFuncs()} {
		parts = appendLines(parts, globals, func(g *ir.Global) int { return 4 + len(m.ConstOperands(g.Init))/2 }, (*Printer).global)
	}
	for start, end := range par.Runs(m.Functions(), (*ir.Function).Weight, partWeight) {
		parts = append(parts, func(p *Printer) {
			n.reach(end)
			for _, f := range m.Functions()[start:end] {
				p.spill()
				p.function(f)
			}
		})
	}
	return parts
}

// appendLines divides a list of lines, which follows an empty one, into parts.
func appendLines[T any](parts []part, items []T, weigh func(T) int, print func(*Printer, T)) []part {
	for start, end := range par.Runs(items, weigh, partWeight) {
		parts = append(parts, func(p *Printer) {
			if start == 0 {
				p.char('\n')
			}
			for _, item := range items[start:end] {
				p.spill()
				print(p, item)
			}
		})
	}
	return parts
}

// An orderedWriter writes the buffers of numbered parts in order, whichever order they arrive in, and then reuses them.
type orderedWriter struct {
	w          io.Writer
	bufferSize int
	failed     atomic.Bool

	lock    sync.Mutex // guards the rest
	parts   []waitingPart
	next    int
	writing bool
	free    [][]byte
	err     error
}

type waitingPart struct {
	buffers [][]byte
	whole   bool
}

// exchange takes a part's next buffer, and returns an empty one.
func (o *orderedWriter) exchange(part int, full []byte, last bool) []byte {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.parts[part] = waitingPart{append(o.parts[part].buffers, full), last}
	if !o.writing {
		o.writing = true
		o.writeWhatIsReady()
		o.writing = false
	}
	if len(o.free) == 0 {
		return make([]byte, 0, o.bufferSize)
	}
	empty := o.free[len(o.free)-1]
	o.free = o.free[:len(o.free)-1]
	return empty
}

func (o *orderedWriter) writeWhatIsReady() {
	for o.next < len(o.parts) {
		switch part := &o.parts[o.next]; {
		case len(part.buffers) > 0:
			b := part.buffers[0]
			part.buffers = part.buffers[1:]
			o.write(b)
			o.free = append(o.free, b[:0])
		case part.whole:
			o.next++
		default:
			return
		}
	}
}

// write lets go of the lock meanwhile, so that other cores can hand in their buffers.
func (o *orderedWriter) write(b []byte) {
	if o.err != nil {
		return
	}
	o.lock.Unlock()
	_, err := o.w.Write(b)
	o.lock.Lock()
	o.err = err
	o.failed.Store(err != nil)
}
