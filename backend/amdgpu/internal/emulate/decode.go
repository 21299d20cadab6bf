package emulate

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
)

// decode reads an instruction of assembly at an address, or gives nil. It halts if the text has no encoding.
func (m *machine) decode(text string, pc uint64, f *routine) *instr {
	text = strings.TrimSpace(text)
	all := words(text)
	if len(all) == 0 {
		return nil
	}
	name, encoding := readMnemonic(all[0], m.st.Gen)
	in := &instr{
		name: name, unit: unitOf(name), text: func() string { return text }, pc: pc,
		setsExec: strings.HasPrefix(text, "v_cmpx_"), short: hasShortConstant(name),
		keepsHalf: keepsHalf(all[0], m.st.Gen),
	}
	m.current = in
	for _, word := range all[1:] {
		if !m.addWord(in, word, f) {
			return nil
		}
	}
	if !in.place() || !in.modify(encoding) {
		return nil
	}
	m.checkEncoding(in, encoding)
	return in
}

// addWord takes a word as an operand, a label or a modifier.
func (m *machine) addWord(in *instr, word string, f *routine) bool {
	// An image instruction's flag for short addresses looks like a register.
	if o, ok := parseOperand(word); ok &&
		(word != "a16" || !strings.HasPrefix(in.name, "IMAGE_") || in.operands == nil) {
		in.operands = append(in.operands, o)
		return true
	}
	if to := f.labels[word]; to != nil {
		in.label = to.block
		return true
	}
	if inner, ok := enclosed(word, "[", "]"); ok {
		return !slices.ContainsFunc(words(inner), func(part string) bool { return !m.addWord(in, part, f) })
	}
	if strings.Contains(word, "@") || strings.Contains(word, ".L") {
		v, ok := m.relocate(word, in.pc, f)
		in.operands = append(in.operands, literal(int64(uint32(v))))
		return ok
	}
	key, value, joined := strings.Cut(word, ":")
	if open := strings.IndexByte(word, '('); !joined && open > 0 {
		key, value = word[:open], strings.TrimSuffix(word[open+1:], ")")
	}
	if in.modifiers == nil {
		in.modifiers = map[string]string{}
	}
	in.modifiers[key] = value
	return true
}

// assign gives the operands to the places in order, if there is one for each.
func (in *instr) assign(places ...*operand) bool {
	if len(places) != len(in.operands) {
		return false
	}
	for i, to := range places {
		*to = in.operands[i]
	}
	return true
}

// place gives each operand its role.
func (in *instr) place() bool {
	rest := in.operands
	o := operationOf(in)
	switch {
	case in.unit >= scalarMemory:
		return isCacheControl(in.name) || in.placeMemory()
	case o == nil && slices.Contains(onlyReading, in.name):
	case o == nil || o.result.width > 0:
		if len(rest) > 0 {
			in.result, rest = rest[0], rest[1:]
		}
	}
	if o != nil && in.unit != scalarALU && o.carryOut {
		in.carry = physical(isa.Null)
		if len(rest) > len(o.sources) || !in.setsExec && len(rest) > 0 {
			in.carry, rest = rest[0], rest[1:]
		}
	}
	in.sources = slices.Clone(rest)
	if accumulates(in.name) {
		in.sources = append(in.sources, in.result)
	} else if in.name == "S_ADDK_I32" || in.name == "S_MULK_I32" {
		in.sources = slices.Insert(in.sources, 0, in.result)
	}
	if o == nil {
		return len(in.operands) >= leastOperands(in.name)
	}
	extra := len(in.sources) - len(o.sources)
	return (extra == 0 || extra == 1 && o.carryIn) && (o.result.width == 0 || in.result.kind == register)
}

// onlyReading lists the instructions outside the table of operations whose first operand is no result.
var onlyReading = []string{
	"S_SETPC_B64", "S_SETREG_B32", "S_SETREG_IMM32_B32", "S_DENORM_MODE", "S_ROUND_MODE", "S_SET_GPR_IDX_ON",
	"S_WAITCNT", "S_WAITCNT_VSCNT", "S_WAITCNT_VMCNT", "S_WAITCNT_LGKMCNT", "S_WAIT_LOADCNT", "S_WAIT_STORECNT",
	"S_WAIT_DSCNT", "S_WAIT_KMCNT", "S_WAIT_SAMPLECNT", "S_WAIT_BVHCNT", "S_WAIT_LOADCNT_DSCNT",
	"S_WAIT_STORECNT_DSCNT", "S_TRAP", "S_BARRIER_WAIT", "S_BARRIER_SIGNAL", "EXP",
}

// leastOperands is how many operands an instruction outside the table of operations reads without looking.
func leastOperands(name string) int {
	switch {
	case hasAnyPrefix(name, "V_MAD_MIX", "V_FMA_MIX", "V_PERMLANE16_B", "V_PERMLANEX16_B", "V_MFMA", "V_WMMA",
		"V_SWMMAC", "V_SMFMAC") || name == "EXP":
		return 4
	case hasAnyPrefix(name, "V_READLANE", "V_WRITELANE", "V_PK_MOV", "IMAGE_"):
		return 3
	case hasAnyPrefix(name, "V_READFIRST", "V_SWAP", "V_PERMLANE", "V_MOVREL", "S_MOVREL", "S_SETREG", "S_GETREG",
		"S_SWAPPC", "S_SET_GPR_IDX_ON") || strings.Contains(name, "EXEC_B"):
		return 2
	case name != "S_WAITCNT" && slices.Contains(onlyReading, name) || name == "S_GETPC_B64":
		return 1
	}
	return 0
}

