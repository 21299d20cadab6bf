// Package addrspace names AMDGPU's address spaces.
package addrspace

// The address spaces, by their numbers in the IR.
const (
	Flat = iota
	Global
	Region
	Local
	Constant
	Private
	Constant32
	BufferFat
	BufferResource
	BufferStrided
)

// IsConstant reports whether nothing writes the space while a kernel runs.
func IsConstant(space int) bool { return space == Constant || space == Constant32 }

// IsFlatGlobal reports whether a 64-bit pointer into the space is also a flat pointer to global memory.
// Spaces without a name count as global.
func IsFlatGlobal(space int) bool {
	return space == Flat || space == Global || space == Constant || space > BufferStrided
}

// Overlap reports whether a write through one address space can be seen through the other.
func Overlap(a, b int) bool {
	global := func(space int) bool {
		return space != Region && space != Local && space != Private
	}
	switch {
	case a > BufferStrided || b > BufferStrided:
		return true
	case a == Flat || b == Flat:
		return a != Region && b != Region
	}
	return a == b || global(a) && global(b)
}
