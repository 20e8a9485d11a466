package verify

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

func (c *bodyChecker) attachments(i ir.Inst, info *ir.Info) string {
	for _, a := range c.m.AttachmentsOf(info.Attachments) {
		if !c.isNode(a.Node) {
			return "an attachment must be a metadata node"
		}
		if message := c.attachment(i, info, a); message != "" {
			return "!" + c.m.AttachName(a.Kind) + " " + message
		}
	}
	return ""
}

// attachment returns a message that follows the attachment's name.
func (c *bodyChecker) attachment(i ir.Inst, info *ir.Info, a ir.Attachment) string {
	m, op, t := c.m, info.Op, info.Type
	accesses := op == ir.OpLoad || op == ir.OpStore || op == ir.OpCall || op == ir.OpAtomicRMW || op == ir.OpCmpXchg
	switch a.Kind {
	case ir.AttachTBAA:
		if !accesses && op != ir.OpVAArg {
			return "applies only to instructions that access memory"
		}
		return c.accessTag(a.Node)
	case ir.AttachAliasScope, ir.AttachNoAlias:
		return c.scopeList(a.Node)
	case ir.AttachDbg:
		return "belongs in the instruction's Loc"
	case ir.AttachLoop:
		for _, md := range m.NodeOperands(a.Node) {
			if c.isNode(md) && m.NodeKind(md) == ir.DILocation {
				c.failDebug(i, c.location(md))
			}
		}
		return ""
	case ir.AttachAssignID:
		c.sawDebugInfo = true
		c.noteAssignment(a.Node, onInstruction)
		c.failDebug(i, unless(m.NodeKind(a.Node) == ir.DIAssignID && (op == ir.OpAlloca || op == ir.OpStore || c.isMemoryIntrinsic(i)),
			"!DIAssignID must be a DIAssignID, on an alloca, a store or an intrinsic that writes memory"))
		return ""
	}
	operands := m.NodeOperands(a.Node)
	switch a.Kind {
	case ir.AttachRange:
		if op != ir.OpLoad && op != ir.OpCall && op != ir.OpInvoke {
			return "applies only to loads, calls and invokes"
		}
		if c.validRange.get(uint32(a.Node), uint32(t)) == 0 {
			if message := c.ranges("", operands, m.Scalar(t), false); message != "" {
				return message[1:]
			}
			c.validRange.put(uint32(a.Node), uint32(t), 0)
		}
	case ir.AttachNonNull:
		return unless(op == ir.OpLoad && m.IsPointer(t) && len(operands) == 0, "must be empty, and on a load of a pointer")
	case ir.AttachAlign:
		n, ok := c.onlyI64(operands)
		return unless(op == ir.OpLoad && m.IsPointer(t) && ok && isPowerOfTwo(n) && n <= ir.MaxAlign,
			"must hold one i64, a power of two up to 2^32, and be on a load of a pointer")
	case ir.AttachDereferenceable, ir.AttachDereferenceableOrNull:
		_, ok := c.onlyI64(operands)
		return unless((op == ir.OpLoad || op == ir.OpIntToPtr) && m.IsPointer(t) && ok, "must hold one i64, and be on a load or inttoptr that gives a pointer")
	case ir.AttachInvariantGroup:
		return unless(op == ir.OpLoad || op == ir.OpStore, "applies only to loads and stores")
	case ir.AttachFPMath:
		return unless(c.isFloats(t) && len(operands) == 1 && c.isPositiveFloat(operands[0].Const()), "must hold one positive float, and be on a floating-point result")
	case ir.AttachProf:
		return c.profile(i, op, operands)
	case ir.AttachMemProf, ir.AttachCallSite:
		if !op.IsCall() {
			return "applies only to calls"
		}
	default:
		if a.Kind >= ir.NumFixedAttachKinds {
			if message := c.namedAttachment(info, m.AttachName(a.Kind), operands, accesses); message != "" {
				return message
			}
		}
	}
	if c.validUses.get(uint32(a.Node), uint32(a.Kind)) != 0 {
		return ""
	}
	if message := c.attachedList(a, operands); message != "" {
		return message
	}
	if m.NodeKind(a.Node) == ir.Tuple && slices.ContainsFunc(operands, func(md ir.MD) bool { return c.classOf(md) == 1<<ir.DILocation }) {
		c.failDebug(i, "of an instruction's attachments, only !llvm.loop can hold a DILocation")
		return ""
	}
	c.validUses.put(uint32(a.Node), uint32(a.Kind), 0)
	return ""
}

func (c *bodyChecker) isMemoryIntrinsic(i ir.Inst) bool {
	switch c.f.CalledIntrinsic(i) {
	case ir.IntrMemcpy, ir.IntrMemcpyInline, ir.IntrMemmove, ir.IntrMemset, ir.IntrMemsetInline, ir.IntrMaskedStore, ir.IntrMaskedScatter, ir.IntrVpStore, ir.IntrVpScatter,
		ir.IntrVpStridedStore:
		return true
	}
	return false
}

