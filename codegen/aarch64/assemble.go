package aarch64

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/schedule"
)

// registerLetters are the first letters of the names of registers of 1, 2, 4, 8 and 16 bytes, by class.
var registerLetters = [2]string{"??wx?", "bhsdq"}

var registerAliases = map[string]string{"fp": "x29", "lr": "x30", "xzr": "x31", "wzr": "w31"}

// registerNamed returns a register and the logarithm of its bytes, or none.
func registerNamed(name string) (r reg, log int) {
	if alias, ok := registerAliases[name]; ok {
		name = alias
	} else if name == "x31" || name == "w31" {
		return none, 0
	}
	n, err := strconv.ParseUint(name[min(1, len(name)):], 10, 5)
	for class, letters := range registerLetters {
		if err == nil && name[0] != '?' && strings.Contains(letters, name[:1]) {
			return reg(class)*v0 + reg(n), strings.IndexByte(letters, name[0])
		}
	}
	return none, 0
}

// AsmRegister gives none for the registers that never hold a value. Assembly may change x30 if it names it.
func (b *backEnd) AsmRegister(name string) reg {
	if number, ok := strings.CutPrefix(name, "v"); ok {
		name = "q" + number
	}
	r, _ := registerNamed(name)
	if r == lr {
		b.link()
	}
	if r == lr || r == zr || r == v31 {
		return none
	}
	return r
}

// An argument is an operand of assembly. Its kind is a letter, so that those of a statement make a word:
//
//	w x    a general register       s  the stack pointer     v  a vector register
//	i      a number                 l  a label               t  any other text
//	m !    a register plus a number as an address, without and with writing the sum back
type argument struct {
	kind byte
	reg  reg
	log  int // of the register's bytes
	n    int64
}

func argumentOf(o lower.AsmOperand) argument {
	a := argument{kind: 't'}
	switch a.reg, a.log = registerNamed(o.Text); {
	case o.Label != 0:
		return argument{kind: 'l'}
	case o.Address != none:
		return argument{kind: 'm', reg: o.Address}
	case o.Bracketed != nil:
		return addressIn(o)
	case o.Text == "sp":
		return argument{kind: 's', reg: sp, log: 3}
	case o.Bound && o.Reg != none:
		// With no modifier it is the whole register, whatever its type.
		class := o.Reg.Class()
		if a.reg, a.log = o.Reg, strings.Index(registerLetters[class], o.Modifier); o.Modifier == "" {
			a.log = 3 + int(class)
		}
	}
	if a.reg != none && a.log >= 0 {
		a.kind = [...]string{registerLetters[schedule.General], "vvvvv"}[a.reg.Class()][a.log]
	} else if n, ok := asmNumber(o.Text); ok && o.Modifier != "n" {
		a.kind, a.n = 'i', n
	}
	return a
}

func addressIn(o lower.AsmOperand) argument {
	kinds, parts := argumentsOf(o.Bracketed)
	if !slices.Contains([]string{"x", "s", "xi", "si"}, kinds) || kinds[0] == 'x' && parts[0].reg == zr {
		return argument{kind: 't'}
	}
	a := argument{kind: 'm', reg: parts[0].reg, n: parts[len(parts)-1].n}
	if strings.HasSuffix(o.Text, "!") {
		a.kind = '!'
	}
	return a
}

func argumentsOf(operands []lower.AsmOperand) (kinds string, args []argument) {
	for _, o := range operands {
		args = append(args, argumentOf(o))
		kinds += string(args[len(args)-1].kind)
	}
	return kinds, args
}

func asmNumber(text string) (int64, bool) {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(text, "#"), "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if negative {
		n = -n
	}
	return int64(n), err == nil
}

func (a argument) size() opcode { return opcode(a.log&1) * wide }

var conditionNames = strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")

func conditionNamed(name string) (condition, bool) {
	n := slices.Index(conditionNames, strings.NewReplacer("cs", "hs", "cc", "lo").Replace(name))
	return condition(n), n >= 0
}

// Assemble takes hints, barriers and system registers, branches, loads and stores, and the plain instructions on integers.
func (b *backEnd) Assemble(mnemonic string, operands []lower.AsmOperand, _ bool) bool {
	kinds, args := argumentsOf(operands)
	code, ok := systemInstruction(mnemonic, kinds, args, operands)
	switch {
	case ok || kinds == "":
	case strings.HasSuffix(kinds, "l"):
		return b.assembleBranch(mnemonic, kinds, args, operands[len(operands)-1])
	case strings.ContainsAny(kinds, "m!"):
		code, ok = memoryInstruction(mnemonic, kinds, args)
	case mnemonic == "mov" && (kinds == "wi" || kinds == "xi"):
		b.Integer(args[0].reg, int64(uint64(args[1].n)&(1<<args[0].size().bits()-1)))
		b.seal()
		return args[0].reg != zr
	default:
		code, ok = integerInstruction(mnemonic, kinds, args, operands[len(operands)-1].Text)
	}
	b.Word(uint32(code))
	return ok
}

