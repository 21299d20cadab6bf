package isa

import (
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// LaneMaskOps are the scalar instructions that work on a lane mask of one width. A Term form is a terminator.
type LaneMaskOps struct {
	Exec                                   target.Reg
	Mov, Not, CSelect, WQM                 op.Code
	And, AndN2, Or, OrN2, Xor              op.Code
	MovTerm, AndTerm, AndN2Term            op.Code
	OrTerm, XorTerm                        op.Code
	AndSaveExec, AndN2SaveExec, OrSaveExec op.Code
	XorSaveExec                            op.Code
	AndSaveExecTerm, BitField, CMov        op.Code
}

var laneMasks32 = LaneMaskOps{
	Exec: EXECLo,
	Mov:  S_MOV_B32, Not: S_NOT_B32, CSelect: S_CSELECT_B32, WQM: S_WQM_B32,
	And: S_AND_B32, AndN2: S_ANDN2_B32, Or: S_OR_B32, OrN2: S_ORN2_B32, Xor: S_XOR_B32,
	MovTerm: S_MOV_B32_term, AndTerm: S_AND_B32_term, AndN2Term: S_ANDN2_B32_term,
	OrTerm: S_OR_B32_term, XorTerm: S_XOR_B32_term,
	AndSaveExecTerm: S_AND_SAVEEXEC_B32_term, BitField: S_BFM_B32, CMov: S_CMOV_B32,
	AndSaveExec: S_AND_SAVEEXEC_B32, AndN2SaveExec: S_ANDN2_SAVEEXEC_B32, OrSaveExec: S_OR_SAVEEXEC_B32,
	XorSaveExec: S_XOR_SAVEEXEC_B32,
}

var laneMasks64 = LaneMaskOps{
	Exec: EXEC,
	Mov:  S_MOV_B64, Not: S_NOT_B64, CSelect: S_CSELECT_B64, WQM: S_WQM_B64,
	And: S_AND_B64, AndN2: S_ANDN2_B64, Or: S_OR_B64, OrN2: S_ORN2_B64, Xor: S_XOR_B64,
	MovTerm: S_MOV_B64_term, AndTerm: S_AND_B64_term, AndN2Term: S_ANDN2_B64_term,
	OrTerm: S_OR_B64_term, XorTerm: S_XOR_B64_term,
	AndSaveExecTerm: S_AND_SAVEEXEC_B64_term, BitField: S_BFM_B64, CMov: S_CMOV_B64,
	AndSaveExec: S_AND_SAVEEXEC_B64, AndN2SaveExec: S_ANDN2_SAVEEXEC_B64, OrSaveExec: S_OR_SAVEEXEC_B64,
	XorSaveExec: S_XOR_SAVEEXEC_B64,
}

// LaneMask gives the instructions for the subtarget's wave size.
func (m *Machine) LaneMask() *LaneMaskOps {
	if m.variant&wave32 != 0 {
		return &laneMasks32
	}
	return &laneMasks64
}
