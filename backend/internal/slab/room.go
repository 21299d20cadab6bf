package slab

import "slices"

// Room gives a list with room for n more values. If it must grow, it doubles: append grows a long list by only a
// quarter, and so leaves four times its size behind as garbage.
func Room[T any](list []T, n int) []T {
	if cap(list)-len(list) >= n {
		return list
	}
	return slices.Grow(list, len(list)+n)
}

// Append is append, but grows the list as Room does.
func Append[T any](list []T, value T) []T {
	if len(list) == cap(list) {
		list = Room(list, 1)
	}
	return append(list, value)
}
