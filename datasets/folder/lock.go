package folder

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience is far longer than a run holds the lock of a parent folder. Only another program,
// such as flock(1) around the whole job, holds it longer.
const lockPatience = 20 * time.Second

// newLock locks a folder itself, so that no lock file is left behind.
func newLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// tryLock locks dir until unlock is called or the process ends. Unlock is never nil.
func tryLock(dir string) (unlock func(), err error) {
	lock := newLock(dir)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("in use")
	}
	return func() { _ = lock.Close() }, err
}

// waitForLock keeps one run from checking a folder while another swaps it. Without the lock, as on
// a file system that has none, such a run may be refused, but each swap is still whole.
func waitForLock(dir string) (unlock func()) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := newLock(dir)
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }
}
