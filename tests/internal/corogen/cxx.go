package corogen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// RandomCXX returns C++ with a case for each of the seeds from first on. A seed gives the same
// case whatever its neighbours, so a failure can be made again alone. The file includes
// prelude.h of tests/coro/testdata/random, and is linked with runtime.cpp there.
func RandomCXX(first, count int) string {
	var out, table text
	out.line(`#include "prelude.h"`)
	for seed := first; seed < first+count; seed++ {
		g := &cxxWriter{dice: diceOf(seed), out: &out}
		kinds := []string{"lazy", "rethrows", "eager", "detached"}
		if g.oneIn(3) {
			kind := pick(g.dice, "lazy", "lazy", "rethrows")
			if g.child = g.coroutine(fmt.Sprint("child", seed), kind, 6); kind == "rethrows" {
				kinds[2] = "lazy" // the child's exception would leave an eager ramp, where nothing catches it
			}
		}
		call := g.coroutine(fmt.Sprint("case", seed), pick(g.dice, kinds...), 8+g.IntN(24))
		table.line(`  {"case%d", [] { try { drive(%s); } catch (int e) { mix(e); } }},`, seed, call("mix(1)"))
	}
	out.line("const Case cases[] = {\n%s  {}};", &table)
	return out.String()
}

type dice struct{ *rand.Rand }

func diceOf(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A variable is in scope. An array stands for anything that takes an index below its length.
type variable struct {
	name   string
	kind   variableKind
	elem   string // of an array or a pointer
	length int
}

type variableKind int

const (
	scalar  variableKind = iota
	reading              // an expression that cannot be assigned to
	array
	pointer // to one element
	pod
	lambda
)

type cxxWriter struct {
	dice
	out       *text
	child     func(seed string) string // writes a call of a coroutine that may be awaited
	scope     []variable
	names     int
	budget    int // of statements
	depth     int
	inLoop    bool
	noSuspend bool
}

func (g *cxxWriter) line(format string, args ...any) {
	g.out.WriteString(strings.Repeat("  ", g.depth))
	g.out.line(format, args...)
}

func (g *cxxWriter) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *cxxWriter) declare(v variable) { g.scope = append(g.scope, v) }

// find picks a variable of a kind from some of the scope.
func (g *cxxWriter) find(scope []variable, kind variableKind, elem string) (v variable, at int, ok bool) {
	seen := 0
	for i, candidate := range scope {
		if candidate.kind == kind && (elem == "" || candidate.elem == elem) {
			if seen++; g.oneIn(seen) {
				v, at, ok = candidate, i, true
			}
		}
	}
	return v, at, ok
}

// coroutine writes one, and returns what writes a call of it.
func (g *cxxWriter) coroutine(name, kind string, budget int) func(seed string) string {
	g.scope, g.budget = []variable{{name: "a", kind: scalar}}, budget
	params, args := "u64 a", ""
	for range g.IntN(3) {
		param, n := g.fresh("p"), pick(g.dice, 1, 3, 5, 9, 40)
		switch g.IntN(3) {
		case 0:
			params, args = params+fmt.Sprintf(", Pod<%d> %s", n, param), args+fmt.Sprintf(", makePod<%d>(%d)", n, g.names)
			g.declarePod(param, n)
		case 1:
			params, args = params+fmt.Sprintf(", Object<%d, 8> %s", n, param), args+fmt.Sprintf(", Object<%d, 8>(%d)", n, g.names)
			g.declare(variable{name: param + ".get()", kind: reading})
		default:
			params, args = params+", "+pick(g.dice, integers...)+" "+param, args+", mix(2)"
			g.declare(variable{name: param, kind: scalar})
		}
	}
	const allExtras = 31
	extras := pick(g.dice, 0, g.IntN(allExtras+1))
	g.line("%sTask<%s, %d> %s(%s) {", pick(g.dice, "", "static ", "[[gnu::noinline]] "), kind, extras, name, params)
	g.depth++
	for g.budget > 0 {
		g.statement()
	}
	g.line("co_return %s;", g.expression(2))
	g.depth--
	g.line("}")
	return func(seed string) string { return name + "(" + seed + args + ")" }
}

var integers = []string{"u8", "u16", "u32", "u64"}

func (g *cxxWriter) declarePod(name string, n int) {
	g.declare(variable{name: name, kind: pod, length: n})
	g.declare(variable{name: name + ".v", kind: array, elem: "u32", length: n})
}

