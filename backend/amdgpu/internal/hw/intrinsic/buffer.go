package intrinsic

import (
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// BufferOperation is what an intrinsic does to a buffer.
type BufferOperation uint8

// The operations on a buffer. Those from BufferSwap on are atomic.
const (
	BufferLoad BufferOperation = iota
	BufferLoadToLDS
	BufferStore
	BufferSwap
	BufferCompareSwap
	BufferAdd
	BufferSub
	BufferSMin
	BufferSMax
	BufferUMin
	BufferUMax
	BufferAnd
	BufferOr
	BufferXor
	BufferInc
	BufferDec
	BufferCondSub
	BufferFAdd
	BufferFMin
	BufferFMax
)

// IsAtomic reports whether the operation reads, changes and writes in one step.
func (o BufferOperation) IsAtomic() bool { return o >= BufferSwap }

// Buffer describes a raw or structured buffer intrinsic.
type Buffer struct {
	Operation BufferOperation
	// Indexed is set for a structured access, which has an index beside its offset.
	Indexed bool
	// Formatted data is converted: by the format of an operand if Typed, and otherwise by the resource's.
	Formatted, Typed bool
}

// bufferFamilies are by the end of the name. Each comes raw and structured, with a vector or a pointer as its resource.
var bufferFamilies = map[string]Buffer{
	"buffer.load":                {Operation: BufferLoad},
	"atomic.buffer.load":         {Operation: BufferLoad},
	"buffer.load.format":         {Operation: BufferLoad, Formatted: true},
	"tbuffer.load":               {Operation: BufferLoad, Formatted: true, Typed: true},
	"buffer.load.lds":            {Operation: BufferLoadToLDS},
	"buffer.store":               {Operation: BufferStore},
	"buffer.store.format":        {Operation: BufferStore, Formatted: true},
	"tbuffer.store":              {Operation: BufferStore, Formatted: true, Typed: true},
	"buffer.atomic.swap":         {Operation: BufferSwap},
	"buffer.atomic.cmpswap":      {Operation: BufferCompareSwap},
	"buffer.atomic.add":          {Operation: BufferAdd},
	"buffer.atomic.sub":          {Operation: BufferSub},
	"buffer.atomic.smin":         {Operation: BufferSMin},
	"buffer.atomic.smax":         {Operation: BufferSMax},
	"buffer.atomic.umin":         {Operation: BufferUMin},
	"buffer.atomic.umax":         {Operation: BufferUMax},
	"buffer.atomic.and":          {Operation: BufferAnd},
	"buffer.atomic.or":           {Operation: BufferOr},
	"buffer.atomic.xor":          {Operation: BufferXor},
	"buffer.atomic.inc":          {Operation: BufferInc},
	"buffer.atomic.dec":          {Operation: BufferDec},
	"buffer.atomic.cond.sub.u32": {Operation: BufferCondSub},
	"buffer.atomic.fadd":         {Operation: BufferFAdd},
	"buffer.atomic.fmin":         {Operation: BufferFMin},
	"buffer.atomic.fmax":         {Operation: BufferFMax},
}

var buffers = sync.OnceValue(func() map[target.Intrinsic]*Buffer {
	byID := map[target.Intrinsic]*Buffer{}
	structured := map[string]bool{"raw": false, "raw.ptr": false, "struct": true, "struct.ptr": true}
	for addressing, indexed := range structured {
		for family, b := range bufferFamilies {
			b.Indexed = indexed
			if id, ok := exact("llvm.amdgcn." + addressing + "." + family); ok {
				byID[id] = &b
			}
		}
	}
	return byID
})

// BufferOf describes an intrinsic that accesses a buffer from vector registers, and is nil for any other.
func BufferOf(id target.Intrinsic) *Buffer { return buffers()[id] }
