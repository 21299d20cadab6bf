package byinput

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// The ways to choose a mapping. None has an effect.

type chooser = func(*selector, *mir.Instr) mapping

// The mappings of one operand.
const (
	asItIs mapping = "-"
	inSGPR mapping = "s"
)

// fixed maps the operands in order, whatever banks they have.
func fixed(operands ...mapping) chooser {
	var m mapping
	for _, o := range operands {
		m += o
	}
	return func(*selector, *mir.Instr) mapping { return m }
}

func pick(condition bool, yes, no mapping) mapping {
	if condition {
		return yes
	}
	return no
}

// first maps the first operand to a bank and leaves the others as they are. Unlike a conversion it does not allocate.
func first(letter byte) mapping {
	switch letter {
	case 's':
		return "s-"
	case 'a':
		return "a-"
	case 'c':
		return "c-"
	}
	return "v-"
}

// all maps every operand to a bank.
func all(letter byte) mapping { return first(letter)[:1] }

// vector puts everything in the vector bank, and booleans in lane masks.
func vector(_ *selector, mi *mir.Instr) mapping {
	var m []byte
	for i := range mi.Len() {
		if mi.Type(i) == mir.S1 {
			m = append(append(m, strings.Repeat("v", i-len(m))...), 'c')
		}
	}
	return mapping(m) + "v"
}

// either uses the scalar ALU when all inputs are scalar.
func either(s *selector, mi *mir.Instr) mapping {
	if s.AllScalar(mi) {
		return "s"
	}
	return vector(s, mi)
}

var letters = [...]byte{
	regbank.AsItIs: '-', regbank.InSGPR: 's', regbank.InVGPR: 'v', regbank.InAGPR: 'a', regbank.InLaneMask: 'c',
	regbank.FromFirstLane: 'r', regbank.ByWaterfall: 'w',
}

// described follows the instruction's signature.
func described(s *selector, mi *mir.Instr) mapping {
	if s.signature.OnScalarALU(mi) && s.AllScalar(mi) {
		return "s"
	}
	const usual = 32
	m := make([]byte, 0, usual)
	for _, place := range s.signature.AppendPlaces(make([]regbank.Place, 0, usual), mi) {
		m = append(m, letters[place])
	}
	for len(m) > 1 && m[len(m)-1] == m[len(m)-2] {
		m = m[:len(m)-1] // the last letter goes on anyway, and one alone takes no allocation
	}
	return mapping(m)
}

// union is for instructions that only move bits: scalar or accumulator if all their registers are, and else vector.
func union(s *selector, mi *mir.Instr) mapping {
	var letter byte
	for i := range mi.Len() {
		if next := s.letter(mi.Reg(i), letter); letter == 0 {
			letter = next
		} else if next != letter {
			return "v"
		}
	}
	return pick(letter == 0, "s", all(letter))
}

func likeSource(s *selector, mi *mir.Instr) mapping { return all(s.letter(mi.Reg(1), 'v')) }

func copied(s *selector, mi *mir.Instr) mapping {
	dst, src := mi.Reg(0), mi.Reg(1)
	from := s.letter(src, 'v')
	to := s.letter(dst, from)
	// A physical register has no type, so a boolean on the other side tells that it holds a lane mask.
	if src.IsPhysical() && mi.Type(0) == mir.S1 && regbank.Of(s.F, dst) == nil ||
		dst.IsPhysical() && mi.Type(1) == mir.S1 {
		to = 'c'
	}
	switch {
	case mi.Op == op.G_FREEZE:
		return all(to)
	case to == 's' && (from == 'v' || from == 'a' || from == 'c' && s.F.Bits(dst) == 1):
		return ""
	}
	return first(to)
}

func sequence(s *selector, mi *mir.Instr) mapping { return pick(s.AllScalar(mi), "s-", "v-") }

// phi takes an input that has no bank yet, from a back edge, as a vector one.
func phi(s *selector, mi *mir.Instr) mapping {
	result := s.letter(mi.Reg(0), 0)
	if mi.Op == op.PHI {
		return pick(result == 0, first(s.letter(mi.Reg(1), 'v')), "-")
	}
	for i := 1; i < mi.Len(); i += 2 {
		switch next := s.letter(mi.Reg(i), 'v'); {
		case next == 'v':
			return "v-"
		case result == 0, next == 'c':
			result = next
		case result != next && result != 'c':
			result = 'v'
		}
	}
	return pick(result == 0, "v-", first(result))
}

