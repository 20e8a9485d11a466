package ir

import (
	"slices"
	"sync"
	"unsafe"
)

// An MD is a piece of metadata: a node, a string, a constant, or a number in a debug-info node.
// The zero MD is null.
type MD uint32

// An MDKind says which accessors apply to metadata.
type MDKind uint8

// The kinds of metadata.
const (
	MDNull   MDKind = iota
	MDNode          // has NodeKind, NodeOperands and Field
	MDString        // has StringOf
	MDConst         // has Const
	MDNumber        // has NumberOf
)

// The top bits of an MD say what the rest is.
const (
	mdIndexBits  = 29
	mdIndexMask  = 1<<mdIndexBits - 1
	mdString     = 1 << mdIndexBits
	mdConst      = 2 << mdIndexBits
	mdWideNumber = 3 << mdIndexBits // the index of an i64 constant
	mdNumber     = 1 << 31          // the number itself
)

// Kind returns the kind of the metadata.
func (md MD) Kind() MDKind {
	if md == 0 {
		return MDNull
	}
	return min(MDNode+MDKind(md>>mdIndexBits), MDNumber)
}

// IsNode reports whether the metadata is a node.
func (md MD) IsNode() bool { return md-1 < mdIndexMask }

// IsNumberBelow reports whether the metadata is a number below a bound, which is at most 2^31.
func (md MD) IsNumberBelow(bound uint32) bool { return uint32(md-mdNumber) < bound }

// Index returns a node's position below NumNodes, or a string's below NumStrings.
func (md MD) Index() int { return int(md & mdIndexMask) }

// Const returns the constant that the metadata is, or 0.
func (md MD) Const() Value {
	if md&^mdIndexMask != mdConst {
		return 0
	}
	return makeValue(ValueConst, uint32(md&mdIndexMask))
}

// ConstMD returns a constant as metadata.
func ConstMD(v Value) MD { return mdConst | MD(v.index()) }

// Value returns a node or string as an operand of type metadata. A constant is its own Value,
// as is a local: a call says by its parameter's type that it takes one as metadata.
func (md MD) Value() Value {
	if v := md.Const(); v != 0 {
		return v
	}
	return makeValue(ValueMetadata, uint32(md&mdIndexMask)<<1|uint32(md>>mdIndexBits&1))
}

// MD returns the metadata or constant that v is, as metadata, and null for a local.
func (v Value) MD() MD {
	switch v.Kind() {
	case ValueMetadata:
		return MD(v.index()>>1 | v.index()&1<<mdIndexBits)
	case ValueConst:
		return ConstMD(v)
	}
	return 0
}

// A node takes 16 bytes, as a module with debug info has as many nodes as instructions.
type node struct {
	first    *MD // of the operands
	count    uint32
	kind     NodeKind
	distinct bool
	placed   bool // one more word follows the operands: the node's offset in the source
}

func (n *node) operands() []MD { return unsafe.Slice(n.first, n.count) }

func (n *node) offset() int {
	if !n.placed {
		return -1
	}
	return int(unsafe.Slice(n.first, n.count+1)[n.count])
}

// makeNode returns a node with a copy of the operands. offset is its place in the source, or -1.
func makeNode(store *arena[MD], kind NodeKind, distinct bool, operands []MD, offset int) node {
	placed := offset >= 0
	words := store.alloc(len(operands) + int(flagIf(placed, 1)))
	if copy(words, operands); placed {
		words[len(operands)] = MD(offset)
	}
	return node{unsafe.SliceData(words), uint32(len(operands)), kind, distinct, placed}
}

// push adds an operand to a node that was made with none, and has only been pushed to since.
func (n *node) push(operand MD) {
	if n.count&(n.count-1) == 0 { // the room doubles at each power of two
		larger := make([]MD, max(1, 2*n.count))
		copy(larger, n.operands())
		n.first = &larger[0]
	}
	n.count++
	n.operands()[n.count-1] = operand
}

