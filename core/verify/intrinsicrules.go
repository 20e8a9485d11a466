package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// number returns an argument that is known to be an integer constant.
func (c *bodyChecker) number(v ir.Value) uint64 {
	n, _ := c.m.UintValue(v)
	return n
}

func (c *bodyChecker) isAlloca(v ir.Value) bool {
	return c.f.Op(c.stripOffsets(v).Inst()) == ir.OpAlloca
}

// intrinsicRules checks what a signature cannot say. Its message follows the intrinsic's name.
func (c *bodyChecker) intrinsicRules(s *site, id ir.IntrinsicID) string {
	m, f, args, types, result := c.m, c.f, s.args, s.types, s.info.Type
	switch id {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		return unless(len(args) == 2 || f.Op(args[0].Inst()) == ir.OpAlloca || m.ConstKind(args[0]) == ir.ConstPoison, "needs an alloca, or poison")
	case ir.IntrMemcpy, ir.IntrMemmove, ir.IntrMemset, ir.IntrFmuladd, ir.IntrExpect:
		return ""
	case ir.IntrAssume:
		return c.assumptions(s)
	case ir.IntrNvvmSetmaxnregIncSyncAlignedU32, ir.IntrNvvmSetmaxnregDecSyncAlignedU32:
		count, _ := m.UintValue(args[0])
		return unless(count%8 == 0 && count >= 24 && count <= 256, "needs a multiple of 8 from 24 to 256")
	case ir.IntrAmdgcnInitExecFromInput:
		return unless(args[0].Kind() == ir.ValueArg && m.HasAttr(m.ParamAttrs(f.Attrs, args[0].Index()), ir.AttrInReg),
			"needs an inreg argument of the function")
	case ir.IntrBswap:
		return unless(m.Bits(m.Scalar(result))%16 == 0, "needs an even number of bytes")
	case ir.IntrCoroId:
		info := c.stripCastsAndAliases(args[3])
		g := m.GlobalOf(info)
		return unless(m.IsZero(info) || g != nil && g.Constant && g.Init != 0 && !isInterposable(g) && m.IsAggregate(g.ValueType),
			"needs null, or a constant array or struct, as its last argument")
	case ir.IntrIsFpclass, ir.IntrVpIsFpclass:
		return unless(c.number(args[1]) <= ir.FloatClasses[0].Value, "has a class that does not exist")
	case ir.IntrFptruncRound:
		mode := m.StringOf(args[1].MD())
		return unless(slices.Contains(roundingModes[1:], mode), "needs a rounding mode other than round.dynamic")
	case ir.IntrMemcpyElementUnorderedAtomic, ir.IntrMemmoveElementUnorderedAtomic, ir.IntrMemsetElementUnorderedAtomic:
		size := c.number(args[3])
		aligned := func(n int) bool { return !m.IsPointer(types[n]) || f.ArgAttr(s.inst, n, ir.AttrAlign).Int >= size }
		return unless(isPowerOfTwo(size) && aligned(0) && aligned(1), "needs an element size that is a power of two, and pointers aligned to it")
	case ir.IntrMemsetPattern:
		return unless(c.is(types[1], sized), "needs a pattern with a size")
	case ir.IntrPrefetch:
		return unless(c.number(args[1]) < 2 && c.number(args[2]) < 4 && c.number(args[3]) < 2, "takes 0 or 1, a locality from 0 to 3, and 0 or 1")
	case ir.IntrStackprotector:
		return unless(c.isAlloca(args[1]), "needs an alloca as its second argument")
	case ir.IntrInitTrampoline:
		return unless(m.FunctionOf(c.stripCastsAndAliases(args[1])) != nil, "needs a function as its second argument")
	case ir.IntrVaStart:
		return unless(m.IsVariadic(f.ValueType), "can be called only in a variadic function")
	case ir.IntrGetDynamicAreaOffset:
		return unless(m.IsInt(result) && uint64(m.Bits(result)) == c.layout.BitSize(m.PointerType(c.layout.AllocaAddrSpace)), "gives an integer as wide as a stack pointer")
	case ir.IntrThreadlocalAddress:
		g := m.GlobalOf(args[0])
		// Older releases let optimisers put other values here.
		return unless(g != nil && g.ThreadLocal != ir.NotThreadLocal || m.Dialect.Version < 19, "needs a thread-local global")
	case ir.IntrPtrmask:
		return unless(c.isPointers(result) && c.m.SameShape(result, types[1]) &&
			(m.Scalar(types[1]) == c.layout.IndexType(m.Scalar(result)) || m.Dialect.Version < 18), "needs pointers, and a mask as wide as their index for each")
	case ir.IntrEhExceptioncode, ir.IntrEhExceptionpointer:
		return unless(f.Op(args[0].Inst()) == ir.OpCatchPad, "needs a catchpad")
	case ir.IntrCallbrLandingpad:
		return unless(f.Op(args[0].Inst()) == ir.OpCallBr && f.FirstNonPhi(c.block) == s.inst, "needs a callbr, and must start its block")
	case ir.IntrPreserveArrayAccessIndex, ir.IntrPreserveStructAccessIndex:
		return unless(m.HasAttr(m.ParamAttrs(s.info.Attrs, 0), ir.AttrElementType) || m.Dialect.Version == ir.OldestVersion, "needs elementtype on its first argument")
	case ir.IntrNoaliasScopeDecl:
		list := args[0].MD()
		if len(m.NodeOperands(list)) != 1 || c.scopeList(list) != "" {
			return "needs a list of one alias scope"
		}
	case ir.IntrSmulFix, ir.IntrSmulFixSat, ir.IntrSdivFix, ir.IntrSdivFixSat, ir.IntrUmulFix, ir.IntrUmulFixSat, ir.IntrUdivFix, ir.IntrUdivFixSat:
		width := uint64(m.Bits(m.Scalar(result)))
		return unless(c.number(args[2]) < width || c.number(args[2]) == width && id.Name()[0] == 'u', "has a scale that is too large for its type")
	case ir.IntrLround, ir.IntrLlround, ir.IntrLrint, ir.IntrLlrint, ir.IntrFptosiSat, ir.IntrFptouiSat:
		return unless(c.m.SameShape(result, types[0]), "gives one integer for each element")
	case ir.IntrScmp, ir.IntrUcmp:
		return unless(c.m.SameShape(result, types[0]) && m.Bits(m.Scalar(result)) >= 2, "gives an integer of two bits or more for each element")
	case ir.IntrLocalescape, ir.IntrLocalrecover, ir.IntrCallPreallocatedSetup, ir.IntrCallPreallocatedArg, ir.IntrCallPreallocatedTeardown:
		return c.frameRules(s, id)
	case ir.IntrConvergenceEntry, ir.IntrConvergenceAnchor, ir.IntrConvergenceLoop:
		c.needs |= needsConvergence
	case ir.IntrGuard, ir.IntrDeoptimize:
		if c.bundleOf(s.inst, "deopt") == nil {
			return `needs a "deopt" bundle`
		}
		return unless(id == ir.IntrGuard || result == f.ResultType() && c.tailPosition(s.inst) == "", "must be followed by a ret of its result")
	case ir.IntrGcroot, ir.IntrGcread, ir.IntrGcwrite, ir.IntrGcStatepoint, ir.IntrGcResult, ir.IntrGcRelocate:
		return cmp.Or(unless(f.GC != "", "needs a function with a gc"), c.collectorRules(s, id))
	default:
		if operation := id.Operation(ir.FamilyConstrained); operation != "" {
			return c.constrained(s, operation)
		}
		return c.vectorRules(s, id)
	}
	return ""
}

