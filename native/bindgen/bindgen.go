// Package bindgen writes Go bindings for C code that package native loads. It is what "tenon bind" runs.
//
// Declarations come from debug information: the DWARF of objects, the metadata of IR, or the DWARF that a C compiler
// writes for some headers. Only what the inputs define is bound. Each architecture gets a Go file of its own.
package bindgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/libpath"
	"github.com/tenon/tenon/linker/x86"
	"github.com/tenon/tenon/native/driver"
	"github.com/tenon/tenon/native/process"
)

// An Input is an object, an archive, a shared library or an IR module.
type Input struct {
	Name   string
	Data   []byte
	Module *ir.Module // in place of Data; it is compiled, and so changed, if it is embedded
}

// Options say what to bind, and how. A pattern is as for [path.Match], and matches C names.
type Options struct {
	// Package and File are the names of the Go package and of its file, without a folder.
	Package, File string
	// Headers, if there are any, declare all that is bound. Each is a path, or a name as in #include <...>.
	Headers []string
	// Compiler is the command that reads them for this machine; nil means cc. CompilerFlags are for every machine.
	Compiler, CompilerFlags []string
	// Libraries and Folders are as after a compiler's -l and -L. A shared library is loaded when the program runs.
	Libraries, Folders []string
	// Targets are architectures to find the Libraries for, besides those of the inputs. With neither, it is this machine's.
	Targets []*graph.Arch
	// Only, if it is not empty, has the patterns of what to bind. The types that those need come with them.
	Only []string
	// Short has the patterns of the functions to call as native.BindShort does, and Errno of those that also return errno.
	Short, Errno []string
	// Embed copies the code to a folder beside the Go file, which embeds it.
	Embed bool
}

// A File is a result. Its name is relative to the package's folder.
type File struct {
	Name string
	Data []byte
}

type machine struct {
	arch   *graph.Arch
	goarch string
}

var machines = []machine{{x86.Arch, "amd64"}, {aarch64.Arch, "arm64"}, {arm.Arch, "arm"}}

// Generate returns the files of a binding, and a note for each declaration that Go cannot use.
func Generate(ctx context.Context, inputs []Input, options Options) (files []File, notes []string, err error) {
	if err := options.check(); err != nil {
		return nil, nil, err
	}
	system := new(process.Files)
	defer system.Close()
	libraries, err := sortByMachine(inputs, &options)
	if err != nil {
		return nil, nil, err
	}
	stem := strings.TrimSuffix(options.File, ".go")
	for i, l := range libraries {
		if err := l.read(ctx, &libpath.Search{Files: system, Arch: l.arch, Folders: options.Folders}); err != nil {
			return nil, nil, err
		}
		// The first file also serves every machine without one, so that the package builds everywhere.
		name, others := stem+"_"+l.goarch+".go", []*library(nil)
		if i == 0 {
			name, others = options.File, libraries[1:]
		}
		var embedded []File
		if options.Embed {
			if embedded, err = l.embed(ctx, stem+"_code/"+l.goarch); err != nil {
				return nil, nil, err
			}
		}
		source, skipped, err := l.write(embedded, others)
		if err != nil {
			return nil, nil, err
		}
		for _, note := range skipped {
			if len(libraries) > 1 {
				note = "on " + l.goarch + ", " + note
			}
			notes = append(notes, note)
		}
		files = append(append(files, embedded...), File{name, source})
	}
	return files, notes, nil
}

func (options *Options) check() error {
	if !token.IsIdentifier(options.Package) {
		return fmt.Errorf("%q is not a name for a Go package", options.Package)
	}
	for _, pattern := range slices.Concat(options.Only, options.Short, options.Errno) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return nil
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// sortByMachine returns a library for each architecture. An input that does not show one, such as a linker script, goes to them all.
func sortByMachine(inputs []Input, options *Options) ([]*library, error) {
	archs := make([]*graph.Arch, len(inputs))
	for i, in := range inputs {
		var err error
		if archs[i], err = in.arch(); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	wanted := slices.Concat(archs, options.Targets)
	var libraries []*library
	for _, m := range machines {
		if !slices.Contains(wanted, m.arch) && (cmp.Or(wanted...) != nil || m.goarch != runtime.GOARCH) {
			continue
		}
		l := &library{machine: m, options: options}
		for i, in := range inputs {
			if archs[i] == m.arch || archs[i] == nil {
				l.inputs = append(l.inputs, in)
			}
		}
		libraries = append(libraries, l)
	}
	if libraries == nil {
		return nil, errors.New("native code is for Linux on x86-64, AArch64 or ARM; choose one as the target")
	}
	return libraries, nil
}

func (in Input) arch() (*graph.Arch, error) {
	if in.Module == nil {
		return (&elf.Input{Name: in.Name, Data: in.Data}).Arch(), nil
	}
	if in.Module.Triple == "" {
		return nil, errors.New("the module has no target triple, on which the layout of its types depends")
	}
	return driver.Arch(in.Module.Triple)
}