func (g *cxxWriter) element(v variable) string {
	if g.oneIn(2) {
		return fmt.Sprintf("%s[%d]", v.name, g.IntN(v.length))
	}
	return fmt.Sprintf("%s[%s %% %d]", v.name, g.expression(0), v.length)
}

// place returns something that can be assigned to.
func (g *cxxWriter) place() string {
	switch v := pick(g.dice, g.scope...); v.kind {
	case scalar:
		return v.name
	case array:
		return g.element(v)
	case pointer:
		return "*" + v.name
	}
	return "a"
}

// expression returns a u64.
func (g *cxxWriter) expression(depth int) string {
	if depth == 0 {
		switch v := pick(g.dice, g.scope...); v.kind {
		case scalar, reading:
			return "u64(" + v.name + ")"
		case array:
			return fmt.Sprintf("u64(%s[%d])", v.name, g.IntN(v.length))
		case pointer:
			return "u64(*" + v.name + ")"
		}
		return "mix(3)"
	}
	inner := func() string { return g.expression(g.IntN(depth)) }
	switch g.IntN(12) {
	case 0, 1, 2:
		return "(" + inner() + pick(g.dice, " + ", " ^ ", " * ", " - ") + inner() + ")"
	case 3:
		return fmt.Sprintf("(%s & 1 ? %s : %s)", inner(), inner(), inner())
	case 4:
		return "risky(" + inner() + ")"
	case 5:
		return fmt.Sprintf("%s(%s).get()", g.objectType(), inner())
	case 6:
		if v, _, ok := g.find(g.scope, pod, ""); ok {
			return fmt.Sprintf("takePod(%s, %s)", v.name, inner())
		}
		return fmt.Sprintf("takePod(makePod<%d>(%s), %s)", pick(g.dice, 2, 7, 20), inner(), inner())
	case 7:
		if v, _, ok := g.find(g.scope, lambda, ""); ok {
			return v.name + "()"
		}
	case 8, 9:
		if !g.noSuspend {
			return "(" + g.await(inner()) + ")"
		}
	case 10:
		return "u64(" + g.place() + ")"
	}
	return "mix(" + inner() + ")"
}

func (g *cxxWriter) objectType() string {
	return fmt.Sprintf("Object<%d, %d>", pick(g.dice, 1, 8, 24, 100), g.alignment(8))
}

func (g *cxxWriter) alignment(least int) int {
	if g.oneIn(16) {
		return pick(g.dice, 32, 64)
	}
	return max(least, pick(g.dice, 1, 1, 4, 8, 16))
}

func (g *cxxWriter) await(operand string) string {
	switch n := g.IntN(12); {
	case n < 3 && g.child != nil:
		return "co_await " + g.child(operand)
	case n == 3:
		return fmt.Sprintf("co_await Receive<%d>()", pick(g.dice, 1, 12, 64))
	case n == 4:
		return "co_yield " + pick(g.dice, "u16("+operand+")", "makePod<6>("+operand+")", g.place())
	}
	return fmt.Sprintf("co_await %s{%s}", pick(g.dice, "Pause", "Pause", "Pause", "MaybeReady", "MaybeStay", "Throwing", "Transfer", "AtOnce"), operand)
}

// block writes statements in a scope of their own, between two lines.
func (g *cxxWriter) block(open, end string, inside ...variable) {
	outer := len(g.scope)
	g.line("%s", open)
	g.scope = append(g.scope, inside...)
	g.depth++
	for n := 1 + g.IntN(5); n > 0 && g.budget > 0; n-- {
		g.statement()
	}
	// A last use keeps some of the scope's variables alive to its end.
	for _, v := range g.scope[outer:] {
		if v.kind == array && g.oneIn(2) {
			g.line("mix(%s);", g.element(v))
		}
	}
	g.depth--
	g.scope = g.scope[:outer]
	g.line("%s", end)
}

func (g *cxxWriter) statement() {
	g.budget--
	const deepest = 5
	switch n := g.IntN(20); {
	case n < 6:
		g.declaration()
	case n < 11:
		g.effect()
	case n < 15 && !g.noSuspend:
		g.line("%s;", g.await(g.expression(0)))
	case g.depth < deepest:
		g.control()
	}
}

