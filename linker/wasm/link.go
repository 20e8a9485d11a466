package wasm

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/wasmbin"
)

// An Input is an object in memory, or else the file of an object or an archive.
type Input struct {
	Object *Object
	Name   string
	Data   []byte
}

// Options say what to make of the inputs. The zero value makes a WASI command.
type Options struct {
	// Reactor makes a module that is started by _initialize and then called, not a command with _start.
	Reactor bool
	// Exports names functions and data to export, beside those that their objects mark.
	Exports []string
	// ExportAll also exports each function of the objects, but not of the archives, that is not local.
	ExportAll bool
	// Imports names functions that may stay undefined. The host gives them, in the module "env".
	Imports []string
	// Fallback returns an object that defines a name which no input does, or nil. Like a member of an
	// archive, that object is linked once, whichever of its names it is returned for.
	Fallback func(name string) (*Object, error)
	// StackSize is the bytes of the stack in memory. The default is DefaultStackSize.
	StackSize uint32
	// Strip leaves out the names of functions, which stack traces show.
	Strip bool
}

// DefaultStackSize is the default of Options.StackSize, and MaxStackSize its limit.
const (
	DefaultStackSize = 1 << 20
	MaxStackSize     = 1 << 30
)

// mostErrors is how many errors a link reports.
const mostErrors = 20

// A linker holds the state of one call of Link.
type linker struct {
	Options
	symbolTable
	reached
	errors []error
}

// Link joins objects and the archive members that they need into a module, in which archives may come in any order.
func Link(inputs []Input, options Options) ([]byte, error) {
	options.StackSize = cmp.Or(options.StackSize, DefaultStackSize)
	if options.StackSize > MaxStackSize {
		return nil, fmt.Errorf("the stack can have at most %d bytes", MaxStackSize)
	}
	l := &linker{Options: options}
	if l.resolve(inputs); l.errors != nil {
		return nil, errors.Join(l.errors...)
	}
	if l.mark(); l.errors != nil {
		return nil, errors.Join(l.errors...)
	}
	end, err := l.layOut()
	if err != nil {
		return nil, err
	}
	return l.output(end), nil
}

func (l *linker) fail(err error) {
	if len(l.errors) < mostErrors {
		l.errors = append(l.errors, err)
	}
}

func (l *linker) entry() string {
	if l.Reactor {
		return "_initialize"
	}
	return "_start"
}

// Defines reports whether an object among the inputs defines any of the names. Archives do not count.
// An input that cannot be read defines nothing; Link reports it.
func Defines(inputs []Input, names ...string) bool {
	for _, input := range inputs {
		o := input.Object
		if o == nil && wasmbin.Is(input.Data) {
			o, _ = Read(input.Name, input.Data)
		}
		for _, name := range names {
			if o != nil && o.defines(name) {
				return true
			}
		}
	}
	return false
}

func (o *Object) defines(name string) bool {
	for i := range o.Symbols {
		if s := &o.Symbols[i]; s.Name == name && s.Flags&(Undefined|Local) == 0 {
			return true
		}
	}
	return false
}
