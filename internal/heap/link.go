package heap

// PrepareLink is Prepare for linking objects and archives of a total size. Their graph takes about
// as much memory as a module whose text is a quarter as long.
func PrepareLink(size int) {
	// A smaller link touches too few pages to repay the tuning.
	if size > 512<<10 {
		Prepare(size/4, false)
	}
}
