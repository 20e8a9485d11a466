// Bench runs Tenon and its peer side by side, and prints their times and memory as Markdown.
//
//	go run ./tests/bench [-suite PATTERN] [-row PATTERN] [-column PATTERN] [-inputs DIR] [-runs N]
//
// A suite is a list of rows in a file of its own, named in suites.go. The suite "matrix" times every
// feature through every interface. A ratio above 1 is in Tenon's favour.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tenon/tenon/tests/internal/build"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func patternFlag(name, usage string) *regexp.Regexp {
	pattern := regexp.MustCompile("")
	flag.TextVar(pattern, name, regexp.MustCompile(""), usage)
	return pattern
}

func run() (err error) {
	b := &bench{}
	suiteFilter := patternFlag("suite", "run the suites whose names match this `pattern`")
	rowFilter := patternFlag("row", "run the rows whose names match this `pattern`")
	columnFilter := patternFlag("column", "run the matrix through the interfaces whose names match this `pattern`")
	flag.IntVar(&b.runs, "runs", 5, "how many times to run each side, after one run to warm up")
	list := flag.Bool("list", false, "list the suites and stop")
	flag.StringVar(&b.given, "inputs", "", "take inputs from this `folder`, in place of building them")
	flag.StringVar(&b.cache, "cache", filepath.Join(build.Root(), "build", "bench"), "keep built inputs in this `folder`")
	flag.StringVar(&b.tenon, "tenon", "", "time this `program`, in place of a fresh build")
	flag.Parse()
	if *list {
		for _, s := range suites {
			fmt.Printf("%-14s %s\n", s.name, s.title)
		}
		fmt.Printf("%-14s %s\n", matrixName, matrixTitle)
		return nil
	}
	if b.runs < 1 || flag.NArg() > 0 {
		return errors.New("it takes only flags, and -runs is at least 1")
	}

	if b.scratch, err = os.MkdirTemp("", "tenon-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if b.timed, err = b.program("./tests/bench/timed", "CGO_ENABLED=0"); err != nil {
		return err
	}
	if b.tenon == "" {
		if b.tenon, err = build.Native(b.scratch); err != nil {
			return err
		}
	}

	fmt.Printf("%s; median of %d interleaved runs.\n", machine(), b.runs)
	matched := false
	for _, s := range suites {
		if suiteFilter.MatchString(s.name) {
			matched = true
			err = errors.Join(err, b.runSuite(s, rowFilter))
		}
	}
	if suiteFilter.MatchString(matrixName) {
		return errors.Join(err, b.runMatrix(rowFilter, columnFilter))
	}
	if !matched {
		return fmt.Errorf("no suite matches %q; -list names them", suiteFilter)
	}
	return err
}

// runSuite goes on after a row that fails, and leaves it out of the table.
func (b *bench) runSuite(s suite, filter *regexp.Regexp) error {
	rows, err := s.rows(b)
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	var results []result
	for _, r := range rows {
		if !filter.MatchString(r.name) {
			continue
		}
		if costs, failure := b.measure([]side{{args: r.tenon, selfTimed: slices.Contains(r.tenon, npmScript())}, {args: r.peer}}, math.MaxInt64); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s, %s: %w", s.name, r.name, failure))
		} else {
			results = append(results, result{r.name, costs[0], costs[1]})
		}
	}
	if len(results) > 0 {
		fmt.Print(table(s, results))
	}
	return err
}
