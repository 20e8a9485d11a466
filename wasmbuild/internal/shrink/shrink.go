// Package shrink makes a module that Go built compress better.
package shrink

import (
	"bytes"
	"encoding/binary"
	"go/version"
	"slices"
)

// knownRelease is the Go whose code and tables this package knows the shape of.
const knownRelease = "go1.26"

const (
	headerSize  = 8
	codeSection = 10
	dataSection = 11
	// A shorter run of zeros compresses better than the start of a new segment.
	shortestGap = 256
)

// Module makes branches direct and calls alike, drops what only a traceback's file names and lines need, and joins
// the data segments. Tracebacks still name the functions that were not inlined. goVersion is that of
// the toolchain, such as "go1.26.1": a module from a release that this package does not know stays as it is.
func Module(module []byte, goVersion string) ([]byte, error) {
	if version.Lang(goVersion) != knownRelease {
		return module, nil
	}
	out := slices.Clone(module[:headerSize])
	for r := reader(module[headerSize:]); len(r) > 0; {
		id := r.take(1)[0]
		content := r.take(r.unsigned())
		switch id {
		case codeSection:
			content = rewriteCode(content)
		case dataSection:
			memory := decodeData(content)
			if err := dropLineTables(memory); err != nil {
				return nil, err
			}
			content = encodeData(memory)
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(content))), content...)
	}
	return out, nil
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
		segments = append(appendSigned(append(segments, 0, opI32Const), len(memory)-len(rest)), opEnd)
		var content []byte
		content, rest, _ = bytes.Cut(rest, gap)
		segments = append(binary.AppendUvarint(segments, uint64(len(content))), content...)
		count++
	}
	return append(binary.AppendUvarint(nil, count), segments...)
}

// appendSigned appends the signed LEB128 form of a number that is not negative.
func appendSigned(b []byte, n int) []byte {
	for ; n >= 0x40; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n))
}
