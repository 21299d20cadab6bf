package fn

import (
	"github.com/litrun/litrun/backend/internal/mir"
)

// Shown gives a copy of the record.
func (in *Record) Shown() mir.Shown { return *in }

// Fields lists the record as MIR shows it. A field with a fresh value belongs to a feature that we lack.
func (in *Record) Fields() []mir.Field {
	return []mir.Field{
		{Key: "explicitKernArgSize", Value: &in.KernArgSize, Default: "0"},
		{Key: "maxKernArgAlign", Value: &in.KernArgAlign},
		{Key: "ldsSize", Value: &in.LDSSize, Default: "0"},
		{Key: "gdsSize", Value: &in.GDSSize, Default: "0"},
		{Key: "dynLDSAlign", Value: &in.DynLDSAlign, Default: "1"},
		{Key: "isEntryFunction", Value: &in.Entry, Default: "false"},
		{Key: "isChainFunction", Value: &in.Chain, Default: "false"},
		{Key: "noSignedZerosFPMath", Value: new(bool), Default: "false"},
		{Key: "memoryBound", Value: &in.MemoryBound, Default: "false"},
		{Key: "waveLimiter", Value: &in.WaveLimiter, Default: "false"},
		{Key: "hasSpilledSGPRs", Value: new(bool), Default: "false"},
		{Key: "hasSpilledVGPRs", Value: new(bool), Default: "false"},
		{Key: "scratchRSrcReg", Value: &in.ScratchRSrc, Default: "'$private_rsrc_reg'"},
		{Key: "frameOffsetReg", Value: &in.FrameOffset, Default: "'$fp_reg'"},
		{Key: "stackPtrOffsetReg", Value: &in.StackPointer, Default: "'$sp_reg'"},
		{Key: "bytesInStackArgArea", Value: &in.StackArgBytes, Default: "0"},
		{Key: "returnsVoid", Value: &in.ReturnsVoid, Default: "true"},
		{Key: "argumentInfo", Value: in.inputFields()},
		{Key: "psInputAddr", Value: &in.PSInputAddr, Default: "0"},
		{Key: "psInputEnable", Value: &in.PSInputEnable, Default: "0"},
		{Key: "maxMemoryClusterDWords", Value: &in.MemoryClusterDWords, Default: "8"},
		{Key: "mode", Value: in.modeFields()},
		{Key: "highBitsOf32BitAddress", Value: &in.HighAddressBits, Default: "0"},
		{Key: "occupancy", Value: &in.Occupancy, Default: "0"},
		{Key: "vgprForAGPRCopy", Value: &in.VGPRForAGPRCopy, Default: "''"},
		{Key: "sgprForEXECCopy", Value: &in.SGPRForExecCopy, Default: "''"},
		{Key: "scavengeFI", Value: new(string), Default: "''", Quiet: true},
		{Key: "longBranchReservedReg", Value: &in.LongBranchReg, Default: "''"},
		{Key: "hasInitWholeWave", Value: &in.HasInitWholeWave, Default: "false"},
		{Key: "dynamicVGPRBlockSize", Value: new(int), Default: "0"},
		{Key: "scratchReservedForDynamicVGPRs", Value: new(int), Default: "0"},
	}
}

func (in *Record) inputFields() []mir.Field {
	fields, parts := make([]mir.Field, NumInputs), make([][3]mir.Field, NumInputs)
	for i := range in.Inputs {
		at := &in.Inputs[i]
		parts[i] = [...]mir.Field{
			{Key: "reg", Value: &at.Reg, Default: "''", Quiet: true},
			{Key: "offset", Value: &at.Offset, Default: "0", Quiet: at.Reg != 0},
			{Key: "mask", Value: &at.Mask, Default: "0", Quiet: true},
		}
		fields[i] = mir.Field{Key: inputKeys[i], Value: parts[i][:], Inline: true, Present: &at.Present}
	}
	return fields
}

func (in *Record) modeFields() []mir.Field {
	// GFX12 has no such bits, so there the text cannot change them.
	bits := &in.Mode
	if in.fixedMode {
		bits = &Mode{IEEE: in.Mode.IEEE, DX10Clamp: in.Mode.DX10Clamp}
	}
	return []mir.Field{
		{Key: "ieee", Value: &bits.IEEE, Default: "true"},
		{Key: "dx10-clamp", Value: &bits.DX10Clamp, Default: "true"},
		{Key: "fp32-input-denormals", Value: &in.Mode.F32InputDenormals, Default: "true"},
		{Key: "fp32-output-denormals", Value: &in.Mode.F32OutputDenormals, Default: "true"},
		{Key: "fp64-fp16-input-denormals", Value: &in.Mode.F64F16InputDenormals, Default: "true"},
		{Key: "fp64-fp16-output-denormals", Value: &in.Mode.F64F16OutputDenormals, Default: "true"},
	}
}
