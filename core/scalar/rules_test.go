package scalar

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
)

const widestChecked = 4 // bits

// compute returns the constant that an expression gives for some arguments, or 0 for undefined behaviour.
func compute(f *ir.Function, v ir.Value, args ...ir.Value) ir.Value {
	if v.IsConst() {
		return v
	} else if v.Kind() == ir.ValueArg {
		return args[v.Index()]
	}
	i, operands := v.Inst(), []ir.Value{}
	for _, operand := range f.Operands(i) {
		if operands = append(operands, compute(f, operand, args...)); operands[len(operands)-1] == 0 {
			return 0
		}
	}
	if f.Op(i).IsBinary() && fold.Traps(f.Module, f.Op(i), operands[0], operands[1]) {
		return 0
	}
	result := fold.InstWith(f, i, operands)
	if result == 0 {
		panic("cannot compute " + f.Op(i).String())
	}
	return result
}

func refines(m *ir.Module, got, want ir.Value) bool {
	return want == 0 || got == want || got != 0 && m.ConstKind(want) == ir.ConstPoison
}

// inputOf returns the nth of the values of a type, the last of which is poison.
func inputOf(m *ir.Module, width, n int) ir.Value {
	if n == 1<<width {
		return m.Poison(m.IntType(width))
	}
	return m.Int(m.IntType(width), int64(n))
}

// An odometer goes through every sequence of choices.
type odometer struct {
	digits, limits []int
	at             int
}

func (o *odometer) choose(limit int) int {
	if o.at == len(o.digits) {
		o.digits, o.limits = append(o.digits, 0), append(o.limits, limit)
	}
	o.at++
	return o.digits[o.at-1]
}

func (o *odometer) advance() bool {
	for o.at = 0; len(o.digits) > 0; o.digits, o.limits = o.digits[:len(o.digits)-1], o.limits[:len(o.limits)-1] {
		last := len(o.digits) - 1
		if o.digits[last]++; o.digits[last] < o.limits[last] {
			return true
		}
	}
	return false
}

// An instantiator writes out a pattern with a choice of widths, predicates and values.
type instantiator struct {
	odometer
	f       *ir.Function
	values  [len(variables)]ir.Value
	invalid bool
}

func (g *instantiator) write(t *term, width int) ir.Value {
	m := g.f.Module
	switch slot := &g.values[t.slot]; {
	case t.kind == literal:
		return m.Int(m.IntType(width), t.literal)
	case t.kind != instruction:
		if *slot == 0 {
			*slot = inputOf(m, width, g.choose(1<<width+1))
		}
		g.invalid = g.invalid || m.ConstType(*slot) != m.IntType(width)
		return *slot
	}
	info, inner := ir.Info{Op: t.op, Flags: t.flags, Type: m.IntType(width)}, width
	if t.op.IsCast() || t.op == ir.OpICmp {
		inner = 1 + g.choose(widestChecked)
	}
	if t.op == ir.OpICmp && width != 1 || t.op.IsCast() && (inner == width || inner > width != (t.op == ir.OpTrunc)) {
		g.invalid = true
	}
	if g.invalid {
		return 0
	}
	if t.op == ir.OpICmp {
		info.Pred = ir.EQ + ir.Predicate(g.choose(int(ir.SLE-ir.EQ)+1))
	}
	var operands []ir.Value
	for n, arg := range t.args {
		if t.op == ir.OpSelect && n == 0 {
			operands = append(operands, g.write(arg, 1))
		} else {
			operands = append(operands, g.write(arg, inner))
		}
	}
	if g.invalid {
		return 0
	}
	return g.f.Insert(g.f.End(g.f.Entry()), info, operands...).Value()
}

// counterexample tries a rule on every input. It returns the first that the rule gets wrong, and how often the rule applied.
func counterexample(r *rule) (wrong string, applied int) {
	m := ir.NewModule()
	g := instantiator{f: m.AddFunction("f", m.FunctionType(ir.Void, nil, false))}
	b := &body{f: g.f, m: m}
	for more := true; more; more = g.advance() {
		g.f.DropBody()
		g.f.NewBlock("")
		g.values, g.invalid = [len(variables)]ir.Value{}, false
		root := g.write(r.pattern, 1+g.choose(widestChecked))
		if g.invalid {
			continue
		}
		// The rule sees its variables as constants, of which every bit is known.
		if result := (&match{emitter: b.before(root.Inst())}).apply(r, root.Inst()); result != 0 {
			if applied++; !refines(m, compute(g.f, result), compute(g.f, root)) {
				return text.String(m), applied
			}
		}
	}
	return "", applied
}

