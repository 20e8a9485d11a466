package lower

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/grow"
)

// Options are what all functions of a module share.
type Options struct {
	Features target.Features // to which a function's attributes add
	// SharedLibrary says that other modules may take the place of this one's definitions, unless those are dso_local.
	SharedLibrary bool
	// Loaded says that the code may be loaded after the program has started.
	Loaded bool
}

// A Generator compiles one function after another, in the same storage. It is for one goroutine.
type Generator struct {
	c         Context
	frame     frameBuilder
	calls     caller
	edges     edgeWriter
	switches  switchWriter
	recorder  recorder
	rules     legalize.Rules
	legalizer *legalize.Legalizer
	features  map[ir.AttrSet]target.Features
}

// NewGenerator returns a generator for the functions of a module.
func NewGenerator(m *ir.Module, machine *Machine, options Options) *Generator {
	g := &Generator{features: map[ir.AttrSet]target.Features{}}
	c := &g.c
	c.Types, c.options, c.into = &schedule.Types{M: m}, options, None
	c.target, c.Features = machine.New(c), options.Features
	g.rules = machine.Rules(m, c.Features)
	g.legalizer = legalize.New(m, &g.rules)
	g.frame = frameBuilder{c: c, convention: &convention{Machine: machine, types: c.Types}}
	g.calls = caller{c: c, frame: &g.frame, convention: g.frame.convention}
	g.edges, g.switches = edgeWriter{c: c}, switchWriter{c: c, edges: &g.edges}
	return g
}

// Function compiles a definition. It may add declarations to the module, as the legaliser does.
func (g *Generator) Function(original *ir.Function, out *Function) (err error) {
	c := &g.c
	defer refuse.Catch(&err, c.M, &original.Global)
	g.chooseFeatures(original)
	f, err := g.legalizer.Function(original)
	if err != nil {
		return err
	}
	c.Compute(f, c.target)
	c.offsets, c.Far = grow.Cover(c.offsets, f.NumInsts()), false
	if g.write(out); g.frame.Reach != 0 && len(out.Code) >= g.frame.Reach {
		c.Far = true
		g.write(out)
	}
	return nil
}

// write writes the code of the schedule.
func (g *Generator) write(out *Function) {
	c := &g.c
	c.Reset()
	c.pool.reset()
	c.target.Begin()
	g.recorder.begin()
	g.edges.begin()
	g.calls.measure()
	g.frame.begin(&g.calls)
	for n := range c.Blocks {
		g.block(int32(n))
	}
	c.invariants.write(c)
	g.frame.end()
	g.switches.writeTables()
	c.pool.write(&c.Buffer)
	g.recorder.finish(c, &g.frame, &g.edges, out)
}

func (g *Generator) chooseFeatures(f *ir.Function) {
	set := f.Module.FunctionAttrs(f.Attrs)
	features, ok := g.features[set]
	if !ok {
		list, _ := f.Module.StringAttr(set, "target-features")
		for feature := range strings.SplitSeq(list, ",") {
			if g.frame.Refuses != nil && g.frame.Refuses(feature) {
				refuse.Construct("the target feature %s", feature)
			}
		}
		features = f.Features(g.c.options.Features)
		g.features[set] = features
	}
	if features != g.c.Features {
		g.c.Features, g.rules = features, g.frame.Rules(f.Module, features)
	}
	// The ABI goes by what the function says, and not by the CPU that it is compiled for.
	g.rules.WideRegisters = features.Has(target.AVX) && f.Features(0).Has(target.AVX)
}

func (g *Generator) block(n int32) {
	c, f := &g.c, g.c.F
	b := &c.Blocks[n]
	g.edges.enter(n, g.frame.LoopAlign)
	g.recorder.location = 0
	if n == 0 {
		g.frame.receive()
	}
	for at := b.Entry + 1; at < b.Exit; at++ {
		i := c.Insts[at]
		in := f.Info(i)
		c.Regs.Position = at
		if in.Loc != g.recorder.location {
			g.recorder.mark(c, in.Loc)
		}
		switch {
		case in.Op.IsTerminator():
			g.terminate(i, in)
			return
		case in.Op == ir.OpCall:
			if g.call(i, in, at) {
				return
			}
		case in.Op == ir.OpLandingPad:
			g.calls.define(i, g.frame.Exception[:])
		default:
			c.target.Emit(i)
		}
		c.Regs.Finish()
	}
}

// call writes any kind of call, and reports whether that ends the block.
func (g *Generator) call(i ir.Inst, in *ir.Info, at int32) (ends bool) {
	c := &g.c
	if c.CallsBetween(at-1, at+1) == 0 {
		switch c.F.CalledIntrinsic(i) {
		case ir.NotIntrinsic:
			writeAsm(c, i)
		case ir.IntrEhTypeidFor:
			c.target.Integer(c.Result(i), int64(g.recorder.handlers.TypeID(c.M, c.F.Operand(i, 1))))
		case ir.IntrStackprotector:
			c.target.Spill(c.offsets[c.F.Operand(i, 2).Inst()], c.Use(c.F.Operand(i, 1)), 8)
		default:
			c.target.Emit(i)
		}
		return false
	}
	if in.Flags&(ir.Tail|ir.MustTail) == 0 || !g.calls.tailCall(i, in) {
		g.calls.call(i, in)
		g.calls.results(i, in)
		return false
	}
	// What follows only returns the result. If that takes other blocks, they are written, and never reached.
	if next := c.Insts[at+1]; c.F.Op(next) == ir.OpRet || c.F.Op(next) == ir.OpBr && in.Flags&ir.MustTail == 0 {
		return true
	}
	c.Bind(c.NewLabel())
	g.calls.results(i, in)
	return false
}

func (g *Generator) terminate(i ir.Inst, in *ir.Info) {
	c, edges := &g.c, &g.edges
	operands := c.F.Operands(i)
	switch in.Op {
	case ir.OpRet:
		g.frame.ret(operands)
		return
	case ir.OpUnreachable:
		// A call must not be the last instruction, or its return address would seem to lie in the next function.
		c.target.Emit(i)
		c.Stop()
		return
	case ir.OpBr:
		if len(operands) == 1 || operands[1] == operands[2] {
			edges.jump(operands[len(operands)-1].Block())
			return
		}
		edges.hoistMoves()
		c.target.Branch(operands[0], edges.label(operands[1].Block()), edges.label(operands[2].Block()))
	case ir.OpSwitch:
		g.switches.write(operands)
	case ir.OpIndirectBr:
		edges.indirect(operands)
	case ir.OpInvoke:
		g.invoke(i, in)
		return
	}
	c.Regs.Finish()
	edges.flush()
}

func (g *Generator) invoke(i ir.Inst, in *ir.Info) {
	c, edges := &g.c, &g.edges
	if c.M.ConstKind(c.F.Callee(i)) == ir.ConstAsm {
		refuse.Construct("inline assembly that unwinds")
	}
	start := g.calls.call(i, in)
	end, pad := c.Here(), c.F.UnwindDest(i)
	c.Pin()
	// The edge to the landing pad starts from the registers as the call leaves them, before there is a result.
	normal := c.NewLabel()
	c.Jump(normal)
	g.recorder.site(start, end, edges.unwind(pad, g.frame.Exception), g.recorder.handlers.Action(c.F, c.F.Pad(pad)))
	c.Bind(normal)
	g.calls.results(i, in)
	c.Regs.Finish()
	edges.jump(c.F.NormalDest(i))
}
