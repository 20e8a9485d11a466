package tenon

import (
	"sync"

	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/merge"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/scalar"
	"github.com/tenon/tenon/coro"
)

// Passes returns the passes that a pipeline can name. [OptOptions] takes more.
func Passes() pass.Registry {
	builtIn.Do(func() { builtIn.registry = builtInPasses() })
	return builtIn.registry
}

// builtIn is made once, which shows in the time of a JIT's small modules. A Registry never changes.
var builtIn struct {
	sync.Once
	registry pass.Registry
}

func builtInPasses() pass.Registry {
	return pass.Registry{}.With(coro.Passes()...).With(extract.Passes()...).With(scalar.Passes()...).With(optimiser()...).With(
		allocopt.Julia(),
		allocopt.HeapToStack(),
		merge.InternalizePass(),
		pass.Pass{Name: "verify", Summary: "check the module by LLVM's rules", Run: verifyPass, ReportsChanges: true},
	)
}

func verifyPass(c *pass.Context) error {
	found := Verify(c.Module, Options{Jobs: c.Jobs})
	if found.Err() != nil {
		return found
	}
	c.Warn(found...)
	return nil
}
