package verify

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
)

// A globalChecker checks variables, aliases, the headers of functions, and the module's own lists and flags.
type globalChecker struct{ *metadataChecker }

// isInterposable reports whether the linker may put another definition in a global's place.
func isInterposable(g *ir.Global) bool {
	return g.Linkage == ir.WeakAny || g.Linkage == ir.LinkOnce || g.Linkage == ir.Common || g.Linkage == ir.ExternWeak
}

func isDefinedHere(g *ir.Global) bool {
	return !g.IsDeclaration() && g.Linkage != ir.AvailableExternally
}

// global checks what all kinds of global share.
func (c globalChecker) global(g *ir.Global) string {
	declared, local := g.IsDeclaration(), g.Linkage.IsLocal()
	external := g.Linkage == ir.External || g.Linkage == ir.ExternWeak
	switch {
	case g.Linkage > ir.ExternWeak || g.Visibility > ir.Protected || g.DLLStorage > ir.DLLExport || g.ThreadLocal > ir.LocalExec ||
		g.UnnamedAddr > ir.LocalUnnamedAddr || int(g.CodeModel) > len(ir.CodeModels):
		return "the linkage, visibility, storage class or model is not one that LLVM has"
	case declared && !external:
		return "a declaration must have external or extern_weak linkage"
	case !declared && g.Linkage == ir.ExternWeak:
		return "a definition cannot have extern_weak linkage"
	case g.Align.Bytes() > ir.MaxAlign || g.Align > 64:
		return "the alignment is more than 2^32"
	case g.Linkage == ir.Appending && (g.Kind() != ir.GlobalVariable || c.m.Kind(g.ValueType) != ir.KindArray):
		return "only a variable of array type can have appending linkage"
	case g.Linkage == ir.Common && g.Kind() != ir.GlobalVariable:
		return "only a variable can have common linkage"
	case g.Comdat != nil && !isDefinedHere(g):
		return "a declaration cannot be in a comdat"
	case g.Comdat != nil && (g.Comdat.Kind < ir.ComdatAny || g.Comdat.Kind > ir.ComdatSameSize):
		return "the comdat's kind is not one that LLVM has"
	case local && g.Visibility != ir.DefaultVisibility:
		return "a private or internal global must have default visibility"
	case local && g.DLLStorage != ir.NoDLLStorage:
		return "a private or internal global cannot be dllimport or dllexport"
	case g.DLLStorage == ir.DLLExport && g.Visibility == ir.Hidden:
		return "a dllexport global cannot be hidden"
	case g.DLLStorage == ir.DLLImport && (g.Visibility != ir.DefaultVisibility || g.DSOLocal):
		return "a dllimport global must have default visibility, and cannot be dso_local"
	case g.DLLStorage == ir.DLLImport && isDefinedHere(g):
		return "a dllimport global cannot be defined here"
	}
	for _, a := range c.m.AttachmentsOf(g.Attachments) {
		if message := c.globalAttachment(g, a); message != "" {
			return message
		}
	}
	return ""
}

func (c globalChecker) globalAttachment(g *ir.Global, a ir.Attachment) string {
	m := c.m
	if !c.isNode(a.Node) {
		return "an attachment must be a metadata node"
	}
	operands := m.NodeOperands(a.Node)
	switch a.Kind {
	case ir.AttachDbg:
		c.sawDebugInfo = true
		if g.Kind() == ir.GlobalVariable && m.NodeKind(a.Node) != ir.DIGlobalVariableExpression {
			c.add(problem{global: g, debug: true, message: "the !dbg of a variable must be a DIGlobalVariableExpression"})
		}
	case ir.AttachAssociated:
		if len(operands) != 1 || operands[0].Const() == 0 || !m.IsPointer(m.ConstType(operands[0].Const())) {
			return "!associated must hold one pointer constant"
		}
		return unless(c.stripCastsAndAliases(operands[0].Const()) != g.Value(), "a global cannot be !associated with itself")
	case ir.AttachAbsoluteSymbol:
		pointer := m.ConstType(g.Value())
		return c.ranges("!absolute_symbol", operands, m.IntType(int(c.layout.BitSize(pointer))), true)
	}
	return ""
}

func (c globalChecker) variable(g *ir.Global) string {
	m, t := c.m, g.ValueType
	switch {
	case !c.is(t, firstClass) || t == ir.Token || t == ir.X86AMX:
		return c.say("a variable cannot have type %v", t)
	case c.is(t, scalable):
		return "a variable cannot hold a scalable type"
	case c.is(t, notGlobal):
		return "a variable cannot hold this target type"
	case g.Init == 0:
		return ""
	}
	if message := c.constant(g.Init); message != "" {
		return message
	}
	switch {
	case m.ConstType(g.Init) != t:
		return c.say("the initialiser is %v, but the variable is %v", m.ConstType(g.Init), t)
	case !c.is(t, sized):
		return c.say("the initialiser has type %v, which has no size", t)
	case g.Linkage == ir.Common && (!c.isAllZero(g.Init) || g.Constant || g.Comdat != nil):
		return "a common variable must start as zero, and cannot be constant or in a comdat"
	case (g.IsStructorList() || g.IsUsedList()) && (g.Linkage != ir.Appending || m.Kind(t) != ir.KindArray):
		return "this variable must be an array with appending linkage"
	case g.IsStructorList():
		return c.structorList(m.Elem(t))
	case g.IsUsedList():
		return c.usedList(g)
	}
	return ""
}

