package wasm

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	link "github.com/tenon/tenon/linker/wasm"
)

// A reference is what a relocation names until the functions are put together: a global, or one of the function's extras.
type reference uint32

const extraBit = 1 << 31

func referenceTo(g *ir.Global) reference { return reference(g.Value()) }

// An extra is a symbol or a type that is not simply a global of the module.
type extra struct {
	kind      extraKind
	global    *ir.Global
	signature link.Signature
}

type extraKind uint8

const (
	extraType   extraKind = iota
	extraCallee           // a declared function, with the signature of one call
	extraStackPointer
	extraState // this and the rest are for tail calls
	extraArguments
	extraThunk
	extraTrampoline
)

// A builder makes the object. It numbers symbols in the order of the module, and then of their first uses.
type builder struct {
	*compiler
	link.Object
	legalizer *legalize.Legalizer
	// symbols is 1 more than each global's symbol, by the index of its value.
	symbols []uint32
	extras  map[extra]uint32
	comdats map[*ir.Comdat]uint32
	budget  data.Budget
	// at is the global that an error is about.
	at *ir.Global
}

func newBuilder(c *compiler) *builder {
	return &builder{
		compiler: c, Object: link.Object{Name: c.m.Source.Name, AdaptWidths: c.isPortable}, legalizer: legalize.New(c.m, &c.rules),
		symbols: make([]uint32, c.m.NumConsts()), extras: map[extra]uint32{}, comdats: map[*ir.Comdat]uint32{},
	}
}

func (b *builder) build(functions []*ir.Function, bodies []body) (_ *link.Object, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = refusal(r, b.m, b.at)
		}
	}()
	if strings.TrimSpace(b.m.Asm) != "" {
		refuse.Construct("module-level assembly")
	}
	for _, b.at = range b.m.IFuncs() {
		refuse.Construct("an ifunc in WebAssembly")
	}
	b.Functions, b.Symbols = make([]link.Function, len(functions)), make([]link.Symbol, 0, len(b.m.Functions())+len(b.m.Variables()))
	for i, f := range functions {
		b.Functions[i] = bodies[i].Function
		b.Functions[i].Comdat = b.comdat(&f.Global)
		b.define(&f.Global, link.Symbol{Index: uint32(i), Type: bodies[i].Type})
	}
	for _, b.at = range b.m.Variables() {
		if b.at.IsEmitted() && !data.IsSpecial(b.at) {
			b.addVariable(b.at)
		}
	}
	for _, b.at = range b.m.Aliases() {
		b.addAlias(b.at)
	}
	for i := range b.Segments {
		b.resolve(b.Segments[i].Relocs, nil)
	}
	for i, f := range functions {
		b.at = &f.Global
		b.resolve(bodies[i].Relocs, bodies[i].extras)
	}
	for _, b.at = range b.m.Variables() {
		b.addSpecial(b.at)
	}
	return &b.Object, nil
}

// refusal turns the panic of refuse.Construct into an error at a global, and lets any other go on.
func refusal(r any, m *ir.Module, g *ir.Global) (err error) {
	defer refuse.Catch(&err, m, g)
	panic(r)
}

func (b *builder) add(s link.Symbol) uint32 {
	b.Symbols = append(b.Symbols, s)
	return uint32(len(b.Symbols) - 1)
}

// describe fills in what a symbol takes from its global.
func (b *builder) describe(g *ir.Global, s link.Symbol) link.Symbol {
	if s.Name = strings.TrimPrefix(g.Name(), "\x01"); s.Name == "" {
		s.Name = fmt.Sprint("__unnamed_", len(b.Symbols))
	}
	switch {
	case g.Linkage.IsLocal():
		s.Flags |= link.Local
	case g.Linkage != ir.External && g.Linkage != ir.AvailableExternally:
		s.Flags |= link.Weak
	}
	if g.Visibility == ir.Hidden {
		s.Flags |= link.Hidden
	}
	attrs := b.m.FunctionAttrs(g.Attrs)
	if name, ok := b.m.StringAttr(attrs, "wasm-export-name"); ok && g.IsEmitted() {
		s.Field, s.Flags = name, s.Flags|link.Exported|link.NoStrip
	} else if !g.IsEmitted() && s.Kind == link.KindFunction {
		s.Module, _ = b.m.StringAttr(attrs, "wasm-import-module")
		if s.Field, _ = b.m.StringAttr(attrs, "wasm-import-name"); s.Module+s.Field != "" {
			s.Flags |= link.Imported
		}
	}
	return s
}

func (b *builder) define(g *ir.Global, s link.Symbol) {
	b.symbols[g.Value().Index()] = 1 + b.add(b.describe(g, s))
}

func (b *builder) comdat(g *ir.Global) uint32 {
	if g.Comdat == nil || g.Comdat.Kind == ir.ComdatNoDeduplicate {
		return 0
	}
	if b.comdats[g.Comdat] == 0 {
		b.Comdats = append(b.Comdats, g.Comdat.Name())
		b.comdats[g.Comdat] = uint32(len(b.Comdats))
	}
	return b.comdats[g.Comdat]
}

