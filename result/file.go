package result

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// FileName is the name of the stored Results in a folder of results.
const FileName = "results.json"

const fileVersion = 2

// Write stores the results as JSON, one run a line and one run in memory at a time:
//
//	{"version":2,"experiment":{...},"runs":[...],"sha256":"..."}
func (r *Results) Write(w io.Writer) (err error) {
	defer CatchShelfError(&err)
	out, digest := bufio.NewWriter(w), sha256.New()
	encode := func(before string, record any) error {
		text, err := json.Marshal(record)
		digest.Write(text)
		fmt.Fprintf(out, "%s%s", before, text) // Flush reports a failure to write
		return err
	}
	head := *r
	head.Runs = nil
	if err := encode(fmt.Sprintf(`{"version":%d,"experiment":`, fileVersion), head); err != nil {
		return err
	}
	fmt.Fprint(out, `,"runs":[`)
	separator := "\n"
	for i := range r.Runs {
		if err := encode(separator, r.Runs[i].Whole()); err != nil {
			return fmt.Errorf("run %d (%s): %w", i+1, r.Runs[i].Model, err)
		}
		separator = ",\n"
	}
	fmt.Fprintf(out, "\n],\"sha256\":\"%x\"}\n", digest.Sum(nil))
	return out.Flush()
}

// Read reads what Write wrote, in this or an earlier version. Its errors read as the rest of a sentence that starts with the file's name.
func Read(source io.Reader) (*Results, error) { return read(source, nil, 0) }

// Read is the function Read, and puts the runs on the shelf as they come.
func (s *Shelf) Read(source io.ReadSeeker) (*Results, error) {
	var lines lineCounter // Write gives each run one
	_, err := io.Copy(&lines, source)
	if err == nil {
		_, err = source.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return read(source, s, int(lines))
}

type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// read expects about so many runs.
func read(source io.Reader, shelf *Shelf, runs int) (*Results, error) {
	const mostReserved = 1 << 17 // a damaged file may have any number of lines
	in, digest := json.NewDecoder(source), sha256.New()
	var err error
	expect := func(tokens ...json.Token) {
		for _, want := range tokens {
			if err != nil {
				return
			}
			var got json.Token
			if got, err = in.Token(); err == nil && got != want {
				err = fmt.Errorf("found %v in place of %v", got, want)
			}
		}
	}
	decode := func(record any) (text json.RawMessage) {
		if err == nil {
			err = in.Decode(&text)
		}
		if err == nil {
			err = json.Unmarshal(text, record)
		}
		return text
	}
	var version int
	expect(json.Delim('{'), "version")
	decode(&version)
	if err == nil && (version < 1 || version > fileVersion) {
		return nil, fmt.Errorf("has format version %d, and this covlab reads versions 1 to %d: use the covlab that wrote it, or run the experiment again", version, fileVersion)
	}
	r := new(Results)
	expect("experiment")
	digest.Write(decode(r))
	if version == 1 {
		r.upgradeVersion1()
	}
	r.Runs = slices.Grow(r.Runs, min(runs, mostReserved))
	expect("runs", json.Delim('['))
	for err == nil && in.More() {
		var run Run
		text := decode(&run)
		digest.Write(text)
		if version == 1 && err == nil {
			run, err = decodeVersion1Run(text)
		}
		if err := shelf.Put(&run, runs); err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		r.Runs = append(r.Runs, run)
	}
	var sum string
	expect(json.Delim(']'), "sha256")
	decode(&sum)
	expect(json.Delim('}'))
	if err == nil && sum != hex.EncodeToString(digest.Sum(nil)) {
		err = errors.New("its checksum is wrong")
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged (%w): delete it, and run the experiment again to rewrite it from the stored runs", err)
	}
	return r, nil
}
