package libpath

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// Limits on the scripts that stand for libraries, which have a few lines and name a few files. All but the depth are for a whole link.
const maxScriptSize, maxScriptDepth, maxScriptInputs, maxScriptFolders = 1 << 20, 8, 10_000, 100

// tokens splits a linker script into names and parentheses, up to some number of them.
func tokens(script []byte, most int) (list []string) {
	for script = bytes.TrimPrefix(script, []byte("\ufeff")); len(script) > 0 && len(list) < most; {
		var token []byte
		if bytes.HasPrefix(script, []byte("/*")) {
			_, script, _ = bytes.Cut(script[2:], []byte("*/"))
			continue
		}
		switch end := bytes.IndexAny(script, " \t\r\n,;()\""); {
		case end != 0:
			if end < 0 {
				end = len(script)
			}
			token, script = script[:end], script[end:]
		case script[0] == '"':
			token, script, _ = bytes.Cut(script[1:], []byte(`"`))
		case script[0] == '(' || script[0] == ')':
			token, script = script[:1], script[1:]
		default:
			script = script[1:]
			continue
		}
		list = append(list, string(token))
	}
	return list
}

// isScript reports whether a file is text that lists inputs, as libc.so is.
func isScript(data []byte) bool {
	if bytes.IndexByte(data[:min(len(data), 64)], 0) >= 0 {
		return false
	}
	list := tokens(data[:min(len(data), maxScriptSize)], 2)
	return len(list) > 1 && list[1] == "(" && slices.Contains([]string{"INPUT", "GROUP", "OUTPUT_FORMAT", "OUTPUT_ARCH", "SEARCH_DIR"}, list[0])
}

// scriptSuits reports whether a script states no format, or that of an architecture.
func scriptSuits(script []byte, arch *graph.Arch) bool {
	list := tokens(script, 64)
	i := slices.Index(list, "OUTPUT_FORMAT")
	return i < 0 || i+2 >= len(list) || strings.HasPrefix(list[i+2], "elf"+strconv.Itoa(8*int(arch.PointerSize))) && strings.HasSuffix(list[i+2], arch.Name)
}

// expandScript returns the files in a script's INPUT and GROUP commands. Every archive is searched
// again anyway, so the two mean the same.
func (s *Search) expandScript(script *elf.Input, depth int) (inputs []*elf.Input, err error) {
	if depth >= maxScriptDepth {
		return nil, fmt.Errorf("its linker scripts refer to each other in a cycle, or more than %d deep", maxScriptDepth)
	}
	if s.scripts.size += len(script.Data); s.scripts.size > maxScriptSize {
		return nil, errors.New("the linker scripts have more than the limit of 1 MiB")
	}
	var open []string // the commands that enclose the next token
	for list := tokens(script.Data, maxScriptSize); len(list) > 0; list = list[1:] {
		switch name := list[0]; {
		case name == ")" && len(open) > 0:
			open = open[:len(open)-1]
		case len(open) > maxScriptDepth:
			return nil, fmt.Errorf("the linker script's commands are nested more than %d deep", maxScriptDepth)
		case len(list) > 1 && list[1] == "(" && slices.Contains([]string{"INPUT", "GROUP", "AS_NEEDED", "OUTPUT_FORMAT", "OUTPUT_ARCH", "SEARCH_DIR"}, name):
			open, list = append(open, name), list[1:]
		case len(open) == 0 || name == "(":
			return nil, fmt.Errorf("the linker script has %q, and may only list files with INPUT, GROUP and AS_NEEDED", name)
		case open[0] == "SEARCH_DIR":
			if s.scripts.folders++; s.scripts.folders > maxScriptFolders {
				return nil, fmt.Errorf("the linker scripts name more than the limit of %d folders", maxScriptFolders)
			}
			s.Folders = append(slices.Clip(s.Folders), name)
		case open[0] == "INPUT" || open[0] == "GROUP":
			if s.scripts.inputs++; s.scripts.inputs > maxScriptInputs {
				return nil, fmt.Errorf("the linker scripts name more than the limit of %d files", maxScriptInputs)
			}
			named, err := s.findListed(script, name, depth+1)
			if err != nil {
				return nil, err
			}
			for _, in := range named {
				in.AsNeeded = in.AsNeeded || slices.Contains(open, "AS_NEEDED")
			}
			inputs = append(inputs, named...)
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("the linker script ends within %s", open[len(open)-1])
	}
	return inputs, nil
}

func (s *Search) findListed(script *elf.Input, name string, depth int) ([]*elf.Input, error) {
	if library, ok := strings.CutPrefix(name, "-l"); ok {
		return s.find(library, depth)
	}
	name = s.rooted(name)
	candidates := []string{path.Dir(script.Name) + "/" + name, name}
	if path.IsAbs(name) {
		candidates[0] = s.Sysroot + name
	}
	for _, file := range candidates {
		if in := s.open(file); in != nil {
			return s.expand(in, depth)
		}
	}
	return s.find(":"+name, depth)
}
