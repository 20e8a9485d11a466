package wasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unsafe"
)

const (
	archiveMagic     = "!<arch>\n"
	memberHeaderSize = 60
)

func isArchive(data []byte) bool { return bytes.HasPrefix(data, []byte(archiveMagic)) }

// An archive is an ar file. Members are known by the offsets of their headers.
type archive struct {
	name      string
	data      []byte
	longNames string
	index     map[string]int
	taken     map[int]bool
	// takenBytes is the size of those members.
	takenBytes int64
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// member returns the name and content of a member, and the offset of the next.
func (a *archive) member(offset int) (name string, content []byte, next int, err error) {
	if offset < len(archiveMagic) || offset > len(a.data)-memberHeaderSize {
		return "", nil, 0, fmt.Errorf("%s: there is no member at offset %d", a.name, offset)
	}
	header, rest := view(a.data[offset:][:memberHeaderSize]), a.data[offset+memberHeaderSize:]
	size, err := strconv.Atoi(strings.TrimSpace(header[48:58]))
	if err != nil || size < 0 || size > len(rest) {
		return "", nil, 0, fmt.Errorf("%s: the member at offset %d has a bad size", a.name, offset)
	}
	name, content, next = strings.TrimRight(header[:16], " "), rest[:size], offset+memberHeaderSize+size+size&1
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "#1/")); err == nil && name[0] == '#' && n >= 0 && n <= size {
		name, content = strings.TrimRight(view(content[:min(n, longestMemberName)]), "\x00"), content[n:] // BSD: the name precedes the content
	} else if n, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && n >= 0 && n < len(a.longNames) {
		name, _, _ = strings.Cut(a.longNames[n:min(n+longestMemberName, len(a.longNames))], "\n") // GNU: it is in a table
	}
	return name, content, next, nil
}

// openArchive reads the symbol index. GNU ar writes none for WebAssembly, and then the members are read to make one.
func openArchive(name string, data []byte) (*archive, error) {
	a := &archive{name: name, data: data, taken: map[int]bool{}}
	scanned := map[string]int{}
	for offset := len(archiveMagic); offset < len(data); {
		member, content, next, err := a.member(offset)
		switch {
		case err != nil:
		case member == "/":
			err = a.readIndex(content)
		case member == "//":
			a.longNames = view(content)
		case len(a.index) > 0:
			return a, nil
		case Is(content) || strings.HasSuffix(strings.TrimSuffix(member, "/"), ".o"):
			err = a.scan(scanned, offset)
		}
		if err != nil {
			return a, err
		}
		offset = next
	}
	a.index = scanned
	return a, nil
}

func (a *archive) readIndex(table []byte) error {
	if len(table) < 4 || uint64(binary.BigEndian.Uint32(table)) >= uint64(len(table)/4) {
		return fmt.Errorf("%s: the symbol index is too short", a.name)
	}
	count := int(binary.BigEndian.Uint32(table))
	a.index = make(map[string]int, count)
	names := view(table[4+4*count:])
	for i := range count {
		var name string
		name, names, _ = strings.Cut(names, "\x00")
		if _, ok := a.index[name]; !ok {
			a.index[name] = int(binary.BigEndian.Uint32(table[4+4*i:]))
		}
	}
	return nil
}

func (a *archive) scan(index map[string]int, offset int) error {
	o, err := a.read(offset)
	if err != nil {
		return err
	}
	for _, s := range o.Symbols {
		if _, ok := index[s.Name]; !ok && s.Flags&(Undefined|Local) == 0 {
			index[s.Name] = offset
		}
	}
	return nil
}

func (a *archive) read(offset int) (*Object, error) {
	name, content, _, err := a.member(offset)
	if err != nil {
		return nil, err
	}
	return readInput(a.name+"("+strings.TrimSuffix(name, "/")+")", content)
}

// take returns the member that defines a name. It returns nil if there is none, or it was taken before.
func (a *archive) take(name string) (*Object, error) {
	offset, ok := a.index[name]
	if !ok || a.taken[offset] {
		return nil, nil
	}
	a.taken[offset] = true
	_, content, _, _ := a.member(offset) // read reports any error
	if a.takenBytes += int64(len(content)); a.takenBytes > int64(len(a.data)) {
		return nil, fmt.Errorf("%s: its members overlap", a.name)
	}
	return a.read(offset)
}
