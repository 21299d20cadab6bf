package emulate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// words cuts a line at the commas and spaces outside brackets.
func words(line string) []string {
	depth := 0
	return strings.FieldsFunc(line, func(r rune) bool {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		return depth == 0 && (r == ',' || r == ' ' || r == '\t')
	})
}

var namedRegisters = map[string]mir.Reg{
	"vcc": isa.VCC, "vcc_lo": isa.VCCLo, "vcc_hi": isa.VCCHi, "exec": isa.EXEC, "exec_lo": isa.EXECLo,
	"exec_hi": isa.EXECHi,
	"m0":      isa.M0, "null": isa.Null, "scc": isa.SCC, "src_scc": isa.SCC,
	"flat_scratch": isa.FlatScr, "flat_scratch_lo": isa.FlatScrLo, "flat_scratch_hi": isa.FlatScrHi,
	"src_shared_base": isa.SharedBase, "src_private_base": isa.PrivateBase,
	"src_shared_limit": isa.SharedLimit, "src_private_limit": isa.PrivateLimit,
}

var registerFiles = [...]struct {
	prefix string
	at     func(first, n int) mir.Reg
	size   int
}{{"v", isa.VGPR, isa.NumVGPRs}, {"s", isa.SGPR, isa.NumSGPRs}, {"a", isa.AGPR, isa.NumVGPRs}, {"ttmp", isa.TTMP, 16}}

func parseRegister(word string) (operand, bool) {
	if r, ok := namedRegisters[word]; ok {
		return physical(r), true
	}
	word, half, _ := strings.Cut(word, ".")
	for _, file := range registerFiles {
		rest, ok := strings.CutPrefix(word, file.prefix)
		from, to, isRange := strings.Cut(strings.Trim(rest, "[]"), ":")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if ok && err1 == nil && err2 == nil && 0 <= first && first <= last && last < min(file.size, first+32) {
			o := physical(file.at(first, last-first+1))
			if half != "" {
				o.width, o.shift = 16, 16*int(bit(half == "h"))
			}
			return o, true
		}
	}
	return operand{}, false
}

func parseInt(word string) (int64, bool) {
	if v, err := strconv.ParseInt(word, 0, 64); err == nil {
		return v, true
	}
	v, err := strconv.ParseUint(word, 0, 64)
	return int64(v), err == nil
}

func enclosed(word, open, end string) (string, bool) {
	inner, ok := strings.CutPrefix(word, open)
	inner, closed := strings.CutSuffix(inner, end)
	return inner, ok && closed
}

var wrappers = [...]struct {
	open, end string
	mod       int64
}{
	{"-", "", isa.ModNeg}, {"neg(", ")", isa.ModNeg}, {"|", "|", isa.ModAbs}, {"abs(", ")", isa.ModAbs},
	{"sext(", ")", modSext},
}

// symbols are the values that the assembler knows by name. The last two are the stack's base, which is not modelled.
var symbols = map[string]int64{
	"HW_REG_MODE": hwMode, "HW_REG_WAVE_MODE": hwMode, "HW_REG_FLAT_SCR_LO": hwFlatScratchLo,
	"HW_REG_FLAT_SCR_HI": hwFlatScratchHi,
	"gpr_idx(SRC0)":      1, "gpr_idx(DST)": 8, "SCRATCH_RSRC_DWORD0": 0, "SCRATCH_RSRC_DWORD1": 0,
}

func parseOperand(word string, labels map[string]*interp.Block) (operand, bool) {
	if o, ok := parseRegister(word); ok {
		return o, true
	}
	if v, ok := parseInt(word); ok {
		o := number(v)
		if !isa.IsInlineInt(v) && v == int64(uint32(v)) {
			o.width = 32
		}
		return o, true
	}
	if v, err := strconv.ParseFloat(word, 64); err == nil {
		if word == "0.15915494309189532" {
			v = 0.15915494
		}
		return operand{kind: realImmediate, real: v}, true
	}
	for _, w := range wrappers {
		if inner, ok := enclosed(word, w.open, w.end); ok {
			o, ok := parseOperand(inner, labels)
			o.mods |= w.mod
			return o, ok
		}
	}
	if inner, ok := enclosed(word, "hwreg(", ")"); ok {
		fields := append(words(inner), "0", "32", "")
		offset, _ := parseInt(fields[1])
		size, _ := parseInt(fields[2])
		return number(symbols[fields[0]] | offset<<6 | (size-1)<<11), true
	}
	if v, ok := symbols[word]; ok {
		return number(v), true
	}
	if to := labels[word]; to != nil {
		return operand{kind: immediate, label: to}, true
	}
	return operand{}, word == "off"
}

