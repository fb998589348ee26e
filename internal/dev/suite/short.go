//go:build !full

package suite

// Full says that tests run their long versions.
const Full = false
