//go:build ruleguard

// Package rules holds the project's own rules for golangci-lint.
package rules

import "github.com/quasilyte/go-ruleguard/dsl"

// hiddenStatement finds an assignment in the header of an if whose condition does not use it.
func hiddenStatement(m dsl.Matcher) {
	m.Match(`if $x = $_; $condition { $*_ }`, `if $x = $_; $condition { $*_ } else { $*_ }`).
		Where(!m["condition"].Contains(`$x`)).
		Report("this assignment always runs: put it on a line of its own")
	m.Match(`if $x, $y = $*_; $condition { $*_ }`, `if $x, $y = $*_; $condition { $*_ } else { $*_ }`).
		Where(!m["condition"].Contains(`$x`) && !m["condition"].Contains(`$y`)).
		Report("this assignment always runs: put it on a line of its own")
}
