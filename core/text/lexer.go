package text

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/core/ir"
)

// A token is a punctuation character, or one of these.
type token uint8

const (
	tokEOF      token = iota
	tokWord           // a keyword or any other bare word
	tokType           // a type that is one word
	tokInt            //
	tokFloat          //
	tokString         // "text"
	tokLabel          // name: or "name":
	tokLabelID        // 7:
	tokLocal          // %name; each sigil's numbered token follows its named one
	tokLocalID        // %7
	tokGlobal         // @name
	tokGlobalID       // @7
	tokMeta           // !name
	tokMetaID         // !7
	tokRecord         // #dbg_value
	tokGroup          // #7
	tokComdat         // $name
	tokEllipsis       // ...
)

// A lexer holds the current token. It has no pointer that changes, so that advancing needs no write barrier.
type lexer struct {
	src      string
	m        *ir.Module
	keywords *keywordTable

	tok        token
	start, end int
	from, to   int    // the token's text, without sigil, quotes or colon
	number     uint64 // of a numbered token or a small integer; a tokType's type
	row        uint16 // of a word, in keywords; 0 for any other token
	quoted     bool
	negative   bool // of an integer
	wide       bool // an integer that number does not hold

	evidence    evidence
	recentWords wordCache
}

// A syntaxError unwinds the parser.
type syntaxError struct {
	offset  int
	message string
	// unknownWord says that the error is at a word or a name that a later LLVM may have given a meaning.
	unknownWord bool
	missing     bool // something is used and never defined
}

func (l *lexer) failAt(offset int, format string, args ...any) {
	unknown := offset == l.start && (l.tok == tokWord && l.row == 0 || l.tok == tokMeta || l.tok == tokLabel || l.tok == tokRecord)
	panic(&syntaxError{offset: offset, message: fmt.Sprintf(format, args...), unknownWord: unknown})
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.start, format, args...) }

func (l *lexer) failExpecting(what string) {
	found := "the end of the file"
	if l.tok != tokEOF {
		found = "'" + shorten(l.src[l.start:l.end]) + "'"
	}
	l.fail("expected %s, found %s", what, found)
}

func shorten(s string) string {
	const most = 200
	if len(s) > most {
		return strings.ToValidUTF8(s[:most], "") + "..."
	}
	return s
}

func (l *lexer) byteAt(i int) byte {
	if uint(i) < uint(len(l.src)) {
		return l.src[i]
	}
	return 0
}

// A charClass says what a token that starts with a byte may be.
type charClass uint8

const (
	charOther charClass = iota // starts a word, or is an error
	charPunctuation
	charPercent
	charAt
	charBang
	charHash
	charQuote
	charNumber
	charDollarOrDot
	charBlank
	charComment
)

var charClasses = func() (classes [256]charClass) {
	for class, chars := range [...]string{
		charPunctuation: "=,*[]{}<>()|:^", charPercent: "%", charAt: "@", charBang: "!", charHash: "#", charQuote: `"`,
		charNumber: "0123456789-+", charDollarOrDot: "$.", charBlank: " \n\r\t", charComment: ";/",
	} {
		for _, c := range []byte(chars) {
			classes[c] = charClass(class)
		}
	}
	return classes
}()

