package data

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/covlab/covlab/data/table"
	"github.com/covlab/covlab/internal/rng"
)

// Sampler draws subsamples from windows of time. It never changes, so goroutines may share it.
//
// Sizes are cut to what the median window holds, and a window with fewer observations
// than the largest draw needs is never drawn. Plain regression has one window: all the rows.
type Sampler struct {
	asked    Sampling
	timed    bool
	length   int      // of a window, in steps
	from, to int      // the range of starts
	windows  []window // those with observations, fullest first
	capacity int      // observations in the median window
	points   [2]int   // the range of the counts in a split
	usable   int      // windows that can hold any split
}

type window struct{ start, first, count int32 }

// Draw is one subsample, with the memory to make the next. It belongs to one goroutine.
type Draw struct {
	Start  int   // the window's first step
	Index  []int // of the observations
	Inputs int   // Index[:Inputs] are inputs and the rest outputs; after Subset all are inputs

	taken []uint64 // a bit for each observation of the window, clear between draws
}

// NewSampler prepares to draw from observations.
func NewSampler(o *Observations, asked Sampling) (*Sampler, error) {
	if asked.Points[0] < 1 || asked.Points[0] > asked.Points[1] {
		return nil, fmt.Errorf("sampling.points must be [least, most], not %v", asked.Points)
	}
	s := &Sampler{asked: asked, timed: o.Timed, length: max(1, min(asked.Window, o.To-o.From)), from: o.From}
	s.to = o.To - s.length + 1
	if asked.Starts > 0 {
		s.to = min(s.to, s.from+asked.Starts)
	}
	s.windows = make([]window, 0, min(s.to-s.from, o.Len()))
	for start, low, high := s.from, 0, 0; start < s.to; start++ {
		for low < o.Len() && int(o.Step[low]) < start {
			low++
		}
		for high < o.Len() && int(o.Step[high]) < start+s.length {
			high++
		}
		if high-low >= 2 {
			s.windows = append(s.windows, window{int32(start), int32(low), int32(high - low)})
		}
	}
	if len(s.windows) == 0 {
		if !o.Timed || o.Len() < 2 {
			return nil, errors.New("one side of the split has fewer than 2 observations; change data.test_share or data.test_from")
		}
		return nil, fmt.Errorf("no window of %s holds 2 observations; raise sampling.window", table.Counted(s.length, "step"))
	}
	slices.SortFunc(s.windows, func(a, b window) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.start, b.start)) })
	s.capacity = int(s.windows[(len(s.windows)-1)/2].count)
	sides := 2
	if asked.Overlap {
		sides = 1
	}
	most := min(asked.Points[1], s.capacity/sides)
	s.points, s.usable = [2]int{min(asked.Points[0], most), most}, s.holding(sides*most)
	return s, nil
}

// holding counts the windows with at least n observations.
func (s *Sampler) holding(n int) int {
	if n <= int(s.windows[len(s.windows)-1].count) {
		return len(s.windows)
	}
	return sort.Search(len(s.windows), func(i int) bool { return int(s.windows[i].count) < n })
}

// Window returns the number of steps in a window.
func (s *Sampler) Window() int { return s.length }

// Starts returns the range [from, to) in which windows start.
func (s *Sampler) Starts() (from, to int) { return s.from, s.to }

// SubsetSize returns how many observations Subset gives when it is asked for n.
func (s *Sampler) SubsetSize(n int) int { return min(n, s.capacity) }

// SplitNotes says, a sentence each, what was cut to fit for Split.
func (s *Sampler) SplitNotes() []string {
	notes := s.windowNotes()
	if s.points != s.asked.Points {
		notes = append(notes, fmt.Sprintf("sampling.points was cut to [%d, %d], because %s.", s.points[0], s.points[1], s.room()))
	}
	return notes
}

// SubsetNotes says the same for subsets of n observations, where key is the setting that asked for n.
func (s *Sampler) SubsetNotes(key string, n int) []string {
	notes := s.windowNotes()
	if n > s.capacity {
		notes = append(notes, fmt.Sprintf("%s was cut to %d, because %s.", key, s.capacity, s.room()))
	}
	return notes
}

func (s *Sampler) windowNotes() []string {
	if !s.timed || s.length == s.asked.Window {
		return nil
	}
	return []string{fmt.Sprintf("sampling.window was cut to %s, the length of the period.", table.Counted(s.length, "step"))}
}

func (s *Sampler) room() string {
	if s.timed {
		return fmt.Sprintf("a typical window holds %d observations", s.capacity)
	}
	return fmt.Sprintf("there are %d rows to draw from", s.capacity)
}

// Split draws a window, the counts of inputs and of outputs, and then the observations.
func (s *Sampler) Split(d *Draw, random *rng.Stream) {
	w := d.open(s.windows[random.IntN(s.usable)])
	choices := s.points[1] - s.points[0] + 1
	d.Inputs = s.points[0] + random.IntN(choices)
	outputs := s.points[0] + random.IntN(choices)
	d.take(w, d.Inputs, random)
	if s.asked.Overlap {
		d.release(w)
	}
	d.take(w, outputs, random)
	d.release(w)
}

// Subset draws a window and SubsetSize(n) distinct observations of it, in ascending order.
func (s *Sampler) Subset(d *Draw, n int, random *rng.Stream) {
	d.Inputs = s.SubsetSize(n)
	w := d.open(s.windows[random.IntN(s.holding(d.Inputs))])
	d.take(w, d.Inputs, random)
	if len(d.taken) > 16*d.Inputs { // sorting is then quicker than reading the bits in order
		d.release(w)
		slices.Sort(d.Index)
		return
	}
	d.Index = d.Index[:0]
	for k, word := range d.taken {
		for ; word != 0; word &= word - 1 {
			d.Index = append(d.Index, int(w.first)+64*k+bits.TrailingZeros64(word))
		}
	}
	clear(d.taken)
}

func (d *Draw) open(w window) window {
	words := (int(w.count) + 63) / 64
	d.Start, d.Index, d.taken = int(w.start), d.Index[:0], slices.Grow(d.taken[:0], words)[:words]
	return w
}

// take adds n observations that are not yet taken, by rejection. The loop has no branch on the draw.
func (d *Draw) take(w window, n int, random *rng.Stream) {
	have := len(d.Index)
	d.Index = slices.Grow(d.Index, n)[:have+n]
	index, taken := d.Index, d.taken
	for have < len(index) {
		k := uint(random.IntN(int(w.count)))
		index[have] = int(w.first) + int(k)
		have += int(^taken[k/64] >> (k % 64) & 1)
		taken[k/64] |= 1 << (k % 64)
	}
}

func (d *Draw) release(w window) {
	for _, i := range d.Index {
		d.taken[uint(i-int(w.first))/64] = 0
	}
}
