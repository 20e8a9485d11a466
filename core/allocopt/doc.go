// Package allocopt removes heap allocations that do not escape, and says why the others stay.
//
// [Julia] is the pass for Julia's garbage-collected objects, and [HeapToStack] the pass for
// memory that is released by hand: malloc, new, Rust's allocator, or any [Allocator] that you
// describe. [Explain] reports what they would do to each allocation.
//
// # Webs and aliases
//
// A call that allocates is a site. Sites whose objects meet in a phi, a select or a stack variable
// form a web, as in register allocation, and each of those values is an alias. This web has two
// sites and three aliases:
//
//	%a = call ptr @malloc(i64 8)
//	%b = call ptr @malloc(i64 8)
//	%p = select i1 %c, ptr %a, ptr %b
//
// At run time an alias points to one object of one site, to an unrelated object, or is null. Each use
// or definition of an alias is an event. A web is planned as a whole, and rewritten in one of two ways.
//
// On the stack, each site gets an alloca. This needs the object of one loop iteration to be dead
// before the next one is made.
//
// Split, an object is virtual: it has no memory, each alias carries its fields as SSA values, and a
// phi of objects becomes a phi for each field. Where two live aliases may point to one object, they
// also carry a serial number, and a store through one updates the other if the numbers match. Where
// an object escapes it is materialised: allocated on the heap and filled from its fields, at most once.
// Its aliases then carry its address and the serial number 0, which code that may run on either side
// of that point tests. This is the partial escape analysis of Stadler, Würthinger and Mössenböck
// (CGO 2014), except that paths which merge keep their own state rather than all allocating.
//
// # Phases
//
// A runtime recognises its calls, and runs the phases that apply to it:
//
//	webFinder                       sites to webs, with their events
//	liveness                        what each alias may point to, and where it is live
//	heapPlanner, juliaPlanner       webs to plans, with stackPlanner and splitPlanner; they change nothing
//	recorder                        plans and refusals to verdicts, which a describer explains
//	slotWriter, splitter            plans to edits, which an editor completes
//	guards                          protect the result from Julia's own passes
package allocopt
