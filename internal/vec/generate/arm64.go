package main

import (
	"os"
	"slices"

	"github.com/mmcloughlin/avo/ir"

	"github.com/covlab/covlab/internal/vec/generate/neon"
)

// writeArm64 is a pass that translates the AVX2 body of each compiled routine to NEON.
func writeArm64(file *ir.File) error {
	text := generated + "//go:build !purego\n\n#include \"textflag.h\"\n"
	for _, section := range file.Sections {
		switch section := section.(type) {
		case *ir.Function:
			text += neon.Function(section, narrowBody(section.Nodes))
		case *ir.Global:
			text += neon.Data(section)
		}
	}
	return os.WriteFile("../vector_arm64.s", []byte(text), 0o644)
}

// narrowBody cuts out a routine's AVX-512 body, and the comparison and branch that lead to it.
func narrowBody(nodes []ir.Node) []ir.Node {
	if wide := slices.Index(nodes, ir.Node(ir.Label("avx512"))); wide >= 0 {
		return nodes[2:wide]
	}
	return nodes
}
