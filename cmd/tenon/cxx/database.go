package cxx

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon/tenon/cmd/tenon/cxx/source"
	"github.com/tenon/tenon/core/diag"
)

// A Compile is an entry of a compilation database.
type Compile struct {
	File string
	Command
	// Launched says that the build is set up to run the command through tenon cc, which Command leaves out.
	Launched bool
}

// ReadDatabase returns the compiles of C++ in a compile_commands.json, given it or its folder.
func ReadDatabase(path string) ([]Compile, error) {
	if !isRegular(path) {
		path = filepath.Join(path, "compile_commands.json")
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; CMake writes one when configured with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", path)
	} else if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text := diag.Source{Name: path, Text: string(data)}
	if !utf8.Valid(data) {
		return nil, text.At(strings.IndexRune(text.Text, utf8.RuneError), "this is neither UTF-8 nor UTF-16 with a byte-order mark")
	}
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if err := json.Unmarshal(data, &entries); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, text.At(max(int(syntax.Offset)-1, 0), syntax.Error())
		}
		return nil, text.At(-1, `expected a list of objects with "directory", "file", and "arguments" or "command"`)
	}
	var compiles []Compile
	configured := cmakeLaunchesTenon(filepath.Dir(resolved(path)))
	for n, entry := range entries {
		args := entry.Arguments
		if len(args) == 0 {
			if args, err = splitCommand(entry.Command); err != nil {
				return nil, fmt.Errorf("%s: the command of entry %d: %w", path, n+1, err)
			}
		}
		args, launched := withoutLauncher(args)
		if len(args) == 0 || entry.File == "" {
			return nil, fmt.Errorf(`%s: entry %d needs "file", and "arguments" or "command"`, path, n+1)
		}
		dir := from(filepath.Dir(path), entry.Directory)
		if file := from(dir, entry.File); source.IsCXX(file) || mayCompileCXX(args) || visiblyHasCoroutines(file) {
			compiles = append(compiles, Compile{file, Command{args, dir}, launched || configured})
		}
	}
	if compiles == nil {
		return nil, text.At(-1, "no entry compiles C++")
	}
	return compiles, nil
}

// resolved returns an absolute path with no symbolic link in it, as far as that can be told.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	path, _ = filepath.Abs(path) // without a current folder, nothing matches
	return path
}

// Pick returns the compiles of some files and folders.
func Pick(compiles []Compile, paths []string) ([]Compile, error) {
	const separator = string(filepath.Separator)
	var picked []Compile
	for _, path := range paths {
		prefix, before := strings.TrimSuffix(resolved(path), separator)+separator, len(picked)
		for _, c := range compiles {
			if strings.HasPrefix(resolved(c.File)+separator, prefix) {
				picked = append(picked, c)
			}
		}
		if len(picked) == before {
			return nil, fmt.Errorf("compile_commands.json compiles no C++ in %s", path)
		}
	}
	return picked, nil
}

// from returns where a path leads from a folder.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// cmakeLaunchesTenon reports whether the CMakeCache.txt of a build makes tenon cc the launcher of C++ compiles.
func cmakeLaunchesTenon(build string) bool {
	cache, _ := os.ReadFile(filepath.Join(build, "CMakeCache.txt")) // other build systems have none
	for line := range strings.Lines(string(cache)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); strings.HasPrefix(name, "CMAKE_CXX_COMPILER_LAUNCHER:") {
			_, hasTenon := withoutLauncher(append(strings.Split(value, ";"), "compiler"))
			return hasTenon
		}
	}
	return false
}

// visiblyHasCoroutines reports whether a source file has one of their keywords itself.
func visiblyHasCoroutines(path string) bool {
	if !isRegular(path) {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && mentionsCoroutines(text)
}
