package verify

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

type countRange struct{ least, most int32 }

func (r countRange) allows(n int) bool { return n >= int(r.least) && n <= int(r.most) }

var operandCounts = func() (counts [ir.NumOpcodes]countRange) {
	const many = math.MaxInt32
	counts = [...]countRange{
		ir.OpRet: {0, 1}, ir.OpBr: {1, 3}, ir.OpSwitch: {2, many}, ir.OpIndirectBr: {1, many}, ir.OpInvoke: {3, many},
		ir.OpCallBr: {2, many}, ir.OpResume: {1, 1}, ir.OpCatchSwitch: {2, many}, ir.OpCatchRet: {2, 2}, ir.OpCleanupRet: {1, 2},
		ir.OpFNeg: {1, 1}, ir.OpAlloca: {1, 1}, ir.OpLoad: {1, 1}, ir.OpStore: {2, 2}, ir.OpGetElementPtr: {1, many},
		ir.OpCmpXchg: {3, 3}, ir.OpAtomicRMW: {2, 2}, ir.OpICmp: {2, 2}, ir.OpFCmp: {2, 2}, ir.OpPhi: {0, many},
		ir.OpSelect: {3, 3}, ir.OpCall: {1, many}, ir.OpVAArg: {1, 1}, ir.OpExtractElement: {2, 2}, ir.OpInsertElement: {3, 3},
		ir.OpShuffleVector: {3, 3}, ir.OpExtractValue: {2, many}, ir.OpInsertValue: {3, many}, ir.OpFreeze: {1, 1},
		ir.OpLandingPad: {0, many}, ir.OpCatchPad: {1, many}, ir.OpCleanupPad: {1, many}, ir.OpDbgValue: {2, many},
		ir.OpDbgDeclare: {2, many}, ir.OpDbgDeclareValue: {2, many}, ir.OpDbgAssign: {5, many}, ir.OpDbgLabel: {1, 1},
	}
	for op := range ir.NumOpcodes {
		if op.IsBinary() {
			counts[op] = countRange{2, 2}
		} else if op.IsCast() {
			counts[op] = countRange{1, 1}
		}
	}
	return counts
}()

func operandCount(op ir.Opcode, n int) string {
	if operandCounts[op].allows(n) {
		return ""
	}
	return op.String() + " cannot have " + strconv.Itoa(n) + " operands"
}

func (c *checker) flags(info *ir.Info) string {
	allowed := info.Op.AllowedFlags()
	switch op := info.Op; op {
	case ir.OpCall, ir.OpPhi, ir.OpSelect:
		if info.Flags&ir.FastMath != 0 && !c.m.HoldsFloats(info.Type) {
			return "fast-math flags need a floating-point result"
		}
		if tail := info.Flags & ir.TailFlags; op == ir.OpCall && tail&(tail-1) == 0 {
			allowed |= tail
		}
	case ir.OpLandingPad:
		allowed = ir.Cleanup
	case ir.OpCatchSwitch, ir.OpCleanupRet:
		allowed = ir.UnwindToCaller
	case ir.OpDbgValue, ir.OpDbgDeclare, ir.OpDbgDeclareValue, ir.OpDbgAssign, ir.OpDbgLabel:
		allowed = ir.ArgList | ir.Tail | ir.NoTail
	}
	if info.Flags&^allowed != 0 {
		return c.say("%v has a flag that does not apply to it", info.Op)
	}
	if since := info.Op.FlagsSince(info.Flags); since > c.m.Dialect.Version {
		return c.say("%v has a flag that needs LLVM %d", info.Op, since)
	}
	return ""
}

// gives checks the type of an instruction's result.
func (c *checker) gives(info *ir.Info, t ir.Type) string {
	if info.Type == t {
		return ""
	}
	return c.wrongResult(info, t)
}

func (c *checker) wrongResult(info *ir.Info, t ir.Type) string {
	return c.say("this %v gives %v, not %v", info.Op, t, info.Type)
}

