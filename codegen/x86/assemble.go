package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
)

// plainInstructions are those that inline assembly may have with no operand.
var plainInstructions = map[string]string{
	"nop": "\x90", "pause": "\xf3\x90", "rep": "\xf3", "cpuid": "\x0f\xa2", "xgetbv": "\x0f\x01\xd0", "syscall": "\x0f\x05",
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

// Assemble also takes mov and xchg between registers, which keep rbx safe around cpuid.
func (b *backEnd) Assemble(mnemonic string, operands []lower.AsmOperand, intel bool) bool {
	if code, ok := plainInstructions[mnemonic]; ok {
		if len(operands) == 1 && mnemonic == "rep" && operands[0].Text == "nop" {
			code, operands = plainInstructions["pause"], nil
		}
		b.Code = append(b.Code, code...)
		return len(operands) == 0
	}
	code, ok := map[string]opcode{"mov": loadWord, "xchg": 0x87}[strings.TrimRight(mnemonic, "lq")]
	if !ok || len(operands) != 2 || operands[0].Reg >= xmm0 || operands[1].Reg >= xmm0 || operands[0].Bits < 32 || operands[0].Bits != operands[1].Bits {
		return false
	}
	to, from := operands[1].Reg, operands[0].Reg
	if intel {
		to, from = from, to
	}
	b.op(code, size(operands[0].Bits/8), to, direct(from))
	return true
}
