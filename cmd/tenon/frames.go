package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx/source"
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

func setupFrames(flags *flag.FlagSet) func(*explanation) error {
	var limit byteLimit
	flags.Var(&limit, "max-size", "fail if a frame is larger than `N` bytes")
	project := flags.String("p", "", "rank the frames of all that `BUILD_DIR`/compile_commands.json compiles")

	return func(e *explanation) error {
		found, failure := e.frames(*project)
		if failure != nil && len(found.Frames) == 0 {
			return failure
		}
		// A project has too many frames to show them all in full.
		detailed := func(rank int) bool {
			return *project == "" || e.function != "" || rank == 0 || limit.exceededBy(found.Frames[rank].Size)
		}
		if err := e.answer(found, func(w io.Writer) { report.Frames(w, found, detailed) }); err != nil {
			return err
		}
		problems := diag.From(failure)
		for _, f := range found.Frames {
			if limit.exceededBy(f.Size) {
				problems = append(problems, &diag.Diagnostic{
					Position: f.Location, Severity: diag.Error,
					Message: fmt.Sprintf("the frame of %s is %d bytes, which is more than --max-size %d", f.Name, f.Size, limit.bytes),
				})
			}
		}
		return problems.Err()
	}
}

// frames explains the input, whatever its kind. A project may give frames and an error both.
func (e *explanation) frames(project string) (tenon.FrameReport, error) {
	switch {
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
	return tenon.ExplainFrames(m, tenon.FramesOptions{Jobs: e.options.Jobs, Function: e.function})
}
