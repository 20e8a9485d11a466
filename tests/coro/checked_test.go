package coro

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/coro/corotest"
	"github.com/tenon/tenon/tests/internal/corogen"
)

// A hostRuntime is testdata/random/runtime.cpp for the interpreter.
type hostRuntime struct {
	state        uint64
	fuel, pauses int
	watched      []watched
}

type watched struct {
	start irtest.Value
	size  uint64
}

func (r *hostRuntime) mix(v uint64) uint64 {
	r.state = (r.state^v)*6364136223846793005 + 1442695040888963407
	r.state ^= r.state >> 29
	return r.state
}

// eachWord covers a block of at least eight bytes with words, of which the last two may overlap.
func eachWord(b watched, visit func(irtest.Value)) {
	for at := uint64(0); at < b.size; at += 8 {
		word := b.start
		word.Offset += int64(min(at, b.size-8))
		visit(word)
	}
}

func (r *hostRuntime) fill(vm *irtest.Machine, b watched) {
	eachWord(b, func(word irtest.Value) { vm.Store(ir.I64, vm.Int(ir.I64, int64(r.mix(1)%1024)), word, 1) })
}

func (r *hostRuntime) sum(vm *irtest.Machine, b watched) {
	eachWord(b, func(word irtest.Value) { r.mix(vm.Uint(vm.Load(ir.I64, word, 1))) })
}

func (r *hostRuntime) poke(vm *irtest.Machine) {
	for _, b := range r.watched {
		r.sum(vm, b)
		r.fill(vm, b)
	}
}

func (r *hostRuntime) install(vm *irtest.Machine) {
	type values = []irtest.Value
	block := func(args values) watched { return watched{args[0], vm.Uint(args[1])} }
	for name, do := range map[string]func(values){
		"fill": func(args values) { r.fill(vm, block(args)) }, "fill_noescape": func(args values) { r.fill(vm, block(args)) },
		"sum": func(args values) { r.sum(vm, block(args)) }, "sum_noescape": func(args values) { r.sum(vm, block(args)) },
		"watch": func(args values) { r.watched = append(r.watched, block(args)) },
		"unwatch": func(args values) {
			r.watched = slices.DeleteFunc(r.watched, func(b watched) bool { return b.start.Address() == args[0].Address() })
		},
		"check_aligned": func(args values) {
			if uint64(args[0].Address())%vm.Uint(args[1]) != 0 {
				vm.Stop(errors.New("an object is misaligned"))
			}
		},
		"poke": func(values) { r.poke(vm) }, "frame_delete": func(args values) { vm.Free(args[0]) },
		"__cxa_end_catch": func(values) {},
	} {
		vm.Externals[name] = func(_ *irtest.Machine, args values) irtest.Value { do(args); return irtest.Value{} }
	}
	for name, give := range map[string]func(values) irtest.Value{
		"mix": func(args values) irtest.Value { return vm.Int(ir.I64, int64(r.mix(vm.Uint(args[0]))>>54)) },
		"risky": func(args values) irtest.Value {
			if r.mix(vm.Uint(args[0]))%7 == 0 {
				vm.Throw(irtest.Value{})
			}
			return vm.Int(ir.I64, int64(r.state>>54))
		},
		"frame_new": func(args values) irtest.Value {
			return irtest.Value{Object: vm.Allocate(irtest.HeapObject, int64(vm.Uint(args[0])), 16)}
		},
		"choose": func(args values) irtest.Value {
			if r.fuel--; r.fuel < 0 {
				return vm.Int(ir.I32, -1)
			}
			return vm.Int(ir.I32, int64(r.mix(0)>>8%vm.Uint(args[0])))
		},
		"pause_here": func(values) irtest.Value {
			r.poke(vm)
			r.pauses--
			return vm.Constant(vm.Module.Bool(r.pauses >= 0))
		},
		"__cxa_begin_catch": func(args values) irtest.Value { return args[0] },
	} {
		vm.Externals[name] = func(_ *irtest.Machine, args values) irtest.Value { return give(args) }
	}
}

// runCase runs a random case twice, destroying it early the second time, and returns a hash of what it did.
func runCase(vm *irtest.Machine, seed int) (hash uint64, err error) {
	r := &hostRuntime{}
	r.install(vm)
	for _, pauses := range []int{24, seed % 4} {
		r.fuel, r.pauses, r.watched = 16, pauses, nil
		if _, err := vm.Call(vm.Module.LookupFunction(fmt.Sprint("run", seed))); err != nil {
			return 0, err
		}
	}
	if len(vm.Leaks()) > 0 {
		return 0, errors.New("a frame leaked")
	}
	return r.state, nil
}

// checkCases runs random cases under the checker, against their twins that have no coroutines.
func checkCases(t *testing.T, first, count int, change func(*ir.Module)) (handovers int, errs []error) {
	t.Helper()
	batch := first / count
	style := []corogen.Style{corogen.Switch, corogen.Switch, corogen.Retcon}[batch%3]
	plain, m := load(t, []byte(corogen.RandomIR(first, count, corogen.Plain))), load(t, []byte(corogen.RandomIR(first, count, style)))
	if batch%2 == 1 {
		_, err := tenon.Opt(m, "mem2reg,simplifycfg", tenon.OptOptions{Jobs: 1})
		check(t, err)
	}
	program, err := corotest.Lower(m, "")
	check(t, err)
	change(program.Shared)
	for seed := first; seed < first+count; seed++ {
		want, err := runCase(irtest.NewMachine(plain), seed)
		check(t, err)
		if err := program.Run(func(vm *irtest.Machine) error {
			got, err := runCase(vm, seed)
			if err == nil && got != want {
				err = errors.New("it computes something else than its plain twin")
			}
			return err
		}); err != nil {
			errs = append(errs, fmt.Errorf("seed %d as %s: %w", seed, style, err))
		}
	}
	return program.Handovers, errs
}

func TestRandomIRUnderTheChecker(t *testing.T) {
	t.Parallel()
	eachBatch(t, 300, 50, func(t *testing.T, first, count int) {
		_, errs := checkCases(t, first, count, func(*ir.Module) {})
		check(t, errors.Join(errs...))
	})
}

func TestTheCheckerMissesNoBarrier(t *testing.T) {
	t.Parallel()
	handovers, errs := checkCases(t, 0, 100, func(m *ir.Module) {
		for _, f := range m.Definitions() {
			for i := range f.AllInsts() {
				if f.Op(i) == ir.OpCall && m.ConstKind(f.Callee(i)) == ir.ConstAsm {
					f.Erase(i)
				}
			}
		}
	})
	t.Logf("%d bytes handed over; %d of 100 programs fail without their barriers", handovers, len(errs))
	if !errors.Is(errors.Join(errs...), corotest.ErrNoBarrier) {
		t.Errorf("want the checker to miss the barriers, got %v", errs)
	}
}
