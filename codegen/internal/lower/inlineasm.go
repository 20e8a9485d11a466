package lower

import (
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// An asmBinding is one constraint of inline assembly, but for a clobber.
type asmBinding struct {
	code     string // without = & * and %
	output   bool
	indirect bool // its argument is an address
	reg      Reg
	arg      ir.Value
	result   ir.Inst
	label    asm.Label // for a destination of asm goto
}

// writeAsm writes a call of inline assembly.
func writeAsm(c *Context, i ir.Inst) {
	inline := c.M.AsmOf(c.F.Callee(i))
	bindings, fixed, exit := parseConstraints(c, i, inline.Constraints)
	c.Regs.Claim(fixed)
	statements := splitStatements(strings.ReplaceAll(inline.Text, "${:uid}", "0"))
	for n, b := range bindings {
		// On x86 each of these letters stands for a certain register, which the text may use without naming the operand.
		if len(statements) > 0 && b.code != "" && strings.Trim(b.code, "abcdADS") == "" {
			refuse.Construct("the inline assembly constraint %q", b.code)
		}
		bindAsmOperand(c, bindings, &bindings[n], strings.Contains(inline.Text, "$") && len(statements) > 0)
	}
	taken := None
	if exit != 0 {
		taken = c.Temp(schedule.General)
	}
	c.Bind(c.NewLabel()) // no instruction merges with one on the other side, as even empty text may be a barrier
	a := newAssembly(c)
	a.intel, a.bound = inline.Intel, func(n int, o *AsmOperand) bool { return n < len(bindings) && bindings[n].describe(c, o) }
	for _, statement := range statements {
		a.write(statement)
	}
	a.end()
	if exit != 0 {
		writeAsmExits(c, bindings, taken)
		c.Give(exit, taken)
	}
	for _, b := range bindings {
		if b.result != 0 {
			c.Give(b.result, b.reg)
		}
	}
}

// writeAsmExits sets a register to the number of the label that asm goto has gone to, or to 0.
func writeAsmExits(c *Context, bindings []asmBinding, taken Reg) {
	done, n := c.NewLabel(), int64(0)
	c.target.Integer(taken, 0)
	for _, b := range bindings {
		if b.label != 0 {
			n++
			c.Jump(done)
			c.Bind(b.label)
			c.target.Integer(taken, n)
		}
	}
	c.Bind(done)
}

// parseConstraints also returns the registers that they name, and for asm goto, the result that says where it went.
func parseConstraints(c *Context, i ir.Inst, constraints string) (bindings []asmBinding, fixed Set, exit ir.Inst) {
	args, result, left := c.F.Args(i), i, 1
	if t := c.F.Info(i).Type; c.IsTuple(t) {
		result, left = c.FirstResult(i), len(c.M.Fields(t))
	} else if t == ir.Void {
		left = 0
	}
	for constraint := range strings.SplitSeq(constraints, ",") {
		if constraint == "" {
			continue
		}
		code, _, _ := strings.Cut(strings.TrimLeft(constraint, "~=&*%"), "|")
		b := asmBinding{code: code, output: constraint[0] == '=', indirect: strings.Contains(constraint, "*"), reg: None}
		if name, ok := strings.CutPrefix(code, "{"); ok {
			b.reg = c.target.AsmRegister(strings.TrimSuffix(name, "}"))
			// A clobber of the scratch vector, or of what has no register here, such as the flags, disturbs nothing.
			if harmless := constraint[0] == '~' && b.reg >= regalloc.FirstVector; !harmless && !c.allocatable.Has(b.reg) {
				refuse.Construct("the inline assembly constraint %q", constraint)
			}
			fixed |= b.reg.Set()
		}
		switch {
		case constraint[0] == '~':
			continue
		case constraint[0] == '!':
			b.label = c.NewLabel()
		case b.output && !b.indirect:
			b.result, result, left = result, c.F.Next(result), left-1
		default:
			b.arg, args = args[0], args[1:]
		}
		bindings = append(bindings, b)
	}
	if left > 0 {
		exit = result
	}
	return bindings, fixed, exit
}

// bindAsmOperand finds a register for an output, and puts an input in place. One that the text cannot name needs none.
func bindAsmOperand(c *Context, all []asmBinding, b *asmBinding, named bool) {
	if b.label != 0 {
		return
	}
	if b.result != 0 {
		if b.reg == None {
			b.reg = c.Temp(c.Values[b.result].Class)
		}
		if b.reg.Class() != c.Values[b.result].Class || strings.HasPrefix(b.code, "@") {
			refuse.Construct("the inline assembly constraint %q for that type", b.code)
		}
		return
	}
	if tied, err := strconv.Atoi(b.code); err == nil {
		if all[tied].indirect {
			*b = all[tied] // the legaliser has stored it there
			return
		}
		b.reg = all[tied].reg
	}
	_, constant := c.Int(b.arg)
	switch class := c.ClassOf(c.F.TypeOf(b.arg)); {
	case b.reg != None && (b.reg.Class() != class || b.indirect):
		refuse.Construct("the inline assembly constraint %q for that type", b.code)
	case b.reg != None:
		c.LoadInto(b.reg, b.arg)
	case named && (b.indirect || class == schedule.General && strings.ContainsAny(b.code, "rqg") && !(constant && strings.ContainsAny(b.code, "in"))):
		b.reg = c.Use(b.arg)
	}
}

// modifierBits gives the width that a letter after ${N: asks for.
var modifierBits = map[string]int{"q": 64, "x": 64, "r": 64, "k": 32, "e": 32, "w": 32}

// describe fills in the operand that names a binding, and reports false if the text has no way to name it.
func (b asmBinding) describe(c *Context, o *AsmOperand) bool {
	if b.result != 0 {
		b.arg = b.result.Value()
	}
	switch n, constant := c.Int(b.arg); {
	case b.label != 0:
		o.Label = b.label
	case b.indirect:
		o.Address = b.reg
	case b.reg != None && o.Modifier != "":
		o.Reg, o.Bits = b.reg, modifierBits[o.Modifier]
	case b.reg != None:
		o.Reg, o.Bits = b.reg, c.Width(b.arg)
	case constant:
		o.Text = strconv.FormatInt(n, 10)
	default:
		return false
	}
	return true
}
