package interp

import (
	"math/big"
	"math/bits"

	"github.com/litrun/litrun/backend/internal/apint"
)

// bitString assembles a number from pieces, without the allocation per piece that shifts would cost.
type bitString struct {
	width int
	low   uint64
	words []big.Word
}

func newBitString(width int) bitString { return bitString{width: width} }

func (s *bitString) put(at int, x apint.Int) {
	switch {
	case s.width <= 64:
		s.low |= x.Uint64() << at
	case x.Bits() <= bits.UintSize:
		s.putWord(at, big.Word(x.Uint64()))
	case !x.IsZero():
		for i, word := range x.Big().Bits() {
			s.putWord(at+i*bits.UintSize, word)
		}
	}
}

func (s *bitString) putWord(at int, word big.Word) {
	if word == 0 {
		return
	}
	if s.words == nil {
		s.words = make([]big.Word, s.width/bits.UintSize+2)
	}
	i, shift := at/bits.UintSize, at%bits.UintSize
	s.words[i] |= word << shift
	s.words[i+1] |= word >> (bits.UintSize - shift)
}

func (s *bitString) done() apint.Int {
	if s.words == nil {
		return apint.Unsigned(s.width, s.low)
	}
	return apint.FromBig(s.width, new(big.Int).SetBits(s.words))
}
