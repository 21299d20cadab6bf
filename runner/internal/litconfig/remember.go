package litconfig

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/state"
)

// Python takes far longer than most tests, so an evaluation is observed, and serves again while nothing that it
// read has changed.

const (
	format         = "litrun configuration 1\n"
	maxRemembered  = 64 << 20
	rememberedName = "configurations"
)

// An evaluation is what came of a Request.
type evaluation struct {
	Answer   []byte // as Python gave it
	Messages []byte
	Facts    []observe.Fact
}

// evaluate answers r from memory or through Python, which then lives on until release is called.
func (r Request) evaluate(ctx context.Context, messages io.Writer) (a *answer, release func(), err error) {
	disk := observe.ByStamps()
	path := r.memoryPath(disk)
	if e, ok := state.Load[evaluation](path, format); ok && holds(disk, e.Facts) &&
		json.Unmarshal(e.Answer, &a) == nil {
		_, _ = messages.Write(e.Messages)
		return a, func() {}, nil
	}
	if path != "" && observe.Available() == nil {
		var printed bytes.Buffer
		trace := disk.NewTrace(observe.Scope{})
		p, a, err := r.start(ctx, io.MultiWriter(messages, &printed), trace)
		found := trace.Seal()
		switch {
		case err != nil && !found.Altered && !found.Suspect:
			return nil, nil, err
		case err != nil:
		case found.Altered:
			p.stop()
		case a.Volatile || found.Unseen != "" || len(found.Written) > 0:
			return a, p.stop, nil
		default:
			e := evaluation{Answer: a.text, Facts: withoutTexts(disk, found.Facts, a)}
			return a, func() {
				p.stop()
				e.Messages = printed.Bytes()
				e.save(path)
			}, nil
		}
	}
	p, a, err := r.start(ctx, messages, nil)
	if err != nil {
		return nil, nil, err
	}
	return a, p.stop, nil
}

// memoryPath returns the file for evaluations of r in today's circumstances, or "" if those cannot be told.
// Programs that a configuration starts may read any variable, so the whole environment counts.
func (r Request) memoryPath(disk *observe.Disk) string {
	interpreter, pythonErr := r.findPython()
	self, selfErr := disk.Self()
	dir, dirErr := os.Getwd()
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id") // it stands for the machine
	request, _ := json.Marshal(r)
	if pythonErr != nil || selfErr != nil || dirErr != nil || bootErr != nil || r.CacheDir == "" {
		return ""
	}
	env := slices.Sorted(slices.Values(os.Environ()))
	sum := sha256.Sum256(fmt.Appendf(request, "%q %q %q %q %q %d %d",
		interpreter, self, dir, boot, env, os.Geteuid(), runtime.NumCPU()))
	return filepath.Join(r.CacheDir, rememberedName, fmt.Sprintf("%x", sum[:16]))
}

// holds shares out the facts, as Python leaves about a thousand and no test can start before they are checked.
func holds(disk *observe.Disk, facts []observe.Fact) bool {
	const share = 256
	var checking sync.WaitGroup
	var changed atomic.Bool
	for part := range slices.Chunk(facts, share) {
		checking.Go(func() {
			for _, f := range part {
				if _, holds := disk.Now(f); !holds {
					changed.Store(true)
					return
				}
			}
		})
	}
	checking.Wait()
	return !changed.Load()
}

// withoutTexts lets tests be edited: lit looks at each only to learn that it is a file.
func withoutTexts(disk *observe.Disk, facts []observe.Fact, a *answer) []observe.Fact {
	roots := make([]string, len(a.Suites))
	for i, s := range a.Suites {
		roots[i], _ = filepath.EvalSymlinks(s.SourceRoot) // if that fails, an edit costs an evaluation
	}
	isTest := make(map[string]bool, len(a.Tests))
	for _, t := range a.Tests {
		config := a.Configs[t.Config]
		isTest[filepath.Join(roots[config.Suite], t.Path)] = config.Format == ""
	}
	for i, f := range facts {
		if f.Aspect == observe.Metadata && isTest[f.Path] {
			facts[i], _ = disk.Now(observe.Fact{Path: f.Path, Aspect: observe.Kind})
		}
	}
	return facts
}

// save keeps quiet about errors, which cost only the time of another evaluation.
func (e *evaluation) save(path string) {
	dir := filepath.Dir(path)
	_ = os.MkdirAll(filepath.Dir(dir), 0o777)
	_ = os.Mkdir(dir, 0o700) // an environment may hold secrets
	_ = state.Store(path, format, e)
	_ = state.Trim(dir, maxRemembered)
}
