package main

// A suite is one table.
type suite struct {
	name  string
	title string // the job and the peer
	rows  func(*bench) ([]row, error)
}

// A row is one job, done by Tenon and by the peer. Each side is a program and its arguments, and must succeed.
type row struct {
	name        string
	tenon, peer []string
}

// suites is in the order of the output, which ends with the matrix.
var suites = []suite{
	textSuite,
	bitcodeSuite,
	joinSuite,
	coroSuite,
	coroFormsSuite,
	coroSmallSuite,
	coroShapesSuite,
	coroScalingSuite,
	ccBuildSuite,
	ccRunSuite,
	supportSuite,
	compileSuite,
	compiledRunSuite,
	instructionsSuite,
	runIRSuite,
	compileScalingSuite,
	optimiseSuite,
	optimisedObjectSuite,
	optimisedRunSuite,
	optimiseScalingSuite,
	wasmCompileSuite,
	wasmInNodeSuite,
	wasmRunSuite,
	allocSuite,
	linkSuite,
	runSuite,
	executableSuite("link-lld", corpusCases, "ld.lld-22"),
	executableSuite("link-mold", corpusCases, "mold"),
	archivesRunSuite,
	executableSuite("archives-lld", (*bench).archiveCases, "ld.lld-22"),
	executableSuite("archives-mold", (*bench).archiveCases, "mold"),
	loopSuite,
	coldSuite,
}
