package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
)

// A topic is something that explain explains.
type topic struct {
	name    string
	summary string
	// setup declares the flags that are the topic's own, and returns what runs once they are parsed.
	setup func(flags *flag.FlagSet) func(*explanation) error
}

// topics is in the order that --help lists them.
var topics = []*topic{
	framesTopic,
	allocsTopic,
	regionsTopic,
}

// An explanation is a run of explain. Its operands are those after the topic.
type explanation struct {
	*invocation
	options  tenon.Options
	function string // "" for all
	json     bool
	optimise bool // explain the module as default<O1> would have it
}

var explainCommand = &command{
	name:     "explain",
	synopsis: "TOPIC [--function NAME] [--json] [-O1] [FLAGS] [IN] [-- COMPILER FLAGS]",
	summary:  "Say what a pass would decide, and why",
	details:  listTopics,
	setup:    setupExplain,
}

func listTopics(w io.Writer) {
	for _, t := range topics {
		fmt.Fprintf(w, "  %-9s %s\n", t.name, t.summary)
	}
}

func topicNames() []string {
	names := make([]string, len(topics))
	for i, t := range topics {
		names[i] = t.name
	}
	return names
}

func setupExplain(flags *flag.FlagSet) func(*invocation) error {
	var e explanation
	options := jobsFlag(flags)
	flags.StringVar(&e.function, "function", "", "explain only the function with this `NAME`")
	flags.BoolVar(&e.json, "json", false, "print JSON")
	flags.BoolVar(&e.optimise, "O1", false, "frames, allocs: explain IR as Tenon's optimiser would leave it")

	// A flag may stand before the topic, so those of all topics are declared.
	owners := map[string]string{}
	actions := make([]func(*explanation) error, len(topics))
	for i, t := range topics {
		own := flag.NewFlagSet(t.name, flag.ContinueOnError)
		actions[i] = t.setup(own)
		own.VisitAll(func(f *flag.Flag) {
			flags.Var(f.Value, f.Name, t.name+": "+f.Usage)
			owners[f.Name] = t.name
		})
	}

	return func(in *invocation) (err error) {
		names := topicNames()
		if len(in.operands) == 0 || !slices.Contains(names, in.operands[0]) {
			return usageError("expected a topic: " + strings.Join(names, ", "))
		}
		chosen := in.operands[0]
		flags.Visit(func(f *flag.Flag) {
			if owner := owners[f.Name]; owner != "" && owner != chosen {
				err = usageError(fmt.Sprintf("-%s belongs to explain %s", f.Name, owner))
			}
		})
		if e.optimise && chosen == regionsTopic.name {
			err = usageError("-O1 belongs to explain frames and explain allocs")
		}
		if err != nil {
			return err
		}
		in.operands = in.operands[1:]
		e.invocation, e.options = in, *options
		return actions[slices.Index(names, chosen)](&e)
	}
}

// module reads and verifies the one input.
func (e *explanation) module() (*ir.Module, error) {
	path, err := e.onlyInput()
	if err != nil {
		return nil, err
	}
	return e.loadModule(path, e.options)
}

// answer prints the report as JSON under --json, and otherwise what describe writes.
func (e *explanation) answer(report any, describe func(io.Writer)) error {
	if e.json {
		return e.printJSON(report)
	}
	return e.print(describe)
}

// printJSON prints a value to standard output.
func (in *invocation) printJSON(value any) error {
	return in.writeOutput("-", 0, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