func (c *bodyChecker) assumptions(s *site) string {
	m, f := c.m, c.f
	for bundle := range f.BundlesOf(s.inst) {
		operands := bundle.Operands
		is := func(n int, test func(ir.Type) bool) bool { return n >= len(operands) || test(f.TypeOf(operands[n])) }
		kind := ir.AttrKind(1)
		for kind < ir.AttrString && kind.String() != bundle.Tag {
			kind++
		}
		var holds bool
		switch {
		case bundle.Tag == "ignore":
			holds = true
		case bundle.Tag == "separate_storage":
			holds = len(operands) == 2 && is(0, m.IsPointer) && is(1, m.IsPointer)
		case kind == ir.AttrString:
			return c.say("has the bundle %q, which is not an attribute", bundle.Tag)
		case kind == ir.AttrAlign:
			holds = len(operands) >= 2 && len(operands) <= 3 && is(0, m.IsPointer) && is(1, m.IsInt) && is(2, m.IsInt)
		case kind == ir.AttrDereferenceable:
			holds = len(operands) == 2 && is(0, m.IsPointer) && is(1, m.IsInt)
		case kind.Form() == ir.AttrFormInt:
			holds = len(operands) == 2 && m.ConstKind(operands[1]) == ir.ConstInt
		case kind.Places()&ir.OnParam != 0:
			holds = len(operands) == 1
		default:
			holds = len(operands) == 0
		}
		if !holds {
			return c.say("has the wrong operands in its %q bundle", bundle.Tag)
		}
	}
	return ""
}