func (g *cxxWriter) control() {
	condition := func() string { return g.expression(1) + " & " + pick(g.dice, "1", "2", "4") }
	loop := func(open, end string, inside ...variable) {
		defer func(was bool) { g.inLoop = was }(g.inLoop)
		g.inLoop = true
		g.block(open, end, inside...)
	}
	switch name := g.fresh("i"); g.IntN(11) {
	case 0, 1:
		g.block("{", "}")
	case 2, 3:
		if g.block("if ("+condition()+") {", "}"); g.oneIn(2) {
			g.block("else {", "}")
		}
	case 4:
		loop(fmt.Sprintf("for (u32 %s = 0; %[1]s < %d; %[1]s++) {", name, 2+g.IntN(2)), "}", variable{name: name, kind: reading})
	case 5:
		loop("do {", "} while (choose(2) > 0);")
	case 6:
		loop(fmt.Sprintf("for (Counter %s = counter(%s); %[1]s.next();) {", name, g.expression(0)), "}",
			variable{name: name + ".h.promise().value", kind: reading})
	case 7:
		g.line("switch (%s %% 4) {", g.expression(1))
		for c := range 3 {
			g.block(fmt.Sprintf("case %d: {", c), pick(g.dice, "}", "} break;"))
		}
		g.line("}")
	case 8:
		g.block("try {", "}")
		defer func(was bool) { g.noSuspend = was }(g.noSuspend)
		g.noSuspend = true
		g.block("catch (int "+name+") {", "}", variable{name: name, kind: reading})
	case 9:
		// A loop with two entries.
		g.line("if (%s) goto %s_b;", condition(), name)
		g.block(name+"_a: {", "}")
		g.block(name+"_b: {", "}")
		g.line("if (choose(2) > 0) goto %s_a;", name)
	default:
		exits := []string{"throw 7", "co_return " + g.expression(0)}
		if g.inLoop {
			exits = append(exits, "break", "break", "continue", "continue")
		}
		g.line("if (mix(4) %% 3 == 0) %s;", pick(g.dice, exits...))
	}
}

func (g *cxxWriter) declaration() {
	name := g.fresh("v")
	target, _, hasArray := g.find(g.scope, array, "")
	switch n := g.IntN(14); {
	case n < 3:
		t, kind := pick(g.dice, "u8", "u16", "u32", "u64", "u64", "u128", "bool"), scalar
		if t == "bool" {
			kind = reading // what is lent out gets random bytes, which a bool must not have
		}
		g.line("%s %s = %s;", t, name, g.expression(2))
		g.declare(variable{name: name, kind: kind})
	case n == 3:
		t, initial, read := "u32x4", "u32x4{1, 2, 3, 4} * u32(%s)", "%s[a & 3]"
		if g.oneIn(2) {
			t, initial, read = pick(g.dice, "float", "double", "long double"), "u16(%s)", "%s * 2"
		}
		g.line("%s %s = "+initial+";", t, name, g.expression(1))
		g.declare(variable{name: fmt.Sprintf(read, name), kind: reading})
	case n == 4:
		g.line("%s %s{%s};", g.objectType(), name, g.expression(1))
		g.declare(variable{name: name + ".get()", kind: reading})
	case n == 5:
		g.line("Tally %s{%s};", name, g.expression(1))
		g.declare(variable{name: name + ".n", kind: scalar})
	case n == 6:
		length := pick(g.dice, 2, 5, 9, 40)
		g.line("%s %s = makePod<%d>(%s);", pick(g.dice, "auto", "auto &&"), name, length, g.expression(1))
		g.declarePod(name, length)
	case n == 7:
		defer func(was bool) { g.noSuspend = was }(g.noSuspend)
		g.noSuspend = true
		g.line("auto %s = [&] %s{ return u64(%s += %s); };", name, pick(g.dice, "", "() __attribute__((noinline)) "), g.place(), g.expression(1))
		g.declare(variable{name: name, kind: lambda})
	case n < 10 && hasArray:
		g.line("%s *%s = %s;", target.elem, name, g.address(g.scope, target))
		g.declare(variable{name: name, kind: pointer, elem: target.elem})
	case n == 10 && hasArray:
		g.line("Span<%s> %s{&%s[0], %d};", target.elem, name, target.name, target.length)
		g.declare(variable{name: name, kind: array, elem: target.elem, length: target.length})
	default:
		g.array(name)
	}
}

