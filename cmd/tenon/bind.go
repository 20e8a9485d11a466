package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/native/bindgen"
	"github.com/tenon/tenon/native/driver"
	"github.com/tenon/tenon/native/process"
)

var bindCommand = &command{
	name:     "bind",
	synopsis: "[--package NAME] [--only PATTERN]... [--short PATTERN]... [--embed] [-l NAME]... -o FILE.go INPUT... [-- CFLAGS]",
	summary: "Write Go bindings for C code, to call it without cgo\n" +
		"Inputs are objects, archives or IR with debug information. For code without it, name its headers too,\n" +
		"which the C compiler reads with the flags after --. A pattern is a C name, with * for any part.",
	setup: setupBind,
}

func setupBind(flags *flag.FlagSet) func(*invocation) error {
	var options bindgen.Options
	patterns := func(list *[]string) func(string) error {
		return func(value string) error {
			*list = append(*list, strings.Split(value, ",")...)
			return nil
		}
	}
	flags.StringVar(&options.Package, "package", "", "write the package `NAME` (default that of go generate, or the folder's name)")
	flags.Func("only", "bind only the names that match `PATTERN`, and the types that they need", patterns(&options.Only))
	flags.Func("short", "declare that the functions that match `PATTERN` neither block nor call back", patterns(&options.Short))
	flags.Func("errno", "have the functions that match `PATTERN` also return errno", patterns(&options.Errno))
	flags.BoolVar(&options.Embed, "embed", false, "copy the code beside the Go file, which embeds it")
	flags.Func("l", "use the library `NAME`, which is shared if there is one; :libNAME.a names an archive", appendTo(&options.Libraries))
	flags.Func("L", "search `DIR` for libraries, before the system's folders", appendTo(&options.Folders))
	flags.Func("target", "find the libraries for `TRIPLE`; give one for each architecture", func(triple string) error {
		arch, err := driver.Arch(triple)
		options.Targets = append(options.Targets, arch)
		return err
	})
	output := flags.String("o", "", "write the bindings to `FILE.go`")

	return func(in *invocation) error {
		switch {
		case !strings.HasSuffix(*output, ".go"):
			return usageError("expected -o FILE.go")
		case len(in.operands) == 0:
			return usageError("expected at least one input")
		}
		folder, err := filepath.Abs(filepath.Dir(*output))
		if err != nil {
			return err
		}
		if here, _ := os.Getwd(); here == folder {
			options.Package = cmp.Or(options.Package, os.Getenv("GOPACKAGE"))
		}
		options.Package, options.File = cmp.Or(options.Package, strings.ReplaceAll(filepath.Base(folder), "-", "_")), filepath.Base(*output)
		options.Compiler, options.CompilerFlags = strings.Fields(os.Getenv("CC")), in.rest
		options.Folders = append(options.Folders, process.Folders("LIBRARY_PATH")...)
		inputs, err := in.readBindInputs(&options)
		if err != nil {
			return err
		}
		files, notes, err := bindgen.Generate(context.Background(), inputs, options)
		if err != nil {
			return err
		}
		for _, note := range notes {
			fmt.Fprintln(in.stderr, "tenon: note:", diag.Printable(note))
		}
		return in.writeBindings(filepath.Dir(*output), files)
	}
}

func (in *invocation) readBindInputs(options *bindgen.Options) (inputs []bindgen.Input, err error) {
	for _, path := range in.operands {
		switch filepath.Ext(path) {
		case ".h":
			options.Headers = append(options.Headers, path)
			continue
		case ".c":
			return nil, fmt.Errorf("%s is C source; bind the object that \"cc -g3 -O2 -fPIC -c\" makes of it", path)
		}
		var input bindgen.Input
		if input.Name, input.Data, err = in.readInput(path); err == nil && isIR(path, input.Data) {
			input.Module, err = in.loadBytes(input.Name, input.Data, tenon.Options{})
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func (in *invocation) writeBindings(folder string, files []bindgen.File) error {
	for _, file := range files {
		path := filepath.Join(folder, filepath.FromSlash(file.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return cannot("write", path, err)
		}
		// go generate is run from a file of the package, which is easily given the name of the output.
		if old, _ := os.ReadFile(path); len(old) > 0 && filepath.Ext(path) == ".go" && !strings.HasPrefix(string(old), "// Code generated ") {
			return fmt.Errorf("%s was not generated, and would be lost; choose another name with -o", path)
		}
		if err := in.writeBytes(path, 0o666, file.Data); err != nil {
			return err
		}
	}
	return nil
}