var (
	roundingModes      = []string{"round.dynamic", "round.tonearest", "round.tonearestaway", "round.downward", "round.upward", "round.towardzero"}
	exceptionBehaviors = []string{"fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"}
)

func isPredicate(names ir.Enum, name string) bool {
	_, ok := names.Lookup(name)
	return ok && name != "true" && name != "false"
}

func (c *bodyChecker) constrained(s *site, operation string) string {
	m, last := c.m, len(s.args)-1
	if !slices.Contains(exceptionBehaviors, m.StringOf(s.args[last].MD())) {
		return "needs fpexcept.ignore, fpexcept.maytrap or fpexcept.strict"
	}
	switch word := m.StringOf(s.args[last-1].MD()); {
	case operation == "fcmp" || operation == "fcmps":
		return unless(isPredicate(ir.FloatPredicates, word), "needs a predicate of fcmp")
	case s.types[last-1] == ir.Metadata && !slices.Contains(roundingModes, word):
		return "needs a rounding mode, such as round.dynamic"
	}
	if strings.HasPrefix(operation, "l") && strings.Contains(operation, "r") && (c.isVector(s.types[0]) || c.isVector(s.info.Type)) {
		return "does not take vectors"
	}
	if operation == "trunc" {
		return "" // which rounds, unlike the instruction
	}
	return c.conversion(s, operation)
}

// conversion checks an intrinsic that stands for a cast, if the operation is one.
func (c *bodyChecker) conversion(s *site, operation string) string {
	for op := ir.OpTrunc; op.IsCast(); op++ {
		if op.String() == operation && !c.m.CanCast(op, s.types[0], s.info.Type) {
			return c.say("cannot convert %v to %v", s.types[0], s.info.Type)
		}
	}
	return ""
}

func (c *bodyChecker) vectorRules(s *site, id ir.IntrinsicID) string {
	m, args, types, result := c.m, s.args, s.types, s.info.Type
	switch id {
	case ir.IntrMaskedLoad, ir.IntrMaskedStore, ir.IntrMaskedGather, ir.IntrMaskedScatter:
		at := slices.Index(types, ir.I32)
		return unless(at < 0 || isPowerOfTwo(c.number(args[at])) || c.number(args[at]) == 0 && (id == ir.IntrMaskedGather || id == ir.IntrMaskedScatter),
			"needs an alignment that is a power of two")
	case ir.IntrGetActiveLaneMask:
		return unless(m.Elem(result) == ir.I1, "gives a vector of i1")
	case ir.IntrGetVectorLength:
		n, _ := m.IntValue(args[1])
		return unless(n > 0, "needs a positive vectorisation factor")
	case ir.IntrStepvector:
		return unless(c.isInts(result) && m.Bits(m.Elem(result)) >= 8, "gives integers of 8 bits or more")
	case ir.IntrVectorMatch:
		return unless(c.isInts(types[0]) && m.Elem(types[0]) == m.Elem(types[1]) && !m.IsScalable(types[1]), "needs integers of one type, the second vector of fixed length")
	case ir.IntrVectorInsert:
		return c.subvector(result, types[1], c.number(args[2]))
	case ir.IntrVectorExtract:
		return c.subvector(types[0], result, c.number(args[1]))
	case ir.IntrVectorPartialReduceAdd, ir.IntrVectorPartialReduceFadd:
		return unless(c.isVector(result) && c.isVector(types[1]) && m.Len(types[1])%m.Len(result) == 0, "needs a multiple of its accumulator's length")
	case ir.IntrMatrixMultiply, ir.IntrMatrixTranspose, ir.IntrMatrixColumnMajorLoad, ir.IntrMatrixColumnMajorStore:
		return c.matrix(s, id)
	case ir.IntrVpFcmp:
		return unless(isPredicate(ir.FloatPredicates, m.StringOf(args[2].MD())), "needs a predicate of fcmp")
	case ir.IntrVpIcmp:
		return unless(isPredicate(ir.IntPredicates, m.StringOf(args[2].MD())), "needs a predicate of icmp")
	}
	if operation := id.Operation(ir.FamilyVectorReduce); operation != "" {
		t := types[len(types)-1]
		return unless(operation[0] == 'f' && c.isFloats(t) || operation[0] != 'f' && c.isInts(t), "does not apply to this type")
	}
	if operation := id.Operation(ir.FamilyPredicated); operation != "" {
		return c.conversion(s, operation)
	}
	return ""
}

