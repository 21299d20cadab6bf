package regbank

import (
	"slices"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Place says where the hardware wants an operand.
type Place uint8

// The places.
const (
	AsItIs Place = iota
	InSGPR
	InVGPR
	InAGPR
	InLaneMask
	// PerLane is a vector register, or for a boolean a lane mask.
	PerLane
	// FromFirstLane is a scalar input on which all lanes are bound to agree, so that the first one's will do.
	FromFirstLane
	// ByWaterfall is a scalar input on which lanes may differ; the instruction then runs once for each value.
	ByWaterfall
)

// Signature describes an intrinsic or an opcode that needs no rewrite, to both ways of choosing banks.
type Signature struct {
	// places has one for each operand; the last stands for the rest too.
	places func(*mir.Instr) []Place
	// scalar tells whether the scalar ALU has the operation as well. It is nil if it never has.
	scalar func(*mir.Instr) bool
}

// AppendPlaces appends the place of each explicit operand, none of them PerLane.
func (s Signature) AppendPlaces(all []Place, mi *mir.Instr) []Place {
	given := s.places(mi)
	for i := range mi.NumExplicit() {
		switch place := given[min(i, len(given)-1)]; {
		case place != PerLane:
			all = append(all, place)
		case mi.Type(i) == mir.S1:
			all = append(all, InLaneMask)
		default:
			all = append(all, InVGPR)
		}
	}
	return all
}

// OnScalarALU reports whether all operands may be scalar instead.
func (s Signature) OnScalarALU(mi *mir.Instr) bool { return s.scalar != nil && s.scalar(mi) }

// Uniformity gives what the place of the first result tells: target.AlwaysUniform, target.NeverUniform or nothing.
func (s Signature) Uniformity(mi *mir.Instr) target.Flags {
	switch s.places(mi)[0] {
	case InSGPR:
		return target.AlwaysUniform
	case InLaneMask, InAGPR:
		return target.NeverUniform
	}
	return 0
}

type signatures struct {
	opcodes    *op.Table[Signature]
	intrinsics map[target.Intrinsic]Signature
}

// ofOpcodes and ofCalls are built apart, since many compilations have no intrinsic left by then.
var ofOpcodes = sync.OnceValue(func() *op.Table[Signature] {
	t := &signatures{opcodes: &op.Table[Signature]{}}
	t.arithmeticOpcodes()
	t.stateOpcodes()
	t.memoryOpcodes()
	return t.opcodes
})

var ofCalls = sync.OnceValue(func() map[target.Intrinsic]Signature {
	t := &signatures{intrinsics: make(map[target.Intrinsic]Signature, 400)}
	t.arithmeticCalls()
	t.matrixCalls()
	t.laneCalls()
	t.stateCalls()
	t.pixelCalls()
	t.memoryCalls()
	return t.intrinsics
})

// SignatureOf describes an instruction: by its intrinsic if its opcode is one of G_INTRINSIC's, else by the opcode.
func SignatureOf(code op.Code, id target.Intrinsic) (Signature, bool) {
	if code.IsIntrinsic() {
		s, ok := ofCalls()[id]
		return s, ok
	}
	return ofOpcodes().Get(code)
}

func (t *signatures) add(s Signature, codes ...op.Code) {
	for _, code := range codes {
		*t.opcodes.At(code) = s
	}
}

func (t *signatures) call(s Signature, ids ...target.Intrinsic) {
	for _, id := range ids {
		t.intrinsics[id] = s
	}
}

// fixed places the operands in order.
func fixed(places ...Place) Signature {
	return Signature{places: func(*mir.Instr) []Place { return places }}
}

// results is the start of an intrinsic's signature.
type results []Place

// giving, with from, places an intrinsic's results and its arguments; taking is for one without a result.
func giving(places ...Place) results { return places }

func (r results) from(arguments ...Place) Signature {
	const name = AsItIs // the operand that says which intrinsic it is
	return fixed(slices.Concat(r, []Place{name}, arguments)...)
}

func taking(arguments ...Place) Signature { return giving().from(arguments...) }

func machine(mi *mir.Instr) *isa.Machine { return mi.Func().Target.(*isa.Machine) }

// vector is an operation of the vector ALU alone.
func vector() Signature { return fixed(PerLane) }

// scalarIf is an operation of the vector ALU that the scalar one has under a condition.
func scalarIf(exists func(*mir.Instr) bool) Signature {
	return Signature{places: vector().places, scalar: exists}
}

func either() Signature { return scalarIf(func(*mir.Instr) bool { return true }) }

func withFeature(feature subtarget.Feature) Signature {
	return scalarIf(func(mi *mir.Instr) bool { return machine(mi).Has(feature) })
}

// floatWith is for operations that the scalar ALU has, given a feature, on 16 and 32 bits.
func floatWith(feature subtarget.Feature) Signature {
	return scalarIf(func(mi *mir.Instr) bool {
		return machine(mi).Has(feature) && (mi.Type(0) == mir.S32 || mi.Type(0) == mir.S16) &&
			mi.Type(mi.NumExplicit()-1).Bits() != 64
	})
}

// image places an image instruction, whose descriptors must be scalar.
func image(mi *mir.Instr) []Place {
	about := intrinsic.ImageOf(mi.Intrinsic())
	places := append(slices.Repeat([]Place{InVGPR}, mi.NumDefs()+1+about.Rsrc), ByWaterfall)
	if about.Sampler {
		places = append(places, ByWaterfall)
	}
	return append(places, AsItIs)
}

// rayTracing places the instructions whose last register is the descriptor of a tree of boxes.
func rayTracing(mi *mir.Instr) []Place {
	last := mi.NumExplicit() - 1
	for !mi.Operand(last).IsReg() {
		last--
	}
	return append(slices.Repeat([]Place{InVGPR}, last), ByWaterfall)
}

// accumulating places a matrix instruction whose sources may be in either vector file.
func accumulating(mi *mir.Instr) []Place {
	f, m := mi.Func(), machine(mi)
	source := func(i int) Place {
		if Of(f, mi.Reg(i)) == isa.AGPRBank {
			return InAGPR
		}
		return InVGPR
	}
	if mi.Operand(5).IsReg() { // a sparse one, with an index
		return []Place{InAGPR, AsItIs, source(2), source(3), InAGPR, source(5)}
	}
	sum := InVGPR
	declined := m.Has(subtarget.GFX90AInsts) && f.IR.Attrs.Value("amdgpu-agpr-alloc") == "0"
	if m.Has(subtarget.MAIInsts) && !declined {
		sum = InAGPR
	}
	return []Place{sum, AsItIs, source(2), source(3), sum, InVGPR}
}
