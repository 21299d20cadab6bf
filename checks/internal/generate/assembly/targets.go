package assembly

import (
	"slices"
	"strings"
)

// A Target says which lines of a function LLVM's tests check, and what they leave open in them. The rows follow the
// generated tests of LLVM 21.1.8 and what its llc prints.
type Target struct {
	arches []string // beginnings of triples
	// The checks begin at the first block's comment if there is one and fromBlock is set, and else after the preamble.
	fromBlock bool
	// These are beginnings of lines, in which NAME stands for the function.
	preamble []string // after the label, and not checked
	end      []string // the first of them ends the checks
	trailer  []string // before the end, and not checked

	cut   func(lines []string) []Function // if functions do not begin with a label
	scrub func(text string, o Scrubs) string
}

var (
	endLabel   = []string{".Lfunc_end"}
	startProc  = []string{".cfi_startproc"}
	localAlias = []string{".LNAME$local:", ".type\t.LNAME$local,"}
	unwinding  = slices.Concat(localAlias, []string{
		".Lfunc_begin", "Lfunc_begin", ".cfi_startproc", ".cfi_personality", ".cfi_lsda", ".seh_proc", ".seh_handler",
	})
)

// targets lists the targets. The first that fits is taken.
var targets = []Target{
	{arches: []string{"amdgcn", "r600"}, end: []string{".Lfunc_end", ".section"}},
	{
		arches:   []string{"x86", "i386", "i486", "i586", "i686", "i786", "amd64"},
		preamble: unwinding,
		end:      []string{".cfi_endproc", ".globl", ".comm", ".section", ".subsection"},
		scrub:    scrubX86,
	},
	{arches: []string{"aarch64", "arm64", "lanai"}, preamble: startProc, end: endLabel},
	{arches: []string{"s390x", "systemz"}, preamble: startProc, end: []string{".Lfunc_end", "L#func_end"}},
	{arches: []string{"arm", "thumb"}, preamble: slices.Concat(localAlias, []string{".fnstart"}), end: endLabel},
	{arches: []string{"riscv", "loongarch", "ve", "csky"}, fromBlock: true, preamble: unwinding, end: endLabel},
	{arches: []string{"bpf"}, preamble: slices.Concat(localAlias, startProc), end: endLabel},
	{arches: []string{"m68k"}, preamble: localAlias, end: endLabel},
	{
		arches:    []string{"mips"},
		fromBlock: true,
		preamble:  slices.Concat(unwinding, []string{"$func_begin", ".frame", ".mask", ".fmask", ".set"}),
		end:       []string{".end\t"},
		trailer:   []string{".set"},
	},
	{
		arches:    []string{"powerpc", "ppc"},
		fromBlock: true,
		preamble:  unwinding,
		end:       []string{".Lfunc_end", "L..NAME", "L..L..NAME"},
		trailer:   []string{".long", ".quad", ".byte", ".vbyte"},
		scrub:     scrubPowerPC,
	},
	{arches: []string{"wasm"}, end: []string{".Lfunc_end", "end_function"}},
	{arches: []string{"xcore"}, preamble: startProc, end: []string{".cc_bottom"}},
	{arches: []string{"nvptx"}, cut: cutPTX},
}

// Find returns the target of a triple or an architecture. One that has no row, such as AVR, Hexagon, MSP430, SPARC or
// SPIR-V, has all checked that lies between a function's label and its end.
func Find(triple string) *Target {
	for i, t := range targets {
		if slices.ContainsFunc(t.arches, func(arch string) bool { return strings.HasPrefix(triple, arch) }) {
			return &targets[i]
		}
	}
	return &Target{end: endLabel}
}
