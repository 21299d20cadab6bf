package emulate

import (
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
)

// words cuts a line at the commas and spaces outside brackets.
func words(line string) []string {
	var all []string
	depth, start := 0, 0
	for i := range len(line) + 1 {
		switch {
		case i == len(line) || depth == 0 && (line[i] == ',' || line[i] == ' ' || line[i] == '\t'):
			if i > start {
				all = append(all, line[start:i])
			}
			start = i + 1
		case line[i] == '(' || line[i] == '[':
			depth++
		case line[i] == ')' || line[i] == ']':
			depth--
		}
	}
	return all
}

var namedRegisters = map[string]mir.Reg{
	"vcc": isa.VCC, "vcc_lo": isa.VCCLo, "vcc_hi": isa.VCCHi,
	"exec": isa.EXEC, "exec_lo": isa.EXECLo, "exec_hi": isa.EXECHi,
	"m0": isa.M0, "null": isa.Null, "scc": isa.SCC, "src_scc": isa.SCC,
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
		if !ok {
			continue
		}
		from, to, isRange := strings.Cut(strings.Trim(rest, "[]"), ":")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 == nil && err2 == nil && 0 <= first && first <= last && last < min(file.size, first+32) {
			o := physical(file.at(first, last-first+1))
			if half != "" {
				o.width, o.shift = 16, 16*int(bit(half == "h"))
			}
			return o, true
		}
	}
	return operand{}, false
}

func startsNumber(word string) bool {
	digits := strings.TrimPrefix(word, "-")
	return digits != "" && '0' <= digits[0] && digits[0] <= '9'
}

func parseInt(word string) (int64, bool) {
	if !startsNumber(word) {
		return 0, false
	}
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

// list reads "[a,b,...]".
func list(text string) (values []int64) {
	for word := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
		v, _ := parseInt(word)
		values = append(values, v)
	}
	return values
}

var wrappers = [...]struct {
	open, end string
	mod       modifiers
}{{"-", "", negated}, {"neg(", ")", negated}, {"|", "|", absolute}, {"abs(", ")", absolute}, {"sext(", ")", extended}}

// constants are the values that the assembler knows by name. The last two are a stack's base that a loader fills in.
var constants = map[string]int64{
	"gpr_idx(SRC0)": indexSource, "gpr_idx(DST)": indexResult, "SCRATCH_RSRC_DWORD0": 0, "SCRATCH_RSRC_DWORD1": 0,
}

// hardwareRegisters gives the numbers of those that s_getreg and s_setreg may name, without "HW_REG_" and "WAVE_".
var hardwareRegisters = map[string]int64{
	"MODE": hwMode, "STATUS": 2, "TRAPSTS": 3, "SH_MEM_BASES": hwMemoryBases,
	"FLAT_SCR_LO": hwFlatScratchLo, "FLAT_SCR_HI": hwFlatScratchHi,
	"SCRATCH_BASE_LO": hwFlatScratchLo, "SCRATCH_BASE_HI": hwFlatScratchHi,
}

// inverseTwoPi is how the inline constant 1/(2 pi) is kept, whatever its width.
const inverseTwoPi = 0.15915494

// literal is a constant that takes a dword after the instruction.
func literal(v int64) operand { return operand{kind: immediate, imm: v, width: 32} }

func parseOperand(word string) (operand, bool) {
	if o, ok := parseRegister(word); ok {
		return o, true
	}
	if v, ok := parseInt(word); ok {
		if v > 64 && v == int64(uint32(v)) {
			return literal(v), true
		}
		return number(v), true
	}
	if startsNumber(word) {
		v, err := strconv.ParseFloat(word, 64)
		if word == "0.15915494309189532" {
			v = inverseTwoPi
		}
		return operand{kind: realImmediate, real: v}, err == nil
	}
	for _, w := range wrappers {
		if inner, ok := enclosed(word, w.open, w.end); ok {
			o, ok := parseOperand(inner)
			o.mods |= w.mod
			return o, ok
		}
	}
	if inner, ok := enclosed(word, "hwreg(", ")"); ok {
		fields := append(words(inner), "0", "32", "")
		id, ok := hardwareRegisters[strings.TrimPrefix(strings.TrimPrefix(fields[0], "HW_REG_"), "WAVE_")]
		if !ok {
			id, ok = parseInt(fields[0])
		}
		offset, _ := parseInt(fields[1])
		size, _ := parseInt(fields[2])
		return number(id | offset<<6 | (size-1)<<11), ok
	}
	if v, ok := constants[word]; ok {
		return number(v), true
	}
	return operand{}, word == "off"
}
