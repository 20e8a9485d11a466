package dwarf

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/leb"
)

// startExpression empties the scratch space for an expression that starts with some bytes.
func (d *describer) startExpression(first ...byte) *Part {
	d.scratch.Bytes, d.scratch.Fields = append(d.scratch.Bytes[:0], first...), d.scratch.Fields[:0]
	return &d.scratch
}

// operationsOf yields each operation of a DIExpression, with its arguments.
func operationsOf(m *ir.Module, expression ir.MD) func(yield func(uint64, []ir.MD) bool) {
	return func(yield func(uint64, []ir.MD) bool) {
		for rest := m.NodeOperands(expression); len(rest) > 0; {
			op := m.NumberOf(rest[0])
			end := 1 + ir.DwarfOpArgs(op)
			if end > len(rest) || !yield(op, rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// appendOperations appends a DIExpression without its fragment, and reports false if it needs more than DWARF has.
func appendOperations(e *Part, m *ir.Module, expression ir.MD) bool {
	for op, args := range operationsOf(m, expression) {
		switch {
		case op == ir.DwOpFragment:
			continue
		case op > 0xff || len(args) > 1:
			return false
		}
		switch e.byte(byte(op)); {
		case len(args) == 0:
		case op == ir.DwOpDerefSize:
			e.byte(byte(m.NumberOf(args[0])))
		case op == opConstS || op >= opBReg0 && op < opBReg0+32:
			e.Bytes = leb.AppendSigned(e.Bytes, int64(m.NumberOf(args[0])))
		default:
			e.number(m.NumberOf(args[0]))
		}
	}
	return true
}

// A fragment is some bits of a variable.
type fragment struct{ offset, size uint64 }

func fragmentOf(m *ir.Module, expression ir.MD) (fragment, bool) {
	for op, args := range operationsOf(m, expression) {
		if op == ir.DwOpFragment {
			return fragment{m.NumberOf(args[0]), m.NumberOf(args[1])}, true
		}
	}
	return fragment{}, false
}

// isConstant reports whether an expression gives a value with no address to start from.
func isConstant(m *ir.Module, expression ir.MD) bool {
	operands := m.NodeOperands(expression)
	return len(operands) == 3 && m.NumberOf(operands[2]) == ir.DwOpStackValue &&
		(m.NumberOf(operands[0]) == ir.DwOpConstU || m.NumberOf(operands[0]) == opConstS)
}
