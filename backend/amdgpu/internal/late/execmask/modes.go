package execmask

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// switcher changes the exec mask between the modes that instructions need.
type switcher struct {
	*analysis
	ops *isa.LaneMaskOps
	// alive holds the lanes that are neither helpers nor killed.
	alive mir.Reg
	// killedInQuads has the kills that run with helper lanes on.
	killedInQuads map[*mir.Instr]bool
}

// WholeQuads is the pass si-wqm. It runs the instructions whose results feed derivatives with the helper lanes of each
// quad switched on, those with visible effects without, and strict code in all lanes. It also lowers kills.
func WholeQuads(f *fn.Func) {
	if !hasModes(f) {
		return
	}
	s := switcher{analysis: analyze(f), ops: f.M.LaneMask(), killedInQuads: map[*mir.Instr]bool{}}
	s.alive = s.ops.Exec
	entry := f.Blocks[0]
	start := initializeExec(f)
	var kills, queries []*mir.Instr
	for mi := range f.Instrs() {
		if IsKill(mi) {
			kills = append(kills, mi)
		} else if mi.Op == isa.SI_PS_LIVE || mi.Op == isa.SI_LIVE_MASK {
			queries = append(queries, mi)
		}
	}
	switches := s.all&^exact != 0
	if kills != nil || s.all&quads != 0 || switches && queries != nil {
		s.alive = f.NewRegIn(f.M.BoolClass())
		start = f.EmitAt(entry, start, op.COPY, mir.Def(s.alive), mir.Use(s.ops.Exec)).Next()
	}
	s.lowerCopies()
	switch {
	case s.all == quads:
		f.EmitAt(entry, start, s.ops.WQM, mir.Def(s.ops.Exec), mir.Use(s.ops.Exec))
	case switches:

		s.switchIn(entry, start)
		for _, b := range f.Blocks[1:] {
			s.switchIn(b, b.First())
		}
	}
	for _, mi := range queries {
		f.Replace(mi, op.COPY, *mi.Operand(0), mir.Use(s.alive))
	}
	for _, mi := range kills {
		s.kill(mi, s.all == quads || s.killedInQuads[mi])
	}
}

func hasModes(f *fn.Func) bool {
	suspect := func(code op.Code, info *isa.Info) bool { return isForModes(code, info) || info.Encoding == isa.Export }
	if !f.MayHaveOne(suspect) && !f.IR.Attrs.Has("amdgpu-ps-wqm-outputs") {
		return false
	}
	for mi := range f.Instrs() {
		if concernsModes(f, mi) {
			return true
		}
	}
	return false
}

func concernsModes(f *fn.Func, mi *mir.Instr) bool {
	if mi.Op == op.COPY {
		return mi.Prev() == nil && f.IR.Attrs.Has("amdgpu-ps-wqm-outputs")
	}
	return isForModes(mi.Op, f.I(mi)) || isDualSourceExport(f, mi)
}

func isForModes(code op.Code, info *isa.Info) bool {
	switch code {
	case isa.WQM, isa.SOFT_WQM, isa.STRICT_WQM, isa.STRICT_WWM, isa.V_SET_INACTIVE_B32,
		isa.SI_PS_LIVE, isa.SI_LIVE_MASK,
		isa.SI_INIT_EXEC, isa.SI_INIT_EXEC_FROM_INPUT, isa.SI_INIT_WHOLE_WAVE:
		return true
	}
	return isKillOpcode(code) || info.Has(isa.NeedsWQM) || info.Encoding == isa.LDSDIR
}

// initializeExec moves what sets the first exec mask to the top of its block, and gives the place in the entry block
// behind that.
func initializeExec(f *fn.Func) *mir.Instr {
	ops, start := f.M.LaneMask(), f.Blocks[0].First()
	for mi := range f.Instrs() {
		var last *mir.Instr
		switch top := mi.Block().First(); mi.Op {
		case isa.SI_INIT_WHOLE_WAVE:
			last = f.Emit(top, ops.OrSaveExec, *mi.Operand(0), mir.Imm(-1))
		case isa.SI_INIT_EXEC:
			last = f.Emit(top, ops.Mov, mir.Def(ops.Exec), *mi.Operand(0))
		case isa.SI_INIT_EXEC_FROM_INPUT:
			last = execFromCount(f, mi)
		default:
			continue
		}
		mi.Erase()
		if last.Block() == f.Blocks[0] {
			start = last.Next()
		}
	}
	return start
}

