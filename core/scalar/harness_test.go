package scalar_test

import (
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/scalar"
)

var registry = pass.Registry{}.With(scalar.Passes()...)

// optimise runs a pipeline, after which the module must verify.
func optimise(t testing.TB, m *ir.Module, pipeline string) pass.Result {
	t.Helper()
	steps, err := registry.Parse(pipeline)
	if err != nil {
		t.Fatal(err)
	}
	result, err := steps.Run(m, pass.Options{Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	irtest.Verify(t, m)
	return result
}