func (c *bodyChecker) subvector(whole, part ir.Type, index uint64) string {
	m := c.m
	fits := m.IsScalable(whole) != m.IsScalable(part) || index < m.Len(whole) && index+m.Len(part) <= m.Len(whole)
	return unless(m.Elem(whole) == m.Elem(part) && index%m.Len(part) == 0 && fits,
		"needs vectors of one element type, and an index within the longer that is a multiple of the shorter's length")
}

func (c *bodyChecker) matrix(s *site, id ir.IntrinsicID) string {
	m, last := c.m, len(s.args)-1
	t, rows, columns := s.info.Type, c.number(s.args[last-1]), c.number(s.args[last])
	switch id {
	case ir.IntrMatrixMultiply:
		inner := rows
		if rows = c.number(s.args[2]); m.Len(s.types[0]) != rows*inner || m.Len(s.types[1]) != inner*columns ||
			m.Elem(s.types[0]) != m.Elem(t) || m.Elem(s.types[1]) != m.Elem(t) {
			return "needs operands of the given dimensions, with the result's element type"
		}
	case ir.IntrMatrixColumnMajorStore:
		t = s.types[0]
		fallthrough
	case ir.IntrMatrixColumnMajorLoad:
		if stride, ok := m.UintValue(s.args[last-3]); ok && stride < rows {
			return "needs a stride of at least the number of rows"
		}
	}
	return unless(m.Len(t) == rows*columns && !c.isPointers(t), "needs a vector of numbers, with one for each row and column")
}

// frameRules checks the intrinsics that expose a stack frame.
func (c *bodyChecker) frameRules(s *site, id ir.IntrinsicID) string {
	m, f := c.m, c.f
	c.needs |= needsIntrinsicUses
	switch id {
	case ir.IntrLocalescape:
		for _, v := range s.args {
			base := c.stripOffsets(v).Inst()
			if !m.IsZero(v) && (f.Op(base) != ir.OpAlloca || f.BlockOf(base) != f.Entry()) {
				return "takes only allocas of the entry block"
			}
		}
		return unless(c.block == f.Entry(), "must be in the entry block")
	case ir.IntrLocalrecover:
		parent := m.FunctionOf(c.stripCastsAndAliases(s.args[0]))
		if parent == nil || c.functionOnly {
			return unless(parent != nil, "needs a function")
		}
		if !parent.IsDeclaration() {
			for i := range parent.Insts(parent.Entry()) {
				if operands := parent.Operands(i); len(operands) > 0 && parent.CalledIntrinsic(i) == ir.IntrLocalescape && c.number(s.args[2]) < uint64(len(operands)-1) {
					return ""
				}
			}
		}
		return "needs a function that is defined here, and an index that its llvm.localescape has"
	case ir.IntrCallPreallocatedSetup:
		return ""
	}
	return cmp.Or(unless(c.intrinsicOf(s.args[0]) == ir.IntrCallPreallocatedSetup, "needs the token of llvm.call.preallocated.setup"),
		unless(id != ir.IntrCallPreallocatedArg || m.HasAttr(m.FunctionAttrs(s.info.Attrs), ir.AttrPreallocated), "needs the attribute preallocated"))
}

