package interp

import (
	"math"
	"slices"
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
	"arithmetic.fence": op.G_BITCAST,
	"memcpy":           op.G_MEMCPY, "memcpy.inline": op.G_MEMCPY, "memmove": op.G_MEMMOVE, "memset": op.G_MEMSET,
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

// operation describes an instruction with the given operands. The members of a call's aggregate are separate results.
func (b *irBuilder) operation(code op.Code, in *ir.Instr, args []ir.Value) *Op {
	o := &Op{Code: code, Mode: b.mode, Pred: mir.Predicate(in.Pred), Mask: in.Indices, Align: in.Align}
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
	case in.Ty.IsAggregate() && (in.Op == ir.OpCall || in.Op == ir.OpCmpXchg):
		leaves, _ := Leaves(b.layout, in.Ty)
		for _, t := range leaves {
			o.output(b.NewReg(t.Size()), t)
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
	case in.Op == ir.OpCall:
		o = b.call(in)
	case in.Op == ir.OpAtomicRMW:
		o = b.operation(rmwCodes[in.RMW], in, in.Args)
	case in.Op == ir.OpExtractValue || in.Op == ir.OpInsertValue:
		o = b.operation(irCodes[in.Op], in, in.Args)
		t, offset := in.Args[0].Type(), 0
		for _, index := range in.Indices {
			for i := range index {
				offset += b.typeOf(t.ElemAt(i)).Size()
			}
			t = t.ElemAt(index)
		}
		o.immediate(int64(offset))
	default:
		o = b.operation(irCodes[in.Op], in, in.Args)
	}
	if o != nil {
		b.emit(o, in)
		if len(o.Out) > 0 && o.Out[0] != b.reg(in) {
			b.add(move(b.reg(in), b.helper(op.G_MERGE_VALUES, b.typeOf(in.Ty), o.Out, o.Dst...)))
		}
	}
}

// intrinsicName drops "llvm." and the suffixes that name types.
func intrinsicName(full string) string {
	words := strings.Split(full, ".")[1:]
	for len(words) > 1 {
		last := words[len(words)-1]
		digits := strings.TrimLeft(last, "vifpb")
		if !strings.HasPrefix(last, "sl_") && (digits == last || digits == "" || digits[0] < '0' || digits[0] > '9') {
			break
		}
		words = words[:len(words)-1]
	}
	return strings.Join(words, ".")
}

// call gives the operation of a call to an intrinsic, or nil if it has emitted all that there is.
func (b *irBuilder) call(in *ir.Instr) *Op {
	callee := in.CalledFunction()
	if callee == nil || !strings.HasPrefix(callee.Name, "llvm.") {
		b.refuse(in)
	}
	name, args := intrinsicName(callee.Name), in.CallArgs()
	switch {
	case strings.HasPrefix(name, "dbg.") || strings.HasPrefix(name, "lifetime.") || name == "donothing":
		return nil
	case name == "assume":
		condition := b.reg(args[0])
		b.add(func(w *Wave) {
			holds, open := w.Ballot(condition)
			w.Require(holds == w.Exec && open == 0, "a broken assumption")
		})
		return nil
	case slices.ContainsFunc(args, func(v ir.Value) bool { return v.Type().Kind == ir.MetadataKind }):
		b.refuse(in)
	}
	o := b.operation(intrinsicCodes[name], in, args)
	switch {
	case name == "fmuladd":
		b.add(Rule(mulAdd).Apply(o))
		return nil
	case o.Code == op.Invalid:
		o.Name = name
	case o.Code == op.G_CTLZ && o.Imm(1) != 0:
		o.Code = op.G_CTLZ_ZERO_UNDEF
	case o.Code == op.G_CTTZ && o.Imm(1) != 0:
		o.Code = op.G_CTTZ_ZERO_UNDEF
	}
	return o
}

func rangesOf(node *ir.MDNode) (bounds []Value) {
	for i := 0; node != nil && i < len(node.Ops); i++ {
		c := node.Const(i)
		bounds = append(bounds, Known(apint.FromBig(c.Ty.Bits, c.Big())))
	}
	return bounds
}

// access loads or stores each member of a value.
func (b *irBuilder) access(in *ir.Instr) {
	pointer, t := in.Args[len(in.Args)-1], in.Ty
	if in.Op == ir.OpStore {
		t = in.Args[0].Type()
	}
	base, pointerType := b.reg(pointer), b.typeOf(pointer.Type())
	leaves, offsets := Leaves(b.layout, t)
	parts, at := make([]*Reg, len(leaves)), 0
	for i, leaf := range leaves {
		o, address := &Op{Code: op.G_LOAD, Accessed: leaf, Align: in.Align, Ranges: rangesOf(in.Metadata.Get("range"))},
			base
		if i > 0 {
			o.Align, address = 1, b.helper(op.G_PTR_ADD, pointerType, []*Reg{base, constant(offsets[i])}, pointerType,
				Scalar(64))
		}
		if in.Op == ir.OpStore {
			o.Code, o.Volatile = op.G_STORE, in.Flags.Has(ir.Volatile) && in.Ordering == ir.NotAtomic
			o.input(b.helper(op.G_EXTRACT, leaf, []*Reg{b.reg(in.Args[0]), constant(at)}), leaf)
		} else {
			parts[i] = b.NewReg(leaf.Size())
			o.output(parts[i], leaf)
		}
		o.input(address, pointerType)
		b.emit(o, in)
		at += leaf.Size()
	}
	if in.Op == ir.OpLoad {
		b.add(move(b.reg(in), b.helper(op.G_MERGE_VALUES, b.typeOf(t), parts)))
	}
}

func constant[T int | int64](v T) *Reg { return new(Reg).Fill(Word(64, uint64(v))) }

func (b *irBuilder) elementPointer(in *ir.Instr) {
	t, base := b.typeOf(in.Ty), b.typeOf(in.Args[0].Type())
	if t.Bits > 64 {
		Halt(Unsupported, "getelementptr on %s", in.Ty)
	}
	sum := b.helper(op.G_PTRTOINT, t, []*Reg{b.reg(in.Args[0])}, base)
	start := sum
	for _, step := range b.layout.Steps(in) {
		offset, offsetType := constant(step.Bytes), Scalar(64)
		if step.Index != nil {
			index := b.helper(op.G_SEXT, t, []*Reg{b.reg(step.Index)}, b.typeOf(step.Index.Type()))
			offset, offsetType = b.helper(op.G_MUL, t, []*Reg{index, constant(step.Stride)}, t, Scalar(64)), t
		}
		sum = b.helper(op.G_PTR_ADD, t, []*Reg{sum, offset}, t, offsetType)
	}
	o := &Op{In: []*Reg{start, sum}, Src: []Type{t, t}, Out: []*Reg{b.reg(in)}, Dst: []Type{t}}
	// No object is larger than half of an address space, or wraps around its end.
	b.add(Rule(func(e *Element) Value {
		moved := e.B.Bits.Sub(e.A.Bits)
		wraps := moved.Negative() != e.B.Bits.ULess(e.A.Bits) || in.Flags.Has(ir.NUW) && moved.Negative()
		return e.B.PoisonIf(in.Flags&(ir.NUSW|ir.NUW|ir.InBounds) != 0 && wraps)
	}).Apply(o))
}

func (b *irBuilder) alloca(in *ir.Instr) {
	count, fixed := in.Args[0].(*ir.Const)
	if !fixed || in.Block != b.fn.Blocks[0] {
		Halt(Unsupported, "a dynamic alloca")
	}
	if b.escapes(in, map[ir.Value]bool{}) {
		Halt(Unsupported, "an alloca whose address is observed")
	}
	size := int(count.Int64()) * b.layout.AllocSize(in.Elem)
	b.add(move(b.reg(in), new(Reg).Fill(Word(b.typeOf(in.Ty).Size(), b.target.Allocate(size)))))
}

// escapes reports whether a result may depend on the value of a pointer, which the compiler chooses.
func (b *irBuilder) escapes(pointer ir.Value, seen map[ir.Value]bool) bool {
	seen[pointer] = true
	return slices.ContainsFunc(b.uses[pointer], func(u ir.Use) bool {
		switch u.User.Op {
		case ir.OpLoad, ir.OpCall:
			return false
		case ir.OpStore:
			return u.Index == 0
		case ir.OpGetElementPtr, ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPhi, ir.OpSelect:
			return !seen[u.User] && b.escapes(u.User, seen)
		}
		return true
	})
}
