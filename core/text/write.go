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
	parts := n.parts()
	printers := make([]*Printer, par.Workers(options.Jobs, len(parts)/4))
	out := orderedWriter{w: w, waiting: make([][]byte, len(parts))}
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

func (n *numbering) parts() []part {
	m := n.m
	parts := []part{(*Printer).header}
	parts = appendParts(parts, n.comdats, globalsPerPart, nil, (*Printer).comdatDefinition)
	for _, globals := range [][]*ir.Global{m.Variables(), m.Aliases(), m.IFuncs()} {
		parts = appendParts(parts, globals, globalsPerPart, nil, (*Printer).global)
	}
	weigh := func(f *ir.Function) int { return 4 + f.NumInsts() }
	parts = appendParts(parts, m.Functions(), instsPerPart, weigh, (*Printer).function)
	parts = append(parts, (*Printer).trailer)
	return appendParts(parts, n.nodes, nodesPerPart, nil, (*Printer).nodeDefinition)
}

// appendParts divides a list into parts of about one weight. With no weigh, each item is one line
// and weighs 1, and the list follows an empty line.
func appendParts[T any](parts []part, items []T, limit int, weigh func(T) int, print func(*Printer, T)) []part {
	for blank := weigh == nil; len(items) > 0; blank = false {
		n := min(limit, len(items))
		if weigh != nil {
			n = 0
			for weight := 0; n < len(items) && weight < limit; n++ {
				weight += weigh(items[n])
			}
		}
		run, blank := items[:n], blank
		parts = append(parts, func(p *Printer) {
			if blank {
				p.char('\n')
			}
			for _, item := range run {
				print(p, item)
			}
		})
		items = items[n:]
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
