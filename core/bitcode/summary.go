package bitcode

import "github.com/tenon/tenon/core/ir"

// A ThinLTO summary is not kept, and a linker treats a module without one as a part of full LTO.
// That is mostly harmless. But the linker devirtualises calls, and lowers checks of control flow, from
// what the summaries say of each type. If one module's vtables are missing from them, a virtual call
// in another module is bound to the only override that is left.

// needsSummary returns a global that the linker must find in a summary, or nil.
func needsSummary(m *ir.Module) *ir.Global {
	for _, g := range m.Globals() {
		switch g.Function().IntrinsicID() {
		case ir.IntrTypeTest, ir.IntrPublicTypeTest, ir.IntrTypeCheckedLoad, ir.IntrTypeCheckedLoadRelative:
			return g
		}
		if m.Attached(g.Attachments, ir.AttachType) != 0 && !g.IsDeclaration() {
			return g
		}
	}
	return nil
}

func checkSummary(m *ir.Module) {
	if !m.HadSummary {
		return
	}
	if g := needsSummary(m); g != nil {
		fail("the input's ThinLTO summary would be lost, and link-time devirtualisation needs it because of @%s\n"+
			"note: run Tenon before the summary is made; or pass -drop-summary (in Go, clear Module.HadSummary) "+
			"and make a new one with opt -thinlto-bc", g.Name())
	}
}