func (c *bodyChecker) onlyI64(operands []ir.MD) (uint64, bool) {
	if len(operands) != 1 {
		return 0, false
	}
	n, ok := c.intOf(operands[0])
	return n, ok && c.m.ConstType(operands[0].Const()) == ir.I64
}

func (c *bodyChecker) isPositiveFloat(v ir.Value) bool {
	if c.m.ConstKind(v) != ir.ConstFloat || c.m.ConstType(v) != ir.Float {
		return false
	}
	bits, _ := c.m.FloatBits(v)
	x := math.Float32frombits(uint32(bits))
	return x > 0 && x <= math.MaxFloat32
}

// namedAttachment checks the kinds that have no fixed number.
func (c *bodyChecker) namedAttachment(info *ir.Info, name string, operands []ir.MD, accesses bool) string {
	m := c.m
	switch op := info.Op; name {
	case "mmra":
		isTag := func(operands []ir.MD) bool {
			return len(operands) == 2 && isString(operands[0]) && isString(operands[1])
		}
		return cmp.Or(unless(accesses || op == ir.OpFence || op.IsCall(), "applies only to instructions that access memory"),
			unless(isTag(operands) || all(operands, func(md ir.MD) bool { return isTag(m.NodeOperands(md)) }), "must be a pair of strings, or a list of such pairs"))
	case "noalias.addrspace":
		if !accesses {
			return "applies only to instructions that access memory"
		}
		if message := c.ranges("", operands, ir.I32, false); message != "" {
			return message[1:]
		}
	case "nofree":
		return unless(op == ir.OpIntToPtr && m.IsPointer(info.Type) && len(operands) == 0, "must be empty, and on an inttoptr that gives a pointer")
	case "captures":
		return unless(op == ir.OpStore && len(operands) > 0 && all(operands, func(md ir.MD) bool {
			_, ok := ir.CaptureComponents.Lookup(m.StringOf(md))
			return ok
		}), "must name components of a pointer, and be on a store")
	case "callee_type":
		return unless(op.IsCall(), "applies only to calls")
	case "alloc_token":
		return unless(op.IsCall() && len(operands) == 2 && isString(operands[0]) && c.isIntMD(operands[1]), "must hold a string and an integer, and be on a call")
	}
	return ""
}

// attachedList checks the kinds whose rules concern only the node.
func (c *bodyChecker) attachedList(a ir.Attachment, operands []ir.MD) string {
	m := c.m
	isStack := func(operands []ir.MD) bool { return len(operands) > 0 && all(operands, c.isIntMD) }
	switch a.Kind {
	case ir.AttachAnnotation:
		return unless(len(operands) > 0 && all(operands, func(md ir.MD) bool { return isString(md) || md.IsNode() && all(m.NodeOperands(md), isString) }),
			"must hold one or more strings, or lists of strings")
	case ir.AttachAccessGroup:
		isGroup := func(md ir.MD) bool { return m.IsDistinct(md) && len(m.NodeOperands(md)) == 0 }
		return unless(all(operands, isGroup), "must be an empty distinct node, or a list of them")
	case ir.AttachCallSite:
		return unless(isStack(operands), "must hold one or more integers")
	case ir.AttachMemProf:
		return unless(len(operands) > 0 && all(operands, func(md ir.MD) bool {
			block := m.NodeOperands(md)
			return len(block) >= 2 && isStack(m.NodeOperands(block[0])) && isString(block[1])
		}), "must hold one or more nodes, each with a call stack and a string")
	}
	return ""
}

func (c *bodyChecker) profile(i ir.Inst, op ir.Opcode, operands []ir.MD) string {
	m := c.m
	if len(operands) == 0 || !isString(operands[0]) {
		return "must start with a string"
	}
	switch name, rest := m.StringOf(operands[0]), operands[1:]; name {
	case "branch_weights":
		if len(rest) > 0 && m.StringOf(rest[0]) == "expected" {
			rest = rest[1:]
		}
		want := 0
		switch op {
		case ir.OpCall:
			want = 1
		case ir.OpSelect:
			want = 2
		case ir.OpInvoke:
			want = min(max(len(rest), 1), 2)
		case ir.OpBr, ir.OpSwitch, ir.OpIndirectBr, ir.OpCallBr:
			for range c.f.Successors(c.f.BlockOf(i)) {
				want++
			}
		default:
			return "cannot give branch weights to this instruction"
		}
		if len(rest) != want || !all(rest, c.isIntMD) {
			return c.say("needs %d branch weights, which are integers", want)
		}
	case "VP":
		return unless(len(rest) >= 2 && len(rest)%2 == 0 && c.isIntMD(rest[0]), "needs a kind, a total, and pairs of a value and a count")
	case "unknown":
	default:
		return c.say("has the kind %q, not branch_weights, VP or unknown", name)
	}
	return ""
}
