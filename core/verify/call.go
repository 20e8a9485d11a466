package verify

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A site is a call whose operands are known to fit its type.
type site struct {
	inst   ir.Inst
	info   *ir.Info
	callee *ir.Function // nil unless the call is direct
	args   []ir.Value
	types  []ir.Type // of args
}

func (c *bodyChecker) call(i ir.Inst, info *ir.Info, operands []ir.Value) string {
	m, t := c.m, info.Elem
	if m.Kind(t) != ir.KindFunction {
		return "a call needs a function type"
	}
	params, rest := m.Params(t), operands[1:]
	if message := c.operands(i, rest, params); message != "" {
		return message
	}
	numArgs, message := c.countArgs(info, operands)
	if message != "" {
		return message
	}
	s := site{inst: i, info: info, args: rest[:numArgs], types: c.types[:numArgs]}
	if numArgs != len(params) && (numArgs < len(params) || !m.IsVariadic(t)) {
		return c.say("the call has %d arguments, but its type takes %d", numArgs, len(params))
	}
	special := false
	for n, param := range params {
		if s.types[n] != param {
			return c.say("argument %d is %v, but the parameter is %v", n, s.types[n], param)
		}
		special = special || param >= ir.Label && param <= ir.X86AMX || param > ir.Ptr && c.is(param, overAligned)
	}
	result := m.Result(t)
	if info.Type != result {
		return c.wrongResult(info, result)
	}
	if message := c.callee(&s, operands[0]); message != "" {
		return message
	}
	demands, message := c.attrList(info.Attrs, t)
	if message == "" && numArgs > len(params) {
		message = c.variadicArgs(&s, len(params))
	}
	if message == "" && demands&demandsOnCall != 0 {
		message = c.callAttrs(&s, operands[0])
	}
	if message == "" && info.Bundles != 0 {
		message = c.bundles(&s)
	}
	if message == "" && (special || result == ir.Token || result == ir.X86AMX || result > ir.Ptr && c.is(result, overAligned)) {
		intrinsic := s.callee.IsIntrinsic()
		passable := intrinsic || !slices.ContainsFunc(m.Fields(t), func(t ir.Type) bool { return c.is(t, overAligned) })
		message = cmp.Or(c.signature(t, intrinsic), unless(passable, "a call cannot pass or return a type whose alignment is more than 2^32"))
	}
	if message == "" && (info.CallConv > ir.CallCold || info.Flags&ir.MustTail != 0 || info.Op != ir.OpCall) {
		message = c.transfer(&s, operands[0])
	}
	if message == "" && s.callee.IsIntrinsic() {
		message = c.intrinsicCall(&s)
	}
	return message
}

// countArgs returns how many operands of a call are arguments, if the others fit its bundles and destinations.
func (c *bodyChecker) countArgs(info *ir.Info, operands []ir.Value) (int, string) {
	n := len(operands) - 1
	if info.Op != ir.OpCall {
		for n > 0 && operands[n].Kind() == ir.ValueBlock {
			n--
		}
		if dests := len(operands) - 1 - n; dests == 0 || info.Op == ir.OpInvoke && dests != 2 {
			return 0, "the call has the wrong number of destinations"
		}
	}
	if slices.Contains(c.types[:n], ir.Label) {
		return 0, "a block cannot be an argument"
	}
	if info.Bundles != 0 {
		for shape := range c.m.BundleShapes(info.Bundles) {
			if n -= shape.Operands; n < 0 || shape.Operands < 0 {
				return 0, "the call has fewer operands than its bundles take"
			}
		}
	}
	return n, ""
}

func (c *bodyChecker) callee(s *site, v ir.Value) string {
	m := c.m
	if !v.IsConst() || !c.isConst(v) {
		t, message := c.operand(v)
		if message == "" && v.Kind() == ir.ValueInst && c.defs[v.Index()].block != c.block && !c.dominators().DominatesPoint(v, c.f.Before(s.inst)) {
			return c.notDominated(v, s.inst)
		}
		return cmp.Or(message, unless(m.IsPointer(t), "the callee must be a pointer"))
	}
	f := m.FunctionOf(v)
	switch {
	case f == nil && m.ConstKind(v) == ir.ConstAsm:
		return c.inlineAsm(s, m.AsmOf(v))
	case f == nil:
		return cmp.Or(c.constant(v), unless(m.IsPointer(m.ConstType(v)), "the callee must be a pointer"))
	case f.IsRemoved():
		return globalUse(&f.Global)
	case f.ValueType != s.info.Elem:
		if f.IntrinsicID().IsKnown() {
			return c.say("intrinsic @%s is declared as %v, but called as %v", f.Name(), f.ValueType, s.info.Elem)
		}
		return ""
	}
	s.callee = f
	if s.info.Loc == 0 && c.subprogram != 0 && f.Subprogram() != 0 && !isInterposable(&f.Global) && m.IsDistinct(f.Subprogram()) {
		c.failDebug(s.inst, "a call that could be inlined needs a !dbg location, as both functions have debug info")
	}
	return ""
}

