package allocopt_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/internal/testenv"
)

// mockRuntime stands in for Julia's, without a collector. It counts allocations, and @poke changes the object that @keep was last given.
const mockRuntime = `
target datalayout = "e-i64:64-ni:10:11:12:13"
@kept = global OBJ null
@count = global i64 0
@format = constant [17 x i8] c"%d %ld %ld %ld\0A\00\00"
declare ptr @malloc(i64) nobuiltin
declare i32 @printf(ptr, ...)
declare void @llvm.memmove.p11.p11.i64(DERIVED, DERIVED, i64, i1)
declare void @llvm.memset.p11.i64(DERIVED, i8, i64, i1)
define OBJ @julia.gc_alloc_obj(ptr %task, i64 %size, OBJ %tag) {
  %n = load i64, ptr @count; %m = add i64 %n, 1; store i64 %m, ptr @count
  %p = call ptr @malloc(i64 64); store OBJ %tag, ptr %p
  %g = getelementptr i8, ptr %p, i64 16; %o = addrspacecast ptr %g to OBJ; ret OBJ %o
}
define OBJ @julia.typeof(OBJ %o) { %g = getelementptr i8, OBJ %o, i64 -16; %t = load OBJ, OBJ %g; ret OBJ %t }
define ptr @julia.pointer_from_objref(DERIVED %o) { %p = addrspacecast DERIVED %o to ptr; ret ptr %p }
define void @julia.write_barrier(OBJ %o, ...) { ret void }
define void @keep(OBJ %o) { store OBJ %o, ptr @kept; ret void }
define OBJ @recall() { %o = load OBJ, ptr @kept; ret OBJ %o }
define void @poke() { %o = load OBJ, ptr @kept; %x = load i64, OBJ %o; %y = add i64 %x, 7; store i64 %y, OBJ %o; ret void }
define i64 @by_value(DERIVED nocapture readonly %p) { %x = load i64, DERIVED %p; ret i64 %x }
define void @run(i32 %index, ptr %f) {
entry: br label %loop
loop:
  %n = phi i64 [0, %entry], [%next, %loop]
  %o = NEWOBJECT; store [2 x i64] [i64 5, i64 6], OBJ %o
  %g = getelementptr i8, OBJ %o, i64 16; store OBJ %o, OBJ %g; call void @keep(OBJ %o); store i64 0, ptr @count
  %r = call i64 %f(ptr null, OBJ %o, i64 %n)
  %k = load OBJ, ptr @kept; %x = load i64, OBJ %k; %sum = add i64 %r, %x; %c = load i64, ptr @count
  call i32 (ptr, ...) @printf(ptr @format, i32 %index, i64 %n, i64 %sum, i64 %c)
  %next = add i64 %n, 1; %more = icmp ult i64 %next, 16; br i1 %more, label %loop, label %done
done: ret void
}
`

// A program is a random function in shapes that LLVM's passes make and Julia's front end does not:
// phis of interior pointers, fields read in parts, and copies between objects. An object is two
// words of data and, if links is set, a reference.
type program struct {
	*rand.Rand
	strings.Builder
	values                 int
	fixed                  int // how many variables are never assigned again
	links, escapes, memory bool
}

func (p *program) emit(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *program) value(format string, args ...any) string {
	p.values++
	p.emit("%%v%d = "+format, append([]any{p.values}, args...)...)
	return fmt.Sprintf("%%v%d", p.values)
}

func (p *program) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p *program) object() string { return p.value("load OBJ, ptr %%o%d", p.IntN(3)) }

func (p *program) field(object string, offset any) string {
	return p.value("getelementptr inbounds i8, DERIVED %s, i64 %v", p.value("addrspacecast OBJ %s to DERIVED", object), offset)
}

// word returns the address of a word of data.
func (p *program) word() string {
	if p.IntN(4) == 0 {
		return p.value("load DERIVED, ptr %%interior")
	}
	return p.field(p.object(), 8*p.IntN(2))
}

func (p *program) total() string { return p.value("load i64, ptr %%total") }

func (p *program) mix(v string) {
	p.emit("store i64 %s, ptr %%total", p.value("add i64 %s, %s", p.value("mul i64 %s, 31", p.total()), v))
}

func (p *program) mixBit(v string) { p.mix(p.value("zext i1 %s to i64", v)) }

func (p *program) condition() string {
	return p.value("trunc i64 %s to i1", p.value("lshr i64 %s, %d", p.pick("%n", "%n", p.total()), p.IntN(4)))
}