// find gives the instruction with a mnemonic, which may lack the suffix of its encoding.
func (m *machine) find(mnemonic string) *isa.Info {
	table := mnemonics(m.isa)
	if rest, dual := strings.CutPrefix(mnemonic, "v_dual_"); dual {
		mnemonic = "v_" + rest
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(mnemonic, "_e32"), "_e64")
	for _, spelling := range [...]string{mnemonic, mnemonic + "_e32", mnemonic + "_e64", stem} {
		if info := table[spelling]; info != nil {
			return info
		}
	}
	return nil
}

// parse reads an instruction, or gives nil.
func (m *machine) parse(text string, labels map[string]*interp.Block) *instr {
	text = strings.TrimSpace(text)
	all := words(text)
	if len(all) == 0 {
		return nil
	}
	in := &instr{
		text:     func() string { return text },
		named:    map[target.Role]operand{},
		setsExec: strings.HasPrefix(text, "v_cmpx_"),
	}
	if in.info = m.find(strings.Replace(all[0], "v_cmpx_", "v_cmp_", 1)); in.info == nil {
		return nil
	}
	switch in.name = operationName(in.info); {
	case text == "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)":
		in.name = "S_NOP"
		return in
	case slices.Contains(inert, in.name):
		return in
	case in.name == "S_WAITCNT" && strings.Contains(text, "("):
		return m.parseCounts(in, all[1:])
	}
	var operands []operand
	var modifiers []string
	for _, word := range all[1:] {
		if o, ok := parseOperand(word, labels); ok {
			operands = append(operands, o)
		} else {
			modifiers = append(modifiers, word)
		}
	}
	if !in.place(operands) {
		return nil
	}
	if in.info.Encoding == isa.VOP3P && !strings.Contains(in.name, "_MIX") && !strings.Contains(text, "op_sel_hi") {
		modifiers = append(modifiers, "op_sel_hi:[1,1,1]")
	}
	for _, word := range modifiers {
		if !in.modify(word) {
			return nil
		}
	}
	return in
}

func (m *machine) parseCounts(in *instr, fields []string) *instr {
	counts := m.isa.DecodeWait(-1)
	for _, field := range fields {
		name, count, _ := strings.Cut(strings.TrimSuffix(field, ")"), "(")
		i := slices.Index([]string{"vmcnt", "expcnt", "lgkmcnt"}, name)
		n, ok := parseInt(count)
		if i < 0 || !ok || n < 0 {
			return nil
		}
		counts[i] = int(n)
	}
	in.sources = []operand{number(m.isa.EncodeWait(counts))}
	return in
}

// roles lists the roles of the operands in the order of the text, given how many there are.
func (in *instr) roles(count int) (roles []target.Role) {
	info := in.info
	switch info.Encoding {
	case isa.SMEM:
		return []target.Role{isa.SDst, isa.SBase, isa.SOffset}[:min(count, 3)]
	case isa.MUBUF:
		return []target.Role{isa.VData, isa.VAddr, isa.SRsrc, isa.SOffset}[:min(count, 4)]
	case isa.Flat, isa.Global, isa.Scratch:
		roles = []target.Role{isa.VAddr}
		if info.HasOperand(isa.VData) {
			roles = append(roles, isa.VData)
		}
		if info.Encoding != isa.Flat {
			roles = append(roles, isa.SAddr)
		}
		if count > len(roles) {
			return append([]target.Role{isa.VDst}, roles...)
		}
		return roles[:count]
	}
	for _, desc := range info.Operands {
		if !desc.Tied && slices.Contains(written, desc.Role) {
			roles = append(roles, desc.Role)
		}
	}
	if !info.HasOperand(isa.SDst) && slices.Contains(info.ImplicitDefs, isa.VCC) {
		roles = slices.Insert(roles, info.Defs, isa.SDst)
	}
	switch {
	case in.setsExec && count < len(roles):
		return roles[1:]
	case count > len(roles) && slices.Contains(info.ImplicitUses, isa.VCC):
		return append(roles, isa.Src2)
	case strings.HasPrefix(in.name, "S_SETREG"):
		slices.Reverse(roles)
	case in.name == "S_ENDPGM":
		return nil
	}
	return roles
}

