package isa

import "github.com/litrun/litrun/backend/internal/mir/target"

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
	// DPP8 has three bits for each lane of eight, which say whose value it takes.
	DPP8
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
	Scale
	ByteSel
	ExpVM
	ExpCompr
	ExpEnable
	Src3

	numRoles
)

var roleNames = [numRoles]string{
	NoRole: "_", VDst: "vdst", SDst: "sdst", Src0: "src0", Src1: "src1", Src2: "src2", Src3: "src3",
	Src0Mods: "mods0", Src1Mods: "mods1", Src2Mods: "mods2",
	Clamp: "clamp", OMod: "omod", OpSel: "op_sel", OpSelHi: "op_sel_hi", NegLo: "neg_lo", NegHi: "neg_hi",
	Old: "old", Imm: "imm", Target: "target",
	DstSel: "dst_sel", DstUnused: "dst_unused", Src0Sel: "src0_sel", Src1Sel: "src1_sel",
	DPPCtrl: "dpp_ctrl", RowMask: "row_mask", BankMask: "bank_mask", BoundCtrl: "bound_ctrl", FetchInactive: "fi",
	DPP8:  "dpp8",
	VAddr: "vaddr", SAddr: "saddr", VData: "vdata", Data1: "data1", SBase: "sbase", SRsrc: "srsrc", SSamp: "ssamp",
	SOffset: "soffset", Offset: "offset", Offset1: "offset1", Format: "format", CPol: "cpol", Swizzle: "swz",
	GDS:   "gds",
	DMask: "dmask", Dim: "dim", Unorm: "unorm", R128: "r128", A16: "a16", TFE: "tfe", LWE: "lwe", DA: "da", D16: "d16",
	Attr: "attr", AttrChan: "attrchan", High: "high", WaitExp: "wait_exp", WaitVDst: "wait_vdst", WaitVSrc: "wait_vsrc",
	CBSZ: "cbsz", ABID: "abid", BLGP: "blgp", IndexKey: "index_key", Scale: "scale", ByteSel: "byte_sel",
	ExpVM: "vm", ExpCompr: "compr", ExpEnable: "en",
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

// The targets of an export. Those from ExportPosition and ExportParameter on are numbered.
const (
	ExportDepth        = 8
	ExportNull         = 9
	ExportPosition     = 12
	ExportLastPosition = 16
	ExportPrimitive    = 20
	ExportDualSource   = 21
	ExportParameter    = 32
)
