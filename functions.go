package tenon

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

// A FunctionSummary is one line of a module's table of contents.
type FunctionSummary struct {
	// Function is the name in the IR.
	Function  string `json:"function"`
	Demangled string `json:"demangled"`
	// Line is in the IR's text, and is 0 for bitcode.
	Line         int `json:"line"`
	Blocks       int `json:"blocks"`
	Instructions int `json:"instructions"`
	// Coroutine says that the function is a coroutine that has not been split.
	Coroutine bool `json:"coroutine"`
}

// Functions lists the functions that a module defines.
func Functions(m *ir.Module) []FunctionSummary {
	lines, label := m.Source.Lines(), functionLabels(m)
	list := []FunctionSummary{}
	for _, f := range m.Definitions() {
		s := FunctionSummary{
			Function: label(f), Demangled: symname.Demangle(f.Name()),
			Line: lines.Position(f.Global.Offset()).Line, Coroutine: f.HasAttr(ir.AttrPresplitCoroutine),
		}
		for b := range f.Blocks() {
			s.Blocks++
			for range f.Insts(b) {
				s.Instructions++
			}
		}
		list = append(list, s)
	}
	return list
}