func (c *bodyChecker) variadicArgs(s *site, first int) string {
	sets := c.m.AllParamAttrs(s.info.Attrs)
	if slices.Contains(s.types[first:], ir.Metadata) && !s.callee.IsIntrinsic() {
		return "only an intrinsic can take metadata"
	}
	if len(sets) > len(s.args) {
		return "there are attributes past the last argument"
	}
	for n := first; n < len(sets); n++ {
		message := c.valueAttrs(sets[n], s.types[n], ir.OnParam)
		if has := c.kindsOf(sets[n]); has.has(ir.AttrSRet) && s.callee.IntrinsicID() != ir.IntrGcStatepoint {
			message = "a variadic argument cannot be sret"
		} else if has.has(ir.AttrInAlloca) && n != len(s.args)-1 {
			message = "inalloca must be on the last argument"
		} else if has.has(ir.AttrReturned) && !c.canStandFor(s.types[n], s.info.Type) {
			message = "returned needs an argument of the result's type"
		}
		if message != "" {
			return c.say("on argument %d, %s", n, message)
		}
	}
	return ""
}

// stripOffsets returns what a pointer is derived from by casts and getelementptr inbounds.
func (c *bodyChecker) stripOffsets(v ir.Value) ir.Value {
	f := c.f
	for range ir.MaxNesting {
		if v.Kind() != ir.ValueInst || v.Index() >= f.NumInsts() || len(f.Operands(v.Inst())) == 0 {
			break
		}
		info := f.Info(v.Inst())
		if info.Op != ir.OpBitCast && info.Op != ir.OpAddrSpaceCast && (info.Op != ir.OpGetElementPtr || info.Flags&ir.InBounds == 0) {
			break
		}
		v = f.Operand(v.Inst(), 0)
	}
	if _, message := c.operand(v); message != "" {
		return 0
	}
	return v
}

// callAttrs checks the attributes that ask something of a call's callee or arguments.
func (c *bodyChecker) callAttrs(s *site, callee ir.Value) string {
	m, f, id := c.m, c.f, s.callee.IntrinsicID()
	switch has := c.kindsOf(m.FunctionAttrs(s.info.Attrs)); {
	case has.has(ir.AttrSpeculatable) && id == ir.NotIntrinsic && (s.callee == nil || !s.callee.HasAttr(ir.AttrSpeculatable)):
		return "a call can be speculatable only if its callee is"
	case has.has(ir.AttrPreallocated) && id != ir.IntrCallPreallocatedArg:
		return "only a call of llvm.call.preallocated.arg can be preallocated"
	}
	for n, set := range m.AllParamAttrs(s.info.Attrs) {
		has := c.kindsOf(set)
		if has.and(callDemands).count() == 0 {
			continue
		}
		base := c.stripOffsets(s.args[n])
		switch {
		case has.has(ir.AttrInAlloca) && f.Op(base.Inst()) == ir.OpAlloca && f.Info(base.Inst()).Flags&ir.InAlloca == 0:
			return "the alloca of an inalloca argument must be inalloca"
		case has.has(ir.AttrSwiftError) && !c.isSwiftError(base):
			return "a swifterror argument must be a swifterror alloca or parameter"
		case has.has(ir.AttrImmArg) && id == ir.NotIntrinsic:
			return "immarg applies only to intrinsics"
		case has.has(ir.AttrElementType) && id == ir.NotIntrinsic && m.ConstKind(callee) != ir.ConstAsm:
			return "elementtype applies only to intrinsics and inline assembly"
		case has.has(ir.AttrPreallocated) && (c.bundleOf(s.inst, "preallocated") == nil) == (s.info.Flags&ir.MustTail == 0):
			return "a preallocated argument needs either a preallocated bundle or musttail"
		}
	}
	return ""
}

