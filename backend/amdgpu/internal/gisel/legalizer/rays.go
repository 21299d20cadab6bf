package legalizer

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// intersectRay lays out the address of a ray query: the node, the ray's extent, its origin, and its direction with the
// inverse of that. GFX10 takes single words; later processors take a register tuple for each.
func (g gcn) intersectRay(h *helper, mi *mir.Instr) result {
	if !g.Has(subtarget.GFX10AEncoding) {
		h.F.Diagnose(fn.NotOnSubtarget)
	}
	node := mi.Reg(2)
	extent := mi.Reg(3)
	origin := mi.Reg(4)
	direction := mi.Reg(5)
	inverse := mi.Reg(6)
	halves, triple := mi.Type(5).Elem() == s16, mir.Vector(3, s32)
	lanes := func(r mir.Reg) []mir.Reg { return h.Unmerge(h.F.Type(r).Elem(), r)[:3] }

	address := []mir.Reg{node, extent}
	if g.Gen >= subtarget.GFX11 {
		address = append(address, h.Op(op.G_BUILD_VECTOR, triple, lanes(origin)...))
		if halves {
			forward, backward := lanes(direction), lanes(inverse)
			words := make([]mir.Reg, 3)
			for i := range words {
				words[i] = h.Op(op.G_BITCAST, s32, h.Op(op.G_BUILD_VECTOR, mir.V2S16, backward[i], forward[i]))
			}
			address = append(address, h.Op(op.G_BUILD_VECTOR, triple, words...))
		} else {
			address = append(address,
				h.Op(op.G_BUILD_VECTOR, triple, lanes(direction)...),
				h.Op(op.G_BUILD_VECTOR, triple, lanes(inverse)...))
		}
	} else {
		if mi.Type(2) == s64 {
			address = append(h.Unmerge(s32, node), extent)
		}
		address = append(address, lanes(origin)...)
		parts := append(lanes(direction), lanes(inverse)...)
		for i := 0; halves && i < len(parts); i += 2 {
			address = append(address, h.Op(op.G_MERGE_VALUES, s32, parts[i], parts[i+1]))
		}
		if !halves {
			address = append(address, parts...)
		}
	}
	separate := g.Gen >= subtarget.GFX11 || g.Has(subtarget.GFX103Insts)
	if !separate {
		address = []mir.Reg{h.Op(op.G_BUILD_VECTOR, mir.Vector(len(address), s32), address...)}
	}
	code := h.F.Target.(*isa.Machine).RayQuery(mi.Type(2).Bits(), halves, separate)
	operands := slices.Concat([]mir.Operand{mir.Def(mi.Reg(0)), mir.Imm(int(code))}, mir.Uses(address...))
	query := h.Instr(isa.G_AMDGPU_BVH_INTERSECT_RAY,
		append(operands, mir.Use(mi.Reg(7)), mir.Imm(pick(halves, 1, 0)))...)
	query.Mem = []*mir.MemOperand{{
		Place: mir.Place{AddrSpace: addrspace.BufferResource}, Flags: mir.MemLoad | mir.MemDereferenceable,
		Type: mi.Type(0), BaseAlign: 16,
	}}
	return replaced
}

// intersectWide joins the ray's extent and its mask of instances, for a query of eight boxes.
func (g gcn) intersectWide(h *helper, mi *mir.Instr, generic, code op.Code) result {
	if g.Gen < subtarget.GFX12 {
		h.F.Diagnose(fn.NotOnSubtarget)
	}
	const node, extent, mask, rest = 4, 5, 6, 7
	pair := h.Op(op.G_BUILD_VECTOR, mir.V2S32, mi.Reg(extent), h.Op(op.G_ANYEXT, s32, mi.Reg(mask)))
	inputs := []mir.Operand{mir.Imm(int(code)), mir.Use(mi.Reg(node)), mir.Use(pair)}
	query := h.Instr(generic, slices.Concat(mi.Operands()[:mi.NumDefs()], inputs, mi.Operands()[rest:])...)
	query.Mem = []*mir.MemOperand{{
		Place: mir.Place{AddrSpace: addrspace.BufferResource}, Flags: mir.MemLoad | mir.MemDereferenceable,
		Type: mi.Type(0), BaseAlign: 64,
	}}
	return replaced
}