func (p *program) create(child string) string {
	o := p.value("call OBJ @julia.gc_alloc_obj(ptr %%task, i64 24, OBJ %s)", p.pick("%other", "null"))
	p.emit("store i64 %s, DERIVED %s", p.total(), p.field(o, 0))
	p.emit("store i64 %d, DERIVED %s", p.Uint64()>>1, p.field(o, 8))
	if p.links {
		p.emit("store OBJ %s, DERIVED %s", p.pick(child, child, "%other", o), p.field(o, 16))
	}
	return o
}

func (p *program) assign(object string) {
	p.emit("store OBJ %s, ptr %%o%d", object, p.fixed+p.IntN(3-p.fixed))
}

func (p *program) statement() {
	part := p.pick("i8", "i16", "i32", "i64")
	switch choice := p.IntN(22); {
	case choice < 2:
		p.assign(p.create(p.object()))
	case choice < 3:
		p.assign(p.object())
	case choice < 4:
		p.assign(p.value("select i1 %s, OBJ %s, OBJ %s", p.condition(), p.object(), p.pick(p.object(), p.object(), "%other")))
	case choice < 5:
		p.emit("store DERIVED %s, ptr %%interior", p.field(p.object(), 8))
	case choice < 7:
		p.emit("store %s %d, DERIVED %s", part, p.IntN(3)*50, p.word())
	case choice < 8:
		p.emit("store <2 x float> %s, DERIVED %s", p.value("bitcast i64 %s to <2 x float>", p.value("and i64 %s, 4611686017353646079", p.total())), p.word())
	case choice < 10:
		p.mix(p.value("zext i32 %s to i64", p.value("load i32, DERIVED %s", p.value("getelementptr i8, DERIVED %s, i64 %d", p.word(), p.IntN(5)))))
	case choice < 11:
		p.emit("call void @llvm.memset.p11.i64(DERIVED %s, i8 %d, i64 %d, i1 false)", p.word(), p.IntN(2)*9, p.IntN(9))
	case choice < 12:
		p.emit("call void @llvm.memmove.p11.p11.i64(DERIVED %s, DERIVED %s, i64 %d, i1 false), !tbaa !0", p.word(), p.word(), p.IntN(9))
	case choice < 13:
		p.mix(p.value("atomicrmw %s DERIVED %s, i64 3 seq_cst", p.pick("add", "xchg", "xor", "umax"), p.word()))
	case choice < 14:
		p.mixBit(p.value("extractvalue {i64, i1} %s, 1", p.value("cmpxchg DERIVED %s, i64 %s, i64 9 seq_cst seq_cst", p.word(), p.pick("0", "9", "%n"))))
	case choice < 15:
		maybe := p.value("select i1 %s, OBJ %s, OBJ null", p.condition(), p.object())
		p.mixBit(p.value("icmp %s OBJ %s, %s", p.pick("eq", "ne"), p.pick(maybe, p.object()), p.pick(p.object(), p.value("call OBJ @recall()"), "null")))
	case choice < 16:
		p.mixBit(p.value("icmp eq DERIVED %s, %s", p.word(), p.word()))
	case choice < 17:
		p.mixBit(p.value("icmp eq OBJ %s, null", p.value("call OBJ @julia.typeof(OBJ %s)", p.object())))
	default:
		p.feature()
	}
}

func (p *program) feature() {
	switch choice := p.IntN(6); {
	case choice == 0 && p.links:
		parent, child := p.object(), p.object()
		p.emit("store OBJ %s, DERIVED %s", child, p.field(parent, 16))
		p.emit("call void (OBJ, ...) @julia.write_barrier(OBJ %s, OBJ %s)", parent, child)
	case choice == 1 && p.links:
		p.assign(p.value("load OBJ, DERIVED %s", p.field(p.object(), 16)))
	case choice == 2 && p.memory:
		p.mix(p.value("load i64, DERIVED %s", p.field(p.object(), p.value("and i64 %s, 8", p.total()))))
	case choice == 3 && p.memory:
		p.mix(p.value("load i64, ptr %s", p.value("call ptr @julia.pointer_from_objref(DERIVED %s)", p.field(p.object(), 0))))
	case p.escapes:
		label := p.values
		p.emit("br i1 %s, label %%rare%d, label %%done%[2]d\nrare%[2]d:", p.condition(), label)
		p.emit(p.pick("call void @keep(OBJ %s)", "store OBJ %s, ptr @kept"), p.object())
		p.emit("br label %%done%d\ndone%[1]d:\ncall void @poke()", label)
	default:
		p.mix(p.value("call i64 @by_value(DERIVED %s)", p.word()))
	}
}

