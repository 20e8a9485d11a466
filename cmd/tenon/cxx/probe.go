package cxx

import (
	"context"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// probePrefix starts the name of the variable that a coroutine's size is stored to.
const probePrefix = "tenon.size."

// compilerSizes returns the value that clang gives llvm.coro.size in each coroutine. Its remark
// will not do, being rounded up to the frame's alignment.
func (u *unit) compilerSizes(ctx context.Context) (map[string]uint64, error) {
	m, err := u.load(u.unoptimized())
	if err != nil {
		return nil, err
	}
	AddSizeProbes(m)
	probed, err := u.save(m, "probed")
	if err != nil {
		return nil, err
	}
	lowered := u.file("lowered.bc")
	j, err := u.readingIR(probed)
	if err != nil {
		return nil, err
	}
	if _, err := u.run(ctx, j.writing("-emit-llvm-bc", lowered)); err != nil {
		return nil, err
	}
	if m, err = u.load(lowered); err != nil {
		return nil, err
	}
	return ProbedSizes(m), nil
}

// AddSizeProbes makes each coroutine store its llvm.coro.size where ProbedSizes finds it after any lowering.
func AddSizeProbes(m *ir.Module) {
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.CalledIntrinsic(i) == ir.IntrCoroSize {
				probe := m.AddVariable(probePrefix+f.Name(), m.Zero(f.TypeOf(i.Value())))
				f.BuildAt(f.After(i)).Store(i.Value(), probe.Value(), 0)
				break
			}
		}
	}
}

// ProbedSizes returns the frame sizes in a lowered module, by the names of the coroutines.
func ProbedSizes(m *ir.Module) map[string]uint64 {
	sizes := map[string]uint64{}
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Op(i) != ir.OpStore {
				continue
			}
			size, known := m.UintValue(f.Operand(i, 0))
			if probe := m.GlobalOf(f.Operand(i, 1)); known && probe != nil && strings.HasPrefix(probe.Name(), probePrefix) {
				sizes[probe.Name()[len(probePrefix):]] = size
			}
		}
	}
	return sizes
}
