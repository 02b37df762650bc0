package shelf

import (
	"encoding/binary"
	"math"
	"reflect"
)

// The encoding is read only by the process that wrote it, so it names no types or fields. Unlike JSON and gob
// it keeps every bit, tells nil from empty, and decodes a list of numbers about as fast as it can be copied.

// encode appends a value made of numbers, text, slices, maps, pointers, and structs with only exported fields.
func encode(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return appendFlag(out, v.Bool())
	case reflect.Int, reflect.Int64:
		return binary.AppendVarint(out, v.Int())
	case reflect.Float64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(v.Float()))
	case reflect.String:
		return append(binary.AppendVarint(out, int64(v.Len())), v.String()...)
	case reflect.Struct:
		for i := range v.NumField() {
			out = encode(out, v.Field(i))
		}
		return out
	}
	if out = appendFlag(out, !v.IsNil()); v.IsNil() {
		return out
	}
	switch v.Kind() {
	case reflect.Slice:
		out = binary.AppendVarint(out, int64(v.Len()))
		for i := range v.Len() {
			out = encode(out, v.Index(i))
		}
	case reflect.Map:
		out = binary.AppendVarint(out, int64(v.Len()))
		for key, value := range v.Seq2() {
			out = encode(encode(out, key), value)
		}
	case reflect.Pointer:
		out = encode(out, v.Elem())
	default:
		panic("shelf: cannot hold a " + v.Type().String())
	}
	return out
}

func appendFlag(out []byte, flag bool) []byte {
	if flag {
		return append(out, 1)
	}
	return append(out, 0)
}

// decoder reads bytes from an offset on.
type decoder struct {
	bytes []byte
	at    int
}

func (d *decoder) next(n int) []byte {
	d.at += n
	return d.bytes[d.at-n : d.at]
}

func (d *decoder) flag() bool { return d.next(1)[0] == 1 }

func (d *decoder) integer() int64 {
	value, n := binary.Varint(d.bytes[d.at:])
	d.at += n
	return value
}

func float(bytes []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(bytes)) }

// decode fills a zero value of the type that was encoded.
func (d *decoder) decode(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.flag())
	case reflect.Int, reflect.Int64:
		v.SetInt(d.integer())
	case reflect.Float64:
		v.SetFloat(float(d.next(8)))
	case reflect.String:
		v.SetString(string(d.next(int(d.integer()))))
	case reflect.Struct:
		for i := range v.NumField() {
			d.decode(v.Field(i))
		}
	case reflect.Slice:
		if d.flag() {
			d.decodeSlice(v, int(d.integer()))
		}
	case reflect.Map:
		if d.flag() {
			d.decodeMap(v, int(d.integer()))
		}
	case reflect.Pointer:
		if d.flag() {
			v.Set(reflect.New(v.Type().Elem()))
			d.decode(v.Elem())
		}
	}
}

func (d *decoder) decodeSlice(v reflect.Value, n int) {
	switch list := v.Addr().Interface().(type) {
	case *[]float64:
		floats, bytes := make([]float64, n), d.next(8*n)
		for i := range floats {
			floats[i] = float(bytes[8*i:])
		}
		*list = floats
	case *[]int:
		*list = make([]int, n)
		for i := range n {
			(*list)[i] = int(d.integer())
		}
	default:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			d.decode(v.Index(i))
		}
	}
}

func (d *decoder) decodeMap(v reflect.Value, n int) {
	v.Set(reflect.MakeMapWithSize(v.Type(), n))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for range n {
		value.SetZero()
		d.decode(key)
		d.decode(value)
		v.SetMapIndex(key, value)
	}
}
