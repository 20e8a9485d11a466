package corogen

import (
	"fmt"
	"strings"
)

// A Style is how RandomIR writes a suspend.
type Style string

// The styles. Plain has no coroutines: a suspend is a call, so it says what the others must print
// without any lowering.
const (
	Plain  Style = "plain"
	Switch Style = "switch"
	Retcon Style = "retcon"
)

// RandomIR is RandomCXX for what clang does not write: any graph of blocks, objects without
// markers, and lifetimes that start and end anywhere, guarded by flags. Its variables are
// allocas, for an optimiser to promote. It is linked with runtime.cpp.
func RandomIR(first, count int, style Style) string {
	var out, table text
	out.WriteString(target + switchIntrinsics + graphHead)
	writeTypedHelpers(&out)
	for seed := first; seed < first+count; seed++ {
		g := &graphWriter{dice: diceOf(seed), style: style, run: fmt.Sprint("run", seed)}
		// A mangled name says that the coroutine follows the rules of C++, as all of these do.
		name := fmt.Sprint(pick(g.dice, "case", "_Zcase"), seed)
		g.write(&out, name)
		out.line(`@%s.name = private constant [%d x i8] c"%[1]s\00"`, name, len(name)+1)
		table.line("  { ptr, ptr } { ptr @%s.name, ptr @%s },", name, g.run)
	}
	out.line("@cases = constant [%d x { ptr, ptr }] [\n%s  { ptr, ptr } zeroinitializer]", count+1, &table)
	return out.String()
}

const graphHead = `declare i64 @mix(i64) nounwind
declare i64 @risky(i64)
declare void @fill(ptr, i64) nounwind
declare void @sum(ptr, i64) nounwind
declare void @fill_noescape(ptr captures(none), i64) nounwind
declare void @sum_noescape(ptr captures(none), i64) nounwind
declare void @check_aligned(ptr, i64) nounwind
declare void @watch(ptr, i64) nounwind
declare void @unwatch(ptr) nounwind
declare void @poke() nounwind
declare ptr @frame_new(i64) nounwind
declare void @frame_delete(ptr) nounwind
declare i32 @choose(i32) nounwind
declare zeroext i1 @pause_here() nounwind
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch() nounwind
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare token @llvm.coro.id.retcon(i32, i32, ptr, ptr, ptr, ptr)
declare i1 @llvm.coro.suspend.retcon.i1(...)
declare ptr @llvm.coro.prepare.retcon(ptr)
declare ptr @continuation(ptr, i1 zeroext)

define internal void @drive.switch(ptr %h) {
entry:
  br label %poll
poll:
  %done = call i1 @llvm.coro.done(ptr %h)
  br i1 %done, label %end, label %pause
pause:
  %go = call i1 @pause_here()
  br i1 %go, label %step, label %end
step:
  call void @llvm.coro.resume(ptr %h)
  br label %poll
end:
  call void @llvm.coro.destroy(ptr %h)
  ret void
}

define internal void @drive.retcon(ptr %buffer, ptr %first) {
entry:
  br label %poll
poll:
  %next = phi ptr [ %first, %entry ], [ %then, %step ]
  %done = icmp eq ptr %next, null
  br i1 %done, label %end, label %step
step:
  %go = call i1 @pause_here()
  %stop = xor i1 %go, true
  %then = call ptr %next(ptr %buffer, i1 zeroext %stop)
  br label %poll
end:
  ret void
}
`

// An object is memory of at least eight bytes.
type object struct {
	name        string
	size, align int
	// marked objects have lifetime markers, and a flag, NAME.on, that is set between them.
	marked bool
	// escapes says that its address may be given away.
	escapes bool
	// elem is the type by which helpers access it, with alias tags.
	elem elemType
}

type graphWriter struct {
	dice
	style           Style
	run             string // the function that runs the case
	allocas, body   text
	names, blocks   int
	scalars         []string // their types; scalar i is %x<i>
	objects, always []object // always are the unmarked ones
}

// pointers is how many variables, %p<i>, point at eight bytes of an unmarked object.
const (
	pointers  = 2
	byvalSize = 24
)

func (g *graphWriter) do(format string, args ...any) { g.body.line("  "+format, args...) }