// metadataStore does not merge what is read: a module from LLVM has no duplicates, and LLVM
// merges any others when it reads them back. Only Module.Node looks for an equal node.
type metadataStore struct {
	nodes    table[node]
	uniqued  index // its lock guards nodes and operands
	operands arena[MD]

	stringsLock sync.Mutex
	strings     table[string]
	stringIDs   dictionary[MD]
}

func (m *Module) node(md MD) *node { return m.metadata.nodes.at(uint32(md)) }

// NumNodes returns a bound on the Index of the module's nodes.
func (m *Module) NumNodes() int {
	m.metadata.uniqued.Lock()
	defer m.metadata.uniqued.Unlock()
	return int(m.metadata.nodes.n)
}

// NumStrings returns a bound on the Index of the module's metadata strings.
func (m *Module) NumStrings() int {
	m.metadata.stringsLock.Lock()
	defer m.metadata.stringsLock.Unlock()
	return int(m.metadata.strings.n)
}

// String returns a string as metadata. Strings that were read are not interned, so compare them by StringOf.
func (m *Module) String(s string) MD {
	store := &m.metadata
	return store.stringIDs.at(store.stringIDs.intern(s, func() MD {
		store.stringsLock.Lock()
		defer store.stringsLock.Unlock()
		return mdString | MD(store.strings.add(s))
	})).value
}

// StringOf returns the text of a metadata string, and "" for any other metadata.
func (m *Module) StringOf(md MD) string {
	if md&^mdIndexMask != mdString {
		return ""
	}
	return *m.metadata.strings.at(uint32(md & mdIndexMask))
}

// Number returns a number for a field or a DIExpression. Convert a signed one with uint64.
func (m *Module) Number(n uint64) MD {
	if n < mdNumber {
		return mdNumber | MD(n)
	}
	return m.wideNumber(n)
}

func (m *Module) wideNumber(n uint64) MD { return mdWideNumber | MD(m.Int(I64, int64(n)).index()) }

// NumberOf returns the value of a number or of an integer constant, and 0 for any other metadata.
func (m *Module) NumberOf(md MD) uint64 {
	if md >= mdNumber {
		return uint64(md &^ mdNumber)
	}
	return m.wideNumberOf(md)
}

func (m *Module) wideNumberOf(md MD) uint64 {
	if md < mdConst {
		return 0
	}
	n, _ := m.UintValue(makeValue(ValueConst, uint32(md&mdIndexMask)))
	return n
}

func (m *Module) addNode(kind NodeKind, distinct bool, operands []MD) MD {
	if fields := kind.Fields(); fields != nil && len(fields) != len(operands) {
		panic("ir: a " + kind.String() + " needs one operand for each of its fields")
	}
	return MD(m.metadata.nodes.add(makeNode(&m.metadata.operands, kind, distinct, operands, -1)))
}

// Node returns a node that is not distinct. Equal calls return the same node, so do not change it.
func (m *Module) Node(kind NodeKind, operands ...MD) MD {
	uniqued := &m.metadata.uniqued
	hash := hashWords(handles[uint32](operands)) + uint32(kind)
	matches := func(id uint32) bool {
		n := m.node(MD(id))
		return n.kind == kind && slices.Equal(n.operands(), operands)
	}
	if id, ok := uniqued.find(hash, matches); ok {
		return MD(id)
	}
	uniqued.Lock()
	defer uniqued.Unlock()
	if id, ok := uniqued.find(hash, matches); ok {
		return MD(id)
	}
	md := m.addNode(kind, false, operands)
	uniqued.insert(hash, uint32(md))
	return md
}

// NewNode returns a node that nothing else shares, and that SetNodeOperand and SetField may change.
func (m *Module) NewNode(kind NodeKind, distinct bool, operands ...MD) MD {
	m.metadata.uniqued.Lock()
	defer m.metadata.uniqued.Unlock()
	return m.addNode(kind, distinct, operands)
}

// Fields gives the fields of a debug-info node by name.
type Fields map[Field]MD

func (fields Fields) operands(kind NodeKind) []MD {
	operands := make([]MD, len(kind.Fields()))
	for field, md := range fields {
		operands[mustSlot(kind, field)] = md
	}
	return operands
}

