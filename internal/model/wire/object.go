package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// object is a JSON object that keeps its order, which is the order in which a model writes arguments.
type object []member

// member has JSON as its value.
type member struct{ key, value string }

func objectOf(value gjson.Result) object {
	var o object
	if value.IsObject() {
		for key, inner := range value.ForEach {
			o = append(o, member{key.Str, inner.Raw})
		}
	}
	return o
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) get(key string) gjson.Result {
	if at := o.index(key); at >= 0 {
		return gjson.Parse(o[at].value)
	}
	return gjson.Result{}
}

func (o *object) set(key, value string) {
	if at := o.index(key); at >= 0 {
		(*o)[at].value = value
	} else {
		*o = append(*o, member{key, value})
	}
}

func (o object) without(keys ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(keys, m.key) })
}

func (o object) String() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = string(Marshal(m.key)) + ":" + m.value
	}
	return "{" + strings.Join(members, ",") + "}"
}

func list(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }
