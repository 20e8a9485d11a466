// Package analysis computes facts about a function, and changes nothing in it.
//
// Each result is a set of flat tables indexed by the handles of package ir. It describes the
// function as it was when the result was computed, so compute it again after a change to what it
// describes. The zero value of a result is ready for its Compute method, which reuses the storage of
// the call before: keep one for each worker, and a pass over many functions allocates almost nothing.
// A result is for one goroutine, as even queries may fill caches.
//
// No algorithm here recurses on the size of a function, and none assumes reducible control flow.
package analysis
