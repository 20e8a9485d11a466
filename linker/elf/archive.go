package elf

import (
	"bytes"
	"cmp"
	abi "debug/elf"
	"fmt"
	"strings"

	"github.com/tenon/tenon/linker/internal/ar"
	"github.com/tenon/tenon/linker/internal/names"
)

// IsArchive reports whether the input is an ar file.
func (in *Input) IsArchive() bool { return ar.Is(in.Data) }

// Offers reports whether the input is an archive with a member that defines a symbol.
func (in *Input) Offers(name string) (bool, error) {
	if !in.IsArchive() {
		return false, nil
	}
	a, err := in.index()
	if err != nil {
		return false, err
	}
	_, ok := a.Find(names.KeyOf(name))
	return ok, nil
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
	for m, err := range a.Members {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		if seemsObject(m) {
			objects = append(objects, &Input{Name: in.Name + "(" + m.Name + ")", Data: m.Data})
		}
	}
	return objects, nil
}

// seemsObject tells objects, even damaged or foreign ones, from the other files that an archive may hold.
func seemsObject(m ar.Member) bool {
	return bytes.HasPrefix(m.Data, []byte(abi.ELFMAG)) || strings.HasSuffix(m.Name, ".o") || strings.HasSuffix(m.Name, ".obj")
}

// firstMember returns the content of an archive's first member, or nil.
func (in *Input) firstMember() []byte {
	if a, err := ar.Open(in.Data, in.ReadMember); err == nil {
		for m, err := range a.Members {
			if err == nil {
				return m.Data
			}
		}
	}
	return nil
}

// index returns the archive with its symbols indexed, which is done once.
func (in *Input) index() (*ar.Archive, error) {
	in.once.Do(func() {
		if in.archive, in.err = ar.Open(in.Data, in.ReadMember); in.err == nil {
			in.err = readIndex(in.archive)
		}
		if in.err != nil {
			in.err = fmt.Errorf("%s: %w", in.Name, in.err)
		}
	})
	return in.archive, in.err
}

func readIndex(a *ar.Archive) error {
	err := a.ReadIndex(func(m ar.Member) error {
		if !seemsObject(m) {
			return nil
		}
		o := object{data: m.Data}
		if err := o.open(); err != nil {
			return fmt.Errorf("%s: %w", m.Name, err)
		}
		for i := 1; i < o.symbolCount; i++ {
			if s := o.symbol(i); s.bind != abi.STB_LOCAL && s.defined() {
				a.Offer(stringAt(o.symbolNames, s.name), m.Offset)
			}
		}
		return nil
	})
	// Such a member would never be loaded, and its symbols would seem to be undefined.
	if offset, ok := a.Find(names.KeyOf(slimMarker)); ok && err == nil {
		m, err := a.Member(offset)
		return cmp.Or(err, fmt.Errorf("%s: %w", m.Name, errSlim))
	}
	return err
}
