// Package asm prints assembly text, with llc's labels and comments.
package asm

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/internal/analysis/flow"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

const commentColumn = 40

// comment ends the line with comments, aligned as llc aligns them.
func (p *printer) comment(lines ...string) { p.commentAt(commentColumn, lines) }

// commentAt puts the first comment at a column of its own.
func (p *printer) commentAt(first int, lines []string) {
	for _, line := range lines {
		p.startComment(first)
		p.putAll(line, "\n")
		first = commentColumn
	}
	if len(lines) == 0 {
		p.put("\n")
	}
}

// startComment pads the line to a column, and opens a comment.
func (p *printer) startComment(at int) {
	const padding = "                                                "
	line, column := p.out[bytes.LastIndexByte(p.out, '\n')+1:], 0
	for {
		tab := bytes.IndexByte(line, '\t')
		if tab < 0 {
			break
		}
		column, line = (column+tab+8)&^7, line[tab+1:]
	}
	p.put(padding[:max(at-column-len(line), 1)])
	p.put("; ")
}

// body writes the blocks, and gives their size in bytes.
func (p *printer) body() (size int) {
	var cycles *flow.Cycles
	if len(p.Blocks) > 1 && p.MayLoop() {
		graph, _ := p.Graph()
		cycles = graph.Cycles()
	}
	for _, b := range p.Blocks {
		p.blockHeader(b, cycles)
		for mi := range b.Instrs() {
			size += p.Size(mi)
			if mi.Has(mir.Bundled) && p.Size(mi) == p.Size(mi.Prev()) && p.Size(mi) > 4 {
				size -= 4 // a dual issue shares its literal
			}
			p.instruction(mi)
			if mi.Op == isa.S_GETPC_B64 && endsInFarJump(b) {
				p.farJumps++
				p.jumpLabel()
				p.put(":\n")
			}
		}
	}
	return size
}

func isJumpedTo(b *mir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(pred *mir.Block) bool {
		for mi := pred.Last(); mi != nil && mi.Is(target.Branch); mi = mi.Prev() {
			if mi.Op == isa.S_SETPC_B64 || mi.Operand(0).Block() == b {
				return true
			}
		}
		return false
	})
}

func (p *printer) blockHeader(b *mir.Block, cycles *flow.Cycles) {
	if b.Align > 0 {
		p.putAll("\t.p2align\t", itoa(bits.TrailingZeros(uint(b.Align))), "\n")
	}
	if isJumpedTo(b) || len(b.Preds) > 1 {
		p.label(b)
		p.put(":")
	} else {
		p.put("; %bb.")
		p.count(b.Number)
		p.put(":")
	}
	comments := make([]string, 0, 4)
	if b.IR != nil && b.IR.Name != "" {
		comments = append(comments, "%"+ir.QuoteName(b.IR.Name))
	}
	if cycles != nil && cycles.Of(b.Number) != nil {
		comments = append(comments, p.loopComments(b, cycles)...)
	}
	p.comment(comments...)
}

func (p *printer) loopComments(b *mir.Block, cycles *flow.Cycles) (lines []string) {
	loop := cycles.Of(b.Number)
	if loop.Header != b.Number {
		return []string{fmt.Sprintf("  in Loop: Header=BB%d_%d Depth=%d", p.number, loop.Header, loop.Depth())}
	}
	for c := loop.Parent; c != nil; c = c.Parent {
		lines = slices.Insert(lines, 0,
			fmt.Sprintf("%*sParent Loop BB%d_%d Depth=%d", 2*c.Depth(), "", p.number, c.Header, c.Depth()))
	}
	var children []string
	nests := slices.ContainsFunc(loop.Blocks, func(n int) bool { return cycles.Of(n) != loop })
	for i := 0; nests && i < len(p.Blocks); i++ {
		other := p.Blocks[i]
		if c := cycles.Of(other.Number); c != nil && c != loop && c.Header == other.Number && loop.Contains(c.Header) {
			children = append(children,
				fmt.Sprintf("%*sChild Loop BB%d_%d Depth %d", 2*c.Depth(), "", p.number, c.Header, c.Depth()))
		}
	}
	kind := "Inner "
	if children != nil {
		kind = ""
	}
	return append(append(lines,
		fmt.Sprintf("=>%*sThis %sLoop Header: Depth=%d", 2*loop.Depth()-2, "", kind, loop.Depth())), children...)
}

