// Package suite tells a test whether to run its short version or its long one. The
// build tag full selects the long ones.
package suite

// Pick returns the value for the version that is being run.
func Pick[T any](short, long T) T {
	if Full {
		return long
	}
	return short
}
