//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"debug/elf"
	"fmt"
	"strconv"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/internal/elfwrite"
)

// A shim is a shared object with no code, made to have glibc do what it alone can: give every
// thread a block of variables, and say where a variable lies.
type shim struct {
	// name, if set, is its soname and the symbol for the start of its thread-local block.
	name        string
	image       []byte
	size, align uint64

	needs     []string
	questions []question
}

// A question is a dynamic relocation. glibc's loader applies it, and so gives the answer in up to two words:
// a variable's module, its offset in that, its offset from the thread pointer, or its TLS descriptor.
type question struct {
	kind   uint64
	symbol string
	addend uint64
}

const (
	shimSegments = 4
	// answersAt is where the answers lie: after the headers, in either class.
	answersAt  = 64 + 56*shimSegments
	answerSize = 2 * wordSize
)

func (s *shim) encode() []byte {
	e := elfwrite.Encoder{Wide: wordSize == 8, Out: make([]byte, answersAt+len(s.questions)*int(answerSize))}
	names := elfwrite.Strings{0}
	symbols := e.Offset()
	e.Symbol(0, 0, 0, 0, 0, 0)
	symbolSize, info := e.Offset()-symbols, elf.ST_INFO(elf.STB_GLOBAL, elf.STT_TLS)
	first := uint32(0) // of the one hash chain
	if s.name != "" {
		first = 1
		e.Symbol(names.Add(s.name), info, 0, 1, 0, s.size)
	}
	for _, q := range s.questions {
		e.Symbol(names.Add(q.symbol), info, 0, 0, 0, 0)
	}
	hash, count := e.Offset(), 1+first+uint32(len(s.questions))
	e.Word(1, count, first)
	e.Word(make([]uint32, count)...)
	e.Align(8)

	relocations := e.Offset()
	table, tableSize, entrySize, stride := elf.DT_REL, elf.DT_RELSZ, elf.DT_RELENT, 2*wordSize
	for i, q := range s.questions {
		place, symbol := uint64(answersAt+uintptr(i)*answerSize), uint64(first)+1+uint64(i)
		if hostArch.ImplicitAddends {
			e.Address(place, symbol<<8|q.kind)
		} else {
			e.Address(place, symbol<<32|q.kind, q.addend)
			table, tableSize, entrySize, stride = elf.DT_RELA, elf.DT_RELASZ, elf.DT_RELAENT, 3*wordSize
		}
	}
	dynamic := e.Offset()
	entry := func(tag elf.DynTag, value uint64) { e.Address(uint64(tag), value) }
	for _, need := range s.needs {
		entry(elf.DT_NEEDED, uint64(names.Add(need)))
	}
	if s.name != "" {
		entry(elf.DT_SONAME, 1)
	}
	if len(s.questions) > 0 {
		entry(table, relocations)
		entry(tableSize, dynamic-relocations)
		entry(entrySize, uint64(stride))
	}
	entry(elf.DT_HASH, hash)
	entry(elf.DT_SYMTAB, symbols)
	entry(elf.DT_SYMENT, symbolSize)
	entry(elf.DT_STRSZ, uint64(len(names)))
	entry(elf.DT_STRTAB, e.Offset()+4*uint64(wordSize))
	entry(elf.DT_NULL, 0)
	dynamicSize := e.Offset() - dynamic
	e.Out = append(e.Out, names...)
	e.Align(int(max(s.align, 1)))
	image := e.Offset()
	e.Out = append(e.Out, s.image...)

	const rights = elf.PF_R | elf.PF_W
	header := elfwrite.Encoder{Wide: e.Wide}
	header.Header(elf.ET_DYN, elf.Machine(hostArch.Machine), 0, shimSegments, 0, 0)
	header.Segment(elf.PT_LOAD, rights, 0, 0, e.Offset(), e.Offset(), uint64(pageSize()))
	header.Segment(elf.PT_DYNAMIC, rights, dynamic, dynamic, dynamicSize, dynamicSize, 8)
	header.Segment(elf.PT_TLS, elf.PF_R, image, image, uint64(len(s.image)), s.size, s.align)
	header.Segment(elf.PT_GNU_STACK, rights, 0, 0, 0, 0, 16) // or every stack would become executable
	copy(e.Out, header.Out)
	return e.Out
}

// file returns the shim as an open file, and a path to that.
func (s *shim) file(flags int) (descriptor int, path string, err error) {
	if descriptor, err = unix.MemfdCreate("tenon-tls", flags); err != nil {
		return 0, "", fmt.Errorf("cannot make a file for thread-local storage: %w", err)
	}
	for data := s.encode(); len(data) > 0; {
		n, err := unix.Write(descriptor, data)
		if err != nil {
			_ = unix.Close(descriptor)
			return 0, "", fmt.Errorf("cannot write a file for thread-local storage: %w", err)
		}
		data = data[n:]
	}
	// glibc takes a path that it has seen for the object that it loaded then, and descriptors are
	// reused. So each path is made unique, by spelling a number in slashes and dots.
	path = "/proc/self/fd/"
	for n := shimsMade.Add(1); n > 0; n >>= 1 {
		path += [...]string{"/", "./"}[n&1]
	}
	return descriptor, path + strconv.Itoa(descriptor), nil
}

// open loads the shim, and returns its handle and its address.
func (s *shim) open() (handle, base uintptr, err error) {
	descriptor, path, err := s.file(unix.MFD_CLOEXEC)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = unix.Close(descriptor) }() // the mapping keeps the file
	if handle, err = dlopen(path, purego.RTLD_NOW); err != nil {
		return 0, 0, err
	}
	return handle, *at[uintptr](handle), nil // a handle is a struct link_map, which starts with l_addr
}

// ask returns the answers to the shim's questions.
func (s *shim) ask() ([][2]uint64, error) {
	handle, base, err := s.open()
	if err != nil {
		return nil, err
	}
	defer dlclose(handle)
	answers := make([][2]uint64, len(s.questions))
	for i := range answers {
		words := at[[2]uintptr](base + answersAt + uintptr(i)*answerSize)
		answers[i] = [2]uint64{uint64(words[0]), uint64(words[1])}
	}
	return answers, nil
}