// instruction checks any instruction but a call, a debug record and a phi that is in its place.
func (c *checker) instruction(i ir.Inst, info *ir.Info, operands []ir.Value, types []ir.Type) string {
	m := c.m
	switch info.Op {
	case ir.OpLoad:
		return c.access(info, types[0], info.Type, ir.Release)
	case ir.OpStore:
		if info.Type != ir.Void {
			return c.wrongResult(info, ir.Void)
		}
		return c.access(info, types[1], types[0], ir.Acquire)
	case ir.OpBr:
		if len(types) == 3 && types[0] != ir.I1 {
			return c.say("the condition of a branch must be i1, not %v", types[0])
		}
		return unless(len(types) != 2 && types[len(types)/2] == ir.Label && types[len(types)-1] == ir.Label && info.Type == ir.Void,
			"br takes a block, or a condition and two blocks, and gives no value")
	case ir.OpRet:
		got := ir.Void
		if len(types) > 0 {
			got = types[0]
		}
		if want := c.f.ResultType(); got != want {
			return c.say("the function returns %v, not %v", want, got)
		}
		return c.gives(info, ir.Void)
	case ir.OpSwitch:
		return cmp.Or(c.switchCases(operands, types), c.gives(info, ir.Void))
	case ir.OpIndirectBr:
		return cmp.Or(unless(m.IsPointer(types[0]) && allLabels(types[1:]), "indirectbr takes a pointer and blocks"), c.gives(info, ir.Void))
	case ir.OpUnreachable:
		return c.gives(info, ir.Void)
	case ir.OpAlloca:
		return c.alloca(info, operands[0], types[0])
	case ir.OpFence:
		return cmp.Or(unless(info.Ordering >= ir.Acquire && info.Ordering <= ir.SeqCst, "a fence must be acquire, release, acq_rel or seq_cst"),
			c.gives(info, ir.Void))
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return c.readModifyWrite(info, types)
	case ir.OpPhi:
		return "a phi must come before every other instruction of its block"
	case ir.OpVAArg:
		return unless(c.is(info.Type, firstClass) && !m.IsOpaque(info.Type) && c.is(types[0], firstClass), "va_arg takes and gives a first-class value")
	case ir.OpFreeze:
		return cmp.Or(unless(c.is(types[0], firstClass), "freeze needs a first-class value"), c.gives(info, types[0]))
	case ir.OpResume, ir.OpLandingPad, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchRet, ir.OpCleanupRet:
		return c.exceptional(i, info, operands, types)
	}
	return c.operation(info, operands, types)
}

func allLabels(types []ir.Type) bool {
	return !slices.ContainsFunc(types, func(t ir.Type) bool { return t != ir.Label })
}

func (c *checker) switchCases(operands []ir.Value, types []ir.Type) string {
	if !c.m.IsInt(types[0]) || len(types)%2 != 0 {
		return "switch takes an integer, a default block, and pairs of a constant and a block"
	}
	c.cases = c.cases[:0]
	for n := 0; n < len(types); n += 2 {
		if types[n+1] != ir.Label || n > 0 && (types[n] != types[0] || c.m.ConstKind(operands[n]) != ir.ConstInt) {
			return c.say("each case of this switch must be a constant %v and a block", types[0])
		}
		c.cases = append(c.cases, operands[n])
	}
	cases := c.cases[1:]
	slices.Sort(cases)
	return unless(len(slices.Compact(cases)) == len(cases), "a switch has two cases with the same value")
}

// amdgpuStack is the address space of AMD's private memory.
const amdgpuStack = 5

const hugeAlignment = "the alignment is more than 2^32"

var maxAlign = ir.AlignOf(ir.MaxAlign)

func (c *checker) alloca(info *ir.Info, count ir.Value, countType ir.Type) string {
	m := c.m
	switch {
	case !c.is(info.Elem, sized):
		return c.say("alloca needs a type with a size, not %v", info.Elem)
	case c.is(info.Elem, notLocal) || info.Elem == ir.X86AMX:
		return c.say("alloca cannot hold %v", info.Elem)
	case !m.IsInt(countType):
		return "the count of an alloca must be an integer"
	case !m.IsPointer(info.Type):
		return "alloca gives a pointer"
	case m.AddrSpace(info.Type) != amdgpuStack && c.target.Arch == target.OtherArch && c.target.ArchName() == "amdgcn" && m.Dialect.Version >= 21:
		return "on amdgcn an alloca must be in address space 5"
	case info.Align > maxAlign:
		return hugeAlignment
	case info.Flags&ir.SwiftError != 0:
		c.needs |= needsSwiftError
		n, _ := m.UintValue(count)
		return unless(m.IsPointer(info.Elem) && n == 1, "a swifterror alloca must hold one pointer")
	}
	return ""
}

