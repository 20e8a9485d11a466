package allocopt

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// An Allocator describes a function that returns fresh memory, and those that release it. Giving
// one to HeapToStack promises that a program cannot tell if a call and its release are left out.
type Allocator struct {
	// Name is the allocating function's name in the IR.
	Name string
	// SizeArgs are the arguments, counted from 0, whose product is the size in bytes.
	SizeArgs []int
	// AlignArgs are the arguments that ask for an alignment. Most allocators have none.
	AlignArgs []int
	// Align is the alignment that every block has. A moved block has at least 16 bytes of it.
	Align uint64
	// Zeroed says that the memory starts as zeroes.
	Zeroed bool
	// Releases are the functions that give a block back. An arena or a collector has none.
	Releases []Release
}

// A Release is a function that gives a block back to its Allocator.
type Release struct {
	Name string
	// PointerArg is the argument, counted from 0, that holds the block.
	PointerArg int
}

// An allocator is an Allocator with what is known of it in one module.
type allocator struct {
	Allocator
	// family is shared by the functions that may release each other's blocks.
	family string
	// library says that the function is known by its name. replaceable says that the program may
	// define its own, as C++ allows for operator new, so that only a call marked builtin may be removed.
	library, replaceable bool
	// own says that the module defines a function of the family. A call of it may have been
	// inlined, and the code of a release would then run on a stack slot.
	own bool
}

// appliesTo reports whether a call does what the allocator describes.
func (a *allocator) appliesTo(f *ir.Function, call ir.Inst) bool {
	m := f.Module
	if m.HasAttr(m.FunctionAttrs(f.Info(call).Attrs), ir.AttrBuiltin) {
		return true
	}
	if a.replaceable || f.CallHasAttr(call, ir.AttrNoBuiltin) && a.library {
		return false
	}
	_, none := m.StringAttr(m.FunctionAttrs(f.Attrs), "no-builtins")
	_, notThis := m.StringAttr(m.FunctionAttrs(f.Attrs), "no-builtin-"+a.Name)
	return !a.library || !none && !notThis
}

// group names the functions that may be written in terms of each other, as new[] is in terms of new.
func (a *allocator) group() string { return strings.TrimSuffix(a.family, "[]") }

const pageSize = 4 << 10

func describedCallee(f *ir.Function, described []Allocator) callee {
	for _, a := range described {
		if a.Name == f.Name() {
			return callee{role: roleAllocate, allocator: &allocator{Allocator: a}}
		}
		for _, release := range a.Releases {
			if release.Name == f.Name() {
				return callee{role: roleRelease, pointerArg: release.PointerArg, allocator: &allocator{Allocator: Allocator{Name: f.Name()}}}
			}
		}
	}
	return callee{}
}

// releases reports whether a release may be given the blocks of an allocator.
func releases(release, of *allocator) bool {
	for _, r := range of.Releases {
		if r.Name == release.Name {
			return true
		}
	}
	return of.family != "" && of.family == release.family
}

// libraryCallee knows the allocators of C, and of C++ under the Itanium ABI, by name.
func libraryCallee(name string) callee {
	library := func(role role, family string, a Allocator) callee {
		a.Name = name
		return callee{role: role, allocator: &allocator{Allocator: a, family: family, library: true, replaceable: family != "malloc"}}
	}
	switch name {
	case "malloc":
		return library(roleAllocate, "malloc", Allocator{SizeArgs: []int{0}})
	case "calloc":
		return library(roleAllocate, "malloc", Allocator{SizeArgs: []int{0, 1}, Zeroed: true})
	case "aligned_alloc", "memalign":
		return library(roleAllocate, "malloc", Allocator{SizeArgs: []int{1}, AlignArgs: []int{0}})
	case "valloc":
		return library(roleAllocate, "malloc", Allocator{SizeArgs: []int{0}, Align: pageSize})
	case "free":
		return library(roleRelease, "malloc", Allocator{})
	}
	if len(name) < len("_Znwm") || !strings.HasPrefix(name, "_Z") {
		return callee{}
	}
	operator, rest := name[:4], name[4:]
	if operator == "_Zdl" || operator == "_Zda" {
		var ok bool
		if rest, ok = strings.CutPrefix(rest, "Pv"); !ok {
			return callee{}
		}
	}
	rest, aligned := strings.CutSuffix(strings.TrimSuffix(rest, "RKSt9nothrow_t"), "St11align_val_t")
	sized := rest == "m" || rest == "j" || rest == "y"
	a := Allocator{SizeArgs: []int{0}}
	if aligned {
		a.AlignArgs = []int{1}
	}
	switch {
	case operator == "_Znw" && sized:
		return library(roleAllocate, "new", a)
	case operator == "_Zna" && sized:
		return library(roleAllocate, "new[]", a)
	case operator == "_Zdl" && (sized || rest == ""):
		return library(roleRelease, "new", Allocator{})
	case operator == "_Zda" && (sized || rest == ""):
		return library(roleRelease, "new[]", Allocator{})
	}
	return callee{}
}

// attributedCallee recognises an allocator by its allockind, allocsize and alloc-family attributes.
func attributedCallee(f *ir.Function) callee {
	m := f.Module
	attrs := m.FunctionAttrs(f.Attrs)
	kind := m.Attr(attrs, ir.AttrAllocKind).Int
	if kind&(ir.AllocKindAlloc|ir.AllocKindFree) == 0 {
		return callee{}
	}
	a := &allocator{Allocator: Allocator{Name: f.Name(), Zeroed: kind&ir.AllocKindZeroed != 0}}
	a.family, _ = m.StringAttr(attrs, "alloc-family")
	for n, set := range m.AllParamAttrs(f.Attrs) {
		if m.HasAttr(set, ir.AttrAllocAlign) {
			a.AlignArgs = append(a.AlignArgs, n)
		}
		if kind&ir.AllocKindFree != 0 && m.HasAttr(set, ir.AttrAllocPtr) {
			return callee{role: roleRelease, allocator: a, pointerArg: n}
		}
	}
	// An allocator that says neither may fill the block, as strdup does.
	knownContent := kind&(ir.AllocKindUninitialized|ir.AllocKindZeroed) != 0
	size := m.Attr(attrs, ir.AttrAllocSize)
	if kind&ir.AllocKindAlloc == 0 || !knownContent || size.Kind == ir.AttrNone || a.family == "" || !m.IsPointer(f.ResultType()) {
		return callee{}
	}
	a.SizeArgs = []int{int(size.Int >> 32)}
	if count := uint32(size.Int); count != ir.NoAllocCount {
		a.SizeArgs = append(a.SizeArgs, int(count))
	}
	return callee{role: roleAllocate, allocator: a}
}

// signatureMismatch says how a signature differs from what the description of a callee needs.
func (c *callee) signatureMismatch(m *ir.Module, result ir.Type, params []ir.Type) string {
	has := func(n int, is func(ir.Type) bool) bool { return n >= 0 && n < len(params) && is(params[n]) }
	if c.role == roleRelease {
		if !has(c.pointerArg, m.IsPointer) {
			return "the argument to release is missing or not a pointer"
		}
		return ""
	}
	if !m.IsPointer(result) {
		return "an allocator returns a pointer"
	}
	if len(c.allocator.SizeArgs) == 0 {
		return "its description names no size argument"
	}
	for _, args := range [][]int{c.allocator.SizeArgs, c.allocator.AlignArgs} {
		for _, n := range args {
			if !has(n, m.IsInt) {
				return "a size or an alignment is missing or not an integer"
			}
		}
	}
	return ""
}
