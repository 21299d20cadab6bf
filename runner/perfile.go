package runner

import (
	"context"
	"os"
	"path/filepath"

	"github.com/litrun/litrun/runner/internal/engine"
)

// inOrder is engine.Map with the values emitted in the order of the items.
func inOrder[T, R any](ctx context.Context, workers int, items []T, work func(context.Context, T) R, emit func(T, R)) {
	type numbered struct {
		index int
		value R
	}
	indices := make([]int, len(items))
	for i := range indices {
		indices[i] = i
	}
	waiting, next := map[int]R{}, 0
	engine.Map(ctx, workers, indices, func(ctx context.Context, _, i int) numbered {
		return numbered{i, work(ctx, items[i])}
	}, func(n numbered, _ bool) {
		waiting[n.index] = n.value
		for value, ok := waiting[next]; ok; value, ok = waiting[next] {
			emit(items[next], value)
			delete(waiting, next)
			next++
		}
	})
}

// shortPath returns path from the current folder, if it is below it.
func shortPath(path string) string {
	dir, _ := os.Getwd()
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
