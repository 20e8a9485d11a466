// Package transform holds the rewrites that passes share: splitting blocks and edges, repairing
// SSA form, promoting allocas, removing dead code, tidying control flow, and copying code, with
// its debug info, from one function to another.
//
// Each call takes near-linear time, uses no recursion, changes only the function that it is
// given, and is safe under [ir.Module.EachFunction].
package transform
