// Package allocopt removes heap allocations that do not escape, and says why the others stay.
//
// [Julia] is the pass for Julia's garbage-collected objects, and [HeapToStack] the pass for
// memory that is released by hand: malloc, new, Rust's allocator, or any [Allocator] that you
// describe. [Explain] reports what they would do to each allocation.
//
// # How it works
//
// A call that allocates is a site. Sites whose objects meet in a phi, a select or a local
// variable form a web, and each of those values is a name of the web: at run time it stands for
// one object of one site, for null, or for some unrelated object. A web is planned as a whole,
// and then rewritten in one of two ways.
//
// On the stack, each site gets an alloca. This needs the object of one loop iteration to be dead
// before the next one is made.
//
// Split, the objects have no memory at all. Each name carries a copy of its object's fields, and
// a phi of objects becomes a phi for each field. Where two live names may stand for one object,
// they also carry a serial number, and a store through one updates the other if the numbers
// match. Where an object escapes, it is built on the heap from its fields, at most once: its names
// then carry its address and the serial number 0, which code that may run on either side of that
// point tests. This is the partial escape analysis of Stadler, Würthinger and Mössenböck (CGO 2014),
// except that paths which merge keep their own state rather than all allocating.
//
// Splitting an object turns the references that it held into plain values, so planning and
// rewriting repeat for the objects that were held.
package allocopt
