package irgen

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	vector = "<4 x i32>"
	pair   = "{i64, double}"
)

var valueTypes = []string{"i1", "i8", "i16", "i32", "i32", "i32", "i64", "i64", "i64", "i128", "float", "double", "double", vector, pair}

func isInteger(t string) bool { return t[0] == 'i' && t != "i1" }

func widthOf(t string) int {
	width, _ := strconv.Atoi(t[1:])
	return width
}

// expressions writes the instructions that compute random values from a function's variables.
type expressions struct {
	random    *rand.Rand
	text      strings.Builder
	names     int
	types     []string // that the function favours
	variables []string // the type of each
}

func (e *expressions) line(format string, args ...any) { fmt.Fprintf(&e.text, format+"\n", args...) }

func (e *expressions) label() string {
	e.names++
	return fmt.Sprint("t", e.names)
}

func (e *expressions) value(format string, args ...any) string {
	name := "%" + e.label()
	e.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (e *expressions) constant(t string) string {
	switch t {
	case "i1":
		return pick(e.random, "true", "false")
	case "float", "double":
		return pick(e.random, "0.0", "1.0", "-2.5", "0.125", "4096.0")
	case vector:
		return fmt.Sprintf("<i32 %s, i32 %s, i32 1, i32 %s>", e.constant("i32"), e.constant("i32"), e.constant("i32"))
	case pair:
		return fmt.Sprintf("{i64 %s, double %s}", e.constant("i64"), e.constant("double"))
	}
	spare := 64 - min(64, widthOf(t))
	return fmt.Sprint(pick(e.random, 0, 1, 2, 3, -1, 8, 255, 1<<e.random.IntN(64), e.random.Int64N(200)-100, e.random.Int64()) << spare >> spare)
}

// digest returns an i64 that depends on all of a value, but for the bits of a NaN.
func (e *expressions) digest(t, v string) string {
	switch t {
	case "i64":
		return v
	case "float":
		return e.digest("double", e.value("fpext float %s to double", v))
	case "double":
		return e.value("select i1 %s, i64 7, i64 %s", e.value("fcmp uno double %s, 0.0", v), e.value("bitcast double %s to i64", v))
	case vector:
		return e.digest("i128", e.value("bitcast %s %s to i128", t, v))
	case "i128":
		return e.value("xor i64 %s, %s", e.value("trunc i128 %s to i64", v), e.value("trunc i128 %s to i64", e.value("lshr i128 %s, 64", v)))
	case pair:
		return e.value("xor i64 %s, %s", e.value("extractvalue %s %s, 0", t, v), e.digest("double", e.value("extractvalue %s %s, 1", t, v)))
	}
	return e.value("%s %s %s to i64", pick(e.random, "zext", "sext"), t, v)
}

// fromWord makes a value of any type from an i64.
func (e *expressions) fromWord(t, v string) string {
	switch t {
	case "i64":
		return v
	case "float", "double":
		return e.value("%s i64 %s to %s", pick(e.random, "sitofp", "uitofp"), v, t)
	case vector:
		return e.value("bitcast i128 %s to %s", e.fromWord("i128", v), t)
	case "i128":
		return e.value("mul i128 %s, 81985529216486895", e.value("sext i64 %s to i128", v))
	case pair:
		return e.value("insertvalue %s %s, double %s, 1", t, e.value("insertvalue %s poison, i64 %s, 0", t, v), e.fromWord("double", v))
	}
	return e.value("trunc i64 %s to %s", v, t)
}

func (e *expressions) address() string {
	address := pick(e.random, "%local", "@memory", "")
	if address == "" {
		address = e.value("load ptr, ptr %%pointer")
	}
	if e.random.IntN(3) > 0 {
		size, t := pick(e.random, 1, 2, 4, 8, 12, 16), pick(e.random, "i32", "i64")
		index := e.value("and %s %s, %d", t, e.expression(t, 0), memoryBytes/size-1)
		if e.random.IntN(3) == 0 {
			index = e.value("add %s %s, 2", t, index)
		}
		address = e.value("getelementptr [%d x i8], ptr %s, %s %s", size, address, t, index)
	}
	return e.value("getelementptr i8, ptr %s, i64 %d", address, pick(e.random, 0, 0, 8, e.random.IntN(64)))
}

func (e *expressions) leaf(t string) string {
	if e.random.IntN(6) == 0 {
		return e.constant(t)
	}
	n := 0
	for range 8 {
		if n = e.random.IntN(len(e.variables)); e.variables[n] == t {
			return e.value("load %s, ptr %%v%d", t, n)
		}
	}
	return e.fromWord(t, e.digest(e.variables[n], e.value("load %s, ptr %%v%d", e.variables[n], n)))
}

func (e *expressions) expression(t string, depth int) string {
	operand := func() string { return e.expression(t, e.random.IntN(depth)) }
	switch kind := e.random.IntN(14); {
	case depth == 0:
		return e.leaf(t)
	case t == "i1":
		return e.condition(depth)
	case kind < 2 || t == pair:
		return e.value("select i1 %s, %s %s, %[2]s %[4]s", e.condition(depth-1), t, operand(), operand())
	case kind == 2:
		other := pick(e.random, e.types...)
		return e.fromWord(t, e.digest(other, e.expression(other, depth-1)))
	case t == "float" || t == "double":
		return e.value("%s %s %s, %s", pick(e.random, "fadd", "fsub", "fmul", "fdiv"), t, operand(), operand())
	case kind < 9 || t == vector:
		return e.value("%s %s %s, %s", pick(e.random, "add", "add", "sub", "mul", "and", "or", "xor"), t, operand(), operand())
	case kind == 9:
		return e.value("load %s, ptr %s, align 1", t, e.address())
	case kind == 10:
		count := pick(e.random, fmt.Sprint(e.random.IntN(5)), fmt.Sprint(e.random.IntN(widthOf(t))), e.value("and %s %s, %d", t, operand(), widthOf(t)-1))
		return e.value("%s %s %s, %s", pick(e.random, "shl", "lshr", "ashr"), t, operand(), count)
	case kind == 11:
		divisor := pick(e.random, fmt.Sprint(1+e.random.IntN(100)), e.value("or %s %s, 1", t, e.value("lshr %s %s, 1", t, operand())))
		return e.value("%s %s %s, %s", pick(e.random, "udiv", "sdiv", "urem", "srem"), t, operand(), divisor)
	case kind == 12:
		return e.value("call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s, %[1]s %[5]s)", t, pick(e.random, "fshl", "fshr"), operand(), operand(), operand())
	}
	return e.value("call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s)", t, pick(e.random, "smin", "umax", "uadd.sat"), operand(), operand())
}

func (e *expressions) condition(depth int) string {
	t := pick(e.random, e.types...)
	switch kind := e.random.IntN(10); {
	case kind == 0 && depth > 0:
		return e.value("%s i1 %s, %s", pick(e.random, "and", "or", "xor"), e.condition(depth-1), e.condition(depth-1))
	case kind == 1 && depth > 0:
		return e.value(pick(e.random, "select i1 %s, i1 %s, i1 false", "select i1 %s, i1 true, i1 %s"), e.condition(depth-1), e.condition(depth-1))
	case kind == 2 && depth > 0:
		return e.value("xor i1 %s, true", e.condition(depth-1))
	case t == "float" || t == "double":
		pred := pick(e.random, strings.Fields("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une")...)
		return e.value("fcmp %s %s %s, %s", pred, t, e.expression(t, depth/2), e.leaf(t))
	case !isInteger(t):
		return e.leaf("i1")
	case kind < 5:
		return e.value("icmp %s %s %s, 0", pick(e.random, "eq", "ne", "slt", "sgt"), t, e.value("%s %s %s, %s", pick(e.random, "and", "and", "add", "sub"), t, e.expression(t, depth/2), e.leaf(t)))
	}
	pred := pick(e.random, strings.Fields("eq ne ugt uge ult ule sgt sge slt sle")...)
	return e.value("icmp %s %s %s, %s", pred, t, e.expression(t, depth/2), e.expression(t, depth/2))
}
