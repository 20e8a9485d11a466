package ir

// handlerIntrinsics are those with which single targets describe a function's exception handlers.
var handlerIntrinsics = []intrinsicGroup{
	{anyMemory, noUnwind, []intrinsicRow{
		{"(ptr)", "x86.seh.{ehguard,ehregnode}"},
	}},
	{noMemory, noUnwind, []intrinsicRow{
		{"(token #i32)", "wasm.landingpad.index"},
		{"ptr(ptr)", "x86.seh.lsda"},
	}},
	{noMemory, benign, []intrinsicRow{
		{"ptr()", "wasm.lsda"},
	}},
}
