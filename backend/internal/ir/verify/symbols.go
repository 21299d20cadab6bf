package verify

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A convention is what a calling convention forbids.
type convention struct {
	result, varArgs, calls, memoryArgs bool
}

func conventionOf(cc ir.CallConv) convention {
	switch cc {
	case ir.CallFast, ir.CallCold:
		return convention{varArgs: true}
	case ir.CallAMDGPUKernel, ir.CallSPIRKernel, ir.CallAMDGPUCSChain, ir.CallAMDGPUCSChainPreserve:
		return convention{result: true, varArgs: true, calls: true, memoryArgs: true}
	case ir.CallAMDGPUVS, ir.CallAMDGPUGS, ir.CallAMDGPUPS, ir.CallAMDGPUCS, ir.CallAMDGPUHS:
		return convention{varArgs: true, calls: true, memoryArgs: true}
	case ir.CallAMDGPULS, ir.CallAMDGPUES:
		return convention{calls: true}
	}
	return convention{}
}

func (v *verifier) header(f *ir.Function) {
	v.visibility(&f.Symbol)
	if f.IsDeclaration() {
		v.require(f.Linkage == ir.External || f.Linkage == ir.ExternWeak, "invalid linkage for function declaration")
	} else {
		v.require(f.Linkage != ir.ExternWeak, "invalid linkage for function definition")
		v.require(!isIntrinsic(f), "llvm intrinsics cannot be defined!")
	}
	v.require(f.Linkage != ir.Common && f.Linkage != ir.Appending, "invalid function linkage type")

	forbids, result := conventionOf(f.CallConv), f.Sig.Elem
	v.require(!forbids.result || result == ir.Void, "Calling convention requires void return type")
	v.require(!forbids.varArgs || !f.Sig.VarArg, "Calling convention does not support varargs or perfect forwarding!")
	v.require(result != ir.Token || isIntrinsic(f), "Function returns a token but isn't an intrinsic")
	v.functionAttrs(f.Attrs)
	v.valueAttrs(f.ResultAttrs, result, onResult)

	returned := false
	for i, p := range f.Params {
		v.require(p.Ty != ir.Label, "invalid type for function argument")
		if !isIntrinsic(f) {
			v.require(p.Ty != ir.MetadataType, "Function takes metadata but isn't an intrinsic")
			v.require(p.Ty != ir.Token, "Function takes token but isn't an intrinsic")
			v.require(!p.Attrs.Has("immarg"), "immarg attribute only applies to intrinsics")
		}
		v.valueAttrs(p.Attrs, p.Ty, onParameter)
		if p.Attrs.Has("returned") {
			v.require(!returned, "More than one parameter has attribute returned!")
			v.require(p.Ty == result || p.Ty.IsVector() && result.IsVector(),
				"Incompatible argument and return types for 'returned' attribute")
			returned = true
		}
		if p.Attrs.Has("sret") {
			v.require(i <= 1, "Attribute 'sret' is not on first or second parameter!")
			v.require(i > 0 || result == ir.Void, "functions with 'sret' argument must return void")
			v.require(!forbids.memoryArgs, "Calling convention does not allow sret")
		}
		if forbids.memoryArgs && f.CallConv != ir.CallSPIRKernel {
			v.require(!p.Attrs.Has("byval"), "Calling convention disallows byval")
			v.require(!p.Attrs.Has("byref") || p.Ty.AddrSpace != v.module.Layout.AllocaAddrSpace,
				"Calling convention disallows stack byref")
		}
	}
}

func (v *verifier) visibility(s *ir.Symbol) {
	v.require(!s.IsLocal() || s.Visibility == ir.DefaultVisibility,
		"symbol with local linkage must have default visibility")
}

func (v *verifier) global(g *ir.Global) {
	v.visibility(&g.Symbol)
	switch {
	case g.Alias:
		v.alias(g)
	case g.Linkage == ir.Common:
		c, ok := g.Init.(*ir.Const)
		v.require(ok && c.IsZero(), "'common' global must have a zero initializer!")
		v.require(!g.Constant, "'common' global may not be marked constant!")
	case g.Linkage == ir.Appending:
		v.require(g.ValueType.Kind == ir.ArrayKind, "Only global arrays can have appending linkage!")
	}
}

func (v *verifier) alias(g *ir.Global) {
	for steps := 0; v.require(steps <= len(v.module.Globals), "Aliases cannot form a cycle"); steps++ {
		switch target := g.Init.(type) {
		case *ir.Function:
			v.require(!target.IsDeclaration(), "Alias must point to a definition")
			return
		case *ir.Global:
			if !v.require(target.Init != nil, "Alias must point to a definition") || !target.Alias {
				return
			}
			g = target
		default:
			return
		}
	}
}

func (v *verifier) moduleFlags() {
	const requires, lastBehavior = 3, 8
	var keys []ir.Metadata
	for _, named := range v.module.NamedMetadata {
		if named.Name != "llvm.module.flags" {
			continue
		}
		for _, flag := range named.Nodes {
			if !v.require(len(flag.Ops) == 3, "incorrect number of operands in module flag") {
				continue
			}
			behavior := flag.Const(0)
			if !v.require(behavior != nil && behavior.Bits >= 1 && behavior.Bits <= lastBehavior,
				"invalid behavior operand in module flag (unexpected constant)") || behavior.Bits == requires {
				continue
			}
			v.require(!slices.Contains(keys, flag.Ops[1]),
				"module flag identifiers must be unique (or of 'require' type)")
			keys = append(keys, flag.Ops[1])
		}
	}
}
