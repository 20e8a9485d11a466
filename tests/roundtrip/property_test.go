package roundtrip

import (
	"bytes"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A maker draws a valid module, spelled as both readers spell it.
type maker struct {
	*rapid.T
	m       *ir.Module
	globals []ir.Value
}

func (k *maker) upTo(n int) int { return rapid.IntRange(0, n).Draw(k.T, "n") }
func (k *maker) bits() uint64   { return rapid.Uint64().Draw(k.T, "bits") }
func (k *maker) bytes() string  { return string(rapid.SliceOfN(rapid.Byte(), 0, 12).Draw(k.T, "bytes")) }
func (k *maker) name() string   { return strings.ReplaceAll(k.bytes(), "\x00", "") }

func pick[T any](k *maker, from ...T) T { return from[k.upTo(len(from)-1)] }

func (k *maker) typ(depth int) ir.Type {
	switch k.upTo(min(4, 2+2*depth)) {
	case 0:
		return k.m.IntType(pick(k, 1, 7, 16, 32, 63, 64, 65, 128, 300))
	case 1:
		return pick(k, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128, ir.PPCFP128)
	case 2:
		return ir.Ptr
	case 3:
		return k.m.ArrayType(uint64(1+k.upTo(3)), k.typ(depth-1))
	}
	return k.m.StructType(k.upTo(1) == 1, k.typ(depth-1), k.typ(depth-1))
}

func (k *maker) constant(t ir.Type) ir.Value {
	m := k.m
	switch {
	case k.upTo(8) == 8:
		return pick(k, m.Zero(t), m.Undef(t), m.Poison(t))
	case m.IsInt(t):
		return m.WideInt(t, []uint64{k.bits(), k.bits(), k.bits()}[:1+k.upTo(2)])
	case t.IsFloat():
		width := m.Bits(t)
		return m.FloatFromBits(t, k.bits()&(1<<min(width, 64)-1), k.bits()&(1<<max(width-64, 0)-1))
	case t == ir.Ptr:
		return m.ConstExpr(ir.Expr{
			Op: ir.OpGetElementPtr, Type: t, Elem: k.typ(1), Flags: pick(k, 0, ir.InBounds, ir.NUSW|ir.NUW),
			Operands: []ir.Value{pick(k, k.globals...), k.constant(ir.I64)},
		})
	}
	var elems []ir.Value
	for member := m.Member(t, 0); member != 0; member = m.Member(t, uint64(len(elems))) {
		elems = append(elems, k.constant(member))
	}
	return m.Aggregate(t, elems...)
}

// graph returns distinct nodes that refer to each other in any way, some through nodes that are not distinct.
func (k *maker) graph() []ir.MD {
	m, nodes := k.m, make([]ir.MD, 1+k.upTo(6))
	for i := range nodes {
		nodes[i] = m.NewNode(ir.Tuple, true, make([]ir.MD, k.upTo(4))...)
	}
	for _, node := range nodes {
		for i := range m.NodeOperands(node) {
			other := pick(k, nodes...)
			m.SetNodeOperand(node, i, pick(k, other, m.Node(ir.Tuple, other, 0), m.String(k.bytes()), ir.ConstMD(k.constant(k.typ(1)))))
		}
	}
	return nodes
}

// function runs through its blocks in a drawn order, so that a value is often written after its use.
func (k *maker) function(nodes []ir.MD) {
	m, t := k.m, k.m.IntType(pick(k, 16, 64, 100))
	f := m.AddFunction(k.name(), m.FunctionType(t, []ir.Type{t, ir.Ptr}, k.upTo(1) == 1))
	f.Attrs = m.AttrList(m.AttrSet(ir.Attr{Kind: ir.AttrString, Key: "k" + k.name(), Value: k.name()}), 0)
	blocks := []ir.Block{f.NewBlock(k.name())}
	for range k.upTo(4) {
		blocks = append(blocks, f.NewBlockAfter(pick(k, blocks...), k.name()))
	}
	values := []ir.Value{ir.Arg(0), k.constant(t)}
	for n, block := range blocks {
		b := f.BuildAt(f.End(block))
		for range k.upTo(5) {
			x, y := pick(k, values...), pick(k, values...)
			var v ir.Value
			switch k.upTo(3) {
			case 0:
				v = b.Binary(pick(k, ir.OpAdd, ir.OpSDiv, ir.OpShl, ir.OpXor), x, y)
			case 1:
				v = b.Select(b.Compare(pick(k, ir.EQ, ir.SLE), x, y), x, k.constant(t))
			case 2:
				b.Store(k.constant(k.typ(2)), ir.Arg(1), 1<<k.upTo(32))
				v = b.Load(t, pick(k, k.globals...), 1)
			default:
				v = b.Call(f, x, k.constant(ir.Ptr)).Value()
			}
			f.Attach(v.Inst(), m.AttachKind("k"+k.name()), pick(k, append(nodes, 0)...))
			values = append(values, b.Named(k.name(), v))
		}
		if n+1 < len(blocks) {
			b.Br(blocks[n+1])
		} else {
			b.Ret(pick(k, values...))
		}
	}
}

func (k *maker) module() {
	m := k.m
	m.SourceFilename = k.bytes()
	k.globals = []ir.Value{m.AddVariable(k.name(), m.Bytes("x"+k.bytes())).Value()}
	for range k.upTo(4) {
		g := m.AddVariable(k.name(), k.constant(k.typ(3)))
		g.Section, g.Linkage, g.Constant = k.name(), pick(k, ir.External, ir.Private, ir.WeakODR), k.upTo(1) == 1
		k.globals = append(k.globals, g.Value())
	}
	nodes := k.graph()
	m.AddNamedNodes("n"+k.name(), nodes...)
	for range k.upTo(3) {
		k.function(nodes)
	}
}

func TestRandomModulesComeBackTheSame(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		k := &maker{T: t, m: ir.NewModule()}
		k.module()
		var asBitcode bytes.Buffer
		if err := bitcode.Write(&asBitcode, k.m, bitcode.Options{}); err != nil {
			t.Fatal(err)
		}
		want := output{[]byte(text.String(k.m)), asBitcode.Bytes()}
		for _, written := range [][]byte{want.text, want.bitcode} {
			got, err := convert(written, 1)
			if err == nil {
				err = firstDifference(got.text, want.text)
			}
			if err != nil || !bytes.Equal(got.bitcode, want.bitcode) {
				t.Fatalf("the module differs (%v):\n%s", err, want.text)
			}
		}
	})
}
