package libpath

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
)

// Options configure Link.
type Options struct {
	linker.ExecutableOptions
	Files     Files    // if nil, nothing is searched
	Libraries []string // as for [Search.Find]
	Folders   []string
	Sysroot   string
	// Pin has the program load the shared libraries that are named here by their paths. glibc's own are left to its loader.
	Pin bool
}

// Link is linker.LinkExecutable for inputs and libraries as a compiler's command line has them.
func Link(inputs []*elf.Input, options Options) (*linker.Image, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there are no inputs to link")
	}
	if options.Files == nil {
		if len(options.Libraries) > 0 {
			return nil, fmt.Errorf("cannot find the library %s, as there are no files to search; give it as an input", options.Libraries[0])
		}
		return linker.LinkExecutable(inputs, options.ExecutableOptions)
	}
	s := &Search{Files: options.Files, Arch: options.Arch, Folders: options.Folders, Sysroot: strings.TrimRight(options.Sysroot, "/")}
	for _, in := range inputs {
		if s.Arch == nil && !isScript(in.Data) {
			_, _ = s.Expand(in) // a thin archive shows its architecture only through its members
			s.Arch = in.Arch()
		}
	}
	if s.Arch == nil { // the link says what is wrong with the inputs
		return linker.LinkExecutable(inputs, options.ExecutableOptions)
	}
	var all []*elf.Input
	for _, in := range inputs {
		named, err := s.Expand(in)
		if err != nil {
			return nil, err
		}
		all = append(all, named...)
	}
	for _, name := range options.Libraries {
		named, err := s.Find(name)
		if err != nil {
			return nil, err
		}
		all = append(all, named...)
	}
	for _, in := range all {
		if name := path.Base(in.Name); options.Pin && in.IsShared() && !strings.HasPrefix(name, "libc.so") && !strings.HasPrefix(name, "ld-linux") {
			if in.Pinned, in.LoadName = true, in.Name; name == in.Name {
				in.LoadName = "./" + name
			}
		}
	}
	options.System = s
	return linker.LinkExecutable(all, options.ExecutableOptions)
}
