// Package spared lets an update tell the judge which functions it will not ask about. A runner.Judge has no parameter
// for that, and any other judge may ignore it.
package spared

import (
	"context"
	"slices"
)

type key struct{}

// With gives a context in which the functions need no verdict.
func With(ctx context.Context, functions []string) context.Context {
	return context.WithValue(ctx, key{}, functions)
}

// Has reports whether a function needs no verdict.
func Has(ctx context.Context, function string) bool {
	functions, _ := ctx.Value(key{}).([]string)
	return slices.Contains(functions, function)
}
