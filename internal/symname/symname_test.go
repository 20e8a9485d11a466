package symname

import "testing"

func TestDemangle(t *testing.T) {
	for name, want := range map[string]string{
		"main":                                   "main",
		"_Z":                                     "_Z",
		"_ZN2ns3addEii":                          "ns::add(int, int)",
		"_Z4taskv.resume":                        "task() [clone .resume]",
		"_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
		"_RNvCs1234_7mycrate3foo":                "mycrate::foo",
	} {
		if got := Demangle(name); got != want {
			t.Errorf("Demangle(%q) = %q, want %q", name, got, want)
		}
	}
}
