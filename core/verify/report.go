package verify

import (
	"strconv"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/bitset"
)

// A problem is a broken rule and its place. Only those that are reported become diagnostics,
// as finding a line or printing an instruction is slow.
type problem struct {
	message string
	global  *ir.Global
	inst    ir.Inst
	node    ir.MD
	debug   bool // dropping debug info would mend it
	task    int
}

func (r *run) report(problems []problem, severity diag.Severity) diag.List {
	var list diag.List
	for n, p := range problems {
		if n == r.opts.MaxErrors {
			return append(list, &diag.Diagnostic{
				Position: diag.Position{File: r.m.Source.Name}, Severity: severity,
				Message: "there are more problems; only the first " + strconv.Itoa(n) + " are shown",
			})
		}
		d := r.diagnostic(p)
		d.Severity = severity
		list = append(list, d)
	}
	return list
}

func (r *run) diagnostic(p problem) *diag.Diagnostic {
	m, f := r.m, p.global.Function()
	switch {
	case f != nil:
		d := f.ErrorAt(p.inst, p.message)
		if p.inst != 0 && (f.Offset(p.inst) < 0 || d.Excerpt == "" || r.edited) {
			d.Excerpt, d.Caret = "  "+printed(f.Op(p.inst).String, func() string { return text.InstString(f, p.inst) }), 0
		}
		return d
	case p.global != nil:
		return m.Source.At(p.global.Offset(), globalName(p.global)+": "+p.message)
	case p.node.IsNode() && p.node.Index() < r.numNodes:
		d := m.Source.At(m.NodeOffset(p.node), p.message)
		if d.Excerpt == "" {
			d.Excerpt = printed(m.NodeKind(p.node).String, func() string { return text.NodeString(m, p.node) })
		}
		return d
	}
	return m.Source.At(-1, p.message)
}

// printed returns the fullest of some descriptions, the last, that can be made. The writer takes
// valid IR, and may panic on what the verifier has just refused.
func printed(descriptions ...func() string) (s string) {
	const longest = 400
	defer func() { _ = recover() }()
	for _, describe := range descriptions {
		if s = describe(); len(s) > longest {
			s = s[:longest] + "..."
		}
	}
	return s
}

func globalName(g *ir.Global) string {
	if g.Name() == "" {
		return "a numbered global"
	}
	return "@" + g.Name()
}

// findReachableNodes returns the nodes that would be written. Any other may be as broken as it likes.
func (r *run) findReachableNodes() bitset.Set {
	m, reachable := r.m, bitset.New(r.numNodes)
	var stack []ir.MD
	reach := func(nodes ...ir.MD) {
		for _, md := range nodes {
			if md.IsNode() && md.Index() < r.numNodes && reachable.Add(md.Index()) {
				stack = append(stack, md)
			}
		}
	}
	reachAttached := func(list ir.Attachments) {
		for _, a := range m.AttachmentsOf(list) {
			reach(a.Node)
		}
	}
	for _, named := range m.Named {
		reach(named.Nodes...)
	}
	for _, g := range m.Globals() {
		reachAttached(g.Attachments)
	}
	for _, f := range m.Functions() {
		for i := range f.AllInsts() {
			reach(f.Info(i).Loc)
			reachAttached(f.Info(i).Attachments)
			for _, v := range f.Operands(i) {
				reach(v.MD())
			}
		}
	}
	for len(stack) > 0 {
		md := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		reach(m.NodeOperands(md)...)
	}
	return reachable
}
