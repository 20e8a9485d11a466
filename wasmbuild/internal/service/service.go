// Package service answers the npm module's requests with the calls of package tenon.
package service

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// The streams of an answer. jsglue/src/engine.ts has the same numbers.
const (
	replyStream     = iota // JSON
	outputStream           // a module or an image
	firstStepStream        // the text after each pass, one stream each
)

type request struct {
	Call string `json:"call"`
	// Inputs divides the bytes that follow the request.
	Inputs []struct {
		Name string `json:"name"`
		Size int    `json:"size"`
	} `json:"inputs"`
	Options json.RawMessage `json:"options"`
}

type reply struct {
	Result any       `json:"result,omitempty"`
	Errors diag.List `json:"errors,omitempty"`
}

type file struct {
	name string
	data []byte
}

// A job is a request being answered.
type job struct {
	inputs  []file
	options json.RawMessage
	stream  func(int) io.Writer
}

// Serve answers one request. Writing to a stream must not fail.
func Serve(requestJSON, data []byte, stream func(int) io.Writer) {
	result, err := answer(requestJSON, data, stream)
	encoder := json.NewEncoder(stream(replyStream))
	if err == nil {
		err = encoder.Encode(reply{Result: result})
	}
	if err != nil {
		_ = encoder.Encode(reply{Errors: diag.From(err)}) // diagnostics always encode
	}
}

func answer(requestJSON, data []byte, stream func(int) io.Writer) (any, error) {
	var r request
	if err := json.Unmarshal(requestJSON, &r); err != nil {
		return nil, err
	}
	j := &job{options: r.Options, stream: stream}
	for _, input := range r.Inputs {
		j.inputs, data = append(j.inputs, file{input.Name, data[:input.Size:input.Size]}), data[input.Size:]
	}
	do := calls[r.Call]
	if do == nil {
		return nil, fmt.Errorf("this build of Tenon has no call %q", r.Call)
	}
	return do(j)
}

// call adapts a function to the table. It refuses an option that O lacks, which is likely misspelt.
func call[O, R any](do func(*job, O) (R, error)) func(*job) (any, error) {
	return func(j *job) (any, error) {
		var options O
		decoder := json.NewDecoder(bytes.NewReader(j.options))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&options)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("bad options: %s cannot be this %s", mismatch.Field, mismatch.Value)
		} else if err != nil {
			return nil, errors.New("bad options: " + strings.TrimPrefix(err.Error(), "json: "))
		}
		return do(j, options)
	}
}

// callOnModule is call for a function that takes the one input, read and verified.
func callOnModule[O, R any](do func(*job, *ir.Module, O) (R, error)) func(*job) (any, error) {
	return call(func(j *job, options O) (any, error) {
		m, _, err := tenon.Load(j.inputs[0].name, j.inputs[0].data, tenon.Options{})
		if err != nil {
			return nil, err
		}
		return do(j, m, options)
	})
}

// list makes an empty list [] in JSON, and not null.
func list[S ~[]E, E any](s S) S {
	if s == nil {
		return S{}
	}
	return s
}