func (in *instr) placeMemory() bool {
	t, isTransfer := parseTransfer(in.name)
	loads := isTransfer && !t.stores
	switch in.unit {
	case scalarMemory:
		ok := in.assign(&in.result, &in.base, &in.scalarOffset)
		if in.scalarOffset.kind == immediate {
			in.offset, in.scalarOffset = in.scalarOffset.imm, operand{}
		}
		return ok
	case bufferMemory:
		ok := in.assign(&in.data, &in.address, &in.base, &in.scalarOffset)
		if strings.Contains(in.name, "_LOAD_") || strings.Contains(in.name, "_ATOMIC_") && in.returnsOld() {
			in.result = in.data
		}
		return ok
	case localMemory:
		var places []*operand
		if loads || strings.Contains(in.name, "_RTN_") || hasAnyPrefix(in.name, "DS_SWIZ", "DS_PERM", "DS_BPERM") {
			places = append(places, &in.result)
		}
		places = append(places, &in.address, &in.data, &in.data1)
		return len(in.operands) > 0 && in.assign(places[:min(len(places), len(in.operands))]...)
	}
	places := []*operand{&in.address}
	if !loads {
		places = append(places, &in.data)
	}
	if in.unit != flatMemory {
		places = append(places, &in.base)
	}
	if loads || !isTransfer && in.returnsOld() {
		places = slices.Insert(places, 0, &in.result)
	}
	return in.assign(places...)
}

// returnsOld reports whether an atomic instruction asks for what memory held.
func (in *instr) returnsOld() bool {
	return in.has("glc") || in.has("sc0") || strings.HasSuffix(in.modifiers["th"], "RETURN")
}

var (
	sourceBits = map[string]modifiers{
		"op_sel": fromHigh, "op_sel_hi": highFromHigh, "neg_lo": negated, "neg_hi": highNegated,
	}
	selectionNames = map[string]field{
		"BYTE_0": {0, 8}, "BYTE_1": {8, 8}, "BYTE_2": {16, 8}, "BYTE_3": {24, 8},
		"WORD_0": {0, 16}, "WORD_1": {16, 16}, "DWORD": {0, 32},
	}
	restNames = map[string]rest{"UNUSED_PAD": zeroed, "UNUSED_SEXT": signExtended, "UNUSED_PRESERVE": preserved}

	// The other modifiers that the plain instructions of the vector ALU and of memory may have. What is not understood
	// keeps a function from being checked.
	aluModifiers    = strings.Fields("clamp mul div dst_sel dst_unused src0_sel src1_sel bitop3")
	memoryModifiers = strings.Fields(
		"offset offset0 offset1 offen idxen addr64 gds format glc slc dlc scc sc0 sc1 nt nv th scope")
)

// modify applies the modifiers, and reports whether all are understood.
func (in *instr) modify(e encoding) bool {
	if in.unit == packedALU && !in.has("op_sel_hi") {
		for i := range in.sources {
			in.sources[i].mods |= highFromHigh
		}
	}
	if e == withSDWA {
		in.sdwa = &selections{
			result: selectionNames[in.modifiers["dst_sel"]], rest: restNames[in.modifiers["dst_unused"]],
			sources: [3]field{selectionNames[in.modifiers["src0_sel"]], selectionNames[in.modifiers["src1_sel"]]},
		}
	}
	if e == withDPP {
		in.dpp = readDPP(in)
		if in.dpp == nil {
			return false
		}
	}
	for key, value := range in.modifiers {
		if mod := sourceBits[key]; mod != 0 {
			in.modifySources(mod, list(value))
			continue
		}
		known := slices.Contains(aluModifiers, key) || in.dpp != nil
		if in.unit >= scalarMemory {
			known = slices.Contains(memoryModifiers, key)
		}
		if !known && specialFor(in) == nil {
			return false
		}
	}
	in.clamp, in.scale = in.has("clamp"), float64(in.number("mul"))
	if in.has("div") {
		in.scale = 0.5
	}
	in.offset += in.number("offset") + in.number("offset0")
	in.offset1, in.gds = in.number("offset1"), in.has("gds")
	in.byOffset, in.byIndex = in.has("offen"), in.has("idxen")
	in.by64 = in.has("addr64")
	return true
}

// modifySources takes a bit for each source. One more bit of op_sel is for the result.
func (in *instr) modifySources(mod modifiers, bits []int64) {
	for i, set := range bits {
		switch {
		case set == 0:
		case i < len(in.sources):
			in.sources[i].mods |= mod
		case mod == fromHigh && in.unit == vectorALU:
			in.toHighHalf = true
		}
	}
}
