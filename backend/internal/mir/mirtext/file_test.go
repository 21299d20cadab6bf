package mirtext

import (
	"fmt"
	"slices"
	"testing"
)

func TestPlainHeadersReadAsByYAML(t *testing.T) {
	for text, plain := range map[string]bool{
		"name:   f\n# remark\n\nlegalized: true":                                true,
		"name: f\ninfo:\n  mode:\n   ieee: false\n  # remark\n  reg: $s0\nb: 1": true,
		"name: f\nframeInfo: null\n":                                            true,
		"name: f\n  g\n":                                                        false,
		"name: f\nframeInfo:\nlegalized: true\n":                                false,
		"name: f # remark\n":                                                    false,
		"stack:\n  - { id: 0 }\n":                                               false,
	} {
		r := headerReader{rest: text, line: 3}
		if _, ok := r.plainMapping(0); (ok && r.rest == "") != plain {
			t.Errorf("%q: taken as plain: %v", text, !plain)
		}
		if got, want := fmt.Sprint(r.read("f", text, 3)), fmt.Sprint(parseYAML("f", text, 3)); got != want {
			t.Errorf("%q gives\n%s, want\n%s", text, got, want)
		}
	}
}

func TestLinesAreCountedThroughComments(t *testing.T) {
	docs := documents("# RUN\n---\nname: f\nbody: |\n  ; a\n  bb.0:\n  ; b\n  ; c\n\n  ; d\n  X ; e\n# f\n  Y\n  ; g")
	s := scanner{text: docs[0].body.text, line: docs[0].body.line, comments: docs[0].body.comments}
	var found []string
	for ; s.nextLine(); s.toLineEnd() {
		found = append(found, fmt.Sprint(s.peekWord(), " ", s.line, ":", s.pos-s.lineStart))
	}
	if want := []string{"bb.0 6:2", "X 11:2", "Y 13:2"}; !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}
