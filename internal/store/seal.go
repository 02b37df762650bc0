package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
)

// Seal puts a picture's own checksum in it as a comment, so that IsSealed can recognise it with no manifest.
// The picture is an SVG, PNG or PDF file.
func Seal(picture []byte) []byte {
	comment, tail := seal(picture)
	at := len(picture) - tail
	return slices.Concat(picture[:at], comment, picture[at:])
}

// IsSealed reports whether a file is a picture just as Seal returned it.
func IsSealed(content []byte) bool {
	comment, tail := seal(content) // sealing changes neither the length of the comment nor the tail
	end := len(content) - tail
	start := end - len(comment)
	return start >= 0 && bytes.Equal(content, Seal(slices.Concat(content[:start], content[end:])))
}

// seal returns the comment for a picture, and the number of the picture's bytes that must follow it.
func seal(picture []byte) (comment []byte, tail int) {
	text := fmt.Sprintf("covlab sha256 %x", sha256.Sum256(picture))
	const pngEnd = "\x00\x00\x00\x00IEND\xae\x42\x60\x82"
	if bytes.HasSuffix(picture, []byte(pngEnd)) {
		// A chunk is the length of its data, its type, its data, and the CRC of the last two.
		chunk := []byte("tEXtComment\x00" + text)
		comment = append(binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-len("tEXt"))), chunk...)
		return binary.BigEndian.AppendUint32(comment, crc32.ChecksumIEEE(chunk)), len(pngEnd)
	}
	// No offset in a PDF file points past the start of its last lines.
	if at := bytes.LastIndex(picture, []byte("startxref")); at >= 0 && bytes.HasPrefix(picture, []byte("%PDF")) {
		return []byte("% " + text + "\n"), len(picture) - at
	}
	return []byte("<!-- " + text + " -->\n"), 0
}
