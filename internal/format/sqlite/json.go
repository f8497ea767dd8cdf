package sqlite

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// maxShownBlob is the size of the largest blob that a row shows.
const maxShownBlob = 1024

// object returns the row as write takes it: JSON, with a column a line.
func (r row) object() []byte {
	if r.values == nil {
		return nil
	}
	lines := make([]string, len(r.columns))
	for i, c := range r.columns {
		lines[i] = "  " + toJSON(textValue(c.name)) + ": " + toJSON(r.values[i])
	}
	return []byte("{\n" + strings.Join(lines, ",\n") + "\n}\n")
}

func toJSON(v change.Value) string {
	switch content := v.Content(); {
	case v == change.Null:
		return "null"
	case v.Type() == change.Blob && len(content) > maxShownBlob:
		return fmt.Sprintf(`{"blob_bytes":%d}`, len(content))
	case v.Type() == change.Blob:
		return fmt.Sprintf(`{"hex":"%x"}`, content)
	case v.Type() == change.Text:
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(content) // a string always encodes
		return strings.TrimSuffix(out.String(), "\n")
	default:
		return content
	}
}

// fromJSON reads a valid, compact value. An array, or an object that is no blob, is stored as JSON text.
func fromJSON(raw string) (change.Value, error) {
	switch raw[0] {
	case 'n':
		return change.Null, nil
	case 't':
		return integer(1), nil
	case 'f':
		return integer(0), nil
	case '"':
		var s string
		err := json.Unmarshal([]byte(raw), &s)
		return textValue(s), err
	case '{', '[':
		var blob map[string]json.RawMessage
		if json.Unmarshal([]byte(raw), &blob) == nil && len(blob) == 1 && blob["hex"] != nil {
			content, err := hex.DecodeString(strings.Trim(string(blob["hex"]), `"`))
			return change.Blob + change.Value(content), err
		}
		if blob["blob_bytes"] != nil {
			return "", fmt.Errorf("%s only stands for a blob that is not shown", raw)
		}
		return textValue(raw), nil
	}
	if !strings.ContainsAny(raw, ".eE") {
		n, err := strconv.ParseInt(raw, 10, 64)
		if err != nil {
			return "", fmt.Errorf("%s does not fit a 64-bit integer", raw)
		}
		return integer(n), nil
	}
	f, _ := strconv.ParseFloat(raw, 64) // out of range is infinity, as in SQLite
	return float(f), nil
}

// assignments returns the columns that content gives other values than read showed.
func (r row) assignments(content string) (names []string, values []change.Value, err error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(strings.TrimPrefix(content, "\uFEFF")), &given); err != nil || given == nil {
		return nil, nil, fault.New(fault.Invalid, `the content of a row must be a JSON object of columns, such as {%s: ...}.`, toJSON(textValue(r.columns[len(r.columns)-1].name)))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := r.column(name)
		if i < 0 {
			return nil, nil, fault.New(fault.Invalid, "%s has no column %q. Its columns are %s.", r.name, name, strings.Join(r.names()[:len(r.columns)], ", "))
		}
		if slices.Contains(names, r.columns[i].name) {
			return nil, nil, fault.New(fault.Invalid, "the column %q is given twice. Give it once.", name)
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, given[name]) // it was parsed above
		v, err := fromJSON(compact.String())
		switch {
		case r.values != nil && echoes(compact.String(), v, r.values[i]):
		case err != nil:
			return nil, nil, fault.New(fault.Invalid, "the value of %q cannot be stored: %v. Correct it, or leave the column out.", name, err)
		case r.columns[i].generated:
			return nil, nil, fault.New(fault.Invalid, "the column %q is computed, so it cannot be set. Leave it out.", name)
		default:
			names = append(names, r.columns[i].name)
			values = append(values, v)
		}
	}
	return names, values, nil
}

// echoes reports whether a given value is what read showed of the stored one, which may lack bytes.
func echoes(raw string, given, stored change.Value) bool {
	return given == stored || raw == toJSON(stored) || stored.Type() == change.Text && given == change.Value([]rune(string(stored)))
}
