package translate

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// direct lists the instructions that become one generic instruction with the same operands.
var direct = [...]op.Code{
	ir.OpAdd: op.G_ADD, ir.OpSub: op.G_SUB, ir.OpMul: op.G_MUL, ir.OpUDiv: op.G_UDIV, ir.OpSDiv: op.G_SDIV,
	ir.OpURem: op.G_UREM, ir.OpSRem: op.G_SREM, ir.OpShl: op.G_SHL, ir.OpLShr: op.G_LSHR, ir.OpAShr: op.G_ASHR,
	ir.OpAnd: op.G_AND, ir.OpOr: op.G_OR, ir.OpXor: op.G_XOR,
	ir.OpFAdd: op.G_FADD, ir.OpFSub: op.G_FSUB, ir.OpFMul: op.G_FMUL, ir.OpFDiv: op.G_FDIV, ir.OpFRem: op.G_FREM,
	ir.OpFNeg:  op.G_FNEG,
	ir.OpTrunc: op.G_TRUNC, ir.OpZExt: op.G_ZEXT, ir.OpSExt: op.G_SEXT, ir.OpFPTrunc: op.G_FPTRUNC,
	ir.OpFPExt:  op.G_FPEXT,
	ir.OpFPToUI: op.G_FPTOUI, ir.OpFPToSI: op.G_FPTOSI, ir.OpUIToFP: op.G_UITOFP, ir.OpSIToFP: op.G_SITOFP,
	ir.OpPtrToInt: op.G_PTRTOINT, ir.OpIntToPtr: op.G_INTTOPTR, ir.OpAddrSpaceCast: op.G_ADDRSPACE_CAST,
}

var flagPairs = [...]struct {
	ir  ir.Flags
	mir mir.Flags
}{
	{ir.NUSW, mir.NoUnsignedSignedWrap}, {ir.NUW, mir.NoUnsignedWrap}, {ir.NSW, mir.NoSignedWrap},
	{ir.Exact, mir.Exact},
	{ir.Disjoint, mir.Disjoint}, {ir.NNeg, mir.NonNeg}, {ir.SameSign, mir.SameSign}, {ir.Reassoc, mir.Reassoc},
	{ir.NNaN, mir.NoNaNs},
	{ir.NInf, mir.NoInfs}, {ir.NSZ, mir.NoSignedZeros}, {ir.ARcp, mir.AllowReciprocal}, {ir.Contract, mir.Contract},
	{ir.AFn, mir.ApproxFunc},
}

func flagsOf(in *ir.Instr) (flags mir.Flags) {
	if in.Flags == 0 {
		return 0
	}
	for _, pair := range flagPairs {
		if in.Flags.Has(pair.ir) {
			flags |= pair.mir
		}
	}
	return flags
}

// refuseBFloat keeps bfloat out of arithmetic, where its low-level type would pass for a half.
func refuseBFloat(in *ir.Instr) {
	if in.Ty.Scalar() == ir.BFloat || slices.ContainsFunc(in.Args, func(v ir.Value) bool {
		return v.Type().Scalar() == ir.BFloat
	}) {
		mir.Refusef("%s on bfloat", in.Op)
	}
}

// instr translates an instruction; result is the instruction itself, or the constant whose expression it is.
func (tr *translator) instr(b *mir.Builder, in *ir.Instr, result ir.Value) {
	if int(in.Op) < len(direct) && direct[in.Op] != op.Invalid {
		refuseBFloat(in)
		args := tr.all(in.Args)
		b.With(flagsOf(in)).Op(direct[in.Op], tr.into(result), args...)
		return
	}
	switch in.Op {
	case ir.OpBitCast:
		tr.bitcast(b, in, result)
	case ir.OpICmp, ir.OpFCmp:
		tr.compare(b, in)
	case ir.OpSelect:
		condition := tr.reg(in.Args[0])
		results := tr.regs(in)
		yes := tr.regs(in.Args[1])
		no := tr.regs(in.Args[2])
		for i, r := range results {
			b.With(flagsOf(in)).Op(op.G_SELECT, mir.Into(r), condition, yes[i], no[i])
		}
	case ir.OpFreeze:
		for i, r := range tr.regs(in) {
			b.Op(op.G_FREEZE, mir.Into(r), tr.regs(in.Args[0])[i])
		}
	case ir.OpPhi:
		for _, r := range tr.regs(in) {
			b.Instr(op.G_PHI, mir.Def(r))
		}
	case ir.OpExtractValue, ir.OpInsertValue:
		tr.member(b, in)
	case ir.OpExtractElement, ir.OpInsertElement:
		tr.element(b, in, result)
	case ir.OpShuffleVector:
		dst, args := tr.into(result), tr.all(in.Args)
		b.Value(op.G_SHUFFLE_VECTOR, dst, mir.Use(args[0]), mir.Use(args[1]), mir.ShuffleMask(in.Indices))
	case ir.OpGetElementPtr:
		tr.elementPointer(b, in, result)
	case ir.OpAlloca:
		tr.alloca(in)
	case ir.OpLoad, ir.OpStore:
		tr.transfer(in)
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		tr.atomic(in)
	case ir.OpFence:
		// MIR's numbers leave a gap below acquire.
		b.Instr(op.G_FENCE, mir.Imm(int(in.Ordering)+1), mir.Imm(tr.f.Module.SyncScopeID(in.SyncScope)))
	case ir.OpCall:
		tr.call(in)
	case ir.OpBr:
		tr.branch(in)
	case ir.OpRet:
		if in.Block == tr.jumpedFrom {
			return
		}
		var value []mir.Reg
		if len(in.Args) > 0 {
			value = tr.regs(in.Args[0])
		}
		tr.target.Return(b, value)
	case ir.OpUnreachable:
	default:
		mir.Refusef("the instruction %s", in.Op)
	}
}

