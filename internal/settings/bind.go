// Package settings moves decoded TOML tables into tagged structs, strictly, and back.
//
// A field takes part when it has a toml tag. The tags min, above, max and oneof
// (words separated by spaces) bound a value, or each entry of a list; help describes it.
// A field with the tag rest also takes a list: it holds the first entry, and the slice that the tag names holds the others.
// A type with an UnmarshalTOML(any) error method reads itself, and gives its
// form back through Setting() any.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"
)

// Bind stores each entry of the table in the target struct that has its key.
// Fields that the table does not mention keep their values.
func Bind(table map[string]any, targets ...any) error {
	fields := map[string]Field{}
	for _, target := range targets {
		for _, f := range Fields(target) {
			fields[f.Key] = f
		}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		f, ok := fields[key]
		if !ok {
			return fmt.Errorf("unknown key %q%s", key, Suggest(key, slices.Sorted(maps.Keys(fields))))
		}
		if err := f.set(table[key]); err != nil {
			return fmt.Errorf("%s %w", key, err)
		}
	}
	return nil
}

// Assign stores one decoded value in the variable that target points to.
// Its errors read as the rest of a sentence that starts with the key.
func Assign(target, raw any) error { return assign(reflect.ValueOf(target).Elem(), raw, "") }

// Suggest returns the end of a message about a name that is not among the valid ones.
func Suggest(name string, valid []string) string {
	const longest = 64
	name = strings.ToLower(name[:min(len(name), longest)])
	best, least := "", math.MaxInt
	for _, candidate := range valid {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	switch {
	case len(valid) == 0:
		return ""
	case least <= max(2, len(name)/3):
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return fmt.Sprintf("; the nearest is %q, of: %s", best, strings.Join(valid, ", "))
}

func assign(dst reflect.Value, raw any, tag reflect.StructTag) error {
	if custom, ok := dst.Addr().Interface().(toml.Unmarshaler); ok {
		return custom.UnmarshalTOML(raw)
	}
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return assign(dst.Elem(), raw, tag)
	case reflect.Interface:
		dst.Set(reflect.ValueOf(raw))
		return nil
	case reflect.Bool:
		truth, ok := raw.(bool)
		if !ok {
			return mismatch("true or false", raw)
		}
		dst.SetBool(truth)
		return nil
	case reflect.String:
		return assignText(dst, raw, tag)
	case reflect.Int, reflect.Int64, reflect.Float64:
		return assignNumber(dst, raw, tag)
	case reflect.Slice, reflect.Array:
		return assignList(dst, raw, tag)
	default:
		return assignTable(dst, raw, tag)
	}
}

func assignText(dst reflect.Value, raw any, tag reflect.StructTag) error {
	text, ok := raw.(string)
	if !ok {
		return mismatch("text in quotes", raw)
	}
	if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 && !slices.Contains(choices, text) {
		return mismatch("one of "+strings.Join(choices, ", "), raw)
	}
	dst.SetString(text)
	return nil
}

func assignNumber(dst reflect.Value, raw any, tag reflect.StructTag) error {
	const largestWhole = 1<<53 - 1
	var x float64
	switch number := raw.(type) {
	case int:
		x = float64(number)
	case int64:
		x = float64(number)
	case float64:
		x = number
	default:
		return mismatch("a number", raw)
	}
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return mismatch("a finite number", raw)
	}
	if low, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && x < low {
		return mismatch("at least "+tag.Get("min"), raw)
	}
	if low, err := strconv.ParseFloat(tag.Get("above"), 64); err == nil && x <= low {
		return mismatch("above "+tag.Get("above"), raw)
	}
	if high, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && x > high {
		return mismatch("at most "+tag.Get("max"), raw)
	}
	switch {
	case dst.Kind() == reflect.Float64:
		dst.SetFloat(x)
	case x != math.Trunc(x) || math.Abs(x) > largestWhole:
		return mismatch("a whole number below 2^53", raw)
	default:
		dst.SetInt(int64(x))
	}
	return nil
}

func assignList(dst reflect.Value, raw any, tag reflect.StructTag) error {
	list := reflect.ValueOf(raw)
	if list.Kind() != reflect.Slice {
		if dst.Type().Elem().Kind() == reflect.Map || dst.Type().Elem().Kind() == reflect.Struct {
			return mismatch("a list of tables, each headed with [[double brackets]]", raw)
		}
		return mismatch("a list in [brackets]", raw)
	}
	if dst.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(dst.Type(), list.Len(), list.Len()))
	} else if list.Len() != dst.Len() {
		return fmt.Errorf("must be a list of %d, not of %d", dst.Len(), list.Len())
	}
	for i := range list.Len() {
		if err := assign(dst.Index(i), list.Index(i).Interface(), tag); err != nil {
			return fmt.Errorf("entry %d %w", i+1, err)
		}
	}
	return nil
}

func assignTable(dst reflect.Value, raw any, tag reflect.StructTag) error {
	table, ok := raw.(map[string]any)
	if !ok {
		return mismatch("a table", raw)
	}
	if dst.Kind() == reflect.Struct {
		if err := Bind(table, dst.Addr().Interface()); err != nil {
			return fmt.Errorf("has a fault: %w", err)
		}
		return nil
	}
	dst.Set(reflect.MakeMap(dst.Type()))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entry := reflect.New(dst.Type().Elem()).Elem()
		if err := assign(entry, table[key], tag); err != nil {
			return fmt.Errorf("key %q %w", key, err)
		}
		dst.SetMapIndex(reflect.ValueOf(key), entry)
	}
	return nil
}

func mismatch(want string, raw any) error {
	got := fmt.Sprint(raw)
	switch value := raw.(type) {
	case string:
		got = strconv.Quote(value)
	case map[string]any:
		got = "a table"
	case []map[string]any:
		got = "a list of tables"
	case []any:
		got = "a list (a list is a sweep only inside a sweep table)"
	}
	return errors.New("must be " + want + ", not " + got)
}
