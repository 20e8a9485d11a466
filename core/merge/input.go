package merge

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/hoststack"
)

// An input is one module, with the result's handle for each of its own that has been translated.
// Only one worker has it at a time.
type input struct {
	*join
	m       *ir.Module
	index   int
	release int        // before any upgrade
	load    *ir.Loader // of the worker that has the input
	stack   hoststack.Guard

	globals  []*ir.Global
	symbols  []*symbol // by the Index of a global's value
	members  map[*ir.Comdat][]*ir.Global
	asmWords map[string]bool

	pending []task    // for the next round
	locals  []*symbol // needed, and not moved yet

	types       []ir.Type
	constants   []ir.Value
	attrSets    []ir.AttrSet
	attrLists   []ir.AttrList
	attachments []ir.Attachments
	scratch     []ir.Attr
	metadataTables

	// What the last phase takes over.
	copies        map[*ir.Global]*symbol
	elements      map[*ir.Global][]ir.Value
	addresses     []blockAddress
	named         []ir.NamedMetadata
	tooManyScopes bool
}

// A blockAddress waits for its function to be moved.
type blockAddress struct {
	address, function ir.Value
	block             ir.Block
}

func (in *input) name() string { return cmp.Or(in.m.Source.Name, "another module") }

// Info implements ir.Translation.
func (in *input) Info(info *ir.Info) {
	info.Type, info.Elem = in.typ(info.Type), in.typ(info.Elem)
	if info.Attrs != 0 {
		info.Attrs = in.attrList(info.Attrs)
	}
	if info.Loc != 0 {
		info.Loc = in.metadata(info.Loc)
	}
	if info.Attachments != 0 {
		info.Attachments = in.attachmentList(info.Attachments)
	}
	if info.Bundles != 0 {
		info.Bundles = in.out.Bundles(slices.Collect(in.m.BundleShapes(info.Bundles))...)
	}
	if info.Scope != 0 {
		scope, ok := in.out.SyncScope(in.m.SyncScopeName(info.Scope))
		info.Scope, in.tooManyScopes = scope, in.tooManyScopes || !ok
	}
}

// Operand implements ir.Translation.
func (in *input) Operand(v ir.Value) ir.Value {
	if v.IsConst() {
		return in.constant(v)
	}
	return in.metadata(v.MD()).Value()
}

func (in *input) optional(v ir.Value) ir.Value {
	if v == 0 {
		return 0
	}
	return in.constant(v)
}

func (in *input) constant(v ir.Value) ir.Value {
	if in.constants[v.Index()] == 0 {
		in.constants[v.Index()] = in.translateConstant(v)
	}
	return in.constants[v.Index()]
}

// translateConstant recurses no deeper than ir.MaxNesting, as it does not look into globals.
func (in *input) translateConstant(v ir.Value) ir.Value {
	in.stack.Step()
	m, out := in.m, in.out
	kind, t := m.ConstKind(v), in.typ(m.ConstType(v))
	switch kind {
	case ir.ConstGlobal:
		address := in.need(in.symbols[v.Index()])
		if out.ConstType(address) != t {
			return out.ConstExpr(ir.Expr{Op: ir.OpAddrSpaceCast, Type: t, Operands: []ir.Value{address}})
		}
		return address
	case ir.ConstInt:
		if n, ok := m.IntValue(v); ok {
			return out.Int(t, n)
		}
		return out.WideInt(t, m.IntWords(v))
	case ir.ConstFloat:
		low, high := m.FloatBits(v)
		return out.FloatFromBits(t, low, high)
	case ir.ConstBytes:
		return out.Bytes(m.BytesValue(v))
	case ir.ConstAsm:
		asm := m.AsmOf(v)
		asm.Type = in.typ(asm.Type)
		return out.InlineAsm(asm)
	case ir.ConstExpr:
		return out.ConstExpr(in.expression(v, in.constant))
	case ir.ConstBlockAddress:
		f, b := m.AddressedBlock(v)
		a := blockAddress{function: in.aliasTarget(f.Value()), block: b}
		a.address = in.load.BlockAddress(a.function)
		in.addresses = append(in.addresses, a)
		return a.address
	}
	return out.Compound(kind, t, mapped(m.ConstOperands(v), in.constant)...)
}

func (in *input) expression(v ir.Value, operand func(ir.Value) ir.Value) ir.Expr {
	e := in.m.ExprOf(v)
	e.Type, e.Elem, e.InRange, e.Operands = in.typ(e.Type), in.typ(e.Elem), in.optional(e.InRange), mapped(e.Operands, operand)
	return e
}

func mapped[T any](list []T, translate func(T) T) []T {
	result := make([]T, len(list))
	for n, handle := range list {
		result[n] = translate(handle)
	}
	return result
}

func (in *input) attrList(list ir.AttrList) ir.AttrList {
	if list != 0 && in.attrLists[list] == 0 {
		m := in.m
		params := append(make([]ir.AttrSet, 0, 16), m.AllParamAttrs(list)...)
		for n, set := range params {
			params[n] = in.attrSet(set)
		}
		in.attrLists[list] = in.out.AttrList(in.attrSet(m.FunctionAttrs(list)), in.attrSet(m.ResultAttrs(list)), params...)
	}
	return in.attrLists[list]
}

func (in *input) attrSet(set ir.AttrSet) ir.AttrSet {
	if set != 0 && in.attrSets[set] == 0 {
		in.scratch = in.scratch[:0]
		for a := range in.m.Attrs(set) {
			a.Type, a.Bounds = in.typ(a.Type), in.optional(a.Bounds)
			in.scratch = append(in.scratch, a)
		}
		in.attrSets[set] = in.out.AttrSet(in.scratch...)
	}
	return in.attrSets[set]
}

func (in *input) attachmentList(list ir.Attachments) ir.Attachments {
	if list != 0 && in.attachments[list] == 0 {
		in.attachments[list] = in.out.Attachments(mapped(in.m.AttachmentsOf(list), func(a ir.Attachment) ir.Attachment {
			if a.Kind >= ir.NumFixedAttachKinds {
				a.Kind = in.out.AttachKind(in.m.AttachName(a.Kind))
			}
			return ir.Attachment{Kind: a.Kind, Node: in.metadata(a.Node)}
		})...)
	}
	return in.attachments[list]
}
