// Goapi times one call of the Go API for the benchmark's matrix, from bytes to bytes and once it is warm,
// and prints its wall and CPU nanoseconds.
//
//	goapi METHOD OPTIONS_JSON INPUT...
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
)

type options struct {
	Passes    string       `json:"passes"`
	Output    tenon.Format `json:"output"`
	Libraries []string     `json:"libraries"`
	tenon.RegionChoice
	tenon.LinkRequest
}

func call(method string, o options) (err error) {
	data := o.Inputs[0].Data
	var m *ir.Module
	switch method {
	case "run":
		return run(o.Inputs, o.Libraries)
	case "link":
		_, err = tenon.Link(o.LinkRequest)
		return err
	case "linkExecutable":
		_, err = tenon.LinkExecutable(tenon.ExecutableRequest{Inputs: o.Inputs})
		return err
	case "merge":
		sources := make([]tenon.Source, len(o.Inputs))
		for n, input := range o.Inputs {
			sources[n] = tenon.Source{Name: input.Name, Data: input.Data}
		}
		m, _, err = tenon.LoadAll(sources, tenon.Options{})
	case "opt", "compile": // which verify by themselves
		m, err = tenon.Read("input", data, tenon.Options{})
	default:
		m, _, err = tenon.Load("input", data, tenon.Options{})
	}
	if err != nil {
		return err
	}
	switch method {
	case "verify", "merge":
	case "compile":
		_, err = tenon.CompileObject(m, tenon.CompileOptions{})
	case "opt":
		_, err = tenon.Opt(m, o.Passes, tenon.OptOptions{})
	case "extract":
		_, err = tenon.Extract(m, []tenon.RegionChoice{o.RegionChoice}, tenon.ExtractOptions{})
	case "explainFrames":
		_, err = tenon.ExplainFrames(m, tenon.FramesOptions{})
	case "explainAllocs":
		_, err = tenon.ExplainAllocs(m, "", tenon.Options{})
	case "explainRegions":
		_, err = tenon.ExplainRegions(m, "", tenon.Options{})
	default:
		err = fmt.Errorf("unknown method %q", method)
	}
	if err != nil || o.Output == "" {
		return err
	}
	return tenon.Write(bytes.NewBuffer(make([]byte, 0, len(data)+len(data)/8)), m, o.Output, tenon.Options{})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	var o options
	check(json.Unmarshal([]byte(os.Args[2]), &o))
	for _, path := range os.Args[3:] {
		data, err := os.ReadFile(path)
		check(err)
		o.Inputs = append(o.Inputs, tenon.LinkInput{Name: path, Data: data})
	}
	check(call(os.Args[1], o))
	start, cpu := time.Now(), cpuTime()
	check(call(os.Args[1], o))
	fmt.Println(int64(time.Since(start)), cpuTime()-cpu)
}