func mustSlot(kind NodeKind, field Field) int {
	slot := kind.Slot(field)
	if slot < 0 {
		panic("ir: a " + kind.String() + " has no field " + field.String())
	}
	return slot
}

// DebugNode is Node with the operands given by field.
func (m *Module) DebugNode(kind NodeKind, fields Fields) MD {
	return m.Node(kind, fields.operands(kind)...)
}

// DistinctDebugNode is NewNode, distinct, with the operands given by field.
func (m *Module) DistinctDebugNode(kind NodeKind, fields Fields) MD {
	return m.NewNode(kind, true, fields.operands(kind)...)
}

// CopyNode returns a new node like md.
func (m *Module) CopyNode(md MD) MD {
	n := m.node(md)
	return m.NewNode(n.kind, n.distinct, n.operands()...)
}

// NodeKind returns the kind of a node, and NotANode for any other metadata.
func (m *Module) NodeKind(md MD) NodeKind {
	if !md.IsNode() {
		return NotANode
	}
	return m.node(md).kind
}

// IsDistinct reports whether a node has an identity beyond its operands.
func (m *Module) IsDistinct(md MD) bool { return md.IsNode() && m.node(md).distinct }

// NodeOperands returns the operands of a node, and nil for any other metadata.
func (m *Module) NodeOperands(md MD) []MD {
	if !md.IsNode() {
		return nil
	}
	return m.node(md).operands()
}

// A NodeView is a node's kind and operands, for a caller that reads several of its fields.
type NodeView struct {
	Operands []MD
	Kind     NodeKind
}

// View returns the parts of metadata that is known to be a node.
func (m *Module) View(md MD) NodeView {
	n := m.node(md)
	return NodeView{n.operands(), n.kind}
}

// Field returns a field of the node, or null if its kind has none such.
func (n NodeView) Field(field Field) MD {
	if slot := n.Kind.Slot(field); slot >= 0 {
		return n.Operands[slot]
	}
	return 0
}

// NodeOffset returns where in the module's Source a node is defined, or -1.
func (m *Module) NodeOffset(md MD) int { return m.node(md).offset() }

// SetNodeOperand changes a node that was read or that NewNode made.
func (m *Module) SetNodeOperand(md MD, i int, to MD) { m.node(md).operands()[i] = to }

// Field returns a field of a node. It is null if md is not a node with that field.
func (m *Module) Field(md MD, field Field) MD {
	if !md.IsNode() {
		return 0
	}
	return m.View(md).Field(field)
}

// NumberField returns the number in a field, or 0.
func (m *Module) NumberField(md MD, field Field) uint64 { return m.NumberOf(m.Field(md, field)) }

// StringField returns the string in a field, or "".
func (m *Module) StringField(md MD, field Field) string { return m.StringOf(m.Field(md, field)) }

// SetField is SetNodeOperand by field.
func (m *Module) SetField(md MD, field Field, to MD) {
	m.SetNodeOperand(md, mustSlot(m.NodeKind(md), field), to)
}

// NamedMetadata is a module's list of nodes under a name such as "llvm.dbg.cu".
type NamedMetadata struct {
	Name  string
	Nodes []MD
}

// NamedNodes returns the nodes under a name.
func (m *Module) NamedNodes(name string) []MD {
	for _, named := range m.Named {
		if named.Name == name {
			return named.Nodes
		}
	}
	return nil
}

// AddNamedNodes appends nodes to the list under a name, which it makes if need be.
func (m *Module) AddNamedNodes(name string, nodes ...MD) {
	i := slices.IndexFunc(m.Named, func(named NamedMetadata) bool { return named.Name == name })
	if i < 0 {
		i, m.Named = len(m.Named), append(m.Named, NamedMetadata{Name: name})
	}
	m.Named[i].Nodes = append(m.Named[i].Nodes, nodes...)
}

// ModuleFlag returns the value of an entry of llvm.module.flags, or null.
func (m *Module) ModuleFlag(key string) MD {
	for _, flag := range m.NamedNodes("llvm.module.flags") {
		if operands := m.NodeOperands(flag); len(operands) == 3 && m.StringOf(operands[1]) == key {
			return operands[2]
		}
	}
	return 0
}
