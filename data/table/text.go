package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how much of a file is looked at to tell its format.
const headBytes = 512

// textReader turns files into UTF-8 text. Together, and after decompression, they may hold maxBytes.
type textReader struct {
	open   opener
	source Source
	used   int64

	workbook bool // some file was a workbook
}

func (r *textReader) read(path string) (string, error) {
	file, err := r.open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	name, size, content := filepath.Base(path), info.Size(), bufio.NewReader(file)
	if size > r.room() {
		return "", tooLarge(name)
	}
	if bytes.HasPrefix(head(content), []byte("\x1f\x8b")) {
		if content, size, err = r.gunzip(content, name); err != nil {
			return "", err
		}
	}
	var text string
	switch format := binaryFormat(head(content)); {
	case bytes.HasPrefix(head(content), []byte("PK\x03\x04")):
		r.workbook = true
		text, err = r.readWorkbook(io.LimitReader(content, r.room()), name)
	case format != "":
		err = fmt.Errorf("%s is %s", name, format)
	default:
		text, err = r.decode(content, size, name)
	}
	if err != nil {
		return "", err
	}
	r.used += int64(len(text))
	if r.room() < 0 {
		return "", tooLarge(name)
	}
	return inLines(text, name)
}

func (r *textReader) room() int64 { return maxBytes - r.used }

func tooLarge(name string) error {
	return fmt.Errorf("%s takes the data past the limit of %d GB, after any decompression", name, maxBytes/1_000_000_000)
}

// head returns the first bytes of a file without consuming them. The reading that follows reports any error.
func head(content *bufio.Reader) []byte {
	first, _ := content.Peek(headBytes)
	return first
}

// gunzip returns a file's content and its size. It measures before it keeps anything, so that an
// oversized file is refused without filling the memory.
func (r *textReader) gunzip(file io.Reader, name string) (*bufio.Reader, int64, error) {
	var packed bytes.Buffer
	var size int64
	unpacked, err := gzip.NewReader(io.TeeReader(io.LimitReader(file, r.room()), &packed))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(unpacked, r.room()+1))
	}
	if err == nil {
		err = unpacked.Reset(&packed)
	}
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("%s is a damaged or incomplete gzip file: %w", name, err)
	case size > r.room():
		return nil, 0, tooLarge(name)
	}
	return bufio.NewReader(unpacked), size, nil
}

// decode converts text from its encoding, and refuses bytes that the encoding does not have.
func (r *textReader) decode(content io.Reader, size int64, name string) (string, error) {
	charset, strict := encoding.Nop, !r.source.AsVersion1
	if r.source.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(r.source.Encoding); err != nil {
			return "", fmt.Errorf("data.encoding: %q is not a known encoding, such as utf-8, windows-1252 or utf-16le", r.source.Encoding)
		}
	}
	if charset == unicode.UTF8 && strict {
		charset = encoding.Nop // the UTF-8 decoder would replace bad bytes before the validator saw them
	}
	var buffer strings.Builder
	buffer.Grow(int(size))
	decoder := transform.Chain(unicode.BOMOverride(charset.NewDecoder()), encoding.UTF8Validator)
	_, err := io.Copy(&buffer, io.LimitReader(transform.NewReader(content, decoder), r.room()+1))
	text := buffer.String()
	notIn := func(charset string, at int) error {
		return ask("encoding", `"windows-1252" or whichever it has`, "%s line %d is not %s text", name, 1+strings.Count(text[:at], "\n"), charset)
	}
	switch {
	case strict && strings.Contains(text[:min(len(text), headBytes)], "\x00"):
		return "", fmt.Errorf(`%s line %d has a zero byte, so it is a binary file or a damaged one; save it as CSV, or if it is UTF-16 text set data.encoding = "utf-16le"`,
			name, 1+strings.Count(text[:strings.IndexByte(text, 0)], "\n"))
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", notIn("UTF-8", len(text))
	case strict && charset != encoding.Nop && strings.Contains(text, string(utf8.RuneError)):
		return "", notIn(r.source.Encoding, strings.Index(text, string(utf8.RuneError)))
	}
	return text, err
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
