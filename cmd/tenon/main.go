// Tenon optimises, compiles, links, runs and explains LLVM IR, without LLVM.
// Run "tenon --help" for its commands.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/tenon/tenon/core/diag"
)

// Exit statuses.
const (
	statusBadInput = 1
	statusBadUsage = 2
	// As a shell reports SIGINT and SIGPIPE, for hosts that have no signals.
	statusInterrupted = 130
	statusClosedPipe  = 141
)

// A command is one of tenon's verbs.
type command struct {
	name     string
	synopsis string // the arguments, for the usage line
	summary  string
	// details, if not nil, writes more for --help.
	details func(io.Writer)
	// verbatim stops flag parsing at the first operand, for a command that wraps another program.
	verbatim bool
	// setup declares the flags and returns what runs once they are parsed.
	setup func(flags *flag.FlagSet) func(*invocation) error
}

// commands is in the order that --help lists them.
var commands = []*command{
	optCommand,
	verifyCommand,
	extractCommand,
	explainCommand,
	compileCommand,
	runCommand,
	linkCommand,
	bindCommand,
	ccCommand,
}

func allCommands() []*command { return append(slices.Clip(commands), newCompletionCommand()) }

func findCommand(name string) *command {
	for _, c := range allCommands() {
		if c.name == name {
			return c
		}
	}
	return nil
}

// An invocation is a parsed command line and its streams.
type invocation struct {
	operands       []string
	rest           []string // what follows "--"
	stdin          io.Reader
	stdout, stderr io.Writer
	inputs         []input
}

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// An exitStatus ends the process with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(run(os.Args[1:], &invocation{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}))
}

func run(args []string, in *invocation) int {
	if len(args) == 0 {
		fmt.Fprint(in.stderr, overview())
		return statusBadUsage
	}
	switch strings.TrimLeft(args[0], "-") {
	case "h", "help":
		if len(args) > 1 {
			return run([]string{args[1], "--help"}, in)
		}
		fmt.Fprint(in.stdout, overview())
		return 0
	case "version":
		fmt.Fprintln(in.stdout, "tenon", version())
		return 0
	}
	c := findCommand(args[0])
	if c == nil && isCcachePrefix() {
		return ccCommand.run(args, in)
	}
	if c == nil {
		fmt.Fprintf(in.stderr, "tenon: unknown command %q\n\n%s", args[0], overview())
		return statusBadUsage
	}
	return c.run(args[1:], in)
}

func (c *command) run(args []string, in *invocation) int {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	action := c.setup(flags)
	err := c.parse(flags, args, in)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(in.stdout, c.help(flags))
		return 0
	}
	if err == nil {
		err = in.guard(func() error { return action(in) })
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, syscall.EPIPE) {
		return statusClosedPipe
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(in.stderr, "tenon %s: %v\nusage: tenon %s %s\n", c.name, err, c.name, c.synopsis)
		return statusBadUsage
	}
	in.report(diag.From(err))
	return statusBadInput
}

// parse takes flags before, between and after the operands, as opt does.
func (c *command) parse(flags *flag.FlagSet, args []string, in *invocation) error {
	if i := slices.Index(args, "--"); i >= 0 && !c.verbatim {
		args, in.rest = args[:i], args[i+1:]
	}
	if !c.verbatim {
		args = splitAttached(flags, args)
	}
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return err
		} else if err != nil {
			return usageError(err.Error())
		}
		args = flags.Args()
		if len(args) == 0 || c.verbatim {
			in.operands = append(in.operands, args...)
			return nil
		}
		in.operands, args = append(in.operands, args[0]), args[1:]
	}
}

// report prints diagnostics to standard error.
func (in *invocation) report(list diag.List) {
	for _, d := range list {
		if d.Position == (diag.Position{}) {
			fmt.Fprint(in.stderr, "tenon: ")
		}
		fmt.Fprintln(in.stderr, d)
	}
}
