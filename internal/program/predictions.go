package program

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/covlab/covlab/internal/vec"
)

// readPredictions reads a file that must predict each of so many targets once.
func readPredictions(path string, targets int) (mean, sd []float64, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("the program wrote no %s in the folder that is its last argument", predictionsFile)
	} else if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if mean, sd, err = parsePredictions(file, targets); err != nil {
		return nil, nil, fmt.Errorf("the program's %s %w", predictionsFile, err)
	}
	return mean, sd, nil
}

// parsePredictions gives errors that read as the rest of a sentence which starts with the file's name.
func parsePredictions(source io.Reader, targets int) (mean, sd []float64, err error) {
	in := csv.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	in.TrimLeadingSpace = true
	header, err := in.Read()
	if err != nil {
		return nil, nil, fmt.Errorf("has no header: %w", err)
	}
	places, err := findColumns(header)
	if err != nil {
		return nil, nil, err
	}
	mean, sd = make([]float64, targets), make([]float64, targets)
	lines := make([]int, targets) // of each target's row
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, fmt.Errorf("is not a table: %w", err)
		}
		line, _ := in.FieldPos(0)
		var row [len(predictionColumns)]float64
		for k, place := range places {
			if row[k], err = strconv.ParseFloat(strings.TrimSpace(cells[place]), 64); err != nil || !vec.Finite(row[k]) {
				return nil, nil, fmt.Errorf("has %.40q for %s on line %d, which is not a finite number", cells[place], predictionColumns[k], line)
			}
		}
		id, i := row[0], int(row[0])-1
		switch {
		case id != math.Trunc(id) || id < 1 || id > float64(targets):
			return nil, nil, fmt.Errorf("has the id %v on line %d, and those of targets.csv run from 1 to %d", id, line, targets)
		case lines[i] != 0:
			return nil, nil, fmt.Errorf("has the id %d twice, on lines %d and %d", i+1, lines[i], line)
		case row[2] < 0:
			return nil, nil, fmt.Errorf("has a negative sd on line %d", line)
		}
		mean[i], sd[i], lines[i] = row[1], row[2], line
	}
	if first := slices.Index(lines, 0); first >= 0 {
		missing := len(slices.DeleteFunc(lines, func(line int) bool { return line != 0 }))
		return nil, nil, fmt.Errorf("lacks %d of the %d targets, the first being id %d", missing, targets, first+1)
	}
	if len(places) < len(predictionColumns) {
		sd = nil
	}
	return mean, sd, nil
}

var predictionColumns = [...]string{"id", "mean", "sd"}

// findColumns returns the places of predictionColumns in a header. The last may be absent.
func findColumns(header []string) (places []int, err error) {
	for _, column := range predictionColumns {
		is := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) }
		switch place := slices.IndexFunc(header, is); {
		case place < 0 && column == "sd":
		case place < 0:
			return nil, fmt.Errorf("has no column %s; it must be separated by commas, and its header is %.40q", column, header[:min(len(header), 10)])
		case slices.ContainsFunc(header[place+1:], is):
			return nil, fmt.Errorf("has two columns named %s", column)
		default:
			places = append(places, place)
		}
	}
	return places, nil
}
