package julia

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/tsv"
)

// A sample is a module of Julia's own library, with its sites before and after Julia's pass.
type sample struct {
	name, path    string
	before, after int
}

func unpack(t testing.TB, version string) []sample {
	t.Helper()
	folder := t.TempDir()
	testenv.Run(t, nil, testenv.Need(t, "tar"), "xf", filepath.Join(testenv.External(t, "julia"), "ir-"+version+".tar.xz"), "-C", folder)
	rows, err := tsv.Read(filepath.Join(folder, "counts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, row := range rows {
		s := sample{name: row["file"], path: filepath.Join(folder, row["file"])}
		s.before, _ = strconv.Atoi(row["before"])
		s.after, _ = strconv.Atoi(row["after"])
		samples = append(samples, s)
	}
	return samples
}

func (s sample) load(t testing.TB) *ir.Module {
	t.Helper()
	data, err := os.ReadFile(s.path)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := tenon.Load(s.name, data, tenon.Options{Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func optimize(t testing.TB, m *ir.Module) {
	t.Helper()
	if _, err := (pass.Pipeline{{Pass: allocopt.Julia()}}).Run(m, pass.Options{Jobs: 1}); err != nil {
		t.Fatal(err)
	}
}

func TestArchives(t *testing.T) {
	// How many sites of the sampled methods must go in the last run, where Julia's pass removes one in all.
	wanted := map[string]int{"1.10": 11, "1.12": 21}
	eachJulia(t, func(t *testing.T, version, julia string) {
		args, gained := []string{"--startup-file=no", "-O0", "testdata/allocopt-ref.jl", "--stats", "--passes", "function(GCInvariantVerifier)"}, 0
		for _, s := range unpack(t, version) {
			m := s.load(t)
			found, err := allocopt.Explain(m, m.Definitions(), 1)
			if err != nil {
				t.Fatal(err)
			}
			sites, stay := 0, 0
			for _, a := range found {
				if a.Callee == "julia.gc_alloc_obj" {
					if sites++; a.Verdict == allocopt.Heap {
						stay++
					}
				}
			}
			if sites != s.before || stay > s.after {
				t.Errorf("%s: %d of %d sites stay, and with Julia's pass %d of %d", s.name, stay, sites, s.after, s.before)
			}
			if strings.HasPrefix(s.name, "last/") && !strings.Contains(s.name, "/picked.") && !strings.Contains(s.name, "/kernel.") {
				gained += s.after - stay
			}
			optimize(t, m)
			var out bytes.Buffer
			if err := tenon.Write(&out, m, tenon.Text, tenon.Options{}); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(s.path, out.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
			args = append(args, s.path)
		}
		if t.Logf("%d sites that Julia's pass leaves are removed or sunk", gained); gained < wanted[version] {
			t.Errorf("that is fewer than %d", wanted[version])
		}
		testenv.Run(t, nil, julia, args...)
	})
}

// BenchmarkPass times the pass alone beside Julia's, best of 5 for each module. "level" is the
// modules in which Julia's pass removes something, and this one no more.
func BenchmarkPass(b *testing.B) {
	for _, version := range versions {
		b.Run(version, func(b *testing.B) {
			samples := unpack(b, version)
			args := []string{"--startup-file=no", "-O0", "testdata/allocopt-ref.jl", "--stats", "--repeat", "5"}
			for _, s := range samples {
				args = append(args, s.path)
			}
			rows := strings.Split(string(testenv.Run(b, nil, testenv.Need(b, "julia-"+version), args...)), "\n")[1:]
			totals := map[string]float64{}
			for n, s := range samples {
				theirs, _ := strconv.ParseFloat(strings.Split(rows[n], "\t")[3], 64)
				ours := time.Hour
				for range 5 {
					m := s.load(b)
					start := time.Now()
					optimize(b, m)
					ours = min(ours, time.Since(start))
				}
				groups := []string{"all"}
				if s.after < s.before && improvable(b, s) == s.before-s.after {
					groups = append(groups, "level")
				}
				for _, group := range groups {
					totals["tenon-us/"+group] += float64(ours.Nanoseconds()) / 1e3
					totals["julia-us/"+group] += theirs
				}
			}
			for unit, total := range totals {
				b.ReportMetric(total, unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// improvable counts the sites and boxes that the pass rewrites.
func improvable(t testing.TB, s sample) (count int) {
	m := s.load(t)
	found, err := allocopt.Explain(m, m.Definitions(), 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range found {
		if a.Verdict != allocopt.Heap && a.Verdict != "" {
			count++
		}
	}
	return count
}
