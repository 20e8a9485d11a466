//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
)

// A lazyModule links the functions of a module as they are first called.
type lazyModule struct {
	*Module
	code     LazyCode
	tracker  *linker.Tracker
	resolver uintptr // a callback
	suffix   string  // makes the names of its table and its functions' entries unique
	table    uintptr // the address of the first slot
	linked   []bool
	building sync.Mutex // the session builds units in parallel
}

// LoadOnDemand is [Host.Load] for code whose functions are each made and linked at their first call.
// Package jit does this for a module of IR.
//
// That call goes into Go, so it must not come from a signal handler, or from the child of a fork. If the
// function cannot be made, it panics with the error. A short call cannot go into Go, so a host that has
// given out a function for those makes all of its code at once.
func (h *Host) LoadOnDemand(ctx context.Context, name string, code LazyCode) (*Module, error) {
	if err := h.enter(); err != nil {
		return nil, err
	}
	defer h.lock.unlock()
	m, err := h.newModule([]Input{{name: name}})
	if err != nil {
		return nil, err
	}
	h.serial++
	m.lazy = &lazyModule{Module: m, code: code, tracker: m.newTracker(), suffix: " of module " + strconv.Itoa(h.serial), linked: make([]bool, code.Len())}
	if err := m.lazy.linkBase(ctx); err != nil {
		return nil, errors.Join(err, m.remove())
	}
	h.startReady()
	return m, nil
}

func (m *lazyModule) linkBase(ctx context.Context) error {
	h, table := m.host, "the table"+m.suffix
	address, err := h.Callback(m.resolve)
	if err != nil {
		return err
	}
	m.resolver = address
	g, err := m.code.Base(table, uint64(address), h.options.GDB)
	if err != nil {
		return err
	}
	objects, _, err := h.readObjects([]Input{Graph(m.name, g)}, false)
	if err != nil {
		return err
	}
	promised, err := m.addUnit(m.tracker, linker.LoadedUnit(objects))
	if err != nil {
		return err
	}
	found, err := h.link(ctx, promised...)
	if m.table = uintptr(found[table].Address); err == nil && h.makesShortCalls {
		err = m.linkAll()
	}
	return err
}

func (m *lazyModule) word(n int) *uintptr { return at[uintptr](m.table + uintptr(n)*wordSize) }

// resolve is what the first call of function n comes to. It does not wait for the host's own lock,
// whose holder may be in an initialiser or a finaliser that waits for this thread.
func (m *lazyModule) resolve(n int) uintptr {
	errno := at[int32](call(libc("__errno_location")))
	defer func(saved int32) { *errno = saved }(*errno)
	m.host.lock.state.lock()
	defer m.host.lock.state.unlock()
	if err := m.link(n); err != nil {
		panic(fmt.Errorf("%s: %w", m.name, err))
	}
	m.host.startReady()
	return atomic.LoadUintptr(m.word(n))
}

// link makes some functions, unless another thread has, and points their slots at them.
func (m *lazyModule) link(numbers ...int) error {
	var references []linker.Reference
	entry := func(n int) string { return "function " + strconv.Itoa(n) + m.suffix }
	for _, n := range numbers {
		name := entry(n)
		if m.linked[n] {
			continue
		}
		if references = append(references, linker.Reference{Name: name}); m.host.main.Defines(name) {
			continue // it has failed before, and the lookup says why
		}
		build := func(context.Context) (*graph.Graph, error) {
			m.building.Lock()
			defer m.building.Unlock()
			return m.code.Function(n, name, func(word int) uint64 { return uint64(*m.word(word)) })
		}
		if err := m.tracker.Add(&linker.Unit{Name: m.name, Promises: []linker.Promise{{Name: name, Flags: linker.Flags{Callable: true}}}, Build: build}); err != nil {
			return err
		}
	}
	found, err := m.host.link(context.Background(), references...)
	for _, n := range numbers {
		if symbol, ok := found[entry(n)]; ok {
			m.linked[n] = true
			atomic.StoreUintptr(m.word(n), uintptr(symbol.Address))
		}
	}
	return err
}

func (m *lazyModule) linkAll() error {
	all := make([]int, len(m.linked))
	for n := range all {
		all[n] = n
	}
	return m.link(all...)
}

// allowShortCalls makes the code that would otherwise be made in a call, since a short one cannot come back into Go.
func (h *Host) allowShortCalls() error {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	for m := range h.modules {
		if m.lazy != nil && !h.makesShortCalls {
			if err := m.lazy.linkAll(); err != nil {
				return err
			}
		}
	}
	h.makesShortCalls = true
	h.startReady()
	return nil
}