func (tr *translator) bitcast(b *mir.Builder, in *ir.Instr, result ir.Value) {
	src := tr.reg(in.Args[0])
	switch c, _ := in.Args[0].(*ir.Const); {
	case tr.f.Type(src) != TypeOf(tr.layout, in.Ty):
		b.Op(op.G_BITCAST, tr.into(result), src)
	case c != nil && c.Kind == ir.ConstInt:
		// Constant hoisting writes this, to keep a constant where it has put it.
		b.Op(op.G_CONSTANT_FOLD_BARRIER, tr.into(result), src)
	default:
		tr.alias(b, result, []mir.Reg{src})
	}
}

func (tr *translator) compare(b *mir.Builder, in *ir.Instr) {
	refuseBFloat(in)
	args, dst := tr.all(in.Args), tr.into(in)
	switch in.Pred {
	case ir.FCmpFalse:
		b.Copy(dst, tr.reg(tr.f.Module.Zero(in.Ty)))
	case ir.FCmpTrue:
		b.Copy(dst, tr.reg(tr.f.Module.Int(in.Ty, -1)))
	default:
		b.With(flagsOf(in)).Compare(mir.Predicate(in.Pred), dst, args[0], args[1])
	}
}

// member takes or replaces part of an aggregate, which only renames registers.
func (tr *translator) member(b *mir.Builder, in *ir.Instr) {
	whole := tr.regs(in.Args[0])
	t := in.Args[0].Type()
	first := 0
	for _, index := range in.Indices {
		for i := range index {
			first += len(Pieces(tr.layout, t.ElemAt(i)))
		}
		t = t.ElemAt(index)
	}
	end := first + len(Pieces(tr.layout, t))
	if in.Op == ir.OpExtractValue {
		tr.alias(b, in, whole[first:end])
	} else {
		tr.alias(b, in, slices.Concat(whole[:first], tr.regs(in.Args[1]), whole[end:]))
	}
}

func (tr *translator) element(b *mir.Builder, in *ir.Instr, result ir.Value) {
	last := len(in.Args) - 1
	if in.Args[0].Type().Len == 1 {
		tr.alias(b, result, tr.regs(in.Args[last-1]))
		return
	}
	dst := tr.into(result)
	args := append(make([]mir.Reg, 0, 3), tr.all(in.Args[:last])...)
	index := in.Args[last]
	if c, ok := index.(*ir.Const); ok && c.Kind == ir.ConstInt {
		index = tr.f.Module.FromBits(ir.I32, uint64(uint32(c.Bits)))
	}
	position := tr.reg(index)
	if index.Type() != ir.I32 {
		position = b.Resize(op.G_ZEXT, mir.S32, position)
	}
	b.Op([...]op.Code{1: op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT}[last], dst, append(args, position)...)
}

func (tr *translator) branch(in *ir.Instr) {
	to := tr.blockOf(in.Blocks[len(in.Blocks)-1])
	if len(in.Args) > 0 {
		tr.b.Instr(op.G_BRCOND, mir.Use(tr.reg(in.Args[0])), mir.Label(tr.blockOf(in.Blocks[0])))
	} else if tr.f.Options.OptLevel > 0 && tr.b.Block.LayoutNext() == to {
		return
	}
	tr.b.Instr(op.G_BR, mir.Label(to))
}