// access checks a load or a store of type t, which cannot have one of the orderings.
func (c *checker) access(info *ir.Info, pointer, t ir.Type, refused ir.Ordering) string {
	switch {
	case !c.m.IsPointer(pointer):
		return c.say("%v needs a pointer, not %v", info.Op, pointer)
	case !c.is(t, sized):
		return c.say("%v needs a type with a size, not %v", info.Op, t)
	case info.Align > maxAlign:
		return hugeAlignment
	case info.Ordering == ir.NotAtomic:
		return unless(info.Scope == 0, "only an atomic access can have a syncscope")
	case info.Align == 0:
		return "an atomic load or store needs an alignment"
	case info.Ordering == refused || info.Ordering == ir.AcqRel || info.Ordering > ir.SeqCst:
		return c.say("an atomic %v cannot have this ordering", info.Op)
	case !c.isInts(t) && !c.isPointers(t) && !c.isFloats(t) && !c.m.IsByte(c.m.Scalar(t)):
		return c.say("an atomic %v needs integers, pointers or floating point, not %v", info.Op, t)
	}
	return c.atomicSize(t)
}

func (c *checker) atomicSize(t ir.Type) string {
	size := c.layout.BitSize(t)
	return unless(size >= 8 && isPowerOfTwo(size) && !c.is(t, scalable), "the size of an atomic access must be a power of two bytes")
}

func (c *checker) readModifyWrite(info *ir.Info, types []ir.Type) string {
	m, t := c.m, types[1]
	switch {
	case !m.IsPointer(types[0]):
		return c.say("%v needs a pointer, not %v", info.Op, types[0])
	case info.Align > maxAlign:
		return hugeAlignment
	case info.Ordering < ir.Monotonic || info.Ordering > ir.SeqCst:
		return c.say("%v must be monotonic or stronger", info.Op)
	case info.Op == ir.OpCmpXchg:
		failure, fields := info.FailureOrdering, m.Fields(info.Type)
		return cmp.Or(
			unless(failure == ir.Monotonic || failure == ir.Acquire || failure == ir.SeqCst, "the failure ordering must be monotonic, acquire or seq_cst"),
			unless(t == types[2] && (m.IsInt(t) || m.IsPointer(t)), "cmpxchg needs two integers or pointers of one type"),
			unless(m.Kind(info.Type) == ir.KindStruct && len(fields) == 2 && fields[0] == t && fields[1] == ir.I1, "cmpxchg gives the old value and an i1"),
			c.atomicSize(t))
	}
	const versionIntegerVectors = 23
	unit := t // what one atomic operation works on
	if info.Flags&ir.Elementwise != 0 {
		if unit = m.Scalar(t); unit == t {
			return "an elementwise atomicrmw needs a vector"
		}
	}
	name, fits := ir.RMWOps.Name(uint64(info.RMW)), m.IsInt(unit) || c.isInts(unit) && m.Dialect.Version >= versionIntegerVectors
	switch {
	case name == "":
		return "atomicrmw has no such operation"
	case info.RMW == ir.RMWXchg:
		fits = m.IsInt(unit) || unit.IsFloat() || m.IsPointer(unit)
	case name[0] == 'f':
		fits = c.isFloats(t)
	}
	if !fits {
		return c.say("atomicrmw %s does not apply to %v", name, t)
	}
	return cmp.Or(c.atomicSize(t), c.gives(info, t))
}

// operation checks what may be an instruction or a constant expression.
func (c *checker) operation(info *ir.Info, operands []ir.Value, types []ir.Type) string {
	m, op, t := c.m, info.Op, types[0]
	switch {
	case op == ir.OpGetElementPtr:
		return c.elementPointer(info, operands, types)
	case op.IsCast():
		if !c.is(t, firstClass) || !c.is(info.Type, firstClass) || !m.CanCast(op, t, info.Type) {
			return c.say("%v cannot convert %v to %v", op, t, info.Type)
		}
		return unless(op != ir.OpPtrToAddr || m.Scalar(info.Type) == c.layout.IndexType(m.Scalar(t)), "ptrtoaddr gives an integer as wide as an address")
	case op <= ir.OpXor:
		if t != types[len(types)-1] {
			return c.say("%v needs two values of one type, not %v and %v", op, t, types[1])
		}
		if floats := op.IsFloatArithmetic(); floats && !c.isFloats(t) || !floats && !c.isInts(t) {
			return c.say("%v does not apply to %v", op, t)
		}
		return c.gives(info, t)
	case op == ir.OpICmp || op == ir.OpFCmp:
		switch {
		case t != types[1]:
			return c.say("%v needs two values of one type, not %v and %v", op, t, types[1])
		case op == ir.OpICmp && !c.isInts(t) && !c.isPointers(t) || op == ir.OpFCmp && !c.isFloats(t):
			return c.say("%v does not apply to %v", op, t)
		case op == ir.OpICmp && (info.Pred < ir.EQ || info.Pred > ir.SLE) || op == ir.OpFCmp && info.Pred > ir.FloatTrue:
			return c.say("%v has no such predicate", op)
		}
		return unless(c.isMaskOf(info.Type, t), "a comparison gives an i1 for each element")
	case op == ir.OpSelect:
		switch {
		case types[1] != types[2] || types[1] == ir.Token || !c.is(types[1], firstClass):
			return "select needs two values of one type, which cannot be token"
		case t != ir.I1 && !c.isMaskOf(t, types[1]):
			return "the condition of a select must be i1, or a vector of i1 as long as the values"
		}
		return c.gives(info, types[1])
	case op == ir.OpExtractValue:
		member := c.member(t, operands[1:])
		return cmp.Or(unless(member != 0, "the indices of extractvalue lead to no member"), c.gives(info, cmp.Or(member, info.Type)))
	case op == ir.OpInsertValue:
		return cmp.Or(unless(c.member(t, operands[2:]) == types[1], "the indices of insertvalue lead to no member of the value's type"), c.gives(info, t))
	case !c.isVector(t):
		return c.say("%v needs a vector, not %v", op, t)
	case op == ir.OpExtractElement:
		return cmp.Or(unless(m.IsInt(types[1]), "the index of an element must be an integer"), c.gives(info, m.Elem(t)))
	case op == ir.OpInsertElement:
		return cmp.Or(unless(types[1] == m.Elem(t) && m.IsInt(types[2]), "insertelement needs an element of the vector's type and an integer"), c.gives(info, t))
	}
	return c.shuffle(info, operands[2], types)
}

