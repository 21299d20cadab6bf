package sched

import (
	"math"
	"slices"
)

// A shortlist spares a choice most of a zone's available nodes, once those are many.
//
// It keeps them in groups that do the same to registers, each in the order that decides where nothing else does: that
// of the code or, if latency counts, that of the way to the other end. Within a group, no node is better than the
// first that waits no longer than any other, unless it continues the cluster. So those behind that one need no look.
type shortlist struct {
	end int
	// active says that the groups hold the available nodes, but for those that are pending.
	active, byPath bool
	groups         []group
	pending        []*node
	// misses counts the choices in a row that the groups could not serve.
	misses int
	list   []*node
}

// A likeness is what the nodes of a group share.
type likeness struct {
	growth [accumulators]int16
	passes int32
	bias   bias
}

type group struct {
	likeness
	// members has the first last. Those that have been placed stay until they are met.
	members []member
	// least is no more than the wait of any member.
	least wait
}

// A wait is the cycle until which a node stalls, and its distance from the end.
type wait struct{ cycle, distance int32 }

var endless = wait{math.MaxInt32, math.MaxInt32}

func (n *node) waitAt(end int) wait { return wait{n.ready[end] * count(n.stalls), n.distance[end]} }

func (w wait) lesser(other wait) wait {
	return wait{min(w.cycle, other.cycle), min(w.distance, other.distance)}
}

// A member has a key that is less for the node that goes first.
type member struct {
	key int64
	*node
}

// find gives where the member with a key is, or belongs.
func (g *group) find(key int64) int {
	low, high := 0, len(g.members)
	for low < high {
		if middle := (low + high) >> 1; g.members[middle].key > key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (g *group) remove(at int) { g.members = append(g.members[:at], g.members[at+1:]...) }

func (l *shortlist) emptied(end int) shortlist {
	return shortlist{end: end, groups: l.groups, pending: l.pending, list: l.list}
}

// note takes a node that has become available, or whose growth has changed.
func (l *shortlist) note(n *node) {
	if l.active {
		l.pending = append(l.pending, n)
	}
}

// narrow gives some of the available nodes of z, among them the best and one of each likeness.
func (l *shortlist) narrow(z *zone, p *pressure, byPath bool) []*node {
	// Sorting pays only for many nodes, and an order that lasts.
	const few, many, patience = 6, 12, 3
	if len(z.available) < few || !l.active && len(z.available) < many {
		l.active = false
		return z.available
	}
	if !l.active || byPath != l.byPath {
		l.misses++
		if l.misses <= patience {
			return z.available
		}
		l.restart(z, byPath)
	}
	l.misses = 0
	for _, n := range l.pending {
		if !n.placed {
			l.regroup(n, p)
		}
	}
	l.pending, l.list = l.pending[:0], l.list[:0]
	for i := range l.groups {
		l.takeLeaders(z, &l.groups[i])
	}
	if z.cluster != 0 {
		last := z.placed[len(z.placed)-1]
		for n := last.mate; n != last; n = n.mate {
			if !n.placed && n.listed[l.end] != 0 {
				l.list = append(l.list, n)
			}
		}
	}
	return l.list
}

func (l *shortlist) restart(z *zone, byPath bool) {
	l.active, l.byPath = true, byPath
	l.groups, l.pending = l.groups[:0], append(l.pending[:0], z.available...)
	for _, n := range l.pending {
		n.group[l.end] = 0
	}
}

// takeLeaders lists the nodes of a group up to the first that waits no longer than any other.
func (l *shortlist) takeLeaders(z *zone, g *group) {
	enough := wait{max(g.least.cycle, z.cycle), max(g.least.distance, z.cycle, z.reached)}
	least := endless
	for i := len(g.members) - 1; i >= 0; i-- {
		n := g.members[i].node
		if n.placed {
			g.remove(i)
			continue
		}
		l.list = append(l.list, n)
		w := n.waitAt(l.end)
		if w.lesser(enough) == w && n.weaklyWaiting[l.end] == 0 && g.bias != lateIfLast {
			return
		}
		least = least.lesser(w)
	}
	g.least = least
}

// regroup puts a node into the group that it is like now.
func (l *shortlist) regroup(n *node, p *pressure) {
	if !n.growth[l.end].known {
		p.measureGrowth(n, l.end)
	}
	like := likeness{growth: n.growth[l.end].by, passes: n.passes, bias: n.bias[l.end]}
	key := n.turn(l.end)
	if l.byPath {
		key -= int64(n.distance[opposite(l.end)]) << numberBits
	}
	if n.group[l.end] != 0 {
		old := &l.groups[n.group[l.end]-1]
		if old.likeness == like {
			return
		}
		old.remove(old.find(key))
	}
	i := l.groupOf(like)
	g := &l.groups[i]
	g.least = g.least.lesser(n.waitAt(l.end))
	at := g.find(key)
	g.members = append(g.members, member{})
	copy(g.members[at+1:], g.members[at:])
	g.members[at], n.group[l.end] = member{key, n}, int16(i+1)
}

// groupOf gives the place of the group with a likeness. A new one takes over the room of an earlier region's.
func (l *shortlist) groupOf(like likeness) int {
	for i := range l.groups {
		if l.groups[i].likeness == like {
			return i
		}
	}
	i := len(l.groups)
	l.groups = slices.Grow(l.groups, 1)[:i+1]
	l.groups[i] = group{likeness: like, members: l.groups[i].members[:0], least: endless}
	return i
}
