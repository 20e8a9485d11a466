package ir

// A Merge says what becomes of a module flag when two modules that have it are linked.
type Merge uint8

// The ways to merge, with LLVM's numbers.
const (
	MergeError Merge = iota + 1
	MergeWarning
	MergeRequire
	MergeOverride
	MergeAppend
	MergeAppendUnique
	MergeMax
	MergeMin
)

// AddModuleFlag adds an entry to llvm.module.flags, unless there is one with the key.
func (m *Module) AddModuleFlag(merge Merge, key string, value MD) {
	if m.ModuleFlag(key) == 0 {
		m.AddNamedNodes("llvm.module.flags", m.Node(Tuple, ConstMD(m.Int(I32, int64(merge))), m.String(key), value))
	}
}
