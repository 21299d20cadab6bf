package state

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName = ".lock"
	// patience bounds the wait for a run that has been suspended. Writers replace files whole, so without the lock
	// an update may be lost, but nothing is damaged.
	patience = 10 * time.Second
)

// Exclusively makes dir, and calls update while no other run updates a file in it.
func Exclusively(dir string, update func() error) error {
	_ = os.MkdirAll(dir, 0o777) // update reports it, if it needs the folder
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := NewLock(filepath.Join(dir, lockName))
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond) // some file systems have no locks
	defer func() { _ = lock.Unlock() }()
	return update()
}

// NewLock returns a lock between processes, which is kept in the file at path.
func NewLock(path string) *flock.Flock {
	// NFS locks only files that are open for writing.
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}
