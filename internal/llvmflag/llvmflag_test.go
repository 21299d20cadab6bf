package llvmflag

import (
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
		args := strings.Fields(c.line)
		fs, cpu, level, on := NewSet(args), new(string), new(string), new(bool)
		fs.StringVar(cpu, "mcpu", "", "")
		fs.StringVar(level, "O", "", "")
		fs.BoolVar(on, "global-isel", false, "")
		others, err := fs.Parse(func(string) error { return nil })
		if err != nil || !slices.Equal(others, []string{"in.ll"}) || *cpu != c.cpu || *level != c.level || *on != c.on {
			t.Errorf("%s: Parse gives %v, %q, %q, %v, %v", c.line, others, *cpu, *level, *on, err)
		}
		if Last(args, "mcpu") != c.cpu || Last(args, "O") != c.level || On(args, "global-isel") != c.on {
			t.Errorf("%s: a lookup disagrees", c.line)
		}
	}
}

func TestUnnamedFlagsHaveDefaultsAndHelp(t *testing.T) {
	for line, listed := range map[string]bool{"-other": false, "--help": true} {
		fs, level, help := NewSet([]string{line}), 0, new(strings.Builder)
		fs.IntVar(&level, "O", 2, "the level")
		fs.PrintDefaults(help)
		if level != 2 || strings.Contains(help.String(), "the level (default 2)") != listed {
			t.Errorf("%s: the level is %d, and the help %q", line, level, help)
		}
	}
}
