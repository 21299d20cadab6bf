package translate

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// simple lists the intrinsics, less "llvm." and their type suffixes, that are one generic instruction. That takes as
// many of the arguments as it has inputs.
var simple = map[string]op.Code{
	"bswap": op.G_BSWAP, "bitreverse": op.G_BITREVERSE, "fshl": op.G_FSHL, "fshr": op.G_FSHR, "ctpop": op.G_CTPOP,
	"ctlz": op.G_CTLZ, "cttz": op.G_CTTZ, "abs": op.G_ABS, "ptrmask": op.G_PTRMASK, "scmp": op.G_SCMP,
	"ucmp": op.G_UCMP,
	"smin": op.G_SMIN, "smax": op.G_SMAX, "umin": op.G_UMIN, "umax": op.G_UMAX,
	"uadd.with.overflow": op.G_UADDO, "sadd.with.overflow": op.G_SADDO, "usub.with.overflow": op.G_USUBO,
	"ssub.with.overflow": op.G_SSUBO, "umul.with.overflow": op.G_UMULO, "smul.with.overflow": op.G_SMULO,
	"uadd.sat": op.G_UADDSAT, "sadd.sat": op.G_SADDSAT, "usub.sat": op.G_USUBSAT, "ssub.sat": op.G_SSUBSAT,
	"ushl.sat": op.G_USHLSAT, "sshl.sat": op.G_SSHLSAT,

	"ceil": op.G_FCEIL, "floor": op.G_FFLOOR, "trunc": op.G_INTRINSIC_TRUNC, "round": op.G_INTRINSIC_ROUND,
	"roundeven": op.G_INTRINSIC_ROUNDEVEN, "rint": op.G_FRINT, "nearbyint": op.G_FNEARBYINT,
	"lrint": op.G_INTRINSIC_LRINT, "llrint": op.G_INTRINSIC_LLRINT, "lround": op.G_LROUND, "llround": op.G_LLROUND,
	"sin": op.G_FSIN, "cos": op.G_FCOS, "sqrt": op.G_FSQRT, "pow": op.G_FPOW, "powi": op.G_FPOWI,
	"exp": op.G_FEXP, "exp2": op.G_FEXP2, "exp10": op.G_FEXP10, "log": op.G_FLOG, "log2": op.G_FLOG2,
	"log10": op.G_FLOG10,
	"fabs":  op.G_FABS, "copysign": op.G_FCOPYSIGN, "canonicalize": op.G_FCANONICALIZE, "fma": op.G_FMA,
	"minnum": op.G_FMINNUM, "maxnum": op.G_FMAXNUM, "minimum": op.G_FMINIMUM, "maximum": op.G_FMAXIMUM,
	"minimumnum": op.G_FMINIMUMNUM, "maximumnum": op.G_FMAXIMUMNUM, "ldexp": op.G_FLDEXP, "frexp": op.G_FFREXP,
	"is.fpclass": op.G_IS_FPCLASS, "fptosi.sat": op.G_FPTOSI_SAT, "fptoui.sat": op.G_FPTOUI_SAT,

	"experimental.constrained.fadd": op.G_STRICT_FADD, "experimental.constrained.fsub": op.G_STRICT_FSUB,
	"experimental.constrained.fmul": op.G_STRICT_FMUL, "experimental.constrained.fdiv": op.G_STRICT_FDIV,
	"experimental.constrained.frem": op.G_STRICT_FREM, "experimental.constrained.fma": op.G_STRICT_FMA,
	"experimental.constrained.sqrt": op.G_STRICT_FSQRT, "experimental.constrained.ldexp": op.G_STRICT_FLDEXP,

	"trap": op.G_TRAP, "debugtrap": op.G_DEBUGTRAP, "stacksave": op.G_STACKSAVE, "stackrestore": op.G_STACKRESTORE,
	"readcyclecounter": op.G_READCYCLECOUNTER, "readsteadycounter": op.G_READSTEADYCOUNTER,
	"get.fpenv": op.G_GET_FPENV, "set.fpenv": op.G_SET_FPENV, "get.fpmode": op.G_GET_FPMODE,
	"set.fpmode": op.G_SET_FPMODE, "prefetch": op.G_PREFETCH, "fptrunc.round": op.G_INTRINSIC_FPTRUNC_ROUND,
	"read_register": op.G_READ_REGISTER, "write_register": op.G_WRITE_REGISTER,

	"memcpy": op.G_MEMCPY, "memcpy.inline": op.G_MEMCPY_INLINE, "memmove": op.G_MEMMOVE, "memset": op.G_MEMSET,
	"fmuladd": op.G_FMAD, "expect": op.COPY, "launder.invariant.group": op.COPY, "strip.invariant.group": op.COPY,
	"invariant.start": op.G_IMPLICIT_DEF,

	// Hints, which make no code.
	"assume": op.Invalid, "donothing": op.Invalid, "sideeffect": op.Invalid, "lifetime": op.Invalid, "dbg": op.Invalid,
	"invariant.end": op.Invalid, "experimental.noalias.scope.decl": op.Invalid,
}

