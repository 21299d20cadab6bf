package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// commands returns the RUN lines in a test's transcript.
func (r record) commands() (lines []string) {
	all := strings.Split(r.Output, "\n")
	for i, line := range all[:len(all)-1] {
		if strings.HasPrefix(line, "# RUN: at line ") {
			lines = append(lines, all[i+1])
		}
	}
	return lines
}

// bare runs a test's commands with as little around them as there can be.
func (b *bench) bare(runs int, t record) (cost, error) {
	if len(t.commands()) == 0 {
		return cost{}, fmt.Errorf("%s has no commands in its transcript", t.File)
	}
	return measure(runs, "sh", "-c", "cd '"+b.work+"' && "+strings.Join(t.commands(), " && "))
}

// sample returns up to n files that are spread over the suite, and whose RUN lines satisfy keep.
func (b *bench) sample(n int, keep func(runLines []string) bool) (files []string, err error) {
	var all []string
	err = filepath.WalkDir(b.generated, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool {
			return !strings.Contains(line, "RUN:") || strings.HasSuffix(line, `\`)
		})
		if len(lines) > 0 && keep(lines) {
			all = append(all, path)
		}
		return err
	})
	for i := range min(n, len(all)) {
		files = append(files, all[i*len(all)/min(n, len(all))])
	}
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no suitable test", b.generated)
	}
	return files, err
}

const sampleSize = 10

// editLoop measures what a user waits for after each edit.
func (b *bench) editLoop() ([]comparison, error) {
	files, err := b.sample(sampleSize, func(lines []string) bool { return len(lines) == 1 })
	var bare, plain, hit cost
	add := func(total *cost) func(cost, error) {
		return func(c cost, runErr error) {
			total.add(c)
			err = errors.Join(err, runErr)
		}
	}
	for _, file := range files {
		tests, surveyErr := b.survey(file, "--cache")
		if surveyErr != nil {
			return nil, surveyErr
		}
		add(&bare)(b.bare(b.runs, tests[0]))
		add(&plain)(b.ours(b.runs, file))
		add(&hit)(b.ours(b.runs, file, "--cache"))
	}
	work := fmt.Sprintf("%d tests of one RUN line, each by itself, start to exit", len(files))
	return []comparison{
		{work, "their bare pipelines", bare, plain, true},
		{"The same, from the cache", "their bare pipelines", bare, hit, true},
	}, err
}

// fanOut measures tests with a RUN line for each of several processors.
func (b *bench) fanOut() ([]comparison, error) {
	files, err := b.sample(sampleSize, func(lines []string) bool {
		return len(lines) >= 4 && !slices.ContainsFunc(lines, func(line string) bool {
			return !strings.Contains(line, "FileCheck") || strings.Contains(line, "%t")
		})
	})
	var one, two cost
	for _, file := range files {
		alone, aloneErr := b.ours(b.runs, file, "-j1")
		shared, sharedErr := b.ours(b.runs, file, "-j2")
		one.add(alone)
		two.add(shared)
		err = errors.Join(err, aloneErr, sharedErr)
	}
	work := fmt.Sprintf("%d tests of four or more RUN lines, each by itself, with `-j 2`", len(files))
	return []comparison{{work, "litrun with `-j 1`", one, two, false}}, err
}

// wholeSuite measures all the generated tests, without and with the cache.
func (b *bench) wholeSuite() ([]comparison, error) {
	tests, err := b.survey(b.generated)
	if err != nil {
		return nil, err
	}
	var bare cost
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(b.workers)
	start := time.Now()
	for _, t := range tests {
		group.Go(func() error {
			c, err := b.bare(1, t)
			mu.Lock()
			defer mu.Unlock()
			bare.add(c)
			return err
		})
	}
	bareErr := group.Wait()
	bare.wall = time.Since(start)

	plain, plainErr := b.ours(1, b.generated)
	cache := []string{b.generated, "--cache", "--cache-dir", filepath.Join(b.work, "empty-cache")}
	first, firstErr := b.ours(1, cache...)
	second, secondErr := b.ours(b.runs, cache...)
	theirs, litErr := b.lit(1, b.generated)
	return []comparison{
		{fmt.Sprintf("All %d generated tests, a suite for bash", len(tests)), "their bare commands", bare, plain, true},
		{"The same, a first run with `--cache`", "litrun without it", plain, first, true},
		{"The same, a second run", "lit", theirs, second, false},
	}, errors.Join(bareErr, plainErr, firstErr, secondErr, litErr)
}
