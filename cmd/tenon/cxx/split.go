package cxx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native/toolchain"
)

const (
	earlyPasses = "coro-early<c++>"
	ownPasses   = "presplit-opt"

	// mostRounds bounds how often a unit is optimised before its last coroutine is split.
	mostRounds = 3
)

// optimizesFirst reports whether the unit is optimised before its coroutines are split. One with clang's
// own counters is not: clang files each counter under the function that it finds it in, which inlining would change.
func (u *unit) optimizesFirst() bool {
	return u.job.level() != "O0" && !u.job.has("-fprofile-instrument=clang")
}

// A splitResult is a unit's IR with its coroutines split, and how it came about.
type splitResult struct {
	module             *ir.Module
	coroutines, rounds int
	optimizer          string
}

func (r splitResult) String() string {
	if r.optimizer == "" {
		return fmt.Sprintf("coroutines split: %d, unoptimised", r.coroutines)
	}
	return fmt.Sprintf("coroutines split: %d, after %s; rounds: %d", r.coroutines, r.optimizer, r.rounds)
}

// split splits the coroutines of the unit's unoptimised IR. The cleanup is left to clang, which can
// then still elide allocations.
//
// clang splits a coroutine after those that it calls, whose ramps it inlines and whose frames it
// may then elide. Rounds do the same. inspect, if not nil, sees the module before each.
func (u *unit) split(ctx context.Context, inspect func(*ir.Module) error) (r splitResult, err error) {
	if r.module, err = u.load(u.unoptimized()); err == nil {
		err = u.runPasses(r.module, earlyPasses)
	}
	optimize := func(m *ir.Module) (*ir.Module, error) { return m, nil }
	if err == nil && u.optimizesFirst() {
		r.optimizer, optimize = u.optimizer(ctx)
	}
	for err == nil && (r.rounds == 0 || r.rounds < mostRounds && countUnsplit(r.module) > 0) {
		r.rounds++
		if r.module, err = optimize(r.module); err == nil && inspect != nil {
			err = inspect(r.module)
		}
		if err != nil {
			break
		}
		passes, before := "coro-split<elide;leaves>", countUnsplit(r.module)
		if !u.optimizesFirst() {
			passes = "coro-split"
		} else if r.rounds == mostRounds {
			passes = "coro-split<elide>"
		}
		err = u.runPasses(r.module, passes)
		r.coroutines += before - countUnsplit(r.module)
	}
	// ThinLTO would elide frames while it links, into callers that coro-split has not seen and that they may
	// outlive. So the callers in this file get their chance now, and the allocations that are left are final.
	if err == nil && u.job.isThinLTO() {
		if r.module, err = optimize(r.module); err == nil {
			err = u.runPasses(r.module, "coro-cleanup")
		}
	}
	return r, err
}

func (u *unit) runPasses(m *ir.Module, pipeline string) error {
	_, err := tenon.Opt(m, pipeline, tenon.OptOptions{Jobs: u.options.Jobs})
	return err
}

func countUnsplit(m *ir.Module) int {
	return len(slices.DeleteFunc(m.Definitions(), func(f *ir.Function) bool { return !f.HasAttr(ir.AttrPresplitCoroutine) }))
}

// opt returns the opt of the unit's clang, or the zero Tool, which cannot be run.
func (u *unit) opt(ctx context.Context) toolchain.Tool {
	opt, _ := toolchain.Tool{Path: u.job[0], Version: u.version}.Sibling(ctx, "opt")
	return opt
}

// optimizer returns what takes a module as far as clang does before it splits coroutines, and a name
// for it: the opt of clang's release, or else Tenon's own optimiser.
func (u *unit) optimizer(ctx context.Context) (name string, optimize func(*ir.Module) (*ir.Module, error)) {
	level := u.job.level()
	opt := u.opt(ctx)
	passes, err := opt.PassesBeforeSplit(ctx, level)
	if err != nil {
		return "Tenon's optimiser", func(m *ir.Module) (*ir.Module, error) { return m, u.runPasses(m, ownPasses) }
	}
	args := append(u.job.values("-mllvm"), "-disable-verify")
	// A loop's counter keeps its own width in the frame. clang widens it after the split.
	if job(args).prefixed("-indvars-widen-indvars") == "" {
		args = append(args, "-indvars-widen-indvars=false")
	}
	if u.job.has("-fno-unroll-loops") || level == "O1" && !u.job.has("-funroll-loops") {
		args = append(args, "-disable-loop-unrolling")
	}
	return opt.Path, func(m *ir.Module) (*ir.Module, error) {
		input, err := u.save(m, "unoptimized")
		if err == nil {
			_, err = u.run(ctx, slices.Concat(job{opt.Path, "-passes=" + passes}, args, job{input, "-o", u.file("optimized.bc")}))
		}
		if err != nil {
			return nil, err
		}
		// A second run of coro-early would refuse a function that has had ramps inlined.
		passes = strings.Replace(passes, ",coro-early", "", 1)
		return u.load(u.file("optimized.bc"))
	}
}
