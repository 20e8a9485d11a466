package arm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// Attributes are what the build attributes of a program's objects say of its processor, after
// "Addenda to, and Errata in, the ABI for the Arm Architecture". The program needs a processor that
// runs every one of its objects, so each feature that any object has may be used.
type Attributes struct {
	known, thumb, blx, wideBranches, thumb2, thumbOnly bool
	// BareMetal says that the code is for no operating system, as far as the attributes tell.
	BareMetal bool
}

// Values of Tag_CPU_arch.
const (
	v4T, v5T, v6T2, v6K, v6M, v6SM, v8MBaseline = 2, 3, 8, 9, 11, 12, 16
)

// Read adds the content of a section .ARM.attributes. It stops at what it cannot decode.
func (a *Attributes) Read(section []byte) {
	const vendor, fileScope = "aeabi\x00", 1
	if len(section) == 0 || section[0] != 'A' {
		return
	}
	for rest := section[1:]; len(rest) >= 4 && load(rest) >= 4 && uint64(load(rest)) <= uint64(len(rest)); rest = rest[load(rest):] {
		tags, ours := bytes.CutPrefix(rest[4:load(rest)], []byte(vendor))
		if ours && len(tags) >= 5 && tags[0] == fileScope && load(tags[1:]) >= 5 && uint64(load(tags[1:])) <= uint64(len(tags)) {
			a.readTags(tags[5:load(tags[1:])])
		}
	}
}

func (a *Attributes) readTags(tags []byte) {
	const rawName, name, cpuArch, profile, enumSize, compatibility = 4, 5, 6, 7, 26, 32
	number := func() uint64 {
		n, size := binary.Uvarint(tags)
		if size <= 0 {
			size = len(tags)
		}
		tags = tags[size:]
		return n
	}
	for len(tags) > 0 {
		tag, value, text := number(), uint64(0), []byte(nil)
		isText := tag == rawName || tag == name || tag > compatibility && tag%2 == 1
		if !isText {
			value = number()
		}
		if isText || tag == compatibility {
			text, tags, _ = bytes.Cut(tags, []byte{0})
		}
		switch tag {
		case name: // for ".cpu cortex-m0", llvm-mc writes nothing else
			if model, ok := strings.CutPrefix(strings.ToLower(string(text)), "cortex-m"); ok {
				if a.BareMetal = true; slices.Contains([]string{"0", "0plus", "1", "23"}, model) {
					a.addArchitecture(v6M)
				} else {
					a.addArchitecture(v6T2)
				}
			}
		case cpuArch:
			a.addArchitecture(value)
		case profile:
			a.BareMetal = a.BareMetal || value == 'M' || value == 'R'
		case enumSize: // Linux requires enums of 32 bits
			a.BareMetal = a.BareMetal || value == 1
		}
	}
}

func (a *Attributes) addArchitecture(value uint64) {
	baseline, wide := value == v6M || value == v6SM || value == v8MBaseline, value >= v6T2 && value != v6K
	a.known, a.thumb, a.blx = true, a.thumb || value >= v4T, a.blx || value >= v5T
	a.wideBranches, a.thumb2, a.thumbOnly = a.wideBranches || wide, a.thumb2 || wide && !baseline, a.thumbOnly || baseline
}

// Veneers for processors that lack the load into pc which the usual ones rely on.
var (
	// On ARMv4T a load into pc keeps the state.
	jumpV4T = graph.Template{
		Code: []byte{
			0x00, 0xc0, 0x9f, 0xe5, // ldr ip, [pc]
			0x1c, 0xff, 0x2f, 0xe1, // bx ip
			0, 0, 0, 0,
		},
		Align: 4, Edges: []graph.Edge{{Kind: Pointer32, Offset: 8}},
	}
	// Thumb-1 can reach no scratch register, so this one goes through ARM state.
	thumb1Jump = graph.Template{
		Code:  append([]byte{0x78, 0x47, 0xc0, 0x46}, jumpV4T.Code...), // bx pc; nop
		Align: 4, Thumb: true, Edges: []graph.Edge{{Kind: Pointer32, Offset: 12}},
	}
	// ARMv6-M has no ARM state either.
	baselineJump = graph.Template{
		Code: []byte{
			0x03, 0xb4, // push {r0, r1}
			0x01, 0x48, // ldr r0, [pc, #4]
			0x01, 0x90, // str r0, [sp, #4]
			0x01, 0xbd, // pop {r0, pc}
			0, 0, 0, 0,
		},
		Align: 4, Thumb: true, Edges: []graph.Edge{{Kind: Pointer32, Offset: 8}},
	}
	thumb1Branch = graph.Field{Size: 4, Check: graph.Signed, Bits: 23, Shift: 1, Put: putThumbBranch, Get: getThumbBranch}
)

// Variant returns Arch with the veneers and branches that a processor has. target2 says what
// R_ARM_TARGET2, the reference from an exception table to a type, means to the C++ run-time library:
// "got-rel" on Linux, "rel" in the bare-metal libraries of GNU and LLVM, or "abs". "" chooses by the attributes.
func (a Attributes) Variant(target2 string) (*graph.Arch, error) {
	variant := *Arch
	variant.Relocations = slices.Clone(Arch.Relocations)
	const target2Kind = 41
	switch r := &variant.Relocations[target2Kind]; {
	case target2 == "rel" || target2 == "" && a.BareMetal:
		r.Value = graph.Address
	case target2 == "abs":
		r.Value, r.Base = graph.Address, graph.Zero
	case target2 != "" && target2 != "got-rel":
		return nil, fmt.Errorf("unknown meaning %q for R_ARM_TARGET2; the meanings are rel, abs and got-rel", target2)
	}
	if !a.known || a.thumb2 || !a.thumb {
		return &variant, nil
	}
	for i := range variant.Relocations {
		r := &variant.Relocations[i]
		if r.Branch == nil {
			continue
		}
		branch := *r.Branch
		switch branch.Exchanges = branch.Exchanges && a.blx; {
		case branch.State == graph.ThumbState && a.thumbOnly:
			branch.Stub = &baselineJump
		case branch.State == graph.ThumbState:
			branch.Stub = &thumb1Jump
		case !a.blx:
			branch.Stub = &jumpV4T
		}
		if r.Branch = &branch; r.Field == &thumbBranch && !a.wideBranches {
			r.Field = &thumb1Branch
		}
	}
	return &variant, nil
}
