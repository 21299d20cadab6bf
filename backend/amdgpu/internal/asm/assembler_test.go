package asm

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
	"github.com/litrun/litrun/backend/internal/mir/target"
)

// sample builds an instruction with a different register in each operand, and zero in each immediate.
func sample(f *fn.Func, code op.Code) *mir.Instr {
	info := f.M.Info(code)
	var operands []mir.Operand
	next := map[*target.Bank]int{}
	for i, desc := range info.Operands {
		o := mir.Imm(0)
		switch {
		case desc.Tied:
			o = mir.Use(operands[desc.TiedTo].Reg())
		case desc.Role == isa.A16 && info.Operation == isa.IntersectRay && info.Count < 10:
			o = mir.Imm(1)
		case desc.Role == isa.Target && info.Encoding != isa.Export:
			o = mir.Label(f.Blocks[0])
		case code == isa.V_WRITELANE_B32 && desc.Role == isa.Src1: // two scalar registers are too many
		case info.Operation == isa.Wait && desc.Class != nil:
			o = mir.Use(isa.Null)
		case code == isa.S_WAITCNT_DEPCTR:
			o = mir.Imm(0xfffe)
		case desc.Class != nil:
			o = mir.Use(registerIn(f.M, desc.Class, next))
		case desc.Role == isa.CBSZ && info.Matrix.Mixed: // the number of a format as wide as the factor
			o = mir.Imm((256 - info.Operands[info.At(isa.Src0)].Class.Bits) / 32)
		case desc.Role == isa.BLGP && info.Matrix.Mixed:
			o = mir.Imm((256 - info.Operands[info.At(isa.Src1)].Class.Bits) / 32)
		case desc.Role == isa.CPol && info.Varies(isa.Returning):
			o = mir.Imm(isa.CPolGLC)
		case desc.Role == isa.DPPCtrl, desc.Role == isa.DMask, desc.Role == isa.Imm && info.Types[i] != isa.NoType:
			o = mir.Imm(1)
		}
		if i < info.Defs {
			o.Flags |= mir.Define
		}
		operands = append(operands, o)
	}
	if info.Encoding == isa.SDWA && !info.HasOperand(isa.VDst) {
		operands[0].SetReg(f.M.VCC())
	}
	mi := f.EmitAt(f.Blocks[0], nil, code, operands...)
	for _, role := range [...]target.Role{isa.DstSel, isa.Src0Sel, isa.Src1Sel} {
		if o := f.Arg(mi, role); o != nil {
			o.SetImm(isa.SelDword)
		}
	}
	for role := isa.Src0Mods; role <= isa.Src2Mods; role++ {
		if o := f.Arg(mi, role); o != nil && info.Encoding == isa.VOP3P && info.Operation != isa.Mix {
			o.SetImm(isa.ModOpSel1)
		}
	}
	return mi
}

func registerIn(m *isa.Machine, class *target.RegClass, next map[*target.Bank]int) mir.Reg {
	n := max(class.Bits/32, 1)
	for _, file := range [...]struct {
		bank *target.Bank
		at   func(first, n int) mir.Reg
	}{{isa.VGPRBank, isa.VGPR}, {isa.AGPRBank, isa.AGPR}, {isa.SGPRBank, isa.SGPR}} {
		r := file.at(next[file.bank], n)
		if class.Bits == 16 {
			r = isa.Part(r, target.SubRegAt(0, 16))
		}
		if m.InClass(class, r) {
			next[file.bank] += (n + 7) &^ 7
			return r
		}
	}
	panic("no register in " + class.Name)
}

// listing prints every instruction that the machine has, and the operands that have names, one to a line.
func listing(m *isa.Machine) (lines []string) {
	f := fn.Of(&mir.Function{Target: m, Info: &fn.Info{}})
	f.NewBlock(nil)
	add := func(mi *mir.Instr) {
		p := printer{Func: f}
		p.instruction(mi)
		lines = append(lines, strings.TrimSpace(string(p.out)))
		mi.Erase()
	}
	for code := range isa.Listed() {
		if m.Encodes(code) {
			add(sample(f, code))
		}
	}
	sweep := func(code op.Code, role target.Role, end, step int64) {
		for v := int64(0); v < end && m.Encodes(code); v += step {
			mi := sample(f, code)
			f.Arg(mi, role).SetImm(v)
			add(mi)
		}
	}
	sweep(isa.S_GETREG_B32, isa.Imm, 1<<16, 1<<9+1)
	sweep(isa.S_SENDMSG, isa.Imm, 0x140, 1)
	for _, v := range [...]int64{0x041f, 0x1c1f, 0x005c, 0x0906, 0x80e4, 0xc420, 0xe01f} {
		sweep(isa.DS_SWIZZLE_B32, isa.Offset, v+1, v)
	}
	typed := isa.Form{
		Encoding: isa.MTBUF, Operation: isa.LoadFormat, Data: isa.Raw(32), Count: 1, Addressing: isa.AtOffset,
	}
	sweep(typed.Opcode(), isa.Format, 128, 1)
	sweep(typed.WithVariant(isa.VBuffer), isa.Format, 128, 1)
	return lines
}

// llvm-mc prints what it reads in its own spelling, so an alias or a missing suffix fails as an unknown name does.
func TestTheAssemblerPrintsEveryInstructionAsWeDo(t *testing.T) {
	version, err := exec.Command("llvm-mc", "--version").Output()
	if err != nil || !bytes.Contains(version, []byte("version 21.")) {
		t.Skip("llvm-mc 21 is not on PATH")
	}
	for _, cpu := range strings.Fields("gfx600 gfx700 gfx803 gfx810 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 " +
		"gfx1010 gfx1030 gfx1100 gfx1150 gfx1200") {
		features := ""
		if strings.HasPrefix(cpu, "gfx11") || strings.HasPrefix(cpu, "gfx12") {
			features = "-real-true16,+real-true16"
		}
		for feature := range strings.SplitSeq(features, ",") {
			t.Run(cpu+feature, func(t *testing.T) { assemble(t, cpu, feature) })
		}
	}
}

func assemble(t *testing.T, cpu, features string) {
	st, err := subtarget.New("amdgcn", cpu, features)
	if err != nil {
		t.Fatal(err)
	}
	ours := listing(isa.For(st))
	// A label before each line keeps the others in step when one is rejected.
	var input, complaints strings.Builder
	for i, line := range ours {
		fmt.Fprintf(&input, "line%d:\n%s\n", i, line)
	}
	mc := exec.Command("llvm-mc", "-triple=amdgcn", "-mcpu="+cpu, "-mattr="+features)
	mc.Stdin, mc.Stderr = strings.NewReader(input.String()+".LBB0_0:\n"), &complaints
	output, _ := mc.Output()
	theirs := regexp.MustCompile(`(?m)^(?:line\d+|\.LBB0_0):`).Split(string(output), -1)
	if len(theirs) != len(ours)+2 {
		t.Fatalf("llvm-mc printed %d of %d lines: %.500s", len(theirs)-2, len(ours), &complaints)
	}
	for i, line := range ours {
		if want := strings.Join(strings.Fields(theirs[i+1]), " "); line != want {
			t.Errorf("we print %q, llvm-mc %q", line, want)
		}
	}
}
