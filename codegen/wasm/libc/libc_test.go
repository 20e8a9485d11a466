package libc

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	link "github.com/tenon/tenon/linker/wasm"
)

// A link trusts the files, so they are checked here.
func TestEachFileIsValidAndIndexed(t *testing.T) {
	files, _ := fs.ReadDir(sources, ".")
	names := 0
	for _, file := range files {
		source, _ := sources.ReadFile(file.Name())
		m, err := text.Parse(file.Name(), source, text.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if problems := verify.Module(m, verify.Options{}); len(problems) > 0 {
			t.Fatal(problems)
		}
		o, err := compile(source)
		if err != nil {
			t.Fatal(file.Name(), err)
		}
		for _, s := range o.Symbols {
			if s.Flags&(link.Undefined|link.Local) != 0 {
				continue
			}
			names++
			if index()[s.Name] == nil {
				t.Errorf("%s defines %s, and the index lacks it", file.Name(), s.Name)
			}
		}
		// The back end calls the library for what it cannot do in place, which must not be the function in hand.
		for n, f := range o.Functions {
			for _, r := range f.Relocs {
				if r.Kind == link.RelocFunction && o.Symbols[r.Index].Flags&link.Undefined == 0 && int(o.Symbols[r.Index].Index) == n {
					t.Errorf("%s calls itself", o.Symbols[r.Index].Name)
				}
			}
		}
	}
	if names != len(index()) {
		t.Errorf("the files define %d names, and the index has %d", names, len(index()))
	}
}

// Linking checks that each name that a file declares is defined, with the same type.
func TestEverythingLinks(t *testing.T) {
	options := link.Options{Reactor: true, Fallback: Member, Imports: []string{"main"}}
	for name := range index() {
		options.Exports = append(options.Exports, name)
	}
	program, err := link.Link(nil, options)
	if err != nil || !strings.Contains(string(program), "__divtf3") {
		t.Fatal(err)
	}
}
