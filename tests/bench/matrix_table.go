package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// worstShown is how many cells of each interface are listed as its worst.
const worstShown = 4

func tableHeader(first string) string {
	line := tableRow(first, nil, func(c column, _ []cell) string { return c.name })
	return line + "|---" + strings.Repeat("|--:", strings.Count(line, "|")-2) + "|\n"
}

// tableRow has spell say what stands in each column, given its cells.
func tableRow(first string, cells []cell, spell func(column, []cell) string) string {
	line := "| " + first
	for _, c := range columns {
		line += " | " + spell(c, where(cells, func(each cell) bool { return each.column == c.name }))
	}
	return line + " |\n"
}

func where(cells []cell, keep func(cell) bool) []cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return !keep(c) })
}

func timesHeader() string { return tableHeader("Wall ms | Peer") }

// timesRow is for the cells of one feature and input.
func timesRow(cells []cell) string {
	if len(cells) == 0 {
		return ""
	}
	first := fmt.Sprintf("%s, %s | %.1f", cells[0].feature, cells[0].input, cells[0].peer)
	return tableRow(first, cells, func(_ column, own []cell) string {
		if len(own) == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f", own[0].tenon)
	})
}

func spellRatio(ratio float64) string {
	if ratio < 0.995 {
		return fmt.Sprintf("%.2f", ratio)
	}
	return fmt.Sprintf("%.1f", ratio)
}

// ratioTable has a row for each feature, and in each column a ratio for each of its inputs.
func ratioTable(cells []cell) string {
	text := "\nThe peer's wall time over Tenon's, for each input from the smallest to the largest:\n\n" + tableHeader("Feature")
	// By column, and then by the input's place among those of its feature.
	bySize := map[string][][]float64{}
	for _, f := range features {
		row := where(cells, func(c cell) bool { return c.feature == f.name })
		if len(row) == 0 {
			continue
		}
		var inputs []string
		for _, c := range row {
			inputs = append(inputs, c.input)
		}
		inputs = slices.Compact(inputs)
		text += tableRow(f.name, row, func(c column, own []cell) string {
			if len(own) == 0 {
				return ""
			}
			ratios := slices.Repeat([]string{"failed"}, len(inputs))
			for len(bySize[c.name]) < len(inputs) {
				bySize[c.name] = append(bySize[c.name], nil)
			}
			for _, each := range own {
				size := slices.Index(inputs, each.input)
				ratios[size], bySize[c.name][size] = spellRatio(each.ratio()), append(bySize[c.name][size], each.ratio())
			}
			return strings.Join(ratios, " / ")
		})
	}
	return text + tableRow("**Geometric mean**", nil, func(c column, _ []cell) string {
		var means []string
		for _, ratios := range bySize[c.name] {
			means = append(means, "**"+spellRatio(geometricMean(ratios))+"**")
		}
		return strings.Join(means, " / ")
	})
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

// worstCells lists the lowest ratios of each interface, lowest first.
func worstCells(cells []cell) string {
	text := "\n| Worst cells | Interface | Wall ms | Peer | Ratio |\n|---|---|--:|--:|--:|\n"
	shown := map[string]int{}
	for _, c := range slices.SortedStableFunc(slices.Values(cells), func(a, b cell) int { return cmp.Compare(a.ratio(), b.ratio()) }) {
		if shown[c.column]++; shown[c.column] <= worstShown {
			text += fmt.Sprintf("| %s, %s | %s | %.1f | %.1f | %s |\n", c.feature, c.input, c.column, c.tenon, c.peer, spellRatio(c.ratio()))
		}
	}
	return text
}
