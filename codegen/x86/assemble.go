package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
)

// plainInstructions are those that inline assembly may have with no operand.
var plainInstructions = map[string]string{
	"nop": "\x90", "lock": "\xf0", "ret": "\xc3", "retq": "\xc3", "pause": "\xf3\x90", "rep": "\xf3", "cpuid": "\x0f\xa2", "xgetbv": "\x0f\x01\xd0", "syscall": "\x0f\x05",
	"rdtsc": "\x0f\x31", "rdtscp": "\x0f\x01\xf9", "rdpmc": "\x0f\x33",
	"lfence": "\x0f\xae\xe8", "mfence": "\x0f\xae\xf0", "sfence": "\x0f\xae\xf8",
	"ud2": "\x0f\x0b", "int3": "\xcc", "hlt": "\xf4", "cld": "\xfc", "endbr64": "\xf3\x0f\x1e\xfa", "vzeroupper": "\xc5\xf8\x77",
}

var legacyNames = []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}

func (*backEnd) AsmRegister(name string) reg {
	if n, err := strconv.Atoi(strings.TrimLeft(name, "xyzm")); err == nil && n < 16 && strings.Contains(name, "mm") && name[0] != 'm' {
		return xmm0 + reg(n)
	}
	if n, err := strconv.Atoi(strings.Trim(name, "rdwb")); err == nil && n >= 8 && n < 16 && name[0] == 'r' {
		return reg(n)
	}
	name = strings.TrimLeft(name, "re")
	if first, ok := strings.CutSuffix(name, "l"); ok {
		name = (first + "xx")[:2]
	}
	if n := slices.Index(legacyNames, name); n >= 0 {
		return reg(n)
	}
	return none
}

// A pattern is the encodings of an instruction on integers. Each is for words; that for bytes is one less, unless wordsOnly.
type pattern struct {
	load, store opcode // op reg, r/m and op r/m, reg
	single      opcode // op r/m
	immediate   opcode // op r/m, n
	extension   reg    // of those two
	wordsOnly   bool
}

var patterns = map[string]pattern{
	"mov": {load: 0x8b, store: 0x89, immediate: 0xc7}, "test": {load: 0x85, store: 0x85, immediate: 0xf7},
	"xchg": {load: 0x87, store: 0x87}, "xadd": {store: 0x0fc1}, "cmpxchg": {store: 0x0fb1},
	"inc": {single: 0xff}, "dec": {single: 0xff, extension: 1}, "not": {single: 0xf7, extension: not}, "neg": {single: 0xf7, extension: neg},
	"mul": {single: 0xf7, extension: mul}, "div": {single: 0xf7, extension: div}, "idiv": {single: 0xf7, extension: signedDivision},
	"imul": {load: 0x0faf, wordsOnly: true}, "bsf": {load: 0x0fbc, wordsOnly: true}, "bsr": {load: 0x0fbd, wordsOnly: true},
	"popcnt": {load: pf3 | 0x0fb8, wordsOnly: true}, "tzcnt": {load: pf3 | 0x0fbc, wordsOnly: true}, "lzcnt": {load: pf3 | 0x0fbd, wordsOnly: true},
}

var (
	aluNames       = []string{"add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"}
	shiftNames     = []string{"rol", "ror", "rcl", "rcr", "shl", "shr", "", "sar"}
	conditionNames = strings.Fields("o no b/c/nae ae/nb/nc e/z ne/nz be/na a/nbe s ns p/pe np/po l/nge ge/nl le/ng g/nle")
)

func patternOf(name string) (pattern, bool) {
	if n := slices.Index(aluNames, name); n >= 0 {
		return pattern{load: opcode(n)<<3 | 3, store: opcode(n)<<3 | 1, immediate: 0x81, extension: reg(n)}, true
	}
	if n := slices.Index(shiftNames, name); n >= 0 && name != "" {
		return pattern{immediate: 0xc1, extension: reg(n)}, true
	}
	if holds, ok := conditionIn(name, "cmov"); ok {
		return pattern{load: 0x0f40 | opcode(holds), wordsOnly: true}, true
	}
	p, ok := patterns[name]
	return p, ok || name == "bswap"
}

func conditionIn(mnemonic, prefix string) (condition, bool) {
	suffix, ok := strings.CutPrefix(mnemonic, prefix)
	n := slices.IndexFunc(conditionNames, func(names string) bool { return slices.Contains(strings.Split(names, "/"), suffix) })
	return condition(n), ok && n >= 0
}

// An argument is an operand of assembly: a register of some size, memory, or a number.
type argument struct {
	operand
	size     size // 0 but for a register
	n        int64
	isNumber bool
}

var modifierSizes = map[string]size{"b": 1, "w": 2, "k": 4, "e": 4, "q": 8, "r": 8}

