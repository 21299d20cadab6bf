package spelling

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"NEXT", "NOT", "SAME"}
	for word, want := range map[string]string{
		"NXET": "NEXT", "NEX": "NEXT", "NOTE": "NOT", "SANE": "SAME", "LABEL": "", "": "",
	} {
		if got := Nearest(word, known, 1); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
