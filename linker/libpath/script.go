package libpath

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// Limits on the scripts that stand for libraries, which have a few lines and name a few files. All but the depth are for a whole link.
const maxScriptSize, maxScriptDepth, maxScriptInputs, maxScriptFolders = 1 << 20, 8, 10_000, 100

// A token is a name or a parenthesis. A comment or a string that has no end is the token "/*" or `"`.
type token struct {
	text   string
	offset int
}

func withoutByteOrderMark(script []byte) []byte { return bytes.TrimPrefix(script, []byte("\ufeff")) }

// tokens splits the start of a linker script into at most some number of tokens.
func tokens(script []byte, most int) (list []token) {
	const separators = " \t\r\n\f,;"
	script = withoutByteOrderMark(script[:min(len(script), maxScriptSize)])
	for rest := script; len(rest) > 0 && len(list) < most; {
		var text []byte
		var closed bool
		offset := len(script) - len(rest)
		switch {
		case bytes.HasPrefix(rest, []byte("/*")):
			if _, rest, closed = bytes.Cut(rest[2:], []byte("*/")); !closed {
				text = []byte("/*")
			}
		case rest[0] == '#':
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		case rest[0] == '"':
			if text, rest, closed = bytes.Cut(rest[1:], []byte(`"`)); !closed {
				text = []byte(`"`)
			}
		case rest[0] == '(' || rest[0] == ')':
			text, rest = rest[:1], rest[1:]
		case strings.IndexByte(separators, rest[0]) >= 0:
			rest = rest[1:]
		default:
			text = rest
			if end := bytes.IndexAny(rest, separators+`()"`); end >= 0 {
				text = rest[:end]
			}
			rest = rest[len(text):]
		}
		if len(text) > 0 {
			list = append(list, token{string(text), offset})
		}
	}
	return list
}

// startsCommand reports whether tokens start with the name of a command and its parenthesis.
func startsCommand(list []token) bool {
	return len(list) > 1 && list[1].text == "(" &&
		slices.Contains([]string{"INPUT", "GROUP", "AS_NEEDED", "OUTPUT_FORMAT", "OUTPUT_ARCH", "SEARCH_DIR"}, list[0].text)
}

// isScript reports whether a file is text that lists inputs, as libc.so is.
func isScript(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 64)], 0) < 0 && !bytes.HasPrefix(data, []byte("!<")) && startsCommand(tokens(data, 2))
}

// scriptSuits reports whether a script states no format, or that of an architecture.
func scriptSuits(script []byte, arch *graph.Arch) bool {
	list := tokens(script, 64)
	i := slices.IndexFunc(list, func(t token) bool { return t.text == "OUTPUT_FORMAT" })
	if i < 0 || i+2 >= len(list) {
		return true
	}
	format := list[i+2].text
	return strings.HasPrefix(format, "elf"+strconv.Itoa(8*int(arch.PointerSize))) && strings.HasSuffix(format, arch.Name)
}

// expandScript returns the files in a script's INPUT and GROUP commands. Every archive is searched
// again anyway, so the two mean the same.
func (s *Search) expandScript(script *elf.Input, depth int) (inputs []*elf.Input, err error) {
	if s.scripts.size += len(script.Data); s.scripts.size > maxScriptSize {
		return nil, diag.Source{Name: script.Name}.At(-1, "the linker scripts have more than the limit of 1 MiB")
	}
	fail := func(at token, format string, args ...any) ([]*elf.Input, error) {
		return nil, diag.Source{Name: script.Name, Text: string(withoutByteOrderMark(script.Data))}.At(at.offset, fmt.Sprintf(format, args...))
	}
	var open []token // the commands that enclose the next token
	for list := tokens(script.Data, maxScriptSize); len(list) > 0; list = list[1:] {
		switch t := list[0]; {
		case t.text == "/*" || t.text == `"`:
			return fail(t, "this %s is never closed", t.text)
		case t.text == ")" && len(open) > 0:
			open = open[:len(open)-1]
		case startsCommand(list):
			if open, list = append(open, t), list[1:]; len(open) > maxScriptDepth {
				return fail(t, "the linker script's commands are nested more than %d deep", maxScriptDepth)
			}
		case len(open) == 0 || t.text == "(" || open[0].text == "AS_NEEDED":
			return fail(t, "a linker script may only list files, with INPUT and GROUP, and AS_NEEDED within those")
		case open[0].text == "SEARCH_DIR":
			if s.scripts.folders++; s.scripts.folders > maxScriptFolders {
				return fail(t, "the linker scripts name more than the limit of %d folders", maxScriptFolders)
			}
			s.Folders = append(slices.Clip(s.Folders), t.text)
		case open[0].text == "INPUT" || open[0].text == "GROUP":
			if s.scripts.inputs++; s.scripts.inputs > maxScriptInputs {
				return fail(t, "the linker scripts name more than the limit of %d files", maxScriptInputs)
			}
			if depth == maxScriptDepth {
				return fail(t, "the linker scripts refer to each other in a cycle, or more than %d deep", maxScriptDepth)
			}
			named, err := s.findListed(script, t.text, depth+1)
			if _, placed := errors.AsType[*diag.Diagnostic](err); placed {
				return nil, err
			} else if err != nil {
				return fail(t, "%v", err)
			}
			asNeeded := slices.ContainsFunc(open, func(command token) bool { return command.text == "AS_NEEDED" })
			for _, in := range named {
				in.AsNeeded = in.AsNeeded || asNeeded
			}
			inputs = append(inputs, named...)
		}
	}
	if len(open) > 0 {
		return fail(open[len(open)-1], "the linker script ends within %s", open[len(open)-1].text)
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
