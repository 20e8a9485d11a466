package wasm

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/leb"
	"github.com/tenon/tenon/internal/wasmbin"
)

const (
	stackAlign = 16
	// mostMemory leaves the last pages unused, so that an address just below 0 is always out of bounds.
	mostMemory = 1<<32 - 1<<20
)

// layOut numbers what is live and gives the segments addresses. It returns the end of the data.
func (l *linker) layOut() (uint64, error) {
	var functions, globals uint32
	for _, d := range l.imports {
		d.imported.place = functions
		functions++
	}
	for _, u := range l.liveUnits {
		number(u.functions, &functions)
		number(u.globals, &globals)
	}
	if functions > mostEntries {
		return 0, fmt.Errorf("the program has %d functions, and WebAssembly allows %d", functions, mostEntries)
	}
	for _, d := range l.pointers {
		d.pointer.place = globals
		globals++
	}

	stackTop := align.Up(uint64(l.StackSize), stackAlign)
	end, padding := stackTop, uint64(0)
	l.eachSegment(func(u *unit, i int) {
		s := &u.Segments[i]
		start := align.Up(end, 1<<s.AlignLog)
		if gap := start - end; gap < shortestGapOfMany && len(s.Bytes) > 0 {
			padding += gap
		}
		u.segments[i].place, end = uint32(start), start+uint64(s.Size)
	})
	if padding > mostPadding {
		return 0, fmt.Errorf("the data needs %d bytes of padding, to align it, and the limit is %d", padding, mostPadding)
	}
	if end > mostMemory {
		return 0, fmt.Errorf("the stack and the data need %d bytes, and wasm32 has room for %d", end, uint64(mostMemory))
	}
	l.own.Globals[0].Init = leb.AppendSigned([]byte{wasmbin.I32Const}, int64(stackTop))
	addresses := map[string]uint64{
		"__stack_high": stackTop, "__global_base": stackTop, "__dso_handle": stackTop,
		"__data_end": end, "__heap_base": align.Up(end, stackAlign), "__heap_end": align.Up(end, wasmbin.PageSize),
	}
	for i := range l.own.Symbols {
		l.own.Symbols[i].Offset = uint32(addresses[l.own.Symbols[i].Name])
	}
	return end, nil
}

func number(pieces []piece, next *uint32) {
	for i := range pieces {
		if pieces[i].live {
			pieces[i].place = *next
			*next++
		}
	}
}

// eachSegment visits the live segments in the order of their addresses. Those of zeros come last.
func (l *linker) eachSegment(visit func(u *unit, i int)) {
	for _, zeros := range [...]bool{false, true} {
		for _, u := range l.liveUnits {
			for i := range u.Segments {
				if u.segments[i].live && strings.HasPrefix(u.Segments[i].Name, ".bss") == zeros {
					visit(u, i)
				}
			}
		}
	}
}

// address returns the value of a pointer to a function or to data. That of an undefined weak symbol is 0.
func (d *definition) address() uint32 {
	switch s := d.symbol; {
	case s.Kind == KindFunction:
		return d.function().slot
	case d.unit == nil:
		return 0
	case s.Flags&absolute != 0:
		return s.Offset
	default:
		return d.unit.segments[s.Index].place + s.Offset
	}
}

// index returns the index of a function, a table or a global. For data it is that of the global with its address.
func (d *definition) index() uint32 {
	switch d.symbol.Kind {
	case KindFunction:
		return d.function().place
	case KindGlobal:
		return d.unit.globals[d.symbol.Index].place
	}
	return d.pointer.place
}
