package lower

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// An AsmOperand is an operand of a statement of inline assembly.
type AsmOperand struct {
	// Reg is the register that it names or that it stands for as $N, or None.
	Reg  Reg
	Bits int // of that register
	// Text is as it is written, with the number in place of a $N that is a constant.
	Text string
}

// An asmBinding is one constraint of inline assembly, but for a clobber.
type asmBinding struct {
	code     string // without = & * and %
	output   bool
	indirect bool // its argument is an address
	reg      Reg
	arg      ir.Value
	result   ir.Inst
}

// writeAsm writes inline assembly whose statements the target knows. There is no general assembler.
func writeAsm(c *Context, i ir.Inst) {
	a := c.M.AsmOf(c.F.Callee(i))
	bindings, fixed := parseConstraints(c, i, a.Constraints)
	c.Regs.Claim(fixed)
	statements := splitStatements(a.Text)
	for n := range bindings {
		bindAsmOperand(c, bindings, &bindings[n], strings.Contains(a.Text, "$") && len(statements) > 0)
	}
	for _, statement := range statements {
		mnemonic, rest, _ := strings.Cut(statement, " ")
		if !writeDirective(c, mnemonic, rest) && !c.target.Assemble(mnemonic, asmOperands(c, bindings, rest), a.Intel) {
			refuse.Construct("the inline assembly %q", statement)
		}
	}
	for _, b := range bindings {
		if b.result != 0 {
			c.Give(b.result, b.reg)
		}
	}
}

func parseConstraints(c *Context, i ir.Inst, constraints string) (bindings []asmBinding, fixed Set) {
	args, result := c.F.Args(i), i
	if c.IsTuple(c.F.Info(i).Type) {
		result = c.FirstResult(i)
	}
	for constraint := range strings.SplitSeq(constraints, ",") {
		if constraint == "" {
			continue
		}
		code, _, _ := strings.Cut(strings.TrimLeft(constraint, "~=&*%"), "|")
		b := asmBinding{code: code, output: constraint[0] == '=', indirect: strings.Contains(constraint, "*"), reg: None}
		if name, ok := strings.CutPrefix(code, "{"); ok {
			b.reg = c.target.AsmRegister(strings.TrimSuffix(name, "}"))
			if b.reg == None && constraint[0] != '~' || b.reg == c.Base {
				refuse.Construct("the inline assembly constraint %q", constraint)
			}
			fixed |= b.reg.Set()
		}
		switch {
		case constraint[0] == '~' || constraint[0] == '!':
			continue
		case b.output && !b.indirect:
			b.result, result = result, c.F.Next(result)
		default:
			b.arg, args = args[0], args[1:]
		}
		bindings = append(bindings, b)
	}
	return bindings, fixed
}

// bindAsmOperand finds a register for an output, and puts an input in place. One that the text cannot name needs none.
func bindAsmOperand(c *Context, all []asmBinding, b *asmBinding, named bool) {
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
		if b.reg = all[tied].reg; b.reg == None {
			// The output is written to memory, and starts as this input.
			refuse.Construct("an inline assembly input that is tied to an output in memory")
		}
	}
	_, constant := c.Int(b.arg)
	switch class := c.ClassOf(c.F.TypeOf(b.arg)); {
	case b.reg != None && (b.reg.Class() != class || b.indirect):
		refuse.Construct("the inline assembly constraint %q for that type", b.code)
	case b.reg != None:
		c.LoadInto(b.reg, b.arg)
	case named && !b.indirect && class == schedule.General && strings.ContainsAny(b.code, "rqg") && !(constant && strings.ContainsAny(b.code, "in")):
		b.reg = c.Use(b.arg)
	}
}

// splitStatements returns the statements of assembly in small letters, without comments, and with single spaces.
func splitStatements(text string) (statements []string) {
	for {
		before, rest, ok := strings.Cut(text, "/*")
		if !ok {
			break
		}
		_, after, _ := strings.Cut(rest, "*/")
		text = before + " " + after
	}
	for line := range strings.Lines(strings.ToLower(text)) {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitSeq(line, ";") {
			// On AArch64 a # also starts a number.
			at := strings.Index(statement, "#")
			comment := at >= 0 && (strings.TrimSpace(statement[:at]) == "" || strings.IndexAny(statement[at+1:], "0123456789") != 0)
			if comment {
				statement = statement[:at]
			}
			if words := strings.Fields(statement); len(words) > 0 {
				statements = append(statements, strings.Join(words, " "))
			}
			if comment {
				break
			}
		}
	}
	return statements
}

func writeDirective(c *Context, name, rest string) bool {
	first, _, _ := strings.Cut(rest, ",")
	n, err := strconv.ParseUint(strings.TrimSpace(first), 0, 16)
	switch {
	case err != nil:
		return false
	case name == ".balign" && n&(n-1) == 0 && n != 0:
		n = uint64(bits.TrailingZeros64(n))
	case name != ".p2align":
		return false
	}
	label := c.NewLabel()
	c.Bind(label)
	c.Align(label, uint8(min(n, 12)))
	return true
}

// modifierBits gives the width that a letter after ${N: asks for.
var modifierBits = map[string]int{"q": 64, "x": 64, "r": 64, "k": 32, "e": 32, "w": 32}

func asmOperands(c *Context, bindings []asmBinding, text string) (operands []AsmOperand) {
	for word := range strings.SplitSeq(text, ",") {
		if word = strings.TrimSpace(word); word == "" {
			continue
		}
		name := strings.TrimPrefix(word, "%")
		o := AsmOperand{Reg: c.target.AsmRegister(name), Bits: 64, Text: word}
		if strings.HasPrefix(name, "e") || strings.HasPrefix(name, "w") {
			o.Bits = 32
		}
		number, modifier, _ := strings.Cut(strings.Trim(word, "${}"), ":")
		if n, err := strconv.Atoi(number); err == nil && word[0] == '$' && word[1] != '$' && n < len(bindings) {
			b := bindings[n]
			if b.result != 0 {
				b.arg = b.result.Value()
			}
			if o.Reg, o.Bits = b.reg, modifierBits[modifier]; modifier == "" {
				o.Bits = c.Width(b.arg)
			}
			if value, ok := c.Int(b.arg); ok && b.reg == None {
				o.Text = strconv.FormatInt(value, 10)
			}
		}
		operands = append(operands, o)
	}
	return operands
}
