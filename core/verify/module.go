package verify

import (
	"math"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/bitset"
)

// checkGlobals reports the first rule that each global breaks.
func (c globalChecker) checkGlobals(globals []*ir.Global, rules ...func(*ir.Global) string) {
	for _, g := range globals {
		for _, rule := range rules {
			if c.full() {
				return
			}
			if message := rule(g); message != "" {
				c.add(problem{global: g, message: message})
				break
			}
		}
	}
}

func (c globalChecker) variables(list []*ir.Global) { c.checkGlobals(list, c.variable, c.global) }

// module checks all but the variables, the functions and the metadata nodes themselves.
func (c globalChecker) module() {
	m, check, walk := c.m, c.checkGlobals, aliasWalk{}
	check(m.Aliases(), c.indirect, c.global, func(g *ir.Global) string { return c.alias(g, walk) })
	check(m.IFuncs(), c.indirect, c.global, c.ifunc)
	if c.target.Format == target.COFF {
		check(m.Globals(), func(g *ir.Global) string {
			return unless(g.Linkage != ir.Private || g.Comdat == nil || g.Comdat.Name() != g.Name(),
				"in COFF, the global that names a comdat cannot be private")
		})
	}
	for _, named := range m.Named {
		c.namedMetadata(named)
	}
	c.moduleFlags()
	c.acrossFunctions()
}

func (c globalChecker) namedMetadata(named ir.NamedMetadata) {
	m, name := c.m, named.Name
	if strings.HasPrefix(name, "llvm.dbg.") {
		c.sawDebugInfo = true
		c.add(problem{debug: true, message: unless(name == "llvm.dbg.cu", "!"+name+" is not a list that debug info has")})
	}
	for _, md := range named.Nodes {
		if !c.isNode(md) {
			c.add(problem{message: "!" + name + " must hold only metadata nodes"})
			continue
		}
		switch operands := m.NodeOperands(md); name {
		case "llvm.dbg.cu":
			c.add(problem{node: md, debug: true, message: unless(m.NodeKind(md) == ir.DICompileUnit, "!llvm.dbg.cu must hold only compile units")})
		case "llvm.ident", "llvm.commandline":
			c.add(problem{node: md, message: unless(len(operands) == 1 && isString(operands[0]), "an entry of !"+name+" must be one string")})
		case "llvm.errno.tbaa":
			c.add(problem{node: md, message: c.accessTag(md)})
		}
	}
}

func (c globalChecker) moduleFlags() {
	m, values := c.m, map[string]ir.MD{}
	var requirements []ir.MD
	for _, flag := range m.NamedNodes("llvm.module.flags") {
		operands := m.NodeOperands(flag)
		if message := c.moduleFlag(operands); message != "" {
			c.add(problem{node: flag, message: message})
			continue
		}
		key := m.StringOf(operands[1])
		if c.mergeOf(operands[0]) == ir.MergeRequire {
			requirements = append(requirements, operands[2])
		} else if _, taken := values[key]; taken {
			c.add(problem{node: flag, message: c.say("module flag %q is given twice", key)})
		} else {
			values[key] = operands[2]
		}
	}
	for _, md := range requirements {
		pair := m.NodeOperands(md)
		if value, ok := values[m.StringOf(pair[0])]; !ok || !c.sameMetadata(value, pair[1]) {
			c.add(problem{node: md, message: c.say("module flag %q is missing, or lacks the value that is required", m.StringOf(pair[0]))})
		}
	}
	_, platform := values["aarch64-elf-pauthabi-platform"]
	_, version := values["aarch64-elf-pauthabi-version"]
	c.add(problem{message: unless(platform == version, "the module flags aarch64-elf-pauthabi-platform and -version come together")})
}

func (c globalChecker) mergeOf(md ir.MD) ir.Merge {
	n, _ := c.intOf(md)
	return ir.Merge(min(n, math.MaxUint8))
}

func (c globalChecker) moduleFlag(operands []ir.MD) string {
	m := c.m
	if len(operands) != 3 {
		return "a module flag must have three operands"
	}
	merge := c.mergeOf(operands[0])
	key, value := m.StringOf(operands[1]), operands[2]
	number, _ := m.IntValue(value.Const())
	switch list := m.NodeOperands(value); {
	case merge < ir.MergeError || merge > ir.MergeMin:
		return "a module flag must start with an integer from 1 to 8"
	case !isString(operands[1]):
		return "the second operand of a module flag must be a string"
	case merge == ir.MergeMin && (!c.isIntMD(value) || number < 0):
		return "a module flag that merges as the minimum needs an integer that is not negative"
	case merge == ir.MergeMax && !c.isIntMD(value):
		return "a module flag that merges as the maximum needs an integer"
	case merge == ir.MergeRequire && (len(list) != 2 || !isString(list[0])):
		return "a module flag that states a requirement needs a pair of a flag's name and a value"
	case (merge == ir.MergeAppend || merge == ir.MergeAppendUnique) && !value.IsNode():
		return "a module flag that merges by appending needs a node"
	case (key == "wchar_size" || key == "SemanticInterposition") && !c.isIntMD(value):
		return c.say("module flag %q needs an integer", key)
	case key == "Linker Options" && m.NamedNodes("llvm.linker.options") == nil:
		return `module flag "Linker Options" has given way to !llvm.linker.options`
	case key == "CG Profile" && slices.ContainsFunc(list, func(edge ir.MD) bool { return !c.isProfileEdge(m.NodeOperands(edge)) }):
		return `each entry of module flag "CG Profile" must be two functions and an integer`
	}
	return ""
}

func (c globalChecker) isProfileEdge(edge []ir.MD) bool {
	isFunction := func(md ir.MD) bool { return md == 0 || c.m.FunctionOf(c.stripCastsAndAliases(md.Const())) != nil }
	return len(edge) == 3 && isFunction(edge[0]) && isFunction(edge[1]) && c.isIntMD(edge[2])
}

// acrossFunctions checks the rules that concern the headers of several functions.
func (c globalChecker) acrossFunctions() {
	var described bitset.Set
	var deoptimize *ir.Function
	for _, f := range c.m.Functions() {
		if f.IntrinsicID() == ir.IntrDeoptimize {
			if deoptimize != nil && deoptimize.CallConv != f.CallConv {
				c.add(problem{global: &f.Global, message: "all declarations of llvm.experimental.deoptimize must have one calling convention"})
			}
			deoptimize = f
		}
		if subprogram := f.Subprogram(); c.isNode(subprogram) && !f.IsDeclaration() {
			if described.Grow(c.numNodes); !described.Add(subprogram.Index()) {
				c.add(problem{global: &f.Global, debug: true, message: "the DISubprogram belongs to another function too"})
			}
		}
	}
}

// wholeDebugInfo checks what is known only once every function has been seen.
func (c globalChecker) wholeDebugInfo() {
	if version, _ := c.intOf(c.m.ModuleFlag("Debug Info Version")); c.sawDebugInfo && version != ir.DebugInfoVersion {
		c.staleDebugInfo = true
		c.add(problem{debug: true, message: c.say(`debug info needs the module flag "Debug Info Version" with the value %d`, ir.DebugInfoVersion)})
	}
	c.add(problem{node: c.strayID, debug: true, message: unless(c.strayID == 0, "a DIAssignID links a #dbg_assign to an instruction of another function")})
}
