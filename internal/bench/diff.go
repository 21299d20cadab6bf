package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// diff compares files that have nothing to do with each other. Some of their lines are common ones, as in assembly.
func (b *bench) diff() ([]comparison, error) {
	dir, err := b.newSuite("diff")
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"a", "b"} {
		var text []byte
		for range 30_000 {
			text = fmt.Appendf(text, "\tv_mov_b32 v0, %d\n", random.IntN(1<<random.IntN(30)))
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "t.test"), []byte("RUN: not diff -u %S/a %S/b\n"), 0o666))
	theirs, gnuErr := measure(b.runs, "sh", "-c", `! diff -u "$0/a" "$0/b" >/dev/null`, dir)
	ours, ourErr := b.ours(b.runs, dir)
	row := comparison{"A test of `diff` on unrelated files of 30,000 lines", "GNU diff", theirs, ours, true}
	return []comparison{row}, errors.Join(err, gnuErr, ourErr)
}
