package mirtext

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/litrun/litrun/backend/internal/decimal"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// printer appends one function to a buffer.
type printer struct {
	out []byte
	f   *mir.Function
	ir  *ir.Printer
	// simplify leaves out what the parser would infer.
	simplify bool
	// alone prints an instruction for a message, with the class or bank on every register.
	alone bool
	// ownNames says that a field has named a virtual register, which only this function calls so.
	ownNames bool
}

// Instr spells an instruction as llc's diagnostics do.
func Instr(f *mir.Function, mi *mir.Instr) string {
	p := printer{f: f, ir: ir.NewPrinter(f.Module), alone: true}
	p.instr(mi)
	return string(p.out)
}

// str is inlined, so that a constant needs no call to be copied.
func (p *printer) str(s string) { p.out = append(p.out, s...) }

func (p *printer) strs(parts ...string) {
	out := p.out
	for _, s := range parts {
		if len(s) == 1 { // too short to pay for a call that copies
			out = append(out, s[0])
		} else {
			out = append(out, s...)
		}
	}
	p.out = out
}

func (p *printer) num(prefix string, n int64) {
	p.out = decimal.Append(append(p.out, prefix...), n)
}

func (p *printer) instr(mi *mir.Instr) {
	var typed uint32
	defs := mi.NumDefs()
	for i := range defs {
		if i > 0 {
			p.str(", ")
		}
		p.register(mi, i, true, &typed)
	}
	if defs > 0 {
		p.str(" = ")
	}
	for i := 0; mi.Flags>>i != 0 && i < len(instrFlagNames); i++ {
		if mi.Has(1 << i) {
			p.strs(instrFlagNames[i], " ")
		}
	}
	p.str(mi.Desc.Name)
	separator := " "
	for i := defs; i < mi.Len(); i++ {
		if i > defs {
			p.str(",")
		}
		p.str(" ")
		separator = ", "
		o := mi.Operand(i)
		if !o.IsReg() {
			p.operand(o)
			continue
		}
		p.register(mi, i, false, &typed)
		if def, tied := o.TiedTo(); tied && !o.IsDef() && (p.alone || hasOwnTies(mi)) {
			p.num("(tied-def ", int64(def))
			p.str(")")
		}
	}
	if mi.Notes != nil {
		for _, key := range noteKeys {
			if node := *noteSlot(mi.Notes, key); node != nil {
				if key == "debug-location" && separator != " " {
					separator += " " // as llc does
				}
				p.strs(separator, key, " ", p.ir.Node(node))
				separator = ", "
			}
		}
	}
	separator = " :: "
	for _, m := range mi.Mem {
		p.str(separator)
		p.memOperand(m)
		separator = ", "
	}
}

// hasOwnTies reports whether the ties of mi differ from those of its opcode, and so have to be written.
func hasOwnTies(mi *mir.Instr) bool {
	for i := range mi.Len() {
		o := mi.Operand(i)
		if !o.IsUse() {
			continue
		}
		want := -1
		if i < len(mi.Desc.Operands) && mi.Desc.Operands[i].Tied {
			want = int(mi.Desc.Operands[i].TiedTo)
		}
		if def, _ := o.TiedTo(); def != want {
			return true
		}
	}
	return false
}

// register prints operand i. typed is the set of type indices already shown, as each is shown once.
func (p *printer) register(mi *mir.Instr, i int, leading bool, typed *uint32) {
	o := mi.Operand(i)
	r, flags := o.Reg(), o.Flags
	if leading {
		flags &^= mir.Define
	}
	if !r.IsPhysical() {
		flags &^= mir.Renamable
	}
	for j := 0; flags != 0; j++ {
		if f := &regFlagNames[j]; f.flags != 0 && flags&f.flags == f.flags {
			p.strs(f.name, " ")
			flags &^= f.flags
		}
	}
	p.reg(r)
	if o.Sub != 0 {
		p.strs(".", p.f.Target.SubRegName(o.Sub))
	}
	if !r.IsVirtual() {
		return
	}
	info := p.f.RegInfo(r)
	if leading || p.alone || p.f.DefOperand(r) == nil {
		p.str(":")
		p.str(classOrBank(info))
	}
	if info.Type == 0 {
		return
	}
	if !mi.Is(target.Variadic) && i < len(mi.Desc.Operands) && mi.Desc.Operands[i].Typed {
		bit := uint32(1) << mi.Desc.Operands[i].TypeIndex
		if *typed&bit != 0 {
			return
		}
		*typed |= bit
	}
	p.out = append(info.Type.Append(append(p.out, '(')), ')')
}

func classOrBank(info mir.RegInfo) string {
	switch {
	case info.Class != nil:
		return info.Class.Name
	case info.Bank != nil:
		return info.Bank.Name
	}
	return "_"
}

func (p *printer) reg(r mir.Reg) {
	switch {
	case r == target.NoReg:
		p.str("$noreg")
	case r.IsPhysical():
		p.str("$")
		p.str(p.f.Target.RegName(r))
	case p.f.RegName(r) != "":
		p.strs("%", p.f.RegName(r))
	default:
		p.num("%", int64(r.Index()))
	}
}

