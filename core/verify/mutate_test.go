package verify_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

var mutants = flag.Int("mutants", 100, "how many changed modules to compare with opt-22")

// mutate makes one change through the Go API, with handles that exist but need not fit.
func mutate(m *ir.Module, random *rand.Rand) {
	pick := func(n int) int { return random.IntN(max(n, 1)) }
	someType := func() ir.Type {
		if t := ir.Type(1 + pick(m.NumTypes()-1)); t != ir.X86MMX { // which LLVM 22 no longer has
			return t
		}
		return ir.I32
	}
	someNode := func() ir.MD { return ir.MD(pick(m.NumNodes())) }
	someConst := func() ir.Value {
		first := m.Zero(ir.Ptr) - ir.Value(m.Zero(ir.Ptr).Index())
		return first + ir.Value(1+pick(m.NumConsts()-1))
	}
	someAttr := func() ir.Attr {
		switch a := (ir.Attr{Kind: ir.AttrKind(1 + pick(int(ir.AttrRange)-1))}); a.Kind.Form() {
		case ir.AttrFormType:
			return ir.Attr{Kind: a.Kind, Type: someType()}
		case ir.AttrFormInt:
			return ir.Attr{Kind: a.Kind, Int: 1 << pick(2)}
		default:
			return a
		}
	}
	withAttr := func(list ir.AttrList) ir.AttrList {
		if n := pick(3); n < 2 {
			return m.WithParamAttrs(list, n, m.AddAttrs(m.ParamAttrs(list, n), someAttr()))
		}
		return m.WithFunctionAttrs(list, m.AddAttrs(m.FunctionAttrs(list), someAttr()))
	}
	globals, definitions := m.Globals(), m.Definitions()
	if len(definitions) == 0 || pick(4) == 0 {
		if md := someNode(); len(m.NodeOperands(md)) > 0 && pick(3) > 0 {
			to := []ir.MD{someNode(), someNode(), ir.ConstMD(someConst()), m.String("text"), m.Number(uint64(pick(40)))}[pick(5)]
			m.SetNodeOperand(md, pick(len(m.NodeOperands(md))), to)
		} else if len(globals) > 0 {
			switch g := globals[pick(len(globals))]; {
			case pick(2) == 0:
				g.Linkage = ir.Linkage(pick(len(ir.Linkages)))
			case g.Function() == nil:
				g.Init = someConst()
			default:
				g.Attrs = withAttr(g.Attrs)
			}
		}
		return
	}
	f := definitions[pick(len(definitions))]
	insts := slices.Collect(f.AllInsts())
	if len(insts) == 0 {
		return
	}
	someInst := func() ir.Inst { return insts[pick(len(insts))] }
	someValue := func() ir.Value {
		return []ir.Value{someInst().Value(), someInst().Value(), someConst(), ir.Arg(pick(3)), f.BlockOf(someInst()).Value(), someNode().Value()}[pick(6)]
	}
	i := someInst()
	switch info, n := f.Info(i), len(f.Operands(i)); pick(16) {
	case 0:
		info.Op = ir.Opcode(1 + pick(int(ir.NumOpcodes)-1))
	case 1:
		info.Type = someType()
	case 2:
		info.Elem = someType()
	case 3:
		info.Flags ^= 1 << pick(25)
	case 4:
		info.Ordering = ir.Ordering(pick(8))
	case 5:
		info.Attrs = withAttr(info.Attrs)
	case 6:
		info.Loc = someNode()
	case 7:
		f.Attach(i, ir.AttachKind(pick(int(ir.NumFixedAttachKinds))), someNode())
	case 8:
		f.TruncateOperands(i, pick(n))
	case 9:
		f.AppendOperands(i, someValue())
	case 10:
		f.Move(i, f.Before(someInst()))
	case 11:
		info.Bundles = m.Bundles(ir.BundleShape{Tag: []string{"funclet", "deopt", "align", "gc-live"}[pick(4)], Operands: pick(3)})
	default:
		if n > 0 {
			f.SetOperand(i, pick(n), someValue())
		}
	}
}

func parsedRules(t *testing.T) (modules []*ir.Module) {
	for _, r := range rules(t) {
		modules = append(modules, parse(t, r.source))
	}
	return modules
}

// The verifier reports a panic of its own as a handle from elsewhere, which these modules do not have.
func TestChangedModulesGetAVerdict(t *testing.T) {
	random, modules := rand.New(rand.NewPCG(1, 2)), parsedRules(t)
	for n := range 100 * *mutants {
		m := modules[n%len(modules)].Clone()
		for range 1 + random.IntN(3) {
			mutate(m, random)
		}
		problems := verify.Module(m, verify.Options{})
		if strings.Contains(problems.Error(), "runtime error") {
			t.Fatalf("mutant %d: %v", n, problems)
		}
		if problems.Err() == nil {
			if _, err := text.ParseString(text.String(m)); err != nil {
				t.Errorf("mutant %d verifies, but is written as text that cannot be read: %v", n, err)
			}
		}
	}
}

func TestWhatVerifiesIsValidForLLVM(t *testing.T) {
	random, modules := rand.New(rand.NewPCG(3, 4)), parsedRules(t)
	seen := map[string]bool{}
	for n := 0; len(seen) < *mutants; n++ {
		m := modules[n%len(modules)].Clone()
		if mutate(m, random); len(verify.Module(m, verify.Options{})) > 0 || seen[text.String(m)] {
			continue
		}
		source := text.String(m)
		seen[source] = true
		if verdict, messages := llvmVerdict(t, source); verdict != "valid" {
			t.Errorf("mutant %d verifies, but opt says: %s\n%s", n, messages, source)
		}
	}
}
