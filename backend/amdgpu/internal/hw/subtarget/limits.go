package subtarget

// WaveSize is the number of lanes, and so the width of a lane mask.
func (st *Subtarget) WaveSize() int {
	if st.Has(Wave64) {
		return 64
	}
	return 32
}

// LDSBytes is how much local memory a work-group can address.
func (st *Subtarget) LDSBytes() int {
	switch {
	case st.Has(LDS160K):
		return 160 << 10
	case st.Has(LDS64K):
		return 64 << 10
	}
	return 32 << 10
}

// MaxWaveScratchBytes is the most private memory that a wave can have.
func (st *Subtarget) MaxWaveScratchBytes() int {
	switch {
	case st.Gen >= GFX12:
		return 256 * (1<<18 - 1)
	case st.Gen == GFX11:
		return 256 * (1<<15 - 1)
	}
	return 1024 * (1<<13 - 1)
}

// MaxBufferOffset is the largest immediate offset of a buffer instruction.
func (st *Subtarget) MaxBufferOffset() int64 {
	if st.Gen >= GFX12 {
		return 1<<23 - 1
	}
	return 1<<12 - 1
}

// FlatOffsetBits is the width of the signed offset of a flat, global or scratch instruction.
func (st *Subtarget) FlatOffsetBits() int {
	switch {
	case st.Gen >= GFX12:
		return 24
	case st.Gen == GFX10:
		return 12
	}
	return 13
}

// MaxNSASize is the most separate address registers that an image instruction takes; 0 if they must be a tuple.
func (st *Subtarget) MaxNSASize(sampler bool) int {
	switch {
	case st.Gen < GFX10:
		return 0
	case st.Gen == GFX10 && st.Has(GFX103Insts):
		return 13
	case st.Gen >= GFX12 && sampler:
		return 4
	}
	return 5
}

// MaxWavesPerEU is the most waves that an execution unit holds.
func (st *Subtarget) MaxWavesPerEU() int {
	switch {
	case st.Has(GFX90AInsts):
		return 8
	case st.Gen < GFX10:
		return 10
	case st.Has(GFX103Insts):
		return 16
	}
	return 20
}

// AddressableSGPRs is the number of scalar registers that an instruction can name.
func (st *Subtarget) AddressableSGPRs() int {
	switch {
	case st.Has(SGPRInitBug):
		return 96
	case st.Gen >= GFX10:
		return 106
	case st.Gen >= GFX8:
		return 102
	}
	return 104
}
