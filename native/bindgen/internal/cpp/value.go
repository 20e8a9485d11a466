package cpp

import (
	"math"
	"strconv"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// A Value is a constant with its C type: cdecl.Signed, Unsigned, Float, Pointer, or Array for a string.
// The zero value is what is not a constant.
type Value struct {
	kind  cdecl.Kind
	size  int64
	bits  uint64 // extended to 64 bits, as its sign says
	float float64
	text  string
}

// String returns the value as a Go literal.
func (v Value) String() string {
	switch v.kind {
	case cdecl.Signed:
		return strconv.FormatInt(int64(v.bits), 10)
	case cdecl.Float:
		text := strconv.FormatFloat(v.float, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case cdecl.Array:
		return strconv.Quote(v.text)
	default:
		return strconv.FormatUint(v.bits, 10)
	}
}

// EnumeratorValue returns a constant of an enum. It is an int if it fits one.
func EnumeratorValue(enum *cdecl.Type, e cdecl.Enumerator) Value {
	v := integer(enum.Elem.Kind, enum.Size, uint64(e.Value))
	if asInt := integer(cdecl.Signed, 4, v.bits); asInt.bits == v.bits && (v.kind == cdecl.Signed || int64(v.bits) >= 0) {
		return asInt
	}
	return v
}

func integer(kind cdecl.Kind, size int64, bits uint64) Value {
	unused := 64 - 8*size
	if bits <<= unused; kind == cdecl.Signed {
		return Value{kind: kind, size: size, bits: uint64(int64(bits) >> unused)}
	}
	return Value{kind: kind, size: size, bits: bits >> unused}
}

func floating(size int64, f float64) Value {
	if size == 4 {
		f = float64(float32(f))
	}
	if math.IsInf(f, 0) || math.IsNaN(f) || f == 0 && math.Signbit(f) { // Go has no such constants
		return Value{}
	}
	return Value{kind: cdecl.Float, size: size, float: f}
}

func truth(b bool) Value {
	if b {
		return integer(cdecl.Signed, 4, 1)
	}
	return integer(cdecl.Signed, 4, 0)
}

func (v Value) isInteger() bool { return v.kind == cdecl.Signed || v.kind == cdecl.Unsigned }
func (v Value) isNumber() bool  { return v.isInteger() || v.kind == cdecl.Float }
func (v Value) isTrue() bool    { return v.bits != 0 || v.float != 0 }

// convert is a cast.
func (v Value) convert(kind cdecl.Kind, size int64) Value {
	toInteger := kind == cdecl.Signed || kind == cdecl.Unsigned
	switch {
	case !v.isNumber() && v.kind != cdecl.Pointer:
	case kind == cdecl.Bool:
		return truth(v.isTrue())
	case kind == cdecl.Float && v.kind == cdecl.Float:
		return floating(size, v.float)
	case kind == cdecl.Float && v.kind == cdecl.Signed:
		return floating(size, float64(int64(v.bits)))
	case kind == cdecl.Float:
		return floating(size, float64(v.bits))
	case v.kind == cdecl.Float && toInteger && math.Abs(v.float) < 1<<63:
		return integer(kind, size, uint64(int64(v.float)))
	case v.kind != cdecl.Float && (toInteger || kind == cdecl.Pointer):
		return integer(kind, size, v.bits)
	}
	return Value{}
}

func (v Value) promoted() Value {
	if v.isInteger() && v.size < 4 {
		return v.convert(cdecl.Signed, 4)
	}
	return v
}

// balance applies the usual arithmetic conversions.
func balance(a, b Value) (Value, Value) {
	a, b = a.promoted(), b.promoted()
	common := a
	if (b.kind == cdecl.Float) != (a.kind == cdecl.Float) {
		if b.kind == cdecl.Float {
			common = b
		}
	} else if b.size > a.size || b.size == a.size && b.kind == cdecl.Unsigned {
		common = b
	}
	return a.convert(common.kind, common.size), b.convert(common.kind, common.size)
}

func unary(operator string, v Value) Value {
	switch v = v.promoted(); {
	case !v.isNumber():
	case operator == "+":
		return v
	case operator == "!":
		return truth(!v.isTrue())
	case operator == "-" && v.kind == cdecl.Float:
		return floating(v.size, -v.float)
	case operator == "-":
		return integer(v.kind, v.size, -v.bits)
	case v.isInteger():
		return integer(v.kind, v.size, ^v.bits)
	}
	return Value{}
}

func binary(operator string, a, b Value) Value {
	if !a.isNumber() || !b.isNumber() {
		return Value{}
	}
	switch operator {
	case "&&":
		return truth(a.isTrue() && b.isTrue())
	case "||":
		return truth(a.isTrue() || b.isTrue())
	case "<<", ">>":
		return shift(operator, a.promoted(), b)
	}
	switch a, b = balance(a, b); {
	case a.kind != b.kind:
		return Value{}
	case a.kind == cdecl.Float:
		return arithmetic(operator, a.float, b.float, func(f float64) Value { return floating(a.size, f) })
	case a.kind == cdecl.Signed:
		return integerArithmetic(operator, int64(a.bits), int64(b.bits), a)
	}
	return integerArithmetic(operator, a.bits, b.bits, a)
}

func shift(operator string, a, count Value) Value {
	switch {
	case !a.isInteger() || !count.isInteger() || count.bits >= uint64(8*a.size):
		return Value{}
	case operator == "<<":
		return integer(a.kind, a.size, a.bits<<count.bits)
	case a.kind == cdecl.Signed:
		return integer(a.kind, a.size, uint64(int64(a.bits)>>count.bits))
	}
	return integer(a.kind, a.size, a.bits>>count.bits)
}

func integerArithmetic[T int64 | uint64](operator string, a, b T, like Value) Value {
	result := func(n T) Value { return integer(like.kind, like.size, uint64(n)) }
	switch {
	case operator == "&":
		return result(a & b)
	case operator == "|":
		return result(a | b)
	case operator == "^":
		return result(a ^ b)
	case operator == "%" && b != 0:
		return result(a % b)
	}
	return arithmetic(operator, a, b, result)
}

func arithmetic[T int64 | uint64 | float64](operator string, a, b T, result func(T) Value) Value {
	switch operator {
	case "+":
		return result(a + b)
	case "-":
		return result(a - b)
	case "*":
		return result(a * b)
	case "/":
		if b != 0 {
			return result(a / b)
		}
	case "<", ">", "<=", ">=", "==":
		return truth(a < b && operator[0] == '<' || a > b && operator[0] == '>' || a == b && len(operator) == 2)
	case "!=":
		return truth(a != b)
	}
	return Value{}
}