func countUses(t *term, uses map[int]int) map[int]int {
	if t.kind == anyValue {
		uses[t.slot]++
	}
	for _, arg := range t.args {
		countUses(arg, uses)
	}
	return uses
}

func TestRules(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(algebra)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		r := parseRule(strings.TrimSpace(line))
		if wrong, applied := counterexample(&r); wrong != "" || applied == 0 {
			t.Errorf("%s\napplied %d times, and is wrong for\n%s", r.text, applied, wrong)
		}
		before := countUses(r.pattern, map[int]int{})
		for slot, uses := range countUses(r.result, map[int]int{}) {
			if uses > before[slot] {
				t.Errorf("%s\nuses %c more often, which is wrong for undef", r.text, variables[slot])
			}
		}
	}
}

func TestWrongRulesAreCaught(t *testing.T) {
	for _, line := range []string{
		"(add.nsw (add.nsw x C) D) -> (add.nsw x (add C D))", // the constants may overflow
		"(select x y 0) -> (and x y) if (bool y)",            // y may be poison
		"(sdiv x y) -> (udiv x y) if (nonneg y)",
		"(mul x 0) -> (udiv 0 x)", // it may trap
	} {
		r := parseRule(line)
		if wrong, _ := counterexample(&r); wrong == "" {
			t.Errorf("%s passes", line)
		}
	}
}

// randomExpression returns a function of two 3-bit integers, in which values of up to 5 bits are used several times.
func randomExpression(random *rand.Rand) string {
	var body strings.Builder
	values := map[int][]string{3: {"%x", "%y"}}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	operand := func(width int) string {
		if have := values[width]; len(have) > 0 && random.IntN(3) > 0 {
			return have[max(len(have)-1-random.IntN(3), 0)]
		}
		return fmt.Sprint(random.IntN(1<<width) - 1<<(width-1))
	}
	width := 3
	for n := range 2 + random.IntN(6) {
		from, last := width, values[width][len(values[width])-1]
		fmt.Fprintf(&body, "%%v%d = ", n)
		switch kind := random.IntN(10); {
		case kind < 2:
			for width == from {
				width = 1 + 2*random.IntN(3)
			}
			op := pick("zext", "zext nneg", "sext")
			if width < from {
				op = pick("trunc", "trunc", "trunc nuw", "trunc nsw")
			}
			fmt.Fprintf(&body, "%s i%d %s to i%d\n", op, from, last, width)
		case kind < 4:
			fmt.Fprintf(&body, "icmp %s i%d %s, %s\n", pick("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult"), from, last, operand(from))
			width = 1
		case kind < 8 && from == 1:
			width = 1 + 2*random.IntN(2)
			fmt.Fprintf(&body, "select i1 %s, i%d %s, i%[2]d %[4]s\n", last, width, operand(width), operand(width))
		default:
			op := pick("add", "add nsw", "add nuw", "sub", "sub nsw", "mul", "mul nsw", "and", "and", "or", "or disjoint", "xor", "shl", "shl nsw",
				"lshr", "ashr", "ashr exact", "udiv", "sdiv", "urem", "srem")
			fmt.Fprintf(&body, "%s i%d %s, %s\n", op, width, pick(last, last, last, operand(width)), operand(width))
		}
		values[width] = append(values[width], fmt.Sprintf("%%v%d", n))
	}
	return fmt.Sprintf("define i%d @f(i3 %%x, i3 %%y) {\n%sret i%[1]d %[3]s\n}\n", width, &body, values[width][len(values[width])-1])
}

// This covers known bits, and the rules in combination.
func TestRandomExpressionsOnAllInputs(t *testing.T) {
	steps, err := pass.Registry{}.With(Passes()...).Parse("instcombine")
	if err != nil {
		t.Fatal(err)
	}
	for seed, random := range seeds.Each(5000) {
		source := randomExpression(random)
		m := irtest.Parse(t, source)
		f := m.LookupFunction("f")
		results := func() (all []ir.Value) {
			for n := range 9 * 9 {
				all = append(all, compute(f, f.Operand(f.Last(f.Entry()), 0), inputOf(m, 3, n/9), inputOf(m, 3, n%9)))
			}
			return all
		}
		want := results()
		if _, err := steps.Run(m, pass.Options{Jobs: 1}); err != nil {
			t.Fatal(err)
		}
		irtest.Verify(t, m)
		for n, got := range results() {
			if !refines(m, got, want[n]) {
				t.Fatalf("seed %d: for x = %d and y = %d, where 8 is poison,\n%s\nis not refined by\n%s", seed, n/9, n%9, source, text.String(m))
			}
		}
	}
}
