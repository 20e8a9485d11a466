// Package libpath finds the files of a link as ld does: libraries by name in a list of folders, the
// files that a small linker script stands for, and the members of a thin archive.
//
// It reads only through the [Files] that it is given.
package libpath

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// Files is read access to a file system, by paths with slashes.
type Files interface {
	// ReadFile returns bytes that the caller does not change.
	ReadFile(name string) ([]byte, error)
	// List returns the names in a folder, or none if it cannot be read.
	List(folder string) []string
}

// A Search finds libraries for one architecture. It passes over those for any other.
type Search struct {
	Files Files
	Arch  *graph.Arch
	// Folders are searched before the system's. One that starts with "=" is within Sysroot.
	Folders []string
	// Sysroot is the root of the system's folders.
	Sysroot string

	files   map[string]*elf.Input               // those that were read, by path
	rest    []string                            // the folders that cost some reading to find
	scripts struct{ size, inputs, folders int } // so far
}

// folders yields the folders to search, in order.
func (s *Search) folders(yield func(string) bool) {
	for _, folder := range s.Folders {
		if !yield(s.rooted(folder)) {
			return
		}
	}
	triple := crt.Triple(s.Arch)
	for _, folder := range [...]string{
		"/usr/local/lib/" + triple, "/lib/" + triple, "/usr/lib/" + triple, "/usr/local/lib64", "/lib64", "/usr/lib64",
		"/usr/local/lib", "/lib", "/usr/lib", "/usr/" + triple + "/lib",
	} {
		if !yield(s.Sysroot + folder) {
			return
		}
	}
	if s.rest == nil {
		s.rest = append(s.compilerFolders(), s.configuredFolders("/etc/ld.so.conf", 0)...)
	}
	for _, folder := range s.rest {
		if !yield(folder) {
			return
		}
	}
}

func (s *Search) rooted(name string) string {
	for _, prefix := range [...]string{"=", "$SYSROOT"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return s.Sysroot + rest
		}
	}
	return name
}

// compilerFolders returns those of the installed releases of gcc, the newest first.
func (s *Search) compilerFolders() []string {
	folders := []string{}
	wanted := target.Parse(crt.Triple(s.Arch))
	for _, root := range slices.Compact([]string{s.Sysroot, ""}) { // a cross compiler lies outside the sysroot
		for _, parent := range [...]string{root + "/usr/lib/gcc", root + "/usr/lib64/gcc", root + "/usr/lib/gcc-cross"} {
			for _, triple := range s.Files.List(parent) {
				if t := target.Parse(triple); t.OS != target.Linux || !wanted.CanRun(t) {
					continue
				}
				for _, release := range newestFirst(s.Files.List(parent+"/"+triple), "") {
					folders = append(folders, parent+"/"+triple+"/"+release)
				}
			}
		}
	}
	return folders
}

// configuredFolders returns the folders that the loader's configuration lists.
func (s *Search) configuredFolders(file string, depth int) (folders []string) {
	text, _ := s.Files.ReadFile(s.Sysroot + file) // many systems have none
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) == 1:
			folders = append(folders, s.Sysroot+words[0])
		case len(words) == 2 && words[0] == "include" && depth < 2:
			folder, pattern := path.Split(words[1])
			if !path.IsAbs(folder) {
				folder = "/etc/" + folder
			}
			for _, name := range s.Files.List(s.Sysroot + path.Clean(folder)) {
				if ok, _ := path.Match(pattern, name); ok {
					folders = append(folders, s.configuredFolders(folder+name, depth+1)...)
				}
			}
		}
	}
	return folders
}

// newestFirst returns the names that are a prefix and then a release number, by that number's first part.
func newestFirst(all []string, prefix string) []string {
	release := func(name string) int {
		rest, ok := strings.CutPrefix(name, prefix)
		n, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
		if !ok || err != nil {
			return -1
		}
		return n
	}
	all = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return release(name) < 0 })
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(release(b)-release(a), strings.Compare(a, b)) })
	return all
}

// read returns the file at a path. One that is named many times is read once, and an archive is indexed once.
func (s *Search) read(file string) (*elf.Input, error) {
	in := s.files[file]
	if in == nil {
		data, err := s.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if s.files == nil {
			s.files = map[string]*elf.Input{}
		}
		in = &elf.Input{Name: file, Data: data}
		s.files[file] = in
	}
	if in.IsArchive() {
		return in, nil
	}
	return &elf.Input{Name: file, Data: in.Data}, nil // each mention of a shared library has its own AsNeeded and LoadName
}

// open returns the file at a path, or nil if it is absent or for another architecture.
func (s *Search) open(file string) *elf.Input {
	in, err := s.read(file)
	if err != nil {
		return nil
	}
	if !in.Suits(s.Arch) || isScript(in.Data) && !scriptSuits(in.Data, s.Arch) {
		return nil
	}
	return in
}

// first returns the first file that has one of some names in some folder.
func (s *Search) first(candidates ...string) *elf.Input {
	for folder := range s.folders {
		for _, name := range candidates {
			if in := s.open(folder + "/" + name); in != nil {
				in.LoadName = name
				return in
			}
		}
	}
	return nil
}

// Library returns the file with an exact name, or nil. It implements linker.System.
func (s *Search) Library(name string, neededBy *elf.Input) *elf.Input {
	if strings.Contains(name, "/") {
		return s.open(name)
	}
	if in := s.first(name); in != nil || neededBy == nil {
		return in
	}
	return s.open(path.Dir(neededBy.Name) + "/" + name)
}

// Find returns the inputs that -l NAME stands for. NAME may also be a soname, a path, or ":FILE".
func (s *Search) Find(name string) ([]*elf.Input, error) { return s.find(name, 0) }

func (s *Search) find(name string, depth int) ([]*elf.Input, error) {
	file, exact := strings.CutPrefix(name, ":")
	var in *elf.Input
	switch {
	case strings.Contains(file, "/"):
		var err error
		if in, err = s.read(file); err != nil {
			return nil, err
		}
	case exact || strings.HasSuffix(file, ".so") || strings.Contains(file, ".so."):
		in = s.first(file)
	default:
		file = "lib" + name + ".so or lib" + name + ".a"
		if in = s.first("lib"+name+".so", "lib"+name+".a"); in == nil {
			in = s.numbered("lib" + name + ".so.")
		}
	}
	if in == nil {
		return nil, fmt.Errorf("cannot find the library %s: there is no %s for %s in the system's folders, or in any that -L names", name, file, s.Arch.Name)
	}
	return s.expand(in, depth)
}

// numbered finds a library such as libz.so.1 on a system without its development files.
func (s *Search) numbered(prefix string) *elf.Input {
	for folder := range s.folders {
		for _, name := range newestFirst(s.Files.List(folder), prefix) {
			if in := s.open(folder + "/" + name); in != nil {
				in.LoadName = name
				return in
			}
		}
	}
	return nil
}

// Expand returns the inputs that a file stands for: those of a linker script, or else itself.
// It lets a thin archive read its members.
func (s *Search) Expand(in *elf.Input) ([]*elf.Input, error) { return s.expand(in, 0) }

func (s *Search) expand(in *elf.Input, depth int) ([]*elf.Input, error) {
	if in.IsArchive() {
		in.ReadMember = func(name string) ([]byte, error) {
			if !path.IsAbs(name) {
				name = path.Dir(in.Name) + "/" + name
			}
			return s.Files.ReadFile(name)
		}
	}
	if !isScript(in.Data) {
		return []*elf.Input{in}, nil
	}
	return s.expandScript(in, depth)
}