// written lists the roles that assembly spells by position.
var written = []target.Role{
	isa.NoRole, isa.VDst, isa.SDst, isa.Src0, isa.Src1, isa.Src2, isa.Imm, isa.Target, isa.VAddr, isa.VData, isa.Data1,
}

func (in *instr) place(operands []operand) bool {
	roles := in.roles(len(operands))
	if len(roles) != len(operands) {
		return false
	}
	if in.setsExec {
		in.named[isa.SDst] = physical(isa.Null)
	}
	for i, role := range roles {
		in.named[role] = operands[i]
		if (role == isa.VDst || role == isa.SDst) && operands[i].kind != register {
			return false
		}
	}
	if o := in.named[isa.SOffset]; in.info.Encoding == isa.SMEM && o.kind == immediate {
		in.named[isa.Offset], in.named[isa.SOffset] = o, operand{}
	}
	if in.info.Encoding == isa.MUBUF && !in.info.HasOperand(isa.VData) {
		in.named[isa.VDst] = in.named[isa.VData]
	}
	for _, desc := range in.info.Operands {
		switch desc.Role {
		case isa.Src0, isa.Src1, isa.Src2, isa.Imm, isa.Old:
			if desc.Tied {
				in.named[desc.Role] = in.destination()
			}
			in.sources = append(in.sources, in.named[desc.Role])
		}
	}
	if in.has(isa.Src2) && !in.info.HasOperand(isa.Src2) {
		in.sources = append(in.sources, in.named[isa.Src2])
	}
	return true
}

var (
	modifierRoles = map[string]target.Role{
		"offset": isa.Offset, "offset0": isa.Offset, "offset1": isa.Offset1, "clamp": isa.Clamp, "gds": isa.GDS,
		"mul": isa.OMod, "div": isa.OMod,
		"dst_sel": isa.DstSel, "dst_unused": isa.DstUnused, "src0_sel": isa.Src0Sel, "src1_sel": isa.Src1Sel,
	}
	modifierValues = map[string]int64{
		"": 1, "mul:2": 1, "mul:4": 2, "div:2": 3,
		"BYTE_0": isa.SelByte0, "BYTE_1": isa.SelByte1, "BYTE_2": isa.SelByte2, "BYTE_3": isa.SelByte3,
		"WORD_0": isa.SelWord0, "WORD_1": isa.SelWord1, "DWORD": isa.SelDword,
		"UNUSED_PAD": isa.UnusedPad, "UNUSED_SEXT": isa.UnusedSext, "UNUSED_PRESERVE": isa.UnusedPreserve,
	}
	modifierBits = map[string]int64{
		"op_sel": isa.ModOpSel0, "op_sel_hi": isa.ModOpSel1, "neg_lo": isa.ModNeg, "neg_hi": isa.ModNegHi,
	}
	cachePolicies = []string{"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th", "scope"}
)

// modify applies a named modifier, and reports whether it is known.
func (in *instr) modify(word string) bool {
	key, value, _ := strings.Cut(word, ":")
	switch {
	case modifierRoles[key] == isa.OMod:
		in.named[isa.OMod] = number(modifierValues[word])
		return modifierValues[word] != 0
	case modifierRoles[key] != isa.NoRole:
		v, ok := modifierValues[value]
		if !ok {
			v, ok = parseInt(value)
		}
		in.named[modifierRoles[key]] = number(v)
		return ok
	case modifierBits[key] != 0:
		for i, set := range strings.Split(strings.Trim(value, "[]"), ",") {
			if set == "1" && i < len(in.sources) {
				in.sources[i].mods |= modifierBits[key]
			} else if set == "1" && in.info.Encoding == isa.VOP3 && len(in.sources) > 0 {
				in.sources[0].mods |= isa.ModDstOpSel
			}
		}
	case word == "offen":
		in.byOffset = true
	case word == "idxen":
		in.byIndex = true
	case in.info.Encoding == isa.MUBUF && strings.Contains(in.name, "ATOMIC") &&
		(word == "glc" || word == "sc0" || strings.Contains(value, "RETURN")):
		in.named[isa.VDst] = in.named[isa.VData]
	default:
		return slices.Contains(cachePolicies, key)
	}
	return true
}
