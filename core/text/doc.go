// Package text reads and writes LLVM IR as text, in the dialects of LLVM 14 to 23.
//
// Reading is one pass with no syntax tree. After the type definitions at the top, the input is cut
// at lines that look like the start of a definition, and the pieces are read on all cores. If a
// cut proves wrong, or two pieces clash, the same reader goes over it again in one piece, so that
// neither the result nor an error depends on the number of cores.
//
// The reader checks syntax, and that each operand has the type written before it.
// Package verify checks the rest.
package text

// Options tune reading and writing. They never change the result.
type Options struct {
	// Jobs is how many cores to use; 0 means all.
	Jobs int
}
