// Ownpass reads IR from standard input, runs a pass of its own between two of Tenon's, and writes the result.
package main

import (
	"fmt"
	"io"
	"math/bits"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

var shifts = pass.ForFunctions("shifts", "multiply by shifting", func(u *pass.Unit) (changed bool) {
	f, m := u.Function, u.Function.Module
	for i := range f.AllInsts() {
		if f.Op(i) != ir.OpMul {
			continue
		}
		if n, ok := m.UintValue(f.Operand(i, 1)); ok && bits.OnesCount64(n) == 1 {
			by := m.Int(f.Info(i).Type, int64(bits.TrailingZeros64(n)))
			f.Replace(i, f.BuildBefore(i).Binary(ir.OpShl, f.Operand(i, 0), by))
			changed = true
		}
	}
	return changed
})

func optimize(data []byte, out io.Writer) error {
	m, err := tenon.Read("<stdin>", data, tenon.Options{})
	if err != nil {
		return err
	}
	report, err := tenon.Opt(m, "mem2reg,shifts,dce", tenon.OptOptions{Passes: []pass.Pass{shifts}})
	if err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(os.Stderr, warning)
	}
	return tenon.Write(out, m, tenon.Text, tenon.Options{})
}

func main() {
	data, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = optimize(data, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
