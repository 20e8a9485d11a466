package julia

import (
	"fmt"
	"math/rand/v2"
	"slices"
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

func randomKernels(first, count uint64) string {
	var all strings.Builder
	for seed := first; seed < first+count; seed++ {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		g.kernel(fmt.Sprintf("k_random_%d", seed))
		all.WriteString(g.String())
	}
	return all.String()
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

// The kinds of variable, by the letter that their names start with.
const (
	cell     = "c"
	holder   = "h" // holds a cell
	maybe    = "m" // holds a number, and perhaps a cell
	slot     = "s" // holds anything
	node     = "d" // holds its own kind
	buffer   = "b" // is reached by its address
	outer    = "o" // holds a struct of cells and a number
	vector   = "v" // of numbers
	cells    = "w" // is a vector of cells
	indexed  = "q" // holds cells, and is read at a variable offset
	tagged   = "u" // holds unions
	link     = "l" // holds a cell in an atomic field
	narrow   = "y" // has fields of several sizes
	tuple    = "e" // is a value that holds cells
	anything = "a" // has one of several types
)

func (g *generator) kernel(name string) {
	g.kinds = []string{
		cell, g.pick(cell, holder, maybe, slot),
		g.pick(holder, slot, node, buffer, outer, vector, cells, indexed, tagged, link, narrow, tuple, anything),
	}
	g.escapes, g.tries = g.IntN(3) > 0, g.IntN(3) == 0
	g.line("function %s(n)\nt = n\nc1 = same(Cell(n))\nc2 = %s", name, g.pick("c1", "same(Cell(2n))"))
	for _, kind := range slices.Compact(slices.Clone(g.kinds))[1:] {
		g.line("%s1 = %s\n%[1]s2 = %[3]s", kind, g.create(kind, "n"), g.pick(kind+"1", g.create(kind, "2n")))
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

func (g *generator) index() string { return g.pick("1", "2", g.number()+" & 1 + 1") }

func (g *generator) condition() string {
	return fmt.Sprintf("%s & 3 %s %d", g.number(), g.pick("==", "!=", "<"), 1+g.IntN(2))
}

func (g *generator) cell() string {
	return g.pick("c1", "c2", "same(Cell("+g.number()+"))", "fresh("+g.number()+")")
}

func (g *generator) anything() string {
	return g.pick(g.cell(), g.cell(), g.number()+" + 5000", "Float64("+g.number()+" & 255)", "Inline(c1, n, c2)", "nothing", "Pair2(t, 2)")
}

func (g *generator) create(kind, number string) string {
	switch kind {
	case holder:
		return "same(Holder(" + g.cell() + "))"
	case maybe:
		return "same(Maybe(" + number + "))"
	case slot:
		return "same(Slot(" + g.anything() + "))"
	case node:
		return "(d = same(Node(" + number + ")); d.next = d; d)"
	case buffer:
		return "zeroed(Buffer{4}())"
	case outer:
		return fmt.Sprintf("same(Outer(Inline(%s, %s, %s)))", g.cell(), number, g.cell())
	case vector:
		return "two(" + number + ", 5)"
	case cells:
		return fmt.Sprintf("two(%s, %s)", g.cell(), g.cell())
	case indexed:
		return fmt.Sprintf("same(Cells((%s, %s)))", g.cell(), g.cell())
	case tagged:
		return fmt.Sprintf("same(Tagged(%s, %s))", g.pick(number, "nothing", "2.0"), g.pick(g.cell(), "nothing"))
	case link:
		return fmt.Sprintf("same(Link(%s, %s))", g.cell(), number)
	case narrow:
		return fmt.Sprintf("same(Bytes(%s %% UInt8, 3, 2f0, %[1]s & 255))", number)
	case tuple:
		return fmt.Sprintf("(%s, %s)", g.cell(), g.cell())
	case anything:
		return "hide(" + g.anything() + ")"
	}
	return g.pick(g.cell(), g.cell(), "kept_cell("+number+")")
}

func (g *generator) read(kind string) string {
	v := g.variable(kind)
	switch kind {
	case holder:
		return v + ".child.x"
	case maybe:
		return fmt.Sprintf("(isdefined(%s, :child) ? %[1]s.child.x : %[1]s.n)", v)
	case slot:
		return "number(" + v + ".value)"
	case node:
		return v + g.pick(".x", ".next.x", ".next.next.x")
	case buffer:
		return fmt.Sprintf("word(%s, %s & 3 + 1)", v, g.number())
	case outer:
		return v + ".inline." + g.pick("child.x", "n", "other.x")
	case vector, cells, tuple:
		return fmt.Sprintf("number(@inbounds %s[%s])", v, g.index())
	case indexed:
		return fmt.Sprintf("(@inbounds %s.cells[%s]).x", v, g.index())
	case tagged:
		return "number(" + v + g.pick(".bits)", ".child)")
	case link:
		return g.pick("(@atomic "+v+".child).x", v+".n")
	case narrow:
		return g.pick(v+".a", v+".b", "unsafe_trunc(Int, "+v+".c + "+v+".d)")
	case anything:
		return "number(" + v + ")"
	}
	return v + ".x"
}

func (g *generator) write(kind string) string {
	v := g.variable(kind)
	switch kind {
	case holder:
		lent := v + ".child = fresh(t); t += ccall(ALIVE_AFTER_COLLECT, Int, (Ref{Holder},), " + v + ")"
		return g.pick(v+".child = "+g.cell(), v+".child.x += 1", g.variable(cell)+" = "+v+".child", g.pick(lent, "bump("+v+".child)"))
	case maybe:
		return g.pick(v+".child = "+g.cell(), v+".n += 2")
	case slot:
		return v + ".value = " + g.pick(g.anything(), g.anything(), g.variable(kind)+".value")
	case node:
		return g.pick(v+".next = "+g.variable(kind), v+".next.x += 3", v+" = "+v+".next")
	case buffer:
		return fmt.Sprintf("word!(%s, t, %s & 3 + 1)", v, g.number())
	case outer:
		return v + ".inline = " + g.pick(g.variable(kind)+".inline", fmt.Sprintf("Inline(%s, t, %s)", g.cell(), g.cell()))
	case vector:
		return g.pick(fmt.Sprintf("@inbounds %s[%s] += t", v, g.index()), "ccall(BUMP, Cvoid, (Ptr{Int},), "+v+")",
			"let v = "+v+"; GC.@preserve v (p = pointer(v); collect(); unsafe_store!(p, unsafe_load(p, 2) + t)); end")
	case cells:
		return fmt.Sprintf("@inbounds %s[%s] = %s", v, g.index(), g.cell())
	case indexed:
		return v + ".cells = " + g.pick(g.variable(kind)+".cells", "("+g.cell()+", "+g.cell()+")")
	case tagged:
		return v + g.pick(".bits = "+g.pick("t", "nothing", "4.0", g.variable(kind)+".bits"), ".child = "+g.pick(g.cell(), "nothing"))
	case link:
		return g.pick("@atomic "+v+".child = "+g.cell(), "c1 = @atomicswap "+v+".child = "+g.cell(),
			"t += (@atomicreplace "+v+".child c1 => "+g.cell()+").success")
	case narrow:
		return v + g.pick(".a = t % UInt8", ".b = t % UInt16", ".c = t & 7", ".d = t & 15")
	case tuple:
		return fmt.Sprintf("(@inbounds %s[%s]).x += 1", v, g.index())
	case anything:
		return fmt.Sprintf("%s isa Cell ? (%[1]s.x += 1) : %[1]s isa Pair2 && (%[1]s.a += 1)", v)
	}
	return g.pick(v+".x += "+g.number(), v+".x += "+g.number(), v+".x = t", "bump("+v+")",
		"let r = Ref("+v+".x); ccall(BUMP, Cvoid, (Ref{Int},), r); "+v+".x = r[]; end")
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
	switch choice := g.IntN(18); {
	case choice < 2:
		g.line("%s = %s", v, g.create(kind, g.number()))
	case choice < 4:
		g.line("%s = %s", v, g.pick(g.variable(kind), fmt.Sprintf("ifelse(%s, %s1, %[2]s2)", g.condition(), kind)))
	case choice < 7:
		g.line("%s", g.write(kind))
	case choice < 9:
		g.line("t = 3t + %s", g.read(kind))
	case choice < 10 && kind != anything && kind != tuple: // those have no identity
		g.line("t += same(%s1) === same(%s)", kind, g.pick(kind+"2", kind+"2", g.create(kind, "t")))
	case choice < 11:
		g.line("collect()")
	case choice < 12 && g.loops > 0:
		g.line("%s && %s", g.condition(), g.pick("break", "continue"))
	case choice < 12:
		g.line("%s && return t + %s", g.condition(), g.read(kind))
	case choice < 14 && (kind == holder || kind == maybe || kind == tagged):
		g.line("let p = %s; GC.@preserve p (p.child = fresh(t); collect(); t += alive()); end", v)
	case choice < 16 && g.escapes:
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
		if g.inTry > 0 {
			g.line("may_throw(%s & 3)", g.number())
		}
	case choice < 2 || choice == 3:
		g.line("if %s", g.condition())
		g.block(depth, 1+g.IntN(3))
		g.line("else")
		g.block(depth, g.IntN(3))
	case choice == 4:
		g.loops++
		g.line("for i%d in 1:%s", g.loops, g.pick("n & 3", "n & 3", "2"))
		g.block(depth, 2+g.IntN(4))
		g.loops--
	default:
		g.line("p%d = %s\nGC.@preserve p%[1]d begin", depth, g.variable(kind))
		g.block(depth, 1+g.IntN(3))
	}
	g.line("end")
}
