package isa

import (
	"iter"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Listed yields the target's instructions, but for those on images.
func Listed() iter.Seq[op.Code] {
	return func(yield func(op.Code) bool) {
		for code := op.FirstTarget; code < firstImage && yield(code); code++ {
		}
	}
}
