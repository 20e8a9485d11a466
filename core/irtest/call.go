package irtest

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

func (fr *Frame) prepareCall(i ir.Inst) (*ir.Function, []Value) {
	vm, f, info := fr.vm, fr.Function, fr.Function.Info(i)
	pointer := fr.Get(f.Callee(i))
	if !vm.IsDefined(pointer) || pointer.Object == nil || pointer.Offset != 0 || pointer.Object.Global.Function() == nil {
		vm.undefined("what is called is no function")
	}
	callee := pointer.Object.Global.Function()
	if callee.ValueType != info.Elem || callee.CallConv != info.CallConv {
		vm.undefined("@%s has another type or calling convention than the call", callee.Name())
	}
	args := make([]Value, len(f.Args(i)))
	for n, v := range f.Args(i) {
		args[n] = vm.applyAttrs(f.Module.ParamAttrs(info.Attrs, n), f.TypeOf(v), fr.Get(v))
		if o := args[n].Object; o != nil && info.Flags&ir.Tail != 0 && slices.Contains(fr.objects, o) &&
			!callee.IsIntrinsic() && f.ArgAttr(i, n, ir.AttrByVal).Kind == ir.AttrNone {
			vm.undefined("a tail call is given the caller's alloca")
		}
	}
	return callee, args
}

func (fr *Frame) call(i ir.Inst) Value {
	vm, f, m := fr.vm, fr.Function, fr.Function.Module
	if callee := f.Callee(i); m.ConstKind(callee) == ir.ConstAsm {
		if m.AsmOf(callee).Text != "" || f.Info(i).Type != ir.Void {
			vm.unknown("inline assembly")
		}
		return Value{}
	}
	callee, args := fr.prepareCall(i)
	if f.Op(i) == ir.OpInvoke || !f.CallHasAttr(i, ir.AttrNoUnwind) && !f.HasAttr(ir.AttrNoUnwind) {
		return vm.applyAttrs(m.ResultAttrs(f.Info(i).Attrs), f.Info(i).Type, vm.Invoke(callee, args...))
	}
	result, thrown := vm.try(func() Value { return vm.Invoke(callee, args...) })
	if thrown {
		vm.undefined("an exception passes nounwind")
	}
	return vm.applyAttrs(m.ResultAttrs(f.Info(i).Attrs), f.Info(i).Type, result)
}

// try returns the result of a call, or the exception that it throws.
func (vm *Machine) try(call func() Value) (result Value, thrown bool) {
	defer func() {
		if r := recover(); r != nil {
			e, ok := r.(exception)
			if !ok {
				panic(r)
			}
			result, thrown = e.payload, true
		}
	}()
	return call(), false
}

func (fr *Frame) invoke(i ir.Inst) ir.Block {
	f := fr.Function
	result, thrown := fr.vm.try(func() Value { return fr.call(i) })
	if !thrown {
		fr.values[i] = result
		return f.NormalDest(i)
	}
	if f.CallHasAttr(i, ir.AttrNoUnwind) {
		fr.vm.undefined("an exception passes nounwind")
	}
	fr.values[f.Pad(f.UnwindDest(i))] = result
	return f.UnwindDest(i)
}

// takeArguments applies the attributes of the parameters, and copies what is passed by value.
func (fr *Frame) takeArguments() {
	vm, f, m := fr.vm, fr.Function, fr.Function.Module
	fr.args = slices.Clone(fr.args)
	for n, t := range f.ParamTypes() {
		attrs := m.ParamAttrs(f.Attrs, n)
		if byval := m.Attr(attrs, ir.AttrByVal); byval.Kind != ir.AttrNone {
			align := max(m.Attr(attrs, ir.AttrAlign).Int, m.Layout().Align(byval.Type))
			o := vm.Allocate(StackObject, int64(m.Layout().Size(byval.Type)), int64(align))
			vm.top = fr.Caller // the copy is the caller's doing
			copy(o.bytes, vm.access(fr.args[n], o.Size, 1, false))
			vm.top, fr.args[n], fr.objects = fr, Value{Object: o}, append(fr.objects, o)
		}
		fr.args[n] = vm.applyAttrs(attrs, t, fr.args[n])
	}
}

// applyAttrs holds an argument or a result to what its attributes promise.
func (vm *Machine) applyAttrs(attrs ir.AttrSet, t ir.Type, v Value) Value {
	m := vm.Module
	if attrs == 0 {
		return v
	}
	if m.IsPointer(t) && v.Const == 0 && !m.HasAttr(attrs, ir.AttrByVal) {
		if m.HasAttr(attrs, ir.AttrNonNull) && v.Address() == 0 || uint64(v.Address())%max(m.Attr(attrs, ir.AttrAlign).Int, 1) != 0 {
			v = vm.poison(t)
		}
		if bytes := int64(m.Attr(attrs, ir.AttrDereferenceable).Int); bytes > 0 && (v.Object == nil || v.Offset < 0 || v.Offset+bytes > v.Object.Size) {
			vm.undefined("a pointer is not dereferenceable(%d)", bytes)
		}
	}
	if bounds := m.Attr(attrs, ir.AttrRange).Bounds; bounds != 0 && !vm.inRange(v, fold.Member(m, bounds, 0), fold.Member(m, bounds, 1)) {
		v = vm.poison(t)
	}
	if m.HasAttr(attrs, ir.AttrNoUndef) {
		vm.requireDefined(v)
	}
	return v
}

// inRange reports whether an integer is in a half-open range, which may wrap.
func (vm *Machine) inRange(v Value, low, high ir.Value) bool {
	m := vm.Module
	return m.ConstKind(v.Const) != ir.ConstInt ||
		!m.IsZero(fold.Compare(m, ir.ULT, fold.Binary(m, ir.OpSub, v.Const, low), fold.Binary(m, ir.OpSub, high, low)))
}

// applyMetadata holds a loaded value to what the load's metadata promises.
func (fr *Frame) applyMetadata(load ir.Inst, v Value) Value {
	vm, f := fr.vm, fr.Function
	if f.Info(load).Attachments == 0 {
		return v
	}
	bounds := f.Module.NodeOperands(f.Attached(load, ir.AttachRange))
	allowed := len(bounds) == 0
	for pair := range slices.Chunk(bounds, 2) {
		allowed = allowed || vm.inRange(v, pair[0].Const(), pair[1].Const())
	}
	if !allowed || f.Attached(load, ir.AttachNonNull) != 0 && v.Address() == 0 {
		v = vm.poison(f.Info(load).Type)
	}
	if f.Attached(load, ir.AttachNoUndef) != 0 {
		vm.requireDefined(v)
	}
	return v
}

// checkEffects holds an access to the memory attribute of each function that is running.
func (vm *Machine) checkEffects(o *Object, write bool) {
	if o.Global != nil && o.Global.Constant {
		return
	}
	m, access := vm.Module, ir.Reads
	if write {
		access = ir.Writes
	}
	for fr := vm.top; fr != nil && (o.Kind != StackObject || !slices.Contains(fr.objects, o)); fr = fr.Caller {
		effects := m.EffectsOf(m.FunctionAttrs(fr.Function.Attrs))
		allowed := effects.On(ir.OtherMem)
		if o.Kind == HeapObject {
			allowed |= effects.On(ir.InaccessibleMem)
		}
		if slices.ContainsFunc(fr.args, func(v Value) bool { return v.Object == o }) {
			allowed |= effects.On(ir.ArgMem)
		}
		if allowed&access == 0 {
			vm.undefined("the memory attribute of @%s forbids this access", fr.Function.Name())
		}
	}
}
