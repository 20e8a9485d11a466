package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx/source"
	"github.com/tenon/tenon/cmd/tenon/internal/baseline"
	"github.com/tenon/tenon/cmd/tenon/internal/report"
	"github.com/tenon/tenon/core/diag"
)

var framesTopic = &topic{
	name:    "frames",
	summary: "what each coroutine's frame holds, and why; IN is IR or a C++ file",
	setup:   setupFrames,
}

// A byteLimit is a number of bytes, or no limit.
type byteLimit struct {
	bytes uint64
	set   bool
}

func (l *byteLimit) String() string { return "" }

func (l *byteLimit) Set(s string) (err error) {
	if l.bytes, err = strconv.ParseUint(s, 10, 64); err != nil {
		return errors.New("expected a number of bytes")
	}
	l.set = true
	return nil
}

func (l *byteLimit) exceededBy(size uint64) bool { return l.set && size > l.bytes }

// frameFlags are the flags of explain frames.
type frameFlags struct {
	project                 string
	limit                   byteLimit
	judge                   string // whose size is judged, or "" for that which the build has
	baseline, writeBaseline string
}

func setupFrames(flags *flag.FlagSet) func(*explanation) error {
	var f frameFlags
	flags.Var(&f.limit, "max-size", "fail if a frame is larger than `N` bytes")
	flags.StringVar(&f.project, "p", "", "rank the frames of all that `BUILD_DIR`/compile_commands.json compiles")
	flags.StringVar(&f.judge, "judge", "", "judge the sizes of `WHO`, tenon or clang, and not those that the build has")
	flags.StringVar(&f.baseline, "baseline", "", "show what changed since the baseline in `FILE`, and fail if a frame grew")
	flags.StringVar(&f.writeBaseline, "write-baseline", "", "save the frames as a baseline in `FILE`")
	return f.run
}

func (f *frameFlags) run(e *explanation) error {
	if f.judge != "" && f.judge != tenon.BuiltByTenon && f.judge != tenon.BuiltByClang {
		return usageError("--judge takes tenon or clang")
	}
	var old []baseline.Frame
	if f.baseline != "" {
		name, data, err := e.readInput(f.baseline)
		if err == nil {
			old, err = baseline.Parse(name, data)
		}
		if err != nil {
			return err
		}
	}
	found, failure := e.frames(f.project)
	if failure != nil && len(found.Frames) == 0 {
		return failure
	}
	problems := diag.From(failure)
	judged, tooLarge, unknown := f.judgeFrames(found.Frames)
	problems = append(problems, unknown...)
	var err error
	if f.baseline == "" {
		// A project has too many frames to show them all in full.
		detailed := func(rank int) bool { return f.project == "" || e.function != "" || rank == 0 || tooLarge[rank] != nil }
		err = e.answer(found, func(w io.Writer) { report.Frames(w, found, detailed) })
	} else {
		whole := len(problems) == 0 && e.function == "" && (f.project == "" || len(e.operands) == 0)
		changes, unseen := baseline.Compare(old, judged, whole)
		judged = append(judged, unseen...) // so that rewriting the baseline from a part of the project loses nothing
		problems = append(problems, baseline.Growth(changes)...)
		err = e.answer(struct {
			tenon.FrameReport
			Changes []baseline.Change `json:"changes"`
		}{found, changes}, func(w io.Writer) { baseline.Describe(w, changes) })
	}
	problems = append(problems, slices.DeleteFunc(tooLarge, func(d *diag.Diagnostic) bool { return d == nil })...)
	switch {
	case err != nil:
		return err
	case f.writeBaseline == "":
		return problems.Err()
	case problems.Err() != nil:
		return append(problems, &diag.Diagnostic{Severity: diag.Error, Message: f.writeBaseline + " is not written"})
	}
	return e.writeOutput(f.writeBaseline, 0o666, func(w io.Writer) error { return baseline.Write(w, judged) })
}

// judgeFrames returns the frames with the sizes that count, an error in the place of each that is
// over the limit, and an error for each file whose sizes cannot be known.
func (f *frameFlags) judgeFrames(frames []tenon.Frame) (judged []baseline.Frame, tooLarge, unknown diag.List) {
	tooLarge = make(diag.List, len(frames))
	if !f.limit.set && f.baseline == "" && f.writeBaseline == "" {
		return nil, tooLarge, nil
	}
	reported := map[string]bool{}
	for rank, frame := range frames {
		size, whose := frame.Size, ""
		switch by := cmp.Or(f.judge, frame.BuiltBy); {
		case by == tenon.BuiltByUnknown || by == tenon.BuiltByClang && frame.Source == "":
			if !reported[frame.Source] {
				reported[frame.Source] = true
				unknown = append(unknown, diag.Source{Name: frame.Source}.At(-1,
					"cannot tell the sizes that the compiler gives these frames; --judge tenon judges those of tenon cc, and --judge clang those of clang"))
			}
			continue
		case by == tenon.BuiltByClang:
			size, whose = frame.CompilerSize, fmt.Sprintf(" as clang builds it (%d with tenon cc)", frame.Size)
		}
		if size == 0 {
			continue // clang allocates none
		}
		if judged = append(judged, baseline.Of(frame, size)); f.limit.exceededBy(size) {
			tooLarge[rank] = &diag.Diagnostic{
				Position: frame.Location, Severity: diag.Error,
				Message: fmt.Sprintf("the frame of %s is %d bytes%s, which is more than --max-size %d", frame.Name, size, whose, f.limit.bytes),
			}
		}
	}
	return judged, tooLarge, unknown
}

// frames explains the input, whatever its kind. A project may give frames and an error both.
func (e *explanation) frames(project string) (tenon.FrameReport, error) {
	switch {
	case e.optimise && (project != "" || len(e.operands) == 1 && source.IsCXX(e.operands[0])):
		return tenon.FrameReport{}, usageError("-O1 is for IR; the level for C++ is among the compiler flags, after --")
	case project != "":
		return e.framesOfProject(project)
	case len(e.operands) == 1 && source.IsCXX(e.operands[0]):
		return e.framesOfSource(e.operands[0])
	case len(e.operands) == 1 && len(e.rest) > 0:
		return tenon.FrameReport{}, usageError("compiler flags need a C++ file, and " + e.operands[0] + " is not named like one")
	}
	m, err := e.module()
	if err != nil {
		return tenon.FrameReport{}, err
	}
	if e.optimise {
		return tenon.ExplainOptimisedFrames(m, e.function, e.options)
	}
	return tenon.ExplainFrames(m, tenon.FramesOptions{Jobs: e.options.Jobs, Function: e.function})
}
