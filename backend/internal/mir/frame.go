package mir

import "github.com/litrun/litrun/backend/internal/ir"

// Frame describes a function's stack.
type Frame struct {
	// Objects have the frame indices 0, 1, ...; Fixed, whose offsets the caller decides, have -1, -2, ...
	Objects, Fixed []*StackObject

	FrameFacts
}

// FrameFacts is MIR's frameInfo.
type FrameFacts struct {
	FrameAddressTaken, ReturnAddressTaken bool
	AdjustsStack, HasCalls, HasTailCall   bool
	CalleeSavedInfoValid                  bool
	StackSize, LocalFrameSize             int64
	MaxAlignment                          int
	// MaxCallFrameSize is UnknownCallFrameSize until it is computed.
	MaxCallFrameSize uint32
}

// UnknownCallFrameSize is the initial Frame.MaxCallFrameSize.
const UnknownCallFrameSize = 1<<32 - 1

// StackKind tells why a stack object exists.
type StackKind uint8

// The kinds of stack object.
const (
	StackDefault StackKind = iota
	StackSpill
	StackVariable
)

// StackObject is one piece of a frame.
type StackObject struct {
	Name               string
	Alloca             ir.Value
	Kind               StackKind
	Offset, Size       int64
	Align              int
	Immutable, Aliased bool
	// Dead marks an object that has been optimised away; it keeps its index.
	Dead bool
}

// Object gives the object with a frame index.
func (f *Frame) Object(index int) *StackObject {
	if index < 0 {
		return f.Fixed[-index-1]
	}
	return f.Objects[index]
}

// Add appends an object and gives its frame index.
func (f *Frame) Add(o *StackObject) int {
	f.Objects, f.MaxAlignment = append(f.Objects, o), max(f.MaxAlignment, o.Align)
	return len(f.Objects) - 1
}

// AddFixed appends an object at a fixed offset and gives its frame index.
func (f *Frame) AddFixed(o *StackObject) int {
	f.Fixed = append(f.Fixed, o)
	return -len(f.Fixed)
}
