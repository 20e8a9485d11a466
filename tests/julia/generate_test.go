package julia

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes random kernels for check.jl: a few objects that alias, hold each other,
// escape now and then, and cross branches, loops, handlers and collections.
type generator struct {
	*rand.Rand
	strings.Builder
	// kinds and escapes narrow each kernel to a few features, or every object would escape.
	kinds   []string
	escapes bool
	tries   bool
	loops   int
	inTry   int
}

func randomKernels(seed uint64, count int) string {
	var all strings.Builder
	for n := range uint64(count) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, n))}
		g.kernel(fmt.Sprintf("k_random_%d_%d", seed, n))
		all.WriteString(g.String())
	}
	return all.String()
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) kernel(name string) {
	g.kinds = []string{"c", g.pick("c", "h", "h", "m", "s", "d", "b", "o"), g.pick("c", "h", "m", "s")}
	g.escapes, g.tries = g.IntN(3) > 0, g.IntN(3) == 0
	g.line("function %s(n)\nt = n", name)
	declared := map[string]bool{}
	for _, kind := range g.kinds {
		if !declared[kind] {
			declared[kind] = true
			first, second := g.create(kind, "n"), g.pick(kind+"1", g.create(kind, "2n"))
			if kind == "c" {
				first, second = "same(Cell(n))", g.pick("c1", "same(Cell(2n))")
			}
			g.line("%s1 = %s\n%[1]s2 = %[3]s", kind, first, second)
		}
	}
	g.block(0, 4+g.IntN(6))
	for _, kind := range g.kinds {
		g.line("t = 3t + %s", g.read(kind))
	}
	g.line("t\nend\n")
}

func (g *generator) variable(kind string) string { return kind + g.pick("1", "2") }

func (g *generator) number() string {
	if g.loops > 0 && g.IntN(2) == 0 {
		return fmt.Sprintf("(n + i%d)", g.loops)
	}
	return g.pick("n", "(n + 1)", "t")
}

func (g *generator) condition() string {
	return fmt.Sprintf("%s & 3 %s %d", g.number(), g.pick("==", "!=", "<"), 1+g.IntN(2))
}

func (g *generator) cell() string {
	return g.pick("c1", "c2", "same(Cell("+g.number()+"))", "fresh("+g.number()+")")
}

func (g *generator) create(kind, number string) string {
	switch kind {
	case "h":
		return "same(Holder(" + g.cell() + "))"
	case "m":
		return "same(Maybe(" + number + "))"
	case "s":
		return "same(Slot(" + g.anything() + "))"
	case "d":
		return "(d = same(Node(" + number + ")); d.next = d; d)"
	case "b":
		return "zeroed(Buffer{4}())"
	case "o":
		return fmt.Sprintf("same(Outer(Inline(%s, %s, %s)))", g.cell(), number, g.cell())
	}
	return g.pick(g.cell(), g.cell(), "kept_cell("+number+")")
}

func (g *generator) anything() string {
	return g.pick(g.cell(), g.number()+" + 5000", "Float64("+g.number()+" & 255)", "Inline(c1, n, c2)")
}

func (g *generator) read(kind string) string {
	v := g.variable(kind)
	switch kind {
	case "h":
		return v + ".child.x"
	case "m":
		return fmt.Sprintf("(isdefined(%s, :child) ? %[1]s.child.x : %[1]s.n)", v)
	case "s":
		return "(x = " + v + ".value; x isa Cell ? x.x : x isa Int ? x : x isa Float64 ? unsafe_trunc(Int, x) : (x::Inline).other.x)"
	case "d":
		return v + g.pick(".x", ".next.x", ".next.next.x")
	case "b":
		return fmt.Sprintf("word(%s, %s & 3 + 1)", v, g.number())
	case "o":
		return v + ".inline." + g.pick("child.x", "n", "other.x")
	}
	return v + ".x"
}

func (g *generator) write(kind string) string {
	v := g.variable(kind)
	switch kind {
	case "h":
		return g.pick(v+".child = "+g.cell(), v+".child.x += 1", g.variable("c")+" = "+v+".child")
	case "m":
		return g.pick(v+".child = "+g.cell(), v+".n += 2")
	case "s":
		return v + ".value = " + g.anything()
	case "d":
		return g.pick(v+".next = "+g.variable(kind), v+".next.x += 3")
	case "b":
		return fmt.Sprintf("word!(%s, t, %s & 3 + 1)", v, g.number())
	case "o":
		return v + ".inline = " + g.pick(g.variable(kind)+".inline", fmt.Sprintf("Inline(%s, t, %s)", g.cell(), g.cell()))
	}
	return v + ".x += " + g.number()
}

func (g *generator) block(depth, statements int) {
	for range statements {
		if kind := g.pick(g.kinds...); depth < 3 && g.IntN(4) == 0 {
			g.compound(kind, depth+1)
		} else {
			g.simple(kind)
		}
	}
}

func (g *generator) simple(kind string) {
	v := g.variable(kind)
	switch choice := g.IntN(16); {
	case choice < 2:
		g.line("%s = %s", v, g.create(kind, g.number()))
	case choice < 4:
		g.line("%s = %s", v, g.pick(g.variable(kind), fmt.Sprintf("ifelse(%s, %s1, %[2]s2)", g.condition(), kind)))
	case choice < 7:
		g.line("%s", g.write(kind))
	case choice < 9:
		g.line("t = 3t + %s", g.read(kind))
	case choice < 10:
		g.line("t += same(%s1) === same(%[1]s2)", kind)
	case choice < 11:
		g.line("collect()")
	case choice < 12 && kind == "h":
		g.line("let p = %s; GC.@preserve p (p.child = fresh(t); collect(); t += alive()); end", v)
	case choice < 14 && g.escapes:
		g.line("%s && keep(%s)\n%s", g.condition(), v, g.pick("poke()", "collect()", ""))
	case g.inTry > 0:
		g.line("may_throw(%s & 7)", g.number())
	case g.escapes:
		g.line("n == %d && throw(Failure(%s))", g.IntN(5), v) // check.jl measures with n = 10, which must not throw
	default:
		g.line("%s", g.write(kind))
	}
}

func (g *generator) compound(kind string, depth int) {
	switch choice := g.IntN(6); {
	case choice < 3 && g.tries:
		g.line("try")
		g.inTry++
		g.block(depth, 1+g.IntN(3))
		g.line("may_throw(%s & 3)", g.number())
		g.block(depth, g.IntN(3))
		g.inTry--
		g.line("catch")
		g.block(depth, g.IntN(3))
	case choice < 2 || choice == 3:
		g.line("if %s", g.condition())
		g.block(depth, 1+g.IntN(3))
		g.line("else")
		g.block(depth, g.IntN(3))
	case choice == 4:
		g.loops++
		g.line("for i%d in 1:n & 3", g.loops)
		g.block(depth, 2+g.IntN(4))
		g.loops--
	default:
		g.line("p%d = %s\nGC.@preserve p%[1]d begin", depth, g.variable(kind))
		g.block(depth, 1+g.IntN(3))
	}
	g.line("end")
}
