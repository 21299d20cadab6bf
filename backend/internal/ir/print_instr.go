package ir

import (
	"fmt"
	"math/bits"
	"strconv"
)

func (p *Printer) value(before string, v Value) {
	switch v := v.(type) {
	case *Instr:
		p.words(before, "%", v.Ident())
	case *Param:
		p.words(before, "%", v.Ident())
	case *Function:
		if v.Unnamed {
			p.words(before, v.String())
		} else {
			p.words(before, "@", QuoteName(v.Name))
		}
	case *MetadataValue:
		p.words(before, p.metadata(v.Metadata))
	case *InlineAsm:
		p.words(before, "asm ")
		p.when(v.SideEffects, "sideeffect ")
		p.words(Quote(v.Text), ", ", Quote(v.Constraints))
	default:
		p.words(before, v.(fmt.Stringer).String())
	}
}

func (p *Printer) typed(before string, v Value) {
	p.typ(before, v.Type())
	p.value(" ", v)
}

func (p *Printer) typedList(values []Value) {
	for i, v := range values {
		p.when(i > 0, ",")
		p.typed(" ", v)
	}
}

func (p *Printer) flags(flags Flags, before, after string) {
	if flags.Has(InBounds) {
		flags &^= NUSW
	}
	if flags.Has(FastMath) {
		flags &^= FastMath
		p.words(before, "fast", after)
	}
	for ; flags != 0; flags &= flags - 1 {
		p.words(before, flagNames[bits.TrailingZeros32(uint32(flags))], after)
	}
}

// instr spells an instruction; its debug records are left out.
func (p *Printer) instr(in *Instr) {
	const tails = Tail | MustTail | NoTail
	p.words("  ")
	if in.Ty != Void {
		p.words("%", in.Ident(), " = ")
	}
	p.flags(in.Flags&tails, "", " ")
	p.words(in.Op.String())
	p.when(in.Ordering != NotAtomic && (in.Op == OpLoad || in.Op == OpStore), " atomic")
	p.flags(in.Flags&WeakExchange, " ", "")
	p.flags(in.Flags&^(tails|WeakExchange), " ", "")
	p.operands(in)
	if in.SyncScope != "" {
		p.words(" syncscope(", Quote(in.SyncScope), ")")
	}
	for _, o := range [...]Ordering{in.Ordering, in.FailureOrdering} {
		if o != NotAtomic {
			p.words(" ", o.String())
		}
	}
	if in.Align != 0 {
		p.words(", align ", strconv.Itoa(in.Align))
	}
	if in.Op == OpAlloca && in.Ty.AddrSpace != 0 {
		p.printf(", addrspace(%d)", in.Ty.AddrSpace)
	}
	p.attachments(", ", in.Metadata)
	p.words("\n")
}

func (p *Printer) operands(in *Instr) {
	switch op := in.Op; {
	case op.IsTerminator() && in.Call == nil:
		p.terminator(in)
	case in.Call != nil:
		p.call(in)
	case op.IsBinary(), op == OpICmp, op == OpFCmp:
		if !op.IsBinary() {
			p.words(" ", in.Pred.String())
		}
		p.typed(" ", in.Args[0])
		p.value(", ", in.Args[1])
	case op.IsCast():
		p.typed(" ", in.Args[0])
		p.typ(" to ", in.Ty)
	case op == OpPhi:
		p.typ(" ", in.Ty)
		for i, v := range in.Args {
			p.when(i > 0, ",")
			p.value(" [ ", v)
			p.words(", ", in.Blocks[i].String(), " ]")
		}
	case op == OpAlloca:
		p.typ(" ", in.Elem)
		if count, ok := in.Args[0].(*Const); !ok || count.Bits != 1 {
			p.typed(", ", in.Args[0])
		}
	case op == OpLoad:
		p.typ(" ", in.Ty)
		p.typed(", ", in.Args[0])
	case op == OpGetElementPtr:
		p.typ(" ", in.Elem)
		p.words(",")
		p.typedList(in.Args)
	case op == OpShuffleVector:
		p.typedList(in.Args)
		p.typed(", ", p.mask(in.Indices))
	case op == OpVAArg:
		p.typed(" ", in.Args[0])
		p.typ(", ", in.Ty)
	default:
		if op == OpAtomicRMW {
			p.words(" ", in.RMW.String())
		}
		p.typedList(in.Args)
		for _, index := range in.Indices {
			p.words(", ", strconv.Itoa(index))
		}
	}
}

func (p *Printer) mask(indices []int) Value {
	m, lanes := p.module, make([]Value, len(indices))
	for i, index := range indices {
		lanes[i] = m.Poison(I32)
		if index >= 0 {
			lanes[i] = m.Int(I32, int64(index))
		}
	}
	return m.Aggregate(m.VectorType(len(lanes), I32), lanes)
}

func (p *Printer) labels(blocks []*Block) {
	for i, b := range blocks {
		p.when(i > 0, ", ")
		p.words("label ", b.String())
	}
}

func (p *Printer) terminator(in *Instr) {
	switch in.Op {
	case OpSwitch:
		p.typed(" ", in.Args[0])
		p.words(", label ", in.Blocks[0].String(), " [\n")
		for i := 1; i < len(in.Args); i++ {
			p.typed("    ", in.Args[i])
			p.words(", label ", in.Blocks[i].String(), "\n")
		}
		p.words("  ]")
	case OpIndirectBr:
		p.typed(" ", in.Args[0])
		p.words(", [")
		p.labels(in.Blocks)
		p.words("]")
	case OpBr:
		p.typedList(in.Args)
		p.when(len(in.Args) > 0, ",")
		p.words(" ")
		p.labels(in.Blocks)
	default:
		p.when(in.Op == OpRet && len(in.Args) == 0, " void")
		p.typedList(in.Args)
	}
}

func (p *Printer) call(in *Instr) {
	t := in.Ty
	if in.Call.Sig.VarArg {
		t = in.Call.Sig
	}
	p.words(" ")
	p.result(in.Call.CallConv, in.Call.ResultAttrs, t)
	p.value("", in.Callee())
	p.words("(")
	for i, arg := range in.CallArgs() {
		p.when(i > 0, ", ")
		p.typ("", arg.Type())
		p.words(attrsText(in.ArgAttrs(i)))
		p.value(" ", arg)
	}
	p.words(")")
	p.group(in.Call.Attrs)
	for i, bundle := range in.Call.Bundles {
		p.when(i == 0, " [")
		p.when(i > 0, ",")
		p.words(" ", Quote(bundle.Tag), "(")
		p.typedList(bundle.Args)
		p.words(")")
		p.when(i == len(in.Call.Bundles)-1, " ]")
	}
	switch in.Op {
	case OpInvoke:
		p.words(" to label ", in.Blocks[0].String(), " unwind label ", in.Blocks[1].String())
	case OpCallBr:
		p.words(" to label ", in.Blocks[0].String(), " [")
		p.labels(in.Blocks[1:])
		p.words("]")
	}
}
