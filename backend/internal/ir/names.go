package ir

import "strconv"

// names finds a function's values by what its text calls them, as of the last Renumber.
type names struct {
	numbered []Value
	named    []namedValue
	// byName indexes named. Few passes ask, so it is nil until one does.
	byName map[string]Value
	suffix int // the last number that made a name unique
}

type namedValue struct {
	name  string
	value Value
}

// Named finds the parameter, block or instruction that the source called %name, or returns nil.
func (f *Function) Named(name string) Value {
	if f.byName == nil {
		f.byName = make(map[string]Value, len(f.named))
		for _, n := range f.named {
			f.byName[n.name] = n.value
		}
	}
	return f.byName[name]
}

// Numbered finds the unnamed parameter, block or instruction with the given slot, or returns nil.
func (f *Function) Numbered(slot int) Value {
	if slot < 0 || slot >= len(f.numbered) {
		return nil
	}
	return f.numbered[slot]
}

// Renumber gives the unnamed values consecutive slots, as printing the function would, and refreshes Named and
// Numbered.
func (f *Function) Renumber() {
	f.numbered, f.named, f.byName = f.numbered[:0], f.named[:0], nil
	for _, p := range f.Params {
		f.number(&p.Local, p)
	}
	for _, b := range f.Blocks {
		f.number(&b.Local, b)
		for _, in := range b.Instrs {
			if in.Ty != Void {
				f.number(&in.Local, in)
			}
		}
	}
}

func (f *Function) number(l *Local, v Value) {
	if l.Name == "" {
		l.Slot, f.numbered = len(f.numbered), append(f.numbered, v)
		return
	}
	f.named = append(f.named, namedValue{l.Name, v})
	if f.byName != nil {
		f.byName[l.Name] = v
	}
}

// FreshName gives name, with a number behind it if the function has that name already.
func (f *Function) FreshName(name string) string {
	fresh := name
	for name != "" && f.Named(fresh) != nil {
		f.suffix++
		fresh = name + strconv.Itoa(f.suffix)
	}
	return fresh
}

// GiveName names an instruction of f with a FreshName, which is taken from then on.
func (f *Function) GiveName(in *Instr, name string) {
	if in.Name = f.FreshName(name); in.Name != "" {
		f.number(&in.Local, in)
	}
}

// NameBlock is GiveName for a block.
func (f *Function) NameBlock(b *Block, name string) {
	b.Name = f.FreshName(name)
	f.number(&b.Local, b)
}