func (b *backEnd) argument(o lower.AsmOperand, intel bool) (a argument, ok bool) {
	name := strings.TrimPrefix(o.Text, "%")
	switch {
	case o.Address != none:
		return argument{operand: at(o.Address, 0)}, o.Modifier == ""
	case o.Reg != none && o.Bound && o.Modifier != "":
		a.size = modifierSizes[o.Modifier]
	case o.Reg != none && o.Bound:
		a.size = size(max(1, o.Bits/8))
	case o.Reg != none:
		a.size = sizeOfName(name)
	default:
		digits, marked := strings.CutPrefix(o.Text, "$")
		n, err := strconv.ParseInt(digits, 0, 64)
		if err == nil {
			return argument{operand: direct(none), n: n, isNumber: true}, marked != (intel || o.Bound) && o.Modifier == ""
		}
		// What is left is 8(%rsp) and the like.
		digits, name, _ = strings.Cut(o.Text, "(%")
		name, ok = strings.CutSuffix(name, ")")
		n, err = strconv.ParseInt(strings.TrimSpace(digits), 0, 32)
		base := b.AsmRegister(name)
		return argument{operand: at(base, int32(n))}, ok && (err == nil || digits == "") && base < xmm0 && sizeOfName(name) == 8
	}
	a.operand = direct(o.Reg)
	return a, o.Reg < xmm0 && a.size != 0
}

func sizeOfName(register string) size {
	switch last := register[len(register)-1]; {
	case last == 'l' || last == 'b':
		return 1
	case last == 'w' || register[0] != 'r' && register[0] != 'e':
		return 2
	case last == 'd' || register[0] == 'e':
		return 4
	}
	return 8
}

// Assemble takes instructions with no operand, branches to labels, and the plain instructions on integers.
func (b *backEnd) Assemble(mnemonic string, operands []lower.AsmOperand, intel bool) bool {
	if code, ok := plainInstructions[mnemonic]; ok {
		if len(operands) == 1 && mnemonic == "rep" && operands[0].Text == "nop" {
			code, operands = plainInstructions["pause"], nil
		}
		b.Code = append(b.Code, code...)
		return len(operands) == 0
	}
	if len(operands) == 1 && operands[0].Label != 0 {
		holds, ok := conditionIn(mnemonic, "j")
		if ok {
			b.BranchAway(holds.branch(), operands[0].Label)
		} else {
			b.Jump(operands[0].Label)
			b.Bind(b.NewLabel())
		}
		return ok || mnemonic == "jmp"
	}
	args := make([]argument, len(operands))
	for n, o := range operands {
		var ok bool
		if args[n], ok = b.argument(o, intel); !ok {
			return false
		}
	}
	if !intel {
		slices.Reverse(args)
	}
	if mnemonic == "int" && len(args) == 1 && args[0].isNumber && args[0].n == 3 { // a breakpoint, as test frameworks spell it
		return b.Assemble("int3", nil, intel)
	}
	if len(args) == 0 || len(args) > 2 || args[0].isNumber {
		return false
	}
	if holds, ok := conditionIn(mnemonic, "set"); ok {
		b.op(0x0f90|opcode(holds), 1, 0, args[0].operand)
		return len(args) == 1 && args[0].size <= 1
	}
	s := args[0].size
	if s == 0 && len(args) == 2 {
		s = args[1].size
	}
	if _, ok := patternOf(mnemonic); !ok {
		last := len(mnemonic) - 1
		mnemonic, s = mnemonic[:last], map[byte]size{'b': 1, 'w': 2, 'l': 4, 'q': 8}[mnemonic[last]]
	}
	return s != 0 && (args[0].size == 0 || args[0].size == s) && b.assembleInteger(mnemonic, s, args[0], args[1:])
}

func (b *backEnd) assembleInteger(name string, s size, to argument, rest []argument) bool {
	p, ok := patternOf(name)
	if !ok || p.wordsOnly && s == 1 {
		return false
	}
	if len(rest) == 0 {
		if name == "bswap" {
			b.withRegister(0x0fc8, s, to.direct)
			return to.size >= 4
		}
		b.sized(p.single, s, p.extension, to.operand)
		return p.single != 0
	}
	switch from, shifts := rest[0], p.immediate == 0xc1; {
	case shifts && from.size == 1 && from.direct == rcx:
		b.sized(0xd3, s, p.extension, to.operand)
	case shifts && from.isNumber:
		b.opImm(0xc1-opcode(s&1), s, p.extension, to.operand, 1, from.n)
	case from.isNumber && p.immediate != 0 && (s < 8 || fits32(from.n)):
		b.opImm(p.immediate-opcode(s&1), s, p.extension, to.operand, int(min(s, 4)), from.n)
	case from.size == s && p.store != 0:
		b.sized(p.store, s, from.direct, to.operand)
	case !from.isNumber && (from.size == 0 || from.size == s) && to.size == s && p.load != 0:
		b.sized(p.load, s, to.direct, from.operand)
	default:
		return false
	}
	return true
}
