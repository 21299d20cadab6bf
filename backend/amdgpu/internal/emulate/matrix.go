package emulate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir"
)

// A matrix product is a stand-in: each lane's share of the result is a hash of its shares of the operands. That checks
// the registers, the operation and its modifiers, but not the product.

// matrix gives the step of an intrinsic. Its operands are the matrices, among them a sparse one's indices, and
// constants: a sign before each integer factor, and after the last matrix the other modifiers.
func (m *machine) matrix(o *interp.Op, name string) interp.Step {
	if o.Call == nil || strings.Contains(name, "scale") {
		return nil
	}
	full := strings.TrimPrefix(o.Call.CalledFunction().Name, "llvm.amdgcn.")
	matrices := 3
	if hasAnyPrefix(name, "swmmac", "smfmac") {
		matrices = 4
	}
	var operands []int
	var flags []word
	for k := range o.In {
		if o.Src[k].Size() > 1 && len(operands) < matrices {
			operands = append(operands, k)
		} else {
			flags = append(flags, known(o.In[k][0].Uint()))
		}
	}
	return m.standIn(o, squash(full), false, func(i int) []word {
		words := padded(slices.Clone(flags), matrixFlags)
		for _, k := range operands {
			words = append(words, padded(wordsOf(o.In[k][i]), maxTuple)...)
		}
		return words
	}, func(a answer) interp.Value { return a.value(o.Dst[0].Size()) })
}

// matrixFlags is the most constants that an intrinsic has.
const matrixFlags = 3

func matrixInstruction(m *machine, in *instr) func() {
	const signs = 0x8000_8000
	// From GFX940 on, a mnemonic also counts the blocks, as in 4x4x1_16b_f32.
	parts := slices.DeleteFunc(strings.Split(in.name, "_"), func(part string) bool {
		_, err := strconv.Atoi(strings.TrimSuffix(part, "B"))
		return err == nil
	})
	name, sources := squash(strings.Join(parts, "")), in.sources[:3]
	isInteger := strings.Contains(in.name, "_IU")
	sparse := hasAnyPrefix(in.name, "V_SWMMAC", "V_SMFMAC")
	flags := []word{known(in.number("cbsz")), known(in.number("abid")), known(in.number("blgp"))}
	switch {
	case in.has("neg"):
		flags[2] = known(packFields(list(in.modifiers["neg"]), 1))
	case isInteger:
		flags = []word{
			known(bit(sources[0].mods&negated != 0)), known(bit(sources[1].mods&negated != 0)), known(bit(in.clamp)),
		}
	case strings.HasPrefix(in.name, "V_WMMA"):
		flags[0] = known(bit(sources[2].mods&fromHigh != 0))
	}
	if sparse {
		sources = []operand{sources[0], sources[1], in.result, sources[2]}
	}
	halfResult := strings.Contains(in.name, "MMA_F16") || strings.Contains(in.name, "MMA_BF16")
	element := kind{'f', 32}
	if strings.Contains(in.name, "MFMA_F64") {
		element.width = 64
	} else if halfResult {
		element.width = 16
	}
	return func() {
		for lane := range m.running() {
			words := slices.Clone(flags)
			for k, o := range sources {
				var part []word
				if o.kind == register {
					part = m.wordsIn(lane, o)
				} else {
					part = m.splat(o, element, in)
				}
				var clear, flip uint32
				switch {
				case isInteger:
				case k < 2:
					flip = uint32(bit(o.mods&negated != 0)<<15 | bit(o.mods&highNegated != 0)<<31)
				case k == 2:
					sign := uint32(signs)<<(32-32*bit(halfResult)) | 1<<31
					clear, flip = sign*uint32(bit(o.mods&highNegated != 0)), sign*uint32(bit(o.mods&negated != 0))
				}
				for i := range part {
					part[i].bits = part[i].bits&^clear ^ flip
				}
				if k == 3 {
					part[0].bits >>= uint64(in.number("index_key")) * uint64(m.indexBits(in))
				}
				words = append(words, padded(part, maxTuple)...)
			}
			m.assign(in.result, lane, m.repeat(lane, name[1:], words, false).value(in.result.width))
		}
		for i := range in.result.dwords() {
			m.arrived(in.result.slot+i, "overwrites")
		}
	}
}

// indexBits is the width of the indices of a sparse matrix that one lane holds.
func (m *machine) indexBits(in *instr) int {
	if m.waveSize == 64 && !strings.Contains(in.name, "X64") && !strings.HasSuffix(in.name, "IU4") {
		return 8
	}
	return 16
}

// splat gives the dwords of an accumulator that is an inline constant.
func (m *machine) splat(o operand, element kind, in *instr) []word {
	v := uint64(encoded(o, element).imm)
	if strings.Contains(in.name, "MMA_BF16") && o.kind == realImmediate {
		v = interp.Round(mir.BFloat, o.real)
	}
	return wordsOf(interp.Known(interp.Word(element.width, v).Bits.Repeat(in.result.width)))
}
