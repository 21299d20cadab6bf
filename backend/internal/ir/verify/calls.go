package verify

import (
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/ir"
)

func (v *verifier) call(in *ir.Instr, rest []*ir.Instr) {
	c := in.Call
	v.require(!conventionOf(c.CallConv).calls, "calling convention does not permit calls")
	v.functionAttrs(c.Attrs)
	v.valueAttrs(c.ResultAttrs, in.Ty, onResult)
	for i, attrs := range c.ArgAttrs {
		v.valueAttrs(attrs, in.Args[i].Type(), onParameter)
	}
	if f := in.CalledFunction(); f != nil && isIntrinsic(f) {
		v.intrinsicCall(in, f)
	}
	if asm, ok := in.Callee().(*ir.InlineAsm); ok && in.Op == ir.OpCall {
		v.constraints(in, asm)
	}
	if in.Flags.Has(ir.MustTail) {
		caller := in.Block.Func
		if rest[0].Op == ir.OpBitCast {
			rest = rest[1:]
		}
		v.require(caller.CallConv == c.CallConv, "cannot guarantee tail call due to mismatched calling conv")
		v.require(rest[0].Op == ir.OpRet, "musttail call must precede a ret with an optional bitcast")
		v.require(len(caller.Params) == len(c.Sig.Fields) ||
			in.CalledFunction() != nil && isIntrinsic(in.CalledFunction()),
			"cannot guarantee tail call due to mismatched parameter counts")
	}
}

func (v *verifier) constraints(in *ir.Instr, asm *ir.InlineAsm) {
	outputs, inputs := 0, 0
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		indirect := strings.HasPrefix(strings.TrimPrefix(constraint, "="), "*")
		switch {
		case constraint == "" || constraint[0] == '~':
		case constraint[0] == '=' && !indirect:
			outputs++
		default:
			v.require(!indirect || in.ArgAttrs(inputs).Has("elementtype"),
				"Operand for indirect constraint must have elementtype attribute")
			inputs++
		}
	}
	v.require(outputs > 0 || in.Ty == ir.Void, "inline asm without outputs must return void")
	v.require(outputs < 2 || len(in.Ty.Fields) == outputs,
		"number of output constraints does not match number of return struct elements")
	v.require(inputs == len(in.CallArgs()), "number of input constraints does not match number of parameters")
}

// A family is intrinsics whose result and first arguments have one type of some class.
type family struct {
	class      func(*ir.Type) bool
	same, args int // how many arguments have that type, and how many there are
	names      string
}

func isInts(t *ir.Type) bool   { return t.Scalar().IsInt() }
func isFloats(t *ir.Type) bool { return t.Scalar().IsFloat() }

var families = []family{
	{isInts, 1, 1, "bitreverse bswap ctpop"},
	{isInts, 1, 2, "abs"},
	{isInts, 2, 2, "smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat sshl.sat ushl.sat"},
	{isInts, 3, 3, "fshl fshr"},
	{isFloats, 1, 1, "canonicalize ceil cos exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round roundeven " +
		"sin sqrt trunc amdgcn.cos amdgcn.exp2 amdgcn.fract amdgcn.frexp.mant amdgcn.log amdgcn.rcp amdgcn.rsq " +
		"amdgcn.sin amdgcn.sqrt"},
	{isFloats, 1, 2, "ldexp powi"},
	{isFloats, 2, 2, "copysign maximum maximumnum maxnum minimum minimumnum minnum pow"},
	{isFloats, 3, 3, "fma fmuladd amdgcn.div.fixup amdgcn.fmed3"},
	{func(t *ir.Type) bool { return t == ir.I32 }, 0, 0, "amdgcn.workitem.id.x amdgcn.workitem.id.y " +
		"amdgcn.workitem.id.z amdgcn.workgroup.id.x amdgcn.workgroup.id.y amdgcn.workgroup.id.z amdgcn.wavefrontsize"},
	{func(t *ir.Type) bool { return t == ir.Void }, 0, 0, "trap debugtrap donothing amdgcn.s.barrier"},
}

var familyOf = sync.OnceValue(func() map[string]*family {
	byName := make(map[string]*family, 96)
	for i := range families {
		for name := range strings.FieldsSeq(families[i].names) {
			byName[name] = &families[i]
		}
	}
	return byName
})

// lastIsImmediate lists the target-independent intrinsics that end with a flag or a mask.
var lastIsImmediate = []string{
	"abs", "ctlz", "cttz", "is.fpclass", "memcpy", "memcpy.inline", "memmove", "memset", "memset.inline",
}

// baseName returns an intrinsic's name without "llvm." and the suffixes that spell types.
func baseName(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		suffix := strings.TrimPrefix(name[dot+1:], "b")
		if len(suffix) < 2 || !strings.Contains("vifp", suffix[:1]) || suffix[1] < '0' || suffix[1] > '9' {
			return strings.TrimPrefix(name, "llvm.")
		}
		name = name[:dot]
	}
}

// intrinsicRules are what an intrinsic's name says about its calls.
type intrinsicRules struct {
	name            string
	family          *family
	immediate       uint32
	lastIsImmediate bool
}

func (v *verifier) rulesOf(f *ir.Function) intrinsicRules {
	rules, known := v.intrinsics[f]
	if !known {
		name := baseName(f.Name)
		rules = intrinsicRules{
			name: name, family: familyOf()[name], immediate: v.ImmediateArgs(f.Name),
			lastIsImmediate: slices.Contains(lastIsImmediate, name),
		}
		v.intrinsics[f] = rules
	}
	return rules
}

func (v *verifier) intrinsicCall(in *ir.Instr, f *ir.Function) {
	rules, args := v.rulesOf(f), in.CallArgs()
	if rule := rules.family; rule != nil {
		differs := func(arg ir.Value) bool { return arg.Type() != in.Ty }
		switch {
		case in.Call.Sig != f.Sig && f.Line > 0: // without a declaration, each call implies its own
			v.failf("Invalid user of intrinsic instruction!")
		case !rule.class(in.Ty):
			v.failf("Intrinsic has incorrect return type!")
		case len(args) < rule.args:
			v.failf("Callsite was not defined with variable arguments!")
		case len(args) > rule.args || slices.ContainsFunc(args[:rule.same], differs):
			v.failf("Intrinsic has incorrect argument type!")
		case rules.name == "bswap" && in.Ty.Scalar().Bits%16 != 0:
			v.failf("bswap must be an even number of bytes")
		}
	}
	immediate := rules.immediate
	if len(args) > 1 && rules.lastIsImmediate {
		immediate |= 1 << (len(args) - 1)
	}
	for i, arg := range args {
		if immediate>>i&1 != 0 && arg.Type() != ir.MetadataType {
			c, ok := arg.(*ir.Const)
			v.require(ok && (c.Kind == ir.ConstInt || c.Kind == ir.ConstFloat),
				"immarg operand has non-immediate parameter")
		}
	}
}
