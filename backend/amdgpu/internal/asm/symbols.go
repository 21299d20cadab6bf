package asm

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

// A symbol is the name that some generations have for a number. These were observed with llvm-mc 21.1.8.
type symbol struct {
	number int64
	name   string
	// from and to are the first and the last generation, if not all have it.
	from, to subtarget.Generation
	needs    subtarget.Feature
}

func (p *printer) nameOf(number int64, symbols []symbol) string {
	for _, s := range symbols {
		if s.number == number && p.M.Gen >= s.from && (s.to == 0 || p.M.Gen <= s.to) && p.M.Has(s.needs) {
			return s.name
		}
	}
	return ""
}

var hardwareRegisters = []symbol{
	{number: 1, name: "MODE"},
	{number: 2, name: "STATUS"},
	{number: 3, name: "TRAPSTS", to: 11},
	{number: 4, name: "HW_ID", to: 9},
	{number: 4, name: "STATE_PRIV", from: 12},
	{number: 5, name: "GPR_ALLOC"},
	{number: 6, name: "LDS_ALLOC"},
	{number: 7, name: "IB_STS"},
	{number: 10, name: "PERF_SNAPSHOT_DATA", from: 12},
	{number: 11, name: "PERF_SNAPSHOT_PC_LO", from: 12},
	{number: 12, name: "PERF_SNAPSHOT_PC_HI", from: 12},
	{number: 15, name: "SH_MEM_BASES", from: 9, to: 11},
	{number: 15, name: "PERF_SNAPSHOT_DATA1", from: 12},
	{number: 16, name: "TBA_LO", from: 9, to: 10},
	{number: 16, name: "PERF_SNAPSHOT_DATA2", from: 12},
	{number: 17, name: "TBA_HI", from: 9, to: 10},
	{number: 17, name: "EXCP_FLAG_PRIV", from: 12},
	{number: 18, name: "TMA_LO", from: 9, to: 10},
	{number: 18, name: "PERF_SNAPSHOT_PC_LO", from: 11, to: 11},
	{number: 18, name: "EXCP_FLAG_USER", from: 12},
	{number: 19, name: "TMA_HI", from: 9, to: 10},
	{number: 19, name: "PERF_SNAPSHOT_PC_HI", from: 11, to: 11},
	{number: 19, name: "TRAP_CTRL", from: 12},
	{number: 20, name: "XCC_ID", from: 9, to: 9, needs: subtarget.GFX940Insts},
	{number: 20, name: "FLAT_SCR_LO", from: 10, to: 11},
	{number: 20, name: "SCRATCH_BASE_LO", from: 12},
	{number: 21, name: "SQ_PERF_SNAPSHOT_DATA", from: 9, to: 9, needs: subtarget.GFX940Insts},
	{number: 21, name: "FLAT_SCR_HI", from: 10, to: 11},
	{number: 21, name: "SCRATCH_BASE_HI", from: 12},
	{number: 22, name: "SQ_PERF_SNAPSHOT_DATA1", from: 9, to: 9, needs: subtarget.GFX940Insts},
	{number: 22, name: "XNACK_MASK", from: 10, to: 10, needs: subtarget.XNACKSupport},
	{number: 23, name: "SQ_PERF_SNAPSHOT_PC_LO", from: 9, to: 9, needs: subtarget.GFX940Insts},
	{number: 23, name: "HW_ID1", from: 10},
	{number: 24, name: "SQ_PERF_SNAPSHOT_PC_HI", from: 9, to: 9, needs: subtarget.GFX940Insts},
	{number: 24, name: "HW_ID2", from: 10},
	{number: 25, name: "POPS_PACKER", from: 10, to: 10},
	{number: 27, name: "PERF_SNAPSHOT_DATA", from: 11, to: 11},
	{number: 29, name: "SHADER_CYCLES", from: 10, to: 11, needs: subtarget.ShaderCyclesRegister},
	{number: 29, name: "SHADER_CYCLES_LO", from: 12},
	{number: 30, name: "SHADER_CYCLES_HI", from: 12},
	{number: 31, name: "DVGPR_ALLOC_LO", from: 12},
	{number: 32, name: "DVGPR_ALLOC_HI", from: 12},
}

