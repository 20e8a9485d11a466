package irtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// RandomModule returns a module for Run in the style of a front end's output: several functions with locals in
// allocas, integers of many widths with flags, structs, copies, pointers that alias, loops, switches and exceptions.
// Most such programs end without undefined behaviour. The same random numbers give the same code with debug info as without.
func RandomModule(random *rand.Rand, debugInfo bool) string {
	g := moduleGenerator{generator: generator{Rand: random}, debugInfo: debugInfo}
	g.WriteString(modulePrelude)
	count := 1 + g.IntN(5)
	for g.index = range count {
		g.function(g.index == count-1)
	}
	g.WriteString(moduleMetadata)
	if debugInfo {
		g.WriteString(moduleDebugInfo + g.metadata.String())
	}
	return g.String()
}

const modulePrelude = `target datalayout = "e-i64:64-i128:128-n8:16:32:64"
%S = type { i64, i32, i16, i8, i8, [2 x i64] }
@a = internal global %S { i64 1, i32 2, i16 3, i8 4, i8 5, [2 x i64] [i64 6, i64 7] }, align 8
@b = global %S zeroinitializer, align 8
@table = internal global [4 x i64] [i64 3, i64 0, i64 -1, i64 64], align 8
@counter = global i64 0, align 8
@small = global i32 0, align 4
@kept = global ptr @b, align 8
declare void @emit(i64) nounwind memory(inaccessiblemem: readwrite)
declare i64 @input() nounwind memory(inaccessiblemem: readwrite)
declare void @maybe_throw(i64)
declare i32 @personality(...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
`

const moduleMetadata = `!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
`

const moduleDebugInfo = `!llvm.dbg.cu = !{!5}
!llvm.module.flags = !{!7}
!5 = distinct !DICompileUnit(language: DW_LANG_C, file: !6, emissionKind: FullDebug)
!6 = !DIFile(filename: "random.c", directory: "")
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!9 = !DICompositeType(tag: DW_TAG_structure_type, name: "S", size: 256, elements: !{})
`

type moduleGenerator struct {
	generator
	debugInfo bool
	metadata  strings.Builder
	index     int      // of the function at hand, which may call those before it
	byValue   []bool   // whether each function's second parameter is byval
	recent    []string // i64 values that dominate the place at hand
	pads      []string
	loop      [2]string // where continue and break go
	depth     int
	// terse makes the function at hand mostly control flow over a few variables, so that its blocks are small.
	terse bool
}

const (
	scalars  = 4
	structs  = 2
	firstMD  = 10
	mdStride = 4 // nodes for each function
)

func pick[T any](g *moduleGenerator, from ...T) T { return from[g.IntN(len(from))] }

func (g *moduleGenerator) line(format string, args ...any) {
	if g.debugInfo {
		format += fmt.Sprintf(", !dbg !%d", firstMD+mdStride*g.index+1)
	}
	g.generator.line(format, args...)
}

func (g *moduleGenerator) value(format string, args ...any) string {
	name := g.fresh("%t")
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *moduleGenerator) fresh(prefix string) string {
	g.values++
	return fmt.Sprint(prefix, g.values)
}

func (g *moduleGenerator) label(name string) { fmt.Fprintf(g, "%s:\n", name) }

func (g *moduleGenerator) function(isMain bool) {
	md, attachment := firstMD+mdStride*g.index, ""
	if g.debugInfo {
		attachment = fmt.Sprintf("!dbg !%d ", md)
	}
	fmt.Fprintf(&g.metadata, `!%d = distinct !DISubprogram(name: "f", file: !6, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !5)
!%d = !DILocation(line: 1, scope: !%[1]d)
!%[3]d = !DILocalVariable(name: "v", scope: !%[1]d, type: !8)
!%[4]d = !DILocalVariable(name: "s", scope: !%[1]d, type: !9)
`, md, md+1, md+2, md+3)
	g.byValue, g.terse = append(g.byValue, g.IntN(4) == 0), g.IntN(2) == 0
	if g.recent = []string{"%x"}; isMain {
		fmt.Fprintf(g, "define i64 @main() personality ptr @personality %s{\n", attachment)
		g.line("%%x = call i64 @input()")
		g.line("%%p = getelementptr i8, ptr @a, i64 0")
	} else {
		fmt.Fprintf(g, "define %s i64 @f%d(i64 %%x, ptr %s%%p) %s personality ptr @personality %s{\n", pick(g, "internal", "internal", "", "linkonce_odr"),
			g.index, g.passing(g.index), pick(g, "", "", "alwaysinline", "noinline"), attachment)
	}
	g.line("%%pointer = alloca ptr")
	g.line("%%flag = alloca i8")
	for n := range scalars {
		g.line("%%v%d = alloca i64", n)
	}
	for n := range structs {
		g.line("%%s%d = alloca %%S, align 8", n)
	}
	for n := range 4 {
		g.line("%%i%d = alloca i32", n)
		g.line("%%scoped%d = alloca %%S, align 8", n)
	}
	if g.debugInfo {
		fmt.Fprintf(g, "    #dbg_declare(ptr %%v0, !%d, !DIExpression(), !%d)\n    #dbg_declare(ptr %%s0, !%d, !DIExpression(), !%[2]d)\n", md+2, md+1, md+3)
	}
	g.line("store ptr %%p, ptr %%pointer")
	g.line("store i8 0, ptr %%flag")
	for n := range scalars {
		g.line("store i64 %s, ptr %%v%d", pick(g, "%x", "0", "1", "5"), n)
	}
	for n := range structs {
		g.initialise(fmt.Sprintf("%%s%d", n))
	}
	g.statements(2 + g.IntN(3+2*g.index))
	if g.index > 0 {
		g.line("call void @emit(i64 %s)", g.call("i64", "@f%d(i64 %s, ptr %s%s)", g.index-1, g.number(), g.passing(g.index-1), g.object()))
	}
	g.line("call void @emit(i64 %s)", g.value("xor i64 %s, %s", g.load(), g.value("load i64, ptr %%v%d", g.IntN(2))))
	g.line("ret i64 %s", g.number())
	g.WriteString("}\n")
}

