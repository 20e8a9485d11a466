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

// Limits on the scripts that stand for libraries, which have a few lines and name a few files.
const maxScriptSize, maxScriptDepth, maxScriptInputs = 1 << 20, 8, 10_000

// tokens splits a linker script into names and parentheses.
func tokens(script string) (list []string) {
	for script = strings.TrimPrefix(script, "\ufeff"); script != ""; {
		switch end := strings.IndexAny(script, " \t\r\n,;()\""); {
		case strings.HasPrefix(script, "/*"):
			_, script, _ = strings.Cut(script[2:], "*/")
		case script[0] == '"':
			var name string
			name, script, _ = strings.Cut(script[1:], `"`)
			list = append(list, name)
		case end == 0:
			if script[0] == '(' || script[0] == ')' {
				list = append(list, script[:1])
			}
			script = script[1:]
		case end < 0:
			return append(list, script)
		default:
			list, script = append(list, script[:end]), script[end:]
		}
	}
	return list
}

// isScript reports whether a file is text that lists inputs, as libc.so is.
func isScript(data []byte) bool {
	if len(data) > maxScriptSize || bytes.HasPrefix(data, []byte("!<")) || bytes.IndexByte(data, 0) >= 0 {
		return false
	}
	list := tokens(string(data))
	return len(list) > 1 && list[1] == "(" && slices.Contains([]string{"INPUT", "GROUP", "OUTPUT_FORMAT", "OUTPUT_ARCH", "SEARCH_DIR"}, list[0])
}

// scriptSuits reports whether a script states no format, or that of an architecture.
func scriptSuits(script []byte, arch *graph.Arch) bool {
	list := tokens(string(script))
	i := slices.Index(list, "OUTPUT_FORMAT")
	return i < 0 || i+2 >= len(list) || strings.HasPrefix(list[i+2], "elf"+strconv.Itoa(8*int(arch.PointerSize))) && strings.HasSuffix(list[i+2], arch.Name)
}

// expandScript returns the files in a script's INPUT and GROUP commands. Every archive is searched
// again anyway, so the two mean the same.
func (s *Search) expandScript(script *elf.Input, depth int) (inputs []*elf.Input, err error) {
	if s.listed++; depth >= maxScriptDepth || s.listed > maxScriptInputs {
		return nil, errors.New("its linker scripts refer to each other in a cycle, or too often")
	}
	var open []string // the commands that enclose the next token
	for list := tokens(string(script.Data)); len(list) > 0; list = list[1:] {
		switch name := list[0]; {
		case name == ")" && len(open) > 0:
			open = open[:len(open)-1]
		case len(list) > 1 && list[1] == "(" && slices.Contains([]string{"INPUT", "GROUP", "AS_NEEDED", "OUTPUT_FORMAT", "OUTPUT_ARCH", "SEARCH_DIR"}, name):
			open, list = append(open, name), list[1:]
		case len(open) == 0 || name == "(":
			return nil, fmt.Errorf("the linker script has %q, and may only list files with INPUT, GROUP and AS_NEEDED", name)
		case open[0] == "SEARCH_DIR":
			s.Folders = append(slices.Clip(s.Folders), name)
		case open[0] == "INPUT" || open[0] == "GROUP":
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
