package text

import (
	"github.com/tenon/tenon/core/ir"
)

func (l *lexer) accept(tok token) bool {
	if l.tok != tok {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(punctuation token) {
	if l.tok != punctuation {
		l.failExpecting("'" + string(rune(punctuation)) + "'")
	}
	l.next()
}

// more steps through a list that is separated by commas, and past the token that closes it.
// first says that no element has been read.
func (l *lexer) more(first bool, closer token) bool {
	if l.accept(closer) {
		return false
	}
	if !first && !l.accept(',') {
		l.failExpecting("',' or '" + string(rune(closer)) + "'")
	}
	return true
}

func (l *lexer) isWord(word string) bool { return l.tok == tokWord && l.src[l.from:l.to] == word }

func (l *lexer) acceptWord(word string) bool {
	if !l.isWord(word) {
		return false
	}
	l.next()
	return true
}

// acceptLabel takes "name:".
func (l *lexer) acceptLabel(name string) bool {
	return l.tok == tokLabel && l.text() == name && l.accept(tokLabel)
}

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.failExpecting("'" + word + "'")
	}
}

// acceptClass returns the value of a keyword of the class, or 0 and false for any other token.
func (l *lexer) acceptClass(class wordClass) (uint32, bool) {
	k := l.keyword()
	if k.class != class {
		return 0, false
	}
	l.next()
	return k.value, true
}

func (l *lexer) acceptEnum(names ir.Enum) (uint64, bool) {
	if l.tok != tokWord {
		return 0, false
	}
	value, ok := names.Lookup(l.text())
	if ok {
		l.next()
	}
	return value, ok
}

func (l *lexer) expectEnum(names ir.Enum, what string) uint64 {
	value, ok := l.acceptEnum(names)
	if !ok {
		l.failExpecting(what)
	}
	return value
}

func (l *lexer) expectString() string {
	if l.tok != tokString {
		l.failExpecting("a string")
	}
	s := l.text()
	l.next()
	return s
}

func (l *lexer) expectUint(limit uint64) uint64 {
	if l.tok != tokInt || l.negative {
		l.failExpecting("an unsigned integer")
	}
	n := l.number
	if l.wide || n > limit {
		l.fail("the number is too large: the limit is %d", limit)
	}
	l.next()
	return n
}

// parenUint reads "(n)".
func (l *lexer) parenUint(limit uint64) uint64 {
	l.expect('(')
	n := l.expectUint(limit)
	l.expect(')')
	return n
}
