// Package optimise rewrites a module that Go built, so that it runs faster, loads sooner and compresses better.
//
// Each function that Go compiled becomes a graph of blocks (blocks.go), whose steps (steps.go) hold
// trees of instructions (expr.go, simplify.go, memory.go). The call graph then says where the runtime
// can resume a function (callgraph.go), and arguments stay in locals (arguments.go). Last, the blocks are
// nested in loops (loops.go) and written out (structure.go) with another calling convention (convention.go),
// and the runtime's tables follow their new pcs (numbering.go, tables.go).
package optimise

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/version"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Toolchain is the Go whose code and tables this package knows the shape of. Its other patch releases have the same.
const Toolchain = "go1.26.8"

// Knows reports whether Module can rewrite what a release of Go, such as "go1.26.1", builds.
func Knows(goVersion string) bool { return version.Lang(goVersion) == version.Lang(Toolchain) }

// A shorter run of zeros compresses better than the start of a new segment.
const shortestGap = 256

// Module gives functions real loops, direct branches and cheaper calls, speeds up short copies, grows the memory
// in large steps, drops what only a traceback's file names and lines need, and joins the data segments.
// Tracebacks still name the functions that were not inlined. goVersion is that of the toolchain that
// built the module, and one that this package does not know is an error.
func Module(module []byte, goVersion string) ([]byte, error) {
	if !Knows(goVersion) {
		return nil, fmt.Errorf("cannot rewrite WebAssembly from %s; build it with GOTOOLCHAIN=%s", goVersion, Toolchain)
	}
	var order []byte
	sections := map[byte]reader{}
	var custom []byte
	for r := reader(module[len(wasm.Header):]); len(r) > 0; {
		id := r.take(1)[0]
		if content := r.take(r.unsigned()); id == wasm.SectionCustom {
			custom = wasm.AppendName(append(custom, id), content)
		} else {
			order, sections[id] = append(order, id), content
		}
	}

	memory := decodeData(sections[wasm.SectionData])
	tables, err := readTables(memory)
	if err != nil {
		return nil, err
	}
	if err := rewriteCode(sections, tables); err != nil {
		return nil, err
	}
	if err := tables.write(); err != nil {
		return nil, err
	}
	sections[wasm.SectionData] = encodeData(memory)

	out := slices.Clone(module[:len(wasm.Header)])
	for _, id := range order {
		out = wasm.AppendName(append(out, id), sections[id])
	}
	return append(out, custom...), nil
}

type reader []byte

func (r *reader) take(n int) []byte {
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

// unsigned reads a LEB128 number. A signed one that is not negative reads the same.
func (r *reader) unsigned() int {
	value, n := binary.Uvarint(*r)
	r.take(n)
	return int(value)
}

// count returns the length of a vector.
func (r reader) count() int { return r.unsigned() }

// extended returns a vector with more items at its end.
func (r reader) extended(items ...[]byte) []byte {
	count := binary.AppendUvarint(nil, uint64(r.unsigned()+len(items)))
	return slices.Concat(count, r, slices.Concat(items...))
}

// decodeData returns the memory as the segments fill it.
func decodeData(r reader) (memory []byte) {
	for range r.unsigned() {
		r.take(2) // memory 0, i32.const
		address := r.unsigned()
		r.take(1) // end
		content := r.take(r.unsigned())
		memory = append(memory, make([]byte, max(0, address+len(content)-len(memory)))...)
		copy(memory[address:], content)
	}
	// A table's last bytes may be zeros, which no segment holds.
	return append(memory, make([]byte, shortestGap)...)
}

func encodeData(memory []byte) []byte {
	var segments []byte
	var count uint64
	gap := make([]byte, shortestGap)
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; rest = bytes.TrimLeft(rest, "\x00") {
		address := len(memory) - len(rest)
		var content []byte
		content, rest, _ = bytes.Cut(rest, gap)
		segments = appendSegment(segments, address, content)
		count++
	}
	return append(binary.AppendUvarint(nil, count), segments...)
}

func appendSegment(out []byte, address int, content []byte) []byte {
	out = append(append(out, 0), constant(wasm.I32Const, address)...)
	return wasm.AppendName(append(out, wasm.End), content)
}
