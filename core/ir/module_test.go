package ir_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

const tangled = `
$group = comdat any
%pair = type { ptr, i64 }
@OLD.USE = global %pair { ptr getelementptr (i8, ptr @OLD, i64 4), i64 ptrtoint (ptr @OLD to i64) }, comdat($group)
@labels = global ptr blockaddress(@f, %next)
@other = alias void (), ptr @OLD
define void @old() {
  ret void
}
define void @new() {
  ret void
}
define ptr @f() personality ptr @OLD {
  call void @OLD(), !callees !0
  br label %next
next:
  ret ptr no_cfi @OLD
}
!list = !{!0}
!0 = !{ptr @OLD}
`

func tangledWith(t *testing.T, name string) *ir.Module {
	t.Helper()
	m, err := text.ParseString(strings.NewReplacer("OLD.USE", "data", "OLD", name).Replace(tangled))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestReplaceGlobalReachesEveryUse(t *testing.T) {
	m := tangledWith(t, "old")
	m.ReplaceGlobal(m.Lookup("old"), m.Lookup("new").Value())
	if got, want := text.String(m), text.String(tangledWith(t, "new")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	m.ReplaceGlobals(map[*ir.Global]ir.Value{m.Lookup("old"): m.Lookup("new").Value(), m.Lookup("new"): m.Lookup("old").Value()})
	if got, want := text.String(m), text.String(tangledWith(t, "old")); got != want {
		t.Errorf("after a swap, got\n%s\nwant\n%s", got, want)
	}
}

func TestCloneIsEqualAndIndependent(t *testing.T) {
	built, _ := sampler(ir.NewestVersion)
	change := func(m *ir.Module, name string) {
		m.StripDebugInfo()
		m.SetFields(m.NewStruct("pair"), false, m.IntType(len(name)))
		added := m.AddString(name, name)
		for _, g := range m.Globals() {
			if g != added {
				m.ReplaceGlobal(g, added.Value())
			}
			if m.Rename(g, name); g.Comdat != nil {
				g.Comdat.Kind = ir.ComdatLargest
			}
		}
		for _, f := range m.Definitions() {
			f.BuildAt(f.Start(f.Entry())).Fence(ir.SeqCst)
		}
		m.AddNamedNodes("list", m.Node(ir.Tuple, m.String(name)))
	}
	for _, m := range []*ir.Module{tangledWith(t, "old"), described(16), built} {
		before, first, second := text.String(m), m.Clone(), m.Clone()
		change(first, "changed")
		if text.String(m) != before {
			t.Fatalf("changing a clone changed the original:\n%s", text.String(m))
		}
		change(m, "changed")
		if got := text.String(second); got != before {
			t.Errorf("the clone is\n%s\nwant\n%s", got, before)
		}
		if got, want := text.String(first), text.String(m); got != want {
			t.Errorf("the same change gives\n%s\nand\n%s", got, want)
		}
	}
}

func TestUsesFollowRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		m := ir.NewModule()
		f := m.AddFunction("f", m.FunctionType(ir.Void, []ir.Type{ir.I32}, false))
		entry, live := f.NewBlock(""), []ir.Inst(nil)
		value := func() ir.Value {
			if n := random.IntN(len(live) + 2); n < len(live) {
				return live[n].Value()
			}
			return []ir.Value{ir.Arg(0), m.Int(ir.I32, 1)}[random.IntN(2)]
		}
		for range 60 {
			if len(live) < 2 || random.IntN(3) == 0 {
				live = append(live, f.Insert(f.Top(entry), ir.Info{Op: ir.OpCall, Type: ir.I32}, value(), value()))
				continue
			}
			n := random.IntN(len(live))
			switch i := live[n]; random.IntN(7) {
			case 0:
				f.SetOperand(i, 0, value())
			case 1:
				f.AppendOperands(i, value(), value())
			case 2:
				f.TruncateOperands(i, 1)
			case 3:
				f.SetOperands(i, value(), f.Operand(i, 0))
			case 4:
				f.ReplaceAllUses(i.Value(), value())
			case 5:
				f.Move(i, f.Before(live[random.IntN(len(live))]))
			default:
				f.Erase(i)
				live = slices.Delete(live, n, n+1)
			}
		}
		want := map[ir.Value][]ir.Use{}
		for _, i := range live {
			for n, v := range f.Operands(i) {
				want[v] = append(want[v], ir.Use{User: i, Operand: n})
			}
		}
		if !slices.Equal(slices.Sorted(f.AllInsts()), live) {
			t.Fatalf("the block holds %v, want %v", slices.Sorted(f.AllInsts()), live)
		}
		for i := 1; i < f.NumInsts(); i++ {
			v := ir.Inst(i).Value()
			got := slices.SortedFunc(f.Uses(v), func(a, b ir.Use) int { return 1000*(int(a.User)-int(b.User)) + a.Operand - b.Operand })
			if !slices.Equal(got, want[v]) {
				t.Fatalf("instruction %d has the uses %v, want %v", i, got, want[v])
			}
		}
	}
}

