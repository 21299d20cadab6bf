package rewrite

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// ReadFirstLane copies the first active lane of a vector value to scalar registers.
func (w *Rewriter) ReadFirstLane(r mir.Reg) mir.Reg {
	t := w.F.Type(r)
	if regbank.Of(w.F, r) != isa.VGPRBank {
		r = w.B.Copy(regbank.VGPR(t), r)
	}
	read := func(word mir.Reg) mir.Reg {
		w.F.Constrain(word, isa.VGPR32)
		return w.B.Op(isa.V_READFIRSTLANE_B32, mir.RegInfo{Type: w.F.Type(word), Class: isa.SReg32XM0}, word)
	}
	if t.Bits() <= 32 {
		return read(r)
	}
	words := w.B.Unmerge(regbank.VGPR(mir.S32), r)
	for i, word := range words {
		words[i] = read(word)
	}
	return w.B.Merge(regbank.SGPR(t), words...)
}

// Waterfall runs the instructions from first to last once for each distinct value that the lanes hold in regs, which
// they need in scalar registers:
//
//	        saved = exec
//	head:   value = the first active lane's; pending = exec; exec &= (regs == value)
//	body:   the instructions, reading value; exec ^= pending; repeat while any lane is left
//	        exec = saved
//
// It leaves the builder at the start of what follows the loop.
func (w *Rewriter) Waterfall(first, last *mir.Instr, regs []mir.Reg) {
	f := w.F
	wave := w.M.LaneMask()
	mask := mir.InClass(w.M.WaveMaskClass())
	entry, saved := first.Block(), f.NewRegWith(mask)
	undefined := mir.Before(first).Value(op.IMPLICIT_DEF, mask)
	unused, pending := f.NewRegWith(mask), f.NewRegWith(mask)

	f.Props &^= mir.NoPhis
	head := f.NewBlock(entry)
	body := f.NewBlock(head)
	restore := f.NewBlock(body)
	rest := f.NewBlock(restore)
	rest.TakeSuccs(entry)
	rest.TakeTail(last.Next())
	body.TakeTail(first)
	for _, edge := range [...][2]*mir.Block{
		{head, body}, {body, restore}, {body, head}, {entry, head}, {restore, rest},
	} {
		edge[0].AddSucc(edge[1], mir.Unknown)
	}

	w.B.Block, w.B.Before = head, nil
	w.B.Value(op.PHI, mir.Into(unused), mir.Use(undefined), mir.Label(entry), mir.Use(pending), mir.Label(body))
	var match mir.Reg
	values := map[mir.Reg]mir.Reg{}
	for mi := range body.Instrs() {
		for i := range mi.Len() {
			o := mi.Operand(i)
			if r := o.Reg(); o.IsUse() && slices.Contains(regs, r) {
				if values[r] == 0 {
					values[r], match = w.firstLaneAndMatch(entry, r, match)
				}
				o.SetReg(values[r])
			}
		}
	}
	ballot := mir.RegInfo{Type: mir.Scalar(w.M.WaveSize()), Class: mask.Class}
	lanes := w.B.Call(intrinsic.Ballot, []mir.Dst{ballot}, mir.Use(match)).Reg(0)
	w.B.Value(wave.AndSaveExec, mir.Into(pending), mir.Use(lanes).With(mir.Kill))
	f.SetHint(pending, lanes)

	mir.At(body, nil).Op(wave.XorTerm, mir.Into(wave.Exec), wave.Exec, pending)
	mir.At(body, nil).Instr(isa.SI_WATERFALL_LOOP, mir.Label(head))
	mir.At(entry, nil).Op(wave.Mov, mir.Into(saved), wave.Exec)
	mir.At(restore, nil).Op(wave.MovTerm, mir.Into(wave.Exec), saved)
	w.B.Block, w.B.Before = rest, rest.First()
}

// firstLaneAndMatch reads the first lane of r, and narrows match to the lanes that hold the same.
func (w *Rewriter) firstLaneAndMatch(entry *mir.Block, r, match mir.Reg) (value, narrowed mir.Reg) {
	t, piece := w.F.Type(r), mir.S32
	if regbank.Of(w.F, r) != isa.VGPRBank {
		r = mir.At(entry, nil).Copy(regbank.VGPR(t), r)
	}
	value = w.ReadFirstLane(r)
	if t.Bits()%64 == 0 {
		piece = mir.S64
	}
	own, firsts := []mir.Reg{r}, []mir.Reg{value}
	if t.Bits() > piece.Bits() {
		own, firsts = w.B.Unmerge(regbank.VGPR(piece), r), w.B.Unmerge(regbank.SGPR(piece), value)
	}
	for i := range own {
		if equal := w.B.Compare(mir.IntEQ, regbank.VCC(), firsts[i], own[i]); match == 0 {
			match = equal
		} else {
			match = w.B.Op(op.G_AND, regbank.VCC(), match, equal)
		}
	}
	return value, match
}

// Call serves each target of a call through a divergent pointer in turn, with its arguments and results.
func (w *Rewriter) Call(mi *mir.Instr) {
	if w.Scalar(mi.Reg(1)) {
		return
	}
	first, last := mi, mi
	for before := mi.Prev(); before != nil && before.Op != isa.ADJCALLSTACKUP; before = before.Prev() {
		if before.Op == op.COPY && before.Reg(0).IsPhysical() {
			first = before
		}
	}
	for last.Next() != nil && last.Next().Op != isa.ADJCALLSTACKDOWN {
		last = last.Next()
	}
	w.Waterfall(first, last, []mir.Reg{mi.Reg(1)})
}
