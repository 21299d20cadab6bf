// Package decimal writes the small numbers that printers are full of, without strconv's detour through a buffer.
package decimal

import "strconv"

// Append appends the digits of n.
func Append(out []byte, n int64) []byte {
	switch u := uint64(n); {
	case u < 10:
		return append(out, '0'+byte(u))
	case u < 100:
		return append(out, '0'+byte(u/10), '0'+byte(u%10))
	case u < 1000:
		return append(out, '0'+byte(u/100), '0'+byte(u/10%10), '0'+byte(u%10))
	}
	return strconv.AppendInt(out, n, 10)
}
