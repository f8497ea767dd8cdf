package chat

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tend/internal/model"
	"tend/internal/model/wire"
)

// The marks with which local models write calls, and which a server may fail to parse.
const (
	callOpen     = "<tool_call>"
	callClose    = "</tool_call>"
	functionOpen = "<function="
	mistralCalls = "[TOOL_CALLS]"
	llamaCall    = "<|python_tag|>"
)

// recoverCalls takes calls from a response that consists of nothing else, or
// from the end of reasoning that no answer follows. Calls beside prose may be
// a quotation, so they do not run, and the model is asked.
func (r *reply) recoverCalls(response *model.Response) {
	message := &response.Message
	written := strings.TrimSpace(message.Text)
	if written == "" {
		written = trailingCalls(message.Reasoning)
	}
	calls := writtenCalls(written)
	if len(calls) == 0 {
		ending := trailingCalls(message.Text)
		response.Swallowed = ending != "" && !r.quotes(ending, writtenCalls(ending)) || r.hasStrayCall(message.Text)
		return
	}
	unmarked := written[0] == '{' || strings.HasPrefix(written, "[{")
	if unmarked && slices.ContainsFunc(calls, r.couldBeData) || r.quotes(written, calls) {
		return
	}
	message.Text = ""
	message.Calls = calls
}

// couldBeData reports whether JSON without a mark may be an answer that only looks like a call.
func (r *reply) couldBeData(call model.Call) bool {
	return call.Arguments == "" || !slices.ContainsFunc(r.Tools, func(tool model.Tool) bool { return strings.EqualFold(tool.Name, call.Name) })
}

// quotes reports whether the model only repeats what a file or the user said. Only
// letters count, line by line, as results put numbers, paths and signs before lines.
func (r *reply) quotes(written string, calls []model.Call) bool {
	var lines []string
	for line := range strings.Lines(written) {
		lines = append(lines, lettersOf(line))
	}
	return slices.ContainsFunc(r.Earlier, func(m model.Message) bool {
		if m.Role == model.Assistant {
			return false
		}
		said := lettersOf(m.Text)
		lacksLine := func(line string) bool { return !strings.Contains(said, line) }
		hasCall := func(call model.Call) bool {
			arguments := lettersOf(call.Arguments)
			return arguments != "" && strings.Contains(said, lettersOf(call.Name)+"arguments"+arguments)
		}
		return !slices.ContainsFunc(lines, lacksLine) || slices.ContainsFunc(calls, hasCall)
	})
}

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

// mostTried bounds the places of a text at which a call is looked for.
const mostTried = 20

var jsonCallStart = regexp.MustCompile(`\{\s*"name"\s*:`)

// hasStrayCall reports whether a call in JSON ends a line outside a code block.
// A small model may garble the mark before it, or talk on after it.
func (r *reply) hasStrayCall(text string) bool {
	return slices.ContainsFunc(jsonCallStart.FindAllStringIndex(text, mostTried), func(at []int) bool {
		before, rest := text[:at[0]], text[at[0]:]
		calls := nextCalls(&rest)
		skip(&rest, callClose)
		written := text[len(before) : len(text)-len(rest)]
		endsLine := rest == "" || strings.HasSuffix(strings.TrimRight(written, " \t"), "\n")
		return len(calls) > 0 && endsLine && !inCodeBlock(before) && !r.couldBeData(calls[0]) && !r.quotes(written, calls)
	})
}

// trailingCalls returns the tagged calls that end a text on lines of their own, outside a code block.
func trailingCalls(text string) string {
	text = "\n" + strings.TrimSpace(text)
	if !strings.HasSuffix(text, callClose) && !strings.HasSuffix(text, "</function>") {
		return ""
	}
	mark := "\n" + callOpen
	if !strings.Contains(text, mark) {
		mark = "\n" + functionOpen
	}
	for at, tried := 0, 0; tried < mostTried; tried++ {
		next := strings.Index(text[at:], mark)
		if next < 0 {
			break
		}
		at += next + 1
		if !inCodeBlock(text[:at]) && len(writtenCalls(text[at:])) > 0 {
			return text[at:]
		}
	}
	return ""
}

