package main

import (
	"cmp"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/heap"
	"github.com/tenon/tenon/internal/par"
)

// onlyInput returns the one file that a command takes; "" is standard input.
func (in *invocation) onlyInput() (string, error) {
	switch files := append(in.operands, in.rest...); len(files) {
	case 0:
		return "", nil
	case 1:
		return files[0], nil
	default:
		return "", usageError("expected one input, and got " + strings.Join(files, ", "))
	}
}

// loadModule reads and verifies a file of text or bitcode, and prints any warnings.
func (in *invocation) loadModule(path string, options tenon.Options) (*ir.Module, error) {
	name, data, err := in.readInput(path)
	if err != nil {
		return nil, err
	}
	return in.loadBytes(name, data, options)
}

// loadModules is loadModule for several files, which it joins.
func (in *invocation) loadModules(paths []string, options tenon.Options) (*ir.Module, error) {
	if first := slices.Index(paths, "-"); first >= 0 && slices.Contains(paths[first+1:], "-") {
		return nil, usageError("standard input can be read only once")
	}
	sources, failures := make([]tenon.Source, len(paths)), make([]error, len(paths))
	size := 0
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil { // any error is reported when the file is read
			size += int(info.Size())
		}
	}
	// A program may have thousands of files, so they are read on all cores, each with its own list of inputs.
	opened := make([][]input, len(paths))
	par.For(options.Jobs, len(paths), func(_, n int) {
		reader := invocation{stdin: in.stdin}
		sources[n].Name, sources[n].Data, failures[n] = reader.readInput(paths[n])
		opened[n] = reader.inputs
		heap.Prepare(min(len(paths), 2)*max(size, len(sources[n].Data)), tenon.FormatOf(sources[n].Data) == tenon.Bitcode)
	})
	in.inputs = append(in.inputs, slices.Concat(opened...)...)
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	m, warnings, err := tenon.LoadAll(sources, options)
	in.report(warnings)
	return m, err
}

// loadBytes is loadModule for input that is at hand.
func (in *invocation) loadBytes(name string, data []byte, options tenon.Options) (*ir.Module, error) {
	prepareHeap(data)
	m, warnings, err := tenon.Load(name, data, options)
	in.report(warnings)
	return m, err
}

// A moduleOutput is where and how a command writes a module.
type moduleOutput struct {
	path        string
	text        bool
	dropSummary bool
}

// outputFlags declares -o, -S and -drop-summary.
func outputFlags(flags *flag.FlagSet) *moduleOutput {
	var out moduleOutput
	flags.StringVar(&out.path, "o", "", "write to `FILE`, as text if its name ends in .ll (default standard output)")
	flags.BoolVar(&out.text, "S", false, "write text, and not bitcode")
	flags.BoolVar(&out.dropSummary, "drop-summary", false, "write bitcode even if losing the ThinLTO summary of the input can change the program")
	return &out
}

// writeModule writes text with -S, to a terminal or to a name that ends in .ll, and otherwise bitcode.
func (in *invocation) writeModule(out *moduleOutput, m *ir.Module, options tenon.Options) error {
	if slices.Contains([]string{".o", ".obj", ".s", ".so", ".exe", ".wasm"}, strings.ToLower(filepath.Ext(out.path))) {
		in.report(diag.List{{Severity: diag.Warning, Message: out.path + " gets LLVM IR, as this command makes no code; tenon compile does"}})
	}
	m.HadSummary = m.HadSummary && !out.dropSummary
	return in.writeOutput(out.path, 0o666, func(w io.Writer) error {
		format := tenon.Bitcode
		if out.text || strings.HasSuffix(out.path, ".ll") || isTerminal(w) {
			format = tenon.Text
		}
		return tenon.Write(w, m, format, options)
	})
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, err := os.Stat(os.DevNull)
	return err != nil || !os.SameFile(info, null)
}