func lookup(name string) (op.Code, bool) {
	for {
		code, found := simple[name]
		dot := strings.LastIndexByte(name, '.')
		if found || dot < 0 {
			return code, found
		}
		name = name[:dot]
	}
}

func (tr *translator) call(in *ir.Instr) {
	callee := in.CalledFunction()
	if len(in.Call.Bundles) > 0 && !in.IntrinsicIs("assume") {
		mir.Refusef("an operand bundle")
	}
	if _, isAsm := in.Callee().(*ir.InlineAsm); isAsm {
		tr.target.InlineAsm(tr.b, in, func(i int) mir.Reg { return tr.reg(in.Args[i]) },
			func() []mir.Reg { return tr.regs(in) })
		return
	}
	if callee == nil || !strings.HasPrefix(callee.Name, "llvm.") || in.Call.Sig.VarArg && tr.isCall(callee) {
		results, args := tr.regs(in), make([][]mir.Reg, len(in.CallArgs()))
		for i, arg := range in.CallArgs() {
			args[i] = tr.regs(arg)
		}
		_, align := tr.layout.Extent(in)
		returned, aligned := results, in.Ty.IsPointer() && align > 1
		if aligned {
			returned = []mir.Reg{tr.f.NewReg(tr.f.Type(results[0]))}
		}
		if tr.target.Call(tr.b, in, func() mir.Reg { return tr.reg(in.Callee()) }, args, returned) {
			tr.jumpedFrom = in.Block
		} else if aligned {
			tr.b.Value(op.G_ASSERT_ALIGN, mir.Into(results[0]), mir.Use(returned[0]), mir.Imm(align))
		}
		return
	}
	code, found := lookup(strings.TrimPrefix(callee.Name, "llvm."))
	switch {
	case !found:
		tr.targetIntrinsic(in, callee.Name)
	case code == op.Invalid:
	case code >= op.G_MEMCPY && code <= op.G_MEMSET:
		tr.block(in, code)
	default:
		refuseBFloat(in)
		tr.simple(in, code)
	}
}

func (tr *translator) isCall(intrinsic *ir.Function) bool {
	id, known := tr.f.Target.Intrinsic(intrinsic.Name)
	return known && tr.target.IsCall(id)
}

func (tr *translator) simple(in *ir.Instr, code op.Code) {
	desc, flags := tr.f.Target.Desc(code), flagsOf(in)
	args := make([]mir.Operand, 0, 4)
	for i, want := range desc.Operands[desc.Defs:] {
		if want.Typed || code == op.COPY {
			args = append(args, mir.Use(tr.reg(in.Args[i])))
		} else if code == op.G_READ_REGISTER || code == op.G_WRITE_REGISTER {
			args = append(args, mir.Meta(asNode(in.Args[i].(*ir.MetadataValue).Metadata)))
		} else if mode, named := in.Args[i].(*ir.MetadataValue); named {
			args = append(args, mir.Imm(roundingMode(mode)))
		} else {
			args = append(args, mir.Imm(in.Args[i].(*ir.Const).Bits))
		}
	}
	last := in.Args[max(len(in.Args)-2, 0)]
	if md, ok := last.(*ir.MetadataValue); ok && md.Metadata == ir.MDString("fpexcept.ignore") {
		flags |= mir.NoFPExcept
	}
	b, dsts := tr.b.With(flags), intos(tr.regs(in))
	switch code {
	case op.G_CTLZ, op.G_CTTZ:
		code += op.Code(last.(*ir.Const).Bits) // the form for which zero is undefined follows
	case op.G_FMAD:
		if t := TypeOf(tr.layout, in.Ty); !tr.target.FusesWell(t) {
			b.Op(op.G_FADD, dsts[0], b.Value(op.G_FMUL, t, args[:2]...), args[2].Reg())
			return
		}
		code = op.G_FMA
	}
	mi := b.Build(code, dsts, args...)
	if code == op.G_PREFETCH {
		access := Describe(in, in.Args[0], 1)
		access.Flags = mir.MemLoad
		if args[1].Imm() != 0 {
			access.Flags = mir.MemStore
		}
		mi.Mem = []*mir.MemOperand{access}
	}
}

