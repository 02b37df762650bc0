//go:build !linux

package pages

func preferHuge([]float64) {}
