package cache

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/litrun/litrun/runner/internal/engine"
	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/state"
)

const (
	format = "litrun passes 2\n"

	// A suite's passes are spread over this many files, so that a run of one test reads few.
	bucketCount = 16
	// maxPasses is how many are kept for each test: enough to switch between branches or builds.
	maxPasses = 4
	maxBytes  = 256 << 20
)

// A store holds passes by the names of their suite and test, wherever the suite is.
type store struct {
	dir     string
	buckets sync.Map // a bucketName to *bucket
}

type bucketName struct {
	suite string
	index uint32
}

type bucket struct {
	path   string
	stored func() passes

	mu      sync.Mutex
	changes []change
}

// passes has those of each test, the latest first.
type passes map[string][]*Inputs

type change struct {
	test           string
	added, dropped *Inputs
}

func newStore(cacheDir string) *store { return &store{dir: filepath.Join(cacheDir, "passes")} }

func (s *store) bucketOf(t *engine.Test) *bucket {
	name := bucketName{suite: t.Config.Suite.Name, index: crc32.ChecksumIEEE([]byte(t.Key())) % bucketCount}
	found, ok := s.buckets.Load(name)
	if !ok {
		b := &bucket{path: filepath.Join(s.dir, fmt.Sprintf("%016x-%d", digest([]byte(name.suite)), name.index))}
		b.stored = sync.OnceValue(b.read)
		found, _ = s.buckets.LoadOrStore(name, b)
	}
	return found.(*bucket)
}

func (s *store) get(t *engine.Test) []*Inputs { return s.bucketOf(t).stored()[t.Key()] }

// put adds a pass, in the place of another if that is not nil.
func (s *store) put(t *engine.Test, added, dropped *Inputs) {
	b := s.bucketOf(t)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changes = append(b.changes, change{test: t.Key(), added: added, dropped: dropped})
}

// save lays the changes over what is on disk now.
func (s *store) save() error {
	var changed []*bucket
	for _, b := range s.buckets.Range {
		if b := b.(*bucket); len(b.changes) > 0 {
			changed = append(changed, b)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	err := state.Exclusively(s.dir, func() (err error) {
		for _, b := range changed {
			err = cmp.Or(err, b.save())
		}
		return errors.Join(err, state.Trim(s.dir, maxBytes))
	})
	if err != nil {
		return fmt.Errorf("could not save the cached results: %w", err)
	}
	return nil
}

func (in *Inputs) equals(other *Inputs) bool {
	return other != nil && in.key == other.key && slices.Equal(in.roots, other.roots) &&
		slices.Equal(in.facts, other.facts)
}

func (b *bucket) save() error {
	all := b.read()
	for _, c := range b.changes {
		others := slices.DeleteFunc(all[c.test], func(in *Inputs) bool {
			return in.equals(c.added) || in.equals(c.dropped)
		})
		all[c.test] = append([]*Inputs{c.added}, others[:min(len(others), maxPasses-1)]...)
	}
	b.changes = nil

	var file bucketFile
	indices := map[fact]uint32{}
	oldest := time.Now().Add(-state.MaxAge).Unix()
	for test, list := range all {
		for _, in := range list {
			if in.used < oldest {
				continue
			}
			pass := storedPass{
				Test: test, Key: in.key, Roots: in.roots, Tied: in.tied, Guessed: in.guessed, Used: in.used,
				Premises: in.premises,
			}
			for _, f := range in.facts {
				if _, ok := indices[f]; !ok {
					indices[f] = uint32(len(file.Facts))
					file.Facts = append(file.Facts, f.Value())
				}
				pass.Facts = append(pass.Facts, indices[f])
			}
			file.Passes = append(file.Passes, pass)
		}
	}
	return state.Store(b.path, format, &file)
}

// A bucketFile is a bucket on disk.
type bucketFile struct {
	Facts  []observe.Fact
	Passes []storedPass
}

type storedPass struct {
	Test          string
	Key           key
	Facts         []uint32 // indices
	Roots         []string
	Tied, Guessed bool
	Used          int64
	Premises      uint64
}

func (b *bucket) read() passes {
	file, _ := state.Load[bucketFile](b.path, format) // a damaged one counts as empty
	facts := make([]fact, len(file.Facts))
	for i, f := range file.Facts {
		facts[i] = unique.Make(f)
	}
	all := make(passes, len(file.Passes))
	for _, pass := range file.Passes {
		in := &Inputs{
			key: pass.Key, roots: pass.Roots, tied: pass.Tied, guessed: pass.Guessed, used: pass.Used,
			premises: pass.Premises,
		}
		in.facts = make([]fact, len(pass.Facts))
		for i, index := range pass.Facts {
			in.facts[i] = facts[index]
		}
		all[pass.Test] = append(all[pass.Test], in)
	}
	return all
}
