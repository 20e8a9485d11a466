package service

import (
	"cmp"
	"errors"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/symname"
)

var calls = map[string]func(*job) (any, error){
	"opt":            call(opt),
	"compile":        call(compile),
	"linkExecutable": call(linkExecutable),
	"targets":        callOnModule(targets),
	"verify":         call(verify),
	"extract":        callOnModule(extract),
	"planRegion":     callOnModule(planRegion),
	"explainFrames":  callOnModule(explainFrames),
	"explainAllocs":  callOnModule(explainAllocs),
	"explainRegions": callOnModule(explainRegions),
	"link":           call(link),
	"functions":      callOnModule(functions),
	"controlFlow":    callOnModule(controlFlow),
	"survey":         callOnModule(survey),
	"passes":         call(passes),
	"demangle":       call(demangle),
}

type none struct{}

type optOptions struct {
	Passes        string `json:"passes"`
	Output        string `json:"output"`
	DisableVerify bool   `json:"disableVerify"`
	VerifyEach    bool   `json:"verifyEach"`
	Remarks       bool   `json:"remarks"`
	Steps         bool   `json:"steps"`
	OmitStepText  bool   `json:"omitStepText"`
	DropSummary   bool   `json:"dropSummary"`
}

type optResult struct {
	tenon.Report
	Steps []step `json:"steps"`
}

type step struct {
	Pass    string   `json:"pass"`
	Changed []string `json:"changed"`
}

// read returns the one input as it is, or several verified and joined.
func (j *job) read() (*ir.Module, diag.List, error) {
	if len(j.inputs) == 0 {
		return nil, nil, errors.New("there is no input")
	}
	if len(j.inputs) == 1 {
		m, err := tenon.Read(j.inputs[0].name, j.inputs[0].data, tenon.Options{})
		return m, nil, err
	}
	sources := make([]tenon.Source, len(j.inputs))
	for i, input := range j.inputs {
		sources[i] = tenon.Source{Name: input.name, Data: input.data}
	}
	return tenon.LoadAll(sources, tenon.Options{})
}

func opt(j *job, o optOptions) (result optResult, err error) {
	m, warnings, err := j.read()
	if err != nil {
		return result, err
	}
	m.HadSummary = m.HadSummary && !o.DropSummary
	options := tenon.OptOptions{
		Verified:      len(j.inputs) > 1,
		DisableVerify: o.DisableVerify,
		VerifyEach:    o.VerifyEach,
		Clock:         time.Now,
		Remarks:       func(pass.RemarkKind, string) bool { return o.Remarks },
	}
	result.Steps = []step{}
	if o.Steps {
		options.After = func(s pass.Step, changed []*ir.Function) error {
			names := make([]string, len(changed))
			for i, f := range changed {
				names[i] = f.Name()
			}
			w := j.stream(firstStepStream + len(result.Steps))
			result.Steps = append(result.Steps, step{s.String(), names})
			if o.OmitStepText {
				return nil
			}
			return tenon.Write(w, m, tenon.Text, tenon.Options{})
		}
	}
	r, err := tenon.Opt(m, o.Passes, options)
	if err != nil {
		return result, err
	}
	result.Report = tenon.Report{Warnings: list(append(warnings, r.Warnings...)), Remarks: list(r.Remarks), Statistics: list(r.Statistics), Timings: list(r.Timings)}
	return result, j.write(m, o.Output)
}

func (j *job) write(m *ir.Module, output string) error {
	if output == "none" {
		return nil
	}
	return tenon.Write(j.stream(outputStream), m, cmp.Or(tenon.Format(output), tenon.Text), tenon.Options{})
}

func verify(j *job, _ none) (diag.List, error) {
	_, warnings, err := tenon.Load(j.inputs[0].name, j.inputs[0].data, tenon.Options{})
	return list(append(warnings, diag.From(err)...)), nil
}

type functionOptions struct {
	Function string `json:"function"`
}

func functions(_ *job, m *ir.Module, _ none) ([]tenon.FunctionSummary, error) {
	return tenon.Functions(m), nil
}

func controlFlow(_ *job, m *ir.Module, o functionOptions) (tenon.FlowGraph, error) {
	return tenon.ControlFlow(m, o.Function)
}

type framesOptions struct {
	functionOptions
	Elide bool `json:"elide"`
}

func explainFrames(_ *job, m *ir.Module, o framesOptions) (tenon.FrameReport, error) {
	return tenon.ExplainFrames(m, tenon.FramesOptions{Function: o.Function, Elide: o.Elide})
}

func explainAllocs(_ *job, m *ir.Module, o functionOptions) (tenon.AllocReport, error) {
	return tenon.ExplainAllocs(m, o.Function, tenon.Options{})
}

func explainRegions(_ *job, m *ir.Module, o functionOptions) (tenon.RegionReport, error) {
	return tenon.ExplainRegions(m, o.Function, tenon.Options{})
}

type regionOptions struct {
	tenon.RegionChoice
	tenon.ExtractOptions
}

func planRegion(_ *job, m *ir.Module, o regionOptions) (tenon.Region, error) {
	return tenon.PlanRegion(m, o.RegionChoice, o.ExtractOptions)
}

type extractOptions struct {
	regionOptions
	Regions []tenon.RegionChoice `json:"regions"`
	Output  string               `json:"output"`
}

func extract(j *job, m *ir.Module, o extractOptions) (tenon.RegionReport, error) {
	if o.Function != "" || len(o.Regions) == 0 {
		o.Regions = append([]tenon.RegionChoice{o.RegionChoice}, o.Regions...)
	}
	report, err := tenon.Extract(m, o.Regions, o.ExtractOptions)
	if err != nil {
		return report, err
	}
	return report, j.write(m, o.Output)
}

type linkOptions struct {
	tenon.LinkRequest
	MaxRows *int `json:"maxRows"`
}

type linkResult struct {
	*tenon.LinkResult
	Counts map[string]int `json:"counts,omitempty"`
}

func link(j *job, o linkOptions) (result linkResult, err error) {
	o.Inputs = linkInputs(j.inputs)
	if result.LinkResult, err = tenon.Link(o.LinkRequest); err != nil {
		return result, err
	}
	if o.MaxRows != nil {
		result.Counts = map[string]int{"symbols": cut(&result.Symbols, *o.MaxRows), "pruned": cut(&result.Pruned, *o.MaxRows)}
	}
	_, err = j.stream(outputStream).Write(result.Image)
	return result, err
}

// cut shortens a list to at most so many rows, and returns its whole length.
func cut[E any](rows *[]E, most int) int {
	whole := len(*rows)
	*rows = (*rows)[:max(0, min(whole, most))]
	return whole
}

func passes(*job, none) ([]pass.Pass, error) { return tenon.Passes().Passes(), nil }

func demangle(_ *job, names []string) ([]string, error) {
	for i, name := range names {
		names[i] = symname.Demangle(name)
	}
	return names, nil
}
