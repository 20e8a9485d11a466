//go:build !wasm

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx"
	"github.com/tenon/tenon/core/diag"
)

// interruptibly lets do stop its programs and remove its files before a signal ends the process.
func interruptibly(do func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals, caught := stopSignals(), make(chan os.Signal)
	go func() {
		s := <-signals
		cancel()
		caught <- s
	}()
	do(ctx)
	signal.Stop(signals)
	close(signals)
	if s := <-caught; s != nil {
		dieOf(s)
	}
}

func (in *invocation) launchCompiler(verbose bool) (err error) {
	launcher := cxx.Launcher{
		Stdin: in.stdin, Stdout: in.stdout, Stderr: in.stderr, Color: in.hasSmartTerminal() && os.Getenv("NO_COLOR") == "",
		Verbose: verbose || os.Getenv("TENON_CC_VERBOSE") != "",
	}
	var status int
	interruptibly(func(ctx context.Context) { status, err = launcher.Launch(ctx, cxx.Command{Args: in.operands}) })
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

// hasSmartTerminal reports whether standard error takes escape sequences.
func (in *invocation) hasSmartTerminal() bool {
	term := os.Getenv("TERM")
	return term != "" && term != "dumb" && isTerminal(in.stderr)
}

func (e *explanation) framesOfSource(path string) (_ tenon.FrameReport, err error) {
	var found cxx.Findings
	interruptibly(func(ctx context.Context) { found, err = cxx.ExplainFile(ctx, path, e.rest, e.options) })
	e.report(found.Warnings)
	if err != nil && found.Frames == nil {
		return tenon.FrameReport{}, err
	}
	report, unknown := tenon.NewFrameReport(found.Frames).Only(e.function)
	return report, errors.Join(err, unknown)
}

// framesOfProject explains the files of a project that the operands name, or all of them.
func (e *explanation) framesOfProject(dir string) (tenon.FrameReport, error) {
	compiles, err := cxx.ReadDatabase(dir)
	if err == nil && len(e.operands) > 0 {
		compiles, err = cxx.Pick(compiles, e.operands)
	}
	if err != nil {
		return tenon.FrameReport{}, err
	}
	progress := func(done int, file string, cached bool) {
		line := fmt.Sprintf("[%d/%d] %s", done, len(compiles), diag.Printable(filepath.Base(file)))
		if cached {
			line += " (unchanged)"
		}
		const eraseLine = "\r\x1b[K"
		switch {
		case !e.hasSmartTerminal():
			fmt.Fprintln(e.stderr, line)
		case done < len(compiles):
			fmt.Fprint(e.stderr, eraseLine, line)
		default:
			fmt.Fprint(e.stderr, eraseLine)
		}
	}
	var found cxx.Findings
	interruptibly(func(ctx context.Context) {
		found, err = cxx.ExplainProject(ctx, compiles, e.rest, e.options.Jobs, progress)
	})
	e.report(found.Warnings)
	report, unknown := tenon.NewFrameReport(found.Frames).Only(e.function)
	return report, errors.Join(err, unknown)
}
