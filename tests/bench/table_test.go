package main

import (
	"strings"
	"testing"
)

func TestTableGivesRatiosOfMediansAndTheirGeometricMean(t *testing.T) {
	got := table(suite{}, []result{
		{"a", median([]cost{{900, 1, 4}, {10, 2, 4}, {9, 3, 4}}), cost{20, 2, 2}},
		{"b", cost{10, 10, 10}, cost{80, 90, 20}},
	})
	for _, want := range []string{
		"| a | 10.0 | 20.0 | 2.00x | 2.0 | 2.0 | 1.00x | 4 | 2 | 0.50x |",
		"| **Geometric mean** | | | **4.00x** | | | **3.00x** | | | **1.00x** |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %q in\n%s", want, got)
		}
	}
}

func TestMatrixGivesARatioForEachSizeAndListsTheWorstFirst(t *testing.T) {
	cells := []cell{
		{"verify", "small", "CLI", 5, 10}, {"verify", "small", "wazero", 40, 10},
		{"verify", "large", "CLI", 10, 90},
		{"link", "small", "CLI", 1, 8}, {"link", "small", "wazero", 8, 8},
		{"link", "large", "CLI", 20, 20}, {"link", "large", "wazero", 40, 20},
	}
	got := ratioTable(cells) + worstCells(cells)
	for _, want := range []string{
		"| verify | 2.0 / 9.0 |  |  |  | 0.25 / failed |  |\n",
		"| **Geometric mean** | **4.0** / **3.0** |  |  |  | **0.50** / **0.50** |  |\n",
		"--:|\n| verify, small | wazero | 40.0 | 10.0 | 0.25 |\n| link, large | wazero | 40.0 | 20.0 | 0.50 |\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
