package aarch64

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
)

// plainInstructions are those that inline assembly may have with no operand.
var plainInstructions = map[string]opcode{
	"nop": hint, "yield": hint | 1<<5, "wfe": hint | 2<<5, "wfi": hint | 3<<5, "sev": hint | 4<<5, "sevl": hint | 5<<5, "csdb": hint | 20<<5,
	"isb": isb | 15<<8, "clrex": 0xd5033f5f,
}

// numberedInstructions are those whose only operand is a number below a limit, or for a barrier, the name of one.
var numberedInstructions = map[string]struct {
	code     opcode
	position int
	limit    uint64
}{
	"svc": {svc, 5, 1 << 16}, "brk": {brk, 5, 1 << 16}, "hlt": {0xd4400000, 5, 1 << 16}, "udf": {0, 0, 1 << 16}, "hint": {hint, 5, 128},
	"dmb": {dmb, 8, 16}, "dsb": {dsb, 8, 16}, "isb": {isb, 8, 16},
}

var barriers = map[string]uint64{
	"oshld": 1, "oshst": 2, "osh": 3, "nshld": 5, "nshst": 6, "nsh": 7, "ishld": 9, "ishst": 10, "ish": 11, "ld": 13, "st": 14, "sy": 15,
}

// systemRegister returns the fields that name one whose op0 is 3.
func systemRegister(op1, n, m, op2 opcode) opcode { return 1<<19 | op1<<16 | n<<12 | m<<8 | op2<<5 }

var systemRegisters = map[string]opcode{
	"cntfrq_el0": systemRegister(3, 14, 0, 0), "cntpct_el0": systemRegister(3, 14, 0, 1), "cntvct_el0": systemRegister(3, 14, 0, 2),
	"pmccntr_el0": systemRegister(3, 9, 13, 0), "tpidr_el0": systemRegister(3, 13, 0, 2), "tpidrro_el0": systemRegister(3, 13, 0, 3),
	"fpcr": systemRegister(3, 4, 4, 0), "fpsr": systemRegister(3, 4, 4, 1),
	"ctr_el0": systemRegister(3, 0, 0, 1), "dczid_el0": systemRegister(3, 0, 0, 7), "midr_el1": systemRegister(0, 0, 0, 0),
}

// AsmRegister knows neither the stack pointer nor the registers that are never allocated.
func (*backEnd) AsmRegister(name string) reg {
	if name == "fp" {
		return fp
	}
	n, err := strconv.ParseUint(name[min(1, len(name)):], 10, 5)
	switch {
	case err != nil:
	case (name[0] == 'x' || name[0] == 'w') && reg(n) < lr:
		return reg(n)
	case strings.ContainsRune("vqdshb", rune(name[0])) && v0+reg(n) < v31:
		return v0 + reg(n)
	}
	return none
}

// Assemble also takes mov between registers, which system calls are set up with.
func (b *backEnd) Assemble(mnemonic string, operands []lower.AsmOperand, _ bool) bool {
	var code opcode
	var ok bool
	switch len(operands) {
	case 0:
		code, ok = plainInstructions[mnemonic]
	case 1:
		n, named := barriers[operands[0].Text]
		if !named {
			n, named = asmNumber(operands[0])
		}
		row := numberedInstructions[mnemonic]
		code, ok = row.code|opcode(n)<<row.position, named && n < row.limit
	case 2:
		to, from := operands[0], operands[1]
		switch n, constant := asmNumber(from); {
		case mnemonic == "mrs" && to.Reg < lr:
			code, ok = systemRegisterNamed(from.Text)
			code = (code | mrs).with(to.Reg, none, none)
		case mnemonic == "msr" && from.Reg < lr:
			code, ok = systemRegisterNamed(to.Text)
			code = (code | msr).with(from.Reg, none, none)
		case mnemonic == "mov" && to.Reg < lr && from.Reg < lr:
			// An operand with no modifier is the whole register, whatever its type.
			if code, ok = (orr|wide).with(to.Reg, zr, from.Reg), true; to.Text[0] == 'w' || strings.HasSuffix(to.Text, ":w}") {
				code &^= wide
			}
		case mnemonic == "mov" && to.Reg < lr && constant && n < 1<<16:
			code, ok = (movz|opcode(n)<<5).with(to.Reg, none, none), true
		}
	}
	b.Word(uint32(code))
	return ok
}

func asmNumber(o lower.AsmOperand) (uint64, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(o.Text, "#"), 0, 64)
	return n, err == nil
}

// systemRegisterNamed also reads a name such as s3_3_c14_c0_2.
func systemRegisterNamed(name string) (opcode, bool) {
	if code, ok := systemRegisters[name]; ok {
		return code, true
	}
	var op1, n, m, op2 opcode
	_, err := fmt.Sscanf(strings.ReplaceAll(name, "_", " "), "s3 %d c%d c%d %d", &op1, &n, &m, &op2)
	return systemRegister(op1, n, m, op2), err == nil && op1|op2 < 8 && n|m < 16
}
