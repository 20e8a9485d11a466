package text

import (
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// A keyword is everything that one word can mean. The tables of package ir supply nearly all of it.
type keyword struct {
	name  string
	head  uint64 // the name's first eight bytes
	node  ir.NodeKind
	op    ir.Opcode
	attr  ir.AttrKind
	class wordClass
	form  ir.FieldForm // of the fields that it is a value of, if class is classField
	flag  ir.Flags
	value uint32 // within the class
}

type wordClass uint8

const (
	classNone wordClass = iota
	classType
	classCallConv
	classLinkage
	classVisibility
	classDLLStorage
	classUnnamedAddr
	classOrdering
	classField
	classDwarfOp
)

const keywordBits = 12

// A keywordTable is an open hash table. Row 0 stands for every other word.
type keywordTable struct {
	slots [1 << keywordBits]uint16
	rows  []keyword
}

// slot returns where a word is, or would go.
func (t *keywordTable) slot(word string) *uint16 {
	head := eightAt(word, 0)
	last := len(word) - 1
	for i := (head + uint64(word[last])<<8 + uint64(word[last-last/4])) * 0x9e3779b97f4a7c15 >> (64 - keywordBits); ; i++ {
		slot := &t.slots[i%uint64(len(t.slots))]
		if row := &t.rows[*slot]; row.head == head && (len(word) < 8 || row.name == word) || *slot == 0 {
			return slot
		}
	}
}

func (t *keywordTable) row(word string) *keyword {
	slot := t.slot(word)
	if *slot == 0 {
		*slot = uint16(len(t.rows))
		t.rows = append(t.rows, keyword{name: word, head: eightAt(word, 0)})
	}
	return &t.rows[*slot]
}

func (t *keywordTable) addClass(class wordClass, form ir.FieldForm, names ir.Enum) {
	for _, name := range names {
		k := t.row(name.Name)
		k.class, k.form, k.value = class, form, uint32(name.Value)
	}
}

var keywords = sync.OnceValue(func() *keywordTable {
	t := &keywordTable{rows: make([]keyword, 1, 1024)}
	for typ := ir.Void; typ <= ir.Ptr; typ++ {
		k := t.row(typ.Keyword())
		k.class, k.value = classType, uint32(typ)
	}
	for op := ir.OpNone + 1; op < ir.NumOpcodes; op++ {
		t.row(op.String()).op = op
	}
	for attr := ir.AttrNone + 1; attr < ir.AttrString; attr++ {
		t.row(attr.String()).attr = attr
	}
	for kind := ir.Tuple + 1; kind < ir.NumNodeKinds; kind++ {
		t.row(kind.String()).node = kind
	}
	for _, flag := range ir.FlagKeywords {
		t.row(flag.Name).flag = ir.Flags(flag.Value)
	}
	t.addClass(classCallConv, 0, ir.CallConvs)
	t.addClass(classLinkage, 0, ir.Linkages)
	t.addClass(classVisibility, 0, ir.Visibilities)
	t.addClass(classDLLStorage, 0, ir.DLLStorages)
	t.addClass(classUnnamedAddr, 0, ir.UnnamedAddrs)
	t.addClass(classOrdering, 0, ir.Orderings)
	t.addClass(classDwarfOp, 0, ir.DwarfOps)
	for form := range ir.NumFieldForms {
		t.addClass(classField, form, form.Names())
	}
	t.addClass(classField, ir.FormCallConv, ir.Enum{{Name: openCLKernel, Value: dwarfDeviceKernel}})
	return t
})
