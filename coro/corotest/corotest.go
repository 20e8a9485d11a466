// Package corotest checks, by running them, that lowered coroutines share bytes soundly. It knows
// nothing of how frames are planned.
//
// It lowers a module twice, with and without sharing, and runs both in the strict interpreter. The
// program's own accesses come in the same order, so the run without sharing says which object's byte
// each access of the other means. It is an error if
//
//   - a read does not find what was last written to that object's byte, or
//   - a byte passes from one object to another, both accesses could carry alias tags, and no barrier
//     on the frame stands between them. Any access outside the coroutine could, once it is inlined.
package corotest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/coro"
)

// The faults that Run finds.
var (
	ErrClobbered = errors.New("a read finds another field's bytes")
	ErrNoBarrier = errors.New("bytes pass from one object to another with no barrier")
)

// A Program is a module in both lowerings.
type Program struct {
	// Shared is the lowering to check.
	Shared     *ir.Module
	unshared   *ir.Module
	coroutines map[string]bool
	own        ir.AttachKind // marks what the coroutines had before they were lowered
	// Handovers counts the times that Run has seen a byte pass from one object to another.
	Handovers int
}

// Lower lowers copies of a valid module. params are more parameters of the coro pass, each after a semicolon.
func Lower(m *ir.Module, params string) (*Program, error) {
	m = m.Clone()
	p := &Program{Shared: m, coroutines: map[string]bool{}, own: m.AttachKind("corotest.own")}
	mark := m.Node(ir.Tuple)
	for _, f := range m.Definitions() {
		if !f.HasAttr(ir.AttrPresplitCoroutine) {
			continue
		}
		p.coroutines[f.Name()] = true
		for i := range f.AllInsts() {
			if op := f.Op(i); op == ir.OpLoad || op == ir.OpStore || f.CalledIntrinsic(i).IsMemIntrinsic() {
				f.Attach(i, ir.AttachNoAlias, mark) // an alias tag that says nothing
			}
			if !f.CalledIntrinsic(i).In(ir.FamilyCoro) {
				f.Attach(i, p.own, mark)
			}
		}
	}
	p.unshared = m.Clone()
	for lowered, sharing := range map[*ir.Module]string{p.Shared: "reuse-storage", p.unshared: "no-reuse-storage"} {
		pipeline, err := pass.Registry{}.With(coro.Passes()...).Parse("coro<" + sharing + params + ">")
		if err == nil {
			_, err = pipeline.Run(lowered, pass.Options{Jobs: 1})
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// origin says whether the access at hand is the program's own, and whether it may have alias tags.
func (p *Program) origin(vm *irtest.Machine) (own, tagged bool) {
	f, i := vm.Top().Function, vm.Top().At
	name, _, _ := strings.Cut(f.Name(), ".resume")
	for _, suffix := range []string{".destroy", ".cleanup", ".noalloc"} {
		name = strings.TrimSuffix(name, suffix)
	}
	switch {
	case !p.coroutines[name]:
		return true, true
	case f.Attached(i, p.own) == 0:
		return false, false
	}
	external := f.CalledFunction(i) != nil && f.CalledFunction(i).IsDeclaration() && !f.CalledFunction(i).IsIntrinsic()
	return true, external || takesByVal(f, i) || f.Attached(i, ir.AttachNoAlias) != 0
}

// takesByVal reports whether an instruction is a call that, once it is inlined, may read an argument in place.
func takesByVal(f *ir.Function, i ir.Inst) bool {
	return f.Op(i).IsCall() && slices.ContainsFunc(f.Module.AllParamAttrs(f.Info(i).Attrs), func(set ir.AttrSet) bool { return f.Module.HasAttr(set, ir.AttrByVal) })
}

// A byteID is the address that a byte has in the run without sharing. These two stand for the lowering's own writes.
type byteID int64

const spilled, copiedIn byteID = -1, -2

// A shadow is what has happened to an allocation.
type shadow struct {
	barriers int
	bytes    []shadowByte
}

type shadowByte struct {
	writer, lastTagged byteID
	// barriers is the allocation's count at the last tagged access.
	barriers int
}

func shadowOf(o *irtest.Object) *shadow {
	if o.Data == nil {
		o.Data = &shadow{bytes: make([]shadowByte, o.Size)}
	}
	return o.Data.(*shadow)
}

// Run calls run for a machine of each lowering, the shared one last, and checks what that does.
// Both must do the same, so run starts from the same state each time.
func (p *Program) Run(run func(*irtest.Machine) error) error {
	var meant []irtest.Access
	reference := irtest.NewMachine(p.unshared)
	reference.OnAccess = func(a irtest.Access) {
		if own, _ := p.origin(reference); own {
			meant = append(meant, a)
		}
	}
	if err := run(reference); err != nil {
		return fmt.Errorf("without sharing: %w", err)
	}

	vm := irtest.NewMachine(p.Shared)
	vm.OnInst = func(fr *irtest.Frame, i ir.Inst) {
		f, m := fr.Function, vm.Module
		if f.Op(i) != ir.OpCall || m.ConstKind(f.Callee(i)) != ir.ConstAsm {
			return
		}
		if asm := m.AsmOf(f.Callee(i)); asm.SideEffect && strings.Contains(asm.Constraints, "~{memory}") && len(f.Args(i)) == 1 {
			if frame := fr.Get(f.Args(i)[0]).Object; frame != nil {
				shadowOf(frame).barriers++
			}
		}
	}
	vm.OnAccess = func(a irtest.Access) {
		own, tagged := p.origin(vm)
		if !own {
			noteLoweringAccess(vm, a)
			return
		}
		if len(meant) == 0 || meant[0].Size != a.Size || meant[0].Write != a.Write {
			vm.Stop(errors.New("the program does something else than it does without sharing"))
		}
		p.check(vm, a, meant[0], tagged)
		meant = meant[1:]
	}
	return run(vm)
}

func noteLoweringAccess(vm *irtest.Machine, a irtest.Access) {
	// The ramp copies objects into the frame, and first corrects the pointers that its locals hold.
	writer, f, i := copiedIn, vm.Top().Function, vm.Top().At
	if f.Op(i) == ir.OpStore {
		if base, _, _ := analysis.StripOffsets(f, f.Operand(i, 1)); f.Op(base.Inst()) != ir.OpAlloca {
			writer = spilled
		}
	}
	for n := a.Offset; a.Write && n < a.Offset+a.Size; n++ {
		shadowOf(a.Object).bytes[n].writer = writer
	}
}

func (p *Program) check(vm *irtest.Machine, a, meant irtest.Access, tagged bool) {
	s, reference := shadowOf(a.Object), shadowOf(meant.Object)
	for n := range a.Size {
		id, b := byteID(meant.Object.Address+meant.Offset+n), &s.bytes[a.Offset+n]
		written := &reference.bytes[meant.Offset+n].writer
		switch {
		case !a.Write && *written != 0 && b.writer != id && b.writer != copiedIn:
			vm.Stop(fmt.Errorf("%w, at offset %d", ErrClobbered, a.Offset+n))
		case a.Write && tagged && b.lastTagged != 0 && b.lastTagged != id && b.barriers == s.barriers:
			vm.Stop(fmt.Errorf("%w, at offset %d", ErrNoBarrier, a.Offset+n))
		case a.Write:
			if b.writer > 0 && b.writer != id {
				p.Handovers++
			}
			b.writer, *written = id, id
		}
		if tagged {
			b.lastTagged, b.barriers = id, s.barriers
		}
	}
}
