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
	if words = withoutLauncher(words); len(words) > 0 {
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
func withoutLauncher(args []string) []string {
	for len(args) > 1 {
		switch name := programName(args[0]); {
		case strings.HasPrefix(name, "tenon") && args[1] == "cc":
			args = args[2:]
		case (name == "ccache" || name == "sccache") && !strings.HasPrefix(args[1], "-"):
			args = args[1:]
		default:
			return args
		}
	}
	return args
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
	if job(compiler).prefixed(standard[:4]) == "" {
		args = slices.Concat(compiler, []string{standard}, flags)
	}
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		path = "." + string(filepath.Separator) + path
	}
	if source.IsHeader(path) {
		args = append(args, "-x", "c++")
	}
	found, err := explain(ctx, Command{Args: append(args, "-c", path)}, false, options)
	if errors.Is(err, errNotClang) {
		err = fmt.Errorf("%s is not clang, which alone writes LLVM IR for C++; set CXX to a clang++", compiler[0])
	}
	return found, err
}

// explain returns the frames of what a command compiles, and writes none of its outputs.
// With skim, a file that cannot have coroutines is not compiled, and its errors go unseen.
func explain(ctx context.Context, command Command, skim bool, options tenon.Options) (found Findings, err error) {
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
	for _, j := range p.jobs {
		if !j.compilesCXX() {
			continue
		}
		u := &unit{job: j, version: p.version, dir: command.Dir, scratch: scratch, options: options}
		// CMake names a precompiled header's source too, so one that has not been built yet can be left out.
		if header := j.value("-include-pch"); header != "" && !isRegular(from(u.dir, header)) {
			u.job = j.without("-include-pch ")
		}
		if skim && !u.mayHaveCoroutines(ctx) {
			continue
		}
		if err := u.explain(ctx, &found); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (u *unit) explain(ctx context.Context, found *Findings) error {
	warn := func(format string, args ...any) {
		found.Warnings = append(found.Warnings, &diag.Diagnostic{Severity: diag.Warning, Message: fmt.Sprintf(format, args...)})
	}
	obstacle := u.obstacle()
	// Debug info gives names and lines, and changes no frame.
	u.job = u.job.withoutReports().without("-flto*", "-discard-value-names", "-disable-llvm-passes", "-fcolor-diagnostics").
		with("-w", "-debug-info-kind=constructor")
	if _, hasCoroutines, err := u.frontEnd(ctx); err != nil || !hasCoroutines {
		return err
	}
	if obstacle != nil {
		warn("tenon cc would pass this compile through, and not build these frames: %v", obstacle)
	}
	o, err := u.optimizer(ctx)
	if err != nil {
		warn("these frames are of unoptimised IR, and tenon cc would pass this compile through: %v", err)
	}
	var frames []tenon.Frame
	if _, err := u.split(ctx, o, func(m *ir.Module) error {
		if frames != nil && !hasUnsplit(m) {
			return nil // the optimiser has dropped those that were waiting
		}
		report, err := tenon.ExplainFrames(m, tenon.FramesOptions{Jobs: u.options.Jobs, Elide: o.optimizes()})
		// What counts is how a coroutine looks in the round that splits it, which is the last to see it.
		again := map[string]bool{}
		for _, f := range report.Frames {
			again[f.Function] = true
		}
		frames = append(slices.DeleteFunc(frames, func(f tenon.Frame) bool { return again[f.Function] }), report.Frames...)
		return err
	}); err != nil {
		return err
	}
	sizes, err := u.compilerSizes(ctx)
	if err != nil {
		warn("cannot tell the compiler's own sizes: %v", err)
	}
	for _, frame := range frames {
		frame.Unoptimized, frame.CompilerSize, frame.Source = !o.optimizes(), sizes[frame.Function], u.source()
		found.Frames = append(found.Frames, frame)
	}
	return nil
}

// probePrefix starts the name of the variable that a coroutine's size is stored to.
const probePrefix = "tenon.size."

// compilerSizes returns the value that clang gives llvm.coro.size in each coroutine. Its remark
// will not do, being rounded up to the frame's alignment.
func (u *unit) compilerSizes(ctx context.Context) (map[string]uint64, error) {
	m, err := u.load(u.unoptimized())
	if err != nil {
		return nil, err
	}
	AddSizeProbes(m)
	probed, err := u.save(m, "probed")
	if err != nil {
		return nil, err
	}
	lowered := u.file("lowered.bc")
	if _, err := u.run(ctx, u.job.readingIR(probed).writing("-emit-llvm-bc", lowered)); err != nil {
		return nil, err
	}
	if m, err = u.load(lowered); err != nil {
		return nil, err
	}
	return ProbedSizes(m), nil
}

// AddSizeProbes makes each coroutine store its llvm.coro.size where ProbedSizes finds it after any lowering.
func AddSizeProbes(m *ir.Module) {
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Intrinsic(i) == "coro.size" {
				probe := m.AddVariable(probePrefix+f.Name(), m.Zero(f.TypeOf(i.Value())))
				f.BuildAt(f.After(i)).Store(i.Value(), probe.Value(), 0)
				break
			}
		}
	}
}

// ProbedSizes returns the frame sizes in a lowered module, by the names of the coroutines.
func ProbedSizes(m *ir.Module) map[string]uint64 {
	sizes := map[string]uint64{}
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Op(i) != ir.OpStore {
				continue
			}
			size, known := m.UintValue(f.Operand(i, 0))
			if probe := m.GlobalOf(f.Operand(i, 1)); known && probe != nil && strings.HasPrefix(probe.Name(), probePrefix) {
				sizes[probe.Name()[len(probePrefix):]] = size
			}
		}
	}
	return sizes
}
