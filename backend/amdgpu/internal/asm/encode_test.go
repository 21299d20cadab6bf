package asm

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir"
)

var update = flag.Bool("update", false, "rewrite templates.txt from llvm-mc")

// encoded is an instruction's text, and our view of it.
type encoded struct {
	text string
	*printer
}

// vary gives the immediates of a sample values that reach every bit of their fields over many instructions.
func vary(f *fn.Func, mi *mir.Instr, random *rand.Rand) {
	info := f.I(mi)
	for i, desc := range info.Operands {
		o := mi.Operand(i)
		switch role := desc.Role; {
		case role == isa.Offset && info.Addressing == isa.AtLiteral:
			o.SetImm(0x12345)
		case role == isa.Clamp && info.HasOperand(isa.SDst) && f.M.Gen < subtarget.GFX8,
			role == isa.CPol && !info.HasOperand(isa.Offset): // llvm-mc takes these, and has no place for them
		case role == isa.Offset && mi.Op != isa.DS_SWIZZLE_B32, role == isa.Offset1:
			o.SetImm(random.Int64N(256))
		case role == isa.DPP8:
			o.SetImm(random.Int64N(1 << 24))
		case role == isa.Clamp, role == isa.High, role == isa.BoundCtrl, role == isa.GDS, role == isa.ExpVM:
			o.SetImm(random.Int64N(2))
		case role == isa.OMod, role == isa.AttrChan, role == isa.Attr, role == isa.RowMask, role == isa.BankMask,
			role == isa.WaitExp, role == isa.WaitVDst, role == isa.ByteSel, role == isa.Src0Sel, role == isa.DstSel,
			role == isa.ABID, role == isa.Imm && info.Encoding != isa.VINTRP && mi.Op != isa.S_WAITCNT_DEPCTR:
			o.SetImm(random.Int64N(4))
		case role == isa.CPol && f.M.Gen >= subtarget.GFX12:
			o.SetImm(o.Imm() | random.Int64N(4)<<3 | random.Int64N(2)<<1)
		case role == isa.CPol && info.Encoding != isa.SMEM:
			o.SetImm(o.Imm() | random.Int64N(2)*isa.CPolSLC)
			o.SetImm(o.Imm() | int64(bit(f.M.Gen >= subtarget.GFX10))*random.Int64N(2)*isa.CPolDLC)
		case role >= isa.Src0Mods && role <= isa.Src2Mods && !info.Has(isa.Matrix) && info.Types[i+1].IsFloat():
			o.SetImm(o.Imm() | random.Int64N(2)*isa.ModNeg)
		case role == isa.Src0 && info.Types[i] != isa.NoType && !info.Has(isa.Matrix) && random.IntN(2) == 0:
			literal := int64(0x1234) << (32 * bit(info.Types[i].Value() == isa.F64))
			o.Set(mir.Imm([...]int64{-7, 9, literal}[random.IntN(3)]))
		}
	}
}

// everyInstruction prints those that have a format: each as it is, or varied if there is a source of randomness.
func everyInstruction(m *isa.Machine, random *rand.Rand) (all []encoded) {
	f := fn.Of(&mir.Function{Target: m, Info: &fn.Info{}})
	f.NewBlock(nil)
	for code := range isa.Listed() {
		if !m.Encodes(code) {
			continue
		}
		mi := sample(f, code)
		if random != nil {
			vary(f, mi, random)
		}
		if enable := f.Arg(mi, isa.ExpEnable); enable != nil {
			enable.SetImm(15) // a channel that is off hides its register
		}
		p := &printer{Func: f}
		p.instruction(mi)
		if p.hasFormat() {
			all = append(all, encoded{strings.TrimSpace(string(p.out)), p})
		}
	}
	return all
}

var encodingComment = regexp.MustCompile(`encoding: \[(.*)\]`)