// execFromCount switches on as many lanes as an input says. All of them is one more than s_bfm can make.
func execFromCount(f *fn.Func, mi *mir.Instr) (last *mir.Instr) {
	const countBits = 7
	ops, at, count := f.M.LaneMask(), mi.Block().First(), f.NewRegIn(isa.SGPRClass(32))
	switch def := f.Def(mi.Reg(0)); {
	case def == at:
		at = at.Next()
	case def == nil || def.Op != op.COPY || !def.Reg(1).IsPhysical():
		mir.Refuse(mi)
	case def.Block() == mi.Block():
		def.MoveTo(mi.Block(), at)
	}
	f.Emit(at, isa.S_BFE_U32, mir.Def(count), *mi.Operand(0),
		mir.Imm(mi.Imm(1)&int64(2*f.M.WaveSize()-1)|countBits<<16))
	f.Emit(at, ops.BitField, mir.Def(ops.Exec), mir.Use(count), mir.Imm(0))
	f.Emit(at, isa.S_CMP_EQ_U32, mir.Use(count), mir.Imm(f.M.WaveSize()))
	return f.Emit(at, ops.CMov, mir.Def(ops.Exec), mir.Imm(-1))
}

// lowerCopies turns the markers of modes into moves that keep their place in the code.
func (s *switcher) lowerCopies() {
	for mi := range s.Instrs() {
		switch mi.Op {
		case isa.V_SET_INACTIVE_B32:
			if n := s.of(mi); n.marked&strict != 0 && !s.Arg(mi, isa.Src1).Is(mir.Undef) {
				n.needs |= wholeWave
				s.blocks[mi.Block().Number].needs |= wholeWave
				continue
			}
			// Nothing reads the inactive lanes.
			source := *s.Arg(mi, isa.Src0)
			mi.Truncate(1)
			mi.Add(source)
			mi.SetOp(isa.V_MOV_B32_e32)
			mi.AddImplicit()
		case isa.WQM, isa.SOFT_WQM:
			mi.SetOp(op.COPY)
		case isa.STRICT_WQM, isa.STRICT_WWM:
			switch class := s.OperandClass(mi.Operand(0)); {
			case class.Bank == isa.SGPRBank:
				mi.Truncate(2)
				mi.SetOp(op.COPY)
			case class.Bits == 32:
				mi.SetOp(isa.V_MOV_B32_e32)
			case class.Bits == 64:
				mi.SetOp(isa.V_MOV_B64_PSEUDO)
			default:
				mi.SetOp(op.COPY)
			}
			mi.Operand(0).Flags &^= mir.EarlyClobber
		}
	}
}

// dependsOnExec reports whether the mode makes any difference to an instruction.
func (s *switcher) dependsOnExec(mi *mir.Instr) bool {
	switch {
	case mi.Is(target.Meta):
		return false
	case mi.Is(target.Terminator|target.Call) || mi.Reads(isa.EXEC):
		return true
	case mi.Op == op.COPY:
		return !s.IsSGPR(mi.Reg(0))
	}
	return !s.I(mi).Has(isa.SALU)
}

// allowed gives the modes in which an instruction may run, and those needed behind it. Nil is the end of the block.
func (s *switcher) allowed(b *mir.Block, mi *mir.Instr) (now, after modes) {
	if mi == nil {
		switch out := s.blocks[b.Number].after; {
		case out&quads != 0:
			return quads, 0
		case out == exact:
			return exact, 0
		}
		return exact | quads, 0
	}
	if !s.dependsOnExec(mi) {
		return anyMode, 0
	}
	switch n := s.of(mi); {
	case mi.Is(target.Branch) && n.after == exact:
		return exact, n.after
	case n.needs&wholeWave != 0:
		return wholeWave, n.after
	case n.needs&strictQuads != 0:
		return strictQuads, n.after
	case n.needs&quads != 0:
		return quads, n.after
	default:
		return (exact | quads) &^ n.barred, n.after
	}
}

// walk is the state of the exec mask at one place in a block.
type walk struct {
	*switcher
	block *mir.Block
	// mode is the current one, and relaxed the one to go back to from a strict one.
	mode, relaxed modes
	// beforeStrict and beforeExact hold the masks to go back to. In the entry block, quads follow from the live lanes.
	beforeStrict, beforeExact mir.Reg
	// The earliest places for a change of the relaxed mode, and into or out of a strict one.
	freeRelaxed, freeStrict *mir.Instr
}

func (s *switcher) switchIn(b *mir.Block, first *mir.Instr) {
	w := walk{switcher: s, block: b, mode: exact, freeRelaxed: first, freeStrict: first}
	if s.blocks[b.Number].before&quads != 0 && b != s.Blocks[0] {
		w.mode = quads
	}
	for mi := first; ; mi = mi.Next() {
		allowed, after := s.allowed(b, mi)
		if allowed&w.mode == 0 {
			w.change(mi, allowed, after)
		}
		if mi == nil {
			return
		}
		if IsKill(mi) {
			s.killedInQuads[mi] = w.mode == quads
		}
		if mi.Op == isa.V_SET_INACTIVE_B32 {
			s.Arg(mi, isa.Src2).Set(mir.Use(w.beforeStrict))
			s.Constrain(w.beforeStrict, s.M.WaveMaskClass())
		}
		if allowed != anyMode {
			w.freeStrict = mi.Next()
		}
		if allowed != anyMode && allowed != exact|quads {
			w.freeRelaxed = mi.Next()
		}
	}
}

