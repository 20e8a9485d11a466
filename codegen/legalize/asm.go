package legalize

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// requireAsmRegisters refuses an operand of inline assembly that does not fit one register.
func requireAsmRegisters(b *builder, result ir.Type, args []ir.Value) {
	types := []ir.Type{result}
	if b.m.Kind(result) == ir.KindStruct {
		types = append(types[:0], b.m.Fields(result)...)
	}
	for _, arg := range args {
		types = append(types, b.typeOf(arg))
	}
	for _, t := range types {
		if len(partsOf(b, nil, t)) != 1 {
			b.refuseOperation("inline assembly", t)
		}
	}
}

// tiesToMemory yields each indirect output of inline assembly that an input is tied to, and that input, as numbers
// of arguments. The constraints "=*imr,0" give 0 and 1: the memory at argument 0 must start with the value of argument 1.
func tiesToMemory(m *ir.Module, callee ir.Value) iter.Seq2[int, int] {
	return func(yield func(output, input int) bool) {
		if m.ConstKind(callee) != ir.ConstAsm {
			return
		}
		var arguments []int // of each constraint, or -1
		next := 0
		for constraint := range strings.SplitSeq(m.AsmOf(callee).Constraints, ",") {
			if strings.IndexAny(constraint, "=~!") == 0 && !strings.Contains(constraint, "*") {
				arguments = append(arguments, -1)
				continue
			}
			if n, err := strconv.Atoi(constraint); err == nil && arguments[n] >= 0 && !yield(arguments[n], next) {
				return
			}
			arguments, next = append(arguments, next), next+1
		}
	}
}

// expandCallBr makes "asm goto" a call with one more result, the number of the label that it went to, and a switch on that.
func expandCallBr(b *builder, o operation) ir.Value {
	m, t := b.m, o.Type
	if m.ConstKind(o.args[0]) != ir.ConstAsm {
		refuse.Construct("a callbr of an intrinsic")
	}
	var types []ir.Type
	if m.Kind(t) == ir.KindStruct {
		types = slices.Clone(m.Fields(t))
	} else if t != ir.Void {
		types = []ir.Type{t}
	}
	first := slices.IndexFunc(o.args, func(v ir.Value) bool { return v.Kind() == ir.ValueBlock })
	o.Op, o.Type = ir.OpCall, m.StructType(false, append(types, ir.I32)...)
	results := b.members(b.emit(o.Info, o.args[:first]...))
	var result ir.Value
	if m.Kind(t) == ir.KindStruct {
		result = b.join(t, results[:len(types)]...)
	} else if t != ir.Void {
		result = results[0]
	}
	operands := []ir.Value{results[len(types)], o.args[first]}
	for n, block := range o.args[first+1:] {
		operands = append(operands, b.index(n+1), block)
	}
	b.insert(ir.Info{Op: ir.OpSwitch, Type: ir.Void}, operands...)
	return result
}
