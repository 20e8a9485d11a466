//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/native/cdecl"
)

// A debugFile is a loaded object with DWARF, which is read when one of its functions is first bound.
type debugFile struct {
	name   string
	data   []byte
	object *cdecl.Object
}

func debugFileOf(known map[*graph.File]*debugFile, file *graph.File) *debugFile {
	if known[file] == nil {
		known[file] = &debugFile{name: file.Name, data: file.Debug}
	}
	return known[file]
}

// declarationOf returns the C type of a loaded function, or nil if it has no debug information.
// DWARF that cannot be read is no reason to refuse the code, so it counts as none.
func (h *Host) declarationOf(name string, symbol linker.Symbol) *cdecl.Type {
	if h.enter() != nil {
		return nil
	}
	defer h.lock.unlock()
	u, address := h.units.of(symbol.Job), uintptr(symbol.Address)
	if u == nil {
		return nil
	}
	if m := h.owners[u.job.Tracker()]; m != nil && m.slots[name] != 0 {
		address = atomic.LoadUintptr(at[uintptr](m.slots[name]))
		u = h.units.at(address)
	}
	if u == nil || len(u.functions.debug) == 0 {
		return nil
	}
	offset := uint32(address&^thumbBit() - u.code.start)
	i := slices.IndexFunc(u.functions.functions, func(f mappedFunction) bool { return f.offset == offset })
	if i < 0 {
		return nil
	}
	file := u.functions.debug[u.functions.functions[i].file]
	if file != nil && file.data != nil {
		file.object, _ = cdecl.ReadObject(file.name, file.data)
		file.data = nil
	}
	if file == nil || file.object == nil {
		return nil
	}
	if t, err := file.object.Find(name); err == nil && t != nil && t.Kind == cdecl.Func {
		return t
	}
	return nil
}

// checkAgainst refuses a binding that would not pass values as a C function type does.
func (b *binding) checkAgainst(c *cdecl.Type) error {
	if c == nil || c.Elem.Irregular && c.Elem.Underlying().Kind != cdecl.Other { // such a result may add a hidden parameter
		return nil
	}
	switch given, declared := len(b.cParameters), len(c.Fields); {
	case c.Variadic && b.variadic == nil:
		return errors.New("it is variadic in C, so its parameters must end with ...any")
	case !c.Variadic && b.variadic != nil:
		return errors.New("it is not variadic in C")
	case given < declared || given > declared && !c.Variadic && b.name != "main": // main may ignore argc and argv
		return fmt.Errorf("it has %d parameters in C, and %d in Go", declared, given)
	}
	for i, p := range c.Fields {
		if why := mismatch(b.cParameters[i], p.Type); why != "" {
			return fmt.Errorf("parameter %d %s", i+1, why)
		}
	}
	switch result := c.Elem.Underlying(); {
	case b.cResult != nil && result.Kind == cdecl.Void:
		return errors.New("it returns nothing in C")
	case isReturnedInMemory(result) && (b.cResult == nil || runtime.GOARCH == "arm"):
		return fmt.Errorf("it returns %s through memory that the caller provides, so the result cannot be left out or be a number", cName(c.Elem))
	case b.cResult != nil:
		if why := mismatch(b.cResult, c.Elem); why != "" {
			return errors.New("the result " + why)
		}
	}
	return nil
}

// mismatch says how a Go type differs from a C type in size or register class, or returns "".
func mismatch(t reflect.Type, c *cdecl.Type) string {
	size := int64(wordSize) // of the address of a string or a slice
	if isScalar(t) || t.Kind() == reflect.Struct {
		size = int64(t.Size())
	}
	switch {
	case c.Irregular && c.Underlying().Kind != cdecl.Other:
		return ""
	case size != c.Size:
		return fmt.Sprintf("is %s in C, which has %d bytes, and a %v passes %d", cName(c), c.Size, t, size)
	case c.Irregular:
		return ""
	}
	sameClass := func(p part, s cdecl.Scalar) bool { return p.float == s.Float && int64(p.offset) == s.Offset }
	if !slices.EqualFunc(partsOf(t), cRegisters(c.Underlying()), sameClass) {
		return fmt.Sprintf("is %s in C, which is passed in other registers than a %v", cName(c), t)
	}
	return ""
}

func cRegisters(c *cdecl.Type) []cdecl.Scalar {
	if c.Kind == cdecl.Struct || c.Kind == cdecl.Union {
		return cdecl.Registers(runtime.GOARCH, c.Size, c.Scalars())
	}
	return c.Scalars()
}

func isReturnedInMemory(c *cdecl.Type) bool {
	registers := cRegisters(c)
	if runtime.GOARCH == "arm" && registers != nil && (c.Kind == cdecl.Struct || c.Kind == cdecl.Union) {
		return c.Size > 4 && !registers[0].Float
	}
	return c.Size > 0 && registers == nil
}

func cName(c *cdecl.Type) string {
	switch c.Kind {
	case cdecl.Pointer:
		return "a pointer"
	case cdecl.Struct:
		return "struct " + c.Name
	case cdecl.Union:
		return "union " + c.Name
	default:
		return cmp.Or(c.Name, "a type with no name")
	}
}
