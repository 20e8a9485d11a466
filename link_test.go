package tenon_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/tenon/tenon"
)

func ExampleLink() {
	archive, err := os.ReadFile("linker/elf/testdata/seed.a")
	if err != nil {
		log.Fatal(err)
	}
	request := tenon.LinkRequest{
		Inputs: []tenon.LinkInput{{Name: "seed.a", Data: archive}}, Entry: "entry", Format: "bin", Map: true,
		Define: map[string]tenon.Address{"__cxa_begin_catch": 0x1000, "__cxa_end_catch": 0x1010, "__gxx_personality_v0": 0x1020},
	}
	_, err = tenon.Link(request)
	fmt.Println(err)

	request.Define["_Z7outsidei"] = 0x2000
	result, err := tenon.Link(request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Arch, result.Entry, result.Members)
	// Output:
	// undefined symbol: outside(int)
	//   referred to by shared(int) in seed.a(x86_64.o):(.text._Z6sharedi+0x2)
	//   referred to by _GLOBAL__sub_I_seed.cpp in seed.a(x86_64.o):(.text.startup+0x7)
	// x86-64 0x400000 [{seed.a(x86_64.o) entry <entry>}]
}

func TestAddressesInJSONKeepEveryBit(t *testing.T) {
	var request tenon.LinkRequest
	if err := json.Unmarshal([]byte(`{"base": "0xFFFFFFFFFFFFF001", "define": {"ten": "010"}}`), &request); err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(request)
	if want := `{"inputs":null,"base":"0xfffffffffffff001","define":{"ten":"0xa"}}`; string(got) != want || err != nil {
		t.Errorf("got %s, with error %v, want %s", got, err, want)
	}
	if err := json.Unmarshal([]byte(`{"base": "-1"}`), &request); err == nil {
		t.Error("a negative address was accepted")
	}
}
