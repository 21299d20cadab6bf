package generate

import (
	"regexp"
	"sync"
)

// An asmTarget says where the checked part of a function lies in a target's assembly, as listing.Bounds does.
type asmTarget struct {
	arches   string // beginnings of triples, parted by blanks
	preamble string // lines after the label that are not checked
	end      string // other lines that end a function
	scrub    func(text string, o *options, extra bool) string
}

const localAlias = ".LNAME$local:|.type\t.LNAME$local,|"

// asmTargets lists the targets. The first that fits is taken.
func asmTargets() []asmTarget {
	return []asmTarget{
		{arches: "amdgcn r600", end: ".Lfunc_end|.section"},
		{
			arches: "x86 i386 i486 i586 i686 amd64",
			preamble: localAlias +
				".Lfunc_begin|Lfunc_begin|.cfi_startproc|.cfi_personality|.cfi_lsda|.seh_proc|.seh_handler",
			end:   ".cfi_endproc|.globl|.comm|.section|.subsection",
			scrub: scrubX86,
		},
		{arches: "aarch64 arm64", preamble: ".cfi_startproc", end: ".Lfunc_end"},
		{arches: "arm thumb", preamble: localAlias + ".fnstart", end: ".Lfunc_end"},
		{
			arches: "riscv loongarch", preamble: localAlias + ".Lfunc_begin|.cfi_startproc|.cfi_personality|.cfi_lsda",
			end: ".Lfunc_end",
		},
	}
}

type x86Scrub struct {
	applies     func(o *options, extra bool) bool
	re          *regexp.Regexp
	replacement string
}

var x86Scrubs = sync.OnceValue(func() []x86Scrub {
	always := func(*options, bool) bool { return true }
	return []x86Scrub{
		// A slot's offset and base change with the frame's layout.
		{always, regexp.MustCompile(`-?\d+\(%([er])[sb]p\)(.*(?:Spill|Reload))$`), "{{[-0-9]+}}(%${1}{{[sb]}}p)$2"},
		{func(o *options, _ bool) bool { return !o.keepSP }, regexp.MustCompile(`\d+\(%([er]sp)\)`), "{{[0-9]+}}(%$1)"},
		{func(o *options, _ bool) bool { return o.scrubRIP }, regexp.MustCompile(`[.\w]+\(%rip\)`), "{{.*}}(%rip)"},
		{always, regexp.MustCompile(`\.?LCPI\d+_\d+`), `{{\.?LCPI[0-9]+_[0-9]+}}`},
		{func(_ *options, extra bool) bool { return extra }, regexp.MustCompile(`\bret[lq]\b`), "ret{{[l|q]}}"},
	}
})

// x86Shuffle matches an instruction whose comment spells out its result, which says more than its operands.
var x86Shuffle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\s*\w+) [^#]+#+ ((?:[xyz]mm\d+|mem)(?: \{%k\d+\}(?: \{z\})?)? = (.*))$`)
})

func scrubX86(text string, o *options, extra bool) string {
	if m := x86Shuffle().FindStringSubmatch(text); m != nil && (!o.keepMemShuffle || !mentions(m[3], "mem")) {
		text = m[1] + " {{.*#+}} " + m[2]
	}
	for _, s := range x86Scrubs() {
		if s.applies(o, extra) {
			text = s.re.ReplaceAllString(text, s.replacement)
		}
	}
	return text
}
