package legalizer

import (
	"github.com/litrun/litrun/backend/internal/gisel/legalize"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// controlRules covers branches, addresses and the state of the machine.
func (g gcn) controlRules(code op.Code) rules {
	switch code {
	case op.G_BR, op.G_FENCE, op.G_PREFETCH:
		return rules{}.LegalIf(legalize.Always)
	case op.G_BRCOND:
		return rules{}.LegalFor(s1, s32)
	case op.G_FRAME_INDEX:
		return rules{}.LegalFor(privatePtr)
	case op.G_DYN_STACKALLOC:
		return rules{}.LegalIf(pairs(pair{privatePtr, s32}))
	case op.G_STACKSAVE:
		return rules{}.CustomFor(stackSave, privatePtr)
	case op.G_STACKRESTORE:
		return rules{}.LegalFor(privatePtr)
	case op.G_BLOCK_ADDR:
		return rules{}.LegalFor(flatPtr)
	case op.G_GLOBAL_VALUE:
		return rules{}.UnsupportedIf(is(0, privatePtr)).Custom(g.globalAddress)
	case op.G_ADDRSPACE_CAST:
		return rules{}.Scalarize(0).Custom(g.addrSpaceCast)
	case op.G_READCYCLECOUNTER, op.G_READSTEADYCOUNTER:
		return rules{}.LegalFor(s64)
	case op.G_GET_FPENV, op.G_SET_FPENV:
		return rules{}.CustomFor(floatEnvironment, s64)
	case op.G_GET_ROUNDING:
		return rules{}.LegalFor(s32)
	case op.G_READ_REGISTER, op.G_WRITE_REGISTER:
		return rules{}.Custom(g.namedRegister)
	case op.G_TRAP:
		return rules{}.Custom(g.trap)
	case op.G_DEBUGTRAP:
		return rules{}.Custom(g.debugTrap)
	}
	return nil
}
