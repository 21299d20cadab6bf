// Package textfile turns the bytes of a file into text.
package textfile

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives the text of a file. A byte-order mark says how the rest is encoded, and is dropped; without one, the
// bytes stay as they are.
func Decode(data string) string {
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), data)
	return text
}

// IsUTF16 reports whether Decode would change more of data than its mark. Where bytes are matched or written back, as
// LLVM's tools do, such a file cannot be used.
func IsUTF16(data string) bool {
	head := data[:min(len(data), 8)]
	return !utf8.ValidString(head) && !strings.HasSuffix(head, Decode(head))
}

// CutMark parts the byte-order mark, if any, from the text of a file that is to be written back. It leaves UTF-16
// whole.
func CutMark(data string) (mark, text string) {
	text = Decode(data)
	if mark, ok := strings.CutSuffix(data, text); ok {
		return mark, text
	}
	return "", data
}

// NewReader is Decode for a file that is too large to hold.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
