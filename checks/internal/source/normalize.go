package source

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// Normalize turns CRLF into LF and, unless strict, each run of blanks and tabs into one blank.
func Normalize(text string, strict bool) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if strict || isRegular(text) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	var in, out chunk
	for text != "" {
		size := copy(in[:chunkSize], text)
		clear(in[size : size+overhang])
		replaceTabs(in[:size])
		b.Write(out[:squeeze(&out, &in, size)])
		text = text[size:]
		if in[size-1] == ' ' {
			text = strings.TrimLeft(text, " \t")
		}
	}
	return b.String()
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func replaceTabs(text []byte) {
	for i := bytes.IndexByte(text, '\t'); i >= 0; i = bytes.IndexByte(text, '\t') {
		text[i] = ' '
		text = text[i+1:]
	}
}

// Single spaces are too frequent for the library's searches, so the rest looks at eight bytes at a time, as one word.

const (
	ones   = 0x0101010101010101
	spaces = ones * ' '

	chunkSize = 2048
	overhang  = 16 // zeros after the text, so that a word can be read anywhere in it
)

type chunk [chunkSize + overhang]byte

// firstPair takes the words at two consecutive offsets. The lowest bit of its result, if any, is in the first byte at
// which both have a space.
func firstPair(word, next uint64) uint64 {
	others := (word ^ spaces) | (next ^ spaces)
	return (others - ones) &^ others & (ones << 7)
}

// isRegular reports whether the only blanks in text are single spaces.
func isRegular(text string) bool {
	if strings.IndexByte(text, '\t') >= 0 {
		return false
	}
	for ; len(text) > 8; text = text[8:] {
		if firstPair(binary.LittleEndian.Uint64([]byte(text[:8])), binary.LittleEndian.Uint64([]byte(text[1:9]))) != 0 {
			return false
		}
	}
	return !strings.Contains(text, "  ")
}

// squeeze copies size bytes but for the spaces that follow a space, and returns how many that leaves.
func squeeze(out, in *chunk, size int) int {
	from, to := 0, 0
	for from < size {
		at := from & (chunkSize - 1) // the masks only spare the checks of bounds
		word := binary.LittleEndian.Uint64(in[at:])
		binary.LittleEndian.PutUint64(out[to&(chunkSize-1):], word)
		pair := firstPair(word, binary.LittleEndian.Uint64(in[at+1:]))
		if pair == 0 {
			from, to = from+8, to+8
			continue
		}
		kept := bits.TrailingZeros64(pair)>>3 + 1
		from, to = from+kept+1, to+kept
		for in[from] == ' ' {
			from++
		}
	}
	return to - (from - size)
}
