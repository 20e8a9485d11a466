package optimise

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// The layouts here are those of pcHeader, moduledata, _func and inlinedCall in Go's runtime.
const (
	headerMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// Words of moduledata. A slice is three.
	moduleNames    = 1
	moduleUnits    = 4
	moduleFiles    = 7
	modulePCTables = 10
	moduleFuncs    = 13
	moduleIndex    = 16
	moduleFuncData = 40

	// Bytes of _func, which the offsets of its PC tables and then of its data follow.
	funcEntry       = 0
	funcName        = 4
	funcDeferReturn = 12
	funcStackTable  = 16
	funcFileTable   = 20
	funcLineTable   = 24
	funcNumTables   = 28
	funcUnit        = 32
	funcStartLine   = 36
	funcKind        = 40
	funcFlags       = 41
	funcNumData     = 43
	funcSize        = 44
	flagAssembly    = 4
	kindWrapper     = 23

	// A function's PC tables and data, by number.
	preemptionTable     = 0 // WebAssembly has no signals to preempt with
	pointerMapTable     = 1
	inlineIndexTable    = 2
	liveArgumentTable   = 3
	inlineTreeData      = 3
	argumentLayoutData  = 5
	liveArgumentData    = 6
	wrappedFunctionData = 7

	inlinedCallName   = 4
	inlinedCallParent = 8
	inlinedCallSize   = 16
	noData            = ^uint32(0)
)

// firstParent is beyond the pcs of any wrapper. An inlined call names its parent by a pc, at which the
// runtime reads the table of inlined calls again. Functions share their lists of such calls, and are
// renumbered each in its own way, so the nth call of a list is given this pc plus n.
const firstParent = 1 << 11

var le = binary.LittleEndian

// tables are the runtime's, in the module's memory.
type tables struct {
	names, pcTables, funcData []byte
	// functions is keyed by the high bits of a function's addresses.
	functions map[int]*funcTables
}

// readTables finds the tables, and empties those of files, lines, arguments and inlined calls. The collector
// and the unwinder use none of them, but for recover, which asks what is inlined into a wrapper: that stays.
func readTables(memory []byte) (*tables, error) {
	module := findModuleData(memory)
	if module == nil {
		return nil, errors.New("the runtime's tables are not where Go 1.26 puts them")
	}
	word := func(n int) uint64 { return le.Uint64(module[8*n:]) }
	slice := func(n int) []byte { return memory[word(n):][:word(n+1)] }
	t := &tables{slice(moduleNames), slice(modulePCTables), memory[word(moduleFuncData):], map[int]*funcTables{}}

	trees := map[uint32]tree{}
	for i := range word(moduleIndex+1) - 1 {
		record := slice(moduleFuncs)[le.Uint32(memory[word(moduleIndex)+8*i+4:]):]
		parentPCs := t.trimFunction(record, trees)
		f := &funcTables{record: record, stack: t.tableAt(record[funcStackTable:])}
		for n := range int(le.Uint32(record[funcNumTables:])) {
			f.others = append(f.others, t.tableAt(record[funcSize+4*n:]))
		}
		for _, pc := range parentPCs {
			f.parents = append(f.parents, f.others[inlineIndexTable].at(pc))
		}
		t.functions[int(le.Uint32(record[funcEntry:]))] = f
	}
	for offset, tree := range trees {
		if !tree.kept {
			clear(t.funcData[offset:][:tree.calls*inlinedCallSize])
			continue
		}
		for n := range tree.calls {
			call := t.funcData[int(offset)+n*inlinedCallSize:]
			le.PutUint32(call[inlinedCallName:], 0)
			le.PutUint32(call[inlinedCallParent:], uint32(firstParent+n))
		}
	}
	clear(slice(moduleFiles))
	clear(memory[word(moduleUnits):][:word(moduleFiles)-word(moduleUnits)])
	return t, nil
}

// tableAt returns the table whose offset a field holds, or nil.
func (t *tables) tableAt(field []byte) pcTable {
	if offset := le.Uint32(field); offset != 0 {
		return decodePCTable(t.pcTables[offset:])
	}
	return nil
}