// roundingMode gives the number that C's FLT_ROUNDS has for a mode.
func roundingMode(mode *ir.MetadataValue) int {
	name, _ := mode.Metadata.(ir.MDString)
	number := slices.Index([]ir.MDString{"round.towardzero", "round.tonearest", "round.upward", "round.downward"}, name)
	if number < 0 {
		mir.Refusef("the rounding mode %q", string(name))
	}
	return number
}

func (tr *translator) targetIntrinsic(in *ir.Instr, name string) {
	id, known := tr.f.Target.Intrinsic(name)
	if !known {
		mir.Refusef("the intrinsic @%s", name)
	}
	desc, dsts := tr.f.Target.IntrinsicDesc(id), intos(tr.regs(in))
	args := mir.Scratch[mir.Operand](tr.f, len(in.Args))[:0]
	for i, arg := range in.CallArgs() {
		c, _ := arg.(*ir.Const)
		switch md, isMetadata := arg.(*ir.MetadataValue); {
		case isMetadata:
			args = append(args, mir.Meta(asNode(md.Metadata)))
		case desc.ImmArgs>>i&1 != 0 && c != nil && c.Kind == ir.ConstInt:
			args = append(args, mir.Imm(c.Int64()))
		case desc.ImmArgs>>i&1 != 0 || arg.Type().IsAggregate():
			mir.Refusef("argument %d of @%s", i, name)
		default:
			args = append(args, mir.Use(tr.reg(arg)))
		}
	}
	mi := tr.b.With(flagsOf(in)).Call(id, dsts, args...)
	if m := tr.target.IntrinsicMemory(in, id); m != nil {
		mi.Mem = []*mir.MemOperand{m}
	}
}

// BehaviourOf tells what a call may do, unless it is to one of the target's intrinsics.
func BehaviourOf(call *ir.Instr) ir.Behaviour {
	code, known := lookup(call.IntrinsicName())
	switch {
	case !known:
		return ir.Behaviour{Reads: true, Writes: true, Other: true, Convergent: true}
	case code == op.Invalid:
		return ir.Behaviour{Other: true}
	case code >= op.G_MEMCPY && code <= op.G_MEMSET:
		return ir.Behaviour{Reads: true, Writes: true, ThroughArguments: true}
	}
	desc := target.Shared(code)
	ordered := desc.Is(target.MayLoad | target.MayStore | target.SideEffects)
	return ir.Behaviour{Reads: ordered, Writes: ordered}
}

// asNode wraps a lone value or string, as an operand can only be a node.
func asNode(md ir.Metadata) *ir.MDNode {
	if node, ok := md.(*ir.MDNode); ok {
		return node
	}
	return &ir.MDNode{ID: -1, Ops: []ir.Metadata{md}}
}

// InTailPosition reports whether a call is marked as a tail call, and the function does nothing after it but return
// its result.
func InTailPosition(fn *ir.Function, call *ir.Instr) bool {
	instrs := call.Block.Instrs
	last := instrs[len(instrs)-1]
	if call.Flags&(ir.Tail|ir.MustTail) == 0 || last.Op != ir.OpRet || instrs[len(instrs)-2] != call ||
		fn.Attrs.Value("disable-tail-calls") == "true" {
		return false
	}
	return len(last.Args) == 0 ||
		last.Args[0] == call && !slices.ContainsFunc([]string{"signext", "zeroext", "inreg"}, func(name string) bool {
			return fn.ResultAttrs.Has(name) != call.Call.ResultAttrs.Has(name)
		})
}
