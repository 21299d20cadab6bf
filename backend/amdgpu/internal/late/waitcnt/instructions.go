package waitcnt

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// singles are GFX12's waits on one counter, hard and soft.
var singles = [numCounters][2]op.Code{
	loads:   {isa.S_WAIT_LOADCNT, isa.S_WAIT_LOADCNT_soft},
	shared:  {isa.S_WAIT_DSCNT, isa.S_WAIT_DSCNT_soft},
	exports: {isa.S_WAIT_EXPCNT},
	stores:  {isa.S_WAIT_STORECNT, isa.S_WAIT_STORECNT_soft},
	samples: {isa.S_WAIT_SAMPLECNT, isa.S_WAIT_SAMPLECNT_soft},
	rays:    {isa.S_WAIT_BVHCNT, isa.S_WAIT_BVHCNT_soft},
	scalars: {isa.S_WAIT_KMCNT, isa.S_WAIT_KMCNT_soft},
}

// isRewritable reports whether an instruction is a wait that this pass may rewrite.
func (in *inserter) isRewritable(mi *mir.Instr, info *isa.Info) bool {
	if info.Operation != isa.Wait && mi.Op != isa.S_WAITCNT && mi.Op != isa.S_WAITCNT_soft {
		return false
	}
	_, _, ok := in.decode(mi)
	return ok
}

// decode gives what a wait waits for, if it is rewritable.
func (in *inserter) decode(mi *mir.Instr) (w wait, soft, ok bool) {
	w = noWait
	switch v := int32(in.ImmArg(mi, isa.Imm)); {
	case !in.split && (mi.Op == isa.S_WAITCNT || mi.Op == isa.S_WAITCNT_soft):
		counts := in.M.DecodeWait(int64(v))
		w[loads], w[exports], w[shared] = int32(counts[0]), int32(counts[1]), int32(counts[2])
		soft = mi.Op == isa.S_WAITCNT_soft
	case (mi.Op == isa.S_WAITCNT_VSCNT || mi.Op == isa.S_WAITCNT_VSCNT_soft) && mi.Reg(0) == isa.Null:
		w[stores], soft = v, mi.Op == isa.S_WAITCNT_VSCNT_soft
	case mi.Op == isa.S_WAIT_LOADCNT_DSCNT:
		w[loads], w[shared] = v>>8&63, v&63
	case mi.Op == isa.S_WAIT_STORECNT_DSCNT:
		w[stores], w[shared] = v>>8&63, v&63
	default:
		for c, codes := range &singles {
			if mi.Op == codes[0] || mi.Op == codes[1] {
				w[c], soft = v, mi.Op == codes[1]
			}
		}
		return w, soft, w != noWait
	}
	return w, soft, true
}

// take gives the operand with which an instruction waits for its share of w, and removes that share.
func (in *inserter) take(code op.Code, w *wait) (operand int64, needed bool) {
	before := *w
	switch code {
	case isa.S_WAITCNT:
		operand = in.M.EncodeWait([3]int{int(w[loads]), int(w[exports]), int(w[shared])})
		w[loads] = none
		w[exports] = none
		w[shared] = none
	case isa.S_WAITCNT_VSCNT:
		operand, w[stores] = int64(w[stores]), none
	case isa.S_WAIT_LOADCNT_DSCNT, isa.S_WAIT_STORECNT_DSCNT:
		if c := partnerOfShared(w); c != shared && (c == loads) == (code == isa.S_WAIT_LOADCNT_DSCNT) {
			operand = int64(w[c]<<8 | w[shared])
			w[c] = none
			w[shared] = none
		}
	default:
		for c := range numCounters {
			if paired := partnerOfShared(w); singles[c][0] == code && (paired == shared || c != paired && c != shared) {
				operand, w[c] = int64(w[c]), none
			}
		}
	}
	return operand, *w != before
}

// partnerOfShared gives the counter that one instruction of GFX12 waits on together with shared, or else shared.
func partnerOfShared(w *wait) counter {
	switch {
	case w[shared] == none:
	case w[loads] != none:
		return loads
	case w[stores] != none:
		return stores
	}
	return shared
}

func hard(code op.Code) op.Code {
	switch code {
	case isa.S_WAITCNT_soft:
		return isa.S_WAITCNT
	case isa.S_WAITCNT_VSCNT_soft:
		return isa.S_WAITCNT_VSCNT
	}
	for _, codes := range &singles {
		if code == codes[1] {
			return codes[0]
		}
	}
	return code
}

// reuse lets the waits that are there already take their share of w, and deletes those that get none.
func (in *inserter) reuse(existing []*mir.Instr, w *wait) {
	for _, mi := range existing {
		if operand, needed := in.take(hard(mi.Op), w); needed {
			mi.SetOp(hard(mi.Op))
			in.Arg(mi, isa.Imm).SetImm(operand)
		} else {
			mi.Erase()
		}
	}
}

// The waits before GFX12 and from it on, in the order in which they are emitted.
var (
	jointWaits = []op.Code{isa.S_WAITCNT, isa.S_WAITCNT_VSCNT}
	splitWaits = []op.Code{
		isa.S_WAIT_LOADCNT_DSCNT, isa.S_WAIT_STORECNT_DSCNT, isa.S_WAIT_LOADCNT, isa.S_WAIT_DSCNT, isa.S_WAIT_EXPCNT,
		isa.S_WAIT_STORECNT, isa.S_WAIT_SAMPLECNT, isa.S_WAIT_BVHCNT, isa.S_WAIT_KMCNT,
	}
)

func (in *inserter) emit(b *mir.Block, before *mir.Instr, w *wait) {
	codes := jointWaits
	if in.split {
		codes = splitWaits
	}
	for _, code := range codes {
		if w.isNone() {
			return
		}
		operand, needed := in.take(code, w)
		if !needed {
			continue
		}
		operands := []mir.Operand{mir.Use(isa.Null).With(mir.Undef), mir.Imm(operand)}
		if code != isa.S_WAITCNT_VSCNT {
			operands = operands[1:]
		}
		if before == nil {
			in.EmitAt(b, nil, code, operands...)
		} else {
			in.InsertBefore(before, code, operands...)
		}
	}
}
