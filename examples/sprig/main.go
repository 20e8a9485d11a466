// Sprig compiles a small language with generators. It is an example of a front end built on Tenon.
//
//	sprig emit FILE    print the IR, with generators as coroutines
//	sprig lower FILE   print the IR once they are ordinary functions
//	sprig run FILE     optimise and compile the program, and run it in this process
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "emit" && os.Args[1] != "lower" && os.Args[1] != "run" {
		fmt.Fprintln(os.Stderr, "usage: sprig emit|lower|run FILE")
		os.Exit(2)
	}
	status, err := execute(os.Args[1], os.Args[2], os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func execute(command, path string, out io.Writer) (status int, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	m, err := build(path, string(source))
	if err != nil {
		return 0, err
	}
	switch command {
	case "run":
		return run(m)
	case "lower":
		if err := lower(m); err != nil {
			return 0, err
		}
	}
	return 0, tenon.Write(out, m, tenon.Text, tenon.Options{})
}

// lower verifies the module, puts its variables in registers, and gives each generator a frame.
func lower(m *ir.Module) error {
	_, err := tenon.Opt(m, "mem2reg,simplifycfg,coro,simplifycfg", tenon.OptOptions{})
	return err
}