// intrinsicUses checks the rules that tie several calls of one function together.
func (c *bodyChecker) intrinsicUses() {
	f, escapes, consumed := c.f, 0, map[ir.Value]bool{}
	count := func(setup ir.Value) uint64 { return c.number(f.Args(setup.Inst())[0]) }
	for i := range f.AllInsts() {
		if !f.Op(i).IsCall() {
			continue
		}
		switch args := f.Args(i); f.CalledIntrinsic(i) {
		case ir.IntrLocalescape:
			escapes++
			c.fail(i, unless(escapes == 1, "a function can call llvm.localescape only once"))
		case ir.IntrCallPreallocatedArg:
			c.fail(i, unless(c.number(args[1]) < count(args[0]), "the index is past the arguments that were set up"))
		case ir.IntrGcResult, ir.IntrGcRelocate:
			c.fail(i, c.projection(i, args))
		}
		if setup := c.bundleOf(i, "preallocated"); setup != nil {
			var n uint64
			for k := range f.Args(i) {
				if f.ArgAttr(i, k, ir.AttrPreallocated).Kind != ir.AttrNone {
					n++
				}
			}
			c.fail(i, unless(n > 0 && n == count(setup[0]) && !consumed[setup[0]],
				"one call must use a llvm.call.preallocated.setup, with as many preallocated arguments as it sets up"))
			consumed[setup[0]] = true
		}
	}
}

// The arguments of a statepoint.
const (
	statepointPatchBytes = iota + 1
	statepointTarget
	statepointNumArgs
	statepointFlags
	statepointFirstArg
)

func (c *bodyChecker) collectorRules(s *site, id ir.IntrinsicID) string {
	m, args := c.m, s.args
	switch id {
	case ir.IntrGcroot:
		return unless(c.isAlloca(args[0]) && args[1].IsConst(), "needs an alloca and a constant")
	case ir.IntrGcResult, ir.IntrGcRelocate:
		c.needs |= needsIntrinsicUses
	case ir.IntrGcStatepoint:
		target := c.statepointType(s.inst)
		if target == 0 {
			return unless(m.Dialect.Version == ir.OldestVersion, "needs elementtype, with a function type, on its target")
		}
		params, count := m.Params(target), c.number(args[statepointNumArgs])
		patch, _ := m.IntValue(args[statepointPatchBytes])
		switch rest := args[statepointFirstArg:]; {
		case patch < 0 || c.number(args[statepointFlags]) > 3:
			return "has a negative number of patch bytes, or a flag that does not exist"
		case uint64(len(rest)) != count+2 || !m.IsZero(rest[count]) || !m.IsZero(rest[count+1]):
			return "needs as many arguments as it says, and then two zeros"
		case count < uint64(len(params)) || count > uint64(len(params)) && !m.IsVariadic(target) ||
			!slices.Equal(s.types[statepointFirstArg:][:len(params)], params):
			return "has arguments that do not fit its target's type"
		}
	}
	return ""
}

// statepointType returns the type of the function that a statepoint calls, or 0.
func (c *bodyChecker) statepointType(i ir.Inst) ir.Type {
	t := c.f.ArgAttr(i, statepointTarget, ir.AttrElementType).Type
	if c.m.Kind(t) != ir.KindFunction {
		return 0
	}
	return t
}

// projection checks a gc.result or a gc.relocate against its statepoint.
func (c *bodyChecker) projection(i ir.Inst, args []ir.Value) string {
	m, f, point, result := c.m, c.f, args[0].Inst(), c.f.Info(i).Type
	if m.IsUndefined(args[0]) {
		return ""
	}
	if f.Op(point) == ir.OpLandingPad && len(args) > 1 {
		if preds := c.graph().Preds(f.BlockOf(point)); len(preds) == 1 {
			point = f.Last(preds[0])
		}
	}
	if f.CalledIntrinsic(point) != ir.IntrGcStatepoint {
		return "the token must come from a statepoint"
	}
	if len(args) == 1 {
		target := c.statepointType(point)
		return unless(target == 0 || m.Result(target) == result, "gc.result must have the type that the statepoint's target returns")
	}
	live := c.bundleOf(point, "gc-live")
	if live == nil {
		live = f.Args(point)
	}
	if max(c.number(args[1]), c.number(args[2])) >= uint64(len(live)) {
		return "gc.relocate names a value that its statepoint does not have"
	}
	base, derived := f.TypeOf(live[c.number(args[1])]), f.TypeOf(live[c.number(args[2])])
	return unless(c.isPointers(base) && c.isPointers(result) && m.Scalar(result) == m.Scalar(derived) && c.isVector(result) == c.isVector(derived),
		"gc.relocate takes pointers, and gives one like the derived pointer")
}
