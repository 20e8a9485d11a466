package x86

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// vectors writes what the SSE unit does: floating point, and vectors of integers.
type vectors struct{ *emitter }

const (
	pshufd  = p66 | 0x0f70
	pand    = p66 | 0x0fdb
	por     = p66 | 0x0feb
	pxor    = p66 | 0x0fef
	pmuludq = p66 | 0x0ff4
	paddq   = p66 | 0x0fd4
	// The shifts by an immediate, of 16-bit lanes; the next two opcodes are for 32 and 64 bits.
	shiftLanes = p66 | 0x0f71
	// Their extensions.
	lanesRight, bytesRight, lanesSigned, lanesLeft, bytesLeft reg = 2, 3, 4, 6, 7
)

// byLane has an opcode, after 66 0f, for lanes of 8, 16, 32 and 64 bits. Those from 0x3800 on need SSE4.
type byLane [4]uint16

var integerVectorOps = [ir.NumOpcodes]byLane{
	ir.OpAdd: {0xfc, 0xfd, 0xfe, 0xd4}, ir.OpSub: {0xf8, 0xf9, 0xfa, 0xfb}, ir.OpMul: {0, 0xd5, 0x3840, 0},
	ir.OpAnd: {0xdb, 0xdb, 0xdb, 0xdb}, ir.OpOr: {0xeb, 0xeb, 0xeb, 0xeb}, ir.OpXor: {0xef, 0xef, 0xef, 0xef},
}

var (
	compareEqual   = byLane{0x74, 0x75, 0x76, 0x3829}
	compareGreater = byLane{0x64, 0x65, 0x66, 0x3837}
)

// pick returns the opcode for a vector type, or 0.
func (row byLane) pick(m *ir.Module, features target.Features, t ir.Type) opcode {
	switch code := opcode(row[laneLog(m, t)]); {
	case code == 0 || code > 0xff && !features.Has(target.SSE42):
		return 0
	case code > 0xff:
		return p66 | 0x0f0000 | code
	default:
		return p66 | 0x0f00 | code
	}
}

// laneLog returns the logarithm of the bytes in a lane.
func laneLog(m *ir.Module, t ir.Type) int { return 4 - bits.TrailingZeros64(m.Len(t)) }

var floatOps = [ir.NumOpcodes]opcode{ir.OpFAdd: 0x0f58, ir.OpFMul: 0x0f59, ir.OpFSub: 0x0f5c, ir.OpFDiv: 0x0f5e}

// floatPrefix returns what makes an instruction on four floats one on another type.
func floatPrefix(m *ir.Module, t ir.Type) opcode {
	switch {
	case t == ir.Float:
		return pf3
	case t == ir.Double:
		return pf2
	case m.Elem(t) == ir.Double:
		return p66
	}
	return 0
}

func hasVectorOperation(m *ir.Module, features target.Features, o legalize.Operation) bool {
	log := laneLog(m, o.From)
	switch o.Op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFNeg, ir.OpFCmp:
		return true
	case ir.OpMul:
		return log > 0
	case ir.OpShl, ir.OpLShr:
		return o.Constant
	case ir.OpAShr:
		return o.Constant && log < 3
	case ir.OpICmp:
		return log < 3 || o.Pred <= ir.NE || features.Has(target.SSE42)
	case ir.OpSIToFP, ir.OpFPToSI:
		return log == 2 && laneLog(m, o.Type) == 2
	}
	return false
}

// everyLane returns memory that has the low bits of a number in each lane of some bits.
func (g vectors) everyLane(width int, n uint64) operand {
	mask := uint64(math.MaxUint64) >> (64 - width)
	word := n & mask * (math.MaxUint64 / mask)
	return g.constant(word, word)
}

func (g vectors) laneBits(t ir.Type) int { return g.M.Bits(g.M.Scalar(t)) }

// binary writes "op x, y".
func (g vectors) binary(i ir.Inst, code opcode, x, y ir.Value) {
	right := g.source(y, size(g.Width(y)/8))
	g.sse(code, g.Reuse(i, x), right)
}

