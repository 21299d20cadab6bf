package isa

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// spelling is an operation's mnemonic on each generation, from GFX6 on.
type spelling [subtarget.GFX12 - subtarget.GFX6 + 1]string

// spell gives the mnemonics of an operation. Unless renamings says otherwise, that is its name in lower case, less the
// words that are in lower case already: those tell rows of the table apart.
func (d *draft) spell() (s spelling) {
	prefix := ""
	if d.Encoding >= MUBUF && d.Encoding <= Scratch {
		prefix = d.family.prefix
	}
	name := strings.TrimPrefix(d.base, prefix)
	var changes spelling
	for i := range renamings {
		if r := &renamings[i]; r.name == name {
			changes = spelling{r.gfx6, r.gfx7, r.gfx8, r.gfx9, r.gfx10, r.gfx11, r.gfx12}
		}
	}
	if i := strings.IndexFunc(name, unicode.IsLower); i >= 0 {
		name = name[:strings.LastIndexByte(name[:i], '_')]
	}
	current := strings.ToLower(prefix + name)
	for gen, change := range changes {
		if change != "" {
			current = strings.ToLower(prefix) + change
		}
		s[gen] = current
	}
	return s
}

// Mnemonic gives an instruction's name in assembly, and the suffix that says which of its encodings is meant.
func (m *Machine) Mnemonic(info *Info) (name, suffix string) {
	name = info.spelling[m.Gen-subtarget.GFX6]
	switch {
	case info.Operation == MFMA && m.Has(subtarget.GFX940Insts) && !info.Matrix.Mixed:
		return info.blockedMnemonic(), ""
	case info.Varies(ToLDS) && info.IsFlat() && m.Has(subtarget.GFX940Insts):
		return strings.Replace(name, "load_", "load_lds_", 1), ""
	case info.Encoding == DPP && info.HasOperand(Src2) && !info.Has(Accumulates):
		return name, "_e64_dpp"
	case info.Encoding == SDWA:
		return name, onlyIf(m.Gen > subtarget.GFX8 || info.HasOperand(VDst), "_sdwa")
	case info.Encoding == DPP:
		return name, "_dpp"
	case info.Encoding == VINTRP && !info.HasOperand(High) && m.Gen >= subtarget.GFX8:
		return name, "_e32"
	case !info.Has(HasShortForm):
		return name, ""
	case info.Encoding != VOP3:
		return name, onlyIf(m.Gen < subtarget.GFX10 || !info.Has(Dot), "_e32")
	}
	return name, onlyIf(info.E32 == op.Invalid || m.Available(info.E32), "_e64")
}

// blockedMnemonic gives gfx942's spelling of an MFMA, which counts the matrices that it works on at once.
func (i *Info) blockedMnemonic() string {
	words := strings.Split(strings.TrimSuffix(i.spelling[0], "_1k"), "_")
	size := fmt.Sprintf("%dx%dx%d", i.Matrix.M, i.Matrix.M, i.Matrix.K)
	words[3] = strings.TrimPrefix(words[3], size)
	if blocks := i.Blocks(); blocks > 1 {
		size += "_" + itoa(blocks) + "b"
	}
	words[3] = strings.TrimSuffix(size+"_"+words[3], "_")
	return strings.Join(words, "_")
}
