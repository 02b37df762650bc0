package store

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"io"
	"iter"
)

// JSON is the Content of an indented JSON file. The text is written as it is made, and never held whole.
func JSON(value any) Content {
	return func(w io.Writer) error {
		return jsonv2.MarshalEncode(jsontext.NewEncoder(w, json.DefaultOptionsV1(), jsontext.WithIndent(" ")), value)
	}
}

// Stream is a JSON list whose entries are made as they are written.
type Stream[T any] iter.Seq[T]

func (s Stream[T]) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for entry := range s {
		if err := jsonv2.MarshalEncode(out, entry); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}
