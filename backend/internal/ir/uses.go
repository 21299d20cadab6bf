package ir

// Use is one operand: User.Args[Index].
type Use struct {
	User  *Instr
	Index int
}

// Uses is a snapshot of where each parameter and instruction of a function is an operand, in program order.
type Uses struct{ lists *Table[[]Use] }

// Uses scans the function for the uses of its values.
func (f *Function) Uses() *Uses {
	counts, total := NewTable[int32](f), 0
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if entryOf(arg) != nil {
					*counts.At(arg)++
					total++
				}
			}
		}
	}
	u, room := &Uses{NewTable[[]Use](f)}, make([]Use, total)
	for number, n := range counts.own {
		u.lists.own[number], room = room[:0:n], room[n:]
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for i, arg := range in.Args {
				u.Record(arg, Use{in, i})
			}
		}
	}
	return u
}

// Of lists the uses of v; none for a constant or a symbol.
func (u *Uses) Of(v Value) []Use { return u.lists.Get(v) }

// Record adds a use of v.
func (u *Uses) Record(v Value, use Use) {
	if entryOf(v) != nil {
		list := u.lists.At(v)
		*list = append(*list, use)
	}
}

// Replace makes every recorded use of old a use of with.
func (u *Uses) Replace(old, with Value) {
	moved := u.Of(old)
	u.lists.Set(old, nil)
	for _, use := range moved {
		use.User.Args[use.Index] = with
		u.Record(with, use)
	}
}

// UsedParams tells, by Param.Index, which parameters are an operand of any instruction.
func (f *Function) UsedParams() []bool {
	used := make([]bool, len(f.Params))
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if p, ok := arg.(*Param); ok {
					used[p.Index] = true
				}
			}
		}
	}
	return used
}
