package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// maxInMemory is how many bytes a Spool holds before it moves on to a file.
const maxInMemory = 4 << 20

// A Spool keeps the details of tests until the reports are written, so that the memory of a run does not grow with
// what its tests print. The zero value is ready. It is not safe for concurrent use.
type Spool struct {
	file    *os.File
	written int64  // the bytes in the file
	pending []byte // those after them
	noFile  bool   // there is no room for one, so all stays in memory
	err     error
}

// A stored value is some JSON in a Spool. The zero value is nothing.
type stored struct {
	spool  *Spool
	offset int64
	length int
}

func (s *Spool) store(value any) stored {
	data, err := json.Marshal(value)
	s.err = errors.Join(s.err, err)
	at := stored{spool: s, offset: s.written + int64(len(s.pending)), length: len(data)}
	s.pending = append(s.pending, data...)
	if len(s.pending) > maxInMemory && !s.noFile {
		s.noFile = s.flush() != nil
	}
	return at
}

func (s *Spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "litrun-spool-*"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // where that works, not even a kill leaves it behind
	}
	if _, err := s.file.WriteAt(s.pending, s.written); err != nil {
		return err
	}
	s.written += int64(len(s.pending))
	s.pending = s.pending[:0]
	return nil
}

// load leaves value alone if nothing is stored. The spool's Close reports a failure.
func (at stored) load(value any) {
	s := at.spool
	if s == nil {
		return
	}
	var data []byte
	var err error
	if at.offset >= s.written {
		data = s.pending[at.offset-s.written:][:at.length]
	} else {
		data = make([]byte, at.length)
		_, err = s.file.ReadAt(data, at.offset)
	}
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("reading back the output of a test: %w", err)
	}
}

// Keep returns the record of e, through which its details can be read until s is closed.
func (s *Spool) Keep(e *Entry) Record {
	record := e.Record
	if e.Output != "" || e.Retried != nil || e.Problems != nil {
		record.details = s.store(e.Details)
	}
	if e.Marks != nil {
		record.marks = s.store(e.Marks)
	}
	return record
}

// Close frees the file, and reports whether anything was lost.
func (s *Spool) Close() error {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name()) // Windows keeps a file that is open
	}
	return s.err
}
