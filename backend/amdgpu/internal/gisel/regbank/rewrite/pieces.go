package rewrite

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/gisel/regbank"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Short sequences that several rewrites build.

// ExtensionFor gives the extension of its inputs under which an operation gives the same low bits.
func ExtensionFor(code op.Code) op.Code {
	switch code {
	case op.G_ASHR, op.G_SMIN, op.G_SMAX, op.G_ABS:
		return op.G_SEXT
	case op.G_LSHR, op.G_UMIN, op.G_UMAX:
		return op.G_ZEXT
	}
	return op.G_ANYEXT
}

// Unpack extends the halves of a scalar <2 x s16> to 32 bits each. llc's two passes zero-extend in opposite orders.
func Unpack(b *mir.Builder, ext op.Code, packed mir.Reg, highFirst bool) [2]mir.Reg {
	word := regbank.SGPR(mir.S32)
	bits := b.Op(op.G_BITCAST, word, packed)
	low, shift := bits, op.G_LSHR
	switch ext {
	case op.G_SEXT:
		low, shift = b.Value(op.G_SEXT_INREG, word, mir.Use(bits), mir.Imm(16)), op.G_ASHR
	case op.G_ZEXT:
		if !highFirst {
			low = b.Op(op.G_AND, word, bits, b.Constant(word, 0xffff))
		}
	}
	high := b.Op(shift, word, bits, b.Constant(word, 16))
	if ext == op.G_ZEXT && highFirst {
		low = b.Op(op.G_AND, word, bits, b.Constant(word, 0xffff))
	}
	return [2]mir.Reg{low, high}
}

// HighHalf builds the upper 32 bits of the extension ext of low.
func HighHalf(b *mir.Builder, ext op.Code, dst mir.RegInfo, low mir.Reg) mir.Reg {
	switch ext {
	case op.G_ZEXT:
		return b.Constant(dst, 0)
	case op.G_SEXT:
		return b.Op(op.G_ASHR, dst, low, b.Constant(dst, 31))
	}
	return b.Undef(dst)
}

// PackField builds the second operand of S_BFE: the offset in bits 0 to 5, and the width from bit 16.
func PackField(b *mir.Builder, offset, width mir.Reg) mir.Reg {
	word := regbank.SGPR(mir.S32)
	return b.Op(op.G_OR, word, b.Op(op.G_AND, word, offset, b.Constant(word, 63)),
		b.Op(op.G_SHL, word, width, b.Constant(word, 16)))
}

// LowField extends the low bits of a vector register with G_UBFX or G_SBFX, given zero and the constant width.
// V_BFE reads a width of 32 as 0, which llc 21 overlooks.
func LowField(b *mir.Builder, extract op.Code, word, zero, width mir.Reg, bits int64) mir.Reg {
	if bits == 32 {
		return word
	}
	return b.Op(extract, regbank.VGPR(mir.S32), word, zero, width)
}

// ScalarExtract gives the S_BFE for a type.
func ScalarExtract(signed bool, t mir.Type) op.Code {
	codes := [...]op.Code{isa.S_BFE_U32, isa.S_BFE_U64}
	if signed {
		codes = [...]op.Code{isa.S_BFE_I32, isa.S_BFE_I64}
	}
	return codes[t.Bits()/64]
}
