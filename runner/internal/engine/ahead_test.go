package engine

import "testing"

func TestNoLineWaitsForALaterOne(t *testing.T) {
	a := make(agenda, 5)
	for i, seconds := range []float64{1, 1, 1, 5, 9} {
		a[i].seconds = seconds
	}
	for step, next := range []struct{ ends, starts int }{{-1, 0}, {-1, 4}, {0, 1}, {4, 3}, {3, 2}} {
		if next.ends >= 0 {
			a[next.ends].ended.Store(true)
		}
		if got := a.take(); got != next.starts {
			t.Fatalf("step %d starts line %d, want %d", step, got, next.starts)
		}
	}
}