// isAllZero allows for aggregates that spell their zeros out.
func (c globalChecker) isAllZero(v ir.Value) bool {
	m, seen := c.m, map[ir.Value]bool{}
	for work := []ir.Value{v}; len(work) > 0; work = work[1:] {
		switch v := work[0]; m.ConstKind(v) {
		case ir.ConstAggregate, ir.ConstSplat:
			if !seen[v] {
				seen[v], work = true, append(work, m.ConstOperands(v)...)
			}
		case ir.ConstBytes:
			for _, b := range []byte(m.BytesValue(v)) {
				if b != 0 {
					return false
				}
			}
		default:
			if !m.IsZero(v) {
				return false
			}
		}
	}
	return true
}

func (c globalChecker) structorList(entry ir.Type) string {
	m := c.m
	fields := m.Fields(entry)
	return unless(m.Kind(entry) == ir.KindStruct && len(fields) == 3 && fields[0] == ir.I32 &&
		fields[1] == m.PointerType(c.layout.ProgramAddrSpace) && m.IsPointer(fields[2]),
		"each entry must be an i32 priority, a pointer to a function and a pointer to data")
}

func (c globalChecker) usedList(g *ir.Global) string {
	m := c.m
	if !m.IsPointer(m.Elem(g.ValueType)) || m.ConstKind(g.Init) != ir.ConstAggregate {
		return "this variable must be an array of pointers to globals"
	}
	for _, v := range m.ConstOperands(g.Init) {
		if used := m.GlobalOf(m.StripConstCasts(v)); used == nil || used.Kind() == ir.GlobalIFunc || used.Name() == "" {
			return "each entry must be a variable, function or alias that has a name"
		}
	}
	return ""
}

// indirect checks an alias or an indirect function, short of what it leads to.
func (c globalChecker) indirect(g *ir.Global) string {
	if g.Init == 0 {
		return "an alias or ifunc needs a target"
	}
	return cmp.Or(c.constant(g.Init), unless(g.Linkage != ir.AvailableExternally || g.Kind() == ir.GlobalAlias,
		"an ifunc cannot have available_externally linkage"))
}

func (c globalChecker) ifunc(g *ir.Global) string {
	m := c.m
	resolver := m.FunctionOf(c.stripCastsAndAliases(g.Init))
	switch {
	case resolver == nil || !isDefinedHere(&resolver.Global):
		return "the resolver must be a function that is defined here"
	case m.Kind(resolver.ValueType) != ir.KindFunction || !m.IsPointer(resolver.ResultType()):
		return "the resolver must return a pointer"
	case m.ConstType(g.Init) != m.ConstType(g.Value()):
		return "the resolver must be in the ifunc's address space"
	}
	return ""
}

// aliasWalk holds the constants that aliases lead to: true while one is being walked, and false after.
type aliasWalk map[ir.Value]bool

func (c globalChecker) alias(g *ir.Global, walk aliasWalk) string {
	m := c.m
	target := m.GlobalOf(g.Init)
	switch {
	case m.ConstType(g.Init) != m.ConstType(g.Value()):
		return "an alias must have the type of its target"
	case target == nil && m.ConstKind(g.Init) != ir.ConstExpr:
		return "the target of an alias must be a global or a constant expression"
	case g.Linkage == ir.AvailableExternally && (target == nil || target.Linkage != ir.AvailableExternally):
		return "the target of an available_externally alias must be an available_externally global"
	}
	type step struct {
		v     ir.Value
		leave bool
	}
	message := ""
	for stack := []step{{v: g.Init}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		open, seen := walk[s.v]
		switch to := m.GlobalOf(s.v); {
		case s.leave:
			walk[s.v] = false
		case open:
			message = cmp.Or(message, "aliases form a cycle")
		case seen:
		case to == nil:
			walk[s.v], stack = true, append(stack, step{s.v, true})
			for _, operand := range m.ConstOperands(s.v) {
				stack = append(stack, step{v: operand})
			}
		case to.Kind() == ir.GlobalAlias && isInterposable(to):
			message = cmp.Or(message, "an alias cannot lead to an alias that the linker may replace")
		case to.Kind() == ir.GlobalAlias && c.indirect(to) == "":
			walk[s.v], stack = true, append(stack, step{s.v, true}, step{v: to.Init})
		case !isDefinedHere(to) && g.Linkage != ir.AvailableExternally:
			message = cmp.Or(message, "an alias must lead to a definition, and "+globalName(to)+" is not one")
		}
	}
	return message
}
