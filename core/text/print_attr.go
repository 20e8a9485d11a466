package text

import "github.com/tenon/tenon/core/ir"

// attrs writes the attributes of a parameter or result, each followed by a space.
func (p *Printer) attrs(set ir.AttrSet) {
	if set == 0 {
		return
	}
	p.cached(&p.attrSets, int(set), func() {
		for a := range p.m.Attrs(set) {
			p.attr(a, false)
			p.char(' ')
		}
	})
}

// groupReference writes " #n" for the attributes of a function or call.
func (p *Printer) groupReference(list ir.AttrList) {
	if set := p.m.FunctionAttrs(list); set != 0 && p.numbering != nil {
		p.str(" #")
		p.uint(uint64(p.numbering.groupNumber[set] - 1))
	}
}

func (p *Printer) attr(a ir.Attr, inGroup bool) {
	p.str(a.Kind.String())
	switch {
	case a.Kind == ir.AttrString:
		p.quoted(a.Key)
		if a.Value != "" {
			p.char('=')
			p.quoted(a.Value)
		}
	case inGroup && (a.Kind == ir.AttrAlign || a.Kind == ir.AttrAlignStack):
		p.char('=')
		p.uint(a.Int)
	case a.Kind == ir.AttrAlign:
		p.char(' ')
		p.uint(a.Int)
	case a.Kind.Form() == ir.AttrFormFlag, a.Kind == ir.AttrUWTable && a.Int == unwindTables[1].Value, a.Kind == ir.AttrDeadOnReturn && a.Int == 0:
	default:
		p.char('(')
		p.attrArgument(a)
		p.char(')')
	}
}

func (p *Printer) attrArgument(a ir.Attr) {
	high, low := a.Int>>32, a.Int&(1<<32-1)
	switch a.Kind {
	case ir.AttrUWTable:
		p.str(unwindTables.Name(a.Int))
	case ir.AttrAllocSize, ir.AttrVScaleRange:
		p.uint(high)
		if low != ir.NoAllocCount || a.Kind == ir.AttrVScaleRange {
			p.char(',')
			p.uint(low)
		}
	case ir.AttrAllocKind:
		p.char('"')
		p.bitNames(ir.AllocKinds, a.Int, ",")
		p.char('"')
	case ir.AttrNoFPClass:
		p.bitNames(ir.FloatClasses, a.Int, " ")
	case ir.AttrMemory:
		p.memoryEffects(ir.MemoryEffects(a.Int))
	case ir.AttrDenormalFPEnv:
		p.denormalEnvironment(a.Int&15, a.Int>>4&15)
	case ir.AttrCaptures:
		p.captures(a.Int&15, a.Int>>4)
	case ir.AttrRange:
		ends := p.m.ConstOperands(a.Bounds)
		p.typ(p.m.ConstType(ends[0]))
		p.char(' ')
		p.integer(ends[0])
		p.str(", ")
		p.integer(ends[1])
	case ir.AttrInitializes:
		ends := p.m.ConstOperands(a.Bounds)
		for n := 0; n < len(ends); n += 2 {
			p.comma(n)
			p.pair(ends[n:])
		}
	default:
		if a.Kind.Form() == ir.AttrFormType {
			p.typ(a.Type)
		} else {
			p.uint(a.Int)
		}
	}
}

func (p *Printer) memoryEffects(effects ir.MemoryEffects) {
	usual, n := effects.On(ir.OtherMem), 0
	if usual != 0 || effects == 0 {
		p.str(ir.MemoryAccesses[usual].Name)
		n++
	}
	for _, location := range ir.MemoryLocations {
		if location.Value >= uint64(ir.TargetMem0) && p.m.Dialect.Version < ir.VersionTargetMemory {
			break
		}
		together := location.Value == uint64(ir.TargetMem0) && p.m.Dialect.Version >= versionAllTargetMemory &&
			effects.On(ir.TargetMem0) == effects.On(ir.TargetMem1)
		if together {
			location.Name = allTargetMemory
		}
		if access := effects.On(ir.MemoryLocation(location.Value)); access != usual {
			p.comma(n)
			p.str(location.Name)
			p.str(": ")
			p.str(ir.MemoryAccesses[access].Name)
			n++
		}
		if together {
			break
		}
	}
}

func (p *Printer) denormalEnvironment(usual, float uint64) {
	mode := func(both uint64) {
		p.str(ir.DenormalModes[both&3].Name)
		if both>>2 != both&3 {
			p.char('|')
			p.str(ir.DenormalModes[both>>2].Name)
		}
	}
	if usual != 0 || float == 0 {
		mode(usual)
	}
	if float != usual {
		p.comma(int(usual))
		p.str("float: ")
		mode(float)
	}
}

func (p *Printer) captures(result, other uint64) {
	components := func(set uint64) {
		if set == 0 {
			p.str("none")
		}
		p.bitNames(ir.CaptureComponents, set, ", ")
	}
	if other != 0 || result == 0 {
		components(other)
	}
	if result != other {
		p.comma(int(other))
		p.str("ret: ")
		components(result)
	}
}

func (p *Printer) callConv(conv ir.CallConv) {
	if conv == ir.CallC {
		return
	}
	const vectorLengths = 12
	const webKit, versionWithoutWebKit = 12, 18
	if name := ir.CallConvs.Name(uint64(conv)); name != "" && (conv != webKit || p.m.Dialect.Version < versionWithoutWebKit) {
		p.str(name)
	} else if conv-ir.CallRISCVVLS < vectorLengths {
		p.str("riscv_vls_cc(")
		p.uint(32 << (conv - ir.CallRISCVVLS))
		p.char(')')
	} else {
		p.str("cc ")
		p.uint(uint64(conv))
	}
	p.char(' ')
}
