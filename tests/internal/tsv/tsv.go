// Package tsv reads the tables of tab-separated values that list a corpus.
package tsv

import (
	"os"
	"strings"
)

// Read returns a file's rows, each with its cells by column. Unless columns are given, the first line names them.
func Read(path string, columns ...string) (rows []map[string]string, err error) {
	data, err := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if columns == nil {
			columns = cells
			continue
		}
		row := map[string]string{}
		for n, cell := range cells[:min(len(cells), len(columns))] {
			row[columns[n]] = cell
		}
		rows = append(rows, row)
	}
	return rows, err
}
