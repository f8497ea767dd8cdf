package secret

import (
	"encoding/json"
	"reflect"
)

// Redact returns a copy of a result, or of any other tree of values, without the
// secrets in its exported strings and JSON. The original stays as it is.
func Redact[T any](r *Redactor, value T) T {
	if r == nil {
		return value
	}
	if known := r.current(""); len(known.entries) > 0 {
		known.redactInPlace(reflect.ValueOf(&value).Elem())
	}
	return value
}

// redactInPlace changes v, and copies whatever v shares with the original first.
func (m *matcher) redactInPlace(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			// An embedded struct may be unexported and still have exported fields.
			if field := v.Field(i); field.CanSet() || field.Kind() == reflect.Struct {
				m.redactInPlace(field)
			}
		}
		return
	}
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(m.redact(v.String()))
	case reflect.Interface:
		v.Set(m.redacted(v.Elem()))
	case reflect.Pointer:
		v.Set(m.redacted(v.Elem()).Addr())
	case reflect.Slice:
		m.redactSlice(v)
	case reflect.Map:
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, element := range v.Seq2() {
			clone.SetMapIndex(m.redacted(key), m.redacted(element))
		}
		v.Set(clone)
	default:
	}
}

func (m *matcher) redacted(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	m.redactInPlace(clone)
	return clone
}

func (m *matcher) redactSlice(v reflect.Value) {
	if v.Type() == reflect.TypeFor[json.RawMessage]() {
		raw := []byte(m.redact(string(v.Bytes())))
		if !json.Valid(raw) { // the secret was a number
			raw, _ = json.Marshal(string(raw))
		}
		v.SetBytes(raw)
	}
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return
	}
	clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(clone, v)
	for i := range clone.Len() {
		m.redactInPlace(clone.Index(i))
	}
	v.Set(clone)
}
