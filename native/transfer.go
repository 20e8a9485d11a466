//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"reflect"
	"slices"
	"unsafe"
)

// A transfer moves one number or pointer between its place in Go's convention and its place in C's.
type transfer struct {
	goPlace, cPlace uintptr
	// via, if not 0, is the place of a pointer in C's frame, and cPlace counts from where that points.
	via  uintptr
	size uint8
	// widened is the size that it has in C. A narrow argument fills a word, with its sign if it is signed.
	widened uint8
	signed  bool
}

// A registerMove is a transfer between two registers, each of which holds nothing else.
type registerMove struct {
	goPlace, cPlace uint16
	unused          uint8 // high bits
	signed          bool
}

// transfers is how some values travel.
type transfers struct {
	moves  []registerMove
	others []transfer
}

func (list *transfers) add(t reflect.Type, goPlaces []uintptr, p passage) {
	for _, one := range transfersOf(t, goPlaces, p) {
		if t.Kind() != reflect.Struct && one.goPlace < goStack && one.cPlace < cStack {
			list.moves = append(list.moves, registerMove{uint16(one.goPlace), uint16(one.cPlace), 64 - 8*one.size, one.signed})
		} else {
			list.others = append(list.others, one)
		}
	}
}

// transfersOf pairs the places of a value's scalars in the two conventions.
func transfersOf(t reflect.Type, goPlaces []uintptr, p passage) (list []transfer) {
	if t.Kind() != reflect.Struct {
		size, widened := uint8(wordSize), uint8(wordSize) // for a string or a slice, whose first word is its address
		if isScalar(t) {
			size, widened = uint8(t.Size()), uint8(p.pieces[0].size)
		}
		signed := t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64
		return []transfer{{goPlace: goPlaces[0], cPlace: p.pieces[0].place, size: size, widened: widened, signed: signed}}
	}
	for i, s := range scalarsOf(nil, t, 0) {
		one := transfer{goPlace: goPlaces[i], cPlace: s.offset, size: uint8(s.size), widened: uint8(s.size)}
		if p.byAddress {
			one.via = p.pieces[0].place
		} else {
			in := p.pieces[slices.IndexFunc(p.pieces, func(in piece) bool { return s.offset-in.offset < in.size })]
			one.cPlace += in.place - in.offset
		}
		list = append(list, one)
	}
	return list
}

//go:nocheckptr
func (f *frame) at(place uintptr) unsafe.Pointer {
	if place < cStack {
		return unsafe.Add(unsafe.Pointer(f), place)
	}
	return unsafe.Add(f.stack, place-cStack)
}

//go:nocheckptr
func (f *frame) placeOf(t *transfer) unsafe.Pointer {
	if t.via != 0 {
		return unsafe.Add(*(*unsafe.Pointer)(f.at(t.via)), t.cPlace)
	}
	return f.at(t.cPlace)
}

//go:nocheckptr
func load(from unsafe.Pointer, size uint8) uint64 {
	switch size {
	case 8:
		return *(*uint64)(from)
	case 4:
		return uint64(*(*uint32)(from))
	case 2:
		return uint64(*(*uint16)(from))
	}
	return uint64(*(*uint8)(from))
}

//go:nocheckptr
func store(to unsafe.Pointer, size uint8, value uint64) {
	switch size {
	case 8:
		*(*uint64)(to) = value
	case 4:
		*(*uint32)(to) = uint32(value)
	case 2:
		*(*uint16)(to) = uint16(value)
	default:
		*(*uint8)(to) = uint8(value)
	}
}

func extend(value uint64, unused uint8, signed bool) uint64 {
	if value <<= unused & 63; signed {
		return uint64(int64(value) >> (unused & 63))
	}
	return value >> (unused & 63)
}

//go:nocheckptr
func (f *frame) fromGo(from goFrame, list *transfers) {
	for _, m := range list.moves {
		value := *(*uint64)(unsafe.Add(unsafe.Pointer(from.registers), m.goPlace))
		*(*uint64)(unsafe.Add(unsafe.Pointer(f), m.cPlace)) = extend(value, m.unused, m.signed)
	}
	for i := range list.others {
		t := &list.others[i]
		store(f.placeOf(t), t.widened, extend(load(from.at(t.goPlace), t.size), 64-8*t.size, t.signed))
	}
}

// toGo leaves the high bits of a register as they are, since Go ignores them.
//
//go:nocheckptr
func (f *frame) toGo(to goFrame, list *transfers) {
	for _, m := range list.moves {
		*(*uint64)(unsafe.Add(unsafe.Pointer(to.registers), m.goPlace)) = *(*uint64)(unsafe.Add(unsafe.Pointer(f), m.cPlace))
	}
	for i := range list.others {
		t := &list.others[i]
		store(to.at(t.goPlace), t.size, load(f.placeOf(t), t.size))
	}
}

// A text is a string argument or result. Go has its address and length, and C only an address.
type text struct {
	address, length, cPlace uintptr
	position                int // among the arguments, from 1
}
