//go:build !(amd64 || arm64) || purego

package vec

// width is 0, so the Go code always runs.
const width = 0
