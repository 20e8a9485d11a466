package cxx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/internal/par"
)

// A Compile is an entry of a compilation database.
type Compile struct {
	File string
	Command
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
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if err := json.Unmarshal(data, &entries); err != nil {
		source := diag.Source{Name: path, Text: string(data)}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, source.At(max(int(syntax.Offset)-1, 0), syntax.Error())
		}
		return nil, source.At(-1, `expected a list of objects with "directory", "file", and "arguments" or "command"`)
	}
	var compiles []Compile
	for n, entry := range entries {
		args := entry.Arguments
		if len(args) == 0 {
			if args, err = splitCommand(entry.Command); err != nil {
				return nil, fmt.Errorf("%s: the command of entry %d: %w", path, n+1, err)
			}
		}
		if args = withoutLauncher(args); len(args) == 0 || entry.File == "" {
			return nil, fmt.Errorf(`%s: entry %d needs "file", and "arguments" or "command"`, path, n+1)
		}
		dir := from(filepath.Dir(path), entry.Directory)
		if mayCompileCXX(args) {
			compiles = append(compiles, Compile{from(dir, entry.File), Command{args, dir}})
		}
	}
	return compiles, nil
}

// from returns where a path leads from a folder.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ExplainProject explains compiles in parallel, each with more flags, and calls progress, one call
// at a time, as each ends. A coroutine that several files have alike is listed once. The error
// holds one for each compile that failed; the findings are those of the rest.
func ExplainProject(ctx context.Context, compiles []Compile, flags []string, jobs int, progress func(done int, file string)) (Findings, error) {
	var (
		findings = make([]Findings, len(compiles))
		failures = make([]error, len(compiles))
		lock     sync.Mutex
		done     int
	)
	standIn := sync.OnceValues(func() ([]string, error) { return standInCompiler(ctx) })
	par.For(jobs, len(compiles), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		c := compiles[i]
		found, err := explain(ctx, c.with(flags...), true, tenon.Options{Jobs: 1})
		if errors.Is(err, errNotClang) {
			found, err = explainWithStandIn(ctx, c.with(flags...), standIn)
		}
		if findings[i] = found; err != nil {
			failures[i] = diag.Source{Name: c.File}.At(-1, err.Error())
		}
		lock.Lock()
		defer lock.Unlock()
		done++
		progress(done, c.File)
	})
	return merge(findings), cmp.Or(ctx.Err(), errors.Join(failures...))
}

// standInCompiler returns the clang for a project that another compiler builds, which $CXX may well name.
func standInCompiler(ctx context.Context) ([]string, error) {
	if compiler, err := Compiler(ctx); err == nil {
		if _, err := (Command{Args: compiler}).plan(ctx, os.TempDir()); !errors.Is(err, errNotClang) {
			return compiler, nil
		}
	}
	return findClang(ctx)
}

// explainWithStandIn runs another compiler's command with clang, less the flags that clang does not know.
func explainWithStandIn(ctx context.Context, command Command, standIn func() ([]string, error)) (Findings, error) {
	compiler, err := standIn()
	if err != nil {
		return Findings{}, err
	}
	original := command.Args[0]
	command.Args = slices.Concat(compiler, command.Args[1:])
	found, err := explain(ctx, command, true, tenon.Options{Jobs: 1})
	if err != nil {
		unknown := regexp.MustCompile(`unknown argument:? '([^']+)'`).FindAllStringSubmatch(err.Error(), -1)
		for _, match := range unknown {
			command.Args = job(command.Args).without(match[1])
		}
		if unknown != nil {
			found, err = explain(ctx, command, true, tenon.Options{Jobs: 1})
		}
	}
	if len(found.Frames) > 0 {
		found.Warnings = append(found.Warnings, &diag.Diagnostic{
			Severity: diag.Warning,
			Message:  fmt.Sprintf("%s is not clang, so these are the frames of a build with %s", original, compiler[0]),
		})
	}
	return found, err
}

func merge(all []Findings) (merged Findings) {
	type identity struct {
		function string
		file     string
		line     int
		size     uint64
	}
	frames, warnings := map[identity]bool{}, map[string]bool{}
	for _, found := range all {
		for _, f := range found.Frames {
			if id := (identity{f.Function, filepath.Clean(f.Location.File), f.Location.Line, f.Size}); !frames[id] {
				frames[id], merged.Frames = true, append(merged.Frames, f)
			}
		}
		for _, w := range found.Warnings {
			if !warnings[w.Message] {
				warnings[w.Message], merged.Warnings = true, append(merged.Warnings, w)
			}
		}
	}
	return merged
}