// bundleOf returns the operands of a call's bundle, or nil if it has none with the tag.
func (c *bodyChecker) bundleOf(i ir.Inst, tag string) []ir.Value {
	for bundle := range c.f.BundlesOf(i) {
		if bundle.Tag == tag {
			return bundle.Operands
		}
	}
	return nil
}

var singleBundles = []string{
	"deopt", "gc-transition", "funclet", "cfguardtarget", "ptrauth", "kcfi", "preallocated", "gc-live", "clang.arc.attachedcall", "convergencectrl",
}

func (c *bodyChecker) bundles(s *site) string {
	m, f := c.m, c.f
	var seen uint
	for bundle := range f.BundlesOf(s.inst) {
		n := slices.Index(singleBundles, bundle.Tag)
		isPad := func(v ir.Value) bool { return f.Op(v.Inst()).IsPad() && f.TypeOf(v) == ir.Token }
		if bundle.Tag != "funclet" && s.info.Op == ir.OpInvoke && slices.ContainsFunc(bundle.Operands, isPad) {
			return `an invoke can name a pad only in its "funclet" bundle`
		}
		if n < 0 {
			continue
		}
		if seen>>n&1 != 0 {
			return c.say("a call can have only one %q bundle", bundle.Tag)
		}
		seen |= 1 << n
		var first ir.Value
		if len(bundle.Operands) > 0 {
			first = bundle.Operands[0]
		}
		one, isI32 := len(bundle.Operands) == 1, m.ConstKind(first) == ir.ConstInt && m.ConstType(first) == ir.I32
		holds, what := true, ""
		switch bundle.Tag {
		case "funclet":
			c.needs |= needsFunclets
			holds, what = one && (f.Op(first.Inst()) == ir.OpCatchPad || f.Op(first.Inst()) == ir.OpCleanupPad), "one catchpad or cleanuppad"
		case "cfguardtarget":
			holds, what = one, "one operand"
		case "ptrauth":
			holds, what = len(bundle.Operands) == 2 && isI32 && f.TypeOf(bundle.Operands[1]) == ir.I64 && s.callee == nil,
				"a constant i32 and an i64, on an indirect call"
		case "kcfi":
			holds, what = one && isI32, "one constant i32"
		case "preallocated":
			holds, what = one && c.intrinsicOf(first) == ir.IntrCallPreallocatedSetup, "the token of llvm.call.preallocated.setup"
		case "convergencectrl":
			c.needs |= needsConvergence
			holds, what = one && c.intrinsicOf(first).In(ir.FamilyConvergence), "the token of a convergence intrinsic"
		case "clang.arc.attachedcall":
			holds = one && isARCFunction(m.FunctionOf(first)) && (m.IsPointer(s.info.Type) || s.info.Type == ir.Void && f.CallHasAttr(s.inst, ir.AttrNoReturn))
			what = "one function that claims an autoreleased result, on a call that gives a pointer or never returns"
		}
		if !holds {
			return c.say("a %q bundle takes %s", bundle.Tag, what)
		}
	}
	return ""
}

// isARCFunction reports whether a function may be named in a clang.arc.attachedcall bundle, the one use of an intrinsic as data.
func isARCFunction(f *ir.Function) bool {
	for _, id := range [...]ir.IntrinsicID{
		ir.IntrObjcRetainAutoreleasedReturnValue, ir.IntrObjcClaimAutoreleasedReturnValue, ir.IntrObjcUnsafeClaimAutoreleasedReturnValue,
	} {
		// The runtime's function of the same name will do too.
		if f != nil && (f.IntrinsicID() == id || f.Name() == "objc_"+id.Operation(ir.FamilyObjC)) {
			return true
		}
	}
	return false
}

// intrinsicOf returns the intrinsic whose result a value is, if any. The call may not have been checked yet.
func (c *bodyChecker) intrinsicOf(v ir.Value) ir.IntrinsicID {
	if i := v.Inst(); i != 0 && len(c.f.Operands(i)) > 0 {
		return c.f.CalledIntrinsic(i)
	}
	return ir.NotIntrinsic
}

