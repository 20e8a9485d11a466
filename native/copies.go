//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"debug/elf"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/linker/graph"
)

// A dataCopy is a shared library's variable, moved to low memory because some code could not reach
// it. This is a static linker's copy relocation, made late. It lasts as long as the process.
type dataCopy struct {
	from, to, size uintptr
	mutable        bool // so everyone must use the copy
}

var copies struct {
	sync.Mutex
	list      []dataCopy
	free, end uintptr
	// borrowers counts, for each outside address, the units that are linked to it.
	borrowers map[uintptr]int
}

// movedTo returns where a shared library's variable is now.
func movedTo(address uintptr) uintptr {
	copies.Lock()
	defer copies.Unlock()
	return moved(address)
}

func moved(address uintptr) uintptr {
	for _, c := range copies.list {
		if c.mutable && address-c.from < c.size {
			return c.to + address - c.from
		}
	}
	return address
}

// redirectToCopies points every shared library at the copies.
func redirectToCopies() error {
	copies.Lock()
	defer copies.Unlock()
	return redirect()
}

func redirect() error {
	if len(copies.list) == 0 {
		return nil
	}
	return rebind(func(_ *sharedObject, _ *byte, value uintptr) uintptr { return moved(value) })
}

// borrow points a graph's outside symbols at any copies, and counts the unit as a user of each. A variable
// that linked code uses cannot be copied later, since that code would go on using the original.
func (u *unit) borrow(g *graph.Graph) error {
	copies.Lock()
	defer copies.Unlock()
	if copies.borrowers == nil {
		copies.borrowers = map[uintptr]int{}
	}
	for _, s := range g.Symbols {
		if s.Kind == graph.External && s.Resolved() && !s.ThreadLocal {
			address := moved(uintptr(s.Value))
			s.Value, u.borrowed = uint64(address), append(u.borrowed, address)
			copies.borrowers[address]++
		}
	}
	return nil
}

func (u *unit) giveBack() {
	copies.Lock()
	defer copies.Unlock()
	for _, address := range u.borrowed {
		if copies.borrowers[address]--; copies.borrowers[address] == 0 {
			delete(copies.borrowers, address)
		}
	}
}

// bringNear gives the functions that a graph cannot reach stubs, and copies the variables.
func (u *unit) bringNear(g *graph.Graph, stranded []*graph.Symbol) error {
	copies.Lock()
	defer copies.Unlock()
	made := len(copies.list)
	for _, s := range stranded {
		address := uintptr(s.Value)
		switch size, isCode := classify(address); {
		case isCode:
			g.StandIn(s)
		case size > 0:
			to, err := u.copyOf(s, size)
			if err != nil {
				return fmt.Errorf("%s: %w", g.Name, err)
			}
			s.Value = uint64(to)
		}
	}
	// Another name for a variable that has just moved must follow it.
	for _, s := range g.Symbols {
		if s.Kind == graph.External && s.Resolved() && !s.ThreadLocal {
			s.Value = uint64(moved(uintptr(s.Value)))
		}
	}
	if slices.ContainsFunc(copies.list[made:], func(c dataCopy) bool { return c.mutable }) {
		return redirect()
	}
	return nil
}

// classify says whether an address is code, or else the size of the shared library's variable there.
// The size is 0 for any other data, which cannot be moved.
func classify(address uintptr) (size uintptr, isCode bool) {
	const symbolEntry = 1 // RTLD_DL_SYMENT
	var info struct{ file, base, name, address uintptr }
	var symbol *elf.Sym64 // only 64-bit code can be out of reach
	if call(libc("dladdr1"), address, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&symbol)), symbolEntry) != 0 {
		if symbol != nil && info.address == address && elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT {
			return uintptr(symbol.Size), false
		}
		if symbol == nil || elf.ST_TYPE(symbol.Info) != elf.STT_NOTYPE {
			return 0, true // what an indirect function chose has no symbol
		}
	}
	regions, _ := mappedRegions() // without them the reference is reported as out of range
	return 0, slices.ContainsFunc(regions, func(r region) bool { return r.executable && uint64(address)-r.Low < r.High-r.Low })
}

func (u *unit) copyOf(s *graph.Symbol, size uintptr) (uintptr, error) {
	c := dataCopy{from: uintptr(s.Value), size: size}
	if i := slices.IndexFunc(copies.list, func(old dataCopy) bool { return old.from == c.from }); i >= 0 {
		return copies.list[i].to, nil
	}
	eachSharedObject(func(o *sharedObject) { c.mutable = c.mutable || o.holdsVariable(c.from) })
	others := copies.borrowers[c.from]
	for _, address := range u.borrowed {
		if address == c.from {
			others--
		}
	}
	if c.mutable && others > 0 {
		return 0, fmt.Errorf("%s is out of reach, and cannot move nearer while other loaded code uses it; compile with -fPIC, or load this first", s)
	}

	alignment := min(c.from&-c.from, pageSize())
	if c.to = align.Up(copies.free, alignment); c.to+size > copies.end {
		room := align.Up(size, pageSize())
		start, err := mapWithin(room, pageSize(), graph.Range{High: lowLimit})
		if err != nil {
			return 0, err
		}
		c.to, copies.end = start, start+room
	}
	copies.free = c.to + size
	copy(bytesAt(c.to, size), bytesAt(c.from, size))
	copies.list = append(copies.list, c)
	if c.mutable && alignment >= wordSize {
		// A constructed C++ object, such as a stream, may point into itself.
		words := unsafe.Slice(at[uintptr](c.to), size/wordSize)
		for i, word := range words {
			words[i] = moved(word)
		}
	}
	return c.to, nil
}
