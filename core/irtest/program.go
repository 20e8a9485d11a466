package irtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// RandomProgram returns a module whose @main, for Run, has any shape of control flow, irreducible
// and unreachable parts included. Its variables are allocas. Some of those have lifetime markers,
// in no sensible places, and one in two of these has its address kept in @kept.
func RandomProgram(random *rand.Rand) string {
	g := generator{Rand: random, blocks: 2 + random.IntN(20), plain: 1 + random.IntN(8), scoped: random.IntN(4)}
	g.WriteString(`@spare = global i64 7
@kept = global ptr @spare
declare void @emit(i64)
declare i64 @input()
declare void @rare() cold
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i64 @main() {
entry:
`)
	for n := range g.plain {
		g.line("%%v%d = alloca i64", n)
		g.line("store i64 %d, ptr %%v%d", random.IntN(3), n)
	}
	for n := range g.scoped {
		g.line("%%s%d = alloca i64", n)
	}
	g.line("%%carried = alloca i64")
	g.line("br label %%b0")
	for b := range g.blocks {
		fmt.Fprintf(&g, "b%d:\n", b)
		for range random.IntN(3) * random.IntN(4) {
			g.statement()
		}
		g.terminator(b)
	}
	g.WriteString("}\n")
	return g.String()
}

type generator struct {
	*rand.Rand
	strings.Builder
	blocks, plain, scoped, values int
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	g.values++
	name := fmt.Sprintf("%%t%d", g.values)
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) operand() string {
	switch g.IntN(6) {
	case 0:
		return fmt.Sprint(g.IntN(3))
	case 1:
		return g.value("call i64 @input()")
	}
	return g.value("load i64, ptr %%v%d", g.IntN(g.plain))
}

func (g *generator) statement() {
	switch kind := g.IntN(12); {
	case kind < 2:
		g.line("call void @emit(i64 %s)", g.operand())
	case kind < 4:
		g.line("store i64 %s, ptr %%v%d", g.operand(), g.IntN(g.plain))
	case kind == 4:
		g.line("call void @rare()")
	case kind == 5:
		// What it reads was stored the last time round, if at all.
		g.line("call void @emit(i64 %s)", g.value("load i64, ptr %%carried"))
		g.line("store i64 %s, ptr %%carried", g.operand())
	case kind < 9 && g.scoped > 0:
		g.scopedStatement(g.IntN(g.scoped))
	default:
		op := [...]string{"add", "mul", "xor"}[g.IntN(3)]
		g.line("store i64 %s, ptr %%v%d", g.value("%s i64 %s, %s", op, g.operand(), g.operand()), g.IntN(g.plain))
	}
}

func (g *generator) scopedStatement(n int) {
	steps := 1 + g.IntN(7)
	if steps&1 != 0 {
		g.line("call void @llvm.lifetime.start.p0(ptr %%s%d)", n)
		g.line("store i64 %s, ptr %%s%d", g.operand(), n)
		if n%2 == 1 {
			g.line("store ptr %%s%d, ptr @kept", n)
		}
	}
	if steps&2 != 0 && g.IntN(2) == 0 {
		g.line("call void @emit(i64 %s)", g.value("load i64, ptr %s", g.value("load ptr, ptr @kept")))
	} else if steps&2 != 0 {
		g.line("call void @emit(i64 %s)", g.value("load i64, ptr %%s%d", n))
	}
	if steps&4 != 0 {
		g.line("call void @llvm.lifetime.end.p0(ptr %%s%d)", n)
	}
}

func (g *generator) target(from int) string {
	if from+1 < g.blocks && g.IntN(3) > 0 {
		return fmt.Sprintf("label %%b%d", from+1+g.IntN(min(3, g.blocks-from-1)))
	}
	return fmt.Sprintf("label %%b%d", g.IntN(g.blocks))
}

func (g *generator) terminator(b int) {
	switch kind := g.IntN(12); {
	case kind == 0:
		g.line("ret i64 %s", g.operand())
	case kind < 5:
		g.line("br %s", g.target(b))
	case kind < 10:
		test := g.value("icmp %s i64 %s, %d", [...]string{"eq", "ne", "ult", "sge"}[g.IntN(4)], g.value("and i64 %s, 3", g.operand()), g.IntN(3))
		g.line("br i1 %s, %s, %s", test, g.target(b), g.target(b))
	default:
		on, cases := g.value("and i64 %s, 7", g.operand()), ""
		for n := range g.IntN(7) {
			cases += fmt.Sprintf(" i64 %d, %s", n, g.target(b))
		}
		g.line("switch i64 %s, %s [%s ]", on, g.target(b), cases)
	}
}
