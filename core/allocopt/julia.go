package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// Julia's address spaces.
const (
	spaceTracked      = 10 // an object
	spaceDerived      = 11 // a pointer into an object
	spaceCalleeRooted = 12 // an object that the callee keeps alive
	spaceLoaded       = 13 // an array's data
)

const (
	barrierName = "julia.write_barrier"
	rootsBundle = "jl_roots"
)

// The operands of a call of julia.gc_alloc_obj.
const (
	newObjectTask = 1 + iota
	newObjectSize
	newObjectTag
)

// A boxType is a type of plain value that a function of the runtime boxes.
type boxType struct {
	name    string
	payload ir.Type
	// tag is what julia.typeof returns for the box, or 0 if that is an address.
	tag int64
}

var boxTypes = map[string]*boxType{
	"char":  {"Char", ir.I32, 13 << 4},
	"int16": {"Int16", ir.I16, 14 << 4}, "int32": {"Int32", ir.I32, 15 << 4}, "int64": {"Int64", ir.I64, 16 << 4},
	"uint16": {"UInt16", ir.I16, 18 << 4}, "uint32": {"UInt32", ir.I32, 19 << 4}, "uint64": {"UInt64", ir.I64, 20 << 4},
	"float32": {"Float32", ir.Float, 0}, "float64": {"Float64", ir.Double, 0},
}

// runtimeName returns the name of a function of Julia's runtime without its "jl_" or "ijl_".
func runtimeName(symbol string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(symbol, "i"), "jl_")
}

func boxTypeOf(symbol string) *boxType {
	if name, ok := runtimeName(symbol); ok && strings.HasPrefix(name, "box_") {
		return boxTypes[name[len("box_"):]]
	}
	return nil
}

// juliaRuntime describes Julia's garbage-collected objects, before the collector's intrinsics are lowered.
type juliaRuntime struct {
	calleeTable
	reference ir.Type // a pointer that the collector tracks
	budget    stackBudget
	// takesAddresses says that the module declares julia.pointer_from_objref.
	takesAddresses bool
}

func (r *juliaRuntime) objectPointer() ir.Type { return r.reference }

func newJuliaRuntime(m *ir.Module, jobs int) *juliaRuntime {
	r := &juliaRuntime{reference: m.PointerType(spaceTracked), calleeTable: calleeTable{callees: make([]callee, 0, 8)}}
	r.budget = stackBudget{object: 64 << 10, frame: 256 << 10, recursiveFrame: 256}
	for _, f := range m.Functions() {
		c := callee{value: f.Value()}
		switch f.Name() {
		case "julia.gc_alloc_obj":
			c.role = roleNewObject
		case "julia.typeof":
			c.role = roleTypeof
		case "julia.pointer_from_objref":
			c.role, r.takesAddresses = roleAddress, true
		case "julia.gc_loaded":
			c.role = roleElements
		case barrierName:
			c.role = roleBarrier
		default:
			// Once the collector's intrinsics are lowered, a box is an untracked pointer.
			if c.box = boxTypeOf(f.Name()); c.box != nil && f.ResultType() == r.reference {
				c.role = roleBox
			} else if f.IntrinsicID() == ir.IntrJuliaGcPreserveBegin {
				c.role = rolePreserveBegin
			} else if f.IntrinsicID() == ir.IntrJuliaGcPreserveEnd {
				c.role = rolePreserveEnd
			} else {
				continue
			}
		}
		r.callees = append(r.callees, c)
	}
	if r.sortCallees(); r.allocates() {
		r.budget.calls = analysis.NewCallGraph(m, analysis.CallGraphOptions{Jobs: jobs, IsLeaf: isJuliaLeaf})
	}
	return r
}

func (r *juliaRuntime) malformed(f *ir.Function, call ir.Inst, c *callee) string {
	m, args, result := f.Module, f.Args(call), f.Info(call).Type
	is := func(n int, t ir.Type) bool { return f.TypeOf(args[n]) == t }
	ok, want := true, ""
	switch c.role {
	case roleNewObject:
		ok = len(args) == 3 && m.IsPointer(f.TypeOf(args[0])) && m.IsInt(f.TypeOf(args[1])) && is(2, r.reference) && result == r.reference
		want = "it takes a task, an integer size and a type in address space 10, and returns a pointer in address space 10"
	case roleBox:
		ok, want = len(args) == 1 && is(0, c.box.payload) && result == r.reference, "it takes one "+c.box.payload.Keyword()
	case roleTypeof:
		ok, want = len(args) == 1 && is(0, r.reference) && result == r.reference, "it takes and returns one pointer in address space 10"
	case roleAddress:
		ok, want = len(args) == 1 && m.IsPointer(f.TypeOf(args[0])) && m.IsPointer(result), "it takes and returns one pointer"
	case roleElements:
		ok = len(args) == 2 && is(0, r.reference) && m.IsPointer(f.TypeOf(args[1])) && m.IsPointer(result)
		want = "it takes an object in address space 10 and a pointer, and returns a pointer"
	case roleBarrier:
		ok, want = len(args) > 0 && is(0, r.reference) && result == ir.Void, "it takes a parent in address space 10, then its children, and returns nothing"
	case rolePreserveBegin:
		ok, want = result == ir.Token && len(m.Params(f.Info(call).Elem)) == 0, "it is variadic and returns a token"
	case rolePreserveEnd:
		ok, want = len(args) == 1 && is(0, ir.Token) && result == ir.Void, "it takes one token and returns nothing"
	}
	switch {
	case !ok:
		return want
	case f.Op(call) != ir.OpCall && c.role != roleBox:
		return "it cannot be invoked"
	}
	return ""
}