func (g *moduleGenerator) passing(function int) string {
	if g.byValue[function] {
		return "byval(%S) align 8 "
	}
	return ""
}

func (g *moduleGenerator) initialise(object string) {
	if g.IntN(2) == 0 {
		g.line("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 32, i1 false)", object, pick(g, 0, 0, 1, -1))
	} else {
		g.line("call void @llvm.memcpy.p0.p0.i64(ptr align 8 %s, ptr align 8 %s, i64 32, i1 false)", object, pick(g, "@a", "%p"))
	}
}

// object returns a pointer to a struct that is alive.
func (g *moduleGenerator) object() string {
	switch g.IntN(14) {
	case 0:
		return g.value("load ptr, ptr %s", pick(g, "%pointer", "@kept"))
	case 1:
		return g.value("select i1 %s, ptr %s, ptr %s", g.condition(), pick(g, "%s1", "@a"), pick(g, "%s1", "%p", "@b"))
	case 2, 3, 4, 5, 6, 7:
		return pick(g, "%p", "%p", "@a", "@b")
	}
	return pick(g, "%s0", "%s0", "%s1")
}

// place returns the type of some memory, and the operands of an access to it.
func (g *moduleGenerator) place() (t, operands string) {
	switch g.IntN(12) {
	case 0:
		return "i64", "ptr @counter, !tbaa !3"
	case 1:
		return "i32", "ptr @small, !tbaa !4"
	case 2:
		index := g.value("and i64 %s, 1", g.number())
		return "i64", "ptr " + g.value("getelementptr inbounds %%S, ptr %s, i64 0, i32 5, i64 %s", pick(g, "%s1", "%p", "@a"), index)
	case 3:
		t = pick(g, "i8", "i16", "i32", "i64", "i24")
		return t, "ptr " + g.value("getelementptr inbounds i8, ptr %s, i64 %d", g.object(), g.IntN(24)) + ", align 1"
	case 4, 5, 6:
		field := g.IntN(5)
		return [...]string{"i64", "i32", "i16", "i8", "i8"}[field], "ptr " + g.value("getelementptr inbounds %%S, ptr %s, i32 0, i32 %d", g.object(), field)
	}
	return "i64", fmt.Sprintf("ptr %%v%d", g.IntN(scalars))
}

func (g *moduleGenerator) convert(v, from, to string) string {
	switch {
	case from == to:
		return v
	case from == "i128" || from == "i64" && to != "i128":
		return g.value("trunc %s %s to %s", from, v, to)
	}
	return g.value("%s %s %s to %s", pick(g, "zext", "sext"), from, v, to)
}

func (g *moduleGenerator) load() string {
	t, operands := g.place()
	return g.convert(g.value("load %s%s, %s", pick(g, append(make([]string, 30), "volatile ")...), t, operands), t, "i64")
}

func (g *moduleGenerator) constant() string {
	return fmt.Sprint(pick(g, 0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 16, 31, 32, 127, -128, g.IntN(256)-128))
}

