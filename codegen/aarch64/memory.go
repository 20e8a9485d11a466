package aarch64

import (
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
	linker "github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/graph"
)

// An access is the bits of a load or a store that say what it moves, and which way.
type access opcode

const (
	vectorAccess access = 1 << 26
	loading      access = 1 << 22
	signedLoad   access = 2 << 22 // into 64 bits, or with loading, into 32
	prfm                = 3<<30 | signedLoad
	accessBits          = 3<<30 | vectorAccess | 3<<22

	postIndexed, preIndexed opcode = 1 << 10, 3 << 10
)

// pairIndexing has what changes in ldp or stp for no indexing, and for those two shifted down by 10.
var pairIndexing = [...]opcode{postIndexed >> 10: 3 << 23, preIndexed >> 10: 1 << 23}

// storeOf returns the store of some bytes of a class of register.
func storeOf(class schedule.Class, bytes int) access {
	log := access(bits.TrailingZeros(uint(bytes)))
	return log<<30 | log>>2<<23 | access(class)*vectorAccess
}

func loadOf(class schedule.Class, bytes int) access { return storeOf(class, bytes) | loading }

func (code access) log() int {
	if code&vectorAccess != 0 && code&signedLoad != 0 {
		return 4
	}
	return int(code >> 30)
}

func (code access) loads() bool {
	return code&loading != 0 || code&(vectorAccess|signedLoad) == signedLoad
}

func (code access) unscaled(base reg, offset int64) opcode {
	return (0x38000000 | opcode(code) | opcode(offset&0x1ff)<<12).with(none, base, none)
}

// at returns the instruction for an offset from a register, if there is one.
func (code access) at(base reg, offset int64) (opcode, bool) {
	if scaled := offset >> code.log(); scaled<<code.log() == offset && scaled >= 0 && scaled < 1<<12 {
		return (0x39000000 | opcode(code) | opcode(scaled)<<10).with(none, base, none), true
	}
	if offset < -256 || offset >= 256 {
		return 0, false
	}
	return code.unscaled(base, offset), true
}

// pair returns ldp or stp.
func (code access) pair(first, second, base reg, offset int64) opcode {
	size := opcode(code.log() - 2)
	if code&vectorAccess == 0 {
		size = 2*size | opcode(code&signedLoad)>>23
	}
	word := 0x29000000 | size<<30 | opcode(code&vectorAccess) | opcode(offset>>code.log()&0x7f)<<15 | opcode(second.Number())<<10
	if code.loads() {
		word |= opcode(loading)
	}
	return word.with(first, base, none)
}

// A place is where an access goes: a register, plus an offset, an index, or the offset of a symbol in its page.
type place struct {
	base, index reg
	extension   extension
	scaled      bool
	volatile    bool
	symbol      ir.Value
	offset      int64
}

func at(base reg, offset int64) place { return place{base: base, index: none, offset: offset} }

// link returns x30 as a temporary, which the prologue must then save.
func (e *emitter) link() reg {
	e.MakesCall = true
	return lr
}

// access writes a load or a store, at any offset.
func (e *emitter) access(code access, r reg, p place) {
	word, fits := code.at(p.base, p.offset)
	switch {
	case p.symbol != 0:
		word, _ = code.at(p.base, 0)
		e.relocated(word|opcode(r.Number()), accessLow12[code.log()], asm.Target{Value: p.symbol}, p.offset)
		return
	case p.index != none:
		if word = (0x38200800 | opcode(code) | opcode(p.extension)<<13).with(none, p.base, p.index); p.scaled {
			word |= 1 << 12
		}
	case !fits:
		temp := r
		if !code.loads() || code == prfm || r.Class() == schedule.Vector || r == p.base {
			temp = e.link()
		}
		e.access(code, r, e.within(code, p, temp))
		return
	case !p.volatile && e.pair(code, r, p.base, p.offset):
		return
	}
	if word |= opcode(r.Number()); code.loads() {
		e.write(word, loads, r.Set(), p.base.Set()|p.index.Set())
	} else {
		e.write(word, stores, 0, r.Set()|p.base.Set()|p.index.Set())
	}
	if p.volatile {
		e.seal()
	}
}

// within puts in a temporary what an access cannot hold of an offset.
func (e *emitter) within(code access, p place, temp reg) place {
	low := p.offset & 0xfff
	if _, ok := code.at(temp, low); !ok || p.offset < 0 && p.offset > -1<<12 {
		low = 0
	}
	if high, ok := addend(p.offset - low); ok {
		e.arithmetic(add|wide, temp, p.base, high)
		p.base, p.offset = temp, low
	} else {
		e.Integer(temp, p.offset)
		p.index, p.extension, p.offset = temp, uxtx, 0
	}
	return p
}

