package heap

// PrepareLink is Prepare for linking objects and archives of a total size. Their graph takes about
// as much memory as a module whose text is a quarter as long.
func PrepareLink(size int) {
	// A smaller link hardly collects, and tuning the collector stops the world and starts a thread.
	if size > 2*firstCollection {
		Prepare(size/4, false)
	}
}
