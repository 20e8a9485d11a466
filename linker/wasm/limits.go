package wasm

// Limits of the inputs. Below them, a link takes time and memory in proportion to the inputs' size.
const (
	largestInput = 1<<31 - 1
	// mostEntries limits the types, functions, globals, segments, comdats and constructors of an object,
	// and the functions of a program. The engines in browsers take no more.
	mostEntries = 1_000_000
	mostSymbols = 4 * mostEntries
	// mostValues limits the parameters of a function, and its results, as those engines do.
	mostValues = 1000
	// mostPadding limits the zeros that align the data, which may have to be written out.
	mostPadding = 64 << 20
	// mostAdapters limits the functions that the linker makes to convert the widths of integers.
	// One can be hundreds of times larger than the call that asks for it.
	mostAdapters = 10_000
	// namesPerByte limits the bytes of all the symbols' names, for each byte of an object. A symbol
	// can take its name from an import or an export, so many could otherwise repeat a long one.
	namesPerByte = 4
)
