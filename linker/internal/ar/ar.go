// Package ar reads GNU, BSD and thin archives in place, whatever the format of their objects.
package ar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tenon/tenon/linker/internal/names"
)

const (
	magic      = "!<arch>\n"
	thinMagic  = "!<thin>\n"
	headerSize = 60
	// longestName is where the name of a member is cut. It is the longest path that Linux opens.
	longestName = 4096
)

// Is reports whether data starts like an archive.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(magic)) || bytes.HasPrefix(data, []byte(thinMagic))
}

// An Archive is an ar file. Its members are known by the offsets of their headers.
type Archive struct {
	data       []byte
	thin       bool // it has only the paths of its members
	readMember func(path string) ([]byte, error)

	// The tables that come before the members.
	longNames, symbols []byte
	symbolWidth        int // of the numbers in symbols
	first              int

	index names.Table[int]
}

// A Member is a file in an archive.
type Member struct {
	Name   string
	Data   []byte
	Offset int

	next int
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("the file is truncated or corrupt: "+format, args...)
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Open finds an archive's tables. readMember, which may be nil, returns the files that a thin archive names.
func Open(data []byte, readMember func(path string) ([]byte, error)) (*Archive, error) {
	a := &Archive{data: data, thin: bytes.HasPrefix(data, []byte(thinMagic)), readMember: readMember, first: len(magic)}
	for a.first < len(data) {
		m, err := a.header(a.first)
		switch {
		case err != nil:
			return nil, err
		case !isTable(m.Name):
			return a, nil
		case m.Name == "/" && a.symbols == nil:
			a.symbols, a.symbolWidth = m.Data, 4
		case m.Name == "/SYM64/":
			a.symbols, a.symbolWidth = m.Data, 8
		case m.Name == "//":
			a.longNames = m.Data
		}
		a.first = m.next
	}
	return a, nil
}

// isTable reports whether a member is a symbol index or the table of long names.
func isTable(name string) bool {
	return name == "/" || name == "//" || name == "/SYM64/" || strings.HasPrefix(name, "__.SYMDEF")
}

// header returns a member with the data that the archive itself has for it.
func (a *Archive) header(offset int) (m Member, err error) {
	if offset < len(magic) || offset > len(a.data)-headerSize {
		return m, corrupt("there is no member at offset %d", offset)
	}
	header, rest := view(a.data[offset:][:headerSize]), a.data[offset+headerSize:]
	name := strings.TrimRight(header[:16], " ")
	size, err := strconv.ParseUint(strings.TrimSpace(header[48:58]), 10, 63)
	if err != nil || header[58:] != "`\n" {
		return m, corrupt("the member at offset %d has a bad header", offset)
	}
	if a.thin && !isTable(name) {
		size = 0
	}
	if size > uint64(len(rest)) {
		return m, corrupt("the member at offset %d needs %d bytes, and %d remain", offset, size, len(rest))
	}
	m = Member{Name: name, Data: rest[:size:size], Offset: offset, next: offset + headerSize + int(size+size&1)}
	if digits, ok := strings.CutPrefix(name, "#1/"); ok { // BSD: the name precedes the data
		if n, err := strconv.ParseUint(digits, 10, 31); err == nil && n <= size {
			m.Name, m.Data = strings.TrimRight(view(m.Data[:min(n, longestName)]), "\x00"), m.Data[n:]
		}
	} else if digits, ok := strings.CutPrefix(name, "/"); !ok {
		m.Name = strings.TrimSuffix(name, "/")
	} else if n, err := strconv.ParseUint(digits, 10, 31); err == nil && n < uint64(len(a.longNames)) { // GNU: it is in a table
		name = view(a.longNames[n:])
		name, _, _ = strings.Cut(name[:min(len(name), longestName)], "\n")
		m.Name = strings.TrimSuffix(name, "/")
	}
	return m, nil
}

// Member returns the member at an offset.
func (a *Archive) Member(offset int) (Member, error) {
	m, err := a.header(offset)
	switch {
	case err != nil || !a.thin || isTable(m.Name):
	case a.readMember == nil:
		err = errors.New("this is a thin archive, which only names its members; list them, or archive them without the T flag")
	default:
		m.Data, err = a.readMember(m.Name)
	}
	return m, err
}

// Members yields the members in order, and stops after an error.
func (a *Archive) Members(yield func(Member, error) bool) {
	for offset := a.first; offset < len(a.data); {
		m, err := a.Member(offset)
		if (err != nil || !isTable(m.Name)) && !yield(m, err) || err != nil {
			return
		}
		offset = m.next
	}
}

// ReadIndex prepares for Find. If the archive has no GNU symbol index, scan is called with each
// member, and must pass its definitions to Offer.
func (a *Archive) ReadIndex(scan func(Member) error) error {
	count, err := a.readSymbols()
	if err != nil {
		return err
	}
	for m, err := range a.Members {
		if err != nil || count > 0 { // even with an index, say at once if the members cannot be read
			return err
		}
		if err := scan(m); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) readSymbols() (count int, err error) {
	table, width := a.symbols, a.symbolWidth
	number := func(b []byte) uint64 {
		if width == 4 {
			return uint64(binary.BigEndian.Uint32(b))
		}
		return binary.BigEndian.Uint64(b)
	}
	if width == 0 {
		return 0, nil
	}
	if len(table) < width || number(table) > uint64((len(table)-width)/(width+1)) {
		return 0, corrupt("the symbol index is too short")
	}
	count = int(number(table))
	offsets, text := table[width:], table[width*(count+1):]
	a.index.Reserve(count)
	for i := range count {
		end, offset := bytes.IndexByte(text, 0), number(offsets[i*width:])
		if end < 0 || offset >= uint64(len(a.data)) {
			return 0, corrupt("entry %d of the symbol index points past the end", i)
		}
		a.Offer(view(text[:end]), int(offset))
		text = text[end+1:]
	}
	return count, nil
}

// Offer notes that a member defines a symbol. The first one to do so is the one that is found.
func (a *Archive) Offer(name string, offset int) {
	name, versioned := names.DefaultVersion(name)
	if versioned != "" {
		a.Offer(versioned, offset)
	}
	if first, added := a.index.Enter(names.KeyOf(name)); added {
		*first = offset
	}
}

// Find returns the offset of the member that defines a symbol.
func (a *Archive) Find(symbol names.Key) (offset int, ok bool) { return a.index.Find(symbol) }

// A Taken is the members that one link has loaded from an archive. The zero value has none.
type Taken struct {
	offsets map[int]bool
	size    int64
}

// Has reports whether a member has been taken.
func (t *Taken) Has(offset int) bool { return t.offsets[offset] }

// Take returns a member, and notes it. It refuses members that overlap, with which a small file could be a large link.
func (t *Taken) Take(a *Archive, offset int) (Member, error) {
	if t.offsets == nil {
		t.offsets = map[int]bool{}
	}
	t.offsets[offset] = true
	m, err := a.Member(offset)
	if t.size += int64(len(m.Data)); t.size > int64(len(a.data)) && !a.thin {
		err = corrupt("its members overlap")
	}
	return m, err
}
