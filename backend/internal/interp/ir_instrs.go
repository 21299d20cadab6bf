package interp

import (
	"math"
	"strings"

	"github.com/litrun/litrun/backend/internal/apint"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// irCodes gives the generic instruction that means the same as one of IR, with the same operands.
var irCodes = map[ir.Opcode]op.Code{
	ir.OpAdd: op.G_ADD, ir.OpSub: op.G_SUB, ir.OpMul: op.G_MUL, ir.OpUDiv: op.G_UDIV, ir.OpSDiv: op.G_SDIV,
	ir.OpURem: op.G_UREM, ir.OpSRem: op.G_SREM, ir.OpShl: op.G_SHL, ir.OpLShr: op.G_LSHR, ir.OpAShr: op.G_ASHR,
	ir.OpAnd: op.G_AND, ir.OpOr: op.G_OR, ir.OpXor: op.G_XOR, ir.OpFAdd: op.G_FADD, ir.OpFSub: op.G_FSUB,
	ir.OpFMul: op.G_FMUL, ir.OpFDiv: op.G_FDIV, ir.OpFRem: op.G_FREM, ir.OpFNeg: op.G_FNEG, ir.OpFreeze: op.G_FREEZE,
	ir.OpTrunc: op.G_TRUNC, ir.OpZExt: op.G_ZEXT, ir.OpSExt: op.G_SEXT, ir.OpFPTrunc: op.G_FPTRUNC,
	ir.OpFPExt:  op.G_FPEXT,
	ir.OpFPToUI: op.G_FPTOUI, ir.OpFPToSI: op.G_FPTOSI, ir.OpUIToFP: op.G_UITOFP, ir.OpSIToFP: op.G_SITOFP,
	ir.OpPtrToInt: op.G_PTRTOINT, ir.OpIntToPtr: op.G_INTTOPTR, ir.OpBitCast: op.G_BITCAST,
	ir.OpAddrSpaceCast: op.G_ADDRSPACE_CAST,
	ir.OpICmp:          op.G_ICMP, ir.OpFCmp: op.G_FCMP, ir.OpSelect: op.G_SELECT, ir.OpFence: op.G_FENCE,
	ir.OpExtractElement: op.G_EXTRACT_VECTOR_ELT, ir.OpInsertElement: op.G_INSERT_VECTOR_ELT,
	ir.OpShuffleVector: op.G_SHUFFLE_VECTOR,
	ir.OpExtractValue:  op.G_EXTRACT, ir.OpInsertValue: op.G_INSERT, ir.OpCmpXchg: op.G_ATOMIC_CMPXCHG_WITH_SUCCESS,
}

var rmwCodes = [...]op.Code{
	ir.RMWXchg: op.G_ATOMICRMW_XCHG, ir.RMWAdd: op.G_ATOMICRMW_ADD, ir.RMWSub: op.G_ATOMICRMW_SUB,
	ir.RMWAnd:  op.G_ATOMICRMW_AND,
	ir.RMWNand: op.G_ATOMICRMW_NAND, ir.RMWOr: op.G_ATOMICRMW_OR, ir.RMWXor: op.G_ATOMICRMW_XOR,
	ir.RMWMax: op.G_ATOMICRMW_MAX,
	ir.RMWMin: op.G_ATOMICRMW_MIN, ir.RMWUMax: op.G_ATOMICRMW_UMAX, ir.RMWUMin: op.G_ATOMICRMW_UMIN,
	ir.RMWFAdd: op.G_ATOMICRMW_FADD, ir.RMWFSub: op.G_ATOMICRMW_FSUB, ir.RMWFMax: op.G_ATOMICRMW_FMAX,
	ir.RMWFMin:     op.G_ATOMICRMW_FMIN,
	ir.RMWFMaximum: op.G_ATOMICRMW_FMAXIMUM, ir.RMWFMinimum: op.G_ATOMICRMW_FMINIMUM,
	ir.RMWUIncWrap: op.G_ATOMICRMW_UINC_WRAP,
	ir.RMWUDecWrap: op.G_ATOMICRMW_UDEC_WRAP, ir.RMWUSubCond: op.G_ATOMICRMW_USUB_COND,
	ir.RMWUSubSat: op.G_ATOMICRMW_USUB_SAT,
}

var intrinsicCodes = map[string]op.Code{
	"smin": op.G_SMIN, "smax": op.G_SMAX, "umin": op.G_UMIN, "umax": op.G_UMAX, "abs": op.G_ABS, "scmp": op.G_SCMP,
	"ucmp": op.G_UCMP,
	"fshl": op.G_FSHL, "fshr": op.G_FSHR, "bswap": op.G_BSWAP, "bitreverse": op.G_BITREVERSE, "ptrmask": op.G_PTRMASK,
	"ctpop": op.G_CTPOP, "ctlz": op.G_CTLZ, "cttz": op.G_CTTZ,
	"uadd.sat": op.G_UADDSAT, "sadd.sat": op.G_SADDSAT, "usub.sat": op.G_USUBSAT, "ssub.sat": op.G_SSUBSAT,
	"ushl.sat": op.G_USHLSAT, "sshl.sat": op.G_SSHLSAT,
	"uadd.with.overflow": op.G_UADDO, "sadd.with.overflow": op.G_SADDO, "usub.with.overflow": op.G_USUBO,
	"ssub.with.overflow": op.G_SSUBO, "umul.with.overflow": op.G_UMULO, "smul.with.overflow": op.G_SMULO,
	"fma": op.G_FMA, "fabs": op.G_FABS, "copysign": op.G_FCOPYSIGN, "canonicalize": op.G_FCANONICALIZE,
	"sqrt":   op.G_FSQRT,
	"minnum": op.G_FMINNUM, "maxnum": op.G_FMAXNUM, "minimum": op.G_FMINIMUM, "maximum": op.G_FMAXIMUM,
	"minimumnum": op.G_FMINIMUMNUM, "maximumnum": op.G_FMAXIMUMNUM, "ldexp": op.G_FLDEXP, "frexp": op.G_FFREXP,
	"floor": op.G_FFLOOR, "ceil": op.G_FCEIL, "trunc": op.G_INTRINSIC_TRUNC, "round": op.G_INTRINSIC_ROUND,
	"roundeven": op.G_INTRINSIC_ROUNDEVEN, "rint": op.G_FRINT, "nearbyint": op.G_FNEARBYINT,
	"lround": op.G_LROUND, "llround": op.G_LLROUND, "lrint": op.G_INTRINSIC_LRINT, "llrint": op.G_INTRINSIC_LLRINT,
	"exp": op.G_FEXP, "exp2": op.G_FEXP2, "exp10": op.G_FEXP10, "log": op.G_FLOG, "log2": op.G_FLOG2,
	"log10": op.G_FLOG10,
	"sin":   op.G_FSIN, "cos": op.G_FCOS, "pow": op.G_FPOW, "powi": op.G_FPOWI, "is.fpclass": op.G_IS_FPCLASS,
	"fptosi.sat": op.G_FPTOSI_SAT, "fptoui.sat": op.G_FPTOUI_SAT, "expect": op.G_BITCAST,
	"arithmetic.fence": op.G_BITCAST, "launder.invariant.group": op.G_BITCAST, "strip.invariant.group": op.G_BITCAST,
	"ssa.copy": op.G_BITCAST,

	"memcpy": op.G_MEMCPY, "memcpy.inline": op.G_MEMCPY, "memmove": op.G_MEMMOVE, "memset": op.G_MEMSET,
	"memset.inline": op.G_MEMSET,
	"prefetch":      op.G_PREFETCH,
}

var irFlags = map[ir.Flags]mir.Flags{
	ir.NUW: mir.NoUnsignedWrap, ir.NSW: mir.NoSignedWrap, ir.Exact: mir.Exact, ir.Disjoint: mir.Disjoint,
	ir.NNeg:     mir.NonNeg,
	ir.SameSign: mir.SameSign, ir.Reassoc: mir.Reassoc, ir.NNaN: mir.NoNaNs, ir.NInf: mir.NoInfs,
	ir.NSZ:  mir.NoSignedZeros,
	ir.ARcp: mir.AllowReciprocal, ir.Contract: mir.Contract, ir.AFn: mir.ApproxFunc,
}

// operation describes an instruction with the given operands. With split, the members of an aggregate
// are separate results.
func (b *irBuilder) operation(code op.Code, in *ir.Instr, args []ir.Value, split bool) *Op {
	o := &Op{
		Code: code, Call: in, Site: b.site(in), Mode: b.mode,
		Pred: mir.Predicate(in.Pred), Mask: in.Indices, Align: in.Align,
	}
	for from, to := range irFlags {
		if in.Flags.Has(from) {
			o.Flags |= to
		}
	}
	if c := in.Metadata.Get("fpmath").Const(0); c != nil {
		o.Ulps = int(math.Ceil(c.Float64()))
	}
	for _, arg := range args {
		o.input(b.reg(arg), b.typeOf(arg.Type()))
	}
	switch {
	case in.Ty.IsAggregate() && split:
		leaves, _ := Leaves(b.layout, in.Ty)
		for _, t := range leaves {
			o.output(b.NewReg(), t)
		}
	case in.Ty.Kind != ir.VoidKind:
		o.output(b.reg(in), b.typeOf(in.Ty))
	}
	return o
}

func (b *irBuilder) instruction(in *ir.Instr) {
	var o *Op
	switch {
	case in.Op.IsTerminator():
		b.terminator(in)
	case in.Op == ir.OpPhi:
		b.add(move(b.reg(in), b.incoming(in)))
	case in.Op == ir.OpGetElementPtr:
		b.elementPointer(in)
	case in.Op == ir.OpAlloca:
		b.alloca(in)
	case in.Op == ir.OpLoad || in.Op == ir.OpStore:
		b.access(in)
	case in.Op == ir.OpCall && in.CalledFunction() != nil && strings.HasPrefix(in.CalledFunction().Name, "llvm."):
		o = b.intrinsic(in)
	case in.Op == ir.OpCall:
		b.call(in)
	case in.Op == ir.OpICmp && b.typeOf(in.Args[0].Type()).Kind == Pointer:
		b.comparePointers(b.operation(op.G_ICMP, in, in.Args, false))
	case in.Op == ir.OpPtrToInt:
		o = b.operation(op.G_PTRTOINT, in, in.Args, false)
		o.In[0] = b.observed(o.In[0], o.Src[0])
	case in.Op == ir.OpAtomicRMW:
		o = b.operation(rmwCodes[in.RMW], in, in.Args, false)
	case in.Op == ir.OpExtractValue || in.Op == ir.OpInsertValue:
		o = b.operation(irCodes[in.Op], in, in.Args, false)
		t, offset := in.Args[0].Type(), 0
		for _, index := range in.Indices {
			for i := range index {
				offset += b.typeOf(t.ElemAt(i)).Size()
			}
			t = t.ElemAt(index)
		}
		o.immediate(int64(offset))
	default:
		o = b.operation(irCodes[in.Op], in, in.Args, in.Op == ir.OpCmpXchg)
	}
	if o != nil {
		b.emit(o, in)
		if len(o.Out) > 0 && &o.Out[0][0] != &b.reg(in)[0] {
			b.add(move(b.reg(in), b.helper(op.G_MERGE_VALUES, b.typeOf(in.Ty), o.Out, o.Dst...)))
		}
	}
	if in.Op == ir.OpCall {
		b.promised(in)
	}
}

func rangesOf(node *ir.MDNode) (bounds []Value) {
	for i := 0; node != nil && i < len(node.Ops); i++ {
		c := node.Const(i)
		bounds = append(bounds, Known(apint.FromBig(c.Ty.Bits, c.Big())))
	}
	return bounds
}
