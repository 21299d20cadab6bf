package mir

import "github.com/litrun/litrun/backend/internal/ir"

// FloatFormat is the format of a floating-point constant.
type FloatFormat uint8

// The floating-point formats.
const (
	Half FloatFormat = iota
	BFloat
	Single
	Double
)

// Bits is the width of the format.
func (f FloatFormat) Bits() int { return [...]int{16, 16, 32, 64}[f] }

// FloatOf gives the usual format of a scalar of 16, 32 or 64 bits.
func FloatOf(bits int) FloatFormat {
	switch bits {
	case 16:
		return Half
	case 32:
		return Single
	}
	return Double
}

// IR gives the format as a type of the IR.
func (f FloatFormat) IR() *ir.Type { return [...]*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double}[f] }

// Decode gives the value of the bits, exactly; a NaN keeps its payload.
func (f FloatFormat) Decode(bits uint64) float64 { return ir.FloatFromBits(f.IR(), bits) }

// Encode gives the bits of the value nearest to v, ties to even.
func (f FloatFormat) Encode(v float64) uint64 { return ir.FloatToBits(f.IR(), v) }

// FloatValue gives the value of a KindFloat.
func (o *Operand) FloatValue() float64 { return o.Format().Decode(uint64(o.Imm())) }
