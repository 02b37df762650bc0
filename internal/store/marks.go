package store

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// The first release kept no digests, only an empty mark for each file that it wrote. Nothing tells whether
// such a file was edited, so it is moved to earlierDir where any other would be replaced or removed.
const (
	earlierDir = "earlier"
	marksDir   = "store/written"
	markSuffix = ".mark"
)

func (f *Folder) markPath(name string) string { return f.Path(marksDir + "/" + name + markSuffix) }

// isMarked reports whether a file is known only by its mark.
func (f *Folder) isMarked(name string, m manifest) bool {
	return m.Digests[name] == digest{} && exists(f.markPath(name))
}

// marked lists the files that have marks.
func (f *Folder) marked() (names []string) {
	// A mark that cannot be read leaves its file foreign, which is safe.
	_ = fs.WalkDir(os.DirFS(f.Path(marksDir)), ".", func(mark string, _ fs.DirEntry, err error) error {
		if name, found := strings.CutSuffix(mark, markSuffix); found {
			names = append(names, name)
		}
		return err
	})
	return names
}

// setAside moves a file to a free name under earlierDir, and returns its new path.
func (f *Folder) setAside(name string) (string, error) {
	to, ending := f.Path(earlierDir+"/"+name), path.Ext(name)
	for n := 2; exists(to); n++ {
		to = f.Path(fmt.Sprintf("%s/%s~%d%s", earlierDir, strings.TrimSuffix(name, ending), n, ending))
	}
	return to, rename(f.Path(name), to)
}