func (g *cxxWriter) array(name string) {
	size := g.IntN(len(integers))
	v := variable{name: name, kind: array, elem: integers[size], length: pick(g.dice, 1, 2, 3, 7, 16, 33)}
	align := g.alignment(1 << size)
	g.line("alignas(%d) %s %s[%d];", align, v.elem, name, v.length)
	switch g.IntN(6) {
	case 5:
		for _, k := range g.Perm(v.length) {
			g.line("%s[%d] = %s;", name, k, g.expression(k%2))
		}
	case 0:
		g.line("fill(%s, sizeof %[1]s), check_aligned(%[1]s, %d);", name, align)
	case 1:
		g.line("fill_noescape(%s, sizeof %[1]s);", name)
	case 2:
		g.line("__builtin_memset(%s, %s, sizeof %[1]s);", name, g.expression(1))
	case 3:
		// The rest is written after a suspend, perhaps.
		g.line("%s[0] = mix(5);\nmix(%s);", name, g.expression(2))
		g.line("for (u32 k = 1; k < %d; k++) %s[k] = a + k;", v.length, name)
	default:
		g.line("for (u32 k = 0; k < %d; k++) %s[k] = k < 2 ? %s : k;", v.length, name, g.expression(1))
	}
	g.declare(v)
}

// address returns a pointer to an element of an array, or of another of its type in some of the scope.
func (g *cxxWriter) address(scope []variable, v variable) string {
	address := "&" + g.element(v)
	switch g.IntN(5) {
	case 0, 1:
		other, _, _ := g.find(scope, array, v.elem)
		return fmt.Sprintf("%s & 1 ? %s : &%s", g.expression(1), address, g.element(other))
	case 2:
		return "same(" + address + ")"
	case 3:
		return fmt.Sprintf("(%s *)(u64(%s) + %d) - 1", v.elem, address, map[string]int{"u8": 1, "u16": 2, "u32": 4, "u64": 8}[v.elem])
	}
	return address
}

func (g *cxxWriter) effect() {
	v, _, hasArray := g.find(g.scope, array, "")
	bytes := fmt.Sprintf("&%s[0], %d * sizeof(%s)", v.name, v.length, v.elem)
	switch n := g.IntN(15); {
	case n == 12 && hasArray:
		g.line("if (%s & 1) sum(%s);", g.expression(1), bytes)
	case n > 12:
		// Storage of a type of its own, which only inlined helpers access.
		name := g.fresh("t")
		g.line("{ %s %s[%d];", pick(g.dice, "u16", "u32", "u64", "float", "double"), name, pick(g.dice, 2, 8, 33))
		g.line("  if (choose(8) == 0) scatter(%s, a), mix(gather(%[1]s));", name)
		if g.line("  scatter(%s, %s);", name, g.expression(0)); !g.noSuspend {
			g.line("  %s;", g.await("a"))
		}
		g.line("  a += gather(%s); }", name)
	case n == 0 && hasArray:
		g.line("%s(%s);", pick(g.dice, "sum", "sum_noescape", "sum_noescape", "fill", "fill_noescape"), bytes)
	case n < 3 && hasArray:
		g.line("Watch %s(%s);", g.fresh("w"), bytes)
	case n == 3:
		g.line("poke();")
	case n == 4 || n == 5:
		// What a pointer is given must outlive it, and so stands before it in the scope.
		if p, at, ok := g.find(g.scope, pointer, ""); ok {
			target, _, _ := g.find(g.scope[:at], array, p.elem)
			g.line(pick(g.dice, "%s = %s;", "%s = %s;", "point(&%s, %s);"), p.name, g.address(g.scope[:at], target))
		}
	case n == 6:
		if p, _, ok := g.find(g.scope, pod, ""); ok {
			g.line("%s = makePod<%d>(%s);", p.name, p.length, g.expression(1))
		}
	case n == 7:
		first, _, _ := g.find(g.scope, scalar, "")
		second, _, _ := g.find(g.scope, scalar, "")
		g.line("{ u64 t = %s; %[1]s = %s; %[2]s = t; }", first.name, second.name)
	case n == 8:
		g.line("mix(%s);", g.expression(2))
	default:
		g.line("%s %s %s;", g.place(), pick(g.dice, "=", "+=", "^="), g.expression(2))
	}
}
