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
