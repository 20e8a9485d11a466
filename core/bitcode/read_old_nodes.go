package bitcode

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// fewestSlots is the shortest record that LLVM reads of each kind that has grown. The slots that it lacks are absent.
var fewestSlots = [ir.NumNodeKinds]int{
	ir.DILocation: 4, ir.DISubrange: 2, ir.DIBasicType: 5, ir.DIStringType: 7, ir.DIDerivedType: 11, ir.DICompositeType: 15,
	ir.DISubroutineType: 2, ir.DIFile: 2, ir.DICompileUnit: 13, ir.DISubprogram: 15, ir.DIModule: 4, ir.DITemplateTypeParameter: 2,
	ir.DITemplateValueParameter: 4, ir.DIGlobalVariable: 10, ir.DILocalVariable: 7, ir.DIImportedEntity: 5,
}

// upgradeRecord takes the record of a debug-info node that is shorter than LLVM 14's, or of another
// version, and rewrites its operands into the order of today's slots.
func (d *decoder) upgradeRecord(kind ir.NodeKind, head uint64) {
	ops, layout := d.ops, &nodeLayouts[kind]
	if fewest := fewestSlots[kind]; d.strict || len(ops) < fewest || fewest == 0 && len(ops) < layout.oldest {
		fail("a %s has an unknown version", kind)
	}
	switch version := head >> 1; kind {
	case ir.DISubrange:
		if version < 2 { // the lower bound is a number, and in version 0 the count too
			d.fields[kind.Slot(ir.FieldLowerBound)] = d.m.Number(unrotate(ops[1]))
			if ops = ops[:version]; version == 0 {
				d.fields[kind.Slot(ir.FieldCount)] = d.m.Number(d.ops[0])
			}
		}
	case ir.DIEnumerator:
		if head&enumeratorIsWide == 0 {
			ops = []uint64{64, ops[1], fromSigned(int64(unrotate(ops[0])))}
		}
	case ir.DIStringType:
		if len(ops) == 7 {
			ops = slices.Insert(ops, 4, 0) // stringLocationExpression
		}
	case ir.DISubprogram:
		if head&subprogramHasFlags == 0 {
			ops = packSubprogramFlags(ops)
		}
		const spFlags, flags, oldMainFlag, mainFlag = 8, 10, 1 << 21, 1 << 8
		if ops[flags]&oldMainFlag != 0 {
			ops[flags], ops[spFlags] = ops[flags]&^oldMainFlag, ops[spFlags]|mainFlag
		}
	case ir.DIModule:
		if len(ops) < 7 {
			ops = slices.Insert(ops[:min(len(ops), 5)], 0, 0) // file
		}
	case ir.DITemplateValueParameter:
		if len(ops) == 4 {
			ops = slices.Insert(ops, 3, 0) // defaulted
		}
	case ir.DIGlobalVariable:
		require(version == 1 || version == 2, "a DIGlobalVariable has an unknown version")
		if version == 1 { // the declaration is where templateParams is now
			ops[8], ops[9] = ops[9], 0
		}
	case ir.DILocalVariable:
		if head&layout.head == 0 && len(ops) > 7 { // it starts with a tag, and has no alignment
			ops = ops[1:8]
		}
	case ir.DIImportedEntity:
		if len(ops) == 5 {
			ops[3] = 0 // a line needs a file
		}
	}
	d.ops = ops
}

const subprogramHasFlags = 1 << 2

// packSubprogramFlags takes the record of LLVM 7, in which the parts of spFlags are operands of their own.
func packSubprogramFlags(old []uint64) []uint64 {
	const isLocal, isDefinition, scopeLine, virtuality, virtualIndex, isOptimized, unit = 6, 7, 8, 10, 11, 13, 14
	require(len(old) > unit+3, "a DISubprogram has an unknown version")
	flags := old[virtuality]&3 | bitIf(old[isLocal] != 0, uint64(ir.SPFlagLocalToUnit)) |
		bitIf(old[isDefinition] != 0, uint64(ir.SPFlagDefinition)) | bitIf(old[isOptimized] != 0, uint64(ir.SPFlagOptimized))
	return slices.Concat(old[:isLocal], old[scopeLine:virtuality], []uint64{flags}, old[virtualIndex:isOptimized], old[unit:])
}

// unrotate decodes a signed number of the older records, whose lowest bit says that the rest is inverted.
func unrotate(n uint64) uint64 { return n>>1 ^ -(n & 1) }
