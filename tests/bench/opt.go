package main

const (
	peerOpt = "opt-22"
	// peerCoro is what clang's -O2 runs for coroutines.
	peerCoro = "coro-early,cgscc(coro-split<reuse-storage>),coro-cleanup"
)

// optRow has "tenon opt" and the peer run the same passes on an input. The output is ".ll" or ".bc".
func (b *bench) optRow(name, input, passes, output string) row {
	args := []string{input}
	if passes != "" {
		args = append(args, "-passes="+passes)
	}
	if output == ".ll" {
		args = append(args, "-S")
	}
	return row{
		name:  name,
		tenon: append([]string{b.tenon, "opt", "-o", b.output("tenon" + output)}, args...),
		peer:  append([]string{peerOpt, "-o", b.output("peer" + output)}, args...),
	}
}

var textSuite = suite{"text", "read, verify and write text, against opt-22 -S", func(b *bench) (rows []row, err error) {
	inputs, err := b.modules()
	for _, input := range inputs {
		rows = append(rows, b.optRow(label(input), input, "", ".ll"))
	}
	return rows, err
}}

var bitcodeSuite = suite{"bitcode", "read, verify and write with bitcode on either side, against opt-22", func(b *bench) (rows []row, err error) {
	inputs, err := b.modules()
	for _, text := range inputs {
		bitcode, err := b.bitcodeOf(text)
		if err != nil {
			return nil, err
		}
		rows = append(rows,
			b.optRow(label(bitcode)+" to text", bitcode, "", ".ll"),
			b.optRow(label(text)+" to bitcode", text, "", ".bc"),
			b.optRow(label(bitcode)+" to bitcode", bitcode, "", ".bc"))
	}
	return rows, err
}}

var coroSuite = suite{"coro", "lower coroutines, text to text, against opt-22 -S", func(b *bench) (rows []row, err error) {
	inputs, err := b.coroutines()
	for _, input := range inputs {
		rows = append(rows, b.optRow(label(input), input, peerCoro, ".ll"))
	}
	return rows, err
}}

var supportSuite = suite{"support", "the support passes on unoptimised IR, text to text, against opt-22 -S", func(b *bench) (rows []row, err error) {
	inputs, err := b.coroutines()
	for _, pass := range []string{"mem2reg", "dce", "simplifycfg"} {
		for _, input := range inputs {
			rows = append(rows, b.optRow(pass+" on "+label(input), input, pass, ".ll"))
		}
	}
	return rows, err
}}