var remarks = map[op.Code]string{
	isa.SI_RETURN_TO_EPILOG: "return to shader part epilog", isa.WAVE_BARRIER: "wave barrier",
	isa.SI_MASKED_UNREACHABLE: "divergent unreachable",
}

func (p *printer) instruction(mi *mir.Instr) {
	p.mi, p.info, p.written = mi, p.I(mi), 0
	switch {
	case mi.Op == op.IMPLICIT_DEF:
		text := "implicit-def: $" + p.M.RegName(mi.Reg(0))
		if mi.Has(mir.FrameSetup) {
			text += " : SGPR spill to VGPR lane"
		}
		p.comment(text)
		return
	case mi.Op == op.KILL:
		p.comment(p.killText(mi))
		return
	case mi.Op == op.INLINEASM:
		p.inlineAssembly(mi)
		return
	case mi.Op == isa.SI_CALL: // these start with the operands of the instructions that they stand for
		p.info = p.M.Info(isa.S_SWAPPC_B64)
	case mi.Op == isa.SI_TCRETURN || mi.Op == isa.SI_TCRETURN_GFX:
		p.info = p.M.Info(isa.S_SETPC_B64)
	case mi.Op == isa.SCHED_BARRIER:
		p.out = fmt.Appendf(p.out, "\t; sched_barrier mask(0x%08X)\n", mi.Imm(0))
		return
	case mi.Op == isa.IGLP_OPT:
		p.out = fmt.Appendf(p.out, "\t; iglp_opt mask(0x%08X)\n", mi.Imm(0))
		return
	case mi.Op == isa.SCHED_GROUP_BARRIER:
		p.out = fmt.Appendf(p.out, "\t; sched_group_barrier mask(0x%08X) size(%d) SyncID(%d)\n", mi.Imm(0), mi.Imm(1),
			mi.Imm(2))
		return
	case p.info.Encoding == isa.Pseudo && remarks[mi.Op] != "":
		p.putAll("\t; ", remarks[mi.Op], "\n")
		return
	case !p.M.Encodes(mi.Op):
		mir.Refuse(mi)
	}
	name, suffix := p.M.Mnemonic(p.info)
	opensPair := mi.Next() != nil && fn.IsSecondHalf(mi.Next())
	paired := opensPair || mi.Has(mir.Bundled)
	if paired {
		name, suffix = "v_dual_"+strings.TrimPrefix(name, "v_"), ""
	}
	if !mi.Has(mir.Bundled) {
		p.put("\t")
	}
	p.put(name)
	p.put(suffix)
	switch e := p.info.Encoding; {
	case paired && mi.Op == isa.V_CNDMASK_B32_e32:
		p.operands(isa.VDst, isa.Src0, isa.Src1)
	case mi.Op == isa.V_NOP_e32:
	case e < isa.SMEM:
		p.scalar()
	case e == isa.SMEM:
		p.scalarMemory()
	case e < isa.DS:
		p.vector()
	case e == isa.DS:
		p.local()
	case e == isa.MIMG:
		p.image()
	case e == isa.Export:
		p.export()
	case p.info.IsFlat():
		p.flat()
	default:
		p.buffer()
	}
	switch {
	case opensPair:
		p.put(" :: ")
	case len(mi.Mem) == 0 && !mi.Has(mir.FrameSetup) && !p.showEncodings:
		p.put("\n")
	default:
		const tab = 8 // llc does not count the one before an instruction
		p.commentAt(commentColumn+tab, append(p.spillComments(mi), p.encodingComments(paired)...))
	}
}

// killText names the registers that a KILL defines and ends.
func (p *printer) killText(mi *mir.Instr) string {
	text := append(make([]string, 0, 8), "kill:")
	for _, o := range mi.Operands() {
		role := "killed"
		if o.IsDef() {
			role = "def"
		}
		text = append(text, role, "$"+p.M.RegName(o.Reg()))
	}
	return strings.Join(text, " ")
}

// spillComments marks the accesses of spill slots.
func (p *printer) spillComments(mi *mir.Instr) (lines []string) {
	if p.I(mi).Has(isa.Matrix) && mi.Has(mir.FrameSetup) {
		return []string{" Reload Reuse"}
	}
	for _, m := range mi.Mem {
		if m.Area != mir.AreaFrame || p.Frame.Object(m.Index).Kind != mir.StackSpill {
			continue
		}
		kind := "Reload"
		if m.Is(mir.MemStore) {
			kind = "Spill"
		}
		lines = append(lines, fmt.Sprintf("%d-byte Folded %s", m.Type.Bits()/8, kind))
	}
	return lines
}