func (e *emitter) Reload(to reg, offset int32, bytes uint8) {
	e.access(loadOf(to.Class(), int(bytes)), to, at(e.Base, int64(offset)))
}

func (e *emitter) Spill(offset int32, from reg, bytes uint8) {
	e.access(storeOf(from.Class(), int(bytes)), from, at(e.Base, int64(offset)))
}

func (e *emitter) relocated(code opcode, kind graph.EdgeKind, target asm.Target, addend int64) {
	e.Relocate(kind, target, addend)
	e.Word(uint32(code))
}

// loadSlot loads the word of the GOT that two relocations name.
func (e *emitter) loadSlot(to reg, page, low graph.EdgeKind, symbol ir.Value) {
	load, _ := loadOf(schedule.General, 8).at(to, 0)
	e.relocated(adrp.with(to, none, none), page, asm.Target{Value: symbol}, 0)
	e.relocated(load.with(to, none, none), low, asm.Target{Value: symbol}, 0)
}

func (e *emitter) loadNear(to reg, target asm.Target, offset int64) {
	e.relocated(adrp.with(to, none, none), linker.Page21, target, offset)
	e.relocated((add|wide^addImmediate).with(to, to, none), linker.AddLow12, target, offset)
}

// isNear reports whether relocations can give the address of a symbol plus an offset.
func (e *emitter) isNear(symbol ir.Value, offset int64) bool {
	return offset > -1<<30 && offset < 1<<30 && e.IsNear(symbol)
}

// loadSymbol sets a register to the address of a symbol, and returns what it has not added of an offset.
func (e *emitter) loadSymbol(to reg, symbol ir.Value, offset int64) (rest int64) {
	switch {
	case e.isNear(symbol, offset):
		e.loadNear(to, asm.Target{Value: symbol}, offset)
		return 0
	case e.IsNear(symbol):
		e.loadNear(to, asm.Target{Value: symbol}, 0)
	default:
		e.loadSlot(to, slotPage, slotLow12, symbol)
	}
	return offset
}

// isAligned reports whether a symbol plus an offset is sure to be a multiple of some bytes.
func (e *emitter) isAligned(symbol ir.Value, offset, bytes int64) bool {
	g := e.M.GlobalOf(symbol)
	return bytes == 1 || g != nil && g.Kind() == ir.GlobalVariable && (int64(g.Align.Bytes())|offset)&(bytes-1) == 0 && g.Align != 0
}

// start returns a register with the start of an address, and what remains to be added of its constant offset.
func (e *emitter) start(a *lower.Address) (base reg, offset int64) {
	switch {
	case a.InFrame:
		return e.Base, a.Bytes
	case a.Base != 0:
		return e.Use(a.Base), a.Bytes
	}
	if a.Symbol == 0 {
		return e.useNumber(a.Bytes), 0
	}
	if base = e.Invariant(a.Symbol); base != none {
		return base, a.Bytes
	}
	base = e.Temp(schedule.General)
	return base, e.loadSymbol(base, a.Symbol, a.Bytes)
}

// An index is a register that is extended and then multiplied.
type index struct {
	reg       reg
	extension extension
	scale     int64
}

// indexOf fetches the index of an address, and takes in a deferred shift and a deferred extension from 32 bits.
func (e *emitter) indexOf(a *lower.Address) index {
	v, x := a.Index, index{extension: uxtx, scale: a.Scale}
	if inner, n, ok := e.byConstant(v, ir.OpShl); ok && n < 16 && a.Scale < 1<<32 {
		v, x.scale = inner, a.Scale<<n
	} else if inner, n, ok := e.byConstant(v, ir.OpMul); ok && n != 0 && n < 1<<16 && a.Scale < 1<<32 {
		v, x.scale = inner, a.Scale*int64(n)
	}
	if inner, how, ok := e.extensionIn(v); ok && how&3 == uxtw && x.scale < 1<<31 {
		v, x.extension = inner, how
	}
	x.reg = e.Use(v)
	return x
}

// A sum is an instruction without its destination.
type sum struct {
	code        opcode
	left, right reg
	addend      reg // or none
}

func (e *emitter) writeSum(to reg, s sum) { e.op4(s.code, to, s.left, s.right, s.addend) }

// addIndex prepares the addition of an index to a register, which may be sp.
func (e *emitter) addIndex(base reg, x index) sum {
	log, power := bits.TrailingZeros64(uint64(x.scale)), x.scale&(x.scale-1) == 0
	if power && log <= 4 && (base == sp || x.extension != uxtx) {
		return sum{add | wide ^ x.extension.of(x.reg, log).form, base, x.reg, none}
	}
	if base == sp {
		base = e.Temp(schedule.General)
		e.Move(base, sp)
	}
	if power && x.extension == uxtx {
		return sum{add | wide ^ shifted(x.reg, lsl, log).form, base, x.reg, none}
	}
	return sum{multiplication(x.extension), x.reg, e.useNumber(x.scale), base}
}

