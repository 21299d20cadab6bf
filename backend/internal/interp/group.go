package interp

import "iter"

// The waves of a workgroup take turns: each runs until its next barrier, so that one is as far ahead of another as the
// barriers allow. A store carries its wave's stamp for its address space, and other waves see it once the wave has
// released that stamp and the group has met at a barrier. In IR a fence releases; in assembly a wait does.

// Spaces bounds Address.Space.
const Spaces = 8

// order is what a wave has done to order its stores.
type order struct {
	// Stamp goes on the wave's stores. Those up to Released are seen by the group after the next barrier.
	Stamp, Released [Spaces]int
	published       [Spaces]int
	// unfenced says that the wave has stored since its last release.
	unfenced bool
	// shared counts the stores of the launch at the last point where the wave's own lanes met.
	shared int
	// arrive lets the other waves run.
	arrive func(struct{}) bool
}

// Release is a fence that orders the wave's stores to an address space so far.
func (w *Wave) Release(space int) {
	w.Released[space] = w.Stamp[space] + 1
	w.Stamp[space]++
	w.unfenced = false
}

// Fenced reports whether a release has followed the wave's last store.
func (w *Wave) Fenced() bool { return !w.unfenced }

// Meet lets the lanes of the wave see each other's stores, unless some are elsewhere.
func (w *Wave) Meet() {
	if !w.apart() {
		w.shared = len(w.Memory.stores)
	}
}

// Barrier waits for the other waves of the group.
func (w *Wave) Barrier() {
	if w.arrive == nil {
		return
	}
	w.Require(!w.apart(), "a barrier that only some lanes of a wave reach")
	if !w.arrive(struct{}{}) {
		Halt(Endless, "the group has stopped")
	}
}

// RunGroup has run execute each wave of a workgroup. They take their turns in the order given.
func RunGroup(waves []*Wave, run func(*Wave)) {
	if len(waves) == 1 {
		run(waves[0])
		return
	}
	var stop *Stop
	turns := make([]func() (struct{}, bool), len(waves))
	for i, w := range waves {
		next, abandon := iter.Pull(func(yield func(struct{}) bool) {
			w.arrive = yield
			stop = Catch(func() { run(w) })
		})
		defer abandon()
		turns[i] = next
	}
	for waiting := true; waiting; {
		waiting = false
		for _, turn := range turns {
			_, atBarrier := turn()
			if stop != nil {
				panic(stop)
			}
			waiting = waiting || atBarrier
		}
		for _, w := range waves {
			w.published = w.Released
		}
	}
}
