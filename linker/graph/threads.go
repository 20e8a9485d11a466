package graph

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/align"
)

// A ThreadStorage gives every thread its own copy of a graph's thread-local variables.
// No instruction is rewritten for it: each access model gets the numbers that it asks for.
type ThreadStorage interface {
	// Define makes a module whose variables start as image, then zeros, and returns a value that identifies it.
	Define(arch *Arch, image []byte, size, alignment uint64) (storage any, err error)
	// Bind fills in the results of each variable.
	Bind(variables []*ThreadVariable) error
}

// A ThreadVariable is a variable that the code uses. ThreadStorage.Bind fills in Module and the fields after it.
type ThreadVariable struct {
	Symbol *Symbol
	Definition
	NeedsThreadOffset, NeedsDescriptor bool

	Module, ModuleOffset uint64
	ThreadOffset         int64
	// Descriptor is the two words of a TLS descriptor. Left zero, the linker makes one from ThreadOffset.
	Descriptor [2]uint64

	localDynamic             bool
	localModule, localOffset uint64 // what that model uses
}

// defineThreadBlock finishes the initial image of the graph's own variables, if it has any, and makes a module of it.
func defineThreadBlock(f *fixer, storage ThreadStorage) (err error) {
	block := &f.Layout.Threads
	if block.Align == 0 {
		return nil
	}
	if err := f.fixSections(true); err != nil {
		return err
	}
	image := f.memory[block.Address-f.Layout.Address:][:block.Filled]
	if block.Storage, err = storage.Define(f.Arch, image, block.Size, block.Align); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// bindThreadVariables checks that just the thread-local symbols are used as such, and finds where those lie.
func bindThreadVariables(g *Graph, storage ThreadStorage, variables []*ThreadVariable) error {
	var errs []error
	for i := range g.extras {
		if x := &g.extras[i]; x.storage != nil && !x.symbol.ThreadLocal {
			errs = append(errs, fmt.Errorf("%s refers to %s as an ordinary symbol, but it is thread-local", g.Name, x.symbol))
		}
	}
	var present []*ThreadVariable
	for _, v := range variables {
		v.Definition = g.Definition(v.Symbol)
		switch {
		case v.Storage == nil && (v.Symbol.marks&markFailed != 0 || v.Symbol.Linkage == Weak && v.Address == 0):
		case v.Storage == nil:
			errs = append(errs, fmt.Errorf("%s refers to %s as thread-local, but it is not", g.Name, v.Symbol))
		default:
			present = append(present, v)
		}
	}
	if len(errs) > 0 || len(present) == 0 {
		return errors.Join(errs...)
	}
	if err := bind(storage, present); err != nil {
		return fmt.Errorf("%s: %w", g.Name, err)
	}
	return nil
}

// bind asks the storage about each variable. Local-dynamic code adds all its offsets to the start of
// one module. If another graph has some of its variables, that works only at fixed distances, so all become static.
func bind(storage ThreadStorage, variables []*ThreadVariable) error {
	spread := slices.ContainsFunc(variables, func(v *ThreadVariable) bool { return v.localDynamic && v.Symbol.Kind != Defined })
	anchor := variables[0]
	for _, v := range variables {
		if v.NeedsThreadOffset = v.NeedsThreadOffset || spread; v.Symbol.Kind == Defined {
			anchor = v
		}
	}
	if err := storage.Bind(variables); err != nil {
		return err
	}
	for _, v := range variables {
		if v.localModule, v.localOffset = v.Module, v.ModuleOffset; spread {
			v.localModule, v.localOffset = anchor.Module, anchor.ModuleOffset+uint64(v.ThreadOffset-anchor.ThreadOffset)
		}
	}
	return nil
}

// StaticThreads is the ThreadStorage of a program whose loader puts every module next to the thread
// pointer, in the order of their definition. The zero value is ready to use.
type StaticThreads struct {
	// OffsetAsModule numbers each module by its offset from the thread pointer, for Arch.StaticGetAddress.
	OffsetAsModule bool

	mu      sync.Mutex
	modules uint64
	used    uint64
}

// A StaticModule is the Storage of a variable in StaticThreads.
type StaticModule struct {
	ID           uint64
	ThreadOffset int64
}

// Define implements ThreadStorage.
func (t *StaticThreads) Define(arch *Arch, _ []byte, size, alignment uint64) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.modules++
	if arch.ThreadControlSize == 0 {
		t.used = align.Up(t.used+size, alignment)
		return StaticModule{t.modules, -int64(t.used)}, nil
	}
	start := align.Up(max(t.used, arch.ThreadControlSize), alignment)
	t.used = start + size
	return StaticModule{t.modules, int64(start)}, nil
}

// Bind implements ThreadStorage.
func (t *StaticThreads) Bind(variables []*ThreadVariable) error {
	for _, v := range variables {
		module, ok := v.Storage.(StaticModule)
		if !ok {
			return fmt.Errorf("%s is not in static thread-local storage", v.Symbol)
		}
		v.Module, v.ModuleOffset, v.ThreadOffset = module.ID, v.Address, module.ThreadOffset+int64(v.Address)
		if t.OffsetAsModule {
			v.Module = uint64(module.ThreadOffset)
		}
	}
	return nil
}
