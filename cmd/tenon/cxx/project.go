package cxx

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx/source"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/internal/par"
)

// ExplainProject explains compiles in parallel, each with more flags, and calls progress, one call
// at a time, as each ends. A coroutine that several files have alike is listed once. The error
// holds one for each compile that could not be examined; the findings are those of the rest.
func ExplainProject(ctx context.Context, compiles []Compile, flags []string, jobs int, progress func(done int, file string, cached bool)) (Findings, error) {
	var (
		findings = make([]Findings, len(compiles))
		failures = make([]error, len(compiles))
		lock     sync.Mutex
		done     int
	)
	cache, standIn := openCache(), sync.OnceValues(func() ([]string, error) { return standInCompiler(ctx) })
	par.For(jobs, len(compiles), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		e := entry{Compile: compiles[i], cache: cache}
		e.Command = e.with(flags...)
		found, err := e.explain(ctx)
		// A cross compiler or Microsoft's may not be on this machine.
		absent := errors.Is(err, exec.ErrNotFound) && !strings.Contains(programName(e.Args[0]), "clang")
		if errors.Is(err, errNotClang) || absent {
			found, err = e.explainWithStandIn(ctx, standIn)
		}
		// Flags in a response file, or -x, make a file of another language look as if it may be C++.
		if errors.Is(err, errNoCode) && !source.IsCXX(e.File) && (strings.HasSuffix(e.File, ".c") || !visiblyHasCoroutines(e.File)) {
			err = nil
		}
		if findings[i] = found; err != nil {
			failures[i] = diag.Source{Name: e.File}.At(-1, err.Error())
		}
		lock.Lock()
		defer lock.Unlock()
		done++
		progress(done, e.File, e.cached)
	})
	return merge(findings), cmp.Or(ctx.Err(), errors.Join(failures...))
}

// An entry is a compile of a project, while it is examined.
type entry struct {
	Compile
	cache cache
	// replaced is the project's own compiler, once clang stands in for it.
	replaced string
	cached   bool
}

func (e *entry) explain(ctx context.Context) (Findings, error) {
	if programName(e.Args[0]) == "cl" {
		return Findings{}, errNotClang // it would compile the file when asked for its jobs
	}
	return examine(ctx, e.Command, tenon.Options{Jobs: 1}, func(u *unit) (found Findings, err error) {
		if !u.job.allowsCoroutines(u.version) && e.replaced == "" {
			return found, nil
		}
		if !u.job.allowsCoroutines(u.version) {
			u.job = u.job.with("-std=gnu++20") // g++ has them with -fcoroutines, and from release 16 on by default
		}
		text, err := u.preprocess(ctx)
		if err != nil || !mentionsCoroutines(text) {
			return found, err
		}
		found, e.cached, err = e.cache.lookUp(ctx, u, text, func() (Findings, error) { return u.explain(ctx) })
		if len(found.Frames) == 0 {
			return found, err
		}
		builder := u.builder(e.Launched)
		if e.replaced != "" {
			builder = tenon.BuiltByUnknown
			found.warn("%s is not clang, so these are the frames of a build with %s", e.replaced, e.Args[0])
		} else if builder == tenon.BuiltByUnknown {
			found.warn("the build does not use tenon cc for some of these frames, and with ThinLTO their sizes are decided only when the program is linked")
		} else if builder == tenon.BuiltByClang {
			found.warn("the build does not use tenon cc for some of these frames, which therefore have clang's own sizes")
		}
		for i := range found.Frames {
			found.Frames[i].BuiltBy = builder
		}
		return found, err
	})
}

// standInCompiler returns the clang for a project that another compiler builds, which $CXX may well name.
func standInCompiler(ctx context.Context) ([]string, error) {
	if compiler, err := Compiler(ctx); err == nil && programName(compiler[0]) != "cl" {
		if _, err := (Command{Args: compiler}).plan(ctx, os.TempDir()); !errors.Is(err, errNotClang) {
			return compiler, nil
		}
	}
	return findClang(ctx)
}

// explainWithStandIn runs another compiler's command with clang, less the flags that clang does not know.
func (e *entry) explainWithStandIn(ctx context.Context, standIn func() ([]string, error)) (Findings, error) {
	compiler, err := standIn()
	if err != nil {
		return Findings{}, err
	}
	if e.replaced = e.Args[0]; programName(e.replaced) == "cl" {
		compiler = append(slices.Clip(compiler), "--driver-mode=cl")
	}
	e.Args = slices.Concat(compiler, job(e.Args[1:]).without("-fcoroutines"))
	found, err := e.explain(ctx)
	if err == nil {
		return found, nil
	}
	unknown := regexp.MustCompile(`unknown argument:? '([^']+)'`).FindAllStringSubmatch(err.Error(), -1)
	if unknown == nil {
		return found, err
	}
	for _, match := range unknown {
		e.Args = job(e.Args).without(match[1])
	}
	return e.explain(ctx)
}

// merge lists once each coroutine that several files have alike. The linker may keep any file's copy,
// so the one that is listed is the least certain to be Tenon's.
func merge(all []Findings) (merged Findings) {
	type identity struct {
		function, file string
		line           int
		size           uint64
	}
	doubt := map[string]int{tenon.BuiltByClang: 1, tenon.BuiltByUnknown: 2}
	places, warnings := map[identity]int{}, map[string]bool{}
	for _, found := range all {
		for _, f := range found.Frames {
			id := identity{f.Function, filepath.Clean(f.Location.File), f.Location.Line, f.Size}
			at, seen := places[id]
			if !seen {
				places[id], merged.Frames = len(merged.Frames), append(merged.Frames, f)
				continue
			}
			kept := &merged.Frames[at]
			if kept.CompilerSize = max(kept.CompilerSize, f.CompilerSize); doubt[f.BuiltBy] > doubt[kept.BuiltBy] {
				kept.BuiltBy, kept.Source = f.BuiltBy, f.Source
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
