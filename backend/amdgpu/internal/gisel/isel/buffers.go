package isel

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

func (t *tables) buffers() {
	// The generic instructions are named after the operations, and opcodes are numbered in the order of their names.
	for code := isa.G_AMDGPU_ATOMIC_CMPXCHG; code < isa.G_SI_CALL; code++ {
		switch name := isa.Name(code); {
		case strings.HasPrefix(name, "G_AMDGPU_S_BUFFER_LOAD"):
			t.code((*selector).scalarBufferLoad, code)
		case strings.HasPrefix(name, "G_AMDGPU_BUFFER_"), strings.HasPrefix(name, "G_AMDGPU_TBUFFER_"):
			t.code((*selector).buffer, code)
		case strings.HasPrefix(name, "G_AMDGPU_INTRIN_IMAGE_"):
			t.code((*selector).image, code)
		}
	}
}

// cachePolicy keeps the bits of an intrinsic's policy operand that the instruction has.
func (s *selector) cachePolicy(aux int64) (policy int64, swizzle int64) {
	if s.m.Gen >= subtarget.GFX12 {
		return aux & (isa.CPolHintMask | isa.CPolScope), aux >> 6 & 1
	}
	return aux & (isa.CPolGLC | isa.CPolSLC | isa.CPolDLC | isa.CPolSCC), aux >> 3 & 1
}

// bufferOperation completes an operation's name with the size of its data, or gives "".
func (s *selector) bufferOperation(mi *mir.Instr, name string) string {
	name, tfe := strings.CutSuffix(name, "_TFE")
	t := mi.Type(0)
	words := (t.Bits()+31)/32 - bitIf(tfe, 1)
	components := [...]string{"", "_X", "_XY", "_XYZ", "_XYZW"}
	switch {
	case strings.HasPrefix(name, "BUFFER_ATOMIC_"):
		name = s.atomicName(strings.TrimPrefix(name, "BUFFER_ATOMIC_"), t, false, s.f.HasUses(mi.Reg(0)))
		if name == "" {
			return ""
		}
		return "BUFFER_" + name
	case words > 4 || t.HasPointers() && !hasInstructions(t):
		return ""
	case strings.HasSuffix(name, "_D16") && s.m.Has(subtarget.UnpackedD16VMEM):
		name += components[words] + "_gfx80"
	case strings.HasSuffix(name, "_D16"):
		name += components[min(mi.Mem[0].Type.Bits()/16, 4)]
	case strings.HasSuffix(name, "_FORMAT"):
		name += components[words]
	case strings.HasSuffix(name, "_LOAD"), strings.HasSuffix(name, "_STORE"):
		name += "_" + scalarWidth(4*words, false)
	}
	if tfe {
		name += "_TFE"
	}
	return name
}

// buffer selects an instruction whose operands are: data, descriptor, index, vector offset, scalar offset, immediate
// offset, the format if it is typed, the cache policy, and whether the index counts.
func (s *selector) buffer(mi *mir.Instr) bool {
	name := s.bufferOperation(mi, strings.TrimPrefix(mi.Desc.Name, "G_AMDGPU_"))
	if name == "" {
		return false
	}
	last := mi.Len() - 1
	typed := name[0] == 'T'
	atomic := mi.Is(target.MayLoad) && mi.Is(target.MayStore)
	at := last - 6 - bitIf(typed, 1)
	policy, swizzle := s.cachePolicy(mi.Imm(last - 1))
	scalarOffset := mi.Reg(at + 3)
	if s.m.Gen >= subtarget.GFX12 {
		name += "_VBUFFER"
		if s.isConstant(scalarOffset, 0) {
			scalarOffset = isa.Null
		}
	}
	mode, address := s.bufferMode(mi.Reg(at+1), mi.Reg(at+2), mi.Imm(last) != 0)
	var dst mir.Reg
	var fields []field
	switch {
	case mi.Op == isa.G_AMDGPU_BUFFER_ATOMIC_CMPSWAP:
		s.settle(mi.Reg(1), mi.Reg(2))
		bits := mi.Type(0).Bits()
		fields = []field{reg(isa.VData, s.sequence(mir.InClass(s.m.VGPRClass(2*bits)), bits, mi.Reg(1), mi.Reg(2)))}
	case mi.Is(target.MayStore):
		fields = []field{reg(isa.VData, mi.Reg(at-1))}
	default:
		dst = mi.Reg(0)
	}
	switch {
	case atomic && s.f.HasUses(mi.Reg(0)):
		dst = mi.Reg(0)
		mode = mode + "_RTN"
		policy = policy | isa.CPolGLC
	case !atomic && mi.Is(target.MayStore):
		mode += "_exact"
	}
	s.emitAccess(mi, named(name+mode), dst, append(fields, reg(isa.VAddr, address), reg(isa.SRsrc, mi.Reg(at)),
		reg(isa.SOffset, scalarOffset), imm(isa.Offset, mi.Imm(at+4)), imm(isa.Format, mi.Imm(at+5)),
		imm(isa.CPol, policy), imm(isa.Swizzle, swizzle)))
	return true
}

func (s *selector) bufferMode(index, offset mir.Reg, indexed bool) (string, mir.Reg) {
	switch noOffset := s.isConstant(offset, 0); {
	case noOffset && indexed:
		return "_IDXEN", index
	case noOffset:
		return "_OFFSET", 0
	case !indexed:
		return "_OFFEN", offset
	}
	s.settle(index, offset)
	return "_BOTHEN", s.sequence(mir.InClass(s.m.VGPRClass(64)), 32, index, offset)
}

func (s *selector) scalarBufferLoad(mi *mir.Instr) bool {
	width := scalarWidth(mi.Type(0).Bytes(), false)
	if kind, narrow := strings.CutPrefix(mi.Desc.Name, "G_AMDGPU_S_BUFFER_LOAD_"); narrow {
		width = scalarWidth(1+bitIf(kind[1:] == "SHORT", 1), kind[0] == 'S')
	}
	if width == "" || !s.scalar(mi.Reg(0)) {
		return false
	}
	mode, fields := "_SGPR", []field{reg(isa.SOffset, mi.Reg(2))}
	if s.m.Gen >= subtarget.GFX9 {
		mode = "_SGPR_IMM"
		base, bytes := regbank.BaseAndOffset(s.f, mi.Reg(2))
		add := s.f.SourceBy(op.G_ADD, mi.Reg(2))
		if encoded, ok := s.scalarOffset(bytes, true); ok && bytes >= 0 && add != nil && add.Has(mir.NoUnsignedWrap) {
			fields = []field{reg(isa.SOffset, base), imm(isa.Offset, encoded)}
		}
	}
	if bytes, ok := s.f.DirectConstant(mi.Reg(2)); ok {
		if constantMode, offset := s.constantScalarOffset(int64(uint32(bytes)), true); constantMode != "" {
			mode, fields = constantMode, []field{offset}
		}
	}
	if len(mi.Mem) == 1 && mode != "_IMM_ci" {
		mode += s.replaySuffix(mi.Mem[0])
	}
	policy, _ := s.cachePolicy(mi.Imm(3))
	s.emitAccess(mi, named("S_BUFFER_LOAD_"+width+mode), mi.Reg(0),
		append(fields, reg(isa.SBase, mi.Reg(1)), imm(isa.CPol, policy)))
	return true
}
