package graph

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/align"
)

// A ThreadStorage gives every thread its own copy of a graph's thread-local variables.
// The linker rewrites no instruction: each access model gets the numbers that it asks for.
type ThreadStorage interface {
	// Define makes a module whose variables start as image, then zeros, and returns a value that identifies it.
	Define(arch *Arch, image []byte, size, alignment uint64) (storage any, err error)
	// Bind fills in the results of each variable.
	Bind(variables []*ThreadVariable) error
}

// A ThreadVariable is a question to a ThreadStorage, and its answer.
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

func (l *link) noteThreadAccess(s *Symbol, access Value) {
	x := l.extraOf(s)
	if x.variable == nil {
		x.variable = &ThreadVariable{Symbol: s}
		l.variables = append(l.variables, x.variable)
	}
	switch access {
	case ThreadOffset, ThreadSlot:
		x.variable.NeedsThreadOffset = true
	case ModuleOffset, ModuleSlot:
		x.variable.localDynamic = true
	case DescriptorSlot:
		x.variable.NeedsDescriptor = true
		l.helper(l.Arch.StaticDescriptor)
	}
}

// bindThreadVariables comes before the other fix-ups: the initial image must be finished to
// define the module, and the module must be defined to fix up the code.
func (l *link) bindThreadVariables() error {
	block := &l.Layout.Threads
	if l.Threads == nil && (block.Align != 0 || len(l.variables) > 0) {
		return fmt.Errorf("%s has thread-local variables, but the link has no ThreadStorage", l.Name)
	}
	if block.Align != 0 {
		if err := l.fixSections(true); err != nil {
			return err
		}
		image := l.allocation.Bytes()[block.Address-l.Layout.Address:][:block.Filled]
		var err error
		if block.Storage, err = l.Threads.Define(l.Arch, image, block.Size, block.Align); err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
	}
	if err := l.await(true); err != nil {
		return err
	}

	var errs []error
	for i := range l.extras {
		if x := &l.extras[i]; x.storage != nil && !x.symbol.ThreadLocal {
			errs = append(errs, fmt.Errorf("%s refers to %s as an ordinary symbol, but it is thread-local", l.Name, x.symbol))
		}
	}
	var present []*ThreadVariable
	for _, v := range l.variables {
		v.Definition = l.Definition(v.Symbol)
		switch {
		case v.Storage == nil && (v.Symbol.marks&markFailed != 0 || v.Symbol.Linkage == Weak && v.Address == 0):
		case v.Storage == nil:
			errs = append(errs, fmt.Errorf("%s refers to %s as thread-local, but it is not", l.Name, v.Symbol))
		default:
			present = append(present, v)
		}
	}
	if len(errs) > 0 || len(present) == 0 {
		return errors.Join(errs...)
	}
	return l.bind(present)
}

// bind asks the storage about each variable. Local-dynamic code adds all its offsets to the start of
// one module. If another graph has some of its variables, that works only at fixed distances, so all become static.
func (l *link) bind(variables []*ThreadVariable) error {
	spread := slices.ContainsFunc(variables, func(v *ThreadVariable) bool { return v.localDynamic && v.Symbol.Kind != Defined })
	anchor := variables[0]
	for _, v := range variables {
		if v.NeedsThreadOffset = v.NeedsThreadOffset || spread; v.Symbol.Kind == Defined {
			anchor = v
		}
	}
	if err := l.Threads.Bind(variables); err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	for _, v := range variables {
		if v.localModule, v.localOffset = v.Module, v.ModuleOffset; spread {
			v.localModule, v.localOffset = anchor.Module, anchor.ModuleOffset+uint64(v.ThreadOffset-anchor.ThreadOffset)
		}
	}
	return nil
}

func (l *link) descriptorOf(v *ThreadVariable) [2]uint64 {
	if v.Descriptor != [2]uint64{} {
		return v.Descriptor
	}
	function := l.helpers[l.Arch.StaticDescriptor].Address()
	if l.Arch.ArgumentFirst {
		return [2]uint64{uint64(v.ThreadOffset), function}
	}
	return [2]uint64{function, uint64(v.ThreadOffset)}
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
