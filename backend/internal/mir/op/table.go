package op

// Table maps opcodes to values, as a map would but without hashing. Its zero value is empty.
type Table[T any] struct {
	// places holds, by opcode, a place in values counted from one.
	places []uint16
	values []T
}

// Get gives the value of an opcode, and reports whether it has one.
func (t *Table[T]) Get(code Code) (value T, ok bool) {
	if int(code) >= len(t.places) || t.places[code] == 0 {
		return value, false
	}
	return t.values[t.places[code]-1], true
}

// At gives the address of an opcode's value, which is zero if it is new. It holds until the next call of At.
func (t *Table[T]) At(code Code) *T {
	if int(code) >= len(t.places) {
		t.places = append(t.places, make([]uint16, int(max(code, FirstTarget))+1-len(t.places))...)
	}
	if t.places[code] == 0 {
		t.values = append(t.values, *new(T))
		t.places[code] = uint16(len(t.values))
	}
	return &t.values[t.places[code]-1]
}

// Sieve is a set of opcodes in one word. It may seem to hold more than were put in, and never fewer.
type Sieve uint64

// SieveOf gives a sieve that holds the opcodes.
func SieveOf(codes ...Code) (s Sieve) {
	for _, code := range codes {
		s = s.With(code)
	}
	return s
}

// With gives a sieve that holds one more opcode.
func (s Sieve) With(code Code) Sieve { return s | 1<<(code%64) }
