package verify

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
)

func (c globalChecker) header(f *ir.Function) string {
	m, t, intrinsic := c.m, f.ValueType, f.IsIntrinsic()
	switch {
	case intrinsic && !f.IsDeclaration():
		return "a function whose name starts with llvm. cannot be defined"
	case f.Personality != 0 && f.IsDeclaration():
		return "a declaration cannot have a personality"
	case f.Init != 0:
		return "a function cannot have an initialiser"
	case len(m.AllParamAttrs(f.Attrs)) > len(m.Params(t)):
		return "there are attributes past the last parameter"
	}
	for _, v := range [...]ir.Value{f.Personality, f.Prefix, f.Prologue} {
		if v != 0 {
			if message := c.constant(v); message != "" {
				return message
			}
		}
	}
	demands, message := c.attrList(f.Attrs, t)
	if message == "" && demands&demandsOnHeader != 0 {
		message = c.headerAttrs(f, intrinsic)
	}
	if message == "" && m.Result(t) != ir.Void && c.kindsOf(m.ParamAttrs(f.Attrs, 0)).or(c.kindsOf(m.ParamAttrs(f.Attrs, 1))).has(ir.AttrSRet) {
		message = "a function with an sret parameter must return void"
	}
	return cmp.Or(message, c.signature(t, intrinsic), c.convention(f))
}

func (c globalChecker) headerAttrs(f *ir.Function, intrinsic bool) string {
	switch {
	case f.HasAttr(ir.AttrBuiltin):
		return "builtin is an attribute of calls only"
	case f.HasAttr(ir.AttrJumpTable) && f.UnnamedAddr != ir.GlobalUnnamedAddr:
		return "jumptable needs unnamed_addr"
	}
	for _, set := range c.m.AllParamAttrs(f.Attrs) {
		if only := c.kindsOf(set).and(kinds(ir.AttrImmArg, ir.AttrElementType)); !intrinsic && only.count() > 0 {
			return c.say("%v applies only to intrinsics", only)
		} else if only.has(ir.AttrElementType) {
			return "elementtype is an attribute of calls only"
		}
	}
	return ""
}

// conventionName returns the keyword of a calling convention. The usual ones need no lookup.
func conventionName(conv ir.CallConv) string {
	if conv == ir.CallC {
		return "ccc"
	}
	return ir.CallConvs.Name(uint64(conv))
}

func (c globalChecker) convention(f *ir.Function) string {
	m := c.m
	switch name := conventionName(f.CallConv); name {
	case "x86_intrcc":
		return unless(f.NumParams() == 0 || m.HasAttr(m.ParamAttrs(f.Attrs, 0), ir.AttrByVal), "x86_intrcc needs byval on the first parameter")
	case "amdgpu_kernel", "spir_kernel", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve":
		if f.ResultType() != ir.Void {
			return "a function with " + name + " must return void"
		}
		fallthrough
	case "amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs":
		refused := kinds(ir.AttrSRet, ir.AttrByVal, ir.AttrPreallocated, ir.AttrInAlloca)
		if name == "spir_kernel" {
			refused = kinds(ir.AttrSRet)
		}
		for _, set := range m.AllParamAttrs(f.Attrs) {
			if has := c.kindsOf(set).and(refused); has.count() > 0 {
				return c.say("%s does not allow %v", name, has)
			}
		}
		fallthrough
	case "fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device":
		if m.IsVariadic(f.ValueType) {
			return "a function with " + name + " cannot be variadic"
		}
	}
	return unless(f.CallConv <= ir.MaxCallConv, "the calling convention is out of range")
}

func (c globalChecker) functionAttachments(f *ir.Function) {
	m := c.m
	var seen [ir.NumFixedAttachKinds]bool
	for _, a := range m.AttachmentsOf(f.Attachments) {
		if a.Kind >= ir.NumFixedAttachKinds || !c.isNode(a.Node) {
			continue
		}
		again, operands := seen[a.Kind], m.NodeOperands(a.Node)
		seen[a.Kind] = true
		switch a.Kind {
		case ir.AttachDbg:
			c.failDebug(0, cmp.Or(unless(!again, "a function can have only one !dbg"),
				unless(m.NodeKind(a.Node) == ir.DISubprogram, "the !dbg of a function must be a DISubprogram"),
				unless(m.IsDistinct(a.Node) != f.IsDeclaration(), "the DISubprogram of a definition is distinct, and that of a declaration is not")))
		case ir.AttachProf:
			c.fail(0, cmp.Or(unless(!again && !f.IsDeclaration(), "a definition can have one !prof, and a declaration none"), c.entryCount(operands)))
		case ir.AttachKCFIType:
			c.fail(0, unless(!again && len(operands) == 1 && c.isIntMD(operands[0]) && m.ConstType(operands[0].Const()) == ir.I32,
				"a function can have one !kcfi_type, which holds one i32"))
		}
	}
}

func (c globalChecker) entryCount(operands []ir.MD) string {
	if len(operands) >= 2 {
		switch c.m.StringOf(operands[0]) {
		case "function_entry_count", "synthetic_function_entry_count":
			return unless(operands[1].Const() != 0, "the entry count in !prof must be an integer")
		case "unknown":
			return ""
		}
	}
	return `the !prof of a function must be "function_entry_count" or "synthetic_function_entry_count", and a count`
}
