// Package julia tests alloc-opt and "tenon explain allocs" inside real Julia, under its garbage collector.
// It needs the programs julia-1.10 and julia-1.12.
package julia