// number returns an i64 that is not poison.
func (g *moduleGenerator) number() string {
	var v string
	g.depth++
	switch kind := g.IntN(12); {
	case kind < 2 || g.depth > 7:
		v = g.constant()
	case kind < 4:
		v = pick(g, g.recent...)
	case g.terse && kind < 10:
		v = g.value("load i64, ptr %%v%d", g.IntN(2))
	case kind < 8:
		v = g.load()
	case kind == 8:
		v = g.value("load i64, ptr %s", g.value("getelementptr [4 x i64], ptr @table, i64 0, i64 %s", g.value("and i64 %s, 3", g.number())))
	default:
		t := pick(g, "i64", "i64", "i32", "i32", "i8", "i16", "i128")
		v = g.convert(g.arithmetic(t, g.IntN(3)), t, "i64")
	}
	g.depth--
	g.recent = append(g.recent, v)
	return v
}

func (g *moduleGenerator) arithmetic(t string, depth int) string {
	operand := func() string {
		switch g.IntN(4) {
		case 0:
			return g.constant()
		case 1, 2:
			if depth > 0 {
				return g.arithmetic(t, depth-1)
			}
		}
		return g.convert(g.number(), "i64", t)
	}
	x, y := operand(), operand()
	switch op := pick(g, "add", "add", "sub", "mul", "and", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem", "select", "nsw", "icmp"); op {
	case "shl", "lshr", "ashr":
		return g.value("%s %s %s, %s", op, t, x, pick(g, g.value("and %s %s, 7", t, y), "1", "3", "7"))
	case "udiv", "sdiv", "urem", "srem":
		return g.value("%s %s %s, %s", op, t, x, pick(g, g.value("or %s %s, 1", t, g.value("and %s %s, 15", t, y)), "2", "3", "8"))
	case "select":
		return g.value("select i1 %s, %s %s, %[2]s %[4]s", g.condition(), t, x, y)
	case "nsw":
		return g.value("%s nsw %s %s, %d", pick(g, "add", "sub", "mul"), t, g.value("srem %s %s, 20", t, x), g.IntN(9)-4)
	case "icmp":
		return g.value("zext i1 %s to %s", g.compare(t, x, y), t)
	default:
		return g.value("%s %s %s, %s", op, t, x, y)
	}
}

func (g *moduleGenerator) compare(t, x, y string) string {
	return g.value("icmp %s %s %s, %s", pick(g, "eq", "eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"), t, x, y)
}

func (g *moduleGenerator) condition() string {
	if g.terse && g.IntN(3) == 0 {
		return g.compare("i64", pick(g, "%x", g.value("load i64, ptr %%v%d", g.IntN(2))), pick(g, "0", "1", "30"))
	}
	switch g.IntN(8) {
	case 0, 1:
		return g.value("trunc i8 %s to i1", g.value("load i8, ptr %%flag"))
	case 2:
		return g.value("icmp eq ptr %s, %s", g.value("load ptr, ptr %%pointer"), pick(g, "null", "@a", "%p"))
	case 3:
		return g.compare("i64", g.number(), g.number())
	}
	return g.compare("i64", g.number(), g.constant())
}

// statements adds code whose values do not dominate what follows it.
func (g *moduleGenerator) statements(count int) {
	recent := len(g.recent)
	g.depth++
	for range count {
		switch {
		case g.depth < 4 && (g.IntN(3) == 0 || g.terse && g.depth == 1):
			g.control()
		case g.terse && g.IntN(4) == 0:
			g.line("store i8 %d, ptr %%flag", g.IntN(2))
		case g.terse && g.IntN(3) > 0:
			g.line("store i64 %s, ptr %%v%d", pick(g, "0", "1", "5", "%x", g.number()), g.IntN(2))
		default:
			g.statement()
		}
	}
	g.depth--
	g.recent = g.recent[:recent]
}

func (g *moduleGenerator) statement() {
	switch kind := g.IntN(22); {
	case kind < 3:
		g.line("call void @emit(i64 %s)", g.number())
	case kind == 3:
		g.line("store i64 %s, ptr %%v%d", g.value("call i64 @input()"), g.IntN(scalars))
	case kind < 6:
		g.line("store i8 %d, ptr %%flag", g.IntN(2))
	case kind == 6:
		g.line("store ptr %s, ptr %s", pick(g, "@a", "@b"), pick(g, "%pointer", "@kept"))
	case kind == 7:
		g.line("store ptr %s, ptr %%pointer", g.object())
	case kind == 8:
		size := pick(g, 32, 32, 16, 8, 4, 1+g.IntN(24))
		at := func() string { return g.value("getelementptr i8, ptr %s, i64 %d", g.object(), g.IntN(33-size)/4*4) }
		g.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", at(), at(), size)
	case kind == 9:
		t := pick(g, "%S", "{i64, i32, i32}", "double", "<2 x i32>")
		g.line("store %s %s, ptr %s", t, g.value("load %s, ptr %s", t, g.object()), pick(g, "%s0", "%s1"))
		g.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", g.object(), g.convert(g.number(), "i64", "i8"), g.IntN(9))
	case kind == 10:
		g.value("atomicrmw add ptr %s, i64 1 seq_cst", pick(g, "@counter", "%v3", "%p"))
	case kind == 11:
		g.call("void", "@maybe_throw(i64 %s)", g.value("or i64 %s, %d", g.number(), g.IntN(2)))
	case kind < 15 && g.index > 0:
		callee := g.IntN(g.index)
		result := g.call("i64", "@f%d(i64 %s, ptr %s%s)", callee, g.number(), g.passing(callee), g.object())
		g.line("store i64 %s, ptr %%v%d", result, g.IntN(scalars))
	default:
		t, operands := g.place()
		v := g.convert(g.number(), "i64", t)
		if g.IntN(2) == 0 {
			v = g.value("add %s %s, %s", t, g.value("load %s, %s", t, operands), v)
		}
		g.line("store %s %s, %s", t, v, operands)
	}
}

