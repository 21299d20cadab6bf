package emulate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/interp"
)

// What a shader exchanges with the rest of the pipeline has stand-ins too: exports, messages and interpolation.

const nullTarget = 9

// exportTargets gives the number of the first target of each kind.
var exportTargets = map[string]int{
	"mrt": 0, "mrtz": 8, "null": nullTarget, "pos": 12, "prim": 20, "dual_src_blend": 21, "param": 32,
}

// export gives the step of an intrinsic whose operands are the target, the channels, the data and whether it is the
// last. Compressed data has two channels in each operand.
func (m *machine) export(o *interp.Op, compressed bool) interp.Step {
	perOperand := 1
	if compressed {
		perOperand = 2
	}
	if o.Imm(0) == nullTarget {
		return func(*interp.Wave) {}
	}
	return m.standIn(o, "export ", true, func(i int) []word {
		channels := o.Imm(1) & 15
		words := []word{known(o.Imm(0)), known(channels), known(o.In[2+4/perOperand][i].Uint())}
		for c := range 4 {
			words = append(words, wordsOf(o.In[2+c/perOperand][i].Unless(channels>>c&1 == 0))...)
		}
		return words
	}, nil)
}

func exportInstruction(m *machine, in *instr) func() {
	name := words(in.text())[1]
	stem := strings.TrimRight(name, "0123456789")
	n, _ := strconv.Atoi(name[len(stem):])
	first, ok := exportTargets[stem]
	switch {
	case !ok:
		return nil
	case first == nullTarget:
		return func() {}
	}
	channels := 0
	for c, o := range in.sources[:4] {
		channels |= int(bit(o.kind == register)) << c
	}
	return func() {
		for lane := range m.running() {
			header := []word{known(first + n), known(channels), known(bit(in.has("done")))}
			m.repeat(lane, "export ", append(header, m.wordsIn(lane, in.sources[:4]...)...), true)
		}
	}
}

// message gives the step of s.sendmsg, of which only m0 is compared.
func (m *machine) message(o *interp.Op) interp.Step {
	return m.standIn(o, "message ", true, func(int) []word { return wordsOf(m.w.Uniform(o.In[1])) }, nil)
}

func messageInstruction(m *machine, in *instr) func() {
	if in.modifiers["sendmsg"] == "MSG_DEALLOC_VGPRS" {
		return func() {}
	}
	return func() {
		for lane := range m.running() {
			m.repeat(lane, "message ", m.wordsIn(lane, physical(isa.M0)), false)
		}
		m.issue(operand{}, scalarLoads)
	}
}

// interpolations gives the instruction for each intrinsic. The operands of both end in the channel, the attribute and
// m0.
var interpolations = map[string]string{
	"interp.p1": "V_INTERP_P1_F32", "interp.p2": "V_INTERP_P2_F32", "interp.mov": "V_INTERP_MOV_F32",
	"lds.param.load": "LDS_PARAM_LOAD",
}

func (m *machine) interpolation(o *interp.Op, name string) interp.Step {
	return m.standIn(o, interpolations[name], false, func(i int) (words []word) {
		for _, r := range o.In {
			words = append(words, wordsOf(r[i])...)
		}
		return words
	}, func(a answer) interp.Value { return a.value(32) })
}

func interpolationInstruction(m *machine, in *instr) func() {
	var attribute []word
	var sources []operand
	for _, text := range words(in.text())[1:] {
		if rest, ok := strings.CutPrefix(text, "attr"); ok {
			n, channel, _ := strings.Cut(rest, ".")
			index, _ := parseInt(n)
			attribute = []word{known(strings.Index("xyzw", channel)), known(index)}
		} else if i := slices.Index([]string{"p10", "p20", "p0"}, text); i >= 0 {
			sources = append(sources, number(int64(i)))
		}
	}
	if in.name == "V_INTERP_P2_F32" {
		sources = append(sources, in.result)
	}
	sources = append(sources, in.sources...)
	if in.result.kind != register || in.clamp || in.scale != 0 ||
		slices.ContainsFunc(sources, func(o operand) bool { return o.mods != 0 }) {
		return nil
	}
	return func() {
		for lane := range m.running() {
			words := slices.Concat(m.wordsIn(lane, sources...), attribute, m.wordsIn(lane, physical(isa.M0)))
			m.write(in.result, lane, uint64(m.repeat(lane, in.name, words, false).dword(0)))
		}
	}
}
