package llvmflag

import (
	"flag"
	"slices"
	"strings"
	"testing"
)

// Asking for one flag and parsing them all must not disagree.
func TestLookupAgreesWithParse(t *testing.T) {
	for _, c := range []struct {
		line, cpu, level string
		on               bool
	}{
		{"-mcpu=a in.ll --mcpu b -global-isel", "b", "", true},
		{"-global-isel=True -O0 in.ll", "", "0", true},
		{"-global-isel in.ll -global-isel=FALSE -other=1", "", "", false},
	} {
		args, fs := strings.Fields(c.line), flag.NewFlagSet("llc", flag.ContinueOnError)
		cpu := fs.String("mcpu", "", "")
		level := fs.String("O", "", "")
		on := fs.Bool("global-isel", false, "")
		others, err := Parse(fs, args, func(string) error { return nil })
		if err != nil || !slices.Equal(others, []string{"in.ll"}) || *cpu != c.cpu || *level != c.level || *on != c.on {
			t.Errorf("%s: Parse gives %v, %q, %q, %v, %v", c.line, others, *cpu, *level, *on, err)
		}
		if Last(args, "mcpu") != c.cpu || Last(args, "O") != c.level || On(args, "global-isel") != c.on {
			t.Errorf("%s: a lookup disagrees", c.line)
		}
	}
}
