// Package numeric parses and evaluates the [[#...]] blocks of patterns. Values have any number of bits.
package numeric

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/litrun/litrun/checks/internal/source"
)

const digits = "0123456789"

// maxPrecision is far above any real use, and keeps a stray one from allocating gigabytes of zeros.
const maxPrecision = 1 << 16

// A Format says how a number is written. The zero value is no format.
type Format struct {
	verb      byte // u, d, x or X
	precision int
	prefixed  bool // with 0x
}

var unsigned = Format{verb: 'u'}

func (f Format) hex() bool { return f.verb == 'x' || f.verb == 'X' }

func (f Format) prefix() string {
	if f.prefixed {
		return "0x"
	}
	return ""
}

func (f Format) String() string {
	s := "%"
	if f.prefixed {
		s += "#"
	}
	if f.precision > 0 {
		s += "." + strconv.Itoa(f.precision)
	}
	return s + string(rune(f.verb))
}

// Regex returns an expression that matches any number in this format.
func (f Format) Regex() string {
	lead, letters := f.prefix(), ""
	switch f.verb {
	case 'd':
		lead = "-?"
	case 'x':
		letters = "a-f"
	case 'X':
		letters = "A-F"
	}
	if f.precision == 0 {
		return lead + "[0-9" + letters + "]+"
	}
	return fmt.Sprintf("%s([1-9%[2]s][0-9%[2]s]*)?[0-9%[2]s]{%d}", lead, letters, f.precision)
}

// Text writes v. It fails if v is negative and the format has no sign.
func (f Format) Text(v *big.Int) (string, bool) {
	if v.Sign() < 0 && f.verb != 'd' {
		return "", false
	}
	text := v.String()
	if f.hex() {
		text = v.Text(16)
	}
	if f.verb == 'X' {
		text = strings.ToUpper(text)
	}
	lead := f.prefix()
	if v.Sign() < 0 {
		lead, text = "-", text[1:]
	}
	return lead + strings.Repeat("0", max(0, f.precision-len(text))) + text, true
}

// Value reads text that Regex or Text has matched.
func (f Format) Value(text string) *big.Int {
	base := 10
	if f.hex() {
		base = 16
	}
	v, ok := new(big.Int).SetString(text[min(len(f.prefix()), len(text)):], base)
	if !ok {
		return new(big.Int)
	}
	return v
}

// parseFormat parses a specifier such as %#.8x. The verb may be missing.
func parseFormat(c source.Cursor) (Format, *source.Error) {
	const malformed = "invalid matching format specification in expression"
	var f Format
	c.TrimBlanks()
	if !c.Eat("%") {
		return f, c.Errorf(malformed)
	}
	hash := c
	f.prefixed = c.Eat("#")
	if c.Eat(".") {
		number := c.SkipAny(digits)
		var err error
		if f.precision, err = strconv.Atoi(number.Text); err != nil || f.precision > maxPrecision {
			return f, number.Errorf("invalid precision in format specifier")
		}
	}
	if c.Text != "" {
		verb := c.Skip(1)
		if !strings.Contains("udxX", verb.Text) {
			return f, verb.Errorf("invalid format specifier in expression")
		}
		f.verb = verb.Text[0]
	}
	if f.prefixed && !f.hex() {
		return f, hash.Errorf("alternate form only supported for hex values")
	}
	c.SkipBlanks()
	if c.Text != "" {
		return f, c.Errorf(malformed)
	}
	return f, nil
}
