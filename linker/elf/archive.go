package elf

import (
	"bytes"
	"cmp"
	abi "debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/linker/internal/names"
	"github.com/tenon/tenon/linker/resolve"
)

const (
	archiveMagic     = "!<arch>\n"
	thinMagic        = "!<thin>\n"
	memberHeaderSize = 60
)

// An archive is an ar file and its index. Members are known by the offsets of their headers.
type archive struct {
	name      string
	data      []byte
	longNames []byte
	// A thin archive has only the paths of its members.
	thin       bool
	readMember func(name string) ([]byte, error)
	index      names.Table[int]
}

type member struct {
	name string
	data []byte
	next int
}

func (a *archive) member(offset int) (m member, err error) {
	if offset < len(archiveMagic) || offset > len(a.data)-memberHeaderSize {
		return m, corrupt("there is no member at offset %d", offset)
	}
	header, rest := a.data[offset:][:memberHeaderSize], a.data[offset+memberHeaderSize:]
	size, err := strconv.ParseUint(strings.TrimSpace(view(header[48:58])), 10, 63)
	if err != nil || string(header[58:]) != "`\n" {
		return m, corrupt("the member at offset %d has a bad header", offset)
	}
	outside := a.thin && !isTable(strings.TrimRight(view(header[:16]), " "))
	if outside {
		size = 0
	}
	if size > uint64(len(rest)) {
		return m, corrupt("the member at offset %d needs %d bytes, and %d remain", offset, size, len(rest))
	}
	m = member{name: strings.TrimRight(view(header[:16]), " "), data: rest[:size:size], next: offset + memberHeaderSize + int(size+size&1)}
	if digits, ok := strings.CutPrefix(m.name, "#1/"); ok { // BSD: the name precedes the data
		if n, err := strconv.ParseUint(digits, 10, 31); err == nil && n <= size {
			m.name, m.data = strings.TrimRight(view(m.data[:n]), "\x00"), m.data[n:]
		}
	} else if digits, ok := strings.CutPrefix(m.name, "/"); !ok {
		m.name = strings.TrimSuffix(m.name, "/")
	} else if n, err := strconv.ParseUint(digits, 10, 31); err == nil && n < uint64(len(a.longNames)) { // GNU: it is in a table
		const longest = 4096
		name := a.longNames[n:]
		name, _, _ = bytes.Cut(name[:min(len(name), longest)], []byte("\n"))
		m.name = strings.TrimSuffix(view(name), "/")
	}
	if outside {
		if a.readMember == nil {
			return m, errors.New("this is a thin archive, which only names its members; list them, or archive them without the T flag")
		}
		m.data, err = a.readMember(m.name)
	}
	return m, err
}

// isTable reports whether a member is the symbol index or the table of long names.
func isTable(name string) bool {
	return name == "/" || name == "//" || name == "/SYM64/" || strings.HasPrefix(name, "__.SYMDEF")
}

func newArchive(in *Input) *archive {
	return &archive{name: in.Name, data: in.Data, thin: bytes.HasPrefix(in.Data, []byte(thinMagic)), readMember: in.ReadMember}
}

// firstObject returns the first member that is not a table, or nil.
func (a *archive) firstObject() []byte {
	for offset := len(archiveMagic); ; {
		m, err := a.member(offset)
		if err != nil || !isTable(m.name) {
			return m.data
		}
		if offset = m.next; m.name == "//" {
			a.longNames = m.data
		}
	}
}

// Objects returns the ELF members of an archive, or else the input itself.
func (in *Input) Objects() ([]*Input, error) {
	if !in.IsArchive() {
		return []*Input{in}, nil
	}
	a, err := in.index()
	if err != nil {
		return nil, err
	}
	var objects []*Input
	for offset := len(archiveMagic); offset < len(a.data); {
		m, err := a.member(offset)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		if offset = m.next; !isTable(m.name) && (bytes.HasPrefix(m.data, []byte(abi.ELFMAG)) || strings.HasSuffix(m.name, ".o")) {
			objects = append(objects, &Input{Name: in.Name + "(" + m.name + ")", Data: m.data})
		}
	}
	return objects, nil
}

func openArchive(in *Input) (*archive, error) {
	a := newArchive(in)
	if err := a.findIndex(); err != nil {
		return nil, err
	}
	// Such a member would never be loaded, and its symbols would seem to be undefined.
	if offset, ok := a.index.Find(names.KeyOf(slimMarker)); ok {
		m, err := a.member(offset)
		return nil, cmp.Or(err, fmt.Errorf("%s: %w", m.name, errSlim))
	}
	return a, nil
}

// findIndex reads the symbol index, or makes one from the members if there is none.
func (a *archive) findIndex() error {
	indexed := false
	for offset := len(archiveMagic); offset < len(a.data); {
		m, err := a.member(offset)
		switch {
		case err != nil:
		case m.name == "/" && !indexed:
			indexed, err = true, a.readIndex(m.data, 4)
		case m.name == "/SYM64/":
			indexed, err = true, a.readIndex(m.data, 8)
		case m.name == "//":
			a.longNames = m.data
		case indexed:
			return nil
		default:
			err = a.scan(m, offset)
		}
		if err != nil {
			return err
		}
		offset = m.next
	}
	return nil
}

func (a *archive) readIndex(table []byte, width int) error {
	number := func(b []byte) uint64 {
		if width == 4 {
			return uint64(binary.BigEndian.Uint32(b))
		}
		return binary.BigEndian.Uint64(b)
	}
	if len(table) < width || number(table) >= uint64(len(table)/width) {
		return corrupt("the symbol index is too short")
	}
	count := int(number(table))
	offsets, text := table[width:], table[width*(count+1):]
	a.index.Reserve(count)
	for i := range count {
		end, offset := bytes.IndexByte(text, 0), number(offsets[i*width:])
		if end < 0 || offset >= uint64(len(a.data)) {
			return corrupt("entry %d of the symbol index points past the end", i)
		}
		a.offer(view(text[:end]), int(offset))
		text = text[end+1:]
	}
	return nil
}

// offer notes that a member defines a symbol. The first one to do so is the one that is loaded.
func (a *archive) offer(name string, offset int) {
	name, versioned := resolve.DefaultVersion(name)
	if versioned != "" {
		a.offer(versioned, offset)
	}
	if first, added := a.index.Enter(names.KeyOf(name)); added {
		*first = offset
	}
}

func (a *archive) scan(m member, offset int) error {
	if strings.HasPrefix(m.name, "__.SYMDEF") {
		return nil
	}
	o := object{data: m.data}
	if err := o.open(); err != nil {
		if !strings.HasSuffix(m.name, ".o") && !strings.HasSuffix(m.name, ".obj") && !bytes.HasPrefix(m.data, []byte(abi.ELFMAG)) {
			return nil // archives may hold any file
		}
		return fmt.Errorf("%s: %w", m.name, err)
	}
	for i := 1; i < o.symbolCount; i++ {
		if s := o.symbol(i); s.bind != abi.STB_LOCAL && s.defined() {
			a.offer(stringAt(o.symbolNames, s.name), offset)
		}
	}
	return nil
}
