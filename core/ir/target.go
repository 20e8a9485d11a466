package ir

import (
	"fmt"

	"github.com/tenon/tenon/core/target"
)

// Target returns the module's Triple, taken apart.
func (m *Module) Target() target.Triple { return target.Parse(m.Triple) }

// SetTarget sets the module's Triple, and the data layout that the LLVM of its Dialect gives that
// target. It knows x86, AArch64, 32-bit Arm, RISC-V, WebAssembly, and Linux on ppc64le and s390x.
// For any other, call SetTriple and SetLayout.
func (m *Module) SetTarget(triple string) error {
	layout := target.Parse(triple).Layout(m.Dialect.Version)
	if layout == "" {
		return fmt.Errorf("no data layout is known for the target %q; give one with SetLayout", triple)
	}
	m.Triple = triple
	return m.SetLayout(layout)
}

// SetTriple sets the module's Triple. A module with no data layout of its own then goes by the
// triple's, as in opt, though it is still written without one.
func (m *Module) SetTriple(triple string) {
	m.Triple = triple
	if triple != m.layout.triple {
		_ = m.SetLayout(m.layout.text) // which was valid before
	}
}

// SetLayout sets the data layout from its string, as in "target datalayout".
func (m *Module) SetLayout(text string) error {
	possible, known := m.Target().PossibleLayouts(text)
	l, err := parseLayout(m, possible[0])
	if err != nil {
		return err
	}
	l.text, l.triple, l.known = text, m.Triple, known
	for _, other := range possible[1:] {
		if other == possible[0] {
			continue
		}
		alternative, err := parseLayout(m, other)
		if err != nil {
			return err
		}
		l.alternatives = append(l.alternatives, alternative)
	}
	m.layout = l
	return nil
}

// Features returns base, the features of the CPU that the module is compiled for, with those
// that the function's "target-cpu" and "target-features" add.
func (f *Function) Features(base target.Features) target.Features {
	m := f.Module
	t, attrs := m.Target(), m.FunctionAttrs(f.Attrs)
	cpu, _ := m.StringAttr(attrs, "target-cpu")
	list, _ := m.StringAttr(attrs, "target-features")
	own, _ := t.CPU(cpu) // one that is not known counts as the baseline
	return base | t.Apply(own, list)
}

// IsKnown reports whether the module says what its target's sizes and byte order are, by a data layout
// or a triple. If not, it has LLVM's default layout, and may yet be compiled for any target.
func (l *DataLayout) IsKnown() bool { return l.known }

// IsCertain reports whether a type has the same size, and its members the same offsets, under every layout
// that the module may be compiled with. Only then may a pass turn them into numbers. That fails in two ways:
//
//	%pair = type { i32, i64 }    ; with no layout and no triple, 12 or 16 bytes
//	%wide = type { i64, i128 }   ; for x86-64 from LLVM 17: 24 bytes there, but 32 once LLVM 18 reads it
func (l *DataLayout) IsCertain(t Type) bool {
	if len(l.alternatives) == 0 {
		return true
	}
	if l.module.IsAggregate(t) {
		return l.layoutOf(t).certain
	}
	for _, other := range l.alternatives {
		if other.Size(t) != l.Size(t) || other.BitSize(t) != l.BitSize(t) {
			return false
		}
	}
	return true
}

// MaxSize returns the largest Size that a type may have when the module is compiled: the room to give a value of it.
func (l *DataLayout) MaxSize(t Type) uint64 { return l.largest((*DataLayout).Size, t) }

// MaxAlign returns the largest Align that a type may have when the module is compiled.
func (l *DataLayout) MaxAlign(t Type) uint64 { return l.largest((*DataLayout).Align, t) }

func (l *DataLayout) largest(measure func(*DataLayout, Type) uint64, t Type) uint64 {
	most := measure(l, t)
	for _, other := range l.alternatives {
		most = max(most, measure(other, t))
	}
	return most
}

// MaxAllocaSize is AllocaSize by MaxSize: the bytes that are enough for an alloca, whichever LLVM compiles the module.
func (f *Function) MaxAllocaSize(i Inst) (uint64, bool) {
	count, _ := f.Module.UintValue(f.Operand(i, 0))
	_, ok := f.AllocaSize(i)
	return saturatingMul(count, f.Module.layout.MaxSize(f.insts[i].Elem)), ok
}
