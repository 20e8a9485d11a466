package elf

import (
	"bytes"
	abi "debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// A Shared is the dynamic symbol table of a shared library, read in place. It is found through the
// program headers, as the loader finds it, so stripped libraries serve.
type Shared struct {
	Input  *Input
	Arch   *graph.Arch
	Soname string   // "" if it has none
	Needs  []string // the libraries that it loads

	file     object // decodes its symbols
	segments []abi.Prog64
	versions []byte // a halfword for each symbol
	// versionNames is indexed by those. It has "" for a symbol with no version.
	versionNames []string

	hash  gnuHash
	table map[string][]int // in place of a GNU hash table
}

// A SharedSymbol is a definition in a shared library.
type SharedSymbol struct {
	Library       *Shared
	Name, Version string
	entry         symbolEntry
}

// hiddenVersion marks a version that only a reference to "name@VERSION" gets.
const hiddenVersion = 0x8000

// Limits that keep the cost of a library in proportion to its size. Real ones are far below them.
const (
	maxSegments = 256
	maxNeeds    = 4096
	maxLoadName = 4096 // the bytes in the name of a library or of a version
	// maxChain is the most symbols that one look-up may have to pass: those of a hash bucket, or of one name.
	maxChain = 1024
	// maxOverlap limits the total length of the symbols' names, as a multiple of their table's. Names may share their ends.
	maxOverlap = 64
)

var errNamesOverlap = errors.New("its symbols' names are together more than 64 times as long as their table")

// IsShared reports whether the input is a shared library.
func (in *Input) IsShared() bool {
	return len(in.Data) >= 64 && bytes.HasPrefix(in.Data, []byte(abi.ELFMAG)) && abi.Type(le.Uint16(in.Data[16:])) == abi.ET_DYN
}

// OpenShared reads the tables of a shared library.
func OpenShared(in *Input) (*Shared, error) {
	s := &Shared{Input: in, file: object{data: in.Data}}
	if err := s.open(); err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	return s, nil
}

func (s *Shared) open() (err error) {
	if !s.Input.IsShared() {
		return errors.New("this is not a shared library")
	}
	if s.Arch, err = architecture(s.file.data); err != nil {
		return err
	}
	s.file.wide = s.Arch.PointerSize == 8
	tags, needs, err := s.readDynamic()
	if err != nil {
		return err
	}
	if tags[abi.DT_FLAGS_1]&uint64(abi.DF_1_PIE) != 0 {
		return errors.New("this is an executable, which cannot be linked against")
	}
	text := s.at(tags[abi.DT_STRTAB])
	if size := tags[abi.DT_STRSZ]; size == 0 || size > uint64(len(text)) || text[size-1] != 0 {
		return corrupt("its dynamic string table is missing or not terminated")
	}
	s.file.symbolNames = text[:tags[abi.DT_STRSZ]]
	if offset, ok := tags[abi.DT_SONAME]; ok {
		if s.Soname, err = s.loadName(offset); err != nil {
			return err
		}
	}
	if len(needs) > maxNeeds {
		return fmt.Errorf("it needs %d other libraries, and the limit is %d", len(needs), maxNeeds)
	}
	for _, offset := range needs {
		name, err := s.loadName(offset)
		if err != nil {
			return err
		}
		s.Needs = append(s.Needs, name)
	}
	if err := s.readSymbols(tags); err != nil {
		return err
	}
	return s.readVersions(tags)
}

// loadName returns the name of a library or of a version.
func (s *Shared) loadName(offset uint64) (string, error) {
	name := stringAt(s.file.symbolNames, uint32(offset))
	if len(name) > maxLoadName {
		return "", fmt.Errorf("the name of a library or a version, at offset %d of its string table, is longer than the limit of %d bytes", offset, maxLoadName)
	}
	return name, nil
}

// readDynamic reads the program headers, and returns the entries of the dynamic section.
func (s *Shared) readDynamic() (tags map[abi.DynTag]uint64, needs []uint64, err error) {
	data, word := s.file.data, uint64(s.Arch.PointerSize)
	start, count, size := uint64(le.Uint32(data[28:])), uint64(le.Uint16(data[44:])), uint64(32)
	if s.file.wide {
		start, count, size = le.Uint64(data[32:]), uint64(le.Uint16(data[56:])), 56
	}
	if count > maxSegments {
		return nil, nil, fmt.Errorf("it has %d program headers, and the limit is %d", count, maxSegments)
	}
	headers, err := s.file.slice(start, count*size, "the program header table")
	if err != nil {
		return nil, nil, err
	}
	var dynamic []byte
	for b := range slices.Chunk(headers, int(size)) {
		p := abi.Prog64{Type: le.Uint32(b), Off: s.word(b[word:]), Vaddr: s.word(b[2*word:]), Filesz: s.word(b[4*word:]), Memsz: s.word(b[5*word:])}
		if p.Flags = le.Uint32(b[24:]); s.file.wide {
			p.Flags = le.Uint32(b[4:])
		}
		content, err := s.file.slice(p.Off, p.Filesz, "a segment")
		if err != nil {
			return nil, nil, err
		}
		if s.segments = append(s.segments, p); abi.ProgType(p.Type) == abi.PT_DYNAMIC {
			dynamic = content
		}
	}
	tags = make(map[abi.DynTag]uint64, 32)
	for ; uint64(len(dynamic)) >= 2*word && s.word(dynamic) != 0; dynamic = dynamic[2*word:] {
		if tag, value := abi.DynTag(s.word(dynamic)), s.word(dynamic[word:]); tag == abi.DT_NEEDED {
			needs = append(needs, value)
		} else if tag <= abi.DT_SONAME || tag >= abi.DT_GNU_HASH && tag <= abi.DT_VERNEEDNUM { // the ranges of those that are used
			tags[tag] = value
		}
	}
	return tags, needs, nil
}

func (s *Shared) word(b []byte) uint64 {
	if s.file.wide {
		return le.Uint64(b)
	}
	return uint64(le.Uint32(b))
}

// segmentAt returns the segment of a kind that holds an address, or nil.
func (s *Shared) segmentAt(kind abi.ProgType, address uint64) *abi.Prog64 {
	for i := range s.segments {
		if p := &s.segments[i]; abi.ProgType(p.Type) == kind && address-p.Vaddr < p.Memsz {
			return p
		}
	}
	return nil
}

// at returns the bytes from an address to the end of its segment. Address 0 stands for a table that is absent.
func (s *Shared) at(address uint64) []byte {
	if p := s.segmentAt(abi.PT_LOAD, address); p != nil && address != 0 && address-p.Vaddr < p.Filesz {
		return s.file.data[p.Off+address-p.Vaddr : p.Off+p.Filesz]
	}
	return nil
}

func (s *Shared) readSymbols(tags map[abi.DynTag]uint64) error {
	count, hashed := s.hash.open(s.at(tags[abi.DT_GNU_HASH]), s.Arch.PointerSize)
	if !hashed {
		old := s.at(tags[abi.DT_HASH])
		if len(old) < 8 {
			return corrupt("it has no hash table for its symbols")
		}
		count = uint64(le.Uint32(old[4:]))
	}
	s.file.symbolTable = s.at(tags[abi.DT_SYMTAB])
	if count*uint64(8+2*s.Arch.PointerSize) > uint64(len(s.file.symbolTable)) {
		return corrupt("its %d dynamic symbols do not fit in their segment", count)
	}
	s.file.symbolCount = int(count)
	if err := s.checkCost(); err != nil {
		return err
	}
	if !hashed {
		s.table = make(map[string][]int, count)
		for i := 1; i < s.file.symbolCount; i++ {
			name := stringAt(s.file.symbolNames, s.file.symbol(i).name)
			if s.table[name] = append(s.table[name], i); name != "" && len(s.table[name]) > maxChain {
				return fmt.Errorf("more than the limit of %d of its symbols have the same name as symbol %d", maxChain, i)
			}
		}
	}
	return nil
}

// checkCost refuses tables that would make a link quadratic. Most libraries have too few names for that, and those are not read.
func (s *Shared) checkCost() error {
	count, names := s.file.symbolCount, s.file.symbolNames
	if count > maxChain && s.hash.longestChain() > maxChain {
		return fmt.Errorf("a bucket of its hash table has more than the limit of %d symbols", maxChain)
	}
	if uint64(count)*uint64(len(names)) < 1<<31 {
		return nil
	}
	for i, left := 1, maxOverlap*int64(len(names)); i < count; i++ {
		if left -= int64(len(stringAt(names, s.file.symbol(i).name))); left < 0 {
			return errNamesOverlap
		}
	}
	return nil
}

func (s *Shared) readVersions(tags map[abi.DynTag]uint64) (err error) {
	const definitionSize, baseFlag = 20, 1
	s.versions = s.at(tags[abi.DT_VERSYM])
	for b, count := s.at(tags[abi.DT_VERDEF]), 0; len(b) >= definitionSize; count++ {
		if count == hiddenVersion {
			return corrupt("it defines more versions than a symbol can name")
		}
		index, aux, next := int(le.Uint16(b[4:])&^hiddenVersion), uint64(le.Uint32(b[12:])), uint64(le.Uint32(b[16:]))
		if le.Uint16(b[2:])&baseFlag == 0 && aux+4 <= uint64(len(b)) {
			s.versionNames = append(s.versionNames, make([]string, max(index+1-len(s.versionNames), 0))...)
			if s.versionNames[index], err = s.loadName(uint64(le.Uint32(b[aux:]))); err != nil {
				return err
			}
		}
		if next == 0 || next > uint64(len(b)) {
			break
		}
		b = b[next:]
	}
	return nil
}

// definition returns symbol i if the library offers it, and whether its version is the default one.
func (s *Shared) definition(i int) (d SharedSymbol, isDefault, ok bool) {
	entry := s.file.symbol(i)
	if !entry.defined() || entry.bind == abi.STB_LOCAL || entry.visibility == abi.STV_HIDDEN || entry.visibility == abi.STV_INTERNAL {
		return d, false, false
	}
	d = SharedSymbol{Library: s, Name: stringAt(s.file.symbolNames, entry.name), entry: entry}
	version := 1
	if 2*i+2 <= len(s.versions) {
		version = int(le.Uint16(s.versions[2*i:]))
	}
	if index := version &^ hiddenVersion; index < len(s.versionNames) {
		d.Version = s.versionNames[index]
	}
	return d, version&hiddenVersion == 0, true
}

// find returns a version of a symbol, or for "" the default one.
func (s *Shared) find(name, version string, hash uint32) (found SharedSymbol, ok bool) {
	try := func(i int) bool {
		d, isDefault, offered := s.definition(i)
		if offered && d.Name == name && (version == "" && isDefault || version != "" && version == d.Version) {
			found, ok = d, true
		}
		return ok
	}
	if s.table != nil {
		ok = slices.ContainsFunc(s.table[name], try)
	} else {
		s.hash.candidates(hash, try)
	}
	return found, ok
}

// FindShared returns the first definition in some libraries of a symbol's default version, or for "name@VERSION" of that version.
func FindShared(libraries []*Shared, name string) (SharedSymbol, bool) {
	if len(libraries) > 0 {
		name, version, _ := strings.Cut(name, "@")
		hash := gnuHashOf(name)
		for _, s := range libraries {
			if d, ok := s.find(name, version, hash); ok {
				return d, true
			}
		}
	}
	return SharedSymbol{}, false
}

// References yields the names that the library needs from other modules, and whether each is weak.
func (s *Shared) References(yield func(name string, weak bool) bool) {
	end := s.file.symbolCount
	if s.table == nil && s.hash.first < uint32(end) {
		end = int(s.hash.first) // the undefined symbols are not hashed, and so come first
	}
	for i := 1; i < end; i++ {
		if entry := s.file.symbol(i); !entry.defined() && !yield(stringAt(s.file.symbolNames, entry.name), entry.bind == abi.STB_WEAK) {
			return
		}
	}
}

// isCode reports whether the symbol is a function. Assembly may leave a symbol without a type.
func (d *SharedSymbol) isCode() bool {
	if d.entry.kind == abi.STT_NOTYPE {
		p := d.Library.segmentAt(abi.PT_LOAD, d.entry.value)
		return p != nil && abi.ProgFlag(p.Flags)&abi.PF_X != 0
	}
	return d.entry.kind == abi.STT_FUNC || d.entry.kind == abi.STT_GNU_IFUNC
}

// isConstant reports whether the symbol cannot be written once its library is loaded.
func (d *SharedSymbol) isConstant() bool {
	p := d.Library.segmentAt(abi.PT_LOAD, d.entry.value)
	return p != nil && abi.ProgFlag(p.Flags)&abi.PF_W == 0 || d.Library.segmentAt(abi.PT_GNU_RELRO, d.entry.value) != nil
}