// writtenCalls returns nil unless the whole text is calls.
func writtenCalls(text string) []model.Call {
	var calls []model.Call
	for text != "" {
		var more []model.Call
		switch {
		case skip(&text, callOpen):
			more = markedCalls(&text)
			if !skip(&text, callClose) && text != "" { // the closing tag is often the server's stop word
				return nil
			}
		case skip(&text, mistralCalls):
			more = markedCalls(&text)
		default:
			skip(&text, llamaCall)
			more = nextCalls(&text)
			skip(&text, callClose)
		}
		if len(more) == 0 {
			return nil
		}
		calls = append(calls, more...)
	}
	return calls
}

// skip takes a mark and the blanks around it off the start of a text, and reports whether it was there.
func skip(text *string, mark string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(*text, blanks), mark)
	*text = strings.TrimLeft(rest, blanks)
	return found
}

func nextJSON(text *string) gjson.Result {
	decoder := json.NewDecoder(strings.NewReader(*text))
	var value json.RawMessage
	if decoder.Decode(&value) != nil {
		return gjson.Result{}
	}
	*text = strings.TrimLeft((*text)[decoder.InputOffset():], blanks)
	return gjson.ParseBytes(value)
}

var toolName = regexp.MustCompile(`^[\w.-]+`)

// markedCalls reads what follows a mark. There a call may also start with its bare name:
// Mistral writes NAME[ARGS]{...}, and GLM NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value>.
func markedCalls(text *string) []model.Call {
	name := toolName.FindString(*text)
	if name == "" {
		return nextCalls(text)
	}
	skip(text, name)
	skip(text, "[ARGS]") // a server may leave such tokens out
	if strings.HasPrefix(*text, "{") {
		arguments := nextJSON(text)
		if !arguments.IsObject() {
			return nil
		}
		return []model.Call{{Name: name, Arguments: arguments.Raw}}
	}
	values := map[string]string{}
	for skip(text, "<arg_key>") {
		key, rest, _ := strings.Cut(*text, "</arg_key>")
		_, rest, _ = strings.Cut(rest, "<arg_value>")
		value, rest, closed := strings.Cut(rest, "</arg_value>")
		if !closed {
			return nil
		}
		values[key] = value
		*text = rest
	}
	if len(values) == 0 && !strings.HasPrefix(*text, callClose) {
		return nil
	}
	return []model.Call{{Name: name, Arguments: string(wire.Marshal(values))}}
}

// nextCalls reads a call in tags, or one or a list in JSON.
func nextCalls(text *string) []model.Call {
	if skip(text, functionOpen) {
		return taggedCall(text)
	}
	var calls []model.Call
	for _, value := range nextJSON(text).Array() {
		if inner := value.Get("function"); inner.IsObject() && value.Get("type").Str == "function" {
			value = inner
		}
		var call model.Call
		for key, field := range value.ForEach {
			switch key.Str {
			case "name":
				call.Name = field.Str
			case "arguments", "parameters":
				call.Arguments = field.String()
			case "type", "id":
			default:
				return nil // a tool's definition, or other data
			}
		}
		if call.Name == "" || call.Arguments != "" && !wire.IsObject(call.Arguments) {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// taggedCall reads the rest of <function=NAME><parameter=KEY>VALUE</parameter></function>.
// Every value is text, which a tool takes for the number or list that its schema wants.
func taggedCall(text *string) []model.Call {
	name, rest, _ := strings.Cut(*text, ">")
	*text = rest
	values := map[string]string{}
	for skip(text, "<parameter=") {
		key, rest, _ := strings.Cut(*text, ">")
		value, rest, _ := strings.Cut(rest, "</parameter>")
		values[key] = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		*text = rest
	}
	arguments := string(wire.Marshal(values))
	if len(values) == 0 && strings.HasPrefix(*text, "{") {
		arguments = nextJSON(text).Raw
	}
	if !skip(text, "</function>") {
		return nil
	}
	return []model.Call{{Name: name, Arguments: arguments}}
}
