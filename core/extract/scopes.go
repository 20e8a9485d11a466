package extract

import "github.com/tenon/tenon/core/ir"

// declareAliasScopes declares, at the new function's entry, the alias scopes that it uses and that
// its caller declares. A scope says that accesses do not alias until its declaration runs again:
//
//	outer:
//	  call void @llvm.experimental.noalias.scope.decl(metadata !s)
//	  call void @region()      ; loads with !alias.scope !s, stores with !noalias !s
//	  br i1 %more, label %outer, label %done
//
// Inlining @region gives it new scopes. With no declaration of their own, those would say that no store
// of any iteration of the outer loop aliases a load of another.
func declareAliasScopes(g *ir.Function, scopeLists map[ir.MD]ir.Value) {
	m := g.Module
	done := map[ir.MD]bool{} // scopes, and lists of them
	for i := range g.AllInsts() {
		if g.CalledIntrinsic(i) == ir.IntrNoaliasScopeDecl {
			for _, scope := range m.NodeOperands(g.Args(i)[0].MD()) {
				done[scope] = true
			}
		}
	}
	b := g.BuildBefore(g.Last(g.Entry()))
	for i := range g.AllInsts() {
		// A scope has no effect unless some access is in it, so !noalias alone needs no declaration.
		list := g.Attached(i, ir.AttachAliasScope)
		if list == 0 || done[list] {
			continue
		}
		done[list] = true
		for _, scope := range m.NodeOperands(list) {
			if declared := scopeLists[scope]; declared != 0 && !done[scope] {
				done[scope] = true
				b.CallIntrinsic(ir.IntrNoaliasScopeDecl, ir.Void, declared)
			}
		}
	}
}
