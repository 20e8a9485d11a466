package cxx

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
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
	text, err := u.preprocess(ctx)
	return err != nil || mentionsCoroutines(text)
}

func (u *unit) preprocess(ctx context.Context) ([]byte, error) {
	out, err := u.run(ctx, u.job.withoutReports().writing("-E", "-").with("-w"))
	return out.stdout, err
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
	{"modules", []string{"-fmodule-file=", "-fmodule-output", "-fprebuilt-module-path", "-fmodules-cache-path", "-fmodules-ts", "c++-module"}},
	{"-save-temps", []string{"-save-temps"}},
	{"-fembed-bitcode", []string{"-fembed-bitcode=all", "-fembed-bitcode=bitcode"}},
	{"offloading", []string{"-fopenmp-targets", "--offload-targets", "-fsycl"}},
	// These tie counts to the lines of each function, and a split coroutine is several functions.
	{"gcov", []string{"-coverage-notes-file", "-coverage-data-file", "-fprofile-arcs", "-ftest-coverage"}},
	{"a sampled profile", []string{"-fprofile-sample-use", "-fmemory-profile-use", "-fpseudo-probe"}},
}

const (
	oldestClang = ir.OldestVersion
	// Before this release, a job that reads IR forgets -exception-model.
	keepsExceptionModel = 21
)

// obstacle returns why the job cannot run in stages, or nil.
func (u *unit) obstacle() error {
	for _, o := range obstacles {
		if u.job.prefixed(o.prefixes...) != "" {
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
	out, err = u.run(ctx, u.job.withoutLTO().writing("-emit-llvm-bc", u.unoptimized()).with("-disable-llvm-passes", "-emit-llvm-uselists"))
	if err != nil {
		return out, false, err
	}
	bitcode, err := os.ReadFile(u.unoptimized())
	// Bitcode has the names of functions in a table of plain bytes.
	return out, bytes.Contains(bitcode, []byte(ir.IntrCoroId.String())), err
}

func (u *unit) unoptimized() string { return u.file("front.bc") }

// readingIR returns the unit's job with a file of IR for its input. An overlay gives that file the
// source's name, as clang writes its input's name into stack usage, sanitizers' tables and LTO summaries.
func (u *unit) readingIR(path string) (job, error) {
	source, err := filepath.Abs(u.source())
	if err != nil {
		return nil, err
	}
	overlay, err := json.Marshal(map[string]any{
		"version": 0, "use-external-names": false,
		"roots": []any{map[string]string{"type": "file", "name": source, "external-contents": path}},
	})
	if err != nil {
		return nil, err
	}
	j := slices.Clone(u.job)
	j[j.inputAt()-1] = "ir"
	return j.withoutFrontEndReports().with("-ivfsoverlay", u.file("overlay.json")), os.WriteFile(u.file("overlay.json"), overlay, 0o666)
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
