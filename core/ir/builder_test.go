package ir_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
)

func mustVerify(t *testing.T, m *ir.Module) {
	t.Helper()
	if problems := verify.Module(m, verify.Options{StrictDebugInfo: true}); len(problems) > 0 {
		t.Fatalf("%v\n%s", problems, text.String(m))
	}
}

// sampler builds a program that prints the result of each kind of instruction, and returns what it should print.
func sampler(version int) (m *ir.Module, want string) {
	m = ir.NewModule()
	m.Dialect = ir.DialectOf(version)
	printf, format := m.AddFunction("printf", m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, true)), m.AddString("format", "%lld\n")
	n := func(x int64) ir.Value { return m.Int(ir.I32, x) }

	first := m.AddFunction("first", m.FunctionType(ir.I32, []ir.Type{ir.I32}, true))
	first.AddAttrs(ir.AttrNoInline)
	first.AddParamAttrs(0, ir.Attr{Kind: ir.AttrNoUndef})
	b := first.Build()
	list := b.AllocaArray(ir.I64, n(4), 0)
	b.Intrinsic("llvm.va_start", ir.Void, list)
	b.Ret(b.VAArg(ir.I32, list))

	f := m.AddFunction("main", m.FunctionType(ir.I32, nil, false))
	f.Personality = m.AddFunction("__gcc_personality_v0", m.FunctionType(ir.I32, nil, true)).Value()
	b = f.Build()
	prints := func(result int64, v ir.Value) {
		b.Call(printf, format.Value(), b.Convert(v, ir.I64, b.F.TypeOf(v) != ir.I1))
		want += fmt.Sprintln(result)
	}
	prints(-13, b.Sub(b.Not(n(0)), b.Mul(n(3), b.Add(n(1), n(3)))))
	prints(-5, b.Neg(b.Mul(b.Convert(m.Float32(2.5), ir.Double, true), b.Convert(n(2), ir.Double, false))))
	prints(255, b.Convert(b.Convert(n(-1), ir.I8, true), ir.I32, false))
	prints(1, b.Compare(ir.FloatOLT, m.Float64(1), b.Freeze(m.Float64(2))))
	pair := m.VectorType(2, ir.I32, false)
	prints(-8, b.ExtractElement(b.Shuffle(m.Zero(pair), b.Not(b.InsertElement(m.Zero(pair), n(7), n(1))), -1, 0, 3), n(2)))

	record := m.StructType(false, ir.I8, ir.I32)
	slot, other := b.Local(record), b.Local(record)
	b.LifetimeStart(slot)
	b.Store(b.InsertValue(m.Zero(record), n(9), 1), slot, 0)
	b.MemCpy(other, slot, 8, 4)
	b.MemSet(slot, 1, 8, 4)
	prints(0x01010101, b.ExtractValue(b.Load(record, slot, 0), 1))
	b.LifetimeEnd(slot)
	field := b.FieldAddress(record, other, 1)
	prints(9, b.AtomicRMW(ir.RMWAdd, field, n(2), ir.SeqCst))
	old, swapped := b.CompareAndSwap(b.Offset(other, 4), n(11), n(12), ir.AcqRel, ir.Acquire)
	prints(11, old)
	prints(1, swapped)
	b.Fence(ir.SeqCst)
	b.AtomicStore(b.Neg(b.AtomicLoad(ir.I32, field, ir.Acquire)), field, ir.Release)
	prints(-12, b.Load(ir.I32, field, 0))
	prints(4, b.CallAsm(ir.Asm{Type: m.FunctionType(ir.I32, []ir.Type{ir.I32}, false), Constraints: "=r,0"}, n(4)).Value())
	f.AddBundle(b.Intrinsic("llvm.assume", ir.Void, m.Bool(true)), "align", slot, m.Int(ir.I64, 4))

	normal, pad, jumped, chosen := f.NewBlock("normal"), f.NewBlock("pad"), f.NewBlock("jumped"), f.NewBlock("chosen")
	result := b.Invoke(first, normal, pad, n(0), n(6)).Value()
	b.MoveToEnd(pad)
	b.Resume(b.LandingPad(m.StructType(false, ir.Ptr, ir.I32), true))
	b.MoveToEnd(normal)
	f.AddCase(b.Switch(result, chosen), 6, jumped)
	b.MoveToEnd(jumped)
	b.IndirectBr(f.BlockAddress(chosen), chosen)
	b.MoveToEnd(chosen)
	phi := b.Phi(ir.I32)
	f.AddIncoming(phi, n(0), normal)
	f.AddIncoming(phi, result, jumped)
	prints(6, phi.Value())
	if !b.Terminated() {
		b.Ret(n(0))
	}
	return m, want
}

