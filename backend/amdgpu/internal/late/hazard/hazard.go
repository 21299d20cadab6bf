// Package hazard keeps apart the instructions that the hardware does not interlock, and tells newer processors how
// long to delay those that it does.
//
// There are two kinds of rule, and a table of each. A gap (gaps.go, matrix.go) is a number of wait states that must lie
// between two instructions; the scheduler fills it if it can, and no-ops fill the rest. A flaw (flaws.go) lasts until
// some instruction cures it, however long that takes. Both look back along every path, into bundles too.
package hazard

import (
	"math/bits"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// A source says how a rule is known. All of them were also observed with llc 21.1.8, and have a test in suites/safety.
type source string

const (
	// The tables "Required Software-inserted Wait States" and "VOP3P-Matrix Opcodes Required NOPs" of AMD's manuals.
	mi200Waits  source = "AMD Instinct MI200 ISA, section 4.5"
	mi300Waits  source = "AMD Instinct MI300 ISA, section 4.5"
	mi300Matrix source = "AMD Instinct MI300 ISA, section 7.5"
	observed    source = "llc 21.1.8"
)

// instr is an instruction with what the rules ask about it.
type instr struct {
	*mir.Instr
	info *isa.Info
	f    *fn.Func
}

func (i instr) at(other *mir.Instr) instr { return instr{other, i.f.I(other), i.f} }

func (i instr) arg(role target.Role) *mir.Operand { return i.f.Arg(i.Instr, role) }
func (i instr) imm(role target.Role) int64        { return i.f.ImmArg(i.Instr, role) }

// argReg gives the register with a role, or NoReg.
func (i instr) argReg(role target.Role) mir.Reg {
	if o := i.arg(role); o != nil {
		return o.Reg()
	}
	return target.NoReg
}

func (i instr) touches(r mir.Reg) bool { return i.Reads(r) || i.Writes(r) }

// A test picks instructions.
type test = func(instr) bool

func anything(instr) bool           { return true }
func isVALU(i instr) bool           { return i.info.Has(isa.VALU) }
func isSALU(i instr) bool           { return i.info.Has(isa.SALU) }
func isVMEM(i instr) bool           { return i.info.IsVMEM() }
func isSMEM(i instr) bool           { return i.info.Encoding == isa.SMEM }
func isDPP(i instr) bool            { return i.info.Encoding == isa.DPP }
func isTrans(i instr) bool          { return i.f.IsTrans(i.Instr) }
func isAssembly(i instr) bool       { return i.Op == op.INLINEASM }
func isMemory(i instr) bool         { return isVMEM(i) || i.info.Encoding == isa.DS }
func isMemoryOrExport(i instr) bool { return isMemory(i) || i.info.Encoding == isa.Export }
func isPermute(i instr) bool        { return i.info.Operation == isa.PermuteLanes }
func isCompareToExec(i instr) bool {
	return isVALU(i) && (i.info.Operation == isa.Cmp || i.info.Operation == isa.CmpClass) && i.Writes(isa.EXEC)
}

func is(codes ...op.Code) test { return func(i instr) bool { return slices.Contains(codes, i.Op) } }

func either(a, b test) test { return func(i instr) bool { return a(i) || b(i) } }

// A processors value picks the subtargets that have a hazard.
type processors = func(*isa.Machine) bool

func having(feature subtarget.Feature) processors {
	return func(m *isa.Machine) bool { return m.Has(feature) }
}

func generations(from, to subtarget.Generation) processors {
	return func(m *isa.Machine) bool { return m.Gen >= from && m.Gen <= to }
}

// A step is what one earlier instruction means to a search.
type step uint8

const (
	goOn step = iota
	found
	ended
)

// A visitor gives the state behind an earlier instruction, and what that means.
type visitor[S any] func(S, instr) (S, step)

// search walks back from mi along every path, each with its own copy of a state, and reports whether any found its aim.
// A block is entered once in each state, so there must be few of those.
func search[S comparable](mi instr, start S, visit visitor[S]) bool {
	s := searcher[S]{origin: mi}
	return s.walk(mi.Block(), mi.Prev(), start, visit)
}

// A place is the end of a block, reached in a state.
type place[S comparable] struct {
	block *mir.Block
	state S
}

type searcher[S comparable] struct {
	origin instr
	seen   map[place[S]]bool
	// clean gives, for a state, an instruction from which an earlier search found nothing.
	clean map[S]*mir.Instr
}

func (s *searcher[S]) walk(b *mir.Block, from *mir.Instr, state S, visit visitor[S]) bool {
	mi := s.origin
	var clean *mir.Instr
	if len(s.clean) > 0 {
		clean = s.clean[state]
	}
	cleanState := state
	for ; from != nil; from = from.Prev() {
		if from.Op == op.BUNDLE || from == mi.Prev() && fn.IsSecondHalf(mi.Instr) && b == mi.Block() {
			continue
		}
		var result step
		state, result = visit(state, mi.at(from))
		if result != goOn {
			return result == found
		}
		if from == clean && state == cleanState {
			return false
		}
	}
	for _, pred := range b.Preds {
		if s.seen == nil {
			s.seen = map[place[S]]bool{}
		}
		if at := (place[S]{pred, state}); !s.seen[at] {
			s.seen[at] = true
			if s.walk(pred, pred.Last(), state, visit) {
				return true
			}
		}
	}
	return false
}

// searchBlocksOnce is search for a visit that depends on mi only through the state, and whose aim no cure inserts. The
// blocks from whose end one such search found nothing are not tried again, which keeps the pass linear.
func searchBlocksOnce[S comparable](mi instr, start S, visit visitor[S]) bool {
	return searcherFor[S](mi).walkOnce(start, visit)
}

// searchOnce is searchBlocksOnce for a visit that may go far within a block. It also remembers where searches began.
func searchOnce[S comparable](mi instr, start S, visit visitor[S]) bool {
	s := searcherFor[S](mi)
	isFound := s.walkOnce(start, visit)
	if !isFound && !fn.IsSecondHalf(mi.Instr) {
		if s.clean == nil {
			s.clean = map[S]*mir.Instr{}
		}
		s.clean[start] = mi.Instr
	}
	return isFound
}

func searcherFor[S comparable](mi instr) *searcher[S] {
	s := mir.Kept[searcher[S]](mi.f.Function)
	if s.origin.f != mi.f {
		s.seen, s.clean = nil, nil
	}
	s.origin = mi
	return s
}

func (s *searcher[S]) walkOnce(start S, visit visitor[S]) bool {
	isFound := s.walk(s.origin.Block(), s.origin.Prev(), start, visit)
	if isFound {
		s.seen = nil
	}
	return isFound
}

// follows reports whether, on some path to mi, an instruction that is a cause comes with no cure since.
func follows(mi instr, cause, cure test) bool {
	return search(mi, struct{}{}, func(none struct{}, other instr) (struct{}, step) {
		return none, stepOf(other, cause, cure)
	})
}

// followsOnce is follows by searchOnce. The question holds all that the tests take from mi, in a type of its own.
func followsOnce[Q comparable](mi instr, question Q, cause, cure test) bool {
	return searchOnce(mi, question, func(q Q, other instr) (Q, step) { return q, stepOf(other, cause, cure) })
}

func stepOf(other instr, cause, cure test) step {
	switch {
	case cause(other):
		return found
	case cure(other):
		return ended
	}
	return goOn
}

// Resolve is the pass post-RA-hazard-rec. It inserts the no-ops and waits that the hardware needs between instructions.
func Resolve(f *fn.Func) {
	own := *f // tells this run from others, for searchOnce
	f = &own
	r := resolver{GapsFor(f)}
	for _, b := range f.Blocks {
		f.StopIfCancelled()
		// What a cure adds behind an instruction is looked at in its turn.
		for mi := b.First(); mi != nil; mi = mi.Next() {
			if mi.Op != op.BUNDLE {
				r.resolve(instr{mi, f.I(mi), f})
			}
		}
	}
}

type resolver struct{ *Gaps }

func (r *resolver) resolve(mi instr) {
	const longestNop = 8
	c := *r.concernOf(mi)
	states := max(r.neededOnAnyPath(mi, c.gaps), mi.f.FI.Switches.NopPadding)
	for some := c.flaws; some != 0; some &= some - 1 {
		if flaw := r.flaws[bits.TrailingZeros32(some)]; flaw.strikes(mi) {
			flaw.cure(r, mi)
		}
	}
	for ; states > 0; states -= longestNop {
		mi.f.InsertBefore(mi.Instr, isa.S_NOP, mir.Imm(min(states, longestNop)-1))
	}
}
