package verify

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// instruction checks any instruction but a call, a debug record and a phi that is in its place.
func (c *bodyChecker) instruction(i ir.Inst, info *ir.Info, operands []ir.Value, types []ir.Type) string {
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

func (c *bodyChecker) switchCases(operands []ir.Value, types []ir.Type) string {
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

func (c *bodyChecker) alloca(info *ir.Info, count ir.Value, countType ir.Type) string {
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
func (c *bodyChecker) access(info *ir.Info, pointer, t ir.Type, refused ir.Ordering) string {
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

func (c *bodyChecker) atomicSize(t ir.Type) string {
	size := c.layout.BitSize(t)
	return unless(size >= 8 && isPowerOfTwo(size) && !c.is(t, scalable), "the size of an atomic access must be a power of two bytes")
}

func (c *bodyChecker) readModifyWrite(info *ir.Info, types []ir.Type) string {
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