func (c *checker) member(t ir.Type, indices []ir.Value) ir.Type {
	for _, index := range indices {
		n, ok := c.m.UintValue(index)
		if !ok || !c.m.IsAggregate(t) {
			return 0
		}
		t = c.m.Member(t, n)
	}
	return t
}

func (c *checker) elementPointer(info *ir.Info, operands []ir.Value, types []ir.Type) string {
	m, shape := c.m, types[0]
	if !c.isPointers(shape) {
		return c.say("getelementptr needs a pointer, not %v", shape)
	}
	for _, t := range types[1:] {
		switch {
		case t >= ir.I1 && t <= ir.I64:
		case !c.isInts(t):
			return c.say("an index of getelementptr must be an integer, not %v", t)
		case !c.isVector(t):
		case c.isVector(shape) && !c.m.SameShape(shape, t):
			return "the vectors in a getelementptr must have one length"
		default:
			shape = t
		}
	}
	switch elem := info.Elem; {
	case !c.is(elem, sized):
		return c.say("getelementptr needs a type with a size, not %v", elem)
	case c.is(elem, scalable) && m.Kind(elem) == ir.KindStruct:
		return "getelementptr cannot index a struct that holds a scalable vector"
	case len(operands) > 2 && (m.IndexedType(elem, operands[1:]) == 0 || shape > ir.Ptr && c.picksFieldByScalable(elem, operands, types)):
		return c.say("the indices lead to no member of %v", elem)
	}
	return unless(info.Type == shape && shape == types[0] || m.Scalar(info.Type) == m.Scalar(types[0]) && c.m.SameShape(info.Type, shape),
		"getelementptr gives a pointer like its own, or a vector of them if it has a vector operand")
}

// picksFieldByScalable reports whether a getelementptr, whose indices lead to a member, has a scalable vector as an index into a struct.
func (c *checker) picksFieldByScalable(elem ir.Type, operands []ir.Value, types []ir.Type) bool {
	for n := 2; n < len(operands); n++ {
		if c.m.Kind(elem) == ir.KindStruct && c.m.IsScalable(types[n]) {
			return true
		}
		elem = c.m.IndexedType(elem, operands[n-1:n+1])
	}
	return false
}

func (c *checker) shuffle(info *ir.Info, mask ir.Value, types []ir.Type) string {
	m, t := c.m, types[0]
	if t != types[1] || !c.isVector(types[2]) || m.Elem(types[2]) != ir.I32 || m.IsScalable(types[2]) != m.IsScalable(t) {
		return "shufflevector needs two vectors of one type and a vector of i32"
	}
	switch m.ConstKind(mask) {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
	case ir.ConstAggregate, ir.ConstSplat:
		for _, elem := range m.ConstOperands(mask) {
			if n, ok := m.UintValue(elem); !m.IsUndefined(elem) && (!ok || n >= 2*m.Len(t) || n > 0 && m.IsScalable(t)) {
				return "the mask of a shufflevector names an element that the vectors do not have"
			}
		}
	default:
		return "the mask of a shufflevector must be a constant"
	}
	return unless(m.Scalar(info.Type) == m.Elem(t) && c.m.SameShape(info.Type, types[2]), "shufflevector gives a vector as long as its mask")
}
