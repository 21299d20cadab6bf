package target

// Reg is a physical or a virtual register. All physical registers lie in one line of 32-bit slots. The number of one
// is its first 16-bit half on that line, shifted left by eight, plus its width in halves; so parts and overlaps are
// arithmetic.
type Reg uint32

// NoReg is the absence of a register, $noreg.
const NoReg Reg = 0

const virtualBit Reg = 1 << 31

// Virtual gives the virtual register %index.
func Virtual(index int) Reg { return Reg(index) | virtualBit }

// IsVirtual reports whether r is a virtual register.
func (r Reg) IsVirtual() bool { return r&virtualBit != 0 }

// IsPhysical reports whether r is a physical register.
func (r Reg) IsPhysical() bool { return int32(r) > 0 }

// Index is the number of a virtual register.
func (r Reg) Index() int { return int(r &^ virtualBit) }

// AtSlot gives the physical register that covers n slots from first.
func AtSlot(first, n int) Reg { return Reg(first<<9 + 2*n) }

// Slots gives the run of slots that a physical register touches.
func (r Reg) Slots() (first, n int) { return int(r >> 9), int(r&0xff+1) >> 1 }

// FirstBit is where on the line of slots a physical register begins.
func (r Reg) FirstBit() int { return int(r>>8) * 16 }

// Bits is the width of a physical register.
func (r Reg) Bits() int { return int(r&0xff) * 16 }

// Overlaps reports whether two physical registers share a bit.
func (r Reg) Overlaps(other Reg) bool { return r>>8 < other>>8+other&0xff && other>>8 < r>>8+r&0xff }

// SubReg is a run of bits within a register, in units of 16; zero is the whole register.
type SubReg uint16

// SubRegAt gives the part that starts at bit offset.
func SubRegAt(offset, bits int) SubReg { return SubReg(offset/16<<8 | bits/16) }

// Offset is the first bit of the part.
func (s SubReg) Offset() int { return int(s>>8) * 16 }

// Bits is the width of the part; zero for the whole register.
func (s SubReg) Bits() int { return int(s&0xff) * 16 }

// Compose gives part inner of part s.
func (s SubReg) Compose(inner SubReg) SubReg {
	if inner == 0 {
		return s
	}
	return SubRegAt(s.Offset()+inner.Offset(), inner.Bits())
}

// Bank is a register file, as far as generic instructions care. Banks are compared by address.
type Bank struct {
	Name string
}

// RegClass is a set of registers of one width. Classes are compared by address.
type RegClass struct {
	// ID is the target's own number for the class.
	ID   int
	Name string
	Bits int
	// Bank holds the class's registers; nil if they span several.
	Bank        *Bank
	Allocatable bool
	// Even marks a class of those tuples of another that start at an even register.
	Even bool
}

// RegMask is the set of registers that a call leaves alone.
type RegMask struct {
	Name      string
	Preserves func(Reg) bool
}