// next moves to the next token.
func (l *lexer) next() {
	s, i := l.src, l.end
	l.row, l.quoted = 0, false
	for uint(i) < uint(len(s)) && charClasses[s[i]] == charBlank {
		i++
	}
	l.start = i
	if uint(i) >= uint(len(s)) {
		l.tok, l.end = tokEOF, i
		return
	}
	switch c := s[i]; charClasses[c] {
	case charPunctuation:
		l.tok, l.end = token(c), i+1
	case charPercent:
		l.scanSigil(tokLocal, i+1)
	case charAt:
		l.scanSigil(tokGlobal, i+1)
	case charBang:
		l.scanSigil(tokMeta, i+1)
	case charHash:
		l.scanSigil(tokRecord, i+1)
	case charQuote:
		l.tok = tokString
		if l.scanQuoted(i); l.byteAt(l.end) == ':' {
			l.tok, l.end = tokLabel, l.end+1
		}
	case charNumber:
		l.scanNumber(i)
	case charDollarOrDot:
		l.scanRareWord(i)
	case charComment:
		l.skipComments(i)
		l.next()
	default:
		if i+wordKeySize > len(s) {
			l.scanWord(i)
			return
		}
		key := s[i : i+wordKeySize]
		low, high := binary.LittleEndian.Uint64([]byte(key[:8])), binary.LittleEndian.Uint64([]byte(key[8:]))
		if w := l.recentWords.slot(low); w.matches(low, high) {
			l.tok, l.row, l.number, l.from, l.to, l.end = w.tok, w.row, uint64(w.number), i, i+int(w.length), i+int(w.tokenLength)
		} else {
			l.scanWord(i)
			w.remember(l, low, high)
		}
	}
}

// skipComments moves the end of the token past any comments and blanks at i.
func (l *lexer) skipComments(i int) {
	for {
		switch c := l.byteAt(i); {
		case charClasses[c] == charBlank:
			i++
		case c == ';':
			i = skipLine(l.src, i)
		case c == '/':
			i = l.skipBlockComment(i)
		default:
			l.end = i
			return
		}
	}
}

func (l *lexer) scanWord(i int) {
	end := skipName(l.src, i)
	if end == i {
		l.failCharacter(i)
	}
	l.from, l.to, l.end = i, end, end
	if l.byteAt(end) == ':' {
		l.tok, l.end = tokLabel, end+1
		return
	}
	l.tok, l.row = tokWord, *l.keywords.slot(l.src[i:end])
	if k := l.keyword(); k.class == classType {
		l.tok, l.number = tokType, uint64(k.value)
	} else if l.row == 0 && end-i > 1 && isDigit(l.src[i+1]) {
		l.scanNumericWord()
	}
}

func (l *lexer) failCharacter(i int) {
	if strings.HasPrefix(l.src[i:], "\x1b[") {
		l.failAt(i, "this is a terminal's colour code: write the IR to a file, or with colour turned off")
	}
	if r, size := utf8.DecodeRuneInString(l.src[i:]); size > 1 || r > ' ' && r < 0x7f {
		l.failAt(i, "unexpected character %#U", r)
	}
	l.failAt(i, "unexpected byte 0x%02X", l.src[i])
}

func (l *lexer) skipBlockComment(i int) int {
	if l.byteAt(i+1) != '*' {
		l.failCharacter(i)
	}
	n := strings.Index(l.src[i+2:], "*/")
	if n < 0 {
		l.failAt(i, "the comment has no end")
	}
	return i + n + len("/**/")
}

func (l *lexer) scanSigil(named token, i int) {
	s := l.src
	switch c := l.byteAt(i); {
	case isDigit(c):
		l.tok = named + 1
		l.number, l.end = scanDigits(s, i)
		if l.end-i > 9 && (l.end-i > 19 || l.number > math.MaxUint32) {
			l.fail("the number is too large")
		}
	case named == tokMeta:
		end := skipName(s, i)
		for l.byteAt(end) == '\\' {
			l.quoted, end = true, skipName(s, end+1)
		}
		l.tok, l.from, l.to, l.end = named, i, end, end
		if end == i {
			l.tok = '!'
		}
	case c == '"':
		l.tok = named
		l.scanQuoted(i)
	default:
		end := skipName(s, i)
		if end == i {
			l.fail("expected a name after '%c'", s[i-1])
		}
		l.tok, l.from, l.to, l.end = named, i, end, end
	}
}

func (l *lexer) scanQuoted(i int) {
	n := strings.IndexByte(l.src[i+1:], '"')
	if n < 0 {
		l.fail("the string has no end")
	}
	l.quoted, l.from, l.to, l.end = true, i+1, i+1+n, i+2+n
}

