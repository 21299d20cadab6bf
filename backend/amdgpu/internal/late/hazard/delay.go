package hazard

import (
	"maps"
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// The pipelines whose results s_delay_alu can wait for.
const (
	vectorPipe = iota
	transPipe
	scalarPipe
	noPipe
)

// inFlight is a result that is not there yet.
type inFlight struct {
	cycles int
	// behind counts the instructions of its own pipeline since, itself included; vectorBehind, those of the vector one.
	behind, vectorBehind int
}

// pending has the result of each pipeline that a register waits for.
type pending [noPipe]inFlight

func (p *pending) merge(other pending) {
	for pipe, o := range other {
		if mine := p[pipe]; mine.cycles == 0 {
			p[pipe] = o
		} else if o.cycles > 0 {
			p[pipe] = inFlight{max(mine.cycles, o.cycles), min(mine.behind, o.behind),
				min(mine.vectorBehind, o.vectorBehind)}
		}
	}
}

type delays struct {
	*fn.Func
	// slots has a key for each lane of the registers.
	slots map[int]pending
	// scalarFromVALU is the slot of the last scalar register that a vector instruction wrote, or -1.
	scalarFromVALU int
	// open is the last s_delay_alu, if it has room for a second wait.
	open *mir.Instr
}

// InsertDelays tells the hardware which recent results each ALU instruction waits for, so that other waves can issue.
func InsertDelays(f *fn.Func) {
	if !f.M.Has(subtarget.DelayALU) || !f.FI.Switches.DelayALU {
		return
	}
	outgoing, rounds := make([]map[int]pending, f.BlockLimit()), 0
	solve(f, func(b *mir.Block, edit bool) bool {
		d := delays{Func: f, slots: map[int]pending{}, scalarFromVALU: -1}
		for _, pred := range b.Preds {
			for slot, p := range outgoing[pred.Number] {
				p.merge(d.slots[slot])
				d.slots[slot] = p
			}
		}
		for mi := range b.Instrs() {
			if !fn.IsSecondHalf(mi) && mi.Op != op.BUNDLE && !mi.Is(target.Meta) && mi.Op != isa.SI_RETURN_TO_EPILOG {
				d.step(mi, edit)
			}
		}
		changed := !maps.Equal(outgoing[b.Number], d.slots)
		outgoing[b.Number] = d.slots
		// These are only hints, so it is enough to follow a loop round a few times.
		rounds++
		return changed && rounds < 8*len(f.Blocks)
	})
}

func (d *delays) pipe(mi *mir.Instr) int {
	switch info := d.I(mi); {
	case d.IsTrans(mi):
		return transPipe
	case info.Has(isa.VALU):
		return vectorPipe
	case info.Has(isa.SALU):
		return scalarPipe
	}
	return noPipe
}

func (d *delays) step(mi *mir.Instr, edit bool) {
	info, pipe := d.I(mi), d.pipe(mi)
	usesRegisters := slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool { return o.IsReg() })
	// Scalar instructions wait for the vector ones that write scalar registers, and so for all before those.
	if p, ok := d.slots[d.scalarFromVALU]; ok && (info.Encoding == isa.SMEM || pipe == scalarPipe && usesRegisters) {
		maps.DeleteFunc(d.slots, func(_ int, q pending) bool {
			return p[vectorPipe].cycles > 0 && q[vectorPipe].cycles > 0 && q[vectorPipe].behind >= p[vectorPipe].behind
		})
		d.scalarFromVALU = -1
	}
	awaits := mi.Op == isa.S_WAITCNT_DEPCTR && mi.Imm(0)&^waitVectorResults == 0
	if awaits ||
		info.Encoding >= isa.DS && (info.Encoding != isa.MIMG || d.M.Gen < subtarget.GFX12) {
		clear(d.slots)
	}
	if pipe != noPipe {
		var wait pending
		d.eachSlot(mi, false, func(_ *mir.Instr, _, slot int) {
			wait.merge(d.slots[slot])
			delete(d.slots, slot)
		})
		if edit && !extendsAddress(mi) {
			d.emit(mi, wait)
		}
		d.eachSlot(mi, true, func(part *mir.Instr, i, slot int) {
			var p pending
			p[pipe].cycles = d.DefLatency(part, i)
			if pipe != scalarPipe && d.IsSGPR(part.Reg(i)) {
				d.scalarFromVALU, _ = d.lanesOf(part.Reg(i))
			}
			d.slots[slot] = p
		})
	}
	d.advance(pipe, fn.WaitStates(mi))
}

// extendsAddress reports whether mi completes the reading of the program counter, which llc does without a delay.
func extendsAddress(mi *mir.Instr) bool { return mi.Prev() != nil && mi.Prev().Op == isa.S_GETPC_B64 }

// lanesOf is isa.Slots in halves, where the subtarget names those.
func (d *delays) lanesOf(r mir.Reg) (first, n int) {
	if d.M.RealTrue16() {
		return r.FirstBit() / 16, isa.Bits(r) / 16
	}
	return isa.Slots(r)
}

func (d *delays) eachSlot(mi *mir.Instr, defs bool, visit func(part *mir.Instr, i, slot int)) {
	for _, part := range fn.Issued(mi) {
		for i := range part.NumExplicit() {
			o := part.Operand(i)
			_, tied := o.TiedTo()
			if !o.IsReg() || o.IsDef() != defs || tied && !defs && part.Op == isa.V_WRITELANE_B32 {
				continue
			}
			first, n := d.lanesOf(o.Reg())
			for slot := first; slot < first+n; slot++ {
				visit(part, i, slot)
			}
		}
	}
}

func (d *delays) advance(issuedOn, cycles int) {
	reach := [noPipe]int{vectorPipe: 5, transPipe: 4, scalarPipe: 1 << 16}
	for slot, p := range d.slots {
		for pipe := range p {
			r := &p[pipe]
			r.cycles -= cycles
			if pipe == issuedOn {
				r.behind++
			}
			if issuedOn == vectorPipe {
				r.vectorBehind++
			}
			if r.cycles <= 0 || r.behind >= reach[pipe] {
				*r = inFlight{}
			}
		}
		d.slots[slot] = p
		if p == (pending{}) {
			delete(d.slots, slot)
		}
	}
}

func (d *delays) emit(mi *mir.Instr, wait pending) {
	const firstTrans, firstScalar, skipShift, secondShift, maxSkip = 4, 8, 4, 7, 5
	var ids []int64
	trans := wait[transPipe]
	if trans.cycles > 0 {
		ids = append(ids, int64(firstTrans+trans.behind))
	}
	if v := wait[vectorPipe]; v.cycles > 0 && (trans.cycles == 0 || v.behind <= trans.vectorBehind) {
		ids = append(ids, int64(v.behind))
	}
	if s := wait[scalarPipe]; s.cycles > 0 {
		ids = append(ids, int64(firstScalar+min(s.cycles, 3)))
	}
	if len(ids) == 0 {
		return
	}
	if len(ids) > 1 {
		d.InsertBefore(mi, isa.S_DELAY_ALU, mir.Imm(ids[0]|ids[1]<<secondShift))
		d.open = nil
		return
	}
	if d.open != nil {
		var skip int64
		for between := d.open.Next(); between != mi; between = between.Next() {
			skip += int64(min(fn.WaitStates(between), 1))
		}
		if skip <= maxSkip {
			d.open.Operand(0).Imm |= ids[0]<<secondShift | skip<<skipShift
			d.open = nil
			return
		}
	}
	d.open = d.InsertBefore(mi, isa.S_DELAY_ALU, mir.Imm(ids[0]))
}