func (p *printer) hardwareRegister(v int64) string {
	bits := isa.DecodeHardwareField(v)
	name := itoa(bits.Register)
	if known := p.nameOf(int64(bits.Register), hardwareRegisters); known != "" {
		name = "HW_REG_" + known
	}
	if bits.Offset != 0 || bits.Width != 32 {
		name += ", " + itoa(bits.Offset) + ", " + itoa(bits.Width)
	}
	return "hwreg(" + name + ")"
}

var (
	messages = []symbol{
		{number: 1, name: "INTERRUPT"},
		{number: 2, name: "GS", to: 10},
		{number: 2, name: "HS_TESSFACTOR", from: 11},
		{number: 3, name: "GS_DONE", to: 10},
		{number: 3, name: "DEALLOC_VGPRS", from: 11},
		{number: 4, name: "SAVEWAVE", from: 8, to: 10},
		{number: 5, name: "STALL_WAVE_GEN", from: 9, to: 11},
		{number: 6, name: "HALT_WAVES", from: 9, to: 11},
		{number: 7, name: "ORDERED_PS_DONE", from: 9, to: 10},
		{number: 8, name: "EARLY_PRIM_DEALLOC", from: 9, to: 10},
		{number: 9, name: "GS_ALLOC_REQ", from: 9},
		{number: 10, name: "GET_DOORBELL", from: 9, to: 10},
		{number: 11, name: "GET_DDID", from: 10, to: 10},
		{number: 15, name: "SYSMSG", to: 10},
		{number: 128, name: "RTN_GET_DOORBELL", from: 11},
		{number: 129, name: "RTN_GET_DDID", from: 11},
		{number: 130, name: "RTN_GET_TMA", from: 11},
		{number: 131, name: "RTN_GET_REALTIME", from: 11},
		{number: 132, name: "RTN_SAVE_WAVE", from: 11},
		{number: 133, name: "RTN_GET_TBA", from: 11},
		{number: 134, name: "RTN_GET_TBA_TO_PC", from: 11},
		{number: 135, name: "RTN_GET_SE_AID_ID", from: 12},
	}
	systemOperations = []symbol{
		{number: 1, name: "ECC_ERR_INTERRUPT", to: 10},
		{number: 2, name: "REG_RD", to: 10},
		{number: 3, name: "HOST_TRAP_ACK", to: 8},
		{number: 4, name: "TTRACE_PC", to: 10},
	}
	geometryOperations = [8]string{"NOP", "CUT", "EMIT", "EMIT_CUT"}
)

// message spells the operand of s_sendmsg: by name if it is valid, else by its fields if it has no other bits.
func (p *printer) message(v int64) string {
	id := field(v, 0, 4)
	operation := field(v, 4, 3)
	stream := field(v, 8, 2)
	if p.M.Gen >= subtarget.GFX11 {
		id = field(v, 0, 8)
		operation = 0
		stream = 0
	}
	switch name := p.nameOf(id, messages); {
	case name == "GS_DONE" && operation == 0 && stream == 0:
		return "sendmsg(MSG_GS_DONE, GS_OP_NOP)"
	case name == "GS" || name == "GS_DONE":
		if operation != 0 && geometryOperations[operation] != "" {
			return fmt.Sprintf("sendmsg(MSG_%s, GS_OP_%s, %d)", name, geometryOperations[operation], stream)
		}
	case name == "SYSMSG":
		if action := p.nameOf(operation, systemOperations); action != "" && stream == 0 {
			return "sendmsg(MSG_SYSMSG, SYSMSG_OP_" + action + ")"
		}
	case name != "" && operation == 0 && stream == 0:
		return "sendmsg(MSG_" + name + ")"
	}
	if v == id|operation<<4|stream<<8 {
		return fmt.Sprintf("sendmsg(%d, %d, %d)", id, operation, stream)
	}
	return itoa(v)
}

// A buffer's format is a layout of components and a kind of number. Before GFX10 each has a field; since, one
// number counts through the pairs that exist.
var (
	layouts = [16]string{
		"INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8",
		"32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
	}
	numberKinds = [8]string{"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"}
)

