package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// opener opens a file by the path that the settings give.
type opener func(path string) (fs.File, error)

func under(dir string) opener {
	return func(path string) (fs.File, error) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return os.Open(path)
	}
}

// readText returns a file as UTF-8.
func readText(open opener, path, charset string) (string, error) {
	decoding := encoding.Nop
	if charset != "" {
		var err error
		if decoding, err = htmlindex.Get(charset); err != nil {
			return "", fmt.Errorf("data.encoding: %q is not a known encoding, such as utf-8, windows-1252 or utf-16le", charset)
		}
	}
	file, err := open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	tooLarge := fmt.Errorf("%s is past the limit of %d GB for a file", path, maxBytes/1_000_000_000)
	if info.Size() > maxBytes {
		return "", tooLarge
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	decoder := transform.Chain(unicode.BOMOverride(decoding.NewDecoder()), encoding.UTF8Validator)
	_, err = io.Copy(&text, io.LimitReader(transform.NewReader(file, decoder), maxBytes+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", ask("encoding", `"windows-1252" or whichever it has`, "%s line %d is not UTF-8 text (save a workbook as CSV first)",
			filepath.Base(path), 1+strings.Count(text.String(), "\n"))
	case text.Len() > maxBytes:
		return "", tooLarge
	}
	if err != nil {
		return "", err
	}
	return inLines(text.String(), path)
}

// inLines turns the lone CR of old Macs into a line end. It refuses a line so long that its cells would exhaust memory.
func inLines(text, path string) (string, error) {
	if strings.Count(text, "\r") > strings.Count(text, "\r\n") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	for rest := text; len(rest) > maxLineBytes; {
		end := strings.LastIndexByte(rest[:maxLineBytes], '\n')
		if end < 0 {
			return "", fmt.Errorf("%s is past the limit of %d MB for a line", path, maxLineBytes/1_000_000)
		}
		rest = rest[end+1:]
	}
	return text, nil
}