func (b *builder) addVariable(g *ir.Global) {
	size := data.SizeOf(b.m, g)
	if b.valueTypeOrZero(b.m.ConstType(g.Value())) == 0 {
		refuse.Construct("a variable in address space %d", b.m.AddrSpace(b.m.ConstType(g.Value())))
	}
	content := b.initializer(g, &b.budget)
	content.Comdat = b.comdat(g)
	b.define(g, link.Symbol{Kind: link.KindData, Index: uint32(len(b.Segments)), Size: uint32(size)})
	prefix := ".data."
	if g.Constant {
		prefix = ".rodata."
	} else if len(content.Bytes) == 0 {
		prefix = ".bss."
	}
	b.Segments = append(b.Segments, link.Segment{
		Chunk: content, Name: cmp.Or(g.Section, prefix+b.Symbols[len(b.Symbols)-1].Name), Size: uint32(size),
		AlignLog: uint8(bits.TrailingZeros64(cmp.Or(g.Align.Bytes(), b.layout.PreferredAlign(g.ValueType)))),
	})
}

func (b *builder) addAlias(g *ir.Global) {
	target, offset := b.aliasee(g)
	if target == nil || !target.IsEmitted() || target.Function() != nil && offset != 0 {
		refuse.Construct("an alias of what is not a function or a place in a variable")
	}
	s := b.Symbols[b.symbol(target)]
	b.define(g, link.Symbol{Kind: s.Kind, Index: s.Index, Type: s.Type, Offset: uint32(offset), Size: s.Size - min(s.Size, uint32(offset))})
}

func (b *builder) resolve(relocs []link.Reloc, extras []extra) {
	for i, r := range relocs {
		if r.Index&extraBit != 0 {
			relocs[i].Index = b.extra(extras[r.Index&^extraBit])
		} else {
			relocs[i].Index = b.symbol(b.m.GlobalOf(ir.Value(r.Index)))
		}
	}
}

func (b *builder) symbol(g *ir.Global) uint32 {
	known := &b.symbols[g.Value().Index()]
	if *known == 0 && g.Function() != nil {
		*known = 1 + b.extra(extra{extraCallee, g, b.signatureOfType(b.legalizer.FunctionType(g.ValueType))})
	} else if *known == 0 {
		b.define(g, link.Symbol{Kind: link.KindData, Flags: link.Undefined})
	}
	return *known - 1
}

func (b *builder) extra(e extra) uint32 {
	index, ok := b.extras[e]
	if ok {
		return index
	}
	switch name := "__tenon_tail"; e.kind {
	case extraType:
		index, b.Types = uint32(len(b.Types)), append(b.Types, e.signature)
	case extraCallee:
		index = b.add(b.describe(e.global, link.Symbol{Flags: link.Undefined, Type: e.signature}))
	case extraStackPointer:
		index = b.add(link.Symbol{Name: link.StackPointer, Kind: link.KindGlobal, Flags: link.Undefined})
	case extraState:
		index = b.addSharedZeros(name, stateSize)
	case extraArguments:
		index = b.addSharedZeros(name+"_arguments"+e.signature.String(), uint32(len(e.signature.Params)*argumentStride))
	case extraThunk:
		index = b.addSharedFunction(name+"_thunk"+e.signature.String(), e.signature.Results, b.thunk(e.signature))
	case extraTrampoline:
		index = b.addSharedFunction(name+"_trampoline"+e.signature.String(), e.signature.Results, b.trampoline(e.signature))
	}
	b.extras[e] = index
	return index
}

func (b *builder) addSharedZeros(name string, size uint32) uint32 {
	b.Segments = append(b.Segments, link.Segment{Name: ".bss." + name, Size: size, AlignLog: 4})
	return b.add(link.Symbol{Name: name, Kind: link.KindData, Flags: link.Weak | link.Hidden, Index: uint32(len(b.Segments) - 1), Size: size})
}

func (b *builder) addSharedFunction(name, results string, code link.Chunk) uint32 {
	t := link.Signature{Results: results}
	b.Functions = append(b.Functions, link.Function{Chunk: code, Type: t})
	return b.add(link.Symbol{Name: name, Flags: link.Weak | link.Hidden, Index: uint32(len(b.Functions) - 1), Type: t})
}

// members returns the members of a variable's array.
func members(m *ir.Module, g *ir.Global) []ir.Value {
	if g == nil || m.ConstKind(g.Init) != ir.ConstAggregate {
		return nil
	}
	return m.ConstOperands(g.Init)
}

func (b *builder) addSpecial(g *ir.Global) {
	addInit := func(priority uint64, function ir.Value) {
		if callee, _ := b.calleeOf(function); callee != nil {
			b.Inits = append(b.Inits, link.Init{Priority: uint32(priority), Symbol: b.symbol(callee)})
		}
	}
	switch suffix, isInitArray := strings.CutPrefix(g.Section, ".init_array"); {
	case g.Name() == ir.UsedName:
		for _, v := range members(b.m, g) {
			if used, _, _ := b.addressOf(v); used != nil && used.IsEmitted() {
				b.Symbols[b.symbol(used)].Flags |= link.NoStrip
			}
		}
	case g.Name() == ir.ConstructorsName:
		for _, entry := range members(b.m, g) {
			priority, _ := b.m.UintValue(fold.Member(b.m, entry, 0))
			addInit(priority, fold.Member(b.m, entry, 1))
		}
	case isInitArray && g.IsEmitted():
		priority, err := strconv.ParseUint(strings.TrimPrefix(suffix, "."), 10, 16)
		if err != nil {
			priority = math.MaxUint16
		}
		for _, function := range append([]ir.Value{g.Init}, members(b.m, g)...) {
			addInit(priority, function)
		}
	}
}