func (r *juliaRuntime) newSite(f *ir.Function, call ir.Inst, c *callee) site {
	s := site{call: call, callee: c, align: claimedAlign(f, call)}
	if c.role == roleBox {
		s.size = int64(f.Module.Layout().StoreSize(c.box.payload))
		return s
	}
	s.size = analysis.ConstantSize(f.Module, f.Operand(call, newObjectSize))
	s.zeroed = callAttr(f, call, ir.AttrAllocKind).Int&ir.AllocKindZeroed != 0
	return s
}

// hasTag reports whether tagOf knows the type of a site's objects.
func (s *site) hasTag() bool { return s.callee.role == roleNewObject || s.callee.box.tag != 0 }

// tagOf returns what julia.typeof returns for the objects of a site.
func tagOf(f *ir.Function, s *site) ir.Value {
	if s.callee.role == roleNewObject {
		return f.Operand(s.call, newObjectTag)
	}
	m := f.Module
	tag := m.ConstExpr(ir.Expr{Op: ir.OpIntToPtr, Type: ir.Ptr, Operands: []ir.Value{m.Int(ir.I64, s.callee.box.tag)}})
	return m.ConstExpr(ir.Expr{Op: ir.OpAddrSpaceCast, Type: m.PointerType(spaceTracked), Operands: []ir.Value{tag}})
}

func isRootsOperand(f *ir.Function, use ir.Use) bool {
	for bundle := range f.BundlesOf(use.User) {
		if use.Operand >= bundle.First && use.Operand < bundle.First+len(bundle.Operands) {
			return bundle.Tag == rootsBundle
		}
	}
	return false
}

func (r *juliaRuntime) classify(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
	harmless, escape := analysis.CallUse{Kind: analysis.UseArgument}, analysis.CallUse{Kind: analysis.UseEscape}
	if isRootsOperand(f, use) {
		return harmless, true
	}
	if use.Operand == 0 || use.Operand > len(f.Args(use.User)) {
		return escape, true
	}
	switch r.roleOf(f, use.User) {
	case roleTypeof, roleAddress, rolePreserveBegin:
		return harmless, true
	case roleBarrier, roleElements:
		if use.Operand == 1 {
			return harmless, true
		}
		return escape, true
	}
	id := f.CalledIntrinsic(use.User)
	if id.IsMemIntrinsic() || id.IsLifetimeMarker() {
		return escape, false
	}
	// Julia passes plain structs by a derived pointer, which may as well point to the stack.
	// Any other callee may read the type tag, or hand the object to the collector.
	inResult, elsewhere := f.ArgCaptures(use.User, use.Operand-1)
	derived := f.Module.AddrSpace(f.TypeOf(f.Operand(use.User, use.Operand))) == spaceDerived
	if !derived || id != ir.NotIntrinsic || inResult|elsewhere != 0 || argHas(f, use, ir.AttrReturned) {
		return escape, true
	}
	harmless.Access = ir.Reads
	if !argHas(f, use, ir.AttrReadOnly) {
		harmless.Access |= ir.Writes
	}
	return harmless, true
}

func (r *juliaRuntime) argumentKind(f *ir.Function, use ir.Use) (eventKind, obstacle) {
	if isRootsOperand(f, use) {
		return evRoots, noObstacle
	}
	switch r.roleOf(f, use.User) {
	case roleTypeof:
		return evTypeof, noObstacle
	case roleAddress:
		return evAddress, noObstacle
	case roleElements:
		return evElements, noObstacle
	case roleBarrier:
		return evBarrier, noObstacle
	case rolePreserveBegin:
		return evPreserve, noObstacle
	}
	return evArgument, noObstacle
}

// isSafepoint reports whether an instruction is a call during which the collector may run.
func (r *juliaRuntime) isSafepoint(f *ir.Function, i ir.Inst) bool {
	if !f.Op(i).IsCall() {
		return false
	}
	callee := f.CalledFunction(i)
	if callee == nil {
		return f.Module.ConstKind(f.Callee(i)) != ir.ConstAsm
	}
	switch name := callee.Name(); name {
	case "julia.gc_alloc_obj", "julia.call", "julia.call2", "julia.call3", "julia.safepoint":
		return true
	case "memcmp", "jl_egal__unboxed", "ijl_lock_value", "ijl_unlock_value", "ijl_lock_field", "ijl_unlock_field":
		return false
	default:
		return !strings.HasPrefix(name, "julia.") && !callee.IsIntrinsic()
	}
}

// isManaged reports whether a type is a pointer that the collector knows of.
func isManaged(m *ir.Module, t ir.Type) bool {
	return m.IsPointer(t) && m.AddrSpace(t) >= spaceTracked && m.AddrSpace(t) <= spaceLoaded
}

// holdsManaged reports whether a value of a type has a pointer in it that the collector knows of.
func holdsManaged(m *ir.Module, t ir.Type) bool {
	if m.IsAggregate(t) {
		return slices.ContainsFunc(m.Contained(t), func(t ir.Type) bool { return holdsManaged(m, t) })
	}
	return isManaged(m, m.Scalar(t))
}

// isReference reports whether a type is a pointer to a whole object.
func isReference(m *ir.Module, t ir.Type) bool {
	return m.IsPointer(t) && m.AddrSpace(t) == spaceTracked
}

// isJuliaLeaf reports whether a declared function is known to run no Julia code that could call its caller again.
func isJuliaLeaf(f *ir.Function) bool {
	name := SourceName(f.Name())
	// Raising an error runs a constructor at most.
	raises := f.HasAttr(ir.AttrNoReturn) && (strings.Contains(name, "throw") || strings.Contains(name, "error"))
	return raises || f.IsIntrinsic() || !strings.HasPrefix(name, "julia.call") && kindOfSymbol(f.Name()) != UnknownCall
}