func (b *backEnd) assembleBranch(mnemonic, kinds string, args []argument, to lower.AsmOperand) bool {
	holds, conditional := conditionNamed(strings.TrimPrefix(mnemonic[1:], "."))
	branch, tests := holds.branch(), strings.Replace(mnemonic, "bnz", "bz", 1)
	switch register := kinds[0] == 'w' || kinds[0] == 'x'; {
	case kinds == "l" && mnemonic == "b":
		b.Jump(to.Label)
		b.Bind(b.NewLabel())
		return true
	case tests == "cbz" && register && kinds[1:] == "l":
		branch = branchIfZero(args[0].size(), args[0].reg)
	case tests == "tbz" && register && kinds[1:] == "il" && uint64(args[1].n) < 8<<args[0].log:
		branch = branchIfClear(args[0].reg, int(args[1].n))
	case kinds != "l" || mnemonic[0] != 'b' || !conditional:
		return false
	}
	if tests != mnemonic {
		branch = b.Invert(branch)
	}
	b.BranchAway(branch, to.Label)
	return true
}

func systemInstruction(mnemonic, kinds string, args []argument, operands []lower.AsmOperand) (code opcode, ok bool) {
	switch kinds {
	case "":
		code, ok = plainInstructions[mnemonic]
	case "i", "t":
		row := numberedInstructions[mnemonic]
		n, named := barriers[operands[0].Text]
		if named = named && row.limit == 16; !named {
			n = args[0].n
		}
		return row.code | opcode(n)<<row.position, (named || kinds == "i") && uint64(n) < row.limit
	case "x":
		code, ok = map[string]opcode{"br": br, "blr": blr, "ret": ret &^ (31 << 5)}[mnemonic]
		code = code.with(none, args[0].reg, none)
	case "xt":
		code, ok = systemRegisterNamed(operands[1].Text)
		return (code | mrs).with(args[0].reg, none, none), ok && mnemonic == "mrs"
	case "tx":
		if code, ok = cacheOperations[mnemonic+" "+operands[0].Text]; mnemonic == "msr" {
			code, ok = systemRegisterNamed(operands[0].Text)
		}
		code = (code | msr).with(args[1].reg, none, none)
	}
	return code, ok
}

// shorthands are instructions with zr left out as the operand at some position.
var shorthands = map[string]struct {
	mnemonic string
	position int
}{
	"cmp": {"subs", 0}, "cmn": {"adds", 0}, "tst": {"ands", 0}, "mov": {"orr", 1}, "mvn": {"orn", 1}, "neg": {"sub", 1}, "negs": {"subs", 1},
}

// integerInstructions gives the opcode of each, and how many registers it takes.
var integerInstructions = map[string]struct {
	code      opcode
	registers int
}{
	"add": {add, 3}, "adds": {adds, 3}, "sub": {sub, 3}, "subs": {subs, 3}, "and": {and, 3}, "ands": {ands, 3}, "orr": {orr, 3}, "eor": {eor, 3},
	"bic": {and | inverted, 3}, "orn": {orr | inverted, 3}, "eon": {eor | inverted, 3},
	"adc": {0x1a000000, 3}, "adcs": {0x3a000000, 3}, "sbc": {0x5a000000, 3}, "sbcs": {0x7a000000, 3},
	"lsl": {lslv, 3}, "lsr": {lsrv, 3}, "asr": {asrv, 3}, "ror": {rorv, 3}, "udiv": {udiv, 3}, "sdiv": {sdiv, 3},
	"mul": {madd | 31<<10, 3}, "umulh": {umulh, 3}, "smulh": {smulh, 3}, "madd": {madd, 4}, "msub": {madd | subtracts, 4},
	"clz": {clz, 2}, "rbit": {rbit, 2}, "rev": {rev, 2},
}

// integerInstruction is given the text of the last operand too, which may be a condition or a shift.
func integerInstruction(mnemonic, kinds string, args []argument, last string) (opcode, bool) {
	if mnemonic == "mov" && (kinds == "xs" || kinds == "sx") {
		mnemonic, kinds, args = "add", kinds+"i", append(args, argument{kind: 'i'})
	}
	size := args[0].size()
	own := registerLetters[schedule.General][2+size>>31:][:1]
	if s, ok := shorthands[mnemonic]; ok {
		mnemonic, kinds, args = s.mnemonic, kinds[:s.position]+own+kinds[s.position:], slices.Insert(args, s.position, argument{kind: own[0], reg: zr})
	}
	// From here on, r stands for a register of the instruction's size.
	kinds, args = strings.ReplaceAll(kinds, own, "r"), append(args, argument{}, argument{}, argument{})
	d, n, m := args[0].reg, args[1].reg, args[2].reg
	row, known := integerInstructions[mnemonic]
	code, flexible := row.code|size, row.code>>25&15 == 5
	holds, conditional := conditionNamed(last)
	how, count, _ := strings.Cut(last, " ")
	switch shift := slices.Index([]string{"lsl", "lsr", "asr", "ror"}, how); {
	case mnemonic == "cset" && kinds == "rt":
		return (csinc | size | holds.inverse().field()).with(d, zr, zr), conditional
	case mnemonic == "csel" && kinds == "rrrt":
		return (csel | size | holds.field()).with(d, n, m), conditional
	case !known || row.code&wide > size:
		return 0, false
	case kinds == strings.Repeat("r", row.registers):
		if mnemonic == "rev" {
			code |= size >> 21
		}
		return code.with(d, n, m) | opcode(args[3].reg)<<10, true
	case flexible && kinds == "rrrt" && shift >= 0:
		by, ok := asmNumber(count)
		return (code | opcode(shift)<<22 | opcode(by)<<10).with(d, n, m), ok && uint64(by) < uint64(size.bits()) && (shift < 3 || code&add != add)
	case len(kinds) != 3 || kinds[2] != 'i':
		return 0, false
	}
	return withImmediate(code, kinds, args)
}

