// Package readers limits ir.Loader, which can build modules that are not well formed, to Tenon's own readers.
package readers

// A Key is what ir.NewLoader asks for. Only code under core can make one.
type Key struct{ _ struct{} }
