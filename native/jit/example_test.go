//go:build linux && (amd64 || arm64)

package jit_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

// polynomial builds double NAME(double x), with some coefficients from the highest down.
func polynomial(name string, coefficients ...float64) *ir.Module {
	m := ir.NewModule()
	b := m.AddFunction(name, m.FunctionType(ir.Double, []ir.Type{ir.Double}, false)).Build()
	sum := m.Float64(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = b.Binary(ir.OpFAdd, b.Binary(ir.OpFMul, sum, ir.Arg(0)), m.Float64(c))
	}
	b.Ret(sum)
	return m
}

func ExampleLoad() {
	host, err := native.NewHost(native.Options{})
	if err != nil {
		panic(err)
	}
	m := polynomial("f", 3, 0, 1)
	if _, err := jit.Load(context.Background(), host, "f.ll", m, jit.Options{}); err != nil {
		panic(err)
	}
	f, err := native.Bind[func(float64) float64](host, "f")
	fmt.Println(f(2), err, host.Close())
	// Output: 13 <nil> <nil>
}

// The time includes unloading.
func BenchmarkFromBuilderToCall(b *testing.B) {
	for _, level := range []int{0, 1} {
		b.Run(fmt.Sprint("O", level), func(b *testing.B) {
			host, n := must(native.NewHost(native.Options{})), 0
			for b.ReportAllocs(); b.Loop(); n++ {
				name := fmt.Sprint("f", n)
				module := must(jit.Load(b.Context(), host, name, polynomial(name, 1, 2, 3, 4, 5, 6, 7, 8, float64(n)), jit.Options{OptLevel: level}))
				if got := must(native.Bind[func(float64) float64](host, name))(1); got != 36+float64(n) {
					b.Fatal(got)
				}
				must(0, module.Unload(b.Context()))
			}
			must(0, host.Close())
		})
	}
}
