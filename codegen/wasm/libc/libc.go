// Package libc is the small C library that a WebAssembly program gets when its inputs bring none:
// start-up, the allocator, operator new, strings, printf, and what compilers call for 128-bit arithmetic.
//
// It runs inside the program, not inside Tenon. It is written in LLVM IR, in the .ll files of this
// folder. Each is like a member of an archive: Tenon's own back end compiles it when a link first
// needs one of its names. No pass runs on it, so none can turn a function into a call of itself.
//
// A definition must start a line, with "define" or with its name, so that it can be found without parsing.
package libc

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/tenon/tenon/codegen/wasm"
	"github.com/tenon/tenon/core/text"
	link "github.com/tenon/tenon/linker/wasm"
)

//go:embed *.ll
var sources embed.FS

// Member returns the object that defines a name, or nil if the library has none. It is the
// Fallback of a link. The object is shared, and must not be changed.
func Member(name string) (*link.Object, error) {
	if member := index()[name]; member != nil {
		return member()
	}
	return nil, nil
}

// index has, for each name, the function that compiles its file once.
var index = sync.OnceValue(func() map[string]func() (*link.Object, error) {
	members := make(map[string]func() (*link.Object, error), 256)
	files, _ := fs.ReadDir(sources, ".") // an embedded folder can always be read
	for _, file := range files {
		source, _ := sources.ReadFile(file.Name())
		member := sync.OnceValues(func() (*link.Object, error) { return compile(source) })
		for line := range strings.Lines(string(source)) {
			if name := definedBy(line); name != "" {
				members[name] = member
			}
		}
	}
	return members
})

// definedBy returns the name that a line defines for other files, or "".
func definedBy(line string) string {
	if line[0] != '@' && !strings.HasPrefix(line, "define ") {
		return ""
	}
	for _, linkage := range [...]string{" internal ", " private ", " external "} {
		if strings.Contains(line, linkage) {
			return ""
		}
	}
	_, rest, _ := strings.Cut(line, "@")
	return rest[:strings.IndexAny(rest, " (")]
}

func compile(source []byte) (*link.Object, error) {
	m, err := text.Parse("the built-in C library", source, text.Options{Jobs: 1})
	if err == nil {
		err = m.SetTarget(wasm.Triple)
	}
	if err != nil {
		return nil, err
	}
	return wasm.Compile(m, wasm.Options{Jobs: 1})
}
