package bitcode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// xcodeReleases gives the release of LLVM behind each of Xcode's compilers, which have numbers of their own, from the newest down.
var xcodeReleases = [...]struct{ from, release int }{
	{1800, 0}, {1700, 19}, {1600, 17}, {1500, 16}, {1400, 15}, {1316, 13}, {1300, 12}, {1205, 11}, {1200, 10}, {1103, 9}, {1100, 8},
	{1001, 7}, {1000, 6}, {902, 5}, {900, 4}, {1, 3},
}

// releaseOf returns the release of LLVM that a producer such as "LLVM19.1.7" or "APPLE_1_1200.0.32" is, or 0.
func releaseOf(producer string) int {
	number := func(prefix string) int {
		_, rest, _ := strings.Cut(producer, prefix)
		n, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
		return n
	}
	for _, xcode := range xcodeReleases {
		if number("APPLE_1_") >= xcode.from {
			return xcode.release
		}
	}
	return number("LLVM")
}

const tooOld = malformed("the file is too old")

func (d *decoder) tooOldMessage() string {
	writer := "an LLVM from before 3.8"
	if d.release != 0 {
		writer = fmt.Sprintf("LLVM %d (%q)", d.release, d.producer)
	}
	return fmt.Sprintf("this bitcode is too old: %s wrote it, and Tenon reads LLVM %d to %d\n"+
		"note: any newer LLVM upgrades it: opt old.bc -o new.bc", writer, oldestProducer, ir.NewestVersion)
}

// guessDialect dates a file whose producer is not LLVM, such as Zig, by what its module block holds.
func (d *decoder) guessDialect() {
	if d.release != 0 || d.typedPointers {
		return
	}
	for _, f := range d.m.Functions() {
		if f.IntrinsicID().IsLifetimeMarker() && f.NumParams() == 2 {
			d.newestShown = min(d.newestShown, ir.VersionUnsizedLifetime-1)
		}
	}
	d.m.Dialect = ir.DialectOf(d.newestShown)
}
