package wasm

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/linker/internal/ar"
	"github.com/tenon/tenon/linker/internal/names"
)

// An archive is an ar file that is an input of a link.
type archive struct {
	*ar.Archive
	name  string
	taken ar.Taken
}

// openArchive reads the symbol index. GNU ar writes none for WebAssembly, and then the members are read to make one.
func openArchive(name string, data []byte) (_ *archive, err error) {
	a := &archive{name: name}
	if a.Archive, err = ar.Open(data, nil); err == nil {
		err = a.ReadIndex(a.scan)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}

func (a *archive) scan(m ar.Member) error {
	if !Is(m.Data) && !strings.HasSuffix(m.Name, ".o") {
		return nil
	}
	o, err := readInput(m.Name, m.Data)
	if err != nil {
		return err
	}
	for i := range o.Symbols {
		if s := &o.Symbols[i]; s.Flags&(Undefined|Local) == 0 {
			a.Offer(s.Name, m.Offset)
		}
	}
	return nil
}

// take returns the member that defines a name. It returns nil if there is none, or it was taken before.
func (a *archive) take(name string) (*Object, error) {
	offset, ok := a.Find(names.KeyOf(name))
	if !ok || a.taken.Has(offset) {
		return nil, nil
	}
	m, err := a.taken.Take(a.Archive, offset)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.name, err)
	}
	return readInput(a.name+"("+m.Name+")", m.Data)
}
