package textfile

import "testing"

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		data, text string
		utf16      bool
	}{
		{"", "", false},
		{"caf\xe9\r\n", "caf\xe9\r\n", false},
		{"\ufeffcaf\xe9 \ufeff", "caf\xe9 \ufeff", false},
		{"\xff\xfeo\x00k\x00", "ok", true},
		{"\xfe\xff\x00o\x00k", "ok", true},
	} {
		if text, utf16 := Decode(c.data), IsUTF16(c.data); text != c.text || utf16 != c.utf16 {
			t.Errorf("%q gives %q, %v; want %q, %v", c.data, text, utf16, c.text, c.utf16)
		}
	}
}
