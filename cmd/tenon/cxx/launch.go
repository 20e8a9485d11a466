package cxx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tenon/tenon/cmd/tenon/cxx/source"
	"github.com/tenon/tenon/core/diag"
)

// A Launcher runs a compiler's commands, with Tenon splitting any coroutines that they compile.
type Launcher struct {
	// The compiler takes over the streams.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Color says that Stderr shows colours, which the compiler cannot tell through a pipe.
	Color bool
	// Verbose says on Stderr what was done with each file.
	Verbose bool
}

// Launch runs a command and returns its exit status. The error is for a compiler that could not be started.
//
// What the stages print is held back until they have all succeeded. If one does not, the
// command runs as it was given, so that the compiler has the last word.
func (l Launcher) Launch(ctx context.Context, command Command) (int, error) {
	var declined error
	staged, cmd := launch{command: command, color: l.Color}, command.process(ctx)
	if l.Verbose {
		defer func() {
			for _, line := range staged.log {
				fmt.Fprintln(l.Stderr, "tenon cc:", diag.Printable(line))
			}
		}()
	}
	if !mayCompileCXX(command.Args) {
		staged.note("passing through, as the command compiles no C++")
	} else if env := ccacheEnvironment(ctx, command.Args[0]); env != nil {
		cmd.Env = append(cmd.Environ(), env...)
		staged.note("handing the command to ccache, which runs tenon cc for what it has not cached")
	} else {
		var done bool
		if done, declined = staged.inStages(ctx); done {
			_, err := l.Stdout.Write(staged.out.stdout)
			_, _ = l.Stderr.Write(staged.out.stderr) // there is nowhere to report this
			return staged.status, err
		} else if declined != nil {
			staged.log = nil
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.Stdin, l.Stdout, l.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return statusOf(exit), nil
	}
	if err == nil && declined != nil {
		fmt.Fprintf(l.Stderr, "tenon cc: note: passing through, so coroutines keep the compiler's own frames: %v\n", declined)
	}
	return 0, err
}

// statusOf returns an exit status as a shell reports it.
func statusOf(exit *exec.ExitError) int {
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return exit.ExitCode()
}

// programName returns a program's name, less its folder and any ".exe".
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// mayCompileCXX spares links and C files the question to the driver.
func mayCompileCXX(args []string) bool {
	name := programName(args[0])
	// Microsoft's compiler would warn about the question and then compile.
	if name == "cl" || slices.Contains(args, "-###") {
		return false
	}
	return slices.ContainsFunc(args[1:], func(arg string) bool {
		return source.IsCXX(arg) || strings.HasSuffix(arg, ".c") && strings.Contains(name, "++") ||
			slices.ContainsFunc([]string{"@", "-x", "--language", "/T", "-TP", "-Tp"}, func(p string) bool { return strings.HasPrefix(arg, p) })
	})
}

type launch struct {
	command Command
	color   bool
	out     transcript
	status  int
	log     []string
}

func (l *launch) note(format string, args ...any) {
	l.log = append(l.log, fmt.Sprintf(format, args...))
}

// inStages reports whether it has done the command's work. If it has not, and the command may
// compile coroutines, the error says why.
func (l *launch) inStages(ctx context.Context) (done bool, declined error) {
	scratch, err := makeScratch()
	if err != nil {
		return false, err
	}
	defer removeScratch(scratch)

	command := l.command
	if l.color && !slices.ContainsFunc(command.Args, func(arg string) bool { return strings.HasPrefix(arg, "-f") && strings.Contains(arg, "color") }) {
		command = command.with("-fcolor-diagnostics")
	}
	p, err := command.plan(ctx, scratch)
	if errors.Is(err, errNotClang) {
		return false, l.otherCompiler()
	} else if err != nil {
		return false, err
	}
	units := make([]*unit, len(p.jobs))
	for i, j := range p.jobs {
		u := &unit{job: j, version: p.version, dir: command.Dir, scratch: scratch}
		// One that is told to leave its coroutines whole has none to split, unless a later job does.
		if !j.compilesCXX() || j.has("-disable-llvm-passes") && len(p.jobs) == 1 {
			continue
		}
		if !u.mayHaveCoroutines(ctx) {
			l.note("%s: no coroutines", j.input())
			continue
		}
		if err := u.obstacle(); err != nil {
			return false, err
		}
		units[i] = u
	}
	if l.log == nil && !slices.ContainsFunc(units, func(u *unit) bool { return u != nil }) {
		l.note("passing through, as the command makes no code from C++")
	}
	if !slices.ContainsFunc(units, func(u *unit) bool { return u != nil }) {
		return false, nil
	}

	// Only a real run of the driver writes an entry of a compilation database.
	if job(command.Args).prefixed("-MJ") != "" || job(command.Args).has("-gen-cdb-fragment-path") {
		if _, err := l.command.run(ctx); err != nil {
			return false, err
		}
	}
	l.out.stderr = p.said
	for i, j := range p.jobs {
		var out transcript
		if units[i] != nil {
			out, err = l.compile(ctx, units[i])
		} else {
			out, err = Command{j, command.Dir}.run(ctx)
		}
		l.out.add(out)
		if errors.Is(err, errRejected) && len(p.jobs) == 1 {
			// The usual failure is not worth a second compile. Like the driver, leave no stale output.
			if output := j.value("-o"); isRegular(output) {
				_ = os.Remove(output)
			}
			l.status = 1
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

// otherCompiler returns errNotClang if a source file of the command visibly has coroutines.
func (l *launch) otherCompiler() error {
	for _, arg := range l.command.Args[1:] {
		if source.IsCXX(arg) && visiblyHasCoroutines(arg) {
			return errNotClang
		}
	}
	l.note("passing through, as the compiler is not clang")
	return nil
}

var errRejected = errors.New("the compiler rejects the source")

// compile does a unit's job in stages, and returns what the job itself would have printed.
func (l *launch) compile(ctx context.Context, u *unit) (transcript, error) {
	out, hasCoroutines, err := u.frontEnd(ctx)
	// clang ends its diagnostics with a count. A failure to write to the scratch folder is not the source's.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 &&
		bytes.Contains(out.stderr, []byte(" generated.")) && !bytes.Contains(out.stderr, []byte(u.scratch)) {
		return out, errRejected
	} else if err != nil {
		return out, err
	}
	module := u.unoptimized()
	if hasCoroutines {
		result, err := u.split(ctx, nil)
		if err == nil {
			markBuiltByTenon(result.module)
			module, err = u.save(result.module, "split")
		}
		if err != nil {
			return out, err
		}
		l.note("%s: %v", u.job.input(), result)
	} else {
		l.note("%s: no coroutines", u.job.input())
	}
	finish, err := u.readingIR(module)
	if err != nil {
		return out, err
	}
	late, err := u.run(ctx, finish)
	if err != nil || len(late.stderr) == 0 && u.job.prefixed("-Rpass") == "" {
		out.add(late)
		return out, err
	}
	if bytes.Contains(late.stderr, []byte("(hash mismatch)")) {
		return out, errors.New("the profile does not fit; make it with a build that uses tenon cc too")
	}
	// The optimiser or the code generator has something to say, which only a compile of the source
	// can place in it. That compile overwrites the output, so the last stage is repeated.
	if out, err = u.run(ctx, u.job); err != nil {
		return out, err
	}
	if late, err = u.run(ctx, finish); u.job.value("-o") == "-" {
		out.stdout = late.stdout
	}
	return out, err
}

// makeScratch makes a folder that can be named from any other.
func makeScratch() (string, error) {
	scratch, err := os.MkdirTemp("", "tenon-")
	if err != nil {
		return "", err
	}
	return filepath.Abs(scratch)
}

func removeScratch(path string) { _ = os.RemoveAll(path) } // the work is done whether or not this succeeds
