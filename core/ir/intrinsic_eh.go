package ir

// handlerIntrinsics are those with which single targets describe a function's exception handlers.
var handlerIntrinsics = []intrinsicGroup{
	{anyMemory, noUnwind, []intrinsicRow{
		{"(ptr)", "x86.seh.{ehguard,ehregnode}"},
		{"(token #i32)", "wasm.landingpad.index"},
	}},
	{noMemory, benign, []intrinsicRow{
		{"ptr(ptr)", "x86.seh.lsda"},
		{"ptr()", "wasm.lsda"},
	}},
}
