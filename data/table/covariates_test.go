package table_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/covlab/covlab/data/table"
)

var covariateFiles = files{
	"long.csv":  "station;t;v;rain\nB;2;1;0,5\nA;2;NA;9\nB;1;2;\nA;1;3;1,5\nA;1;3;2,5\n",
	"wide.csv":  "t,A,B,rain\n1,1,2,7\n2,3,4,8\n",
	"sites.csv": "station,x,y,elev,soil\nC,0,1,30,sand\nB,0,0,20,none\nA,1,1,10,clay\n",
	"plain.csv": "x,y,dose,kind\n3,1,5,b\n1,2,NA,a\n2,3,6,a\n",
	"slip.csv":  "x,y,dose\n3,1,5\n1,2,6m\n2,3,7\n",
	"at.csv":    "station,t,soil\nA,3,Sand\nB,3,\n",
	"peat.csv":  "station,t,soil\nA,3,peat\n",
}

func TestCovariatesFollowTheRecords(t *testing.T) {
	dir := folder(t, covariateFiles)
	for settings, want := range map[string]string{
		"file = 'long.csv'\nstations = 'sites.csv'\ncovariates = ['Rain', 'elev']": "[3 1] [{rain [] [2 0.5] map[]} {elev [] [10 20] map[A:10 B:20 C:30]}] [rain elev]",
		"file = 'wide.csv'\nstations = 'sites.csv'\ncovariates = ['rain', 'soil']": "[1 2 3 4] [{rain [] [7 7 8 8] map[]} {soil [clay none sand] [0 1 0 1] map[A:0 B:1 C:2]}] [rain elev]",
		"file = 'plain.csv'\ninputs = 'x'\ncovariates = ['kind', 'dose']":          "[3 1] [{kind [a b] [0 1] map[]} {dose [] [6 5] map[]}] [dose]",
	} {
		read := must(table.Read(sourceOf(settings), dir))
		if got := fmt.Sprint(read.Values, read.Covariates, read.Candidates); got != want {
			t.Errorf("%s:\n got %s\nwant %s", settings, got, want)
		}
	}
}

func TestFaultyCovariatesAreNamed(t *testing.T) {
	dir := folder(t, covariateFiles)
	for settings, want := range map[string]string{
		"file = 'slip.csv'\ninputs = 'x'\ncovariates = 'dose'":               `slip.csv line 3: "6m" in column "dose" is not a finite number`,
		"file = 'plain.csv'\ninputs = 'x'\nvalue = 'y'\ncovariates = 'y'":    `column "y" holds the values`,
		"file = 'wide.csv'\nstations = 'sites.csv'\ncovariates = 'altitude'": `sites.csv has no column "altitude"`,
	} {
		if _, err := table.Read(sourceOf(settings), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestPointsHaveTheTablesCategories(t *testing.T) {
	dir := folder(t, covariateFiles)
	read := must(table.Read(sourceOf("file = 'wide.csv'\nstations = 'sites.csv'\ncovariates = ['elev', 'soil']"), dir))
	if got := fmt.Sprint(must(read.ReadPoints(filepath.Join(dir, "at.csv"), read.Clock, false)).Covariates); got != "[[NaN NaN] [2 NaN]]" {
		t.Errorf("the points have %s", got)
	}
	if _, err := read.ReadPoints(filepath.Join(dir, "peat.csv"), read.Clock, false); err == nil || !strings.Contains(err.Error(), `no category "peat"`) {
		t.Errorf("an unknown category gives %v", err)
	}
}

func TestBuiltInData(t *testing.T) {
	for settings, want := range map[string]string{
		"builtin = 'german-pm10'\ncovariates = 'altitude'": "69 23230 [altitude]",
		"builtin = 'colorado-tmax'\ncovariates = 'elev'":   "299 30787 [elev]",
		"builtin = 'mauna-loa'":                            "1 521 [decimal_year]",
		"builtin = 'mauna-loa'\ninputs = 'decimal_year'":   "0 521 []",
	} {
		read := must(table.Read(sourceOf(settings), ""))
		if got := fmt.Sprint(len(read.Stations), len(read.Values), read.Candidates); got != want || read.Credit == "" {
			t.Errorf("%s: got %s with credit %q, want %s", settings, got, read.Credit, want)
		}
	}
}
