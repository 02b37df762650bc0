package experiments

import (
	"encoding/json"
	"errors"

	"github.com/covlab/covlab/internal/store"
)

// encode returns the text of a model file, with its checksum.
func (f modelFile) encode() ([]byte, error) {
	text, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	if f.Checksum, err = modelChecksum(text); err != nil {
		return nil, err
	}
	text, err = json.MarshalIndent(f, "", " ")
	return append(text, '\n'), err
}

// verify compares a model file with its checksum. Version 1 has none.
func (f modelFile) verify(text []byte) error {
	if f.Version == 1 && f.Checksum == "" {
		return nil
	}
	if sum, err := modelChecksum(text); err != nil || sum != f.Checksum {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// modelChecksum digests every value in a model file but the checksum. Layout and the order of keys do not count.
func modelChecksum(text []byte) (store.Key, error) {
	var values map[string]any
	if err := json.Unmarshal(text, &values); err != nil {
		return "", err
	}
	delete(values, "checksum")
	return store.KeyOf(values), nil
}