func (t *tables) nameOf(f *funcTables) []byte {
	name, _, _ := bytes.Cut(t.names[le.Uint32(f.record[funcName:]):], []byte{0})
	return slices.Clip(name)
}

// write puts the names and PC tables that are still in use back, in the order of the functions.
func (t *tables) write() error {
	var names, pcTables pool
	names.add([]byte{0})
	pcTables.add([]byte{0}) // offset 0 means no table
	put := func(field []byte, table pcTable) {
		if table != nil {
			le.PutUint32(field, pcTables.add(table.encode()))
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(t.functions)) {
		f := t.functions[entry]
		le.PutUint32(f.record[funcName:], names.add(append(t.nameOf(f), 0)))
		if f.parents != nil {
			own := f.others[inlineIndexTable]
			if len(own) > firstParent {
				return errors.New("a wrapper is too large")
			}
			f.others[inlineIndexTable] = slices.Concat(own, slices.Repeat(pcTable{-1}, firstParent-len(own)), f.parents)
		}
		put(f.record[funcStackTable:], f.stack)
		for n, table := range f.others {
			put(f.record[funcSize+4*n:], table)
		}
	}
	if len(names.bytes) > len(t.names) || len(pcTables.bytes) > len(t.pcTables) {
		return errors.New("the runtime's tables have grown")
	}
	clear(t.names[copy(t.names, names.bytes):])
	clear(t.pcTables[copy(t.pcTables, pcTables.bytes):])
	return nil
}

// findModuleData looks for a pointer to the header that is followed by one to the header's names.
func findModuleData(memory []byte) []byte {
	header := bytes.Index(memory, []byte(headerMagic))
	if header < 0 {
		return nil
	}
	names := uint64(header) + le.Uint64(memory[header+32:])
	start := bytes.Index(memory, le.AppendUint64(le.AppendUint64(nil, uint64(header)), names))
	if start < 0 {
		return nil
	}
	return memory[start:]
}

// A tree lists the calls that are inlined into a function. Functions may share one.
type tree struct {
	calls int
	kept  bool
}

// trimFunction returns the pc of the parent of each inlined call that stays.
func (t *tables) trimFunction(f []byte, trees map[uint32]tree) (parentPCs []int) {
	numTables := int(le.Uint32(f[funcNumTables:]))
	data := f[funcSize+4*numTables:]
	if f[funcNumData] > inlineTreeData && le.Uint32(data[4*inlineTreeData:]) != noData {
		treeField, indexField := data[4*inlineTreeData:], f[funcSize+4*inlineIndexTable:]
		offset := le.Uint32(treeField)
		known := trees[offset]
		if numTables > inlineIndexTable {
			known.calls = max(known.calls, slices.Max(append(t.tableAt(indexField), -1))+1)
		}
		if f[funcKind] == kindWrapper {
			known.kept = true
			for call := range known.calls {
				parentPCs = append(parentPCs, int(le.Uint32(t.funcData[int(offset)+call*inlinedCallSize+inlinedCallParent:])))
			}
		} else if le.PutUint32(treeField, noData); numTables > inlineIndexTable {
			le.PutUint32(indexField, 0)
		}
		trees[offset] = known
	}

	for _, n := range []int{argumentLayoutData, liveArgumentData, wrappedFunctionData} {
		if n < int(f[funcNumData]) {
			le.PutUint32(data[4*n:], noData)
		}
	}
	for _, n := range []int{preemptionTable, liveArgumentTable} {
		if n < numTables {
			le.PutUint32(f[funcSize+4*n:], 0)
		}
	}

	for _, field := range []int{funcFileTable, funcLineTable, funcUnit, funcStartLine} {
		le.PutUint32(f[field:], 0)
	}
	return parentPCs
}

// A pool holds each string of bytes once.
type pool struct {
	bytes   []byte
	offsets map[string]uint32
}

func (p *pool) add(b []byte) uint32 {
	offset, ok := p.offsets[string(b)]
	if !ok {
		if p.offsets == nil {
			p.offsets = map[string]uint32{}
		}
		offset, p.bytes = uint32(len(p.bytes)), append(p.bytes, b...)
		p.offsets[string(b)] = offset
	}
	return offset
}
