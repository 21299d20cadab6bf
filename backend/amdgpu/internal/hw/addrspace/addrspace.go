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
