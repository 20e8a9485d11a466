package coro

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
	"github.com/tenon/tenon/tests/internal/corogen"
)

// A tally compares frames with LLVM's.
type tally struct {
	sync.Mutex
	frames, smaller int
	ours, llvms     uint64
	logRatios       float64
}

// add measures the frames of a module, and fails the test for one that is larger than LLVM's or than its explanation.
func (sum *tally) add(t *testing.T, module []byte, form corogen.Form) {
	t.Helper()
	ours, llvms := frameSizes(t, module, form)
	report, err := tenon.ExplainFrames(load(t, module), tenon.FramesOptions{})
	check(t, err)
	sum.Lock()
	defer sum.Unlock()
	for _, frame := range report.Frames {
		size, theirs := ours[frame.Function], llvms[frame.Function]
		realigned := slices.ContainsFunc(frame.Fields, func(f coro.Field) bool { return f.Realigned })
		switch {
		case size != frame.Size:
			t.Errorf("%s: the frame is %d bytes, and its explanation says %d", frame.Name, size, frame.Size)
		case theirs == 0:
			t.Errorf("%s: found no size in LLVM's lowering", frame.Name)
		case size%min(frame.Align, 16) != 0:
			t.Errorf("%s: the frame is %d bytes, and aligned to %d", frame.Name, size, frame.Align)
		// LLVM does not round the size up to an alignment that comes from an alloca, and not from its type.
		case size > ir.AlignUp(theirs, frame.Align) && !realigned:
			t.Errorf("%s: the frame is %d bytes, and LLVM's is %d", frame.Name, size, theirs)
		}
		sum.count(size, theirs)
	}
}

func (sum *tally) count(ours, theirs uint64) {
	if sum.frames++; ours < theirs {
		sum.smaller++
	}
	sum.ours, sum.llvms = sum.ours+ours, sum.llvms+theirs
	sum.logRatios += math.Log(float64(ours) / float64(theirs))
}

func (sum *tally) ratios(t *testing.T) (total, geomean float64) {
	t.Helper()
	total, geomean = float64(sum.ours)/float64(sum.llvms), math.Exp(sum.logRatios/float64(sum.frames))
	t.Logf("%d frames, %d smaller than LLVM's; %d bytes for %d: total %.3f, geometric mean %.3f",
		sum.frames, sum.smaller, sum.ours, sum.llvms, total, geomean)
	return total, geomean
}

func TestFrameSizes(t *testing.T) {
	t.Parallel()
	for _, form := range []corogen.Form{"O0", "raw", "opt"} {
		if !*all && form != "opt" {
			continue
		}
		t.Run(string(form), func(t *testing.T) {
			t.Parallel()
			var sum tally
			for _, p := range programs(".cpp") {
				if !p.llvmGetsWrong() && (*all || p.name() != "asio_channels") {
					sum.add(t, p.module(t, 22, form), form)
				}
			}
			if total, geomean := sum.ratios(t); form == "opt" && (total > 0.85 || geomean > 0.90) {
				t.Error("want a total of at most 0.85 of LLVM's, and a geometric mean of at most 0.90")
			}
		})
	}
}

func TestShapeSizes(t *testing.T) {
	t.Parallel()
	for shape, most := range map[string]uint64{"line": 128, "switch": 128, "scoped": 672, "chain": 40} {
		module, _ := corogen.Shape(shape, 100)
		if ours, llvms := frameSizes(t, []byte(module), "raw"); ours["coro"] == 0 || ours["coro"] > min(most, llvms["coro"]) {
			t.Errorf("%s: the frame is %d bytes; want at most %d, and LLVM's %d", shape, ours["coro"], most, llvms["coro"])
		}
	}
}

func TestDebugInfoChangesNoFrame(t *testing.T) {
	t.Parallel()
	for _, p := range programs(".cpp") {
		for _, form := range []corogen.Form{"O0", "raw", "opt"} {
			sampled(t, 20, p.name()+"/"+string(form), func(t *testing.T) {
				var sizes [2][]uint64
				for i, form := range []corogen.Form{form, form + "g"} {
					report, err := tenon.ExplainFrames(load(t, p.module(t, 22, form)), tenon.FramesOptions{})
					check(t, err)
					for _, frame := range report.Frames {
						sizes[i] = append(sizes[i], frame.Size)
					}
				}
				if len(sizes[0]) == 0 || !slices.Equal(sizes[0], sizes[1]) {
					t.Errorf("the frames are %v, and with debug info %v", sizes[0], sizes[1])
				}
			})
		}
	}
}

func TestFrameSizesUnderCC(t *testing.T) {
	t.Parallel()
	var sum tally
	for _, p := range programs(".cpp") {
		if p.llvmGetsWrong() || !*all && p.name() != "server_handler" && p.name() != "when_all" {
			continue
		}
		for _, frame := range framesIn(t, quietly(t, "", "tenon explain frames --json "+p.path()+" -- -O2 -w")) {
			if frame.CompilerSize == 0 {
				continue // clang has elided it
			}
			if sum.count(frame.Size, frame.CompilerSize); frame.Size > frame.CompilerSize {
				t.Errorf("%s: the frame is %d bytes, and clang's is %d", frame.Name, frame.Size, frame.CompilerSize)
			}
		}
	}
	if total, geomean := sum.ratios(t); total > 0.84 || geomean > 0.89 {
		t.Error("want a total of at most 0.84 of clang's, and a geometric mean of at most 0.89")
	}
}
