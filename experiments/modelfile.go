package experiments

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/covlab/covlab/data"
	"github.com/covlab/covlab/internal/paths"
	"github.com/covlab/covlab/internal/store"
	"github.com/covlab/covlab/models/gp"
)

const modelFileVersion = 2

// modelFile is a fitted model, with the settings that read and prepare its data again.
type modelFile struct {
	Version    int                `json:"version"`
	Name       string             `json:"name"`
	Seed       *int64             `json:"seed,omitempty"`
	Dir        string             `json:"dir,omitempty"` // what the data's paths are relative to, seen from this file
	Setup      map[string]table   `json:"setup"`
	DataDigest string             `json:"data_digest"`
	Model      table              `json:"model"`
	Parameters map[string]float64 `json:"parameters"` // the named entries of Values, for people
	Values     []float64          `json:"values"`
	Scale      float64            `json:"scale"`
	Notes      []string           `json:"notes,omitempty"` // on the fit, such as that it did not converge
	Checksum   store.Key          `json:"checksum"`        // from version 2
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9._]+`)

// modelFileName returns a name that is safe on every file system, and not among those taken.
func modelFileName(r Run, taken map[string]bool) string {
	const longest = 120
	slug := unsafeInName.ReplaceAllString(strings.ToLower(r.String()), "-")
	if slug = strings.Trim(slug[max(0, len(slug)-longest):], "-."); slug == "" {
		slug = "model"
	}
	slug = paths.Portable(slug)
	name := "models/" + slug + ".json"
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("models/%s~%d.json", slug, n)
	}
	return name
}

func (x *execution) writeModel(batch *store.Batch, name string, i int) error {
	j := x.job(i)
	fit, err := x.storedFit(i)
	if err != nil {
		return err
	}
	file := modelFile{
		Version: modelFileVersion, Name: j.Variant.Name, Seed: j.Seed, Setup: j.Setup.tables(), DataDigest: j.data.digest,
		Model: j.Variant.table(), Parameters: fit.Parameters, Values: fit.Values, Scale: fit.Scale, Notes: fit.Notes,
	}
	if j.Setup.Source.Builtin == "" {
		if file.Dir, err = paths.Rel(filepath.Join(paths.Resolve(x.Out), "models"), x.Experiment.Dir); err != nil {
			return err
		}
	}
	text, err := file.encode()
	if err != nil {
		return err
	}
	return batch.Write(name, text)
}

// Saved is a model read back from a results folder, with the data that it was fitted on.
type Saved struct {
	Version int // of the file's format
	Run     Run
	Data    *data.Set
	Fitted  *gp.Fitted
	Inputs  []string // the model file and the files of its data
}

// LoadModel reads a file from the models folder of results, and reads its data again.
// dataDir says where the data are now; if it is empty they are sought where they were.
func LoadModel(path, dataDir string) (*Saved, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file modelFile
	if err := json.Unmarshal(text, &file); err != nil || file.Version < 1 || file.Model == nil {
		return nil, fmt.Errorf("%s is not a covlab model file, or is damaged", path)
	}
	if file.Version > modelFileVersion {
		return nil, fmt.Errorf("%s has format version %d; it needs a newer covlab", path, file.Version)
	}
	if err := file.verify(text); err != nil {
		return nil, fmt.Errorf("%s was edited or is damaged (%w); delete it and run the experiment again, which rewrites it from the stored fit", path, err)
	}
	if dataDir == "" {
		dataDir = file.dataDir(path)
	}
	dataDir = paths.Resolve(dataDir)
	saved, err := file.restore(dataDir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	saved.Inputs = append(sourceFiles(saved.Run.Setup.Source, dataDir), path)
	return saved, nil
}

// dataDir returns the folder of the data, for a model file at path.
func (f modelFile) dataDir(path string) string {
	if f.Version == 1 {
		return paths.Join(filepath.Dir(path), f.Dir) // its way to the data was worked out without following links
	}
	return paths.Join(paths.Dir(paths.Resolve(path)), f.Dir)
}

func (f modelFile) restore(dataDir string) (saved *Saved, err error) {
	saved = &Saved{Version: f.Version, Run: Run{Seed: f.Seed}}
	if saved.Run.Setup, err = newSetup(f.Setup); err != nil {
		return nil, err
	}
	if saved.Run.Variant, err = newVariant(f.Name, f.Model); err != nil {
		return nil, err
	}
	if f.Version == 1 {
		saved.Run.Setup.Source.AsVersion1, saved.Run.Variant.Mean = true, "zero"
	}
	read, err := data.Read(saved.Run.Setup.Source, dataDir)
	if err != nil {
		return nil, fmt.Errorf("reading the data that it was fitted on: %w", err)
	}
	if saved.Data, err = data.Prepare(read, saved.Run.Setup.Preparation); err != nil {
		return nil, err
	}
	if saved.Data.Digest != f.DataDigest {
		return nil, fmt.Errorf("the data in %s have changed since the model was fitted; run the experiment again", dataDir)
	}
	saved.Fitted, err = gp.Restore(saved.Data.Train, saved.Run.Settings(), f.Values, f.Scale)
	if err != nil {
		return nil, err
	}
	saved.Fitted.Notes = f.Notes
	if f.Version == 1 {
		saved.Fitted.Solver = saved.Fitted.Solver.AsVersion1()
	}
	return saved, nil
}
