package ir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/testenv"
)

// declareAll declares each intrinsic that has one of a few hundred simple types.
func declareAll(m *ir.Module) {
	vector, mask := m.VectorType(4, ir.I32, false), m.VectorType(4, ir.I1, false)
	lists := [][]ir.Type{nil, {ir.Ptr, ir.Ptr, ir.I64, ir.I1}, {ir.Ptr, ir.I8, ir.I64, ir.I1}, {m.VectorType(4, ir.Ptr, false), mask, vector}}
	simple := []ir.Type{ir.I1, ir.I32, ir.Double, ir.Ptr, ir.Token, vector}
	for _, a := range simple {
		lists = append(lists, []ir.Type{a}, []ir.Type{a, a, a}, []ir.Type{a, a, ir.Metadata, ir.Metadata})
		for _, b := range simple {
			lists = append(lists, []ir.Type{a, b})
		}
	}
next:
	for id := range ir.NumIntrinsics {
		if name := id.Name(); !id.IsKnown() || strings.HasPrefix(name, "julia.") || strings.HasPrefix(name, "dbg.") {
			continue
		}
		for _, result := range append([]ir.Type{ir.Void, m.StructType(false, ir.I32, ir.I1)}, simple...) {
			for _, params := range lists {
				if m.DeclareIntrinsic(id, m.FunctionType(result, params, false)) != nil {
					continue next
				}
			}
		}
	}
}

// LLVM gives an intrinsic its own attributes as it reads it, and mends a name that is mangled wrongly.
func TestIntrinsicsAreDeclaredAsLLVMDeclaresThem(t *testing.T) {
	m := ir.NewModule()
	m.Dialect = ir.DialectOf(22)
	declareAll(m)
	theirs, err := text.Parse("", testenv.Run(t, []byte(text.String(m)), "opt-22", "-S", "-disable-verify"), text.Options{})
	if err != nil || len(m.Functions()) < 250 {
		t.Fatal(len(m.Functions()), err)
	}
	// These got an older form, which LLVM replaces.
	upgraded := []ir.IntrinsicID{ir.IntrCoroEnd, ir.IntrCtlz, ir.IntrCttz, ir.IntrObjectsize, ir.IntrLifetimeStart, ir.IntrLifetimeEnd}
	for _, f := range m.Functions() {
		id, other := f.IntrinsicID(), theirs.LookupFunction(f.Name())
		if other == nil {
			if !slices.Contains(upgraded, id) {
				t.Errorf("LLVM renames @%s", f.Name())
			}
			continue
		}
		if !id.IsKnown() {
			t.Errorf("@%s is not known", f.Name())
		}
		if want := theirs.EffectsOf(theirs.FunctionAttrs(other.Attrs)); id.Effects() != want {
			t.Errorf("@%s has the effects %#x, and %#x in LLVM", f.Name(), id.Effects(), want)
		}
		for kind := range ir.NumAttrKinds {
			if id.HasAttr(kind) && (!other.HasAttr(kind) || !f.HasAttr(kind)) {
				t.Errorf("@%s should not have %v, or its declaration should", f.Name(), kind)
			}
		}
	}
}

func TestBuilderSpellsIntrinsicsForItsDialect(t *testing.T) {
	for version, want := range map[int][]string{
		15: {"@llvm.stacksave()", "@llvm.fabs.f64(", "readnone"},
		22: {"@llvm.stacksave.p0()", "@llvm.fabs.f64(", "memory(none)"},
	} {
		f, block := oneBlock()
		f.Module.Dialect = ir.DialectOf(version)
		b := f.BuildAt(f.End(block))
		b.CallIntrinsic(ir.IntrStacksave, ir.Ptr)
		if fabs := b.Intrinsic("llvm.fabs", ir.Double, f.Module.Zero(ir.Double)); f.CalledIntrinsic(fabs) != ir.IntrFabs || f.Intrinsic(fabs) != "fabs" {
			t.Errorf("the call is of %v", f.CalledIntrinsic(fabs))
		}
		b.Ret(0)
		for _, part := range want {
			if got := text.String(f.Module); !strings.Contains(got, part) {
				t.Errorf("LLVM %d: no %s in\n%s", version, part, got)
			}
		}
	}
}
