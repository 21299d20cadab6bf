package legalizer

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// imageCall is an image intrinsic on its way to the registers that the instruction takes. An address operand that is
// packed into another stays in place as $noreg.
type imageCall struct {
	*helper
	*intrinsic.Image
	g        gcn
	mi       *mir.Instr
	args     int // the index of the first argument
	a16, g16 bool
}

func (c *imageCall) arg(i int) *mir.Operand { return c.mi.Operand(c.args + i) }

func (g gcn) image(h *helper, mi *mir.Instr) result {
	c := imageCall{helper: h, Image: intrinsic.ImageOf(mi.Intrinsic()), g: g, mi: mi, args: mi.NumDefs() + 1}
	withStatus, gradients := mi.NumDefs() == 2, c.NumGradients > 0
	var data mir.Type
	if c.Store || !c.NoReturn {
		data = mi.Type(pick(c.Store, 1, 0))
	}
	d16 := data.Elem() == s16 && !c.Atomic
	c.a16 = mi.Type(c.args+c.CoordStart) == s16
	c.g16 = mi.Type(c.args+c.GradientStart) == s16 && (gradients || !g.Has(subtarget.G16))
	lanes := 0
	if !c.Atomic {
		mask := c.arg(c.DMask)
		if mask.Imm() == 0 && withStatus { // a status needs at least one component
			mask.SetImm(1)
		}
		if lanes = pick(c.Gather4, 4, bits.OnesCount64(uint64(mask.Imm()))); lanes == 0 && !c.NoReturn && !c.Store {
			h.Undef(out(mi))
			return replaced
		}
	}
	switch {
	case c.Store:
		mi.SetOp(pick(d16, isa.G_AMDGPU_INTRIN_IMAGE_STORE_D16, isa.G_AMDGPU_INTRIN_IMAGE_STORE))
	case c.NoReturn:
		mi.SetOp(isa.G_AMDGPU_INTRIN_IMAGE_LOAD_NORET)
	default:
		mi.SetOp(pick(d16, isa.G_AMDGPU_INTRIN_IMAGE_LOAD_D16, isa.G_AMDGPU_INTRIN_IMAGE_LOAD))
	}
	if gradients && !g.Has(subtarget.G16) && c.a16 != c.g16 ||
		c.a16 && !g.Has(subtarget.A16) && !g.Has(subtarget.R128A16) {
		return failed
	}
	if c.AtomicX2 {
		c.arg(0).SetReg(h.Merge(mir.Vector(2, data), c.arg(0).Reg(), c.arg(1).Reg()))
		c.arg(1).SetReg(0)
	}
	c.packAddress()
	mi.Add(mir.Imm(pick(c.a16, 1, 0) | pick(c.g16, 2, 0)))
	switch {
	case c.Store && d16 && data.IsVector():
		c.arg(0).SetReg(g.d16Data(h, c.arg(0).Reg(), true))
	case c.Store || c.NoReturn || c.Atomic:
	case lanes > data.Lanes() || data.Lanes() > 4:
		return failed
	default:
		c.unpackResult(lanes, withStatus)
	}
	return edited
}

// packAddress pairs 16-bit values, and joins the registers that the encoding cannot name one by one.
func (c *imageCall) packAddress() {
	regs := c.mi.Regs(c.args+c.VAddrStart, c.args+c.VAddrEnd)
	if c.a16 || c.g16 {
		regs = c.pairHalves(regs)
	}
	most, threshold := c.g.MaxNSASize(c.Sampler), 2
	if n, err := strconv.Atoi(c.F.IR.Attrs.Value("amdgpu-nsa-threshold")); err == nil && c.g.Gen < subtarget.GFX12 {
		threshold = max(n, threshold)
	}
	separate := 0
	switch {
	case !c.g.Has(subtarget.NSAEncoding) || len(regs) < threshold:
	case len(regs) <= most:
		separate = len(regs)
	case c.g.Has(subtarget.PartialNSAEncoding):
		separate = most - 1
	}
	if rest := regs[separate:]; len(rest) > 1 {
		t := c.F.Type(rest[0])
		regs = append(regs[:separate], c.Merge(t.WithLanes(t.Lanes()*len(rest)), rest...))
	}
	regs = append(regs, make([]mir.Reg, c.NumVAddrs-len(regs))...)
	for i, r := range regs {
		c.arg(c.VAddrStart + i).SetReg(r)
	}
}

// pairHalves gives the address as <2 x s16> registers. A pair never spans the two directions of gradients.
func (c *imageCall) pairHalves(regs []mir.Reg) (packed []mir.Reg) {
	first, half := c.GradientStart-c.VAddrStart, c.NumGradients/2
	groups := slices.Collect(slices.Chunk(regs[:first], 1))
	for _, group := range append(groups, regs[first:first+half], regs[first+half:first+2*half], regs[first+2*half:]) {
		for len(group) > 0 {
			switch {
			case c.F.Type(group[0]) != s16:
				packed, group = append(packed, c.Cast(v2s16, group[0])), group[1:]
			case len(group) == 1:
				packed, group = append(packed, c.Merge(v2s16, group[0], c.Undef(s16))), nil
			default:
				packed, group = append(packed, c.Merge(v2s16, group[:2]...)), group[2:]
			}
		}
	}
	return packed
}

// unpackResult makes the instruction write just the registers that the hardware does, with the status last, and builds
// the intrinsic's results from those.
func (c *imageCall) unpackResult(lanes int, withStatus bool) {
	t := c.mi.Type(0)
	packed := t.Elem() == s16 && !c.g.Has(subtarget.UnpackedD16VMEM)
	dwords, piece := pick(packed, (lanes+1)/2, lanes), pick(packed && !withStatus, v2s16, s32)
	written := piece.WithLanes(piece.Lanes() * (dwords + pick(withStatus, 1, 0)))
	if !withStatus && (written == t || !t.IsVector()) {
		return
	}
	whole, dst := c.Retarget(c.mi, 0, written)
	regs := []mir.Reg{whole}
	if written != piece {
		regs = make([]mir.Reg, dwords, dwords+1)
		for i := range regs {
			regs[i] = pick(t == s32, mir.Reg(dst), c.F.NewReg(piece))
		}
		if withStatus {
			status := c.mi.Reg(1)
			c.mi.RemoveOperand(1)
			c.UnmergeInto(append(regs, status), whole)
		} else {
			c.UnmergeInto(regs, whole)
		}
	}
	switch {
	case t == s32:
		return
	case t == s16 || t == v2s16 && packed:
		c.helper.Op(pick(t == s16, op.G_TRUNC, op.G_BITCAST), dst, regs[0])
		return
	case t.Elem() == s16 && piece == s32:
		piece = pick(packed, v2s16, s16)
		for i := range regs {
			regs[i] = c.helper.Op(pick(packed, op.G_BITCAST, op.G_TRUNC), piece, regs[i])
		}
	}
	switch {
	case t == mir.V3S16 && packed && dwords == 1:
		c.Pad(dst, regs[0])
	case t == mir.V3S16 && packed:
		if withStatus {
			whole = c.Merge(v4s16, regs...)
		}
		c.Shorten(dst, whole)
	default:
		for len(regs)*piece.Bits() < t.Bits() {
			regs = append(regs, c.Undef(piece))
		}
		c.Merge(dst, regs...)
	}
}
