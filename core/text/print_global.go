package text

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// property writes a prefix and a string, unless the string is empty.
func (p *Printer) property(prefix, value string) {
	if value != "" {
		p.str(prefix)
		p.quoted(value)
	}
}

func (p *Printer) header() {
	m := p.m
	line := func(prefix, value string) {
		if p.property(prefix, value); value != "" {
			p.char('\n')
		}
	}
	line("source_filename = ", m.SourceFilename)
	line("target datalayout = ", m.Layout().String())
	line("target triple = ", m.Triple)
	for target, lines := range m.AsmRuns() {
		p.moduleAsm(target, lines)
	}
	if len(m.Structs()) > 0 {
		p.char('\n')
	}
	for _, t := range m.Structs() {
		p.typ(t)
		p.str(" = type ")
		if m.IsOpaque(t) {
			p.str("opaque")
		} else {
			p.structBody(t)
		}
		p.char('\n')
	}
}

func (p *Printer) moduleAsm(target ir.AsmTarget, lines string) {
	p.char('\n')
	prefix := "module asm "
	if target != (ir.AsmTarget{}) {
		separator := "module asm("
		if p.property(separator+"target_features: ", target.Features); target.Features != "" {
			separator = ", "
		}
		p.property(separator+"target_cpu: ", target.CPU)
		p.str(")\n")
		prefix = "    "
	}
	for line := range strings.Lines(lines) {
		p.str(prefix)
		if line != "\n" || p.m.Dialect.Version >= ir.VersionAsmTargets { // older releases drop an empty string
			line = strings.TrimSuffix(line, "\n")
		}
		p.quoted(line)
		p.char('\n')
	}
}

func (p *Printer) comdatDefinition(c *ir.Comdat) {
	p.char('$')
	p.name(c.Name())
	p.str(" = comdat ")
	p.str(ir.ComdatKinds.Name(uint64(c.Kind)))
	p.char('\n')
}

func (p *Printer) comdat(prefix string, g *ir.Global) {
	if g.Comdat == nil {
		return
	}
	p.str(prefix)
	p.str("comdat")
	if g.Comdat.Name() != g.Name() || g.Name() == "" {
		p.str("($")
		p.name(g.Comdat.Name())
		p.char(')')
	}
}

func (p *Printer) alignment(prefix string, a ir.Align) {
	if a != 0 {
		p.str(prefix)
		p.uint(a.Bytes())
	}
}

// enumWord writes the name of a value other than 0, and a space.
func (p *Printer) enumWord(names ir.Enum, value uint8) {
	if value != 0 {
		p.word(names.Name(uint64(value)))
	}
}

func (p *Printer) linkage(g *ir.Global) {
	p.enumWord(ir.Linkages, uint8(g.Linkage))
	p.wordIf(g.DSOLocal && !g.ImpliesDSOLocal(), "dso_local")
	p.enumWord(ir.Visibilities, uint8(g.Visibility))
	p.enumWord(ir.DLLStorages, uint8(g.DLLStorage))
}

func (p *Printer) addrSpaceOf(g *ir.Global) uint32 { return p.m.AddrSpace(p.m.ConstType(g.Value())) }

func (p *Printer) global(g *ir.Global) {
	p.globalName(g)
	p.str(" = ")
	p.wordIf(g.Init == 0 && g.Linkage == ir.External, "external")
	p.linkage(g)
	if g.ThreadLocal > ir.GeneralDynamic {
		p.str("thread_local(" + ir.TLSModels.Name(uint64(g.ThreadLocal)) + ") ")
	}
	p.wordIf(g.ThreadLocal == ir.GeneralDynamic, "thread_local")
	p.enumWord(ir.UnnamedAddrs, uint8(g.UnnamedAddr))
	if g.Kind() == ir.GlobalVariable {
		p.variable(g)
	} else {
		p.wordIf(g.Kind() == ir.GlobalAlias, "alias")
		p.wordIf(g.Kind() == ir.GlobalIFunc, "ifunc")
		p.typ(g.ValueType)
		p.str(", ")
		p.aliasTarget(g.Init)
		p.property(", partition ", g.Partition)
	}
	p.attachments(", ", g.Attachments)
	p.groupReference(g.Attrs)
	p.char('\n')
}

// aliasTarget leaves out the type where LLVM's parser does not take one.
func (p *Printer) aliasTarget(v ir.Value) {
	if p.m.ConstKind(v) == ir.ConstExpr {
		switch p.m.ExprOf(v).Op {
		case ir.OpBitCast, ir.OpGetElementPtr, ir.OpAddrSpaceCast, ir.OpIntToPtr:
			p.constant(v)
			return
		}
	}
	p.typedValue(v)
}

