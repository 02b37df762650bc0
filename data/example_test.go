package data_test

import (
	"fmt"
	"log"

	"github.com/covlab/covlab/data"
)

// The Irish wind data, as square roots less a season, with the 1970s held out.
func ExampleLoad() {
	source, p := data.DefaultSource(), data.DefaultPreparation()
	source.Builtin = "irish-wind"
	p.Exclude, p.Transform, p.Season, p.TestFrom = data.Words{"ROS"}, "sqrt", "harmonic", "1971-01-01"
	set, err := data.Load(source, "", p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(set.Names), "stations, in steps of", set.StepLength())
	fmt.Println(set.Train.Len(), "values to train on, to", set.Time(set.Train.To-1))
	fmt.Println(set.Test.Len(), "to test on, to", set.Time(set.Test.To-1))
	// Output:
	// 11 stations, in steps of 1 day
	// 40172 values to train on, to 1970-12-31
	// 32142 to test on, to 1978-12-31
}
