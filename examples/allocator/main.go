// Allocator shows how a language tells heap-to-stack about its own allocator. It reads a module,
// says what becomes of each call of rt_new, and prints the module with the local objects on the stack.
//
//	go run ./examples/allocator examples/allocator/points.ll
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/pass"
)

// The language's runtime has rt_new(heap, size), which returns zeroed memory, and rt_drop(heap, object).
var runtime = allocopt.Allocator{
	Name:     "rt_new",
	SizeArgs: []int{1},
	Align:    32,
	Zeroed:   true,
	Releases: []allocopt.Release{{Name: "rt_drop", PointerArg: 1}},
}

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: allocator FILE.ll")
	}
	data, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	m, _, err := tenon.Load(args[0], data, tenon.Options{})
	if err != nil {
		return err
	}
	everyRemark := func(pass.RemarkKind, string) bool { return true }
	result, err := pass.Pipeline{{Pass: allocopt.HeapToStack(runtime)}}.Run(m, pass.Options{Remarks: everyRemark})
	if err != nil {
		return err
	}
	for _, remark := range result.Remarks {
		fmt.Fprintf(w, "; line %d: %s\n", remark.Line, remark.Message)
	}
	return tenon.Write(w, m, tenon.Text, tenon.Options{})
}
