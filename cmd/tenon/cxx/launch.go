package cxx

import (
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
)

// Streams are those of the launcher, which the compiler takes over.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Color says that Stderr shows colours, which the compiler cannot tell through a pipe.
	Color bool
}

// Launch runs a compiler's command, with Tenon splitting any coroutines that it compiles, and
// returns its exit status. The error is for a compiler that could not be started.
//
// What the stages print is held back until they have all succeeded. If one does not, the
// command runs as it was given, so that the compiler has the last word.
func Launch(ctx context.Context, command Command, streams Streams) (int, error) {
	var declined error
	if mayCompileCXX(command.Args) {
		l := launch{command: command, color: streams.Color}
		var done bool
		if done, declined = l.inStages(ctx); done {
			_, err := streams.Stdout.Write(l.out.stdout)
			_, _ = streams.Stderr.Write(l.out.stderr) // there is nowhere to report this
			return l.status, err
		}
	}
	cmd := command.process(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.Stdin, streams.Stdout, streams.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return statusOf(exit), nil
	}
	if err == nil && declined != nil {
		fmt.Fprintf(streams.Stderr, "tenon cc: note: passing through, so coroutines keep the compiler's own frames: %v\n", declined)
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
	units, optimizers := make([]*unit, len(p.jobs)), make([]optimizer, len(p.jobs))
	for i, j := range p.jobs {
		u := &unit{job: j, version: p.version, dir: command.Dir, scratch: scratch}
		// One that is told to leave its coroutines whole has none to split, unless a later job does.
		if !j.compilesCXX() || j.has("-disable-llvm-passes") && len(p.jobs) == 1 || !u.mayHaveCoroutines(ctx) {
			continue
		}
		if err := u.obstacle(); err != nil {
			return false, err
		}
		if optimizers[i], err = u.optimizer(ctx); err != nil {
			return false, err
		}
		units[i] = u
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
			out, err = units[i].compile(ctx, optimizers[i])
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
		if source.IsCXX(arg) && isRegular(arg) {
			if text, err := os.ReadFile(arg); err == nil && mentionsCoroutines(text) {
				return errNotClang
			}
		}
	}
	return nil
}

var errRejected = errors.New("the compiler rejects the source")

// compile does the unit's job in stages, and returns what the job itself would have printed.
func (u *unit) compile(ctx context.Context, o optimizer) (transcript, error) {
	out, hasCoroutines, err := u.frontEnd(ctx)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return out, errRejected
	} else if err != nil {
		return out, err
	}
	module := u.unoptimized()
	if hasCoroutines {
		if module, err = u.split(ctx, o, nil); err != nil {
			return out, err
		}
	}
	finish := u.job.readingIR(module)
	late, err := u.run(ctx, finish)
	if err != nil || len(late.stderr) == 0 && u.job.prefixed("-Rpass") == "" {
		out.add(late)
		return out, err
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
