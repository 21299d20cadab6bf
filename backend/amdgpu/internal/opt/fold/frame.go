package fold

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
)

func (d *folder) frameIndex(mi *mir.Instr, i int, v mir.Operand) *mir.Instr {
	switch info := d.I(mi); {
	case mi.Op == isa.V_MOV_B32_e32 || mi.Op == isa.S_MOV_B32 ||
		info.Encoding == isa.Scratch && i == info.At(isa.SAddr):
		mi.Operand(i).Set(v)
	case mi.Op == isa.S_ADD_I32 || mi.Op == isa.S_ADD_U32 || mi.Op == isa.V_ADD_U32_e64 && !d.HasModifiers(mi):
		other := mi.Operand(3 - i)
		scalar := info.Has(isa.SALU) && (other.IsImm() || other.IsReg()) && mi.DefOf(isa.SCC).Is(mir.Dead)
		if !scalar && !d.IsVGPR(other.Reg()) || !d.FI.OwnsStack() && !d.M.Has(subtarget.FlatScratchEnabled) {
			break
		} else if scalar {
			if k, known := d.ConstantIn(other); known {
				other.Set(mir.Imm(k))
			}
			mi.Operand(i).Set(v)
			break
		}
		return d.Replace(mi, isa.V_ADD_U32_e32, *mi.Operand(0), v, *other)
	case i != info.At(isa.VAddr):
	case info.Encoding == isa.MUBUF && info.Addressing == isa.AtOffEn && !info.Varies(isa.ExactLanes|isa.Returning) &&
		d.Arg(mi, isa.SRsrc).Reg() == d.FI.ScratchRSrc:
		offset := d.ImmArg(mi, isa.Offset) + d.FrameBound()
		if soffset := d.Arg(mi, isa.SOffset); soffset.IsImm() && soffset.Imm() == 0 && offset <= d.M.MaxBufferOffset() {
			mi.Operand(i).Set(v)
		}
	case info.Encoding == isa.Scratch && !info.HasOperand(isa.SAddr):
		mi.Operand(i).Set(v)
		mi.SetOp(info.WithAddressing(isa.AtSAddr))
	}
	return mi
}
