package tenon

import (
	"slices"

	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// An AllocReport lists allocations, in the order of the input.
type AllocReport struct {
	// Allocs has an entry for each site: each call of julia.gc_alloc_obj, malloc and their like.
	// In fully optimised Julia IR, each call of the runtime that allocates is a site.
	Allocs []Alloc `json:"allocs"`
	// Calls are the other calls in Julia IR that allocate, and those that may.
	Calls []Alloc `json:"calls"`
	// Julia is "optimised" if the report shows what Julia allocates, "unoptimised" if it shows what
	// alloc-opt would do with Julia's IR, and "" for the IR of any other language.
	Julia allocopt.JuliaStage `json:"julia"`
}

// An Alloc is a call that allocates, or may, with what alloc-opt or heap-to-stack would do to it.
type Alloc struct {
	Function string `json:"function"`
	// Kind is "site" in Allocs, and "allocates" or "unknown call" in Calls.
	Kind allocopt.Kind `json:"kind"`
	// Callee is the IR name of what is called, or "" for a call through a pointer.
	Callee string `json:"callee"`
	// Size is in bytes, or -1 if it is not a constant. Type is "" unless the IR tells it.
	Size int64  `json:"size"`
	Type string `json:"type"`
	// Bytes is Size as Julia's @allocated counts it, with the type tag and the collector's rounding.
	// For any other block it is Size.
	Bytes int64 `json:"bytes"`
	// TypeAddress is the address of the type in the Julia session, where optimised IR has it.
	TypeAddress uint64 `json:"typeAddress,omitempty"`
	// DecidedBy says whose verdict it is: "alloc-opt", "heap-to-stack", or "julia" for optimised Julia IR.
	DecidedBy allocopt.Decider `json:"decidedBy"`
	// Verdict is "removed", "split", "stack", "sunk" or "heap", and "" for an unknown call.
	Verdict allocopt.Verdict `json:"verdict"`
	Reason  string           `json:"reason"`
	// Throwing says that the call runs only on the way to an exception.
	Throwing bool `json:"throwing"`
	AllocPlace
	// Path starts at the call. For an object that reaches the heap, it ends at the instruction to blame.
	Path []AllocStep `json:"path"`
}

// An AllocPlace is an instruction, in the input and in the source program.
type AllocPlace struct {
	Instruction string `json:"instruction"`
	// Line is the instruction's line in the input, or 0 for bitcode.
	Line int `json:"line"`
	// Location is in the source of the function itself, where inlined code counts as its call. It is zero without debug info.
	Location diag.Position `json:"location"`
	// Inlining leads from Location, its first entry, to the code that the instruction was inlined from.
	Inlining []allocopt.Frame `json:"inlining"`
}

// An AllocStep is an instruction on an object's way to its escape.
type AllocStep struct {
	// Note says what happens to the object there, such as "allocated", "derived" or "returned".
	Note string `json:"note"`
	AllocPlace
}

// ExplainAllocs says what alloc-opt and heap-to-stack would do with each allocation of a verified module.
// For IR that Julia has optimised, it says what Julia allocates. It changes nothing.
//
// function is a name in the IR, or one in the source, with or without its scopes, template arguments
// and parameters. "" picks all but Julia's jfptr wrappers.
func ExplainAllocs(m *ir.Module, function string, options Options) (report AllocReport, err error) {
	defer contain(&err, "explaining allocations")
	functions, err := definitionsNamed(m, function)
	if err != nil {
		return report, err
	}
	if function == "" {
		functions = slices.DeleteFunc(functions, allocopt.IsJuliaWrapper)
	}
	found, err := allocopt.Explain(m, functions, options.Jobs)
	if err != nil {
		return report, err
	}
	label, printer := functionLabels(m), text.NewPrinter(m)
	lines, inlining := m.Source.Lines(), new(allocopt.Inlining)
	place := func(f *ir.Function, i ir.Inst) AllocPlace {
		p := AllocPlace{Instruction: printer.Inst(f, i), Line: lines.Position(f.Offset(i)).Line, Inlining: inlining.Frames(m, f.Info(i).Loc)}
		if len(p.Inlining) > 0 {
			p.Location = p.Inlining[0].Position
		}
		return p
	}
	report = AllocReport{Allocs: []Alloc{}, Calls: []Alloc{}, Julia: allocopt.JuliaStageOf(m)}
	for _, a := range found {
		entry := Alloc{
			Function: label(a.Function), Kind: a.Kind, Callee: a.Callee, Size: a.Size, Type: a.Type, Verdict: a.Verdict,
			Bytes: a.Bytes, TypeAddress: a.TypeAddress, DecidedBy: a.DecidedBy,
			Reason: a.Reason, Throwing: a.Throwing, AllocPlace: place(a.Function, a.Call), Path: []AllocStep{},
		}
		for _, step := range a.Path {
			entry.Path = append(entry.Path, AllocStep{step.Note, place(a.Function, step.Inst)})
		}
		if a.Kind == allocopt.Site {
			report.Allocs = append(report.Allocs, entry)
		} else {
			report.Calls = append(report.Calls, entry)
		}
	}
	return report, nil
}
