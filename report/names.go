package report

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// partNames holds the names that the files of each folder start with.
var partNames = map[string][]string{
	"figures/": strings.Fields(`calibration correlations coverage differences drift effect field fit learning maps observed pairs profiles stations variogram`),
	"tables/": strings.Fields(`assumptions basins claim claims data drift effects metric models parameters published ranks
		references runs shifted stations suite summary time trend unfinished validity whole`),
}

// partWords are covlab's own words in the rest of those names.
var partWords = strings.Fields(`data definitions directions swept forecast cv mse loglik wls peaked inverted`)

// CouldWrite reports whether a figure or a table can have a path, if its name is made of covlab's words, of numbers,
// and of the subjects: the names of the models, metrics, data sets, claims and swept keys.
func CouldWrite(file string, subjects []string) bool {
	folder, name := path.Split(file)
	words, known := strings.Split(strings.TrimSuffix(name, path.Ext(name)), "-"), slices.Clone(partWords)
	for _, subject := range subjects {
		known = append(known, strings.Split(fileName(subject), "-")...)
	}
	return slices.Contains(partNames[folder], words[0]) && !slices.ContainsFunc(words[1:], func(word string) bool {
		_, err := strconv.Atoi(word)
		return err != nil && !slices.Contains(known, word)
	})
}
