package ir

import "iter"

// Bundles is an interned list of a call's operand bundles: their tags and sizes. The operands are the call's.
type Bundles uint32

// A BundleShape is the tag and the number of operands of a bundle.
type BundleShape struct {
	Tag      string
	Operands int
}

// Bundles returns the list of the shapes.
func (m *Module) Bundles(shapes ...BundleShape) Bundles {
	words := make([]uint32, 0, 8)
	for _, shape := range shapes {
		words = append(words, m.internText(shape.Tag), uint32(shape.Operands))
	}
	return Bundles(m.bundles.intern(words))
}

// BundleShapes yields the members of a list.
func (m *Module) BundleShapes(list Bundles) iter.Seq[BundleShape] {
	return func(yield func(BundleShape) bool) {
		for words := m.bundles.get(uint32(list)); len(words) > 0; words = words[2:] {
			if !yield(BundleShape{m.text(words[0]), int(words[1])}) {
				return
			}
		}
	}
}

// A Bundle is one operand bundle of a call.
type Bundle struct {
	Tag      string
	First    int // the position of Operands among the call's
	Operands []Value
}

// BundlesOf yields the operand bundles of a call.
func (f *Function) BundlesOf(i Inst) iter.Seq[Bundle] {
	return func(yield func(Bundle) bool) {
		if f.insts[i].Bundles == 0 {
			return
		}
		first := 1 + len(f.Args(i))
		for words := f.Module.bundles.get(uint32(f.insts[i].Bundles)); len(words) > 0; words = words[2:] {
			end := first + int(words[1])
			if !yield(Bundle{f.Module.text(words[0]), first, f.Operands(i)[first:end]}) {
				return
			}
			first = end
		}
	}
}

// callOperands returns how many operands of a call come before its destinations.
func (f *Function) callOperands(i Inst) int {
	in := &f.insts[i]
	n := int(in.count)
	switch in.Op {
	case OpInvoke:
		return n - 2
	case OpCallBr:
		for f.Operand(i, n-1).Kind() == ValueBlock {
			n--
		}
	}
	return n
}

// Callee returns what a call calls.
func (f *Function) Callee(i Inst) Value { return f.operands[f.insts[i].start] }

// Args returns the arguments of a call. Argument n is operand n+1.
func (f *Function) Args(i Inst) []Value {
	n := f.callOperands(i)
	if bundles := f.insts[i].Bundles; bundles != 0 {
		for words := f.Module.bundles.get(uint32(bundles)); len(words) > 0; words = words[2:] {
			n -= int(words[1])
		}
	}
	return f.Operands(i)[1:n:n]
}

// CalledFunction returns the function that an instruction calls directly and with the function's own type, or nil.
func (f *Function) CalledFunction(i Inst) *Function {
	if !f.insts[i].Op.IsCall() {
		return nil
	}
	if callee := f.Module.FunctionOf(f.Callee(i)); callee != nil && callee.ValueType == f.insts[i].Elem {
		return callee
	}
	return nil
}

func (f *Function) calleeAttrs(i Inst) AttrList {
	if callee := f.CalledFunction(i); callee != nil {
		return callee.Attrs
	}
	return 0
}

// CallHasAttr reports whether a call, or the function that it calls, has an attribute.
// An intrinsic has those of its IntrinsicID, however it is declared.
func (f *Function) CallHasAttr(i Inst, kind AttrKind) bool {
	if f.Module.HasAttr(f.Module.FunctionAttrs(f.insts[i].Attrs), kind) {
		return true
	}
	callee := f.CalledFunction(i)
	return callee != nil && (callee.intrinsic.HasAttr(kind) || callee.HasAttr(kind))
}

// ArgAttr returns an attribute of a call's argument, from the call or else from the function that it calls.
func (f *Function) ArgAttr(i Inst, n int, kind AttrKind) Attr {
	m := f.Module
	if a := m.Attr(m.ParamAttrs(f.insts[i].Attrs, n), kind); a.Kind != AttrNone {
		return a
	}
	return m.Attr(m.ParamAttrs(f.calleeAttrs(i), n), kind)
}

// ArgCaptures is Module.CapturesOf for a call's argument.
func (f *Function) ArgCaptures(i Inst, n int) (result, other Captures) {
	m := f.Module
	result, other = m.CapturesOf(m.ParamAttrs(f.insts[i].Attrs, n))
	calleeResult, calleeOther := m.CapturesOf(m.ParamAttrs(f.calleeAttrs(i), n))
	return result & calleeResult, other & calleeOther
}

// CallEffects returns what a call may do to memory.
func (f *Function) CallEffects(i Inst) MemoryEffects {
	m := f.Module
	effects := m.EffectsOf(m.FunctionAttrs(f.insts[i].Attrs))
	// A bundle can add effects that the callee's own attributes know nothing of. Those of llvm.assume only state facts.
	if callee := f.CalledFunction(i); callee != nil && (f.insts[i].Bundles == 0 || callee.intrinsic == IntrAssume) {
		effects &= m.EffectsOf(m.FunctionAttrs(callee.Attrs)) & callee.intrinsic.Effects()
	}
	return effects
}

// LifetimeMarker returns the pointer that a call of llvm.lifetime.start or llvm.lifetime.end
// marks, and which of the two it is. The pointer is 0 for any other instruction.
func (f *Function) LifetimeMarker(i Inst) (pointer Value, start bool) {
	id := f.CalledIntrinsic(i)
	if !id.IsLifetimeMarker() {
		return 0, false
	}
	if args := f.Args(i); len(args) > 0 {
		pointer = args[len(args)-1]
	}
	return pointer, id == IntrLifetimeStart
}
