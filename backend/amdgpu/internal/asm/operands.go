package asm

import (
	"strconv"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/decimal"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// printer writes one function.
type printer struct {
	// statements counts the module's inline assembly so far.
	statements int
	// farJumps counts those of the module so far, which have labels.
	farJumps      int
	showEncodings bool
	// linked has the variables that the code names.
	linked map[*ir.Global]bool
	*fn.Func
	out []byte
	// number counts the function in its module, for its labels.
	number int

	// The instruction being written, and how many of its operands have been.
	mi      *mir.Instr
	info    *isa.Info
	written int
}

func itoa[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }
func hex(n uint64) string            { return string(appendHex(make([]byte, 0, 18), n)) }

func appendHex(out []byte, n uint64) []byte { return strconv.AppendUint(append(out, "0x"...), n, 16) }

// put is inlined, so that a constant needs no call to be copied.
func (p *printer) put(text string) { p.out = append(p.out, text...) }

func (p *printer) putAll(texts ...string) {
	out := p.out
	for _, text := range texts {
		out = append(out, text...)
	}
	p.out = out
}

func (p *printer) count(n int) { p.out = decimal.Append(p.out, int64(n)) }

// line ends a line with a label and a number.
func (p *printer) line(label string, n int) {
	p.out = append(decimal.Append(append(p.out, label...), int64(n)), '\n')
}

// separate starts an operand.
func (p *printer) separate() {
	if p.written > 0 {
		p.out = append(p.out, ',')
	}
	p.out = append(p.out, ' ')
	p.written++
}

// next writes an operand.
func (p *printer) next(texts ...string) {
	p.separate()
	p.putAll(texts...)
}

// imm is zero unless the instruction has an immediate in the role.
func (p *printer) imm(role target.Role) int64 {
	if i := p.info.At(role); i >= 0 && p.mi.Operand(i).IsImm() {
		return p.mi.Operand(i).Imm()
	}
	return 0
}

// flag writes a modifier that is its bare name.
func (p *printer) flag(roles ...target.Role) {
	for _, role := range roles {
		if p.imm(role) != 0 {
			p.putAll(" ", isa.RoleName(role))
		}
	}
}

// named writes a modifier with a value, unless that is zero.
func (p *printer) named(name string, v int64) {
	if v != 0 {
		p.putAll(" ", name, ":")
		p.out = decimal.Append(p.out, v)
	}
}

// specialName spells a register outside the files.
func (p *printer) specialName(r mir.Reg) string {
	switch r {
	case isa.Null, isa.Null64:
		return "null"
	case isa.FlatScr:
		return "flat_scratch"
	case isa.FlatScrLo:
		return "flat_scratch_lo"
	case isa.FlatScrHi:
		return "flat_scratch_hi"
	case isa.LDSDirect:
		return "src_lds_direct"
	}
	return p.M.RegName(r)
}

func (p *printer) reg(r mir.Reg) {
	file, first := isa.Locate(r)
	_, n := isa.Slots(r)
	switch {
	case r.IsVirtual() || r == target.NoReg || isa.Bits(r) == 16 && file != isa.FileVGPR ||
		file == isa.FileSpecial && r >= isa.SCC && r != isa.LDSDirect:
		mir.Refuse(p.mi)
	case file == isa.FileSpecial:
		p.put(p.specialName(r))
		return
	case file == isa.FileTTMP:
		p.put("ttmp")
	default:
		p.out = append(p.out, [...]byte{isa.FileSGPR: 's', isa.FileVGPR: 'v', isa.FileAGPR: 'a'}[file])
	}
	if n > 1 {
		p.put("[")
		p.count(first)
		p.put(":")
		p.count(first + n - 1)
		p.put("]")
		return
	}
	p.count(first)
	if isa.Bits(r) == 16 {
		p.put(halfSuffix(r))
	}
}

func halfSuffix(r mir.Reg) string {
	if isa.IsHighHalf(r) {
		return ".h"
	}
	return ".l"
}

// narrowed gives the integer that an operand of the type takes an immediate for.
func narrowed(v int64, t isa.Type) int64 {
	switch {
	case t.Value() == isa.I64 || t.Value() == isa.F64:
		return v
	case t.Bits() == 16 && t.IsFloat():
		return int64(int16(v))
	}
	return int64(int32(v))
}

func (p *printer) constant(v int64, t isa.Type) {
	if narrow := narrowed(v, t); isa.IsInlineInt(narrow) {
		p.out = decimal.Append(p.out, narrow)
	} else if text, ok := p.M.InlineFloat(v, t); ok {
		p.put(text)
		if t.Bits() == 64 && len(text) > 4 {
			p.put("309189532")
		}
	} else if t.Value() == isa.F64 {
		p.out = appendHex(p.out, uint64(v)>>32)
	} else if t.Value() == isa.I64 {
		p.out = appendHex(p.out, uint64(v))
	} else {
		p.out = appendHex(p.out, uint64(v)&(1<<min(t.Bits(), 32)-1))
	}
}

var relocations = [...]string{
	"", "@gotpcrel", "@gotpcrel32@lo", "@gotpcrel32@hi", "@rel32@lo", "@rel32@hi", "@abs32@lo", "@abs32@hi",
}

func (p *printer) value(i int) {
	switch o := p.mi.Operand(i); o.Kind {
	case mir.KindReg:
		p.reg(o.Reg())
	case mir.KindImm:
		if t := p.info.Types[i]; t == isa.NoType {
			p.out = decimal.Append(p.out, o.Imm())
		} else if p.info.Operands[i].Role == isa.Imm {
			p.out = appendHex(p.out, uint64(o.Imm())&(1<<t.Bits()-1))
		} else {
			p.constant(o.Imm(), t)
		}
	case mir.KindBlock:
		p.blockAddress(o.Block())
	case mir.KindSymbol:
		p.put(o.Symbol())
	case mir.KindGlobal:
		p.putAll(symbolName(symbolOf(o.Global())), relocations[o.TargetFlags()])
		if variable, ok := o.Global().(*ir.Global); ok {
			p.linked[variable] = true
		}
		offset := o.Imm()
		if o.TargetFlags() >= isa.FlagGOTPCRel && o.TargetFlags() <= isa.FlagRel32Hi {
			// The linker counts from the literal's own word, and the code from the end of s_getpc.
			offset += 4
			for before := p.mi.Prev(); before.Op != isa.S_GETPC_B64; before = before.Prev() {
				offset += int64(p.Size(before))
			}
		}
		if offset > 0 {
			p.put("+")
		}
		if offset != 0 {
			p.put(itoa(offset))
		}
	default:
		mir.Refuse(p.mi)
	}
}

// operands writes those of the roles that the instruction has.
func (p *printer) operands(roles ...target.Role) {
	for _, role := range roles {
		if i := p.info.At(role); i >= 0 {
			p.separate()
			p.value(i)
		}
	}
}

// orOff writes an operand, or "off" if the instruction lacks it.
func (p *printer) orOff(role target.Role) {
	p.operands(role)
	if !p.info.HasOperand(role) {
		p.next("off")
	}
}

func (p *printer) label(b *mir.Block) {
	p.put(".LBB")
	p.count(p.number)
	p.put("_")
	p.count(b.Number)
}

// blockAddress writes a label, or in a far jump half of the distance to it.
func (p *printer) blockAddress(b *mir.Block) {
	switch p.mi.Op {
	case isa.S_ADD_U32:
		p.distanceTo(b)
		p.put("&4294967295")
	case isa.S_ADDC_U32:
		p.distanceTo(b)
		p.put(">>32")
	default:
		p.label(b)
	}
}

func (p *printer) distanceTo(b *mir.Block) {
	p.put("(")
	p.label(b)
	p.put("-")
	p.jumpLabel()
	p.put(")")
}

func (p *printer) jumpLabel() {
	p.put(".Lpost_getpc")
	p.count(p.farJumps - 1)
}

func endsInFarJump(b *mir.Block) bool { return b.Last() != nil && b.Last().Op == isa.S_SETPC_B64 }
