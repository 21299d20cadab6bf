package ir

// Table maps values to a T, as a map would. A function's own parameters, blocks and instructions are found by their
// numbers, and other values through a map.
type Table[T any] struct {
	f      *Function
	own    []T
	others map[Value]*T
}

// NewTable gives an empty table for the values that f has or uses.
func NewTable[T any](f *Function) *Table[T] { return &Table[T]{f: f, own: make([]T, f.entered+1)} }

// Size counts the parameters, blocks and instructions.
func (f *Function) Size() int {
	n := len(f.Params) + len(f.Blocks)
	for _, b := range f.Blocks {
		n += len(b.Instrs)
	}
	return n
}

// entry is a value's place in tables. The number is zero until the value is entered, and then no other has it.
type entry struct {
	_      noCopy
	number int32
}

// noCopy has go vet refuse a copy of what holds it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// enter gives the number, which is the next one of a counter if it has none yet.
func (e *entry) enter(counter *int32) int32 {
	if e.number == 0 {
		*counter++
		e.number = *counter
	}
	return e.number
}

// entryOf is nil for a value that belongs to no function.
func entryOf(v Value) *entry {
	if in, ok := v.(*Instr); ok {
		return &in.entry
	}
	if p, ok := v.(*Param); ok {
		return &p.entry
	}
	if b, ok := v.(*Block); ok {
		return &b.entry
	}
	return nil
}

// Number tells a value from all others that f uses. It is never zero.
func (f *Function) Number(v Value) int32 {
	if e := entryOf(v); e != nil {
		return e.enter(&f.entered)
	}
	return -f.Module.number(v)
}

// number is zero for a value that belongs to a function.
func (m *Module) number(v Value) int32 {
	switch v := v.(type) {
	case *Const:
		return v.entry.enter(&m.entered)
	case *Function:
		return v.entry.enter(&m.entered)
	case *Global:
		return v.entry.enter(&m.entered)
	case *InlineAsm:
		return v.entry.enter(&m.entered)
	case *MetadataValue:
		return v.entry.enter(&m.entered)
	}
	return 0
}

func (t *Table[T]) get(number int32) (found T) {
	if int(number) < len(t.own) {
		found = t.own[number]
	}
	return found
}

// Of is Get for an instruction, and quicker.
func (t *Table[T]) Of(in *Instr) T { return t.get(in.entry.number) }

// Put is Set for an instruction that was in a block when the table was made, and quicker.
func (t *Table[T]) Put(in *Instr, to T) { t.own[in.entry.number] = to }

// Get gives what v maps to, or the zero T.
func (t *Table[T]) Get(v Value) (found T) {
	if e := entryOf(v); e != nil {
		return t.get(e.number)
	}
	if t.others != nil {
		if other := t.others[v]; other != nil {
			found = *other
		}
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
	if int(e.enter(&t.f.entered)) >= len(t.own) {
		t.own = append(t.own, make([]T, int(t.f.entered)+1-len(t.own))...)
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
