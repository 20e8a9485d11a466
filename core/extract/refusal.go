package extract

import (
	"fmt"

	"github.com/tenon/tenon/core/ir"
)

// A Cause is a kind of reason for which a region cannot move.
type Cause string

// The causes.
const (
	CauseEmpty        Cause = "empty"
	CauseSecondEntry  Cause = "second-entry"
	CausePadHeader    Cause = "pad-header"
	CauseUnwind       Cause = "unwind-edge"
	CauseBlockAddress Cause = "blockaddress"
	CauseCoroutine    Cause = "coroutine"
	CauseMustTail     Cause = "musttail"
	CauseTypeID       Cause = "typeid"
	CauseToken        Cause = "token"
	CauseFrame        Cause = "frame"
	CauseCallBr       Cause = "callbr"
	CauseStackSave    Cause = "stacksave"
	CauseVarArgs      Cause = "varargs"
	CauseAlloca       Cause = "alloca"
	CauseNoOutline    Cause = "nooutline"
	CauseOptions      Cause = "options"
)

// A Refusal says why a region cannot move. A pointer to it is an error.
type Refusal struct {
	Cause  Cause
	Reason string
	// Inst is the instruction to blame, or 0.
	Inst ir.Inst
}

// Error returns the reason.
func (r *Refusal) Error() string { return r.Reason }

// refuse records the first reason. An ir.Value or an ir.Block among args is spelled as in the text.
func (p *planner) refuse(cause Cause, at ir.Inst, format string, args ...any) {
	if p.Refusal != nil {
		return
	}
	for n, arg := range args {
		switch v := arg.(type) {
		case ir.Value:
			args[n] = p.Spell(v)
		case ir.Block:
			args[n] = p.Spell(v.Value())
		}
	}
	p.Refusal = &Refusal{Cause: cause, Reason: fmt.Sprintf(format, args...), Inst: at}
}
