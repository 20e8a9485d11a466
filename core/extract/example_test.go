package extract_test

import (
	"fmt"
	"log"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

func ExampleExtractor() {
	m, err := text.ParseString(`
define i64 @sum(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 3
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}`)
	if err != nil {
		log.Fatal(err)
	}
	f := m.LookupFunction("sum")
	x, region := extract.New(f), []ir.Block{f.NextBlock(f.Entry())}

	plan := x.Plan(region, extract.Options{})
	fmt.Println("takes", x.Spell(plan.Inputs[0]), "and gives", x.Spell(plan.Outputs[0].Value))

	made, err := x.Extract(region, extract.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(made.Name(), text.TypeString(m, made.ValueType))
	// Output:
	// takes %n and gives %next
	// sum.loop i64 (i64)
}