func TestBuiltProgramRuns(t *testing.T) {
	for _, version := range []int{16, 22} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			m, want := sampler(version)
			mustVerify(t, m)
			program := filepath.Join(t.TempDir(), "sampler")
			testenv.Run(t, []byte(text.String(m)), fmt.Sprint("clang-", version), "-w", "-xir", "-", "-o", program)
			if got := string(testenv.Run(t, nil, program)); got != want {
				t.Errorf("the program printed\n%swant\n%s", got, want)
			}
		})
	}
}

func TestMisusePanicsWithItsCause(t *testing.T) {
	m := ir.NewModule()
	f := m.AddFunction("f", m.FunctionType(ir.I32, []ir.Type{ir.I32, ir.Ptr}, false))
	b, number, pointer := f.Build(), ir.Arg(0), ir.Arg(1)
	d := m.NewDebugBuilder(ir.DebugUnit{File: "a"})
	stranger := ir.NewModule()
	for want, misuse := range map[string]func(){
		"in @f, add needs two values of one type":  func() { b.Add(number, m.Int(ir.I64, 1)) },
		"mul does not apply to this type":          func() { b.Mul(pointer, pointer) },
		"has no value as an operand":               func() { b.Neg(0) },
		"of another function as an operand":        func() { b.Not(ir.Inst(99).Value()) },
		"of another function as operand 0":         func() { b.Br(7) },
		"an instruction that gives no value":       func() { b.Ret(b.Store(number, pointer, 0).Value()) },
		"ret needs a value of the function's":      func() { b.Ret(pointer) },
		"load needs a pointer":                     func() { b.Load(ir.I8, number, 0) },
		"an alignment that is a power of two":      func() { b.Alloca(ir.I8, 3) },
		"finds no member; a field's index":         func() { b.GEP(m.StructType(false, ir.I8), pointer, number, number) },
		"call has the wrong type of argument 1":    func() { b.Call(f, number, number) },
		"call needs a function of this module":     func() { b.Call(stranger.AddFunction("g", stranger.FunctionType(ir.Void, nil, false))) },
		"call needs a function type":               func() { b.CallPointer(ir.I32, ir.CallC, pointer) },
		"xor cannot have these flags":              func() { b.WithFlags(ir.NSW, b.Not(number)) },
		"Convert needs two types of number":        func() { b.Convert(pointer, ir.I64, true) },
		"load cannot release":                      func() { b.AtomicLoad(ir.I32, pointer, ir.Release) },
		"only a switch can have a case":            func() { f.AddCase(0, 1, f.Entry()) },
		"@f has a body already":                    func() { f.Build() },
		"a location needs a scope":                 func() { b.SetLocation(d.File, 1, 1) },
		"needs a type from the DebugBuilder":       func() { d.PointerType(d.File) },
		"can be replaced only by a constant point": func() { m.ReplaceGlobal(&f.Global, m.Bool(true)) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.HasPrefix(got, "ir: ") || !strings.Contains(got, want) {
					t.Errorf("panic %q, want one with %q", got, want)
				}
			}()
			misuse()
		}()
	}
}

