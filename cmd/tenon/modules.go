package main

import (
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
)

// jobsFlag declares -j. The options are good once the flags are parsed.
func jobsFlag(flags *flag.FlagSet) *tenon.Options {
	var options tenon.Options
	flags.Var((*jobs)(&options.Jobs), "j", "use at most `N` cores (default all)")
	return &options
}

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
	sources, size := make([]tenon.Source, len(paths)), 0
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil { // any error is reported when the file is read
			size += int(info.Size())
		}
	}
	for n, path := range paths {
		name, data, err := in.readInput(path)
		if err != nil {
			return nil, err
		}
		sources[n] = tenon.Source{Name: name, Data: data}
		heap.Prepare(2*size, tenon.FormatOf(data) == tenon.Bitcode) // each input has tables of its own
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
