package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
)

// LongJSON is the Content of an indented JSON object whose last field is too long to hold as text. That field is
// an empty list or map in head, and has the entries in the file. The keys of a list's entries are not used.
func LongJSON(head any, entries iter.Seq2[string, any]) Content {
	return func(w io.Writer) error {
		text, err := json.MarshalIndent(head, "", " ")
		if err != nil {
			return err
		}
		cut := len(text) - len("]\n}")
		pending, closing, separator, indent := bytes.NewBuffer(text[:cut:cut]), text[cut:], "", ""
		for key, entry := range entries {
			fmt.Fprint(pending, separator, "\n  ")
			if closing[0] == '}' {
				quoted, _ := json.Marshal(key) // any text can be written
				fmt.Fprintf(pending, "%s: ", quoted)
			}
			if text, err = json.MarshalIndent(entry, "  ", " "); err != nil {
				return err
			}
			pending.Write(text)
			if _, err := pending.WriteTo(w); err != nil {
				return err
			}
			separator, indent = ",", "\n "
		}
		_, err = fmt.Fprintf(w, "%s%s%s\n", pending, indent, closing)
		return err
	}
}