func (l *lexer) scanRareWord(i int) {
	end := skipName(l.src, i)
	switch {
	case l.byteAt(end) == ':':
		l.tok, l.from, l.to, l.end = tokLabel, i, end, end+1
	case l.src[i] == '$':
		if l.scanSigil(tokComdat, i+1); l.tok != tokComdat {
			l.fail("expected a name after '$'")
		}
	case strings.HasPrefix(l.src[i:], "..."):
		l.tok, l.end = tokEllipsis, i+3
	default:
		l.failCharacter(i)
	}
}

// scanNumericWord looks again at a word such as i24, f0x3C00 or u0x1F.
func (l *lexer) scanNumericWord() {
	word := l.src[l.from:l.to]
	if bits, end := scanDigits(word, 1); (word[0] == 'i' || word[0] == 'b') && end == len(word) {
		if bits == 0 || bits > ir.MaxIntBits || len(word) > 10 {
			l.fail("an integer or byte type has from 1 to %d bits", ir.MaxIntBits)
		}
		if word[0] == 'i' {
			l.tok, l.number = tokType, uint64(l.m.IntType(int(bits)))
		} else {
			l.tok, l.number = tokType, uint64(l.m.ByteType(int(bits)))
			l.evidence.since(ir.VersionByteTypes)
		}
	} else if strings.HasPrefix(word, "f0x") {
		l.tok = tokFloat
	} else if strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x") {
		var err error
		l.number, err = strconv.ParseUint(word[3:], 16, 64)
		l.tok, l.negative, l.wide = tokInt, false, err != nil || word[0] == 's'
	}
}

func (l *lexer) scanNumber(start int) {
	s, i := l.src, start
	l.negative = s[i] == '-'
	if !isDigit(s[i]) {
		i++
	}
	n, end := scanDigits(s, i)
	l.tok, l.number, l.wide, l.from, l.to, l.end = tokInt, n, false, start, end, end
	if end-i > 19 {
		_, err := strconv.ParseUint(s[i:end], 10, 64)
		l.wide = err != nil
	}
	if c := l.byteAt(end); !nameChars[c] && c != ':' && end > i {
		return
	}
	wordEnd := skipName(s, end)
	switch {
	case l.byteAt(wordEnd) == ':':
		l.tok, l.to, l.end = tokLabel, wordEnd, wordEnd+1
		if wordEnd == end && i == start {
			l.tok = tokLabelID
		}
		return
	case end == i:
		if end = skipSpecialFloat(s, i); end == i {
			l.failCharacter(start)
		}
	case strings.HasPrefix(s[i:], "0x"):
		if end = wordEnd; s[end-1]|0x20 == 'p' && l.byteAt(end) == '+' { // as in 0x1.8p+1
			_, end = scanDigits(s, end+1)
		}
	case s[end] == '.':
		_, end = scanDigits(s, end+1)
		if l.byteAt(end)|0x20 == 'e' {
			if end++; l.byteAt(end) == '+' || l.byteAt(end) == '-' {
				end++
			}
			_, end = scanDigits(s, end)
		}
	default:
		return // as in [2x i8]
	}
	l.tok, l.to, l.end = tokFloat, end, end
}

func (l *lexer) keyword() *keyword { return &l.keywords.rows[l.row] }

// text returns the name or string that the token holds.
func (l *lexer) text() string {
	if l.quoted {
		return unescape(l.src[l.from:l.to])
	}
	return l.src[l.from:l.to]
}

func unescape(s string) string {
	i := strings.IndexByte(s, '\\')
	if i < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	b.WriteString(s[:i])
	for ; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) && hexDigit(s[i+1])|hexDigit(s[i+2]) < 16 {
			c = hexDigit(s[i+1])<<4 | hexDigit(s[i+2])
			i += 2
		}
		b.WriteByte(c)
	}
	return b.String()
}

// hexDigit returns 16 for a byte that is not one.
func hexDigit(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}