// transfer checks how a call passes control: its convention, its destinations, and musttail.
func (c *bodyChecker) transfer(s *site, callee ir.Value) string {
	switch name := conventionName(s.info.CallConv); name {
	case "amdgpu_kernel", "spir_kernel", "ptx_kernel", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve", "amdgpu_cs", "amdgpu_es",
		"amdgpu_gs", "amdgpu_hs", "amdgpu_ls", "amdgpu_ps", "amdgpu_vs", "amdgpu_gfx_whole_wave":
		// Older releases of clang call one kernel from another.
		if c.m.Dialect.Version >= 21 && name != "ptx_kernel" {
			return "a function with " + name + " cannot be called"
		}
	}
	switch {
	case s.info.CallConv > ir.MaxCallConv:
		return "the calling convention is out of range"
	case s.info.Op == ir.OpInvoke:
		c.needs |= needsPads
	case s.info.Op == ir.OpCallBr:
		return unless(c.m.ConstKind(callee) == ir.ConstAsm || s.callee.IntrinsicID() == ir.UnknownIntrinsic, "callbr needs inline assembly")
	case s.info.Flags&ir.MustTail != 0:
		return cmp.Or(unless(c.m.ConstKind(callee) != ir.ConstAsm, "inline assembly cannot be musttail"), c.tailPosition(s.inst), c.tailSignature(s))
	}
	return ""
}

// nextInst is Next without debug records.
func (c *bodyChecker) nextInst(i ir.Inst) ir.Inst {
	for i = c.f.Next(i); c.f.Op(i).IsDebug(); {
		i = c.f.Next(i)
	}
	return i
}

func (c *bodyChecker) tailPosition(i ir.Inst) string {
	f, result, next := c.f, i.Value(), c.nextInst(i)
	if f.Op(next) == ir.OpBitCast && slices.Equal(f.Operands(next), []ir.Value{result}) {
		result, next = next.Value(), c.nextInst(next)
	}
	if f.Op(next) != ir.OpRet {
		return "a musttail call must be followed by a ret"
	}
	returned := f.Operands(next)
	return unless(len(returned) == 0 || returned[0] == result || c.m.IsUndefined(returned[0]), "the result of a musttail call must be returned")
}

// abiAttrs are the attributes that change how an argument is passed.
var abiAttrs = kinds(ir.AttrSRet, ir.AttrByVal, ir.AttrInAlloca, ir.AttrInReg, ir.AttrAlignStack, ir.AttrSwiftSelf,
	ir.AttrSwiftAsync, ir.AttrSwiftError, ir.AttrPreallocated, ir.AttrByRef)

func (c *bodyChecker) tailSignature(s *site) string {
	m, f, t := c.m, c.f, s.info.Elem
	switch {
	case m.IsVariadic(t) != m.IsVariadic(f.ValueType):
		return "musttail needs the caller and the callee to be both variadic, or neither"
	case m.Result(t) != f.ResultType():
		return "musttail needs the caller and the callee to return one type"
	case s.info.CallConv != f.CallConv:
		return "musttail needs the caller and the callee to have one calling convention"
	case f.CallConv == ir.CallTail || f.CallConv == ir.CallSwiftTail:
		refused := kinds(ir.AttrInAlloca, ir.AttrInReg, ir.AttrSwiftError, ir.AttrPreallocated, ir.AttrByRef)
		for _, set := range slices.Concat(m.AllParamAttrs(f.Attrs), m.AllParamAttrs(s.info.Attrs)) {
			if has := c.kindsOf(set).and(refused); has.count() > 0 {
				return c.say("musttail with %s does not allow %v", conventionName(f.CallConv), has)
			}
		}
		return unless(!m.IsVariadic(t), "musttail with tailcc or swifttailcc cannot be variadic")
	case !s.callee.IsIntrinsic() && !slices.Equal(m.Params(t), c.params):
		return "musttail needs the caller and the callee to have the same parameter types"
	}
	passing := func(list ir.AttrList, n int) []ir.Attr {
		set := m.ParamAttrs(list, n)
		copied := m.HasAttr(set, ir.AttrByVal) || m.HasAttr(set, ir.AttrByRef)
		return slices.DeleteFunc(slices.Collect(m.Attrs(set)), func(a ir.Attr) bool { return !abiAttrs.has(a.Kind) && (a.Kind != ir.AttrAlign || !copied) })
	}
	for n := range c.params {
		if !slices.Equal(passing(f.Attrs, n), passing(s.info.Attrs, n)) {
			return c.say("musttail needs the caller and the call to pass parameter %d in the same way", n)
		}
	}
	return ""
}
