// Goapi times one call of the Go API for the benchmark's matrix, from bytes to bytes and after a
// call to warm up, and prints its wall and CPU nanoseconds.
//
//	goapi METHOD OPTIONS_JSON INPUT
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tenon/tenon"
)

type options struct {
	Passes string       `json:"passes"`
	Output tenon.Format `json:"output"`
	tenon.LinkRequest
}

func call(method string, o options, data []byte) error {
	if method == "link" {
		o.Inputs = []tenon.LinkInput{{Name: "input", Data: data}}
		_, err := tenon.Link(o.LinkRequest)
		return err
	}
	m, _, err := tenon.Load("input", data, tenon.Options{})
	if err != nil {
		return err
	}
	switch method {
	case "verify":
	case "explainFrames":
		_, err = tenon.ExplainFrames(m, tenon.FramesOptions{})
	case "explainAllocs":
		_, err = tenon.ExplainAllocs(m, "", tenon.Options{})
	case "explainRegions":
		_, err = tenon.ExplainRegions(m, "", tenon.Options{})
	default:
		err = fmt.Errorf("unknown method %q", method)
	}
	return err
}

func opt(_ string, o options, data []byte) error {
	m, err := tenon.Read("input", data, tenon.Options{})
	if err != nil {
		return err
	}
	if _, err := tenon.Opt(m, o.Passes, tenon.OptOptions{}); err != nil {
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
	data, err := os.ReadFile(os.Args[3])
	check(err)
	method, do := os.Args[1], call
	if method == "opt" {
		do = opt
	}
	check(do(method, o, data))
	start, cpu := time.Now(), cpuTime()
	check(do(method, o, data))
	fmt.Println(int64(time.Since(start)), cpuTime()-cpu)
}