// let writes an instruction and returns its result.
func (g *graphWriter) let(format string, args ...any) string {
	name := "%" + g.label()
	g.do(name[:1]+name+" = "+format, args...)
	return name
}

func (g *graphWriter) label() string {
	g.names++
	return fmt.Sprint("t", g.names)
}

func (g *graphWriter) write(out *text, name string) {
	g.variables()
	g.blocks = 2 + g.IntN(9)
	g.do("br label %%b0")
	for b := range g.blocks {
		g.body.line("b%d:", b)
		for range 1 + g.IntN(7) {
			g.step()
		}
		next := b + 1
		if next == g.blocks {
			next = g.IntN(g.blocks)
		}
		// Only a jump forward may go without asking whether to stop.
		if next > b && g.oneIn(3) {
			g.do("br i1 %s, label %%b%d, label %%b%d", g.let("trunc i64 %s to i1", g.value()), next, next+g.IntN(g.blocks-next))
		} else {
			g.do("switch i32 %s, label %%finish [ i32 0, label %%b%d i32 1, label %%b%d i32 2, label %%b%d ]",
				g.let("call i32 @choose(i32 3)"), next, g.IntN(g.blocks), pick(g.dice, next, b, g.IntN(g.blocks)))
		}
	}
	for _, exit := range []string{"finish", "destroyed"} {
		g.body.line("%s:", exit)
		for range g.IntN(3) {
			g.let("call i64 @mix(i64 %s)", g.value())
		}
		for _, o := range g.objects {
			if o.marked && g.oneIn(2) {
				g.ifLive(o, true, func() { g.end(o) })
			}
		}
		g.do("br label %%%s.end", exit)
	}
	g.wrap(out, name)
}

// wrap writes the function around the body, and the case that runs it.
func (g *graphWriter) wrap(out *text, name string) {
	params := fmt.Sprintf("ptr %%buffer, i64 %%argument, ptr byval([%d x i8]) align 8 %%byval", byvalSize)
	attribute, ends := "presplitcoroutine", "finish.end:\n  br label %destroyed.end\ndestroyed.end:\n"
	callee, prepare, drive := "@"+name, "", ""
	switch g.style {
	case Plain:
		attribute, ends = "", ends+"  ret ptr null\n}\n"
	case Switch:
		ends = "finish.end:\n" + strings.NewReplacer("@free", "@frame_delete", "cleanup", "destroyed.end").Replace(shapeTail)
		drive = "call void @drive.switch(ptr %h)"
	case Retcon:
		ends += "  call void @llvm.coro.end(ptr %hdl, i1 false, token none)\n  unreachable\n}\n"
		// Until the split, the ramp seems never to return, which its caller must not learn.
		callee, prepare = "%ramp", "%ramp = call ptr @llvm.coro.prepare.retcon(ptr "+callee+")"
		drive = "call void @drive.retcon(ptr %buffer, ptr %h)"
	}
	out.line("\ndefine ptr @%s(%s) noinline %s personality ptr @__gxx_personality_v0 {\nentry:", name, params, attribute)
	out.line("%s%s%s", &g.allocas, &g.body, ends)
	out.line("define internal void @%s() {\n  %%buffer = alloca [64 x i8], align 8\n  %%byval = alloca [%d x i8], align 8", g.run, byvalSize)
	out.line("  call void @fill(ptr %%byval, i64 %d)\n  %%argument = call i64 @mix(i64 1)", byvalSize)
	out.line("  %s\n  %%h = call ptr %s(%s)\n  %s\n  ret void\n}", prepare, callee, params, drive)
}

