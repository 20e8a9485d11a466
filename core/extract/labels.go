package extract

import (
	"strconv"

	"github.com/tenon/tenon/core/ir"
)

// Labels spell the values of a function as its text does.
type Labels struct {
	function *ir.Function
	numbers  ir.Numbers
	// numInsts and numBlocks bound the handles that have been numbered, and are 0 until they are.
	numInsts, numBlocks int
	// origin holds, for each block that was split off to carve a cold region, the block that it was a part of.
	origin map[ir.Block]ir.Block
}

func (l *Labels) reset(f *ir.Function) { l.function, l.numInsts, l.numBlocks, l.origin = f, 0, 0, nil }

func (l *Labels) number() {
	if l.numInsts == 0 {
		l.numInsts, l.numBlocks = l.function.NumInsts(), l.function.NumBlocks()
		l.numbers.Compute(l.function)
	}
}

func (l *Labels) originOf(b ir.Block) ir.Block {
	if origin, ok := l.origin[b]; ok {
		return origin
	}
	return b
}

// Label returns the name or number of an argument, instruction or block, without "%".
// Numbers are those of the function when the first was asked for.
func (l *Labels) Label(v ir.Value) string {
	if b := v.Block(); b != 0 {
		v = l.originOf(b).Value()
	}
	if name := l.function.NameOf(v); name != "" {
		return name
	}
	l.number()
	if int(v.Inst()) >= l.numInsts || int(v.Block()) >= l.numBlocks {
		return "new"
	}
	return strconv.Itoa(l.numbers.Of(v))
}

// Spell returns a block, an input or an output as the text has it, such as "%sum" or "@table".
// A value that several returns merge into is "ret", or "resume".
func (l *Labels) Spell(v ir.Value) string {
	if g := l.function.Module.GlobalOf(v); g != nil {
		return "@" + g.Name()
	}
	if info := l.function.Info(v.Inst()); info.Type == ir.Void {
		return info.Op.String()
	}
	return "%" + l.Label(v)
}