func unifiedFormats(gen subtarget.Generation) []string {
	integers := numberKinds[:6:6]
	names := []string{"INVALID"}
	for _, layout := range layouts[1:15] {
		kinds := append(integers, "FLOAT")
		switch layout {
		case "8", "8_8", "8_8_8_8", "2_10_10_10":
			kinds = integers
		case "32", "32_32", "32_32_32", "32_32_32_32":
			kinds = []string{"UINT", "SINT", "FLOAT"}
		case "10_11_11", "11_11_10":
			if gen >= subtarget.GFX11 {
				kinds = []string{"FLOAT"}
			}
		case "10_10_10_2":
			kinds = integers
			if gen >= subtarget.GFX11 {
				kinds = []string{"UNORM", "SNORM", "UINT", "SINT"}
			}
		}
		for _, kind := range kinds {
			names = append(names, layout+"_"+kind)
		}
	}
	return names
}

// usualFormat is 8_UNORM, which is not written.
const usualFormat = 1

func (p *printer) bufferFormat(format int64) string {
	if p.M.Gen >= subtarget.GFX10 {
		if names := unifiedFormats(p.M.Gen); uint64(format) < uint64(len(names)) {
			return "[BUF_FMT_" + names[format] + "]"
		}
		return itoa(format)
	}
	layout, kind := field(format, 0, 4), field(format, 4, 3)
	if format != layout|kind<<4 {
		return itoa(format)
	}
	var names []string
	if layout != usualFormat {
		names = append(names, "BUF_DATA_FORMAT_"+layouts[layout])
	}
	if numberKinds[kind] == "RESERVED_6" && p.M.Gen < subtarget.GFX8 {
		names = append(names, "BUF_NUM_FORMAT_SNORM_OGL")
	} else if kind != 0 {
		names = append(names, "BUF_NUM_FORMAT_"+numberKinds[kind])
	}
	return "[" + strings.Join(names, ",") + "]"
}

// swizzle spells the offset of ds_swizzle_b32, whose high bits choose how the others are read.
func (p *printer) swizzle(v int64) string {
	const quadMode, rotateMode, fftMode = 0x8000, 0xc000, 0xe000
	switch modern := p.M.Gen >= subtarget.GFX9; {
	case v < quadMode:
		return maskSwizzle(field(v, 0, 5), field(v, 5, 5), field(v, 10, 5))
	case v&^0xff == quadMode:
		return fmt.Sprintf("swizzle(QUAD_PERM,%d,%d,%d,%d)", field(v, 0, 2), field(v, 2, 2), field(v, 4, 2),
			field(v, 6, 2))
	case modern && v >= fftMode:
		return fmt.Sprintf("swizzle(FFT,%d)", field(v, 0, 5))
	case modern && v >= rotateMode:
		return fmt.Sprintf("swizzle(ROTATE,%d,%d)", field(v, 10, 1), field(v, 5, 5))
	}
	return itoa(v)
}

// maskSwizzle spells the swizzle in which lane n reads lane (n & and | or) ^ xor of its 32.
func maskSwizzle(and, or, xor int64) string {
	isPowerOfTwo := func(n int64) bool { return bits.OnesCount64(uint64(n)) == 1 }
	onlyXor := and == 31 && or == 0 && xor != 0
	switch group := 32 - and; {
	case onlyXor && isPowerOfTwo(xor):
		return "swizzle(SWAP," + itoa(xor) + ")"
	case onlyXor && isPowerOfTwo(xor+1):
		return "swizzle(REVERSE," + itoa(xor+1) + ")"
	case group > 1 && isPowerOfTwo(group) && or < group && xor == 0:
		return "swizzle(BROADCAST," + itoa(group) + "," + itoa(or) + ")"
	}
	// A letter for each bit of the lane's number, by what becomes of a 0 and of a 1: cleared, preserved, inverted or
	// set.
	letters := [2][2]byte{{'0', 'p'}, {'i', '1'}}
	ofZeros, ofOnes := or^xor, (and|or)^xor
	var mask []byte
	for i := 4; i >= 0; i-- {
		mask = append(mask, letters[field(ofZeros, i, 1)][field(ofOnes, i, 1)])
	}
	return `swizzle(BITMASK_PERM,"` + string(mask) + `")`
}