// offsetBy returns a register with the sum of another and a number.
func (e *emitter) offsetBy(base reg, n int64) reg {
	if n == 0 {
		return base
	}
	t := e.Temp(schedule.General)
	e.addNumber(wide, t, base, n, t)
	return t
}

// placeOf returns the place that a pointer names, in a form that fits an access.
func (e *emitter) placeOf(pointer ir.Value, code access) place {
	a, size := e.AddressOf(pointer), int64(1)<<code.log()
	if a.Symbol != 0 && a.Index == 0 && e.Invariant(a.Symbol) == none && e.isNear(a.Symbol, a.Bytes) && e.isAligned(a.Symbol, a.Bytes, size) {
		p := at(e.Temp(schedule.General), a.Bytes)
		p.symbol = a.Symbol
		e.relocated(adrp.with(p.base, none, none), linker.Page21, asm.Target{Value: a.Symbol}, a.Bytes)
		return p
	}
	p := at(e.start(&a))
	if a.Index != 0 {
		x := e.indexOf(&a)
		if x.scale == 1 || x.scale == size {
			return place{base: e.offsetBy(p.base, p.offset), index: x.reg, extension: x.extension, scaled: x.scale != 1}
		}
		sum := e.addIndex(p.base, x)
		p.base = e.Temp(schedule.General)
		e.writeSum(p.base, sum)
	}
	if _, fits := code.at(p.base, p.offset); !fits {
		return e.within(code, p, e.Temp(schedule.General))
	}
	return p
}

func (e *emitter) computeAddress(i ir.Inst) {
	a := e.AddressFor(i)
	base, offset := e.start(&a)
	if a.Index == 0 {
		e.addConstant(i, wide, base, offset)
		return
	}
	if !isSplit(offset) {
		base, offset = e.offsetBy(base, offset), 0
	}
	sum := e.addIndex(base, e.indexOf(&a))
	r := e.Result(i)
	if e.writeSum(r, sum); offset != 0 {
		e.addNumber(wide, r, r, offset, none)
	}
}

// addConstant makes an instruction's result the sum of a register and a number.
func (e *emitter) addConstant(i ir.Inst, size opcode, from reg, n int64) {
	temp := none
	if !isSplit(n) {
		temp = e.Temp(schedule.General)
	}
	if r := e.Result(i); r != from || size != wide || n != 0 && !e.advance(r, n) {
		e.addNumber(size, r, from, n, temp)
	}
}

func (e *emitter) bytesOf(t ir.Type) int { return (e.Bits(t) + 7) / 8 }

func (e *emitter) loadValue(i ir.Inst, in *ir.Info, pointer ir.Value) {
	code := loadOf(e.ClassOf(in.Type), e.bytesOf(in.Type))
	if in.Ordering > ir.Monotonic {
		from := e.Use(pointer)
		e.ordered(ldar, in.Type, e.Result(i), from, none)
		return
	}
	p := e.placeOf(pointer, code)
	p.volatile = in.Flags&ir.Volatile != 0 || in.Ordering != ir.NotAtomic
	e.access(code, e.Result(i), p)
}

// loadAs makes the result of an instruction by another kind of load than the one that it has deferred.
func (e *emitter) loadAs(i ir.Inst, code access, load ir.Inst) {
	p := e.placeOf(e.F.Operand(load, 0), code)
	e.access(code, e.Result(i), p)
}

// signedLoadOf returns the load that extends an integer's sign to a size.
func (e *emitter) signedLoadOf(t ir.Type, size opcode) access {
	code := storeOf(schedule.General, e.bytesOf(t)) | signedLoad
	if size != wide {
		code |= loading
	}
	return code
}

func (e *emitter) storeValue(in *ir.Info, v, pointer ir.Value) {
	t, from := e.F.TypeOf(v), zr
	switch lane := e.deferred(v, ir.OpExtractElement); {
	case lane != 0 && e.M.IsZero(e.F.Operand(lane, 1)) && in.Ordering == ir.NotAtomic:
		from = e.Use(e.F.Operand(lane, 0))
	case e.M.IsZero(v) && e.Bits(t) <= 64:
	case t == ir.I1:
		from = e.Extended(v, 8, false)
	default:
		from = e.Use(v)
	}
	if in.Ordering > ir.Monotonic {
		e.ordered(stlr, t, from, e.Use(pointer), none)
		return
	}
	code := storeOf(from.Class(), e.bytesOf(t))
	p := e.placeOf(pointer, code)
	p.volatile = in.Flags&ir.Volatile != 0 || in.Ordering != ir.NotAtomic
	e.access(code, from, p)
}
