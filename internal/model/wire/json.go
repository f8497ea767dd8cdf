package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"tend/internal/model"
)

// Marshal encodes a value that cannot fail to encode. It leaves <, > and & as
// they are, because code is full of them.
func Marshal(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// Elements encodes a list without its brackets, to become part of a longer one.
func Elements[T any](list []T) []byte {
	encoded := Marshal(list)
	return encoded[1 : len(encoded)-1]
}

// IsObject reports whether the text is a whole JSON object.
func IsObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}

// DataURL returns an image as a URL.
func DataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// AnyText is a string's content, or the JSON of whatever came in its place.
type AnyText string

// UnmarshalJSON implements json.Unmarshaler.
func (t *AnyText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = AnyText(data)
	return nil
}

// OpenAIEffort returns a level as chat completions and Responses spell it.
func OpenAIEffort(level model.Effort) string {
	if level == model.EffortOff {
		return "none"
	}
	return string(level)
}
