// Package shrink makes a module that Go built compress better, and leaves its code as it is.
package shrink

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	headerSize  = 8
	dataSection = 11
	opI32Const  = 0x41
	opEnd       = 0x0b
	// A shorter run of zeros compresses better than the start of a new segment.
	shortestGap = 256
)

// Module drops what only a traceback's file names and lines need, and joins the data segments.
// Tracebacks still name the functions that were not inlined. goVersion is that of the toolchain,
// such as "go1.26.1": the tables of a release that this package does not know are kept whole.
func Module(module []byte, goVersion string) ([]byte, error) {
	r := reader(module[headerSize:])
	for len(r) > 0 {
		before := module[:len(module)-len(r)]
		id := r.take(1)[0]
		content := r.take(r.unsigned())
		if id != dataSection {
			continue
		}
		memory := decodeData(content)
		if knowsTablesOf(goVersion) {
			if err := dropLineTables(memory); err != nil {
				return nil, err
			}
		}
		content = encodeData(memory)
		return slices.Concat(before, binary.AppendUvarint([]byte{id}, uint64(len(content))), content, r), nil
	}
	return nil, errors.New("the module has no data section")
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
