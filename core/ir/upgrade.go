package ir

import (
	"slices"
	"strings"
)

// UpgradeCallBr turns a callbr of LLVM 14, which passes the address of each indirect destination
// as an argument, into one whose constraints name the labels. It changes info and returns the
// operands, which end in the destinations. Any other callbr is left as it is.
func (l *Loader) UpgradeCallBr(info *Info, operands []Value) []Value {
	m := l.m
	labels := -1
	for n := len(operands) - 1; operands[n].Kind() == ValueBlock; n-- {
		labels++
	}
	params := m.Params(info.Elem)
	kept := len(params) - labels
	if m.ConstKind(operands[0]) != ConstAsm || labels <= 0 || kept < 0 {
		return operands
	}
	asm := m.AsmOf(operands[0])
	if strings.Contains(asm.Constraints, "!") {
		return operands
	}
	for _, v := range operands[1+kept : 1+len(params)] {
		if m.ConstKind(v) != ConstBlockAddress {
			return operands
		}
	}
	constraints, arg := strings.Split(asm.Constraints, ","), 0
	for n, constraint := range constraints {
		isResult := strings.HasPrefix(constraint, "=") && !strings.HasPrefix(constraint, "=*")
		if isResult || strings.HasPrefix(constraint, "~") {
			continue
		}
		if arg++; arg > kept {
			constraints[n] = "!" + constraint
		}
	}
	info.Elem = m.FunctionType(m.Result(info.Elem), params[:kept], false)
	sets := m.AllParamAttrs(info.Attrs)
	info.Attrs = m.AttrList(m.FunctionAttrs(info.Attrs), m.ResultAttrs(info.Attrs), sets[:min(kept, len(sets))]...)
	asm.Type, asm.Constraints = info.Elem, strings.Join(constraints, ",")
	operands[0] = m.InlineAsm(asm)
	return append(operands[:1+kept], operands[1+len(params):]...)
}

// UpgradeTypedCalls finishes a module that was read with typed pointers. As in LLVM, a call of
// the renamed llvm.objectsize keeps only its arguments and its location.
func (l *Loader) UpgradeTypedCalls(jobs int) {
	m := l.m
	var renamed []Value
	for _, f := range m.functions {
		if f.intrinsic == IntrObjectsize {
			renamed = append(renamed, f.value)
		}
	}
	if renamed == nil {
		return
	}
	m.EachFunction(m.functions, jobs, func(_, _ int, f *Function) {
		for i := range f.insts {
			if in := &f.insts[i]; in.Op == OpCall && slices.Contains(renamed, f.operands[in.start]) {
				in.Flags, in.Attrs, in.Attachments = 0, 0, 0
			}
		}
	})
}

// ByteArray returns a string as an array of b8. ConstBytes is only for arrays of i8.
func (l *Loader) ByteArray(s string) Value {
	elem, elems := l.m.ByteType(8), make([]Value, len(s))
	for i := range elems {
		elems[i] = l.Int(elem, int64(s[i]))
	}
	return l.m.Aggregate(l.m.ArrayType(uint64(len(s)), elem), elems...)
}

// MangleIntrinsic returns the full name of an overloaded intrinsic at a function type. One that
// is not in the table gets all of its types as a suffix, which LLVM corrects as it reads.
func (m *Module) MangleIntrinsic(name string, t Type) string {
	if id := LookupIntrinsic(name); id.IsKnown() {
		if form, ok := m.MatchIntrinsic(id, t); ok {
			return m.mangledName(id, form.overloads)
		}
	}
	mangled := []byte("llvm." + intrinsicBase(name))
	for _, part := range m.Contained(t) {
		mangled = m.appendMangled(append(mangled, '.'), part)
	}
	return string(mangled)
}

// UpgradeIntrinsicName is OpaqueIntrinsicName, and also gives the pairwise addition of floats the name of its own that it has had since LLVM 9.
func (l *Loader) UpgradeIntrinsicName(name string) string {
	if types, ok := strings.CutPrefix(name, IntrAarch64NeonAddp.String()+"."); ok && strings.Contains(types, "f") {
		return "llvm.aarch64.neon.faddp." + types
	}
	return l.OpaqueIntrinsicName(name)
}
