package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// recordVersion is the format of the envelope and of the records inside it.
const recordVersion = 1

// What Get can find in place of a record.
var (
	ErrMissing = errors.New("not stored")
	ErrDamaged = errors.New("its stored record is damaged")
)

// Key addresses a record by everything that decides its content.
type Key string

// KeyOf digests values that encoding/json accepts.
func KeyOf(parts ...any) Key {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err) // settings are finite numbers, text and tables
	}
	sum := sha256.Sum256(text)
	return Key(hex.EncodeToString(sum[:16]))
}

// A record's file is {"version":1,"checksum":"...","record":RECORD} and a new line.
const envelopeEnd = "}\n"

// envelopeStart holds the checksum, which covers the key too, so a misplaced record counts as damaged.
func envelopeStart(key Key, record []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(key))
	sum.Write(record)
	return fmt.Appendf(nil, `{"version":%d,"checksum":"%x","record":`, recordVersion, sum.Sum(nil))
}

func (f *Folder) recordPath(key Key) string {
	return f.Path(fmt.Sprintf("store/records/%s/%s.json", key[:2], key))
}

// Put stores a record. It reaches the disk by the next Sync; if the power fails first, its checksum tells.
func (f *Folder) Put(key Key, record any) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	text = slices.Concat(envelopeStart(key, text), text, []byte(envelopeEnd))
	path := f.recordPath(key)
	// Another process that publishes in this folder clears the partial files, so this one may vanish.
	for range 5 {
		if err = f.putOnce(path, text); err == nil {
			return f.syncLater(path)
		}
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

// syncLater leaves a record to the next Sync, which it calls itself when many are waiting.
func (f *Folder) syncLater(path string) error {
	const mostWaiting = 4096
	f.mutex.Lock()
	f.unsynced = append(f.unsynced, path)
	full := len(f.unsynced) >= mostWaiting
	f.mutex.Unlock()
	if full {
		return f.Sync()
	}
	return nil
}

func (f *Folder) putOnce(path string, text []byte) error {
	if err := f.Open(); err != nil {
		return err
	}
	partial := newPartialID().in(f.Path(partialDir))
	if err := writePartial(partial, 0o666, Bytes(text)); err != nil {
		return err
	}
	return rename(partial, path)
}

// Sync waits until the records that Put has stored are on the disk.
func (f *Folder) Sync() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	records := f.unsynced
	f.unsynced = nil
	return syncAll(slices.Values(slices.AppendSeq(records, maps.Keys(foldersFrom(f.Dir).add(records...)))))
}

// Has reports whether there is a record under a key, whole or damaged.
func (f *Folder) Has(key Key) bool { return exists(f.recordPath(key)) }

// Get reads a record, or returns ErrMissing or ErrDamaged.
func (f *Folder) Get(key Key, record any) error {
	text, err := os.ReadFile(f.recordPath(key))
	if errors.Is(err, fs.ErrNotExist) {
		return ErrMissing
	}
	_, inner, _ := bytes.Cut(text, []byte(`"record":`))
	inner, ended := bytes.CutSuffix(inner, []byte(envelopeEnd))
	if err != nil || !ended || !bytes.HasPrefix(text, envelopeStart(key, inner)) || json.Unmarshal(inner, record) != nil {
		return ErrDamaged
	}
	return nil
}

func (f *Folder) begunPath(key Key) string { return f.Path("store/begun/" + string(key)) }

// Begin notes that work on a key has started, and reports whether earlier work on it never reached End.
func (f *Folder) Begin(key Key) (cutShort bool, err error) {
	path := f.begunPath(key)
	if exists(path) {
		return true, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	return false, os.WriteFile(path, nil, 0o666)
}

// End notes that work on a key is over.
func (f *Folder) End(key Key) error { return ignoreMissing(os.Remove(f.begunPath(key))) }
