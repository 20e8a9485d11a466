package text

import (
	"io"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// Write writes a valid module in its dialect. Nodes that nothing refers to are left out, and the rest are numbered afresh.
func Write(w io.Writer, m *ir.Module, options Options) error {
	n := numberModule(m)
	parts := n.globalParts()
	printers := make([]*Printer, par.Workers(options.Jobs, (len(parts)+m.NumNodes()/nodesPerPart)/4))
	n.lead = 2 * instsPerPart * (len(printers) - 1)
	out := orderedWriter{w: w}
	write := func(parts []part) {
		out.waiting, out.next = make([][]byte, len(parts)), 0
		par.For(len(printers), len(parts), func(worker, i int) {
			if printers[worker] == nil {
				printers[worker] = &Printer{m: m, numbering: n}
			}
			p := printers[worker]
			if p.buf = out.buffer(); p.buf != nil {
				parts[i](p)
				out.submit(i, p.buf)
			}
		})
	}
	write(parts)
	// Only now are all the nodes numbered.
	write(appendParts([]part{(*Printer).trailer}, n.nodes, nodesPerPart, (*Printer).nodeDefinition))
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

// These make parts of some tens of kilobytes, which stay in a core's cache.
const (
	instsPerPart   = 1024
	globalsPerPart = 256
	nodesPerPart   = 768
)

// globalParts returns the parts up to the last function.
func (n *numbering) globalParts() []part {
	m := n.m
	parts := appendParts([]part{(*Printer).header}, n.comdats, globalsPerPart, (*Printer).comdatDefinition)
	for _, globals := range [][]*ir.Global{m.Variables(), m.Aliases(), m.IFuncs()} {
		parts = appendParts(parts, globals, globalsPerPart, (*Printer).global)
	}
	for next := 0; next < len(m.Functions()); {
		start := next
		for next < len(m.Functions()) && n.weights[next]-n.weights[start] < instsPerPart {
			next++
		}
		end := next
		parts = append(parts, func(p *Printer) {
			n.reach(end)
			for _, f := range m.Functions()[start:end] {
				p.function(f)
			}
		})
	}
	return parts
}

// appendParts divides a list of lines, which follows an empty one, into parts.
func appendParts[T any](parts []part, items []T, limit int, print func(*Printer, T)) []part {
	for start := 0; start < len(items); start += limit {
		parts = append(parts, func(p *Printer) {
			if start == 0 {
				p.char('\n')
			}
			for _, item := range items[start:min(start+limit, len(items))] {
				print(p, item)
			}
		})
	}
	return parts
}

// An orderedWriter writes numbered buffers in order, whichever order they arrive in, and then reuses them.
type orderedWriter struct {
	w       io.Writer
	lock    sync.Mutex
	waiting [][]byte
	next    int
	writing bool
	free    [][]byte
	err     error
}

// buffer returns nil once a write has failed.
func (o *orderedWriter) buffer() []byte {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.err != nil {
		return nil
	}
	if len(o.free) == 0 {
		return make([]byte, 0, min(len(o.waiting), 16)<<13)
	}
	b := o.free[len(o.free)-1]
	o.free = o.free[:len(o.free)-1]
	return b
}

func (o *orderedWriter) submit(i int, b []byte) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.waiting[i] = b
	if o.writing {
		return
	}
	o.writing = true
	for ; o.err == nil && o.next < len(o.waiting) && o.waiting[o.next] != nil; o.next++ {
		b = o.waiting[o.next]
		o.lock.Unlock()
		_, err := o.w.Write(b)
		o.lock.Lock()
		o.err, o.free = err, append(o.free, b[:0])
	}
	o.writing = false
}