func TestWideIntegersWrapAndAreInterned(t *testing.T) {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(9, 10))
	signed := func(words []uint64) *big.Int {
		n := big.NewInt(int64(words[len(words)-1]))
		for _, word := range slices.Backward(words[:len(words)-1]) {
			n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(word))
		}
		return n
	}
	for range 2000 {
		bits, words := 1+random.IntN(200), make([]uint64, 1+random.IntN(4))
		for n := range words {
			words[n] = []uint64{0, 1<<64 - 1, 1 << 63, random.Uint64()}[random.IntN(4)]
		}
		v := m.WideInt(m.IntType(bits), words)
		got, modulus := signed(m.IntWords(v)), new(big.Int).Lsh(big.NewInt(1), uint(bits))
		if difference := new(big.Int).Sub(got, signed(words)); difference.Mod(difference, modulus).Sign() != 0 || got.BitLen() > bits {
			t.Fatalf("i%d %x is %v", bits, words, got)
		}
		if n, fits := m.IntValue(v); fits != got.IsInt64() || fits && m.Int(m.IntType(bits), n) != v {
			t.Fatalf("i%d %v is not the constant that Int makes", bits, got)
		}
	}
}

func TestAttributeSetsIgnoreOrder(t *testing.T) {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(11, 12))
	attrs := []ir.Attr{
		{Kind: ir.AttrCold}, {Kind: ir.AttrNoUnwind}, {Kind: ir.AttrByVal, Type: ir.I8}, {Kind: ir.AttrDereferenceable, Int: 1 << 40},
		{Kind: ir.AttrString, Key: "a", Value: "1"}, {Kind: ir.AttrString, Key: "b"},
	}
	for range 50 {
		shuffled := slices.Concat(attrs, attrs[:random.IntN(len(attrs))])
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		if set := m.AttrSet(shuffled...); set != m.AttrSet(attrs...) || !slices.Equal(slices.Collect(m.Attrs(set)), attrs) {
			t.Fatalf("%v becomes %v", shuffled, slices.Collect(m.Attrs(set)))
		}
	}
}

func TestEachFunctionIsDeterministic(t *testing.T) {
	build := func(jobs int) string {
		m := ir.NewModule()
		procedure := m.FunctionType(ir.Void, nil, false)
		for range 200 {
			m.AddFunction("f", procedure)
		}
		m.EachFunction(slices.Clone(m.Functions()), jobs, func(_, i int, f *ir.Function) {
			b := f.Build()
			b.Call(m.Declare(fmt.Sprint("shared", i%7), procedure, 0))
			b.Call(f.AddFunction("helper", procedure))
			b.Store(m.Int(m.IntType(1+i), 1), f.AddVariable("data", m.Bytes(fmt.Sprint(i))).Value(), 1)
			f.Attach(b.Ret(0), m.AttachKind(fmt.Sprint("kind", i%3)), m.Node(ir.Tuple, m.String(fmt.Sprint(i%5))))
		})
		mustVerify(t, m)
		return text.String(m)
	}
	if build(1) != build(8) {
		t.Error("the module depends on the number of cores")
	}
}

func TestAPassCanTurnADefinitionIntoADeclarationInAnyDialect(t *testing.T) {
	for version, want := range map[int]string{19: "declare void @f(ptr nocapture)", 22: "declare void @f(ptr captures(none))"} {
		m, err := text.ParseString("define void @f(ptr %p) {\n  ret void\n}")
		if err != nil {
			t.Fatal(err)
		}
		m.Dialect = ir.DialectOf(version)
		f := m.LookupFunction("f")
		f.DropBody()
		f.AddParamAttrs(0, m.Dialect.NoCapture())
		if got := text.String(m); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}
