package main

import (
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/tenon/tenon/core/diag"
)

// A node is a function, a statement or an expression.
type node struct {
	// kind is a keyword, an operator, or one of "number", "name", "call", "negate" and "=".
	kind       string
	at         scanner.Position
	name       string
	number     int64
	args       []*node // the operands, or a function's parameters
	body, rest []*node // rest is what follows else
}

// fail stops the compiler with an error in the program. build turns it into a result.
func fail(at scanner.Position, message string) {
	panic(&diag.Diagnostic{
		Position: diag.Position{File: at.Filename, Line: at.Line, Column: at.Column}, Severity: diag.Error, Message: message,
	})
}

var (
	keywords = []string{"fn", "gen", "let", "if", "else", "while", "for", "in", "return", "yield", "print"}
	// operators are in order of precedence, the loosest first.
	operators = [][]string{{"==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}}
)

const maxNesting = 1000

type parser struct {
	scanner     scanner.Scanner
	class       rune
	token       string
	at          scanner.Position
	inGenerator bool
	depth       int
}

func parse(filename, source string) (functions []*node) {
	var p parser
	p.scanner.Init(strings.NewReader(source))
	p.scanner.Filename, p.scanner.Mode = filename, scanner.ScanIdents|scanner.ScanInts|scanner.ScanComments|scanner.SkipComments
	p.scanner.Error = func(s *scanner.Scanner, message string) { fail(s.Pos(), message) }
	for p.next(); p.class != scanner.EOF; {
		functions = append(functions, p.function())
	}
	return functions
}

func (p *parser) next() {
	p.class = p.scanner.Scan()
	p.token, p.at = p.scanner.TokenText(), p.scanner.Position
	if strings.ContainsRune("=!<>", p.class) && p.scanner.Peek() == '=' {
		p.token += string(p.scanner.Next())
	}
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		fail(p.at, "expected "+strconv.Quote(token))
	}
}

// deeper counts one more level of the tree, which the compiler walks by recursion.
func (p *parser) deeper() {
	if p.depth++; p.depth > maxNesting {
		fail(p.at, "the program nests more than "+strconv.Itoa(maxNesting)+" deep")
	}
}

func (p *parser) name() *node {
	n := &node{kind: "name", at: p.at, name: p.token}
	if p.class != scanner.Ident || slices.Contains(keywords, p.token) {
		fail(p.at, "expected a name")
	}
	p.next()
	return n
}

func (p *parser) list(item func() *node) (items []*node) {
	for p.expect("("); !p.accept(")"); items = append(items, item()) {
		if len(items) > 0 {
			p.expect(",")
		}
	}
	return items
}

func (p *parser) function() *node {
	kind := p.token
	if p.inGenerator = p.accept("gen"); !p.inGenerator {
		p.expect("fn")
	}
	n := p.name()
	n.kind, n.args = kind, p.list(p.name)
	n.body = p.block()
	return n
}

func (p *parser) block() (statements []*node) {
	p.deeper()
	for p.expect("{"); !p.accept("}"); {
		statements = append(statements, p.statement())
	}
	p.depth--
	return statements
}

func (p *parser) statement() *node {
	n := &node{kind: p.token, at: p.at}
	switch {
	case p.accept("let"):
		n.name = p.name().name
		p.expect("=")
	case p.accept("for"):
		n.name = p.name().name
		p.expect("in")
	case p.inGenerator && p.accept("return"):
		return n
	case p.token == "yield" && !p.inGenerator:
		fail(p.at, "only a gen can yield")
	case p.accept("if"), p.accept("while"), p.accept("print"), p.accept("return"), p.accept("yield"):
	default:
		if n = p.name(); !p.accept("=") {
			n.kind, n.args = "call", p.list(p.expression)
			return n
		}
		n.kind = "="
	}
	n.args = []*node{p.expression()}
	if n.kind == "if" || n.kind == "while" || n.kind == "for" {
		n.body = p.block()
	}
	if n.kind == "if" && p.accept("else") {
		n.rest = p.block()
	}
	return n
}

func (p *parser) expression() *node { return p.binary(0) }

func (p *parser) binary(level int) *node {
	if level == len(operators) {
		return p.operand()
	}
	left, depth := p.binary(level+1), p.depth
	for slices.Contains(operators[level], p.token) {
		n := &node{kind: p.token, at: p.at}
		p.deeper()
		p.next()
		n.args, left = []*node{left, p.binary(level + 1)}, n
	}
	p.depth = depth
	return left
}

func (p *parser) operand() *node {
	p.deeper()
	n := &node{at: p.at}
	switch {
	case p.class == scanner.Int:
		number, err := strconv.ParseInt(p.token, 10, 64)
		if err != nil {
			fail(p.at, "a number is decimal, and below 2^63")
		}
		n.kind, n.number = "number", number
		p.next()
	case p.accept("-"):
		n.kind, n.args = "negate", []*node{p.operand()}
	case p.accept("("):
		n = p.expression()
		p.expect(")")
	default:
		if n = p.name(); p.token == "(" {
			n.kind, n.args = "call", p.list(p.expression)
		}
	}
	p.depth--
	return n
}
