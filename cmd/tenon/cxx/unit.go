package cxx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native/toolchain"
)

// A unit is one job that compiles C++, and a folder for its stages.
type unit struct {
	job     job
	version int    // of clang
	dir     string // where the job runs
	scratch string
	options tenon.Options
}

func (u *unit) run(ctx context.Context, j job) (transcript, error) { return Command{j, u.dir}.run(ctx) }

func (u *unit) file(name string) string { return filepath.Join(u.scratch, name) }

// source returns the path of the job's input from the current folder.
func (u *unit) source() string { return from(u.dir, u.job.input()) }

// mayHaveCoroutines looks for their keywords, which takes a fraction of the time of a compile.
func (u *unit) mayHaveCoroutines(ctx context.Context) bool {
	if !u.job.allowsCoroutines(u.version) {
		return false
	}
	if !isRegular(u.source()) {
		return true // it can be read only once
	}
	if text, err := os.ReadFile(u.source()); err != nil || mentionsCoroutines(text) {
		return true
	}
	out, err := u.run(ctx, u.job.withoutReports().writing("-E", "-").with("-P", "-w"))
	return err != nil || mentionsCoroutines(out.stdout)
}

func mentionsCoroutines(text []byte) bool {
	return slices.ContainsFunc([]string{"co_await", "co_yield", "co_return"}, func(keyword string) bool {
		return bytes.Contains(text, []byte(keyword))
	})
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// obstacles are the jobs that cannot run in stages, by a prefix of one of their flags.
var obstacles = []struct {
	what     string
	prefixes []string
}{
	{"link-time optimisation", []string{"-flto"}},
	{"modules", []string{"-fmodule-file=", "-fmodule-output", "-fprebuilt-module-path", "-fmodules-cache-path", "-fmodules-ts", "c++-module"}},
	{"-save-temps", []string{"-save-temps"}},
	{"-fembed-bitcode", []string{"-fembed-bitcode=all", "-fembed-bitcode=bitcode"}},
	{"offloading", []string{"-fopenmp-targets", "--offload-targets", "-fsycl"}},
	// These count or weigh the blocks of the program as they are before it is optimised.
	{"coverage", []string{"-coverage-notes-file", "-coverage-data-file", "-fprofile-arcs", "-ftest-coverage", "-fcoverage-mapping"}},
	{"profile-guided optimisation", []string{"-fprofile-instrument", "-fprofile-sample-use", "-fmemory-profile-use", "-fpseudo-probe"}},
}

const (
	oldestClang = ir.OldestVersion
	// Before this release, a job that reads IR forgets -exception-model.
	keepsExceptionModel = 21
)

// obstacle returns why the job cannot run in stages, or nil.
func (u *unit) obstacle() error {
	for _, o := range obstacles {
		if slices.ContainsFunc(o.prefixes, func(prefix string) bool { return u.job.prefixed(prefix) != "" }) {
			return errors.New("the command uses " + o.what)
		}
	}
	switch {
	case u.version < oldestClang:
		return fmt.Errorf("clang %d is older than %d", u.version, oldestClang)
	case u.version < keepsExceptionModel && (u.job.has("-exception-model=wasm") || u.job.has("-exception-model=sjlj")):
		return fmt.Errorf("clang %d cannot compile IR with %s", u.version, u.job.prefixed("-exception-model="))
	case !isRegular(u.source()):
		return errors.New("the source is not a regular file")
	}
	return nil
}

// frontEnd writes the unit's unoptimised bitcode, and reports whether it has coroutines.
func (u *unit) frontEnd(ctx context.Context) (out transcript, hasCoroutines bool, err error) {
	// With the order of uses kept, compiling the bitcode gives what compiling the source gives.
	out, err = u.run(ctx, u.job.writing("-emit-llvm-bc", u.unoptimized()).with("-disable-llvm-passes", "-emit-llvm-uselists"))
	if err != nil {
		return out, false, err
	}
	bitcode, err := os.ReadFile(u.unoptimized())
	// Bitcode has the names of functions in a table of plain bytes.
	return out, bytes.Contains(bitcode, []byte("llvm.coro.id")), err
}

func (u *unit) unoptimized() string { return u.file("front.bc") }

// An optimizer takes a unit's bitcode as far as clang does before it splits coroutines.
// The zero value leaves it as it is.
type optimizer struct {
	opt    toolchain.Tool
	passes string
	args   []string
}

// optimizer finds the opt of the unit's clang, unless the job does not optimise.
func (u *unit) optimizer(ctx context.Context) (optimizer, error) {
	level := u.job.level()
	if level == "O0" {
		return optimizer{}, nil
	}
	opt, err := toolchain.Tool{Path: u.job[0], Version: u.version}.Sibling(ctx, "opt")
	if err != nil {
		return optimizer{}, err
	}
	passes, err := opt.PassesBeforeSplit(ctx, level)
	if err != nil {
		return optimizer{}, err
	}
	args := append(u.job.values("-mllvm"), "-disable-verify")
	if u.job.has("-fno-unroll-loops") || level == "O1" && !u.job.has("-funroll-loops") {
		args = append(args, "-disable-loop-unrolling")
	}
	return optimizer{opt, passes, args}, nil
}

func (o optimizer) optimizes() bool { return o.args != nil }

// readyToSplit returns the module in a file at the point where clang would split its coroutines.
func (u *unit) readyToSplit(ctx context.Context, o optimizer, path string) (*ir.Module, error) {
	if !o.optimizes() {
		return u.load(path)
	}
	optimized, passes := u.file("optimized.bc"), o.passes
	if path != u.unoptimized() {
		// It has run, and would refuse a function that has had ramps inlined.
		passes = strings.Replace(passes, ",coro-early", "", 1)
	}
	if _, err := u.run(ctx, slices.Concat(job{o.opt.Path, "-passes=" + passes}, o.args, job{path, "-o", optimized})); err != nil {
		return nil, err
	}
	return u.load(optimized)
}

func (u *unit) load(path string) (*ir.Module, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, _, err := tenon.Load(u.job.input(), data, u.options)
	if err != nil {
		return nil, err
	}
	m.Dialect.Version = ir.DialectOf(u.version).Version
	return m, nil
}

// save writes a module for clang to read, and returns its path.
func (u *unit) save(m *ir.Module, name string) (string, error) {
	file, err := os.Create(u.file(name + ".bc"))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(tenon.Write(file, m, tenon.Bitcode, u.options), file.Close())
}

// mostRounds bounds how often a unit is optimised before its last coroutine is split.
const mostRounds = 3

// split writes the unit's IR with its coroutines split, and returns its path. The cleanup is left
// to clang, which can then still elide allocations.
//
// clang splits a coroutine after those that it calls, whose ramps it inlines and whose frames it
// may then elide. Rounds do the same. inspect, if not nil, sees the module before each.
func (u *unit) split(ctx context.Context, o optimizer, inspect func(*ir.Module) error) (string, error) {
	path := u.unoptimized()
	for round := 1; ; round++ {
		m, err := u.readyToSplit(ctx, o, path)
		if err == nil && inspect != nil {
			err = inspect(m)
		}
		if err != nil {
			return "", err
		}
		passes := "coro-split<elide;leaves>"
		if !o.optimizes() {
			passes = "coro-early,coro-split"
		} else if round == mostRounds {
			passes = "coro-split<elide>"
		}
		if _, err := tenon.Opt(m, passes, tenon.OptOptions{Jobs: u.options.Jobs}); err != nil {
			return "", err
		}
		if path, err = u.save(m, "split"); err != nil || round == mostRounds || !hasUnsplit(m) {
			return path, err
		}
	}
}

func hasUnsplit(m *ir.Module) bool {
	return slices.ContainsFunc(m.Definitions(), func(f *ir.Function) bool { return f.HasAttr(ir.AttrPresplitCoroutine) })
}
