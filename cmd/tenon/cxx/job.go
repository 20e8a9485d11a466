// Package cxx takes a C++ compile apart, so that Tenon can split its coroutines or explain their frames.
//
// clang's driver is asked which jobs a command stands for, and so is the only reader of the
// user's flags. A job that compiles coroutines then runs in stages: the front end, an optimiser
// up to the split, Tenon's split, and the same job again on the result.
package cxx

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/tenon/tenon/native/toolchain"
)

// A Command is a program and its arguments, and the folder to run it in; "" is the current one.
type Command struct {
	Args []string
	Dir  string
}

// with returns the command with more flags after the user's, but before a "--".
func (c Command) with(flags ...string) Command {
	end := slices.Index(c.Args, "--")
	if end < 0 {
		end = len(c.Args)
	}
	return Command{slices.Concat(c.Args[:end], flags, c.Args[end:]), c.Dir}
}

// stopGrace is how long an interrupted compiler has to remove its partial output.
const stopGrace = 2 * time.Second

func (c Command) process(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, stopGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// A transcript is what programs printed.
type transcript struct{ stdout, stderr []byte }

func (t *transcript) add(more transcript) {
	t.stdout, t.stderr = append(t.stdout, more.stdout...), append(t.stderr, more.stderr...)
}

// run runs the command with more environment. The error is a *toolchain.RunError.
func (c Command) run(ctx context.Context, env ...string) (transcript, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.process(ctx)
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(cmd.Environ(), env...)
	err := cmd.Run()
	if err != nil {
		err = &toolchain.RunError{Path: c.Args[0], Stderr: stderr.String(), Err: err}
	}
	return transcript{stdout.Bytes(), stderr.Bytes()}, err
}

// A plan is what clang's driver would do for a command.
type plan struct {
	version int
	// said is the driver's own warnings.
	said []byte
	jobs []job
}

var errNotClang = errors.New("the compiler is not clang")

// plan asks the driver for its jobs. The files that they hand each other go in scratch.
func (c Command) plan(ctx context.Context, scratch string) (plan, error) {
	out, err := c.with("-###").run(ctx, "TMPDIR="+scratch, "TMP="+scratch, "TEMP="+scratch)
	p := plan{version: toolchain.VersionIn(string(out.stderr))}
	if p.version == 0 {
		if _, ran := errors.AsType[*exec.ExitError](err); err == nil || ran {
			err = errNotClang
		}
		return p, err
	}
	var refusals []string
	verbose := slices.Contains(c.Args, "-v")
	for line := range strings.Lines(string(out.stderr)) {
		switch {
		case strings.HasPrefix(line, ` "`):
			args, err := shellquote.Split(strings.TrimSpace(line))
			if err != nil {
				return p, errors.New("an argument of the compiler holds a line break")
			}
			p.jobs = append(p.jobs, args)
		case strings.Contains(line, "error: "):
			refusals = append(refusals, strings.TrimSpace(line))
		case verbose || strings.Contains(line, "warning: ") || strings.Contains(line, "note: "):
			p.said = append(p.said, line...)
		}
	}
	if refusals != nil {
		return p, errors.New(strings.Join(refusals, "\n"))
	}
	return p, err
}

// A job is a program that the driver starts, and its arguments. Methods return new jobs.
type job []string

// codeActions are the flags of a job that goes as far as the optimiser.
var codeActions = []string{"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"}

// compilesCXX reports whether the job turns C++ into code.
func (j job) compilesCXX() bool {
	// -Xclang can add an action, which wins.
	if j.prefixed("-ast-", "-emit-pch", "-emit-module", "-fsyntax-only", "-dump-") != "" {
		return false
	}
	return len(j) > 1 && j[1] == "-cc1" && !j.has("-plugin") && strings.HasPrefix(j.value("-x"), "c++") && slices.ContainsFunc(codeActions, j.has)
}

// allowsCoroutines reports whether the job's language has them, in a release of clang.
func (j job) allowsCoroutines(version int) bool {
	if j.prefixed("-fcoroutines") != "" {
		return true
	}
	_, year, stated := strings.Cut(j.prefixed("-std=", "--std="), "++")
	if !stated {
		const lastWithOlderDefault = 22
		return version > lastWithOlderDefault
	}
	return !slices.Contains([]string{"98", "03", "0x", "11", "1y", "14", "1z", "17"}, year)
}

func (j job) has(flag string) bool { return slices.Contains(j, flag) }

// prefixed returns the last argument with one of the prefixes, or "".
func (j job) prefixed(prefixes ...string) string {
	for _, arg := range slices.Backward(j) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) }) {
			return arg
		}
	}
	return ""
}

