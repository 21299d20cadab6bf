package isa

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Encodes reports whether the subtarget's hardware has an instruction. That is less than [Machine.Available], which
// also holds for pseudo instructions, and for some that selection offers, as llc's does, on processors that lack them.
// The test of package asm holds these rules to llvm-mc.
func (m *Machine) Encodes(code op.Code) bool {
	if !m.Available(code) {
		return false
	}
	switch info := m.Info(code); {
	case info.Encoding == Pseudo:
		return false
	case info.Has(VALU):
		return m.encodesVector(info)
	default:
		return m.encodesMemory(info)
	}
}

func (m *Machine) encodesVector(info *Info) bool {
	constant := info.Operation == Cmp && (info.Condition == Never || info.Condition == Always)
	switch {
	case info.Varies(InHalves) && !m.RealTrue16(),
		info.Varies(InLowHalves) && (m.RealTrue16() || info.Root == V_MOV_B16_fake16_e64),
		info.Varies(AlsoExec) && m.Has(subtarget.NoSdstCmpx):
		return false
	case constant && info.Data.Bits == 16 && !info.Data.IsFloat():
		return m.Gen < subtarget.GFX10
	case constant:
		return m.Gen < subtarget.GFX12
	case info.Encoding == VINTRP:
		return !m.Has(subtarget.GFX90AInsts)
	case info.Has(Dot) && info.Has(Accumulates) && info.Encoding == VOP3:
		return m.Gen < subtarget.GFX10
	case info.Operation == WMMA || info.Operation == SparseWMMA:
		return info.Varies(ForWave64) == (m.WaveSize() == 64)
	case info.Operation == MFMA:
		return m.encodesMFMA(info)
	}
	return true
}

func (m *Machine) encodesMFMA(info *Info) bool {
	// gfx942 dropped the products of the first generation whose factors fill only one register with bytes or bf16s.
	factor := info.Matrix.Factor
	narrow := info.Operands[info.At(Src0)].Class.Bits == 32
	dropped := narrow && (factor.Kind == BrainFloat || factor.Bits == 8 && info.Matrix.K > 4)
	switch {
	case info.Varies(InVGPRs) && !m.Has(subtarget.GFX90AInsts), dropped && m.Has(subtarget.GFX940Insts):
		return false
	case info.Matrix.Reduced:
		return m.Has(subtarget.XF32Insts)
	}
	return true
}

func (m *Machine) encodesMemory(info *Info) bool {
	narrowFormat := (info.Operation == LoadFormat || info.Operation == StoreFormat) && info.Data.Bits == 16
	switch {
	case info.Varies(InHalves), // it becomes an access to the LowHalf or the HighHalf
		info.Varies(WithStatus) && m.Has(subtarget.GFX90AInsts),
		info.Addressing == AtST && !m.Has(subtarget.FlatScratchSTMode),
		info.Addressing == AtSVS && !m.Has(subtarget.FlatScratchSVSMode),
		info.Addressing == AtSGPRImm && m.Gen < subtarget.GFX9,
		info.Addressing == AtSGPR && m.Gen >= subtarget.GFX12:
		return false
	case info.Varies(Transposed):
		return info.Varies(ForWave64) == (m.WaveSize() == 64)
	case info.Varies(ToLDS) && info.Encoding == Scratch:
		return info.Data.Bits <= 32
	case info.Operation == AtomicCmpSwap && info.Data.IsFloat() &&
		(m.Gen == subtarget.GFX9 || m.Gen >= subtarget.GFX12):
		return false
	case narrowFormat:
		return m.Gen >= subtarget.GFX8 && info.Varies(Unpacked) == m.Has(subtarget.UnpackedD16VMEM)
	case info.Encoding == Export:
		return !m.Has(subtarget.GFX90AInsts)
	case info.Code == DS_ORDERED_COUNT:
		return m.Has(subtarget.GDS)
	case info.Code == BUFFER_STORE_LDS_DWORD, info.Code == BUFFER_INVL2, info.Code == BUFFER_WBINVL1,
		info.Code == BUFFER_WBINVL1_VOL:
		return !m.Has(subtarget.GFX940Insts)
	case !info.IsVMEM() || info.Encoding == MIMG:
		return true
	case info.Operation == AtomicCondSub, info.Operation == AtomicClampSub && info.Encoding == Flat:
		return m.Gen >= subtarget.GFX12
	case info.Operation == AtomicClampSub:
		return m.Has(subtarget.AtomicCSub)
	}
	return !info.Data.IsFloat() || m.HasFloatAtomic(info.Form, info.Encoding == Flat)
}
