package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
)

// postgresBitcode is where Debian's postgresql-15 keeps a module for each of its source files.
const postgresBitcode = "/usr/lib/postgresql/15/lib/bitcode/postgres"

var joinSuite = suite{"join", "join PostgreSQL's bitcode files, against llvm-link-22", func(b *bench) (rows []row, err error) {
	var files []string
	err = filepath.WalkDir(postgresBitcode, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".bc" {
			files = append(files, path)
		}
		return err
	})
	// The smaller rows take files from all over the list, to show how the time grows with their number.
	for _, step := range []int{8, 2, 1} {
		var some []string
		for n := 0; n < len(files); n += step {
			some = append(some, files[n])
		}
		rows = append(rows, row{
			name:  fmt.Sprintf("%d files", len(some)),
			tenon: append([]string{b.tenon, "opt", "-o", b.output("tenon.bc")}, some...),
			peer:  append([]string{"llvm-link-22", "-o", b.output("peer.bc")}, some...),
		})
	}
	return rows, err
}}
