package settings

import (
	"reflect"
	"sync"
)

// Field is one setting of a struct.
type Field struct {
	Key   string
	Tag   reflect.StructTag
	Value reflect.Value

	rest reflect.Value // the field that the tag rest names, if any
}

// Fields lists the settings of the struct that target is or points to, those of embedded structs included.
func Fields(target any) []Field {
	value := reflect.Indirect(reflect.ValueOf(target))
	tagged := taggedFields(value.Type())
	fields := make([]Field, len(tagged))
	for i, f := range tagged {
		fields[i] = Field{Key: f.key, Tag: f.tag, Value: value.FieldByIndex(f.index)}
		if f.rest != nil {
			fields[i].rest = value.FieldByIndex(f.rest)
		}
	}
	return fields
}

// taggedField is what a struct's type says of a Field.
type taggedField struct {
	key         string
	tag         reflect.StructTag
	index, rest []int
}

// taggedByType spares each run of a sweep the search for the fields.
var taggedByType sync.Map

func taggedFields(t reflect.Type) (tagged []taggedField) {
	if known, ok := taggedByType.Load(t); ok {
		return known.([]taggedField)
	}
	for _, f := range reflect.VisibleFields(t) {
		if key := f.Tag.Get("toml"); key != "" && key != "-" {
			rest, _ := t.FieldByName(f.Tag.Get("rest"))
			tagged = append(tagged, taggedField{key, f.Tag, f.Index, rest.Index})
		}
	}
	taggedByType.Store(t, tagged)
	return tagged
}

// Table returns the settings of structs in the form that Bind reads. It leaves out those
// that are unset: nil, empty text, or a zero that the field's bounds do not allow.
func Table(targets ...any) map[string]any {
	table := map[string]any{}
	for _, target := range targets {
		for _, f := range Fields(target) {
			if form := f.Form(); form != nil {
				table[f.Key] = form
			}
		}
	}
	return table
}

// Form returns the field's value as a decoded TOML value, or nil when it is unset.
func (f Field) Form() any {
	value := form(f.Value)
	if f.rest.IsValid() && f.rest.Len() > 0 {
		return append([]any{value}, form(f.rest).([]any)...)
	}
	if value == nil || value == "" || f.Value.IsZero() && assign(reflect.New(f.Value.Type()).Elem(), value, f.Tag) != nil {
		return nil
	}
	return value
}

func form(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return nil
		}
		return form(v.Elem())
	default:
	}
	if custom, ok := v.Interface().(interface{ Setting() any }); ok {
		if setting := custom.Setting(); setting != nil {
			return form(reflect.ValueOf(setting))
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		if v.Len() == 0 {
			return nil
		}
		list := make([]any, v.Len())
		for i := range list {
			list[i] = form(v.Index(i))
		}
		return list
	case reflect.Struct:
		if len(Fields(v.Interface())) > 0 {
			return Table(v.Interface())
		}
	case reflect.String:
		return v.String()
	case reflect.Int, reflect.Int64:
		return v.Int()
	default:
	}
	return v.Interface()
}

// set stores a decoded value in the field.
func (f Field) set(raw any) error {
	if !f.rest.IsValid() {
		return assign(f.Value, raw, f.Tag)
	}
	f.rest.SetZero()
	if list, ok := raw.([]any); !ok || len(list) == 0 {
		return assign(f.Value, raw, f.Tag)
	}
	if err := assign(f.rest, raw, f.Tag); err != nil {
		return err
	}
	f.Value.Set(f.rest.Index(0))
	f.rest.Set(f.rest.Slice(1, f.rest.Len()))
	return nil
}

// Only returns the entries of a table that are settings of the targets.
func Only(table map[string]any, targets ...any) map[string]any {
	kept := map[string]any{}
	for _, target := range targets {
		for _, f := range Fields(target) {
			if value, ok := table[f.Key]; ok {
				kept[f.Key] = value
			}
		}
	}
	return kept
}
