package isa

import (
	"math"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Type says how a source operand reads an immediate.
type Type uint8

// The types. InlineOnly is added to one whose operand never takes a literal.
const (
	NoType Type = iota
	I16
	I32
	I64
	F16
	F32
	F64
	V2I16
	V2F16
	V2I32
	V2F32
	BF16
	V2BF16

	InlineOnly Type = 0x80
)

var types = [...]struct {
	name  string
	bits  int
	float bool
}{
	I16: {"i16", 16, false}, I32: {"i32", 32, false}, I64: {"i64", 64, false},
	F16: {"f16", 16, true}, F32: {"f32", 32, true}, F64: {"f64", 64, true},
	V2I16: {"v2i16", 32, false}, V2F16: {"v2f16", 32, true}, V2I32: {"v2i32", 64, false}, V2F32: {"v2f32", 64, true},
	BF16: {"bf16", 16, true}, V2BF16: {"v2bf16", 32, true},
}

// Value is the type without InlineOnly.
func (t Type) Value() Type { return t &^ InlineOnly }

// Bits is the width of the operand.
func (t Type) Bits() int { return types[t.Value()].bits }

// IsFloat reports whether the operand holds floating-point numbers.
func (t Type) IsFloat() bool { return types[t.Value()].float }

// inlineFloats are the floating-point values that need no literal; the last needs the Inv2piInlineImm feature.
var inlineFloats = [...]struct {
	text      string
	f16, bf16 uint16
	f32       uint32
	f64       uint64
}{
	{"0.5", 0x3800, 0x3f00, 0x3f000000, 0x3fe0 << 48},
	{"-0.5", 0xb800, 0xbf00, 0xbf000000, 0xbfe0 << 48},
	{"1.0", 0x3c00, 0x3f80, 0x3f800000, 0x3ff0 << 48},
	{"-1.0", 0xbc00, 0xbf80, 0xbf800000, 0xbff0 << 48},
	{"2.0", 0x4000, 0x4000, 0x40000000, 0x4000 << 48},
	{"-2.0", 0xc000, 0xc000, 0xc0000000, 0xc000 << 48},
	{"4.0", 0x4400, 0x4080, 0x40800000, 0x4010 << 48},
	{"-4.0", 0xc400, 0xc080, 0xc0800000, 0xc010 << 48},
	{"0.15915494", 0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
}

// IsInlineInt reports whether v is one of the integers that need no literal.
func IsInlineInt(v int64) bool { return v >= -16 && v <= 64 }

// InlineFloat gives the spelling of v if it is an inline floating-point constant of the type.
func (m *Machine) InlineFloat(v int64, t Type) (string, bool) {
	for i := range inlineFloats {
		f := &inlineFloats[i]
		var match bool
		switch t.Value() {
		case F16:
			match = uint16(v) == f.f16
		case BF16:
			match = uint16(v) == f.bf16
		case V2F16:
			match = uint32(v) == uint32(f.f16)
		case V2BF16:
			match = uint32(v) == uint32(f.bf16)
		case I64, F64:
			match = uint64(v) == f.f64
		case I32, F32, V2I16, V2I32, V2F32:
			match = uint32(v) == f.f32
		}
		if match {
			return f.text, i < len(inlineFloats)-1 || m.Has(subtarget.Inv2piInlineImm)
		}
	}
	return "", false
}

// InlineFloatIndex gives the place of a spelling from InlineFloat in the hardware's list of such constants.
func InlineFloatIndex(text string) int {
	for i := range inlineFloats {
		if inlineFloats[i].text == text {
			return i
		}
	}
	return -1
}

// IsInline reports whether an operand of the type can hold v without a literal.
func (m *Machine) IsInline(v int64, t Type) bool {
	switch t.Value() {
	case NoType:
		return false
	case I16:
		return IsInlineInt(v)
	case F16, BF16:
		if v < math.MinInt16 || v > math.MaxUint16 || !m.Has(subtarget.Insts16Bit) {
			return false
		}
		v = int64(int16(v))
	case I64, F64:
	default:
		v = int64(int32(v))
	}
	if IsInlineInt(v) {
		return true
	}
	_, ok := m.InlineFloat(v, t)
	return ok
}

// ConstantBusLimit is how many scalar registers and literals a vector instruction may read.
func (m *Machine) ConstantBusLimit(code op.Code) int {
	if m.Gen < subtarget.GFX10 {
		return 1
	}
	switch code {
	case V_LSHLREV_B64_e64, V_LSHLREV_B64_pseudo_e32, V_LSHLREV_B64_pseudo_e64, V_LSHRREV_B64_e64, V_ASHRREV_I64_e64:
		return 1
	}
	return 2
}

// HardwareField is the part of a hardware register that s_getreg or s_setreg names.
type HardwareField struct{ Register, Offset, Width int }

// The hardware registers that passes ask about.
const (
	HardwareMode       = 1
	HardwareTrapStatus = 3
)

// DecodeHardwareField takes the immediate of s_getreg or s_setreg apart.
func DecodeHardwareField(v int64) HardwareField {
	return HardwareField{Register: int(v & 63), Offset: int(v >> 6 & 31), Width: int(v>>11&31) + 1}
}

// Encode is the reverse of DecodeHardwareField.
func (h HardwareField) Encode() int64 { return int64(h.Register | h.Offset<<6 | (h.Width-1)<<11) }

// Mask has the bits of the register that the field covers.
func (h HardwareField) Mask() int64 { return (1<<h.Width - 1) << h.Offset }
