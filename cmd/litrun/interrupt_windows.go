package main

// On Windows a closed pipe shows at the next write.
func awaitClosedStdout() bool { return false }
