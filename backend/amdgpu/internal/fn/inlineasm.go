package fn

// An INLINEASM has its text, a word of AsmEffects, and then for each constraint an AsmGroup and the operands of that.

// AsmEffects says what inline assembly does beside writing its results.
type AsmEffects int64

// The effects, by their bits in MIR.
const (
	AsmSideEffects AsmEffects = 1
	AsmAlignsStack AsmEffects = 2
	AsmMayLoad     AsmEffects = 8
	AsmMayStore    AsmEffects = 16
	AsmConvergent  AsmEffects = 32
)

// AsmKind is what a group of operands is for.
type AsmKind int64

// The kinds, by their numbers in MIR.
const (
	AsmUse AsmKind = iota + 1
	AsmDef
	AsmEarlyDef
	AsmClobber
	AsmImmediate
	AsmMemory
)

// AsmGroup packs a kind, a count of operands, and a class or the group that it is tied to.
type AsmGroup int64

const (
	asmCountShift, asmDetailShift = 3, 16
	asmTied                       = 1 << 31
)

// FirstAsmGroup is the index of the first group's operand.
const FirstAsmGroup = 2

// NewAsmGroup describes one operand; detail is zero, or one more than LLVM's number of its class.
func NewAsmGroup(kind AsmKind, detail int) AsmGroup {
	return AsmGroup(int64(kind) | 1<<asmCountShift | int64(detail)<<asmDetailShift)
}

// TiedAsmGroup describes an input in the register of an earlier group.
func TiedAsmGroup(to int) AsmGroup { return NewAsmGroup(AsmUse, to) | asmTied }

// Kind tells what the operands are for.
func (g AsmGroup) Kind() AsmKind { return AsmKind(g & (1<<asmCountShift - 1)) }

// Count is the number of operands that follow.
func (g AsmGroup) Count() int { return int(g & (1<<asmDetailShift - 1) >> asmCountShift) }
