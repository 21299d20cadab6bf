package ir

// Use is one operand: User.Args[Index].
type Use struct {
	User  *Instr
	Index int
}

// Uses is a snapshot of where each parameter and instruction of a function is an operand, in program order.
type Uses struct {
	lists Table[useList]
	all   []Use
}

// A useList is a part of Uses.all.
type useList struct{ start, length, room int32 }

// NewUses gives a snapshot without any use, for a pass to record those that it cares about.
func NewUses(f *Function) *Uses { return &Uses{lists: *NewTable[useList](f)} }

// Uses scans the function for the uses of its values.
func (f *Function) Uses() *Uses {
	counts := f.UseCounts()
	u, total := NewUses(f), int32(0)
	for number, n := range counts.own {
		u.lists.own[number] = useList{start: total, room: n}
		total += n
	}
	u.all = make([]Use, total, total+total/8)
	for in := range f.All() {
		for i, arg := range in.Args {
			if e := entryOf(arg); e != nil {
				list := &u.lists.own[e.number]
				u.all[list.start+list.length] = Use{in, i}
				list.length++
			}
		}
	}
	return u
}

// UsesWhere is Uses for a pass that needs few of them.
func (f *Function) UsesWhere(wanted func(def *Instr, use Use) bool) *Uses {
	u := NewUses(f)
	for in := range f.All() {
		for i, arg := range in.Args {
			if def, ok := arg.(*Instr); ok && wanted(def, Use{in, i}) {
				u.Record(def, Use{in, i})
			}
		}
	}
	return u
}

// UseCounts tells how often each parameter and instruction is an operand.
func (f *Function) UseCounts() *Table[int32] {
	counts := NewTable[int32](f)
	for in := range f.All() {
		for _, arg := range in.Args {
			switch e := entryOf(arg); {
			case e == nil:
			case e.number != 0 && int(e.number) < len(counts.own):
				counts.own[e.number]++
			default:
				*counts.At(arg)++
			}
		}
	}
	return counts
}

// IsEmpty reports whether no use is recorded.
func (u *Uses) IsEmpty() bool { return len(u.all) == 0 }

// Of lists the uses of v; none for a constant or a symbol.
func (u *Uses) Of(v Value) []Use {
	list := u.lists.Get(v)
	return u.all[list.start:][:list.length:list.length]
}

// Record adds a use of v.
func (u *Uses) Record(v Value, use Use) {
	if entryOf(v) == nil {
		return
	}
	list := u.lists.At(v)
	if list.length == list.room {
		old := u.Of(v)
		list.start, list.room = int32(len(u.all)), 2*list.room+1
		u.all = append(u.all, make([]Use, list.room)...)
		copy(u.all[list.start:], old)
	}
	u.all[list.start+list.length] = use
	list.length++
}

// Replace makes every recorded use of old a use of with.
func (u *Uses) Replace(old, with Value) {
	moved := u.Of(old)
	u.lists.Set(old, useList{})
	for _, use := range moved {
		use.User.Args[use.Index] = with
		u.Record(with, use)
	}
}

// UsedParams tells, by Param.Index, which parameters are an operand of any instruction.
func (f *Function) UsedParams() []bool {
	used := make([]bool, len(f.Params))
	for in := range f.All() {
		for _, arg := range in.Args {
			if p, ok := arg.(*Param); ok {
				used[p.Index] = true
			}
		}
	}
	return used
}
