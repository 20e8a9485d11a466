package merge

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

const moduleFlags = "llvm.module.flags"

// joinNamedMetadata joins the lists of one name, with each node once, and the module flags by their own rules.
func (j *join) joinNamedMetadata() {
	type member struct {
		list int
		node ir.MD
	}
	lists, seen := map[string]int{}, map[member]bool{}
	flags := flagTable{join: j, byKey: map[string]*flag{}}
	for _, in := range j.inputs {
		for _, named := range in.named {
			list, ok := lists[named.Name]
			if !ok {
				list, lists[named.Name] = len(j.out.Named), len(j.out.Named)
				j.out.Named = append(j.out.Named, ir.NamedMetadata{Name: named.Name})
			}
			if named.Name == moduleFlags {
				flags.add(in, named.Nodes)
				continue
			}
			for _, md := range named.Nodes {
				if !seen[member{list, md}] {
					seen[member{list, md}] = true
					j.out.Named[list].Nodes = append(j.out.Named[list].Nodes, md)
				}
			}
		}
	}
	if list, ok := lists[moduleFlags]; ok {
		j.out.Named[list].Nodes = flags.nodes()
	}
}

// A flag is a module flag as the inputs so far have left it.
type flag struct {
	key      string
	behavior ir.Merge
	value    ir.MD
	elements []ir.MD // of a flag that appends, in place of value
	from     *input  // that gave the value
	count    int     // of the inputs that have the flag
}

type flagTable struct {
	*join
	list   []*flag
	byKey  map[string]*flag
	inputs int // that have any flags
}

func (t *flagTable) add(in *input, nodes []ir.MD) {
	t.inputs++
	for _, md := range nodes {
		operands := t.out.NodeOperands(md)
		key := t.out.StringOf(operands[1])
		f := &flag{key: key, behavior: currentBehavior(key, ir.Merge(t.out.NumberOf(operands[0]))), value: operands[2], from: in, count: 1}
		if f.behavior == ir.MergeAppend || f.behavior == ir.MergeAppendUnique {
			f.elements = slices.Clone(t.out.NodeOperands(f.value))
		}
		switch old := t.byKey[key]; {
		case f.behavior == ir.MergeRequire:
			if !slices.ContainsFunc(t.list, func(other *flag) bool { return other.behavior == f.behavior && other.value == f.value }) {
				t.list = append(t.list, f)
			}
		case old == nil:
			t.list, t.byKey[key] = append(t.list, f), f
		default:
			old.count++
			t.merge(old, f)
		}
	}
}

// currentBehavior returns how a flag merges today, where older releases wrote something else.
func currentBehavior(key string, written ir.Merge) ir.Merge {
	switch {
	case key == "PIC Level" && (written == ir.MergeError || written == ir.MergeMax),
		written == ir.MergeError && (key == "branch-target-enforcement" || strings.HasPrefix(key, "sign-return-address")):
		return ir.MergeMin
	case key == "PIE Level" && written == ir.MergeError:
		return ir.MergeMax
	}
	return written
}

func (t *flagTable) merge(old, later *flag) {
	either := func(behavior ir.Merge) bool { return old.behavior == behavior || later.behavior == behavior }
	differ := func(severity diag.Severity) {
		if later.value != old.value {
			t.conflict(severity, later.from, -1, "module flag %q is %s here, and %s in %s",
				old.key, text.NodeString(t.out, later.value), text.NodeString(t.out, old.value), old.from.name())
		}
	}
	takeIf := func(better bool) {
		if better {
			old.value, old.from = later.value, later.from
		}
	}
	switch {
	case old.behavior == ir.MergeOverride:
		if later.behavior == ir.MergeOverride {
			differ(diag.Error)
		}
		return
	case later.behavior == ir.MergeOverride:
		old.behavior, old.value, old.from = later.behavior, later.value, later.from
		return
	case old.behavior != later.behavior && (!either(ir.MergeWarning) || !either(ir.MergeMax) && !either(ir.MergeMin)):
		t.conflict(diag.Error, later.from, -1, "module flag %q merges in one way here, and in another in %s", old.key, old.from.name())
		return
	case either(ir.MergeWarning):
		differ(diag.Warning)
	}
	switch {
	case either(ir.MergeMax):
		old.behavior = ir.MergeMax
		takeIf(t.out.NumberOf(later.value) > t.out.NumberOf(old.value))
	case either(ir.MergeMin):
		old.behavior = ir.MergeMin
		takeIf(t.out.NumberOf(later.value) < t.out.NumberOf(old.value))
	case old.behavior == ir.MergeError:
		differ(diag.Error)
	default:
		old.elements = append(old.elements, later.elements...)
	}
}

// nodes returns the entries of the result's llvm.module.flags.
func (t *flagTable) nodes() (nodes []ir.MD) {
	out := t.out
	for _, f := range t.list {
		switch f.behavior {
		case ir.MergeAppendUnique:
			seen := map[ir.MD]bool{}
			f.elements = slices.DeleteFunc(f.elements, func(md ir.MD) (repeated bool) {
				repeated, seen[md] = seen[md], true
				return repeated
			})
			fallthrough
		case ir.MergeAppend:
			f.value = out.Node(ir.Tuple, f.elements...)
		case ir.MergeMin:
			if f.count < t.inputs { // a module without the flag lacks the feature
				f.value = ir.ConstMD(out.Zero(out.ConstType(f.value.Const())))
			}
		}
		nodes = append(nodes, out.Node(ir.Tuple, ir.ConstMD(out.Int(ir.I32, int64(f.behavior))), out.String(f.key), f.value))
	}
	for _, f := range t.list {
		if pair := out.NodeOperands(f.value); f.behavior == ir.MergeRequire {
			if required := t.byKey[out.StringOf(pair[0])]; required != nil && required.value != pair[1] {
				t.conflict(diag.Error, f.from, -1, "module flag %q must be %s, but is %s in %s",
					required.key, text.NodeString(out, pair[1]), text.NodeString(out, required.value), required.from.name())
			}
		}
	}
	return nodes
}