// values returns the argument after each use of a flag.
func (j job) values(flag string) (values []string) {
	for i := 1; i < len(j); i++ {
		if j[i-1] == flag {
			values = append(values, j[i])
		}
	}
	return values
}

// value returns the argument after the last use of a flag, or "".
func (j job) value(flag string) string {
	if values := j.values(flag); values != nil {
		return values[len(values)-1]
	}
	return ""
}

// inputAt returns the position of the input, which follows "-x LANGUAGE".
func (j job) inputAt() int {
	at := len(j) - 1
	for at > 2 && j[at-2] != "-x" {
		at--
	}
	return at
}

func (j job) input() string { return j[j.inputAt()] }

// level returns the optimisation level, as opt spells it.
func (j job) level() string {
	switch level := strings.TrimPrefix(j.prefixed("-O"), "-O"); level {
	case "s", "z":
		return "O" + level
	case "g":
		return "O1"
	case "fast":
		return "O3"
	default:
		n, _ := strconv.Atoi(level) // without a flag it is 0
		return "O" + strconv.Itoa(min(n, 3))
	}
}

// without drops flags. One that ends in a blank takes the next argument with it, and one that
// ends in a star stands for all with that prefix.
func (j job) without(flags ...string) job {
	var kept job
	for i := 0; i < len(j); i++ {
		matches := func(flag string) bool {
			prefix, starred := strings.CutSuffix(flag, "*")
			return j[i] == flag || starred && strings.HasPrefix(j[i], prefix)
		}
		if slices.Contains(flags, j[i]+" ") {
			i++
		} else if !slices.ContainsFunc(flags, matches) {
			kept = append(kept, j[i])
		}
	}
	return kept
}

// with adds flags, which override the job's own.
func (j job) with(flags ...string) job { return slices.Concat(j, flags) }

// writing returns the job with another action and output.
func (j job) writing(action, output string) job {
	return j.without(codeActions...).without("-o ", "-split-dwarf-output ").with(action, "-o", output)
}

// isThinLTO reports whether the job runs only the passes that come before ThinLTO.
func (j job) isThinLTO() bool { return j.has("-flto=thin") || j.has("-funified-lto") }

// withoutLTO keeps a job from writing the summaries of link-time optimisation. It leaves -flto-unit, which the front end reads.
func (j job) withoutLTO() job {
	return j.without("-flto", "-flto=*", "-fthin-link-bitcode=*", "-ffat-lto-objects", "-funified-lto")
}

// withoutFrontEndReports keeps a job from writing what only the user's own run of the front end should.
func (j job) withoutFrontEndReports() job {
	return j.without("-dependency-file ", "-MT ", "-MP", "-sys-header-deps", "-module-file-deps", "-dependency-dot ",
		"-H", "--show-includes", "-header-include-file ", "-serialize-diagnostic-file ", "-diagnostic-log-file ",
		"-v", "-ftime-trace*", "-ftime-report*")
}

// withoutReports also drops the files that the optimiser and the code generator write beside the output.
func (j job) withoutReports() job {
	return j.withoutFrontEndReports().without("-opt-record-file ", "-stack-usage-file ", "-stats-file=*",
		"-coverage-notes-file ", "-coverage-notes-file=*", "-ftest-coverage", "-fthin-link-bitcode=*", "-fmodule-output*")
}
