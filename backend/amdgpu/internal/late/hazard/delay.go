package hazard

import (
	"cmp"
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
	cycles int32
	// behind counts the instructions of its own pipeline since, itself included; vectorBehind, those of the vector one.
	behind, vectorBehind int32
}

func (r *inFlight) merge(other inFlight) {
	if r.cycles == 0 {
		*r = other
		return
	}
	r.cycles = max(r.cycles, other.cycles)
	r.behind, r.vectorBehind = min(r.behind, other.behind), min(r.vectorBehind, other.vectorBehind)
}

// pending has the result of each pipeline that an instruction waits for.
type pending [noPipe]inFlight

// A result is what one lane of the registers waits for from one pipeline.
type result struct {
	slot, pipe int16
	inFlight
}

type delays struct {
	*fn.Func
	// results is short, since few cycles pass until one is there.
	results []result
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
	// These are only hints, so it is enough to follow a loop round a few times.
	const rounds = 8
	outgoing := mir.Scratch[[]result](f.Function, f.BlockLimit())
	d := mir.Kept[delays](f.Function)
	solve(f, rounds*len(f.Blocks), func(b *mir.Block, edit bool) bool {
		*d = delays{Func: f, results: d.results[:0], scalarFromVALU: -1}
		for _, pred := range b.Preds {
			d.merge(outgoing[pred.Number])
		}
		for mi := range b.Instrs() {
			if !fn.IsSecondHalf(mi) && mi.Op != op.BUNDLE && !mi.Is(target.Meta) && mi.Op != isa.SI_RETURN_TO_EPILOG {
				d.step(mi, edit)
			}
		}
		slices.SortFunc(d.results, func(a, b result) int { return int(cmp.Or(a.slot-b.slot, a.pipe-b.pipe)) })
		if len(b.Succs) == 0 || slices.Equal(outgoing[b.Number], d.results) {
			return false
		}
		outgoing[b.Number] = slices.Clone(d.results)
		return true
	})
}

// find gives the result of a pipeline that a slot waits for, or nil.
func (d *delays) find(slot, pipe int) *result {
	for i := range d.results {
		if r := &d.results[i]; int(r.slot) == slot && int(r.pipe) == pipe {
			return r
		}
	}
	return nil
}

// merge adds the results that are in flight on another path.
func (d *delays) merge(others []result) {
	for _, other := range others {
		if mine := d.find(int(other.slot), int(other.pipe)); mine != nil {
			mine.merge(other.inFlight)
		} else {
			d.results = append(d.results, other)
		}
	}
}

// take removes the results for n slots from first on, and adds them to a wait.
func (d *delays) take(first, n int, wait *pending) {
	for i := len(d.results) - 1; i >= 0; i-- {
		if r := &d.results[i]; int(r.slot) >= first && int(r.slot) < first+n {
			wait[r.pipe].merge(r.inFlight)
			d.remove(i)
		}
	}
}

// remove puts the last result in the place of another.
func (d *delays) remove(i int) {
	last := len(d.results) - 1
	d.results[i] = d.results[last]
	d.results = d.results[:last]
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
	if d.scalarFromVALU >= 0 && (info.Encoding == isa.SMEM || pipe == scalarPipe && usesRegisters(mi)) {
		d.awaitScalarFromVALU()
	}
	awaits := mi.Op == isa.S_WAITCNT_DEPCTR && mi.Imm(0)&^waitVectorResults == 0
	if awaits ||
		info.Encoding >= isa.DS && (info.Encoding != isa.MIMG || d.M.Gen < subtarget.GFX12) {
		d.results = d.results[:0]
	}
	if pipe != noPipe {
		issued := fn.Issued(mi)
		var wait pending
		for _, part := range issued {
			d.read(part, &wait)
		}
		if edit && !extendsAddress(mi) {
			d.emit(mi, &wait)
		}
		for _, part := range issued {
			d.write(part, pipe)
		}
	}
	d.advance(pipe, fn.WaitStates(mi))
}

func usesRegisters(mi *mir.Instr) bool {
	return slices.ContainsFunc(mi.Operands(), func(o mir.Operand) bool { return o.IsReg() })
}

// awaitScalarFromVALU is what a scalar instruction does: it waits for the vector ones that write scalar registers, and
// so for all before those.
func (d *delays) awaitScalarFromVALU() {
	slot := d.scalarFromVALU
	if !slices.ContainsFunc(d.results, func(r result) bool { return int(r.slot) == slot }) {
		return
	}
	d.scalarFromVALU = -1
	awaited := d.find(slot, vectorPipe)
	if awaited == nil {
		return
	}
	behind := awaited.behind
	done := func(r result) bool { return r.pipe == vectorPipe && r.behind >= behind }
	for i := slices.IndexFunc(d.results, done); i >= 0; i = slices.IndexFunc(d.results, done) {
		d.take(int(d.results[i].slot), 1, &pending{})
	}
}

func (d *delays) read(mi *mir.Instr, wait *pending) {
	for i := range mi.NumExplicit() {
		o := mi.Operand(i)
		if _, tied := o.TiedTo(); o.IsUse() && (!tied || mi.Op != isa.V_WRITELANE_B32) {
			first, n := d.lanesOf(o.Reg())
			d.take(first, n, wait)
		}
	}
}

func (d *delays) write(mi *mir.Instr, pipe int) {
	timing := d.TimingOf(mi)
	for i := range mi.NumExplicit() {
		o := mi.Operand(i)
		if !o.IsDef() {
			continue
		}
		first, n := d.lanesOf(o.Reg())
		d.take(first, n, &pending{})
		if pipe != scalarPipe && d.IsSGPR(o.Reg()) {
			d.scalarFromVALU = first
		}
		flight := inFlight{cycles: int32(timing.Result(mi, i))}
		for slot := first; slot < first+n; slot++ {
			d.results = append(d.results, result{slot: int16(slot), pipe: int16(pipe), inFlight: flight})
		}
	}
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

// reach is how many later instructions of a pipeline hide a result of it.
var reach = [noPipe]int32{vectorPipe: 5, transPipe: 4, scalarPipe: 1 << 16}

func (d *delays) advance(issuedOn, cycles int) {
	for i := len(d.results) - 1; i >= 0; i-- {
		r := &d.results[i]
		r.cycles -= int32(cycles)
		if int(r.pipe) == issuedOn {
			r.behind++
		}
		if issuedOn == vectorPipe {
			r.vectorBehind++
		}
		if r.cycles <= 0 || r.behind >= reach[r.pipe] {
			d.remove(i)
		}
	}
}

func (d *delays) emit(mi *mir.Instr, wait *pending) {
	const firstTrans, firstScalar, skipShift, secondShift, maxSkip = 4, 8, 4, 7, 5
	ids := make([]int64, 0, noPipe)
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
			d.open.Operand(0).SetImm(d.open.Operand(0).Imm() | ids[0]<<secondShift | skip<<skipShift)
			d.open = nil
			return
		}
	}
	d.open = d.InsertBefore(mi, isa.S_DELAY_ALU, mir.Imm(ids[0]))
}
