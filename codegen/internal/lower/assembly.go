package lower

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/refuse"
)

// An AsmOperand is an operand of a statement of assembly.
type AsmOperand struct {
	// Reg is the register that it names or that it stands for as $N, or None.
	Reg  Reg
	Bits int // of that register
	// Text is as it is written, in small letters, with the number in place of a $N that is a constant.
	Text string
	// Bound says that it is written as $N, and Modifier is the letter in ${N:k}.
	Bound    bool
	Modifier string
	// Address is the register that points to it, if it stands for memory, and otherwise None.
	Address Reg
	// Label is where a branch to it goes, or 0.
	Label asm.Label
	// Bracketed has what is in its square brackets, if it starts with one.
	Bracketed []AsmOperand
}

// An assembly is text whose statements the target knows. There is no general assembler.
type assembly struct {
	c     *Context
	intel bool
	// bound returns what $N stands for, or false.
	bound func(n int, o *AsmOperand) bool
	// labels has those that are defined so far, and ahead those that are only used.
	labels, ahead map[string]asm.Label
}

func newAssembly(c *Context) *assembly {
	return &assembly{c: c, labels: map[string]asm.Label{}, ahead: map[string]asm.Label{}}
}

// write writes a statement that may have labels in front.
func (a *assembly) write(statement string) {
	for {
		name, rest, ok := strings.Cut(statement, ":")
		if !ok || !isName(name) {
			break
		}
		label := a.ahead[name]
		if delete(a.ahead, name); label == 0 {
			label = a.c.NewLabel()
		}
		a.c.Bind(label)
		a.labels[name], statement = label, strings.TrimSpace(rest)
	}
	mnemonic, rest, _ := strings.Cut(statement, " ")
	if mnemonic = strings.ToLower(mnemonic); mnemonic == "lock" && rest != "" {
		a.write(mnemonic)
		a.write(rest)
	} else if mnemonic != "" && !a.directive(mnemonic, rest) && !a.c.target.Assemble(mnemonic, a.operands(rest), a.intel) {
		refuse.Construct("the assembly statement %q", statement)
	}
}

func (a *assembly) end() {
	if len(a.ahead) > 0 {
		refuse.Construct("assembly that refers to %q, which it does not define", slices.Min(slices.Collect(maps.Keys(a.ahead))))
	}
}

func isName(word string) bool {
	return word != "" && strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789_.") == ""
}

// label returns the label that a branch names. 1f is the next label 1, and 1b the last.
func (a *assembly) label(word string) asm.Label {
	name, direction := word, byte(0)
	if _, err := strconv.ParseUint(word[:len(word)-1], 10, 32); err == nil && strings.Contains("fb", word[len(word)-1:]) {
		name, direction = word[:len(word)-1], word[len(word)-1]
	} else if !strings.HasPrefix(word, ".L") && a.labels[word] == 0 {
		return 0
	}
	if a.labels[name] != 0 && direction != 'f' || direction == 'b' {
		return a.labels[name]
	}
	if a.ahead[name] == 0 {
		a.ahead[name] = a.c.NewLabel()
	}
	return a.ahead[name]
}

var dataBytes = map[string]int{".byte": 1, ".short": 2, ".2byte": 2, ".long": 4, ".inst": 4, ".4byte": 4, ".quad": 8, ".8byte": 8}

func (a *assembly) directive(name, rest string) bool {
	c := a.c
	for word := range strings.SplitSeq(rest, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(word), 0, 64)
		switch {
		case err != nil:
			return false
		case dataBytes[name] != 0:
			c.Code = binary.LittleEndian.AppendUint64(c.Code, n)[:len(c.Code)+dataBytes[name]]
			continue
		case name == ".balign" && n&(n-1) == 0 && n != 0:
			n = uint64(bits.TrailingZeros64(n))
		case name != ".p2align":
			return false
		}
		label := c.NewLabel()
		c.Bind(label)
		c.Align(label, uint8(min(n, 12)))
		break
	}
	return true
}

func (a *assembly) operands(text string) (operands []AsmOperand) {
	for text != "" {
		var word string
		if inner, after, ok := strings.Cut(strings.TrimSpace(text), "]"); ok && strings.HasPrefix(inner, "[") {
			word, text, _ = strings.Cut(after, ",")
			if word = strings.TrimSpace(word); word != "" && word != "!" {
				refuse.Construct("the assembly operand %q", inner+"]"+word)
			}
			operands = append(operands, AsmOperand{Reg: None, Address: None, Text: inner + "]" + word, Bracketed: a.operands(inner[1:])})
			continue
		}
		word, text, _ = strings.Cut(text, ",")
		if word = strings.TrimPrefix(strings.TrimSpace(word), "#"); word == "" {
			continue
		}
		o := AsmOperand{Bits: 64, Text: strings.ToLower(word), Address: None, Label: a.label(word)}
		name := strings.TrimPrefix(o.Text, "%")
		if o.Reg = a.c.target.AsmRegister(name); strings.HasPrefix(name, "e") || strings.HasPrefix(name, "w") {
			o.Bits = 32
		}
		if a.bound != nil && strings.HasPrefix(word, "$$") {
			o.Text = o.Text[1:]
		} else if a.bound != nil && word[0] == '$' {
			number, modifier, _ := strings.Cut(strings.Trim(word, "${}"), ":")
			n, err := strconv.Atoi(number)
			o.Modifier = modifier
			if o.Bound = err == nil && n >= 0 && a.bound(n, &o); !o.Bound {
				refuse.Construct("the assembly operand %q", word)
			}
		}
		operands = append(operands, o)
	}
	return operands
}

// splitStatements returns the statements of assembly without comments and with single spaces.
func splitStatements(text string) (statements []string) {
	for {
		before, rest, ok := strings.Cut(text, "/*")
		if !ok {
			break
		}
		_, after, _ := strings.Cut(rest, "*/")
		text = before + " " + after
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitSeq(line, ";") {
			// On AArch64 a # also starts a number.
			at := strings.Index(statement, "#")
			before := strings.TrimSpace(statement[:max(0, at)])
			comment := at >= 0 && (before == "" || strings.IndexAny(statement[at+1:], "0123456789$") != 0 && !strings.HasSuffix(before, ","))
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

// An AsmSymbol is a label of a module's own assembly.
type AsmSymbol struct {
	Name                 string
	Offset               int32
	Global, Weak, Hidden bool
}

// Assembly compiles a module's own assembly, which may have only code and numbers, and returns its labels in order.
func (g *Generator) Assembly(text string, out *Function) (symbols []AsmSymbol, err error) {
	c := &g.c
	defer refuse.Catch(&err, c.M, nil)
	c.Reset()
	c.Bind(c.NewLabel())
	a, marks := newAssembly(c), map[[2]string]bool{}
	for _, statement := range splitStatements(text) {
		switch directive, name, _ := strings.Cut(statement, " "); directive {
		case ".globl", ".global", ".weak", ".hidden":
			marks[[2]string{directive, name}] = true
		case ".text", ".type", ".size", ".ident", ".file":
		default:
			a.write(statement)
		}
	}
	a.end()
	c.Stop()
	out.Code, _ = c.Finish(c.target, nil, nil, false)
	out.Align = 1 << max(g.frame.FunctionAlign, c.Alignment())
	for _, name := range slices.Sorted(maps.Keys(a.labels)) {
		is := func(directive string) bool { return marks[[2]string{directive, name}] }
		symbols = append(symbols, AsmSymbol{name, c.OffsetOf(a.labels[name]), is(".globl") || is(".global") || is(".weak"), is(".weak"), is(".hidden")})
	}
	return symbols, nil
}