func (g vectors) compute(i ir.Inst, in *ir.Info, operands []ir.Value) {
	x, y, t := operands[0], operands[len(operands)-1], in.Type
	if in.Op == ir.OpFAdd || in.Op == ir.OpFMul || in.Op == ir.OpAdd || in.Op == ir.OpMul || in.Op >= ir.OpAnd && in.Op <= ir.OpXor {
		x, y = g.ordered(i, x, y)
	}
	switch in.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
		g.binary(i, floatPrefix(g.M, t)|floatOps[in.Op], x, y)
	case ir.OpFNeg:
		g.sse(xorps, g.Reuse(i, x), g.everyLane(g.laneBits(t), 1<<(g.laneBits(t)-1)))
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		n, _ := legalize.Splat(g.M, y)
		g.shift(g.Reuse(i, x), in.Op, laneLog(g.M, t), int(n)&(g.laneBits(t)-1))
	case ir.OpExtractElement:
		lane, _ := g.Int(y)
		g.extract(i, x, int(lane))
	case ir.OpInsertElement:
		lane, _ := g.Int(y)
		g.insert(i, x, operands[1], int(lane))
	case ir.OpShuffleVector:
		shuffle(g, i, x, operands[1], y)
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		if code := integerVectorOps[in.Op].pick(g.M, g.Features, t); code != 0 {
			g.binary(i, code, x, y)
		} else {
			g.multiply(i, laneLog(g.M, t), x, y)
		}
	default:
		g.convert(i, in, x)
	}
}

func (g vectors) convert(i ir.Inst, in *ir.Info, x ir.Value) {
	from, to := g.F.TypeOf(x), in.Type
	switch {
	case g.IsMask(from) && in.Op == ir.OpBitCast:
		g.signBits(i, laneLog(g.M, from), x)
	case in.Op == ir.OpBitCast && g.ClassOf(from) == schedule.General && g.ClassOf(to) == schedule.Vector:
		source := g.source(x, exact(from))
		g.op(movdIn, exact(from), g.Result(i), source)
	case in.Op == ir.OpBitCast && g.ClassOf(from) == schedule.Vector && g.ClassOf(to) == schedule.General:
		source := g.Use(x)
		g.op(movdOut, exact(to), source, direct(g.Result(i)))
	case in.Op == ir.OpBitCast || in.Op == ir.OpSExt:
		g.Reuse(i, x)
	case g.IsVector(from):
		code, source := opcode(0x0f5b), g.source(x, 16)
		if in.Op == ir.OpFPToSI {
			code |= pf3
		}
		g.sse(code, g.Result(i), source)
	case in.Op == ir.OpSIToFP:
		// The instruction keeps the rest of its destination, and so would wait for whatever wrote that.
		source, r := g.source(x, exact(from)), g.Fresh(i)
		g.sse(xorps, r, direct(r))
		g.op(floatPrefix(g.M, to)|0x0f2a, exact(from), r, source)
	case in.Op == ir.OpFPToSI:
		source := g.source(x, size(g.Size(from)))
		g.op(floatPrefix(g.M, from)|0x0f2c, exact(to), g.Result(i), source)
	default:
		r := g.Reuse(i, x)
		g.sse(floatPrefix(g.M, from)|0x0f5a, r, direct(r))
	}
}

func (g vectors) signBits(i ir.Inst, log int, x ir.Value) {
	source := g.Use(x)
	if log == 1 {
		g.Move(xmm15, source)
		g.sse(p66|0x0f63, xmm15, g.constant(0, 0)) // packsswb
		source = xmm15
	}
	g.sse([...]opcode{p66 | 0x0fd7, p66 | 0x0fd7, 0x0f50, p66 | 0x0f50}[log], g.Result(i), direct(source))
}

func (g vectors) shiftBy(r, how reg, log, n int) {
	g.sseImm(shiftLanes+opcode(log-1), how, direct(r), n)
}

