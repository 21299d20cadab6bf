package layout

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/analysis/live"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// RelaxBranches is the pass branch-relaxation. A branch whose target is out of reach goes by way of a block that adds
// the distance to the program counter. That makes the code longer, so it is repeated until all branches reach.
func RelaxBranches(f *fn.Func) {
	if len(f.Blocks) < 2 {
		return
	}
	var lengths measures
	for _, b := range f.Blocks {
		lengths.add(f, b)
	}
	reach := 4 << (f.FI.Switches.BranchBits - 1)
	for far := lengths.farBranches(reach); len(far) > 0; far = lengths.farBranches(reach) {
		f.StopIfCancelled()
		live.UpdateLiveIns(f.Function)
		taken := unavailable(f)
		lengths = measures{starts: lengths.starts, jumps: lengths.jumps[:0]}
		for b := range f.Growing() {
			n, next := 0, b.LayoutNext()
			for n < len(far) && far[n].Block() == b {
				n++
			}
			for _, branch := range far[:n] {
				relax(f, branch, taken)
			}
			far = far[n:]
			for ; b != next; b = b.LayoutNext() {
				lengths.add(f, b)
			}
		}
	}
}

// inlineBytes bounds the size of inline assembly: as llc does, by the longest instruction for each statement.
func inlineBytes(f *fn.Func, text string) (size int) {
	longest := 8
	if f.M.Gen >= subtarget.GFX10 {
		longest = 20
	}
	for line := range strings.Lines(text) {
		statement, _, _ := strings.Cut(line, ";")
		words := strings.Fields(statement)
		if len(words) == 2 && words[0] == ".space" {
			n, _ := strconv.ParseUint(words[1], 0, 31)
			size += int(n)
		} else if len(words) > 0 {
			size += longest
		}
	}
	return size
}

// measures tell where the blocks and the branches lie, in bytes from the function's start.
type measures struct {
	size int
	// starts is by number.
	starts []int
	jumps  []jump
}

type jump struct {
	branch  *mir.Instr
	end, to int
}

// add measures the next block.
func (m *measures) add(f *fn.Func, b *mir.Block) {
	if b.Number >= len(m.starts) {
		m.starts = append(m.starts, make([]int, f.BlockLimit())...)
		m.jumps = slices.Grow(m.jumps, len(f.Blocks))
	}
	m.size += max(b.Align-4, 0)
	m.starts[b.Number] = m.size
	for mi := range b.Instrs() {
		m.size += f.Size(mi)
		if mi.Op == op.INLINEASM {
			m.size += inlineBytes(f, mi.Operand(0).Symbol())
		} else if mi.Is(target.Branch) && !mi.Is(target.IndirectBranch) {
			m.jumps = append(m.jumps, jump{branch: mi, end: m.size, to: mi.Operand(0).Block().Number})
		}
	}
}

func (m *measures) farBranches(reach int) (far []*mir.Instr) {
	for _, j := range m.jumps {
		if distance := m.starts[j.to] - j.end; distance >= reach || distance < -reach {
			far = append(far, j.branch)
		}
	}
	return far
}

// unavailable gives the registers that a jump may not use even if they hold nothing: a load may be on its way there.
func unavailable(f *fn.Func) (taken live.Set) {
	for _, r := range f.SetAside() {
		taken.Add(isa.Slots(r))
	}
	if !f.MayHaveOne(func(_ op.Code, info *isa.Info) bool { return info.Encoding == isa.SMEM }) {
		return taken
	}
	for mi := range f.Instrs() {
		if f.I(mi).Encoding == isa.SMEM && mi.NumDefs() > 0 {
			taken.Add(isa.Slots(mi.Reg(0)))
		}
	}
	return taken
}

func relax(f *fn.Func, branch *mir.Instr, taken live.Set) {
	from, to := branch.Block(), branch.Operand(0).Block()
	if branch.Next() != nil { // the other way out gets a block of its own
		rest := f.SplitBefore(branch.Next())
		from.AddSucc(to, mir.Certain)
		if len(rest.Succs) > 1 {
			rest.RemoveSucc(to)
		}
	}
	next := from.LayoutNext()
	jump := f.NewBlock(from)
	jump.IR, jump.LiveIns = from.IR, slices.Clone(to.LiveIns)
	from.ReplaceSucc(to, jump)
	jump.AddSucc(to, mir.Certain)
	if branch.Op == isa.S_BRANCH {
		branch.Erase()
	} else {
		branch.SetOp(opposites[branch.Op])
		branch.Operand(0).Set(mir.Label(next))
	}
	for _, in := range to.LiveIns {
		taken.Add(isa.Slots(in.Reg))
	}
	longJump(f, jump, to, taken)
}

func longJump(f *fn.Func, b, to *mir.Block, taken live.Set) {
	const scalarWritesDone = 0xfffe
	pairs := f.Order(isa.SReg64)
	at := slices.IndexFunc(pairs, func(r mir.Reg) bool { return !taken.Any(isa.Slots(r)) && !f.MustPreserve(r) })
	if at < 0 || taken.Any(isa.Slots(isa.SCC)) {
		mir.Refusef("a far branch with no scalar registers to spare")
	}
	pc := pairs[at]
	// The passes for hazards have run, so this code brings its own waits.
	settle := func() {
		if f.M.Gen >= subtarget.GFX12 || f.M.Gen == subtarget.GFX11 && f.M.WaveSize() == 64 {
			f.EmitAt(b, nil, isa.S_WAITCNT_DEPCTR, mir.Imm(scalarWritesDone))
		}
	}
	f.EmitAt(b, nil, isa.S_GETPC_B64, mir.Def(pc))
	settle()
	for half, code := range [...]op.Code{isa.S_ADD_U32, isa.S_ADDC_U32} {
		r := isa.Dword(pc, half)
		f.EmitAt(b, nil, code, mir.Def(r), mir.Use(r), mir.Label(to))
	}
	settle()
	f.EmitAt(b, nil, isa.S_SETPC_B64, mir.Use(pc))
}