func (p *program) block(depth, statements int) {
	for range statements {
		p.values++
		switch label, choice := p.values, p.IntN(8); {
		case depth < 2 && choice == 0:
			p.emit("br i1 %s, label %%then%d, label %%join%[2]d\nthen%[2]d:", p.condition(), label)
			p.block(depth+1, 1+p.IntN(3))
			p.emit("br label %%join%d\njoin%[1]d:", label)
		case depth < 2 && choice == 1:
			p.emit("store i64 0, ptr %%i%d\nbr label %%loop%d\nloop%[2]d:", depth, label)
			p.block(depth+1, 2+p.IntN(3))
			next := p.value("add i64 %s, 1", p.value("load i64, ptr %%i%d", depth))
			p.emit("store i64 %s, ptr %%i%d", next, depth)
			p.emit("br i1 %s, label %%loop%d, label %%exit%[2]d\nexit%[2]d:", p.value("icmp ult i64 %s, 3", next), label)
		default:
			p.statement()
		}
	}
}

func (p *program) function(index int) {
	p.links, p.escapes, p.memory = p.IntN(2) == 0, p.IntN(2) == 0, p.IntN(4) == 0
	p.fixed = p.IntN(2)
	p.emit("define i64 @f%d(ptr %%task, OBJ %%other, i64 %%n) {", index)
	p.emit("%%total = alloca i64; %%i0 = alloca i64; %%i1 = alloca i64; %%interior = alloca DERIVED; %%o0 = alloca OBJ; %%o1 = alloca OBJ; %%o2 = alloca OBJ")
	p.emit("store i64 %%n, ptr %%total")
	last := "%other"
	for n := range 3 {
		if n > 0 || p.IntN(3) > 0 {
			last = p.create(last)
		}
		p.emit("store OBJ %s, ptr %%o%d", last, n)
		if p.escapes && p.IntN(6) == 0 {
			p.emit("call void @keep(OBJ %s)", last)
		}
	}
	p.emit("store DERIVED %s, ptr %%interior", p.field(last, 8))
	if p.IntN(3) == 0 {
		p.emit("store OBJ %s, ptr %%o2", p.value("select i1 %s, OBJ %s, OBJ %s", p.condition(), p.object(), p.object()))
	}
	p.block(0, 3+p.IntN(10))
	for range 3 {
		p.mix(p.value("load i64, DERIVED %s", p.word()))
	}
	p.emit("ret i64 %s\n}", p.total())
}

func TestRandomFunctionsRunAsBefore(t *testing.T) {
	lli := testenv.Need(t, "lli-22")
	source, main := strings.Replace(mockRuntime, "NEWOBJECT", "call OBJ @julia.gc_alloc_obj(ptr null, i64 24, OBJ null)", 1), ""
	for seed, random := range seeds.Each(300) {
		p, n := program{Rand: random}, int(seed)
		p.function(n)
		source, main = source+p.String(), main+fmt.Sprintf("call void @run(i32 %d, ptr @f%[1]d)\n", n)
	}
	m, err := text.ParseString(expand(source + "define i32 @main() {\n" + main + "ret i32 0\n}\n" +
		"!0 = !{!1, !1, i64 0}\n!1 = !{!\"jtbaa_mutab\", !2, i64 0}\n!2 = !{!\"jtbaa\"}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for n, f := range m.Definitions() {
		for i := range f.AllInsts() {
			// Half of the functions keep some variables on the stack, as Julia does around a try.
			operands, onStack := f.Operands(i), []string{"o0", "o1", "o2"}[:max(0, n%6-2)]
			if len(operands) > 0 && slices.Contains(onStack, f.NameOf(operands[len(operands)-1])) {
				f.Info(i).Flags = ir.Volatile
			}
		}
		new(transform.Promoter).Mem2Reg(f)
	}
	run := func() []string {
		// As in Julia, the collector's address spaces and intrinsics go before code is generated.
		lowered := regexp.MustCompile(`(?m) addrspace\(1.\)|^.*gc_preserve.*$`).ReplaceAllString(text.String(m), "")
		lowered = strings.ReplaceAll(lowered, "addrspacecast", "bitcast")
		return strings.Split(strings.TrimSpace(string(testenv.Run(t, []byte(lowered), lli, "-O0"))), "\n")
	}
	before := run()
	if err := optimize(m); err != nil {
		t.Fatal(err)
	}
	if err := verify.Module(m, verify.Options{}).Err(); err != nil {
		t.Fatal(err)
	}
	saved, all := 0, 0
	for n, line := range run() {
		var index, input, want, got, had, has int
		if _, err := fmt.Sscan(before[n]+" "+line, &index, &input, &want, &had, &index, &input, &got, &has); err != nil {
			t.Fatal(err)
		}
		if got != want || has > had {
			t.Fatalf("@f%d(%d) gives %d with %d allocations, and before the pass %d with %d", index, input, got, has, want, had)
		}
		saved, all = saved+had-has, all+had
	}
	if t.Logf("%d of %d allocations are gone", saved, all); saved < all/3 {
		t.Error("the generator hardly exercises the pass")
	}
}