// shift shifts each lane. Bytes are shifted in pairs, and then rid of the bits of their neighbours.
func (g vectors) shift(r reg, op ir.Opcode, log, n int) {
	how, kept := lanesRight, uint64(0xff)>>n
	if op == ir.OpShl {
		how, kept = lanesLeft, 0xff<<n
	} else if op == ir.OpAShr && log > 0 {
		how = lanesSigned
	}
	if g.shiftBy(r, how, max(1, log), n); log > 0 {
		return
	}
	if g.sse(pand, r, g.everyLane(8, kept)); op == ir.OpAShr {
		g.sse(pxor, r, g.everyLane(8, 0x80>>n))
		g.sse(p66|0x0ff8, r, g.everyLane(8, 0x80>>n))
	}
}

// multiply does lanes of 32 or 64 bits with pmuludq, which multiplies the low halves of two 64-bit lanes.
func (g vectors) multiply(i ir.Inst, log int, x, y ir.Value) {
	right, t, r := g.Use(y), g.Copy(x), g.Fresh(i)
	g.sseImm(pshufd, r, direct(t), 0xf5)
	g.sseImm(pshufd, xmm15, direct(right), 0xf5)
	if log == 2 {
		g.sse(pmuludq, xmm15, direct(r))
		g.sse(pmuludq, t, direct(right))
		g.sseImm(pshufd, r, direct(t), 0x08)
		g.sseImm(pshufd, xmm15, direct(xmm15), 0x08)
		g.sse(p66|0x0f62, r, direct(xmm15)) // punpckldq
		return
	}
	g.sse(pmuludq, r, direct(right))
	g.sse(pmuludq, xmm15, direct(t))
	g.sse(paddq, r, direct(xmm15))
	g.shiftBy(r, lanesLeft, 3, 32)
	g.sse(pmuludq, t, direct(right))
	g.sse(paddq, r, direct(t))
}

// floatComparisons gives the immediate of cmpps for the predicates that it has.
var floatComparisons = map[ir.Predicate]int{
	ir.FloatOEQ: 0, ir.FloatOLT: 1, ir.FloatOLE: 2, ir.FloatUNO: 3, ir.FloatUNE: 4, ir.FloatUGE: 5, ir.FloatUGT: 6, ir.FloatORD: 7,
}

func (g vectors) invert(r reg) {
	g.sse(pcmpeqd, xmm15, direct(xmm15))
	g.sse(pxor, r, direct(xmm15))
}

func (g vectors) compare(i ir.Inst, in *ir.Info, x, y ir.Value) {
	pred, t := in.Pred, g.F.TypeOf(x)
	if pred < ir.EQ {
		g.compareFloats(i, pred, x, y)
		return
	}
	inverted := pred == ir.NE || pred == ir.UGE || pred == ir.ULE || pred == ir.SGE || pred == ir.SLE
	if inverted {
		pred = fold.Inverse(pred)
	}
	if pred == ir.ULT || pred == ir.SLT {
		x, y = y, x
	}
	right := g.source(y, 16)
	r := g.Reuse(i, x)
	if pred == ir.ULT || pred == ir.UGT {
		sign := g.everyLane(g.laneBits(t), 1<<(g.laneBits(t)-1))
		g.sse(movaps, xmm15, right)
		g.sse(pxor, xmm15, sign)
		g.sse(pxor, r, sign)
		right = direct(xmm15)
	}
	if pred != ir.EQ {
		g.sse(compareGreater.pick(g.M, g.Features, t), r, right)
	} else if code := compareEqual.pick(g.M, g.Features, t); code != 0 {
		g.sse(code, r, right)
	} else {
		g.sse(pcmpeqd, r, right)
		g.sseImm(pshufd, xmm15, direct(r), 0xb1)
		g.sse(pand, r, direct(xmm15))
	}
	if inverted {
		g.invert(r)
	}
}

