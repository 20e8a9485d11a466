package scalar

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

// A body is the function that a pass is working on, with the questions that every pass asks about it.
type body struct {
	u *pass.Unit
	f *ir.Function
	m *ir.Module

	sizes []typeSize // by type
	// nested says that the pass runs as a part of another, and leaves the remarks to that.
	nested bool
}

const (
	unknownSize = analysis.UnknownSize
	// maxOffset keeps sums of offsets and sizes from wrapping, on 32-bit targets too.
	maxOffset = 1 << 29
)

func (b *body) open(u *pass.Unit) { b.u, b.f, b.m = u, u.Function, u.Function.Module }

// reachableCFG returns the control-flow graph, after removing unreachable blocks, in which an instruction may use itself.
func (b *body) reachableCFG() *analysis.CFG {
	cfg, blocks := b.u.Analyses().CFG(), 0
	for range b.f.Blocks() {
		blocks++
	}
	if blocks > len(cfg.ReversePostorder()) && transform.RemoveUnreachableBlocks(b.f) {
		b.u.Changed()
	}
	return b.u.Analyses().CFG()
}

// count records changes, as a statistic and a remark. A pass that changed control flow must also say that.
func (b *body) count(what string, n int) {
	if n > 0 {
		b.u.Count(what, n)
		if b.u.ChangedInsts(); !b.nested && b.u.Wants(pass.Passed) {
			b.u.Remark(pass.Passed, 0, "%s: %d", what, n)
		}
	}
}

// op returns the opcode of the instruction that a value is, or OpNone.
func (b *body) op(v ir.Value) ir.Opcode { return b.f.Op(v.Inst()) }

// operand returns an operand of the instruction that a value is.
func (b *body) operand(v ir.Value, n int) ir.Value { return b.f.Operand(v.Inst(), n) }

// onlyUser returns the instruction that holds the only use of a value, or 0.
func (b *body) onlyUser(v ir.Value) (user ir.Inst) {
	for use := range b.f.Uses(v) {
		if user != 0 {
			return 0
		}
		user = use.User
	}
	return user
}

// isSimple reports whether a load or a store is neither volatile nor atomic.
func isSimple(info *ir.Info) bool {
	return info.Flags&ir.Volatile == 0 && info.Ordering == ir.NotAtomic
}

// pointerOf returns the address that a load or a store accesses.
func (b *body) pointerOf(access ir.Inst) ir.Value {
	operands := b.f.Operands(access)
	return operands[len(operands)-1]
}

// valueOf returns what a load reads or a store writes.
func (b *body) valueOf(access ir.Inst) ir.Value {
	if b.f.Op(access) == ir.OpStore {
		return b.f.Operand(access, 0)
	}
	return access.Value()
}

func (b *body) isCoroutine() bool { return b.f.HasAttr(ir.AttrPresplitCoroutine) }

// callsSetjmp reports whether control may come back into the function along no edge of its graph.
func (b *body) callsSetjmp() bool { return b.u.Analyses().CallsSetjmp() }

// firstReal returns the first instruction from i on that is no debug record and no lifetime marker.
func (b *body) firstReal(i ir.Inst) ir.Inst {
	for b.f.Op(i).IsDebug() || b.f.Op(i) == ir.OpCall && b.f.CalledIntrinsic(i).IsLifetimeMarker() {
		i = b.f.Next(i)
	}
	return i
}

// isSmall reports whether a block can be copied, and has no more than some instructions that cost anything.
func (b *body) isSmall(block ir.Block, most int) bool {
	f, phis := b.f, 0
	for i := range f.Insts(block) {
		switch op := f.Op(i); {
		case op.IsDebug():
		case op == ir.OpPhi:
			phis++
		case op == ir.OpCall && f.CalledIntrinsic(i).IsLifetimeMarker():
			phis++
		case most < 0 || !transform.CanDuplicate(f, i):
			return false
		default:
			most--
		}
		if phis > maxThreadedPhis {
			return false
		}
	}
	return !f.HasAddress(block)
}

// isPlainAlloca reports whether an instruction is a static alloca that is neither inalloca nor swifterror.
func (b *body) isPlainAlloca(i ir.Inst) bool {
	info := b.f.Info(i)
	return info.Op == ir.OpAlloca && info.Flags == 0 && b.f.BlockOf(i) == b.f.Entry()
}
