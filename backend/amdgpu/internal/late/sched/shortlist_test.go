package sched

import (
	"math/rand/v2"
	"testing"
)

// randomNode has few values in each field, so that ties are common.
func randomNode(random *rand.Rand, number int) *node {
	n := &node{number: int32(number), slots: 1, stalls: random.IntN(8) > 0, passes: 4 * count(random.IntN(10) == 0)}
	for end := range 2 {
		n.distance[end], n.ready[end] = 20*random.Int32N(6), 30*random.Int32N(5)
		n.weaklyWaiting[end], n.waiting[end] = count(random.IntN(4) == 0), 1
		n.growth[end] = randomGrowth(random)
		if random.IntN(12) == 0 {
			n.bias[end] = [...]bias{soon, late, lateIfLast}[random.IntN(3)]
		}
	}
	return n
}

func randomGrowth(random *rand.Rand) growth {
	return growth{by: [...]int16{int16(random.IntN(2)), int16(random.IntN(3) - 1)}, known: true}
}

func TestAShortlistHasTheBestNode(t *testing.T) {
	looked, available := 0, 0
	for seed := range uint64(60) {
		random, end := rand.New(rand.NewPCG(seed, 1)), int(seed%2)
		s := scheduler{graph: &graph{}, pressure: &pressure{}, pathBound: seed%3 == 0}
		s.critical, s.excess = demand{scalars: 20, vectors: 20}, demand{scalars: 22, vectors: 24}
		z := s.openZone(end)
		var waiting []*node
		for i, number := range random.Perm(300) {
			waiting = append(waiting, randomNode(random, number))
			if i > 0 && random.IntN(3) == 0 {
				s.join(waiting[i-1], waiting[i])
			}
		}
		var aim policy
		for len(waiting) > 0 || len(z.available) > 0 {
			for range min(1+random.IntN(5), len(waiting)) {
				z.offer(waiting[0])
				waiting = waiting[1:]
			}
			changed := z.available[random.IntN(len(z.available))]
			changed.growth[end], changed.waiting[opposite(end)] = randomGrowth(random), 0
			z.shortlist.note(changed)
			s.pressure.current[end] = demand{scalars: 16 + random.IntN(9), vectors: 5 + random.IntN(22)}
			aim = policy{urgent: aim.urgent != (random.IntN(20) == 0), appetite: random.Int32N(3) - 1}

			short := z.shortlist.narrow(z, s.pressure, s.pathBound || aim.urgent)
			looked, available = looked+len(short), available+len(z.available)
			s.strained = false
			got, strained := s.bestOf(z, short, aim), s.strained
			want := s.bestOf(z, z.available, aim)
			if got != want || strained != s.strained {
				t.Fatalf("seed %d: node %d, strained %t; want %d", seed, got.number, strained, want.number)
			}
			left := z.ahead
			for _, n := range z.available {
				left = max(left, n.distance[opposite(end)])
			}
			if got := z.pathLeft(); got != left {
				t.Fatalf("seed %d: %d cycles are left, want %d", seed, got, left)
			}
			z.withdraw(want)
			z.place(want)
		}
	}
	if 2*looked > available {
		t.Errorf("looked at %d of %d nodes", looked, available)
	}
}
