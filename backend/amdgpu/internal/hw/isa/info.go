package isa

import (
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// Info is all that the table says about one instruction.
type Info struct {
	target.Desc
	Code     op.Code
	Encoding Encoding
	Traits   Traits
	Cost     Cost
	// Base is the operation without the suffixes of this form: V_ADD_F32 for V_ADD_F32_e64.
	Base string
	// Types runs parallel to Operands, and says how a source reads an immediate.
	Types []Type
	// The other forms of the operation, or op.Invalid. Commuted takes the first two sources the other way round.
	E32, E64, SDWA, DPP, True16, Fake16, Commuted op.Code
	// Image is set for image instructions.
	Image *ImageForm

	when  availability
	index [numRoles]int8
}

// At gives the position of the operand with the role, or -1.
func (i *Info) At(role target.Role) int { return int(i.index[role]) - 1 }

// HasOperand reports whether the instruction has an operand with the role.
func (i *Info) HasOperand(role target.Role) bool { return i.index[role] != 0 }

// Has reports whether the instruction has any of the traits.
func (i *Info) Has(t Traits) bool { return i.Traits&t != 0 }

// IsVMEM reports whether the instruction goes through the vector memory unit.
func (i *Info) IsVMEM() bool { return i.Encoding >= MUBUF && i.Encoding <= Scratch }

// IsFlat reports whether the instruction is a flat, global or scratch one.
func (i *Info) IsFlat() bool { return i.Encoding >= Flat && i.Encoding <= Scratch }

// IsVOP3 reports whether the instruction has one of the 64-bit vector ALU encodings.
func (i *Info) IsVOP3() bool { return i.Encoding == VOP3 || i.Encoding == VOP3P }

// Encoding is a family of machine encodings.
type Encoding uint8

// The encodings. A Pseudo has none, and must be replaced before the code is printed.
const (
	Pseudo Encoding = iota
	SOP1
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P
	SDWA
	DPP
	VINTRP
	VINTERP
	LDSDIR
	DS
	MUBUF
	MTBUF
	MIMG
	Flat
	Global
	Scratch
	Export
)

// Traits are an instruction's properties. The low half holds its target.Flags.
type Traits uint64

// The properties that only this target knows.
const (
	SALU Traits = 1 << (32 + iota)
	VALU
	MoveImm
	Compare
	// Accumulates marks an instruction whose last source is its result, and that has a three-address twin.
	Accumulates
	AtomicReturn
	AtomicNoReturn
	Matrix
	Dot
	True16
	Fake16
	// Exact marks a store or atomic that helper lanes must not run.
	Exact
	// NeedsWQM marks an instruction that reads the helper lanes of its quad.
	NeedsWQM
	// ReadsMode marks an instruction that obeys the floating-point mode.
	ReadsMode
	// HasShortForm marks an operation with both a 32-bit and a 64-bit encoding on some generation.
	HasShortForm
	// IntClamp marks an instruction whose clamp bit saturates an integer.
	IntClamp

	costShift = 56
)

// Shorthand for the rows.
const (
	comm     = Traits(target.Commutable)
	remat    = Traits(target.Rematerializable)
	load     = Traits(target.MayLoad)
	store    = Traits(target.MayStore)
	effects  = Traits(target.SideEffects)
	conv     = Traits(target.Convergent)
	term     = Traits(target.Terminator)
	barrier  = Traits(target.Barrier)
	call     = Traits(target.Call)
	meta     = Traits(target.Meta)
	variadic = Traits(target.Variadic)
	raises   = Traits(target.MayRaiseFPException)
	varying  = Traits(target.NeverUniform)
	uniform  = Traits(target.AlwaysUniform)
	indirect = Traits(target.IndirectBranch)
	branch   = term | Traits(target.Branch)
	returns  = term | barrier | Traits(target.Return)
	mode     = ReadsMode
	fp       = mode | raises
)

// Cost is the kind of work that decides an instruction's latency.
type Cost uint8

// The costs.
const (
	CostNone Cost = iota
	CostSALU
	CostScalarFloat
	CostBranch
	CostBarrier
	CostVALU
	CostVALU64
	CostConvert
	CostTrans
	CostScalarTrans
	CostQuarter
	CostIntMul
	CostSlowFMA
	CostDouble
	CostDoubleAdd
	CostDoubleConvert
	CostDoubleTrans
	CostLDS
	CostSMEM
	CostVMEM
	CostExport
)

// A row states a cost among its traits, if it is not the usual one of its family.
const (
	scalarFloat   = Traits(CostScalarFloat) << costShift
	jumps         = Traits(CostBranch) << costShift
	waits         = Traits(CostBarrier) << costShift
	wide          = Traits(CostVALU64) << costShift
	converts      = Traits(CostConvert) << costShift
	trans         = Traits(CostTrans) << costShift
	scalarTrans   = Traits(CostScalarTrans) << costShift
	quarter       = Traits(CostQuarter) << costShift
	intMul        = Traits(CostIntMul) << costShift
	slowFMA       = Traits(CostSlowFMA) << costShift
	double        = Traits(CostDouble) << costShift
	doubleAdd     = Traits(CostDoubleAdd) << costShift
	doubleConvert = Traits(CostDoubleConvert) << costShift
	doubleTrans   = Traits(CostDoubleTrans) << costShift
)

// availability packs the generations that lack an instruction, those that lack its 32-bit form, and a feature.
type availability uint32

const (
	all availability = 0

	gfx7up  availability = 1<<1 - 1
	gfx8up  availability = 1<<2 - 1
	gfx9up  availability = 1<<3 - 1
	gfx10up availability = 1<<4 - 1
	gfx11up availability = 1<<5 - 1
	gfx12up availability = 1<<6 - 1
	toGFX7               = 0x7f &^ gfx8up
	toGFX8               = 0x7f &^ gfx9up
	toGFX9               = 0x7f &^ gfx10up
	toGFX10              = 0x7f &^ gfx11up
	toGFX11              = 0x7f &^ gfx12up

	notGFX8or9 = gfx10up &^ gfx8up

	shortShift   = 8
	featureShift = 16
	// needs times a feature asks for that feature.
	needs availability = 1 << featureShift
)

func (a availability) on(st *subtarget.Subtarget) bool {
	return a>>(st.Gen-subtarget.GFX6)&1 == 0 && st.Has(subtarget.Feature(a>>featureShift))
}

// The roles of operands.
const (
	NoRole target.Role = iota
	VDst
	SDst
	Src0
	Src1
	Src2
	Src0Mods
	Src1Mods
	Src2Mods
	Clamp
	OMod
	OpSel
	OpSelHi
	NegLo
	NegHi
	// Old is a tied input that supplies what the instruction leaves unwritten.
	Old
	// Imm is an immediate that is part of the instruction, such as the constant of v_madak_f32.
	Imm
	Target
	DstSel
	DstUnused
	Src0Sel
	Src1Sel
	DPPCtrl
	RowMask
	BankMask
	BoundCtrl
	FetchInactive
	VAddr
	SAddr
	VData
	Data1
	SBase
	SRsrc
	SSamp
	SOffset
	Offset
	Offset1
	Format
	CPol
	Swizzle
	GDS
	DMask
	Dim
	Unorm
	R128
	A16
	TFE
	LWE
	DA
	D16
	Attr
	AttrChan
	High
	WaitExp
	WaitVDst
	WaitVSrc
	CBSZ
	ABID
	BLGP
	IndexKey
	ExpVM
	ExpCompr
	ExpEnable
	Src3

	numRoles
)

var roleNames = [numRoles]string{
	VDst: "vdst", SDst: "sdst", Src0: "src0", Src1: "src1", Src2: "src2", Src3: "src3",
	Src0Mods: "mods0", Src1Mods: "mods1", Src2Mods: "mods2",
	Clamp: "clamp", OMod: "omod", OpSel: "op_sel", OpSelHi: "op_sel_hi", NegLo: "neg_lo", NegHi: "neg_hi",
	Old: "old", Imm: "imm", Target: "target",
	DstSel: "dst_sel", DstUnused: "dst_unused", Src0Sel: "src0_sel", Src1Sel: "src1_sel",
	DPPCtrl: "dpp_ctrl", RowMask: "row_mask", BankMask: "bank_mask", BoundCtrl: "bound_ctrl", FetchInactive: "fi",
	VAddr: "vaddr", SAddr: "saddr", VData: "vdata", Data1: "data1", SBase: "sbase", SRsrc: "srsrc", SSamp: "ssamp",
	SOffset: "soffset", Offset: "offset", Offset1: "offset1", Format: "format", CPol: "cpol", Swizzle: "swz",
	GDS:   "gds",
	DMask: "dmask", Dim: "dim", Unorm: "unorm", R128: "r128", A16: "a16", TFE: "tfe", LWE: "lwe", DA: "da", D16: "d16",
	Attr: "attr", AttrChan: "attrchan", High: "high", WaitExp: "wait_exp", WaitVDst: "wait_vdst", WaitVSrc: "wait_vsrc",
	CBSZ: "cbsz", ABID: "abid", BLGP: "blgp", IndexKey: "index_key", ExpVM: "vm", ExpCompr: "compr", ExpEnable: "en",
}

// RoleName is the name of a role, which for a named modifier is also its spelling in assembly.
func RoleName(role target.Role) string { return roleNames[role] }

// The bits of a source's modifiers.
const (
	ModNeg    = 1
	ModAbs    = 2
	ModSext   = 1 // in SDWA, on an integer
	ModNegHi  = 2 // packed
	ModOpSel0 = 4
	ModOpSel1 = 8
	// ModDstOpSel, in the first source's modifiers, writes the high half of the result.
	ModDstOpSel = 8
)

// The parts that SDWA selects, and what it does with the rest of the result.
const (
	SelByte0 = iota
	SelByte1
	SelByte2
	SelByte3
	SelWord0
	SelWord1
	SelDword

	UnusedPad      = 0
	UnusedSext     = 1
	UnusedPreserve = 2
)

// The bits of a cache policy. From GFX12 the low three are a temporal hint and the next two a scope.
const (
	CPolGLC      = 1
	CPolSLC      = 2
	CPolDLC      = 4
	CPolSCC      = 16
	CPolHintMask = 7
	CPolScope    = 3 << 3
	CPolScopeSE  = 1 << 3
	CPolScopeDev = 2 << 3
	CPolScopeSys = 3 << 3
)