// variables declares them and gives them values, some before the frame exists.
func (g *graphWriter) variables() {
	g.objects = []object{{name: "%byval", size: byvalSize, align: 8, elem: elemTypes[0]}}
	for i := range 1 + g.IntN(8) {
		o := object{fmt.Sprintf("%%o%d", i), pick(g.dice, 8, 8, 12, 16, 40, 100), pick(g.dice, 1, 4, 8, 8, 16), !g.oneIn(3), g.oneIn(2), pick(g.dice, elemTypes...)}
		if g.oneIn(20) {
			o.align = 64
		}
		g.allocas.line("  %s = alloca [%d x i8], align %d", o.name, o.size, o.align)
		g.objects = append(g.objects, o)
	}
	for _, o := range g.objects {
		if o.marked {
			g.allocas.line("  %s.on = alloca i1", o.name)
			g.do("store i1 false, ptr %s.on", o.name)
			continue
		}
		if g.always = append(g.always, o); o.name != "%byval" {
			g.do("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 %d, i1 false)", o.name, g.IntN(100), o.size)
		}
	}
	for i := range 2 + g.IntN(6) {
		g.scalars = append(g.scalars, pick(g.dice, "i64", "i64", "i32", "i8", "i1"))
		g.allocas.line("  %%x%d = alloca %s", i, g.scalars[i])
		g.assign(i, pick(g.dice, "%argument", "7"))
	}
	early := g.oneIn(2)
	if !early {
		g.begin()
	}
	for i := range pointers {
		g.allocas.line("  %%p%d = alloca ptr", i)
		g.do("store ptr %s, ptr %%p%d", g.inside(pick(g.dice, g.always...)), i)
	}
	if early {
		g.begin()
	}
}

func (g *graphWriter) begin() {
	switch size := pick(g.dice, 8, 64); g.style {
	case Switch:
		g.body.WriteString(strings.ReplaceAll(shapeBegin, "@malloc", "@frame_new"))
	case Retcon:
		g.do("%%id = call token @llvm.coro.id.retcon(i32 %d, i32 8, ptr %%buffer, ptr @continuation, ptr @frame_new, ptr @frame_delete)", size)
		g.do("%%hdl = call ptr @llvm.coro.begin(token %%id, ptr null)")
	}
}

// value returns an i64 from a scalar.
func (g *graphWriter) value() string {
	i := g.IntN(len(g.scalars))
	v := g.let("load %s, ptr %%x%d", g.scalars[i], i)
	if g.scalars[i] != "i64" {
		v = g.let("zext %s %s to i64", g.scalars[i], v)
	}
	return v
}

func (g *graphWriter) assign(i int, v string) {
	if g.scalars[i] != "i64" {
		v = g.let("trunc i64 %s to %s", v, g.scalars[i])
	}
	g.do("store %s %s, ptr %%x%d", g.scalars[i], v, i)
}

func (g *graphWriter) keep(v string) { g.assign(g.IntN(len(g.scalars)), v) }

// inside returns the address of eight bytes of an object.
func (g *graphWriter) inside(o object) string {
	offset := fmt.Sprint(g.IntN(o.size - 7))
	if g.oneIn(3) {
		offset = g.let("urem i64 %s, %d", g.value(), o.size-7)
	}
	return g.let("getelementptr inbounds i8, ptr %s, i64 %s", o.name, offset)
}

// ifLive writes code that runs only if an object's lifetime has, or has not, started.
func (g *graphWriter) ifLive(o object, live bool, then func()) {
	if !o.marked {
		if live {
			then()
		}
		return
	}
	inside, after := g.label(), g.label()
	g.do("br i1 %s, label %%%s, label %%%s", g.let("icmp eq i1 %s, %t", g.let("load i1, ptr %s.on", o.name), live), inside, after)
	g.body.line("%s:", inside)
	then()
	g.do("br label %%%s", after)
	g.body.line("%s:", after)
}

func (g *graphWriter) start(o object) {
	g.do("call void @llvm.lifetime.start.p0(ptr %s)\n  store i1 true, ptr %[1]s.on", o.name)
	g.overwrite(o)
}

func (g *graphWriter) end(o object) {
	if o.escapes {
		g.do("call void @unwatch(ptr %s)", o.name)
	}
	g.do("call void @llvm.lifetime.end.p0(ptr %s)\n  store i1 false, ptr %[1]s.on", o.name)
}

func (g *graphWriter) overwrite(o object) {
	switch from := pick(g.dice, g.always...); {
	case from.size >= o.size && from.name != o.name && g.oneIn(2):
		g.do("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", o.name, from.name, o.size)
	case g.oneIn(3):
		g.callTyped("put", o)
	case g.oneIn(2):
		g.do("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", o.name, g.let("trunc i64 %s to i8", g.value()), o.size)
	default:
		g.do("call void @fill_noescape(ptr %s, i64 %d)", o.name, o.size)
	}
}

