package ir

import (
	"slices"
	"strconv"
)

// names is what a function's values are called.
type names struct {
	// taken lists the names as of the last Renumber, and those given since. index holds the first few of them.
	taken   []string
	index   map[string]struct{}
	indexed int
	suffix  int // the last number that made a name unique

	// touched says that a value has been placed or named since the last Renumber, and size is Size as of then.
	touched bool
	size    int
	// values is nil until a reader of text asks for one.
	values map[Local]Value
}

// Named finds the parameter, block or instruction that the source called %name, or returns nil.
func (f *Function) Named(name string) Value {
	if name == "" {
		return nil
	}
	return f.find(Local{Name: name})
}

// Numbered finds the unnamed parameter, block or instruction with the given slot, or returns nil.
func (f *Function) Numbered(slot int) Value { return f.find(Local{Slot: slot}) }

func (f *Function) find(key Local) Value {
	if f.values == nil {
		f.values = map[Local]Value{}
		f.eachLocal(func(l *Local, v Value) {
			if l.Name == "" {
				f.values[*l] = v
			} else {
				f.values[Local{Name: l.Name}] = v
			}
		})
	}
	return f.values[key]
}

func (f *Function) eachLocal(visit func(*Local, Value)) {
	for _, p := range f.Params {
		visit(&p.Local, p)
	}
	for i, b := range f.Blocks {
		f.LookAhead(i)
		visit(&b.Local, b)
		for _, in := range b.Instrs {
			if in.Ty != Void {
				visit(&in.Local, in)
			}
		}
	}
}

// Renumber gives the unnamed values consecutive slots, as printing the function would, frees the names of those that
// are gone, and refreshes Named and Numbered. It costs little if nothing was inserted, removed or named.
func (f *Function) Renumber() {
	size := f.Size()
	if !f.touched && size == f.size {
		return
	}
	taken, slot := f.taken[:0], 0
	f.eachLocal(func(l *Local, _ Value) {
		if l.Name == "" {
			l.Slot = slot
			slot++
			return
		}
		if cap(taken) == 0 {
			taken = f.Module.nameLists.Take(size - slot)[:0]
		}
		taken = append(taken, l.Name)
	})
	f.names = names{taken: taken, suffix: f.suffix, size: size}
}

func (n *names) take(name string) {
	if name != "" {
		n.taken = append(n.taken, name)
	}
}

func (n *names) isTaken(name string) bool {
	const quickerToSearch = 48
	if len(n.taken) <= quickerToSearch {
		return slices.Contains(n.taken, name)
	}
	if n.index == nil {
		n.index = make(map[string]struct{}, len(n.taken))
	}
	for ; n.indexed < len(n.taken); n.indexed++ {
		n.index[n.taken[n.indexed]] = struct{}{}
	}
	_, taken := n.index[name]
	return taken
}

// FreshName gives name, with a number behind it if the function has that name already.
func (f *Function) FreshName(name string) string {
	f.touched = true
	fresh := name
	for name != "" && f.isTaken(fresh) {
		f.suffix++
		fresh = name + strconv.Itoa(f.suffix)
	}
	return fresh
}

// GiveName names an instruction of f with a FreshName, which is taken from then on.
func (f *Function) GiveName(in *Instr, name string) {
	in.Name = f.FreshName(name)
	f.take(in.Name)
}

// NameBlock is GiveName for a block.
func (f *Function) NameBlock(b *Block, name string) {
	b.Name = f.FreshName(name)
	f.take(b.Name)
}
