package cabi

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// A passing says how one argument is passed, or a result returned.
type passing struct {
	mode mode
	// parts are the IR values that hold the bytes of a coerced value, one after another.
	parts []ir.Type
}

func coercedTo(parts ...ir.Type) passing { return passing{mode: coerced, parts: parts} }

type mode uint8

const (
	direct    mode = iota // a scalar, as its own IR type
	coerced               // as parts, of which an empty struct has none
	byValue               // a byval argument, or an sret result
	byAddress             // the address of a copy that the caller makes
)

// classify says how a type is passed or returned. free is the registers that earlier arguments have left.
func (a *ABI) classify(t Type, isResult bool, free *target.Registers) passing {
	switch {
	case t.kind == kindVoid:
		return passing{mode: direct}
	case a.Size(t) == 0:
		return passing{mode: coerced}
	case a.arch == target.X86_64:
		return a.classifyX86(t, isResult, free)
	case !t.IsAggregate():
		return passing{mode: direct}
	case a.arch == target.AArch64:
		return a.classifyAArch64(t, isResult)
	}
	return a.classifyWasm(t)
}

// The classes of an eightbyte (System V psABI for x86-64, section 3.2.3). Where two fields meet, the greater class
// wins, except that x87 and sse give memory.
type class uint8

const (
	noClass class = iota
	sseUp
	sse
	x87Up
	x87
	integer
	memory
)

func (c class) merge(d class) class {
	low, high := min(c, d), max(c, d)
	if low != noClass && low != high && (high == x87 || high == x87Up) {
		return memory
	}
	return high
}

func (a *ABI) eightbytes(t Type) (classes [2]class) {
	if a.Size(t) > 16 {
		return [2]class{memory}
	}
	for _, l := range a.leaves(nil, t, 0) {
		low, high := integer, integer
		switch l.kind {
		case kindFloat, kindDouble, kindVector:
			low, high = sse, sseUp
		case kindLongDouble:
			low, high = x87, x87Up
		}
		if l.offset%a.Align(l.Type) != 0 {
			low = memory
		}
		if classes[l.offset/8] = classes[l.offset/8].merge(low); a.Size(l.Type) == 16 {
			classes[1] = classes[1].merge(high)
		}
	}
	return classes
}

func (a *ABI) classifyX86(t Type, isResult bool, free *target.Registers) passing {
	classes := a.eightbytes(t)
	switch {
	case t.kind == kindLongDouble:
		return passing{mode: direct}
	case isResult && t.kind == kindComplex && t.members[0].kind == kindLongDouble:
		return coercedTo(ir.X86FP80, ir.X86FP80)
	case isResult && classes == [2]class{x87, x87Up}:
		return coercedTo(ir.X86FP80)
	case classes == [2]class{sse, sseUp}:
		classes[1] = noClass
	}
	left, parts := *free, []ir.Type(nil)
	for _, c := range classes {
		switch c {
		case integer:
			left.Integer, parts = left.Integer-1, append(parts, ir.I64)
		case sse, sseUp:
			left.Float, parts = left.Float-1, append(parts, ir.Double)
		case x87, x87Up, memory:
			return passing{mode: byValue}
		}
	}
	if len(parts) == 1 && parts[0] == ir.Double && a.Size(t) == 16 {
		parts[0] = a.m.VectorType(2, ir.Double, false)
	}
	fits := isResult || left.Integer >= 0 && left.Float >= 0
	if fits && !isResult {
		*free = left
	}
	switch {
	case !t.IsAggregate() && len(parts) == 1:
		return passing{mode: direct}
	case fits:
		return coercedTo(parts...)
	}
	// LLVM would put one part in the last register, where C puts the whole on the stack.
	return passing{mode: byValue}
}

// classifyAArch64 follows the AAPCS64, section 6.8.2. LLVM keeps the elements of an array together, in registers or on the stack.
func (a *ABI) classifyAArch64(t Type, isResult bool) passing {
	size := a.Size(t)
	if member, ok := a.homogeneous(t); ok {
		return coercedTo(a.m.ArrayType(size/a.Size(member), a.IRType(member)))
	}
	switch {
	case size > 16 && isResult:
		return passing{mode: byValue}
	case size > 16:
		return passing{mode: byAddress}
	case size <= 8:
		return coercedTo(ir.I64)
	case a.Align(t) == 16:
		return coercedTo(a.m.IntType(128)) // which starts at an even register
	}
	return coercedTo(a.m.ArrayType(2, ir.I64))
}

// homogeneous returns the member of an aggregate that is up to four floating-point numbers or vectors of one type.
func (a *ABI) homogeneous(t Type) (member Type, ok bool) {
	const mostMembers = 4
	if a.Size(t) > mostMembers*vectorSize || a.hasZeroLengthArray(t) {
		return Void, false
	}
	all := a.leaves(nil, t, 0)
	member = all[0].Type
	isFloat := member.kind == kindFloat || member.kind == kindDouble || member.kind == kindLongDouble || member.kind == kindVector
	if !isFloat || a.Size(t) > mostMembers*a.Size(member) || slices.ContainsFunc(all, func(l leaf) bool { return l.kind != member.kind }) {
		return Void, false
	}
	// An empty member may still ask for alignment, and so leave padding.
	for at := uint64(0); at < a.Size(t); at += a.Size(member) {
		if !slices.ContainsFunc(all, func(l leaf) bool { return l.offset == at }) {
			return Void, false
		}
	}
	return member, true
}

// hasZeroLengthArray reports whether a type has an array of no elements, other than in an empty struct.
func (a *ABI) hasZeroLengthArray(t Type) bool {
	return t.kind == kindArray && t.count == 0 || a.Size(t) > 0 && slices.ContainsFunc(t.members, a.hasZeroLengthArray)
}

// classifyWasm follows WebAssembly's Basic C ABI: an aggregate goes through memory unless it holds just one scalar, with no padding.
func (a *ABI) classifyWasm(t Type) passing {
	if a.Size(t) <= vectorSize && t.kind != kindComplex {
		if all := a.leaves(nil, t, 0); len(all) == 1 && a.Size(all[0].Type) == a.Size(t) {
			return coercedTo(a.IRType(all[0].Type))
		}
	}
	return passing{mode: byValue}
}

// extension returns the attribute that widens a narrow integer to 32 bits, as the caller must on x86-64 and WebAssembly.
// AArch64 leaves the upper bits unspecified, even those of a Bool.
func (a *ABI) extension(t Type) ir.AttrSet {
	switch {
	case t.bits == 0 || t.bits >= 32 || a.arch == target.AArch64:
		return 0
	case a.isSigned(t):
		return a.m.AddFlagAttrs(0, ir.AttrSignExt)
	}
	return a.m.AddFlagAttrs(0, ir.AttrZeroExt)
}

func (a *ABI) isSigned(t Type) bool {
	return t.signed || t.kind == kindChar && a.arch != target.AArch64
}
