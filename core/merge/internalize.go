package merge

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// InternalizePass returns the pass "internalize". Each parameter preserve-gv=NAME keeps a name, or
// those that match a pattern such as api_*. With none, it keeps main.
func InternalizePass() pass.Pass {
	return pass.Pass{
		Name: "internalize", Params: []string{"preserve-gv="}, ReportsChanges: true,
		Summary: "give internal linkage to every definition but those named, or main",
		Run: func(c *pass.Context) error {
			keep := c.Params("preserve-gv")
			if len(keep) == 0 {
				keep = []string{"main"}
			}
			n, err := Internalize(c.Module, keep...)
			c.Count("globals internalized", n)
			return err
		},
	}
}

// calledByCodeGenerators are the names that machine code may use where the IR does not.
var calledByCodeGenerators = []string{"memcpy", "memmove", "memset", "memcmp", "bcmp", "__stack_chk_fail", "__stack_chk_guard"}

// Internalize gives internal linkage to the definitions of a module that is a whole program or library,
// and returns how many it changed. It spares those that keep names or matches as path.Match does, and
// those that something outside the IR may refer to: see docs/formats.md.
func Internalize(m *ir.Module, keep ...string) (int, error) {
	names, patterns := asmWords(m), []string(nil)
	for _, name := range slices.Concat(keep, calledByCodeGenerators) {
		if names[name] = true; strings.ContainsAny(name, "*?[") && m.Lookup(name) == nil {
			if _, err := path.Match(name, ""); err != nil {
				return 0, fmt.Errorf("%q is not a valid pattern of names", name)
			}
			patterns = append(patterns, name)
		}
	}
	if used := m.Lookup(ir.UsedName); used != nil && used.Init != 0 {
		for _, v := range m.ConstOperands(used.Init) {
			names[m.GlobalOf(m.StripConstCasts(v)).Name()] = true
		}
	}
	isKept := func(g *ir.Global) bool {
		return g.IsDeclaration() || g.Linkage == ir.AvailableExternally || g.Linkage == ir.Appending || g.DLLStorage == ir.DLLExport ||
			g.ExternallyInitialized || names[g.Name()] || ir.IsReservedName(g.Name()) ||
			slices.ContainsFunc(patterns, func(pattern string) bool {
				matches, _ := path.Match(pattern, g.Name())
				return matches
			})
	}
	// The linker may still replace a comdat that has a visible member, so all of it stays as it is.
	globals, visible := m.Globals(), map[*ir.Comdat]bool{}
	comdatOf := func(g *ir.Global) *ir.Comdat {
		if base := baseObject(m, g); base != nil {
			return base.Comdat
		}
		return nil
	}
	for _, g := range globals {
		if comdat := comdatOf(g); comdat != nil && !g.Linkage.IsLocal() && isKept(g) {
			visible[comdat] = true
		}
	}
	changed := slices.DeleteFunc(slices.Clone(globals), func(g *ir.Global) bool { return g.Linkage.IsLocal() || isKept(g) || visible[comdatOf(g)] })
	for _, g := range changed {
		g.Linkage, g.Visibility, g.DSOLocal = ir.Internal, ir.DefaultVisibility, false
	}
	// Any other comdat must not be swapped for another object's, whose members this code could not name.
	for _, g := range globals {
		if !visible[g.Comdat] {
			g.Comdat = nil
		}
	}
	return len(changed), nil
}