// call adds a call, or an invoke within a try.
func (g *moduleGenerator) call(t, format string, args ...any) (result string) {
	text, prefix := t+" "+fmt.Sprintf(format, args...), ""
	if t != "void" {
		result = g.fresh("%t")
		prefix = result + " = "
	}
	if len(g.pads) == 0 {
		g.line("%scall %s", prefix, text)
		return result
	}
	next := g.fresh("next")
	g.line("%sinvoke %s to label %%%s unwind label %%%s", prefix, text, next, g.pads[len(g.pads)-1])
	g.label(next)
	return result
}

// block adds some statements under a label, and then a jump.
func (g *moduleGenerator) block(name, next string) {
	g.label(name)
	g.statements(g.IntN(4))
	switch kind := g.IntN(16); {
	case kind == 0:
		g.line("ret i64 %s", pick(g, g.constant(), pick(g, g.recent...)))
	case kind < 3 && g.loop[0] != "":
		g.line("br label %%%s", g.loop[kind-1])
	default:
		g.line("br label %%%s", next)
	}
}

func (g *moduleGenerator) control() {
	first, second, done := g.fresh("first"), g.fresh("second"), g.fresh("done")
	switch g.IntN(9) {
	case 0, 1, 2:
		g.line("br i1 %s, label %%%s, label %%%s", g.condition(), first, pick(g, second, done))
		g.block(first, done)
		g.block(second, done)
	case 3:
		g.line("switch i64 %s, label %%%s [i64 0, label %%%s i64 1, label %%%s i64 5, label %%%s]", g.number(), pick(g, done, first), first, second, pick(g, done, first, second))
		g.block(first, pick(g, second, done))
		g.block(second, done)
	case 4:
		g.pads = append(g.pads, first)
		g.statements(1 + g.IntN(3))
		g.pads = g.pads[:len(g.pads)-1]
		g.line("br label %%%s", done)
		g.label(first)
		exception := g.value("landingpad {ptr, i32} catch ptr null")
		if g.IntN(2) == 0 {
			g.line("br label %%%s", second)
			g.block(second, done)
		} else {
			g.statements(g.IntN(2))
			g.line("resume {ptr, i32} %s", exception)
		}
	case 5:
		scoped := fmt.Sprintf("%%scoped%d", g.depth)
		g.line("call void @llvm.lifetime.start.p0(ptr %s)", scoped)
		g.initialise(scoped)
		g.line("store i64 %s, ptr %s", g.number(), scoped)
		g.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", g.object(), scoped, pick(g, 8, 12, 32))
		g.line("call void @llvm.lifetime.end.p0(ptr %s)", scoped)
		return
	default:
		g.countedLoop(first, second, done)
	}
	g.label(done)
}

func (g *moduleGenerator) countedLoop(header, latch, done string) {
	counter, body, outer := fmt.Sprint("%i", g.depth), g.fresh("body"), g.loop
	bound := pick(g, "3", "1", g.value("and i32 %s, 3", g.convert(g.number(), "i64", "i32")))
	g.line("store i32 0, ptr %s", counter)
	g.line("br label %%%s", pick(g, header, header, header, body))
	g.label(header)
	g.line("br i1 %s, label %%%s, label %%%s", g.value("icmp slt i32 %s, %s", g.value("load i32, ptr %s", counter), bound), body, done)
	g.label(body)
	recent, inner := slices.Clone(g.recent), g.fresh("body")
	g.recent = append(g.recent, g.value("sext i32 %s to i64", g.value("load i32, ptr %s", counter)))
	g.line("br label %%%s", inner)
	g.loop = [2]string{latch, done}
	g.block(inner, latch)
	g.loop, g.recent = outer, recent
	g.label(latch)
	g.line("store i32 %s, ptr %s", g.value("add nsw i32 %s, 1", g.value("load i32, ptr %s", counter)), counter)
	g.line("br label %%%s", header)
}
