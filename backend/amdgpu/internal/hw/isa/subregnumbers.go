package isa

import "github.com/litrun/litrun/backend/internal/mir/target"

// The indexing pseudo instructions name a part of a register by a plain immediate: its place in llc's list of parts,
// which is ordered by first word and then by width.

func eachNumberedPart(visit func(number int64, sub target.SubReg) bool) {
	number := int64(3) // after "none" and the two halves
	for first := range 32 {
		for _, words := range [...]int{1, 2, 3, 4, 5, 6, 8, 16} {
			if first+words > 32 {
				break
			}
			if !visit(number, Sub(first, words)) {
				return
			}
			number++
			if words == 1 && first > 0 {
				number += 2 // the word's own halves
			}
		}
	}
}

// SubRegNumber gives the immediate for a part, or zero if it has none.
func SubRegNumber(sub target.SubReg) (found int64) {
	eachNumberedPart(func(number int64, s target.SubReg) bool {
		if s == sub {
			found = number
		}
		return found == 0
	})
	return found
}

// NumberedSubReg gives the part that an immediate names, or zero.
func NumberedSubReg(number int64) (found target.SubReg) {
	eachNumberedPart(func(n int64, s target.SubReg) bool {
		if n == number {
			found = s
		}
		return n < number
	})
	return found
}