// change goes into one of the allowed modes, before mi.
func (w *walk) change(mi *mir.Instr, allowed, after modes) {
	from, first := w.mode, w.freeRelaxed
	if w.mode&strict != 0 {
		from = w.relaxed
	}
	if (w.mode|allowed)&strict != 0 {
		first = w.freeStrict
	}
	toExact, toQuads := from == quads && allowed == exact, from == exact && allowed == quads
	// Quads are entered late and left early, but what must not run without lanes stays among them.
	late := allowed == quads
	if toExact && after&quads != 0 || toQuads {
		for between := first; between != mi; between = between.Next() {
			if w.NeedsLanes(between) {
				late = toExact
			}
		}
	}
	inEntry := w.block == w.Blocks[0]
	at := w.placeFor(first, mi, late, allowed&strict != 0 || toExact || toQuads && inEntry)
	exec := w.ops.Exec
	emit := func(code op.Code, operands ...mir.Operand) { w.EmitAt(w.block, at, code, operands...) }
	if w.mode&strict != 0 {
		emit(strictOps[w.mode].exit, mir.Def(exec), mir.Use(w.beforeStrict))
		w.mode = w.relaxed
	}
	and, andSave := w.ops.And, w.ops.AndSaveExec
	if terminator := w.block.FirstTerminator(); terminator != nil && (at == nil || terminator.Precedes(at)) {
		and, andSave = w.ops.AndTerm, w.ops.AndSaveExecTerm
	}
	switch {
	case allowed&strict != 0:
		w.relaxed, w.mode, w.beforeStrict = w.mode, allowed, w.NewRegIn(w.M.BoolClass())
		emit(strictOps[allowed].enter, mir.Def(w.beforeStrict), mir.Imm(-1))
	case toExact && !inEntry && after&quads != 0:
		w.mode, w.beforeExact = exact, w.NewRegIn(w.M.BoolClass())
		emit(andSave, mir.Def(w.beforeExact), mir.Use(w.alive))
	case toExact:
		w.mode = exact
		emit(and, mir.Def(exec), mir.Use(exec), mir.Use(w.alive))
	case toQuads && w.beforeExact != target.NoReg:
		emit(op.COPY, mir.Def(exec), mir.Use(w.beforeExact))
		w.mode, w.beforeExact = quads, target.NoReg
	case toQuads:
		w.mode = quads
		emit(w.ops.WQM, mir.Def(exec), mir.Use(exec))
	}
}

var strictOps = map[modes]struct{ enter, exit op.Code }{
	wholeWave:   {isa.ENTER_STRICT_WWM, isa.EXIT_STRICT_WWM},
	strictQuads: {isa.ENTER_STRICT_WQM, isa.EXIT_STRICT_WQM},
}

// placeFor picks a place from first to last for a change of the mask. One that writes scc needs a place where that is
// dead; if there is none, scc is kept in a register meanwhile.
func (w *walk) placeFor(first, last *mir.Instr, late, writesSCC bool) *mir.Instr {
	var places []*mir.Instr
	for at := first; ; at = at.Next() {
		if at != nil && at != last && w.IsBlockProlog(at) && at.Op != w.ops.Mov {
			places = nil // lanes come back here, and must be changed too
		} else if !writesSCC || !sccLiveAt(w.block, at) {
			places = append(places, at)
		}
		if at == last {
			break
		}
	}
	switch {
	case places == nil:
		saved := w.NewRegIn(isa.SReg32XM0)
		w.EmitAt(w.block, last, op.COPY, mir.Def(saved), mir.Use(isa.SCC))
		return w.EmitAt(w.block, last, op.COPY, mir.Def(isa.SCC), mir.Use(saved))
	case late:
		return places[len(places)-1]
	}
	return places[0]
}

func sccLiveAt(b *mir.Block, at *mir.Instr) bool {
	if at == nil {
		return slices.ContainsFunc(b.Succs, func(succ *mir.Block) bool { return succ.IsLiveIn(isa.SCC) })
	}
	return at.Reads(isa.SCC) || !at.Writes(isa.SCC) && fn.LiveAfter(at, isa.SCC)
}

// IsStrict reports whether mi asks for code that runs in lanes which are switched off.
func IsStrict(f *fn.Func, mi *mir.Instr) bool {
	return mi.Op == isa.STRICT_WQM || mi.Op == isa.STRICT_WWM || mi.Op == isa.V_SET_INACTIVE_B32 ||
		f.I(mi).Encoding == isa.LDSDIR || isDualSourceExport(f, mi)
}
