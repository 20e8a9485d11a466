package cxx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx/source"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native/toolchain"
)

// Compiler returns the start of a command that runs clang: $CXX, less a leading "tenon cc",
// or else what findClang finds.
func Compiler(ctx context.Context) ([]string, error) {
	value := os.Getenv("CXX")
	if isRegular(value) {
		return []string{value}, nil // a path, which may hold blanks
	}
	words, err := splitCommand(value)
	if err != nil {
		return nil, fmt.Errorf("cannot read $CXX: %w", err)
	}
	if words, _ = withoutLauncher(words); len(words) > 0 {
		return words, nil
	}
	return findClang(ctx)
}

// findClang returns clang++, or else the newest clang++-N.
func findClang(ctx context.Context) ([]string, error) {
	if path, err := exec.LookPath("clang++"); err == nil {
		return []string{path}, nil
	}
	clang, err := toolchain.Find(ctx, "clang++")
	return []string{clang.Path}, err
}

// withoutLauncher drops "tenon cc" and compiler caches from the start of a command.
func withoutLauncher(args []string) (rest []string, hasTenon bool) {
	for len(args) > 1 {
		switch name := programName(args[0]); {
		case strings.HasPrefix(name, "tenon") && args[1] == "cc":
			for args, hasTenon = args[2:], true; len(args) > 0 && strings.HasPrefix(args[0], "-"); {
				args = args[1:]
			}
		case (name == "ccache" || name == "sccache") && !strings.HasPrefix(args[1], "-"):
			args = args[1:]
		default:
			return args, hasTenon
		}
	}
	return args, hasTenon
}

// Findings are the frames of some C++, and what the reader should know about how they were found.
type Findings struct {
	Frames   []tenon.Frame
	Warnings diag.List
}

// ExplainFile returns the frames that Launch would build for a C++ file, given the flags of its
// compile. Without a flag for the language it is C++20.
func ExplainFile(ctx context.Context, path string, flags []string, options tenon.Options) (Findings, error) {
	if _, err := os.Stat(path); err != nil {
		return Findings{}, err
	}
	compiler, err := Compiler(ctx)
	if err != nil {
		return Findings{}, err
	}
	args, standard := slices.Concat(compiler, flags), "-std=c++20"
	if strings.HasPrefix(programName(compiler[0]), "clang-cl") {
		standard = "/std:c++20"
	}
	// It goes before the user's flags, so that one in a response file wins too.
	if job(compiler).prefixed("-std", "--std", "/std") == "" {
		args = slices.Concat(compiler, []string{standard}, flags)
	}
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		path = "." + string(filepath.Separator) + path
	}
	if source.IsHeader(path) {
		args = append(args, "-x", "c++")
	}
	found, err := examine(ctx, Command{Args: append(args, "-c", path)}, options, func(u *unit) (Findings, error) { return u.explain(ctx) })
	if errors.Is(err, errNotClang) {
		err = fmt.Errorf("%s is not clang, which alone writes LLVM IR for C++; set CXX to a clang++", compiler[0])
	}
	return found, err
}

var errNoCode = errors.New("the command makes no code from C++, so its frames cannot be examined")

// examine gathers what explain finds in each job of a command that compiles C++. It writes none of the command's outputs.
func examine(ctx context.Context, command Command, options tenon.Options, explain func(*unit) (Findings, error)) (found Findings, err error) {
	scratch, err := makeScratch()
	if err != nil {
		return found, err
	}
	defer removeScratch(scratch)
	command.Args = job(command.Args).without("--serialize-diagnostics ", "-serialize-diagnostics ", "-save-temps*", "--save-temps*")
	p, err := command.with("-Qunused-arguments").plan(ctx, scratch)
	if err != nil {
		return found, err
	}
	// The coroutines of a precompiled header are compiled with each file that uses it.
	if !slices.ContainsFunc(p.jobs, func(j job) bool { return j.compilesCXX() || j.has("-emit-pch") }) {
		return found, errNoCode
	}
	for _, j := range p.jobs {
		if !j.compilesCXX() {
			continue
		}
		u := &unit{job: j, version: p.version, dir: command.Dir, scratch: scratch, options: options}
		// CMake names a precompiled header's source too, so one that has not been built yet can be left out.
		if header := j.value("-include-pch"); header != "" && !isRegular(from(u.dir, header)) {
			u.job = j.without("-include-pch ")
		}
		more, err := explain(u)
		found.Frames, found.Warnings = append(found.Frames, more.Frames...), append(found.Warnings, more.Warnings...)
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func (found *Findings) warn(format string, args ...any) {
	found.Warnings = append(found.Warnings, &diag.Diagnostic{Severity: diag.Warning, Message: fmt.Sprintf(format, args...)})
}

// explain returns the frames that Launch would give the unit, each with clang's own size too.
func (u unit) explain(ctx context.Context) (found Findings, err error) {
	obstacle := u.obstacle()
	// Debug info gives names and lines, and changes no frame.
	u.job = u.job.withoutReports().withoutLTO().without("-discard-value-names", "-disable-llvm-passes", "-fcolor-diagnostics").
		with("-w", "-debug-info-kind=constructor")
	if _, hasCoroutines, err := u.frontEnd(ctx); err != nil || !hasCoroutines {
		return found, err
	}
	if obstacle != nil {
		found.warn("tenon cc would pass this compile through, and not build these frames: %v", obstacle)
	}
	var frames []tenon.Frame
	if _, err := u.split(ctx, func(m *ir.Module) error {
		if frames != nil && countUnsplit(m) == 0 {
			return nil // the optimiser has dropped those that were waiting
		}
		report, err := tenon.ExplainFrames(m, tenon.FramesOptions{Jobs: u.options.Jobs, Elide: u.optimizesFirst()})
		// What counts is how a coroutine looks in the round that splits it, which is the last to see it.
		again := map[string]bool{}
		for _, f := range report.Frames {
			again[f.Function] = true
		}
		frames = append(slices.DeleteFunc(frames, func(f tenon.Frame) bool { return again[f.Function] }), report.Frames...)
		return err
	}); err != nil {
		return found, err
	}
	sizes, err := u.compilerSizes(ctx)
	if err != nil {
		err = fmt.Errorf("cannot tell clang's own sizes: %w", err)
	}
	for _, frame := range frames {
		frame.Unoptimized, frame.CompilerSize, frame.Source = !u.optimizesFirst(), sizes[frame.Function], u.source()
		found.Frames = append(found.Frames, frame)
	}
	return found, err
}
