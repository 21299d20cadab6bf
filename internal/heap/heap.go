// Package heap lets a library say that it is about to allocate much, and leaves what to do about it to the program.
package heap

import "context"

type key struct{}

// WithPreparer returns a context in which ExpectMuch calls prepare.
func WithPreparer(ctx context.Context, prepare func()) context.Context {
	return context.WithValue(ctx, key{}, prepare)
}

// ExpectMuch says that several megabytes will soon be allocated.
func ExpectMuch(ctx context.Context) {
	if prepare, ok := ctx.Value(key{}).(func()); ok {
		prepare()
	}
}