// withImmediate encodes an instruction whose third operand is a number. In some places register 31 is then sp.
func withImmediate(code opcode, kinds string, args []argument) (opcode, bool) {
	d, n, number, size := args[0].reg, args[1].reg, args[2].n, code&wide
	is := func(operand int, isStack bool) bool {
		return kinds[operand] == 'r' && (!isStack || args[operand].reg != zr) || kinds[operand] == 's' && isStack && size == wide
	}
	switch plain := code &^ wide; {
	case code>>24&31 == add>>24:
		right, ok := addend(number)
		return (code ^ right.form).with(d, n, none), ok && is(0, code&setsFlags == 0) && is(1, true)
	case code>>24&31 == and>>24 && code&inverted == 0:
		right, ok := bitmask(uint64(number), size)
		return (code ^ right.form).with(d, n, none), ok && is(0, plain != ands) && is(1, false)
	case kinds != "rri" || uint64(number) >= uint64(size.bits()):
	case plain == lslv:
		return (ubfm|size).field(-int(number), size.bits()-1-int(number)).with(d, n, none), true
	case plain == lsrv || plain == asrv:
		return (fieldOpcode(plain == asrv)|size).field(int(number), size.bits()-1).with(d, n, none), true
	case plain == rorv:
		return (extr | size | size>>9 | opcode(number)<<10).with(d, n, n), true
	}
	return 0, false
}

// orderedInstructions have only a register as their address. A store that is exclusive has its status first.
var orderedInstructions = map[string]struct {
	code         opcode
	status, data int
}{
	"ldar": {ldar, 0, 1}, "stlr": {stlr, 0, 1}, "ldxr": {ldxr, 0, 1}, "ldaxr": {ldxr | ordering, 0, 1}, "stxr": {stxr, 1, 1}, "stlxr": {stxr | ordering, 1, 1},
	"ldxp": {ldxp, 0, 2}, "ldaxp": {ldxp | ordering, 0, 2}, "stxp": {stxp, 1, 2}, "stlxp": {stxp | ordering, 1, 2},
}

func memoryInstruction(mnemonic, kinds string, args []argument) (opcode, bool) {
	count := strings.IndexAny(kinds, "m!")
	if count == 0 || strings.Trim(kinds[:count], "wxv") != "" {
		return 0, false
	}
	regs, address, mode := args[:count], args[count], kinds[count:]
	last := regs[count-1]
	log := last.log
	if n := strings.IndexByte("bh", mnemonic[len(mnemonic)-1]); n >= 0 && last.kind == 'w' && !strings.Contains(mnemonic, "p") {
		mnemonic, log = mnemonic[:len(mnemonic)-1], n
	}
	code := storeOf(last.reg.Class(), 1<<log)
	if row, ok := orderedInstructions[mnemonic]; ok {
		if count != row.status+row.data || kinds[:row.status] != "w"[:row.status] {
			return 0, false
		}
		word := (row.code | opcode(code)).with(regs[row.status].reg, address.reg, regs[0].reg*reg(row.status))
		return word | opcode(last.reg)<<10*opcode(row.data-1), mode == "m" && address.n == 0 && last.kind != 'v' && regs[row.status].kind == last.kind
	}
	offset, indexing := address.n, opcode(0)
	switch {
	case mode == "!":
		indexing = preIndexed
	case mode == "mi" && offset == 0:
		offset, indexing = args[count+1].n, postIndexed
	case mode != "m":
		return 0, false
	}
	if strings.HasPrefix(mnemonic, "ld") {
		code |= loading
	}
	switch {
	case (mnemonic == "ldp" || mnemonic == "stp") && count == 2 && regs[0].kind == last.kind && regs[0].log == log:
		word := code.pair(regs[0].reg, last.reg, address.reg, offset) ^ pairIndexing[indexing>>10]
		return word, log >= 2 && bits.TrailingZeros64(uint64(offset)) >= log && offset>>log >= -64 && offset>>log < 64
	case mnemonic != "ldr" && mnemonic != "str" || count != 1:
		return 0, false
	case indexing != 0:
		return (code.unscaled(address.reg, offset) | indexing).with(last.reg, none, none), offset >= -256 && offset < 256
	}
	word, ok := code.at(address.reg, offset)
	return word.with(last.reg, none, none), ok
}
