package scalar

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// A rule is one line of the algebra.
type rule struct {
	text            string
	pattern, result *term
	conditions      []*term
}

// A term is a node of a pattern, a result or a condition.
type term struct {
	kind    termKind
	slot    int   // of a variable
	literal int64 //
	name    string

	op     ir.Opcode
	flags  ir.Flags
	pred   ir.Predicate // 0 if class says which
	class  byte
	oneUse bool
	args   []*term
}

type termKind uint8

const (
	anyValue termKind = iota
	anyConstant
	literal
	instruction
	function // one that match.go knows by name
)

// variables are the letters of a rule, in the order of their slots.
const variables = "xyzCD"

// A ruleIndex finds the rules for an opcode whose first two operands have the right shapes, without trying the others.
type ruleIndex struct {
	rules []rule
	// byShape has, for each of two operands and each shape, a bit for each rule that allows it.
	byShape [2][numShapes]uint32
}

// A shape is an operand's opcode, OpNone for an argument, or constantShape.
const (
	constantShape = int(ir.NumOpcodes)
	numShapes     = constantShape + 1
)

var rulesByOpcode = sync.OnceValue(func() *[ir.NumOpcodes]*ruleIndex {
	var all [ir.NumOpcodes]*ruleIndex
	for line := range strings.Lines(algebra) {
		if line = strings.TrimSpace(line); line != "" {
			r := parseRule(line)
			if all[r.pattern.op] == nil {
				all[r.pattern.op] = new(ruleIndex)
			}
			all[r.pattern.op].add(r)
		}
	}
	return &all
})

func (x *ruleIndex) add(r rule) {
	if len(x.rules) == 32 {
		panic("scalar: too many rules for " + r.pattern.op.String())
	}
	for n := range x.byShape {
		operand := r.pattern.args[min(n, len(r.pattern.args)-1)]
		for shape := range numShapes {
			if operand.allows(shape) {
				x.byShape[n][shape] |= 1 << len(x.rules)
			}
		}
	}
	x.rules = append(x.rules, r)
}

func (t *term) allows(shape int) bool {
	switch t.kind {
	case anyValue:
		return true
	case instruction:
		return shape == int(t.op)
	}
	return shape == constantShape
}

func parseRule(line string) rule {
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line, "(", "( "), ")", " )")),
		func(word string) bool { return word == "->" || word == "if" })
	r := rule{text: line}
	r.pattern = parseTerm(&words)
	for r.result = parseTerm(&words); len(words) > 0; {
		r.conditions = append(r.conditions, parseTerm(&words))
	}
	return r
}

func parseTerm(words *[]string) *term {
	next := func() string {
		word := (*words)[0]
		*words = (*words)[1:]
		return word
	}
	word := next()
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return &term{kind: literal, literal: n}
	}
	if slot := strings.Index(variables, word); slot >= 0 && word >= "a" {
		return &term{kind: anyValue, slot: slot}
	} else if slot >= 0 {
		return &term{kind: anyConstant, slot: slot}
	}
	t := parseHead(next())
	for (*words)[0] != ")" {
		t.args = append(t.args, parseTerm(words))
	}
	next()
	return t
}

func parseHead(word string) *term {
	t := &term{kind: function}
	word, t.oneUse = strings.CutSuffix(word, "!")
	parts := strings.Split(word, ".")
	t.name = parts[0]
	for op := range ir.NumOpcodes {
		if op.String() == t.name {
			t.kind, t.op = instruction, op
		}
	}
	for _, part := range parts[1:] {
		if flag, ok := ir.FlagKeywords.Lookup(part); ok {
			t.flags |= ir.Flags(flag)
		} else if pred, ok := ir.IntPredicates.Lookup(part); ok {
			t.pred = ir.Predicate(pred)
		} else if slices.Contains([]string{"P", "E", "U", "S", "N"}, part) {
			t.class = part[0]
		} else {
			panic("scalar: no such flag or predicate in " + word)
		}
	}
	return t
}
