package irtest

import (
	"slices"
	"sort"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// An ObjectKind says where an object lives.
type ObjectKind uint8

// The kinds of object.
const (
	StaticObject ObjectKind = iota
	StackObject
	HeapObject
)

// An Object is one allocation. Its address is never used again.
type Object struct {
	Kind          ObjectKind
	Address, Size int64
	Live          bool
	// Global is set for a static object.
	Global *ir.Global
	// Data is for the use of hooks.
	Data any

	bytes    []memoryByte
	released bool // its function has returned
}

type memoryByte struct {
	bits, undef uint8
	poison      bool
	object      *Object // the provenance, in a byte of a pointer
}

// An Access is a read or a write of an object, by the instruction at hand in Machine.Top.
type Access struct {
	Object       *Object
	Offset, Size int64
	Write        bool
}

const maxObject = 1 << 26

// Allocate returns a new object whose bytes are undefined, and whose address has no more than the alignment asked for.
func (vm *Machine) Allocate(kind ObjectKind, size, align int64) *Object {
	if size < 0 || size > maxObject {
		vm.unknown("an object this large")
	}
	address := int64(4096)
	if n := len(vm.objects); n > 0 {
		address = vm.objects[n-1].Address + vm.objects[n-1].Size + 1
	}
	o := &Object{Kind: kind, Address: int64(ir.AlignUp(uint64(address), uint64(2*align))) + align, Size: size}
	o.begin()
	vm.objects = append(vm.objects, o)
	return o
}

func (o *Object) begin() {
	o.Live, o.bytes = true, slices.Repeat([]memoryByte{{undef: 0xff}}, int(o.Size))
}

// Free ends the life of an object on the heap. It allows null.
func (vm *Machine) Free(pointer Value) {
	vm.requireDefined(pointer)
	if pointer.Address() == 0 {
		return
	}
	if o := pointer.Object; o == nil || o.Kind != HeapObject || !o.Live || pointer.Offset != 0 {
		vm.undefined("what is freed is not the start of a live heap block")
	}
	pointer.Object.Live, pointer.Object.bytes = false, nil
}

// Leaks returns the objects on the heap that have not been freed.
func (vm *Machine) Leaks() []*Object {
	return slices.DeleteFunc(slices.Clone(vm.objects), func(o *Object) bool { return o.Kind != HeapObject || !o.Live })
}

// pointerAt returns a pointer into whichever object has an address.
func (vm *Machine) pointerAt(address int64) Value {
	n := sort.Search(len(vm.objects), func(n int) bool { return vm.objects[n].Address > address }) - 1
	if n >= 0 && address <= vm.objects[n].Address+vm.objects[n].Size {
		return Value{Object: vm.objects[n], Offset: address - vm.objects[n].Address}
	}
	return Value{Offset: address}
}

// access checks a read or a write, and returns the bytes. Those of a dead stack object read as poison.
func (vm *Machine) access(pointer Value, size int64, align uint64, write bool) []memoryByte {
	vm.requireDefined(pointer)
	o := pointer.Object
	switch {
	case o == nil:
		vm.undefined("address %#x is in no object", pointer.Offset)
	case pointer.Offset < 0 || size < 0 || size > o.Size-pointer.Offset:
		vm.undefined("%d bytes at offset %d are outside an object of %d", size, pointer.Offset, o.Size)
	case uint64(pointer.Address())%max(align, 1) != 0:
		vm.undefined("address %#x is not aligned to %d", pointer.Address(), align)
	case !o.Live && (write || o.Kind != StackObject):
		vm.undefined("the object is dead")
	case !o.Live:
		return slices.Repeat([]memoryByte{{poison: true}}, int(size))
	case write && o.Global != nil && o.Global.Constant:
		vm.undefined("@%s is constant", o.Global.Name())
	}
	vm.checkEffects(o, write)
	if vm.OnAccess != nil {
		vm.OnAccess(Access{o, pointer.Offset, size, write})
	}
	return o.bytes[pointer.Offset : pointer.Offset+size]
}

// Load reads memory.
func (vm *Machine) Load(t ir.Type, pointer Value, align uint64) Value {
	return vm.decode(vm.access(pointer, int64(vm.Module.Layout().StoreSize(t)), align, false), t)
}

// Store writes memory.
func (vm *Machine) Store(t ir.Type, v, pointer Value, align uint64) {
	bytes := vm.access(pointer, int64(vm.Module.Layout().StoreSize(t)), align, true)
	for n := range bytes {
		bytes[n] = memoryByte{undef: 0xff} // for padding
	}
	vm.encode(bytes, t, v)
}

// memberOffset returns where a member of an aggregate, or a lane of a vector, starts.
func (vm *Machine) memberOffset(t ir.Type, n uint64) uint64 {
	m, layout := vm.Module, vm.Module.Layout()
	switch {
	case m.Kind(t) == ir.KindStruct:
		return layout.FieldOffset(t, int(n))
	case m.Kind(t) == ir.KindVector && layout.BitSize(m.Elem(t)) != 8*layout.Size(m.Elem(t)):
		vm.unknown("a vector in memory whose lanes are not whole bytes")
	}
	return n * layout.Size(m.Elem(t))
}

// significance returns which byte of a number is at an offset in memory.
func (vm *Machine) significance(offset, size int) int {
	if vm.Module.Layout().BigEndian {
		return size - 1 - offset
	}
	return offset
}

func (vm *Machine) encode(bytes []memoryByte, t ir.Type, v Value) {
	m := vm.Module
	if m.IsAggregate(t) || m.Kind(t) == ir.KindVector {
		for n := range fold.NumMembers(m, t) {
			vm.encode(bytes[vm.memberOffset(t, n):], m.Member(t, n), vm.member(v, n))
		}
		return
	}
	size, words := int(m.Layout().StoreSize(t)), []uint64{uint64(v.Address())}
	switch m.ConstKind(v.Const) {
	case ir.ConstInt:
		words = m.IntWords(fold.Cast(m, ir.OpZExt, v.Const, m.IntType(64*(size/8+1))))
	case ir.ConstFloat:
		low, high := m.FloatBits(v.Const)
		words = []uint64{low, high}
	}
	for at := range size {
		n := vm.significance(at, size)
		bytes[at] = memoryByte{undef: uint8(v.Undef >> (n % 8 * 8)), poison: vm.IsPoison(v), object: v.Object}
		if n/8 < len(words) {
			bytes[at].bits = uint8(words[n/8] >> (n % 8 * 8))
		}
	}
}

func (vm *Machine) member(v Value, n uint64) Value {
	if v.Const == 0 {
		return v.Members[n]
	}
	lane := vm.Constant(fold.Member(vm.Module, v.Const, n))
	if v.Undef != 0 {
		lane.Undef = vm.allBits(vm.Module.ConstType(lane.Const))
	}
	return lane
}

func (vm *Machine) decode(bytes []memoryByte, t ir.Type) Value {
	m := vm.Module
	if !m.IsAggregate(t) && m.Kind(t) != ir.KindVector {
		return vm.decodeScalar(bytes[:m.Layout().StoreSize(t)], t)
	}
	members := make([]Value, fold.NumMembers(m, t))
	for n := range uint64(len(members)) {
		members[n] = vm.decode(bytes[vm.memberOffset(t, n):], m.Member(t, n))
	}
	if m.IsAggregate(t) {
		return Value{Members: members}
	}
	lanes := make([]ir.Value, len(members))
	for n, lane := range members {
		if lanes[n] = lane.Const; lane.Const == 0 {
			vm.unknown("a vector of pointers")
		} else if lane.Undef == vm.allBits(m.Elem(t)) {
			lanes[n] = m.Undef(m.Elem(t))
		}
	}
	return Value{Const: m.Aggregate(t, lanes...)}
}

func (vm *Machine) decodeScalar(bytes []memoryByte, t ir.Type) Value {
	m, words, object := vm.Module, make([]uint64, len(bytes)/8+2), bytes[0].object
	var v Value
	for at, b := range bytes {
		if b.poison {
			return vm.poison(t)
		}
		if b.object != object {
			object = nil
		}
		n := vm.significance(at, len(bytes))
		words[n/8] |= uint64(b.bits) << (n % 8 * 8)
		v.Undef |= uint64(b.undef) << (n % 8 * 8) & vm.allBits(t)
	}
	if len(bytes) > 8 && v.Undef != 0 {
		v.Undef = vm.allBits(t)
	}
	switch {
	case t.IsFloat():
		v.Const = m.FloatFromBits(t, words[0], words[1])
	case m.IsInt(t):
		v.Const = m.WideInt(t, words)
	case !m.IsPointer(t):
		vm.unknown("this type in memory")
	case object != nil:
		v.Object, v.Offset = object, int64(words[0])-object.Address
	default:
		found := vm.pointerAt(int64(words[0]))
		v.Object, v.Offset = found.Object, found.Offset
	}
	return v
}