func (p *Printer) variable(g *ir.Global) {
	if addrSpace := p.addrSpaceOf(g); addrSpace != 0 {
		p.addrSpace("", addrSpace, 0)
		p.char(' ')
	}
	p.wordIf(g.ExternallyInitialized, "externally_initialized")
	p.wordIf(g.Constant, "constant")
	p.wordIf(!g.Constant, "global")
	p.typ(g.ValueType)
	if g.Init != 0 {
		p.char(' ')
		p.constant(g.Init)
	}
	p.property(", section ", g.Section)
	p.property(", partition ", g.Partition)
	p.property(", code_model ", ir.CodeModels.Name(uint64(g.CodeModel)))
	p.comma(int(g.Sanitizer))
	p.bitNames(ir.Sanitizers, uint64(g.Sanitizer), ", ")
	p.comdat(", ", g)
	p.alignment(", align ", g.Align)
}

func (p *Printer) function(f *ir.Function) {
	p.char('\n')
	p.attrsComment(p.m.FunctionAttrs(f.Attrs))
	if f.IsDeclaration() {
		p.str("declare")
		p.attachments(" ", f.Attachments)
		p.signature(f)
		p.char('\n')
		return
	}
	p.enterFunction(f)
	p.str("define")
	p.signature(f)
	p.attachments(" ", f.Attachments)
	p.str(" {\n")
	p.body(f)
	p.str("}\n")
}

// attrsComment repeats a function's group where people look for it.
func (p *Printer) attrsComment(set ir.AttrSet) {
	if set == 0 {
		return
	}
	p.cached(&p.attrComments, int(set), func() {
		p.str("; Function Attrs:")
		for a := range p.m.Attrs(set) {
			if a.Kind != ir.AttrString {
				p.char(' ')
				p.attr(a, false)
			}
		}
		p.char('\n')
	})
}

func (p *Printer) signature(f *ir.Function) {
	m := p.m
	p.char(' ')
	p.linkage(&f.Global)
	p.callConv(f.CallConv)
	p.attrs(m.ResultAttrs(f.Attrs))
	p.typ(f.ResultType())
	p.char(' ')
	p.globalName(&f.Global)
	p.char('(')
	for n, t := range f.ParamTypes() {
		p.comma(n)
		p.typ(t)
		p.char(' ')
		p.attrs(m.ParamAttrs(f.Attrs, n))
		if f.IsDeclaration() {
			p.buf = p.buf[:len(p.buf)-1]
		} else {
			p.value(ir.Arg(n))
		}
	}
	p.ellipsis(m.IsVariadic(f.ValueType), f.NumParams())
	p.char(')')
	if f.UnnamedAddr != ir.NamedAddr {
		p.char(' ')
		p.str(ir.UnnamedAddrs.Name(uint64(f.UnnamedAddr)))
	}
	p.addrSpace(" ", p.addrSpaceOf(&f.Global), m.Layout().ProgramAddrSpace)
	p.groupReference(f.Attrs)
	p.property(" section ", f.Section)
	p.property(" partition ", f.Partition)
	p.comdat(" ", &f.Global)
	p.alignment(" align ", f.Align)
	if f.PrefAlign != 0 {
		p.alignment(" prefalign(", f.PrefAlign)
		p.char(')')
	}
	p.property(" gc ", f.GC)
	p.constantProperty(" prefix ", f.Prefix)
	p.constantProperty(" prologue ", f.Prologue)
	p.constantProperty(" personality ", f.Personality)
}

func (p *Printer) constantProperty(prefix string, v ir.Value) {
	if v != 0 {
		p.str(prefix)
		p.typedValue(v)
	}
}

// trailer writes what comes between the functions and the numbered metadata.
func (p *Printer) trailer() {
	p.debugDeclarations()
	for n, set := range p.numbering.groups {
		if n == 0 {
			p.char('\n')
		}
		p.str("attributes #")
		p.uint(uint64(n))
		p.str(" = { ")
		for a := range p.m.Attrs(set) {
			p.attr(a, true)
			p.char(' ')
		}
		p.str("}\n")
	}
	for n, named := range p.m.Named {
		if n == 0 {
			p.char('\n')
		}
		p.metadataName(named.Name)
		p.str(" = ")
		p.tuple(named.Nodes)
		p.char('\n')
	}
}

// debugDeclarations declares the debug intrinsics that only records added by a pass use.
func (p *Printer) debugDeclarations() {
	declared := map[string]bool{}
	for op := ir.OpDbgValue; op < ir.NumOpcodes && p.m.Dialect.DebugIntrinsics; op++ {
		name := op.DebugIntrinsic()
		if p.numbering.debugOps[op] && p.m.Lookup(name) == nil && !declared[name] {
			declared[name] = true
			p.str("\ndeclare void @" + name + "(metadata")
			if op != ir.OpDbgLabel {
				p.str(strings.Repeat(", metadata", op.FirstLocation()))
			}
			p.str(")\n")
		}
	}
}