// access reads or writes eight bytes, perhaps a while after taking their address.
func (g *graphWriter) access(address string) {
	if g.oneIn(4) {
		g.suspend()
	}
	if g.oneIn(3) {
		g.do("store i64 %s, ptr %s, align 1", g.value(), address)
	} else {
		g.keep(g.let("call i64 @mix(i64 %s)", g.let("load i64, ptr %s, align 1", address)))
	}
}

func (g *graphWriter) use(o object) {
	switch n := g.IntN(10); {
	case n > 5:
		g.useTyped(o)
	case n == 0:
		g.overwrite(o)
	case n == 1:
		g.do("call void @sum_noescape(ptr %s, i64 %d)", o.name, o.size)
	case n < 4 && o.escapes:
		g.do("call void @check_aligned(ptr %s, i64 %d)\n  call void @watch(ptr %[1]s, i64 %[3]d)", o.name, o.align, o.size)
	default:
		g.access(g.inside(o))
	}
}

func (g *graphWriter) suspend() {
	resumed, how := g.label(), "%"+g.label()
	switch g.style {
	case Plain:
		g.do("%s = call i1 @pause_here()\n  br i1 %[1]s, label %%%s, label %%destroyed", how, resumed)
	case Switch:
		g.do("%s = call i8 @llvm.coro.suspend(token none, i1 false)", how)
		g.do("switch i8 %s, label %%out [ i8 0, label %%%s i8 1, label %%destroyed ]", how, resumed)
	case Retcon:
		g.do("%s = call i1 (...) @llvm.coro.suspend.retcon.i1()\n  br i1 %[1]s, label %%destroyed, label %%%s", how, resumed)
	}
	g.body.line("%s:", resumed)
}

func (g *graphWriter) step() {
	o, p := pick(g.dice, g.objects...), fmt.Sprintf("%%p%d", g.IntN(pointers))
	switch g.IntN(19) {
	case 0, 1, 2:
		g.suspend()
	case 3:
		g.keep(g.let("%s i64 %s, %s", pick(g.dice, "add", "xor", "mul"), g.value(), pick(g.dice, g.value(), "12345")))
	case 4:
		g.keep(g.let("call i64 @mix(i64 %s)", g.value()))
	case 5:
		// A rotation, which makes phis that are each other's operands.
		first := g.value()
		for i := range 1 + g.IntN(len(g.scalars)) {
			g.assign(i, g.value())
		}
		g.keep(first)
	case 6:
		normal, pad := g.label(), g.label()
		result := g.let("invoke i64 @risky(i64 %s) to label %%%s unwind label %%%s", g.value(), normal, pad)
		g.body.line("%s:", pad)
		g.let("call ptr @__cxa_begin_catch(ptr %s)", g.let("extractvalue { ptr, i32 } %s, 0", g.let("landingpad { ptr, i32 } catch ptr null")))
		g.do("call void @__cxa_end_catch()")
		g.do("switch i32 %s, label %%finish [ i32 0, label %%b%d ]", g.let("call i32 @choose(i32 1)"), g.IntN(g.blocks))
		g.body.line("%s:", normal)
		g.keep(result)
	case 7:
		g.ifLive(o, false, func() { g.start(o) })
	case 8:
		if o.marked {
			g.ifLive(o, true, func() { g.end(o) })
		} else {
			g.do("call void @poke()")
		}
	case 9, 13, 14, 15:
		// A whole lifetime in one place.
		g.ifLive(o, false, func() {
			g.start(o)
			g.use(o)
			g.suspend()
			g.use(o)
			g.end(o)
		})
	case 10:
		address := g.inside(pick(g.dice, g.always...))
		if g.oneIn(2) {
			address = g.let("select i1 %s, ptr %s, ptr %s", g.let("trunc i64 %s to i1", g.value()), address, g.let("load ptr, ptr %%p0"))
		}
		g.do("store ptr %s, ptr %s", address, p)
	case 11:
		g.access(g.let("load ptr, ptr %s", p))
	case 12:
		g.do("call void @poke()")
	default:
		g.ifLive(o, true, func() { g.use(o) })
	}
}