// assemblerBytes gives llvm-mc's bytes for each instruction, or nil where it rejects one or spells it otherwise.
func assemblerBytes(t *testing.T, cpu, features string, all []encoded) [][]string {
	var input strings.Builder
	for i, e := range all {
		fmt.Fprintf(&input, "line%d:\n%s\n", i, e.text)
	}
	mc := exec.Command("llvm-mc", "-triple=amdgcn", "-mcpu="+cpu, "-mattr="+features, "-show-encoding")
	mc.Stdin = strings.NewReader(input.String() + ".LBB0_0:\n")
	output, _ := mc.Output()
	parts := regexp.MustCompile(`(?m)^line\d+:`).Split(string(output), -1)[1:]
	if len(parts) != len(all) {
		t.Fatalf("llvm-mc printed %d of %d lines", len(parts), len(all))
	}
	theirs := make([][]string, len(all))
	for i, part := range parts {
		text, _, _ := strings.Cut(part, ";")
		if found := encodingComment.FindStringSubmatch(part); found != nil && strings.TrimSpace(text) == all[i].text {
			theirs[i] = strings.Split(found[1], ",")
		}
	}
	return theirs
}

func eachProcessor(t *testing.T, visit func(m *isa.Machine, cpu, features string)) {
	version, err := exec.Command("llvm-mc", "--version").Output()
	if err != nil || !bytes.Contains(version, []byte("version 21.")) {
		t.Skip("llvm-mc 21 is not on PATH")
	}
	const machines = "gfx600 gfx700 gfx803 gfx810 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 " +
		"gfx1150:-real-true16 gfx1100:+real-true16 gfx1200:-real-true16 gfx1200:+real-true16,+wavefrontsize64"
	for machine := range strings.FieldsSeq(machines) {
		cpu, features, _ := strings.Cut(machine, ":")
		st, err := subtarget.New("amdgcn", cpu, features)
		if err != nil {
			t.Fatal(err)
		}
		visit(isa.For(st), cpu, features)
	}
}

// With -update, a template is what is left of llvm-mc's bytes without our fields.
func TestUpdateTemplates(t *testing.T) {
	if !*update {
		t.Skip("-update is not given")
	}
	rows := map[string][]string{}
	eachProcessor(t, func(m *isa.Machine, cpu, features string) {
		all := everyInstruction(m, nil)
		for i, theirs := range assemblerBytes(t, cpu, features, all) {
			var word uint64
			for n, b := range theirs[:min(len(theirs), 8, all[i].baseSize())] {
				v, _ := strconv.ParseUint(b, 0, 8)
				word |= v << (8 * n)
			}
			name, suffix := m.Mnemonic(all[i].info)
			if rows[name+suffix] == nil {
				rows[name+suffix] = slices.Repeat([]string{"-"}, int(numDialects))
			}
			if slot := &rows[name+suffix][dialectOf(m)]; theirs != nil && *slot == "-" {
				*slot = strconv.FormatUint(word&^all[i].fields().words[0], 16)
			}
		}
	})
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		row := rows[name]
		for i := len(row) - 1; i > 0; i-- {
			if row[i] == row[i-1] && row[i] != "-" {
				row[i] = "="
			}
		}
		fmt.Fprintln(&text, name, strings.Join(row, " "))
	}
	templateText = text.String()
	if err := os.WriteFile("templates.txt", []byte(templateText), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEncodingsAreThoseOfTheAssembler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	eachProcessor(t, func(m *isa.Machine, cpu, features string) {
		all, compared := everyInstruction(m, random), 0
		for i, theirs := range assemblerBytes(t, cpu, features, all) {
			if theirs == nil {
				continue
			}
			compared++
			if ours := all[i].encode().bytes(all[i].baseSize()); !slices.Equal(ours, theirs) {
				t.Errorf("%s %s: we give %s, llvm-mc %s", cpu, all[i].text, ours, theirs)
			}
		}
		if compared < len(all)/2 {
			t.Errorf("%s: llvm-mc took only %d of %d instructions", cpu, compared, len(all))
		}
	})
}
