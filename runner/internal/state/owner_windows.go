package state

import "os"

func isWritable(dir string) bool { return os.MkdirAll(dir, 0o777) == nil }

// Each user has a temporary folder of their own.
func isOwn(string) bool { return true }