func (g vectors) compareFloats(i ir.Inst, pred ir.Predicate, x, y ir.Value) {
	code := floatPrefix(g.M, g.F.TypeOf(x)) | 0x0fc2
	if _, ok := floatComparisons[pred]; !ok {
		pred, x, y = fold.Swapped(pred), y, x
	}
	if n, ok := floatComparisons[pred]; ok {
		right := g.source(y, 16)
		g.sseImm(code, g.Reuse(i, x), right, n)
		return
	}
	right, left, r := g.Use(y), g.Use(x), g.Fresh(i)
	if g.sse(xorps, r, direct(r)); pred == ir.FloatONE || pred == ir.FloatUEQ {
		g.Move(r, left)
		g.Move(xmm15, right)
		g.sseImm(code, r, direct(right), floatComparisons[ir.FloatOLT])
		g.sseImm(code, xmm15, direct(left), floatComparisons[ir.FloatOLT])
		g.sse(orps, r, direct(xmm15))
	}
	if pred == ir.FloatUEQ || pred == ir.FloatTrue {
		g.invert(r)
	}
}

// blend writes a select with a condition for each lane.
func (g vectors) blend(i ir.Inst, mask, x, y ir.Value) {
	then, otherwise := g.source(x, 16), g.source(y, 16)
	r := g.Reuse(i, mask)
	g.Move(xmm15, r)
	g.sse(andnps, xmm15, otherwise)
	g.sse(andps, r, then)
	g.sse(orps, r, direct(xmm15))
}

func (g vectors) extract(i ir.Inst, vector ir.Value, lane int) {
	t := g.F.TypeOf(vector)
	log, source := laneLog(g.M, t), g.Use(vector)
	r := g.Result(i)
	switch dword := lane << log / 4; {
	case r.Class() == schedule.Vector:
		g.sseImm(pshufd, r, direct(source), dword|(dword+1)&3<<2)
	case log < 2:
		if g.sseImm(pextrw, r, direct(source), lane<<log/2); log == 0 && lane&1 != 0 {
			g.shiftImm(shr, 4, r, 8)
		}
	default:
		if lane != 0 {
			g.sseImm(pshufd, xmm15, direct(source), dword|(dword+1)&3<<2)
			source = xmm15
		}
		g.op(movdOut, size(1<<log), source, direct(r))
	}
}

func (g vectors) insert(i ir.Inst, vector, element ir.Value, lane int) {
	of := g.F.TypeOf(element)
	log, integer := laneLog(g.M, g.F.TypeOf(vector)), !of.IsFloat()
	if g.M.IsUndefined(vector) && lane == 0 {
		if !integer {
			g.Reuse(i, element)
			return
		}
		source := g.source(element, whole(of))
		g.op(movdIn, whole(of), g.Result(i), source)
		return
	}
	if log == 1 || integer && g.Features.Has(target.SSE41) {
		source := g.source(element, exact(of))
		g.opImm([...]opcode{p66 | 0x0f3a20, pinsrw, p66 | 0x0f3a22, p66 | 0x0f3a22}[log], whole(of), g.Reuse(i, vector), source, 1, int64(lane))
		return
	}
	switch {
	case log == 0:
		g.op(movdIn, 4, xmm15, direct(g.Extended(element, 32, false)))
	case integer:
		g.op(movdIn, exact(of), xmm15, g.source(element, exact(of)))
	default:
		g.Move(xmm15, g.Use(element))
	}
	r := g.Reuse(i, vector)
	switch swap := [...]int{0, 0xe1, 0xc6, 0x27}[lane&3]; {
	case log == 0:
		kept := [2]uint64{math.MaxUint64, math.MaxUint64}
		kept[lane/8] &^= 0xff << (lane % 8 * 8)
		g.shiftBy(xmm15, bytesLeft, 3, lane)
		g.sse(pand, r, g.constant(kept[0], kept[1]))
		g.sse(por, r, direct(xmm15))
	case lane == 0:
		g.sse(vectorMove(1<<log), r, direct(xmm15))
	case log == 3:
		g.sse(0x0f16, r, direct(xmm15)) // movlhps
	default:
		// Only the first lane can be replaced, so this one changes places with it and back.
		g.sseImm(pshufd, r, direct(r), swap)
		g.sse(vectorMove(4), r, direct(xmm15))
		g.sseImm(pshufd, r, direct(r), swap)
	}
}
