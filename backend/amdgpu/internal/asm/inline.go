package asm

import (
	"regexp"
	"strconv"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/internal/mir"
)

// placeholder matches what stands for something else in the text of inline assembly: a dollar sign, the first of some
// alternatives, a number that is unique to the statement, or an operand with an optional modifier.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$(?:\$|\((.*?)(?:\$\|.*?)?\$\)|\{:uid\}|(\d+)|\{(\d+)(?::(\w))?\})`)
})

// inlineAssembly writes the user's text with its operands filled in.
func (p *printer) inlineAssembly(mi *mir.Instr) {
	p.put("\t;;#ASMSTART\n")
	if text := mi.Operand(0).Symbol(); text != "" {
		p.put("\t")
		p.expand(mi, text)
		p.put("\n")
	}
	p.put("\t;;#ASMEND\n")
	p.statements++
}

func (p *printer) expand(mi *mir.Instr, text string) {
	for {
		at := placeholder().FindStringIndex(text)
		if at == nil {
			p.put(text)
			return
		}
		p.put(text[:at[0]])
		switch parts := placeholder().FindStringSubmatch(text[at[0]:at[1]]); {
		case parts[0] == "$$":
			p.put("$")
		case parts[0] == "${:uid}":
			p.put(itoa(p.statements))
		case parts[2]+parts[3] == "":
			p.expand(mi, parts[1])
		default:
			n, _ := strconv.Atoi(parts[2] + parts[3])
			p.inlineOperand(mi, n, parts[4])
		}
		text = text[at[1]:]
	}
}

func (p *printer) inlineOperand(mi *mir.Instr, n int, modifier string) {
	i := fn.FirstAsmGroup
	for skipped := 0; skipped < n && i < mi.Len(); skipped++ {
		i += 1 + fn.AsmGroup(mi.Imm(i)).Count()
	}
	if i+1 >= mi.Len() || fn.AsmGroup(mi.Imm(i)).Kind() == fn.AsmMemory {
		mir.Refusef("operand %d of inline assembly, which is in memory or missing", n)
	}
	const leastInline, greatestInline = -16, 64
	switch o := mi.Operand(i + 1); {
	case o.IsReg() && (modifier == "" || modifier == "r"):
		p.reg(o.Reg())
	case !o.IsImm() || modifier != "" && modifier != "c" && modifier != "n":
		mir.Refusef("the modifier %q in inline assembly", modifier)
	case modifier == "n":
		p.put(itoa(-o.Imm()))
	case modifier == "c" || o.Imm() >= leastInline && o.Imm() <= greatestInline:
		p.put(itoa(o.Imm()))
	default:
		p.put(hex(uint64(o.Imm())))
	}
}
