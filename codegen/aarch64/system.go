package aarch64

import (
	"fmt"
	"strings"
)

// plainInstructions are those that have no operand.
var plainInstructions = map[string]opcode{
	"nop": hint, "yield": hint | 1<<5, "wfe": hint | 2<<5, "wfi": hint | 3<<5, "sev": hint | 4<<5, "sevl": hint | 5<<5, "csdb": hint | 20<<5,
	"paciasp": paciasp, "autiasp": autiasp, "xpaclri": xpaclri, "isb": isb | 15<<8, "clrex": 0xd5033f5f, "ret": ret,
}

// These sign, check and strip the return address in x30. They do nothing on a CPU without pointer authentication.
const paciasp, autiasp, xpaclri = hint | 25<<5, hint | 29<<5, hint | 7<<5

// numberedInstructions are those whose only operand is a number below a limit, or for a barrier, the name of one.
var numberedInstructions = map[string]struct {
	code     opcode
	position int
	limit    uint64
}{
	"svc": {svc, 5, 1 << 16}, "brk": {brk, 5, 1 << 16}, "hlt": {0xd4400000, 5, 1 << 16}, "udf": {0, 0, 1 << 16}, "hint": {hint, 5, 128},
	"dmb": {dmb, 8, 16}, "dsb": {dsb, 8, 16}, "isb": {isb, 8, 16},
}

var barriers = map[string]int64{
	"oshld": 1, "oshst": 2, "osh": 3, "nshld": 5, "nshst": 6, "nsh": 7, "ishld": 9, "ishst": 10, "ish": 11, "ld": 13, "st": 14, "sy": 15,
}

// system returns the fields that name a system register or a cache operation.
func system(op0, op1, n, m, op2 opcode) opcode { return op0<<19 | op1<<16 | n<<12 | m<<8 | op2<<5 }

var systemRegisters = map[string]opcode{
	"cntfrq_el0": system(3, 3, 14, 0, 0), "cntpct_el0": system(3, 3, 14, 0, 1), "cntvct_el0": system(3, 3, 14, 0, 2),
	"pmccntr_el0": system(3, 3, 9, 13, 0), "tpidr_el0": system(3, 3, 13, 0, 2), "tpidrro_el0": system(3, 3, 13, 0, 3),
	"fpcr": system(3, 3, 4, 4, 0), "fpsr": system(3, 3, 4, 4, 1), "nzcv": system(3, 3, 4, 2, 0),
	"ctr_el0": system(3, 3, 0, 0, 1), "dczid_el0": system(3, 3, 0, 0, 7), "midr_el1": system(3, 0, 0, 0, 0),
	"id_aa64pfr0_el1": system(3, 0, 0, 4, 0), "id_aa64pfr1_el1": system(3, 0, 0, 4, 1), "id_aa64zfr0_el1": system(3, 0, 0, 4, 4),
	"id_aa64isar0_el1": system(3, 0, 0, 6, 0), "id_aa64isar1_el1": system(3, 0, 0, 6, 1), "id_aa64mmfr2_el1": system(3, 0, 0, 7, 2),
}

var cacheOperations = map[string]opcode{
	"dc zva": system(1, 3, 7, 4, 1), "dc cvac": system(1, 3, 7, 10, 1), "dc cvau": system(1, 3, 7, 11, 1), "dc civac": system(1, 3, 7, 14, 1),
	"ic ivau": system(1, 3, 7, 5, 1),
}

// systemRegisterNamed also reads a name such as s3_3_c14_c0_2.
func systemRegisterNamed(name string) (opcode, bool) {
	if code, ok := systemRegisters[name]; ok {
		return code, true
	}
	var op1, n, m, op2 opcode
	_, err := fmt.Sscanf(strings.ReplaceAll(name, "_", " "), "s3 %d c%d c%d %d", &op1, &n, &m, &op2)
	return system(3, op1, n, m, op2), err == nil && op1|op2 < 8 && n|m < 16
}
