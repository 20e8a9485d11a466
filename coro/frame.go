package coro

import "github.com/tenon/tenon/core/diag"

// An ABI is a way to lower a coroutine, chosen by its llvm.coro.id* intrinsic.
type ABI string

// The ABIs.
const (
	Switch     ABI = "switch"
	Retcon     ABI = "retcon"
	RetconOnce ABI = "retcon.once"
	Async      ABI = "async"
)

// A Frame says what a coroutine keeps while it is suspended, where, and why.
type Frame struct {
	// Function is the coroutine's name in the IR.
	Function string `json:"function"`
	ABI      ABI    `json:"abi"`
	// Size is the value of llvm.coro.size.
	Size  uint64 `json:"size"`
	Align uint64 `json:"align"`
	// Suspends are in the order of the function's text.
	Suspends []Suspend `json:"suspends"`
	// Fields are in the order of their offsets. Those that are never live together may overlap.
	Fields []Field `json:"fields"`
	// Padding is the bytes that no field covers, and Shared the bytes that several do.
	Padding uint64 `json:"padding"`
	Shared  uint64 `json:"shared"`
	// Widest is the suspend with the most live bytes, or -1 if there is none.
	Widest int `json:"widest"`
	// Advice holds the one or two changes to the source that would save most, best first.
	Advice []Advice `json:"advice"`
	// Unoptimized says that the IR has not been through an optimiser, which would shrink the frame.
	Unoptimized bool `json:"unoptimized"`
	// Location is in the source program, and is empty without debug info. Here and below, Line
	// is in the IR's text, and is 0 for bitcode.
	Location diag.Position `json:"location"`
	Line     int           `json:"line"`
}

// Advice is a change to one variable that makes the frame smaller.
type Advice struct {
	// Field is an index of the frame's Fields.
	Field int        `json:"field"`
	Kind  AdviceKind `json:"kind"`
	Text  string     `json:"text"`
	// Saves is the bytes that the frame loses by this change alone.
	Saves uint64 `json:"saves"`
}

// An AdviceKind says what to do with a variable.
type AdviceKind string

// The kinds of advice.
const (
	EndScope      AdviceKind = "scope"           // end its scope before a suspend
	DeclareLater  AdviceKind = "declare-later"   // move it, with its constant initialiser, past a suspend
	PassByPointer AdviceKind = "pass-by-pointer" // do not copy the argument into the frame
)

// A Suspend is a point where a coroutine may stop.
type Suspend struct {
	Index int  `json:"index"`
	Final bool `json:"final"`
	// LiveBytes is the total size of the fields that are live across it.
	LiveBytes uint64        `json:"liveBytes"`
	Location  diag.Position `json:"location"`
	Line      int           `json:"line"`
}

// A FieldKind says what a field of a frame holds.
type FieldKind string

// The kinds of field.
const (
	HeaderField   FieldKind = "header"   // the address of the resume or the destroy function
	PromiseField  FieldKind = "promise"  //
	IndexField    FieldKind = "index"    // which suspend the coroutine stands at
	AllocaField   FieldKind = "alloca"   // a local object
	ByValField    FieldKind = "byval"    // the copy of an argument that is passed in memory
	ArgumentField FieldKind = "argument" // the value of an argument
	SpillField    FieldKind = "spill"    // the result of an instruction
)

// A Field is a run of bytes in a frame.
type Field struct {
	// Name is the variable's in the source program where debug info gives it, and otherwise the value's in the IR.
	Name string    `json:"name"`
	Kind FieldKind `json:"kind"`
	// Type is the source program's where debug info gives it, and otherwise the IR's.
	Type   string `json:"type"`
	Offset uint64 `json:"offset"`
	Size   uint64 `json:"size"`
	Align  uint64 `json:"align"`
	// Realigned says that the object needs more alignment than the frame has, so that it is
	// placed within the field at run time.
	Realigned bool `json:"realigned"`
	// Shared says that another field has some of the same bytes.
	Shared bool `json:"shared"`
	// LiveAcross holds the indexes of the suspends at which the bytes matter, in order.
	LiveAcross []int         `json:"liveAcross"`
	Reason     string        `json:"reason"`
	Location   diag.Position `json:"location"`
	Line       int           `json:"line"`
	// UseLines are the lines of the IR that use the field.
	UseLines []int `json:"useLines"`
}