func (p *printer) operand(o *mir.Operand) {
	if o.TargetFlags() != 0 {
		p.strs("target-flags(", p.f.Target.Names().OperandFlags[o.TargetFlags()], ") ")
	}
	switch o.Kind {
	case mir.KindImm:
		p.num("", o.Imm())
		if o.Comment() != "" {
			p.strs(" /* ", o.Comment(), " */")
		}
	case mir.KindInt:
		p.integer(o)
	case mir.KindFloat:
		p.strs(floatKeywords[o.Format()], " ", ir.FormatFloat(o.Format().IR(), uint64(o.Imm())))
	case mir.KindBlock:
		p.num("%bb.", int64(o.Block().Number))
	case mir.KindFrameIndex:
		p.frameIndex(int(o.Imm()))
	case mir.KindJumpTable:
		p.num("%jump-table.", o.Imm())
	case mir.KindGlobal:
		p.str(o.Global().(fmt.Stringer).String())
		p.offset(o.Imm())
	case mir.KindSymbol:
		p.strs("&", cmp.Or(ir.QuoteName(o.Symbol()), `""`))
		p.offset(o.Imm())
	case mir.KindBlockAddress:
		p.strs("blockaddress(", o.BlockAddress().Function.String(), ", %ir-block.", o.BlockAddress().Block.Ident(), ")")
	case mir.KindRegMask:
		p.str(o.RegMask().Name)
	case mir.KindMetadata:
		p.str(p.ir.UsedNode(o.Metadata()))
	case mir.KindIntrinsic:
		p.strs("intrinsic(@", p.f.Target.IntrinsicDesc(target.Intrinsic(o.Imm())).Name, ")")
	case mir.KindPredicate:
		kind := "floatpred("
		if o.Predicate().IsInt() {
			kind = "intpred("
		}
		p.strs(kind, o.Predicate().String(), ")")
	case mir.KindShuffleMask:
		separator := "shufflemask("
		for _, lane := range o.Mask() {
			if lane < 0 {
				p.strs(separator, "undef")
			} else {
				p.num(separator, int64(lane))
			}
			separator = ", "
		}
		p.str(")")
	case mir.KindSubReg:
		p.strs("%subreg.", p.f.Target.SubRegName(o.SubRegIndex()))
	}
}

func (p *printer) integer(o *mir.Operand) {
	p.num("i", int64(o.IntBits()))
	switch {
	case o.IntBits() == 1:
		p.strs(" ", strconv.FormatBool(o.Imm() != 0))
	case o.FitsInt64():
		p.num(" ", o.Imm())
	default:
		p.strs(" ", o.Big().String())
	}
}

func (p *printer) frameIndex(index int) {
	if index < 0 {
		p.num("%fixed-stack.", int64(index+len(p.f.Frame.Fixed)))
	} else {
		p.num("%stack.", int64(index))
		if p.f.Frame.Object(index).Name != "" {
			p.strs(".", p.f.Frame.Object(index).Name)
		}
	}
}

func (p *printer) offset(n int64) {
	if n > 0 {
		p.num(" + ", n)
	} else if n < 0 {
		p.num(" - ", -n)
	}
}

func (p *printer) memOperand(m *mir.MemOperand) {
	p.str("(")
	for i, name := range memFlagNames {
		if m.Is(mir.MemVolatile << i) {
			p.strs(name, " ")
		}
	}
	for i, name := range p.f.Target.Names().MemFlags {
		if m.Is(mir.MemTarget << i) {
			p.strs(`"`, name, `" `)
		}
	}
	if m.Is(mir.MemLoad) {
		p.str("load ")
	}
	if m.Is(mir.MemStore) {
		p.str("store ")
	}
	if m.SyncScope != "" {
		p.strs("syncscope(", ir.Quote(m.SyncScope), ") ")
	}
	for _, o := range [...]ir.Ordering{m.Ordering, m.FailureOrdering} {
		if o != ir.NotAtomic {
			p.strs(o.String(), " ")
		}
	}
	if m.Type != 0 {
		p.out = append(m.Type.Append(append(p.out, '(')), ')')
	} else {
		p.str("unknown-size")
	}
	if m.IsKnown() || m.Offset != 0 {
		p.strs(" ", preposition(m), " ")
		p.place(&m.Place)
		p.offset(m.Offset)
	}
	if m.Align() != m.Type.Bytes() {
		p.num(", align ", int64(m.Align()))
	}
	if m.Align() != m.BaseAlign {
		p.num(", basealign ", int64(m.BaseAlign))
	}
	for _, a := range attachments(m) {
		if a.node == &m.Range && m.Range != nil {
			p.strs(", !range ", p.ir.UsedNode(m.Range))
		} else if *a.node != nil {
			p.strs(", !", a.key, " ", p.ir.Node(*a.node))
		}
	}
	if m.AddrSpace != 0 {
		p.num(", addrspace ", int64(m.AddrSpace))
	}
	p.str(")")
}

func (p *printer) place(at *mir.Place) {
	switch v := at.Value.(type) {
	case *ir.Const:
		p.strs("`", v.Type().String(), " ", v.String(), "`")
	case interface{ Ident() string }:
		p.strs("%ir.", v.Ident())
	case fmt.Stringer:
		p.str(v.String())
	default:
		switch at.Area {
		case mir.NoArea:
			p.str("unknown-address")
		case mir.AreaFrame:
			p.frameIndex(at.Index)
		case mir.AreaCustom:
			p.strs(`custom "`, p.f.Target.Names().CustomMemory[at.Index], `"`)
		default:
			p.str(areaNames[at.Area])
		}
	}
}
