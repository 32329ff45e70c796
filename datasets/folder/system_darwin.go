package folder

import "golang.org/x/sys/unix"

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

// isMountPoint has nothing to add to a comparison of devices: macOS has no bind mounts.
func isMountPoint(string) bool { return false }
