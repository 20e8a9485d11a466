package wasm

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
)

// IR with no target is mostly written with a 64-bit C library in mind. The linker adapts the widths of
// a call's integers; this file has the two cases in which that alone would give a wrong result.

var allocators = []string{"malloc", "calloc", "realloc", "aligned_alloc", "_Znwm", "_Znam"}

// impossibleSize is more than any heap can give, but less than the sizes for which malloc returns null at once.
const impossibleSize = 0xfff00000

// limitSizes makes a request for 4 GiB or more run out of memory, where cutting it to 32 bits would give too small a block.
func limitSizes(m *ir.Module) {
	eachCallOf(m, allocators, func(f *ir.Function, call ir.Inst, _ string) {
		for n, size := range f.Args(call) {
			if known, ok := m.UintValue(size); f.TypeOf(size) == ir.I64 && (!ok || known > impossibleSize) {
				f.SetOperand(call, 1+n, f.BuildBefore(call).CallIntrinsic(ir.IntrUmin, ir.I64, size, m.Int(ir.I64, impossibleSize)).Value())
			}
		}
	})
}

// eachCallOf visits the calls of those of some functions that the module only declares.
func eachCallOf(m *ir.Module, names []string, visit func(f *ir.Function, call ir.Inst, callee string)) {
	callees := map[ir.Value]string{}
	for _, name := range names {
		if g := m.LookupFunction(name); g != nil && g.IsDeclaration() {
			callees[g.Value()] = name
		}
	}
	if len(callees) == 0 {
		return
	}
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Op(i).IsCall() && callees[f.Callee(i)] != "" {
				visit(f, i, callees[f.Callee(i)])
			}
		}
	}
}

// variadicFunctions describes those of the C library that IR with no target often declares loosely,
// as native calling conventions forgive that. The last fixed argument of all but two is a format.
var variadicFunctions = map[string]struct {
	fixed         int
	prints, scans bool
}{
	"printf": {1, true, false}, "fprintf": {2, true, false}, "dprintf": {2, true, false}, "sprintf": {2, true, false}, "snprintf": {3, true, false},
	"scanf": {1, false, true}, "fscanf": {2, false, true}, "sscanf": {2, false, true}, "open": {fixed: 2}, "fcntl": {fixed: 2},
}

// widenFormats makes constant formats mean what they do on a 64-bit system. On wasm32 a long has
// 32 bits, and an argument of the wrong size would also shift all those after it:
//
//	printf("%ld %d %lld", i64 %a, i64 %b, i32 %c)   becomes   printf("%lld %d %lld", i64 %a, i32 %b, i64 %c)
func widenFormats(m *ir.Module) {
	formats := map[string]ir.Value{}
	eachCallOf(m, slices.Collect(maps.Keys(variadicFunctions)), func(f *ir.Function, call ir.Inst, callee string) {
		kind := variadicFunctions[callee]
		if !kind.prints && !kind.scans || len(f.Args(call)) < kind.fixed {
			return
		}
		old := constantString(f, f.Operand(call, kind.fixed))
		if format := widenFormat(f, call, old, kind.fixed, kind.scans); format != old {
			if formats[format] == 0 {
				formats[format] = m.AddString(".format", format).Value()
			}
			f.SetOperand(call, kind.fixed, formats[format])
		}
	})
}

// constantString returns the text that a pointer to a constant leads to, or "".
func constantString(f *ir.Function, p ir.Value) string {
	m, offset := f.Module, int64(0)
	if i := p.Inst(); f.Op(i) == ir.OpBitCast {
		p = f.Operand(i, 0)
	} else if f.Op(i) == ir.OpGetElementPtr {
		if bytes, ok := m.Layout().IndexOffset(f.Info(i).Elem, f.Operands(i)[1:]); ok {
			p, offset = f.Operand(i, 0), bytes
		}
	}
	base, more, _ := legalize.Address(m, p)
	if g := m.GlobalOf(base); g != nil && g.Kind() == ir.GlobalVariable && g.Constant && m.ConstKind(g.Init) == ir.ConstBytes {
		if text, at := m.BytesValue(g.Init), offset+more; at >= 0 && at < int64(len(text)) {
			text, _, _ = strings.Cut(text[at:], "\x00")
			return text
		}
	}
	return ""
}

// widenFormat converts a call's arguments, from the one after the format, and returns the format for them.
func widenFormat(f *ir.Function, call ir.Inst, format string, next int, scans bool) string {
	typeOfNext := func() ir.Type {
		if next >= len(f.Args(call)) {
			return ir.Void
		}
		return f.TypeOf(f.Args(call)[next])
	}
	pass := func(as ir.Type, isSigned bool) {
		if t := typeOfNext(); t != as && (t == ir.I32 || t == ir.I64) && next >= len(f.Module.Params(f.Info(call).Elem)) {
			f.SetOperand(call, 1+next, f.BuildBefore(call).Convert(f.Args(call)[next], as, isSigned))
		}
		next++
	}
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(format, "%")
		if out.WriteString(text); !found {
			return out.String()
		}
		sized := strings.TrimLeft(rest, "-+ #'0123456789.*")
		end := strings.TrimLeft(sized, "hljztL")
		if end == "" {
			return out.String() + "%" + rest
		}
		flags, size, conversion := rest[:len(rest)-len(sized)], sized[:len(sized)-len(end)], end[:1]
		for range strings.Count(flags, "*") * count(!scans) {
			pass(ir.I32, true)
		}
		if isLong := size == "l" || size == "z" || size == "t"; isLong && strings.Contains("diuoxX", conversion) && (scans || typeOfNext() == ir.I64) {
			size = "ll"
		}
		switch {
		case conversion == "%" || scans:
		case size == "ll" || size == "j":
			pass(ir.I64, conversion == "d" || conversion == "i")
		case strings.Contains("diuoxXcps", conversion):
			pass(ir.I32, false)
		default:
			next++
		}
		out.WriteString("%" + flags + size + conversion)
		format = end[1:]
	}
}
