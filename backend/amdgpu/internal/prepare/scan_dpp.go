package prepare

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/ir/irlower"
)

// The controls of DPP moves, from the table DPP_CTRL of AMD's instruction set manuals. A row is 16 lanes.
const (
	dppIdentity       = 0xe4
	dppRowShiftRight  = 0x110
	dppWaveShiftRight = 0x138
	dppBroadcast15    = 0x142
	dppBroadcast31    = 0x143
	dppRowXor         = 0x160

	rowLanes                    = 16
	allRows, oddRows, upperRows = 0b1111, 0b1010, 0b1100
)

// scanner combines the operands of all lanes without a loop, in whole-wave mode, where idle lanes hold the identity.
type scanner struct {
	*ir.Builder
	st        *subtarget.Subtarget
	operation ir.RMWOp
	identity  ir.Value
}

// scanByDPP is scanLanes for the strategy DPP. What lies below each lane is still a value of whole-wave mode.
func (c *combiner) scanByDPP(b *ir.Builder, st *subtarget.Subtarget) (total, below ir.Value) {
	s := scanner{Builder: b, st: st, operation: c.scan, identity: b.FromInt(c.Ty, c.identity(c.Ty))}
	v := b.Intrinsic("amdgcn.set.inactive", c.Args[c.operand], s.identity)
	if !c.returns && st.Gen >= subtarget.GFX10 {
		return b.Intrinsic("amdgcn.strict.wwm", s.reduce(v)), nil
	}
	v = s.inclusive(v)
	if c.returns {
		below = s.shiftUp(v)
	}
	return b.Intrinsic("amdgcn.strict.wwm", s.lane(v, st.WaveSize()-1)), below
}

func (s scanner) number(n int) ir.Value { return s.Int(ir.I32, int64(n)) }

func (s scanner) lane(v ir.Value, n int) ir.Value {
	return s.Intrinsic("amdgcn.readlane", v, s.number(n))
}

// moved gives in some rows what a DPP control fetches, and elsewhere the identity.
func (s scanner) moved(v ir.Value, control, rows int) ir.Value {
	const allBanks = 0xf
	return s.Intrinsic("amdgcn.update.dpp", s.identity, v, s.number(control), s.number(rows), s.number(allBanks),
		s.Bool(false))
}

// across gives each lane the first or the last lane of the other row of its pair.
func (s scanner) across(v ir.Value, selectors int) ir.Value {
	return s.Intrinsic("amdgcn.permlanex16", s.Poison(v.Type()), v, s.number(selectors), s.number(selectors),
		s.Bool(false), s.Bool(false))
}

func (s scanner) join(x, y ir.Value) ir.Value { return irlower.Apply(s.Builder, s.operation, x, y) }

// reduce gives every lane the total.
func (s scanner) reduce(v ir.Value) ir.Value {
	for distance := 1; distance < rowLanes; distance *= 2 {
		v = s.join(v, s.moved(v, dppRowXor|distance, allRows))
	}
	v = s.join(v, s.across(v, 0))
	switch {
	case s.st.WaveSize() == 32:
		return v
	case s.st.Gen >= subtarget.GFX11:
		return s.join(v, s.Intrinsic("amdgcn.permlane64", v))
	}
	return s.join(s.lane(v, 0), s.lane(v, 32))
}

// inclusive gives each lane the total up to itself.
func (s scanner) inclusive(v ir.Value) ir.Value {
	for distance := 1; distance < rowLanes; distance *= 2 {
		v = s.join(v, s.moved(v, dppRowShiftRight|distance, allRows))
	}
	if s.st.Gen < subtarget.GFX10 {
		v = s.join(v, s.moved(v, dppBroadcast15, oddRows))
		return s.join(v, s.moved(v, dppBroadcast31, upperRows))
	}
	v = s.join(v, s.moved(s.across(v, -1), dppIdentity, oddRows))
	if s.st.WaveSize() == 64 {
		v = s.join(v, s.moved(s.lane(v, 31), dppIdentity, upperRows))
	}
	return v
}

// shiftUp gives each lane the value of the one below it. From GFX10 a move stays within its row.
func (s scanner) shiftUp(v ir.Value) ir.Value {
	if s.st.Gen < subtarget.GFX10 {
		return s.moved(v, dppWaveShiftRight, allRows)
	}
	shifted := s.moved(v, dppRowShiftRight|1, allRows)
	for first := rowLanes; first < s.st.WaveSize(); first += rowLanes {
		shifted = s.Intrinsic("amdgcn.writelane", s.lane(v, first-1), s.number(first), shifted)
	}
	return shifted
}
