//go:build !linux

package linalg

func preferHugePages([]float64) {}
