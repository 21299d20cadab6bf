package legalize

import (
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// search traces a run of bits up through artifacts, to the earliest register that holds exactly those bits.
type search struct {
	*Helper
	// best is the last register on the way that held exactly the bits.
	best mir.Reg
}

// origin finds an earlier register with the value and type of r, or gives zero.
func (h *Helper) origin(r mir.Reg) mir.Reg {
	s, t := search{Helper: h}, h.F.Type(r)
	if found := s.find(r, 0, t.Bits()); found != r && h.F.Type(found) == t {
		return found
	}
	return 0
}

// enter continues the search in r, which itself is an answer if it is exactly the bits.
func (s *search) enter(r mir.Reg, start, size int) mir.Reg {
	if start == 0 && size == s.F.Type(r).Bits() {
		s.best = r
	}
	return s.find(r, start, size)
}

func (s *search) find(r mir.Reg, start, size int) mir.Reg {
	r = s.F.Source(r)
	mi := s.F.Def(r)
	if mi == nil {
		return s.best
	}
	switch mi.Op {
	case op.G_UNMERGE_VALUES:
		each := mi.Type(0).Bits()
		if found := s.find(lastInput(mi), start+each*s.F.ResultIndex(r), size); found != 0 {
			return found
		}
		if start == 0 && size == each {
			return r
		}
	case op.G_CONCAT_VECTORS:
		if each := mi.Type(1).Bits(); start%each+size <= each {
			return s.enter(mi.Reg(1+start/each), start%each, size)
		}
	case op.G_BUILD_VECTOR:
		return s.inBuildVector(mi, start, size)
	case op.G_INSERT:
		switch from, to := int(mi.Imm(3)), int(mi.Imm(3))+mi.Type(2).Bits(); {
		case start+size <= from || to <= start:
			return s.find(mi.Reg(1), start, size)
		case from <= start && start+size <= to:
			return s.enter(mi.Reg(2), start-from, size)
		}
		return 0
	case op.G_TRUNC:
		if mi.Type(1).IsScalar() {
			return s.find(mi.Reg(1), start, size)
		}
	case op.G_ANYEXT, op.G_ZEXT, op.G_SEXT:
		if mi.Type(1).IsScalar() && start+size <= mi.Type(1).Bits() {
			return s.enter(mi.Reg(1), start, size)
		}
	}
	return s.best
}

// inBuildVector answers with one element, or with a new vector of several if that is legal.
func (s *search) inBuildVector(mi *mir.Instr, start, size int) mir.Reg {
	elem := mi.Type(1)
	first, n := 1+start/elem.Bits(), size/elem.Bits()
	switch {
	case start%elem.Bits() != 0 || size%elem.Bits() != 0:
	case n == 1:
		return mi.Reg(first)
	case n == mi.Len()-1:
		return mi.Reg(0)
	case s.IsLegal(op.G_BUILD_VECTOR, mir.Vector(n, elem), elem):
		defer s.SetBefore(s.Before)
		s.SetBefore(mi)
		return s.Op(op.G_BUILD_VECTOR, mir.Vector(n, elem), mi.Regs(first, first+n)...)
	}
	return s.best
}

// unmergeOf finds the unmerge that r comes from, and which of its results r is.
func (s *search) unmergeOf(r mir.Reg) (*mir.Instr, int) {
	found := s.find(r, 0, s.F.Type(r).Bits())
	if mi := s.F.DefBy(op.G_UNMERGE_VALUES, found); mi != nil {
		return mi, s.F.ResultIndex(found)
	}
	return nil, 0
}

// consecutive reports whether the inputs are the results of an unmerge from index first on.
func (s *search) consecutive(ins []mir.Operand, unmerge *mir.Instr, first int, allowUndef bool) bool {
	for i := range ins {
		r := ins[i].Reg()
		if from, index := s.unmergeOf(r); from == unmerge {
			if index != first+i {
				return false
			}
		} else if !allowUndef || s.F.DefBy(op.G_IMPLICIT_DEF, r) == nil {
			return false
		}
	}
	return true
}
