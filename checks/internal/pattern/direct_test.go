package pattern

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks/internal/source"
)

func TestDirectMatchesAreThoseOfTheProgram(t *testing.T) {
	pieces := []string{
		"a", "b", "ab", " ", "[[V]]", "[[EMPTY]]", "[[TWO]]", "[[UNSET]]", "[[X]]", "[[X:a+]]",
		"[[Y:a[ab]*]]", "[[Z:]]",
		"{{.*}}", "{{a?}}", "{{b{1,2}a*}}", "{{$}}", "{{ $}}", "{{^}}", "{{a|ab}}", "{{a[[:space:]]*}}", "[[#N:]]",
	}
	vars := Variables{Strings: map[string]string{"V": "ab", "EMPTY": "", "TWO": "a\nb", "X": "b"}}
	random := rand.New(rand.NewPCG(1, 1))
	direct := 0
	for range 50_000 {
		var text, input strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		far := random.IntN(4) == 0
		if far {
			input.WriteString(strings.Repeat("-", directReach-3))
		}
		for range random.IntN(10) {
			input.WriteByte("aaabb \n1"[random.IntN(8)])
		}
		p := &Pattern{Cursor: source.Cursor{Text: text.String()}}
		if err := new(Parser).Parse(p, 1); err != nil {
			continue
		}
		start := random.IntN(input.Len() + 1)
		in := Range{start, start + random.IntN(input.Len()-start+1)}
		if far {
			in = Range{0, input.Len()}
		}
		f := NewFinder(input.String(), false, vars)
		got, found := f.findDirectly(p, in)
		if !found {
			continue
		}
		direct++
		captures := slices.Clone(f.Captures)
		want, found, _ := f.findByProgram(p, in)
		same := func(a, b Capture) bool { return a.Part == b.Part && a.Range == b.Range }
		if !found || got != want || !slices.EqualFunc(captures, f.Captures, same) {
			t.Fatalf("%q in %q%v: got %v with %v, want %v (%t) with %v", p.Text, input.String(), in, got, captures,
				want, found, f.Captures)
		}
	}
	if direct < 500 {
		t.Errorf("only %d matches were direct", direct)
	}
}