// inHalves splits a 64-bit operation for the vector bank. A scalar input stays where it is; see selector.halvesOf.
func (s *selector) inHalves(mi *mir.Instr) mapping {
	return "h" + pick(s.Scalar(mi.Reg(1)), "-", "h") + pick(s.Scalar(mi.Reg(2)), "-", "h")
}

func bitwise(s *selector, mi *mir.Instr) mapping {
	switch bits := mi.Type(0).Bits(); {
	case bits == 64:
		return pick(s.AllScalar(mi), "s", s.inHalves(mi))
	case bits != 1:
		return either(s, mi)
	}
	dst := s.letter(mi.Reg(0), 0)
	x := s.letter(mi.Reg(1), 0)
	y := s.letter(mi.Reg(2), 0)
	switch {
	case dst == 'c':
		return "c"
	case dst != 0:
		return mapping([]byte{dst, s.letter(mi.Reg(1), 's'), s.letter(mi.Reg(2), 's')})
	case x == 'v' || y == 'v':
		return "v-"
	case x == 's' && y == 's':
		return "s"
	}
	return "c"
}

func multiply(s *selector, mi *mir.Instr) mapping {
	if mi.Type(0) == mir.S64 && !s.AllScalar(mi) {
		return s.inHalves(mi)
	}
	return either(s, mi)
}

// multiplyAdd keeps a uniform product scalar when only the addend is not, unless the vector form is full rate.
func multiplyAdd(s *selector, mi *mir.Instr) mapping {
	if s.Scalar(mi.Reg(2)) && s.Scalar(mi.Reg(3)) && !s.AllScalar(mi) && !s.M.Has(subtarget.FullRate64Ops) {
		return "vcssv"
	}
	return either(s, mi)
}

func extend(s *selector, mi *mir.Instr) mapping {
	if mi.Op == op.G_SEXT_INREG {
		return pick(s.Scalar(mi.Reg(1)), "s", "v-")
	}
	return pick(s.Scalar(mi.Reg(1)), "s-", "v-")
}

func compare(s *selector, mi *mir.Instr) mapping {
	bits := s.F.Bits(mi.Reg(2))
	exists := bits == 32 || bits == 64 && mi.Operand(1).Predicate().IsEquality() && s.M.Has(subtarget.ScalarCompareEq64)
	if mi.Op == op.G_FCMP {
		exists = s.M.Has(subtarget.SALUFloat) && bits <= 32
	}
	return pick(exists && s.AllScalar(mi), "s", "cv")
}

func selection(s *selector, mi *mir.Instr) mapping {
	return pick(s.AllScalar(mi), "s", pick(mi.Type(0).Bits() == 64, "hch", "vcv"))
}

func branch(s *selector, mi *mir.Instr) mapping { return pick(s.AllScalar(mi), "s", "c") }

// needsVectorAddress reports whether a vector memory instruction cannot take a scalar base, as the buffer forms do.
func (s *selector) needsVectorAddress(r mir.Reg) bool {
	return s.M.Has(subtarget.FlatForGlobal) || !addrspace.IsFlatGlobal(s.F.Type(r).AddrSpace())
}

func (s *selector) mayLoadScalar(mi *mir.Instr) bool {
	m := mi.Mem[0]
	aligned := m.Align() >= 4 ||
		s.M.Has(subtarget.ScalarSubwordLoads) && m.Type.Bytes() <= 2 && m.Align() >= m.Type.Bytes()
	return aligned && regbank.Unchanging(m) && regbank.UniformAddress(m)
}

func load(s *selector, mi *mir.Instr) mapping {
	switch space := mi.Type(1).AddrSpace(); {
	case !s.Scalar(mi.Reg(1)) || !addrspace.IsFlatGlobal(space) && space != addrspace.Constant32:
		return "v"
	case s.mayLoadScalar(mi):
		return "s"
	}
	return pick(s.M.Has(subtarget.FlatForGlobal), "v", "vs")
}

// addressed is for a store or an atomic, whose address is the second operand.
func addressed(s *selector, mi *mir.Instr) mapping {
	return pick(s.needsVectorAddress(mi.Reg(1)), "v", "v-v")
}

func extractElement(s *selector, mi *mir.Instr) mapping { return pick(s.AllScalar(mi), "s-", "v-") }

func insertElement(s *selector, mi *mir.Instr) mapping {
	if s.AllScalar(mi) {
		return "s"
	}
	return pick(mi.Type(2).Bits() == 64 && !s.Scalar(mi.Reg(2)), "vvh-", "vv-")
}

func scalarBufferLoad(s *selector, mi *mir.Instr) mapping { return pick(s.AllScalar(mi), "s-", "v-") }
