package main

import "errors"

func (*sandboxFlags) run(*invocation, []byte) error {
	return errors.New("this WebAssembly build of Tenon cannot run programs; write one with tenon compile --target wasm32-wasi, and give it to your host")
}