// described builds a module with each kind of debug info.
func described(version int) *ir.Module {
	m := ir.NewModule()
	m.Dialect = ir.DialectOf(version)
	if err := m.SetTarget("x86_64-unknown-linux-gnu"); err != nil {
		panic(err)
	}
	d := m.NewDebugBuilder(ir.DebugUnit{File: "list.src", Directory: "/src", Producer: "test"})
	integer, digits := d.BasicType("int", ir.I32, ir.EncodingSigned), m.ArrayType(3, ir.I32)
	stored := m.StructType(false, digits, ir.Ptr)
	link := d.StructType("link", 1, stored)
	link.AddMember(0, "digits", 2, d.ArrayType(digits, d.Typedef("digit", 1, integer)))
	link.AddMember(1, "next", 3, d.PointerType(link.Type))
	d.Global(m.AddVariable("list.head", m.Zero(stored)), "head", 5, link.Type)
	color := d.EnumType("color", 6, integer, ir.Enumerator{Name: "none", Value: -1}, ir.Enumerator{Name: "red"})
	d.Global(m.AddVariable("paint", m.Zero(ir.I32)), "paint", 6, color)

	f := m.AddFunction("list.walk", m.FunctionType(ir.Void, []ir.Type{ir.I32}, false))
	scope := d.Function(f, "walk", 7, d.FunctionType(0, integer))
	b := f.Build()
	b.SetLocation(scope, 7, 1<<20)
	b.DebugValue(d.Parameter(scope, 0, "count", 7, integer), ir.Arg(0))
	inner, slot := d.Block(scope, 8, 3), b.Local(ir.I32)
	b.SetLocation(inner, 9, 5)
	b.Declare(d.Variable(inner, "shade", 9, color), slot)
	b.Store(ir.Arg(0), slot, 0)
	b.Ret(0)
	return m
}

func TestDebugInfoReachesTheObjectFile(t *testing.T) {
	for _, version := range []int{16, 22} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			m, object := described(version), filepath.Join(t.TempDir(), "list.o")
			mustVerify(t, m)
			code := testenv.Run(t, []byte(text.String(m)), fmt.Sprint("clang-", version), "-Werror", "--target="+m.Triple, "-c", "-xir", "-", "-o", "-")
			if err := os.WriteFile(object, code, 0o600); err != nil {
				t.Fatal(err)
			}
			testenv.Run(t, nil, "llvm-dwarfdump-22", "--verify", object)
			dump := strings.Join(strings.Fields(string(testenv.Run(t, nil, "llvm-dwarfdump-22", object))), " ")
			for _, want := range []string{
				`("/src/list.src")`, `("head")`, `("paint")`, `"digit[3]")`, `"link *")`, "DW_AT_data_member_location (0x10)",
				`("none") DW_AT_const_value (-1)`, `("list.walk")`, `("count")`, `("shade")`, "DW_TAG_lexical_block",
			} {
				if !strings.Contains(dump, want) {
					t.Errorf("the DWARF lacks %s:\n%s", want, dump)
				}
			}
		})
	}
}

func TestStripDebugInfoLeavesNone(t *testing.T) {
	m := described(ir.NewestVersion)
	f := m.LookupFunction("list.walk")
	ret := f.Last(f.Entry())
	loop := m.NewNode(ir.Tuple, true, 0, f.Info(ret).Loc, m.Node(ir.Tuple, m.String("llvm.loop.mustprogress")))
	m.SetNodeOperand(loop, 0, loop)
	f.Attach(ret, ir.AttachLoop, loop)
	m.StripDebugInfo()
	mustVerify(t, m)
	if got := text.String(m); strings.Contains(got, "dbg") || strings.Contains(got, "!DI") || !strings.Contains(got, "mustprogress") {
		t.Errorf("after stripping:\n%s", got)
	}
}
