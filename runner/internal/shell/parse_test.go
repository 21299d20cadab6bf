package shell

import (
	"strings"
	"testing"
)

// FuzzParse checks that what parses can be printed, and means the same when it is read back.
func FuzzParse(f *testing.F) {
	f.Add(`not --crash env A=1 llc "a b" 'c' d\ e <in 2>&1 | FileCheck x* >>out && a || b ; c`)
	f.Add(`echo $(x) {a,b} "\$" '' &> /dev/null`)
	f.Fuzz(func(t *testing.T, line string) {
		list, err := Parse(line)
		if err != nil {
			return
		}
		new(State).Gap(list)
		list.Format(func(string) string { return "" })
		for _, item := range list {
			for _, command := range item.Pipeline {
				text := Join(command.Args())
				again, err := Parse(text)
				if err != nil || len(again) != 1 || Join(again[0].Pipeline[0].Args()) != text {
					t.Errorf("%q reads back as %v, %v", text, again, err)
				}
			}
		}
	})
}

func TestClippedBufferKeepsBothEnds(t *testing.T) {
	var b clippedBuffer
	for _, text := range []string{
		"first", strings.Repeat("x", 10*keptBytes), strings.Repeat("y", keptBytes-4), "last",
	} {
		_, _ = b.Write([]byte(text))
	}
	want := "first" + strings.Repeat("x", keptBytes-5) + "\n[589829 bytes left out]\n" +
		strings.Repeat("y", keptBytes-4) + "last"
	if got := b.String(); got != want {
		t.Errorf("got %d bytes, with %q in the middle", len(got), got[keptBytes-5:keptBytes+30])
	}
}
