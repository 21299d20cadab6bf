package ir

// Table maps values to a T, as a map would. A function's own parameters, blocks and instructions are found by a number
// that each gets when it is first entered in any table, and other values through a map.
type Table[T any] struct {
	f      *Function
	own    []T
	others map[Value]*T
}

// NewTable gives an empty table for the values that f has or uses.
func NewTable[T any](f *Function) *Table[T] {
	return &Table[T]{f: f, own: make([]T, len(f.entered), max(len(f.entered), f.Size()))}
}

// Size counts the parameters, blocks and instructions.
func (f *Function) Size() int {
	n := len(f.Params) + len(f.Blocks)
	for _, b := range f.Blocks {
		n += len(b.Instrs)
	}
	return n
}

// entry is a value's place in tables. A copy of the value has the same number, so it counts only where
// Function.entered points back.
type entry struct{ number int }

func entryOf(v Value) *entry {
	switch v := v.(type) {
	case *Instr:
		return &v.entry
	case *Param:
		return &v.entry
	case *Block:
		return &v.entry
	}
	return nil
}

func (f *Function) holds(e *entry) bool { return e.number < len(f.entered) && f.entered[e.number] == e }

// Get gives what v maps to, or the zero T.
func (t *Table[T]) Get(v Value) (found T) {
	if e := entryOf(v); e == nil {
		if other := t.others[v]; other != nil {
			found = *other
		}
	} else if e.number < len(t.own) && t.f.entered[e.number] == e {
		found = t.own[e.number]
	}
	return found
}

// Set maps v to a T.
func (t *Table[T]) Set(v Value, to T) { *t.At(v) = to }

// At gives the address of what v maps to. It holds until the next value is entered.
func (t *Table[T]) At(v Value) *T {
	e := entryOf(v)
	if e == nil {
		return t.other(v)
	}
	if !t.f.holds(e) {
		e.number = len(t.f.entered)
		t.f.entered = append(t.f.entered, e)
	}
	if e.number >= len(t.own) {
		t.own = append(t.own, make([]T, len(t.f.entered)-len(t.own))...)
	}
	return &t.own[e.number]
}

func (t *Table[T]) other(v Value) *T {
	found := t.others[v]
	if found == nil {
		if t.others == nil {
			t.others = map[Value]*T{}
		}
		found = new(T)
		t.others[v] = found
	}
	return found
}
