package wasmbin

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"
)

// A Reader takes values off the front of some bytes. After the first error it reads only zeros,
// so that a caller can check once, at the end.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail records an error, unless there is one, and ends the input.
func (r *Reader) Fail(format string, args ...any) {
	if r.Err == nil {
		r.Err = fmt.Errorf(format, args...)
	}
	r.Rest = nil
}

// Take returns the next n bytes.
func (r *Reader) Take(n uint32) []byte {
	if uint64(n) > uint64(len(r.Rest)) {
		r.Fail("it ends early")
		return nil
	}
	taken := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return taken
}

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if b := r.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// Uint returns an unsigned LEB128 number of 32 bits.
func (r *Reader) Uint() uint32 {
	n, size := binary.Uvarint(r.Rest)
	if size <= 0 || n>>32 != 0 {
		r.Fail("a number is cut short or too large")
		return 0
	}
	r.Rest = r.Rest[size:]
	return uint32(n)
}

// Int returns a signed LEB128 number.
func (r *Reader) Int() (n int64) {
	for shift := 0; shift < 70; shift += 7 {
		b := r.Byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			spare := max(0, 64-7-shift)
			return n << spare >> spare
		}
	}
	r.Fail("a number is too large")
	return 0
}

// Count returns the length of a vector. It is never more than the bytes that remain.
func (r *Reader) Count() int {
	n := r.Uint()
	if uint64(n) > uint64(len(r.Rest)) {
		r.Fail("it ends early")
		return 0
	}
	return int(n)
}

// Bytes returns bytes that follow their count.
func (r *Reader) Bytes() []byte { return r.Take(r.Uint()) }

// Name is Bytes as a string, which points into the input.
func (r *Reader) Name() string {
	b := r.Bytes()
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Limits reads the limits of a memory or a table, and returns their flags and the minimum.
func (r *Reader) Limits() (flags byte, minimum uint32) {
	flags, minimum = r.Byte(), r.Uint()
	if flags&1 != 0 {
		r.Uint()
	}
	return flags, minimum
}

// An Import is an entry of the import section.
type Import struct {
	Module, Field string
	Kind          byte
	// Type is a function's or a tag's type index, or the flags of a memory's limits.
	Type uint32
}

// Import reads an entry of the import section.
func (r *Reader) Import() Import {
	i := Import{Module: r.Name(), Field: r.Name(), Kind: r.Byte()}
	switch i.Kind {
	case ExternFunction:
		i.Type = r.Uint()
	case ExternTable:
		r.Byte()
		r.Limits()
	case ExternMemory:
		flags, _ := r.Limits()
		i.Type = uint32(flags)
	case ExternGlobal:
		r.Take(2)
	case ExternTag:
		r.Byte()
		i.Type = r.Uint()
	default:
		r.Fail("an import has the unknown kind %d", i.Kind)
	}
	return i
}

// A Section is one section of a module. A custom one has a Name, which its Content leaves out.
type Section struct {
	ID      byte
	Name    string
	Content []byte
}

// Is reports whether data starts like a module.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(Header[:4])) }

// mostSections is far more than any tool writes.
const mostSections = 100_000

// Sections divides a module into its sections.
func Sections(module []byte) ([]Section, error) {
	rest, ok := bytes.CutPrefix(module, []byte(Header))
	if !ok {
		return nil, errors.New("it does not start as a WebAssembly module does")
	}
	sections := make([]Section, 0, 24)
	for r := (Reader{Rest: rest}); len(r.Rest) > 0; {
		if len(sections) == mostSections {
			return nil, fmt.Errorf("it has more than %d sections", mostSections)
		}
		s := Section{ID: r.Byte(), Content: r.Bytes()}
		if r.Err == nil && s.ID == SectionCustom {
			content := Reader{Rest: s.Content}
			s.Name = content.Name()
			s.Content, r.Err = content.Rest, content.Err
		}
		if r.Err != nil {
			return nil, fmt.Errorf("section %d: %w", len(sections), r.Err)
		}
		sections = append(sections, s)
	}
	return sections, nil
}
