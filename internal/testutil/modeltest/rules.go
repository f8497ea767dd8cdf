package modeltest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Rule refuses a request as a real service does.
type Rule func(Request) error

// Enforce holds later requests to the rules. One that is refused uses no step, and is not remembered.
func (s *Server) Enforce(rules ...Rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = append(s.rules, rules...)
}

func (s *Server) judge(r received) error {
	s.mu.Lock()
	rules := s.rules
	s.mu.Unlock()
	if r.api == Chat && len(rules) == 0 {
		return nil
	}
	request, err := r.parse()
	for _, rule := range rules {
		if err == nil {
			err = rule(request)
		}
	}
	return err
}

// RolesTakeTurns is Mistral's rule: a user's message follows only the system's or the model's.
func RolesTakeTurns(r Request) error {
	for i := 1; i < len(r.Messages); i++ {
		if before := r.Messages[i-1].Role; r.Messages[i].Role == "user" && (before == "tool" || before == "user") {
			return fmt.Errorf("unexpected role 'user' after role '%s'", before)
		}
	}
	return nil
}

// SoundSchemas joins the services' rules for tools: no name twice, an object
// without alternatives at the top, and items for every array.
func SoundSchemas(r Request) error {
	names := r.ToolNames()
	for i, tool := range r.Tools {
		schema := gjson.ParseBytes(tool.Function.Parameters)
		switch {
		case slices.Index(names, names[i]) < i:
			return fmt.Errorf("the tool %s is declared twice", names[i])
		case schema.Get("type").Str != "object" || schema.Get("[oneOf,anyOf,allOf]|#").Int() > 0:
			return fmt.Errorf("%s: the schema must be an object, with no alternatives at the top level", names[i])
		case lacksItems(schema):
			return fmt.Errorf("%s: array schema missing items", names[i])
		}
	}
	return nil
}

// PlainArgumentNames is Anthropic's rule for the names at the top of a schema.
func PlainArgumentNames(r Request) error {
	pattern := regexp.MustCompile(`^[\w.-]{1,64}$`)
	for _, tool := range r.Tools {
		for name := range gjson.GetBytes(tool.Function.Parameters, "properties").Map() {
			if !pattern.MatchString(name) {
				return fmt.Errorf("input_schema: property keys should match %s", pattern)
			}
		}
	}
	return nil
}

func lacksItems(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return false
	}
	if value.Get("type").Str == "array" && !value.Get("items").IsObject() {
		return true
	}
	for _, inner := range value.ForEach {
		if lacksItems(inner) {
			return true
		}
	}
	return false
}

// Prefix returns what a cache goes by, in its order: the tools that are not
// deferred, the system prompt, and each message or block. Cache marks are left out.
func (r Request) Prefix() []string {
	body := gjson.Parse(strings.ReplaceAll(string(r.Raw), `,"cache_control":{"type":"ephemeral"}`, ""))
	var tools string
	for _, tool := range body.Get("tools").Array() {
		if !tool.Get("defer_loading").Bool() {
			tools += tool.Raw
		}
	}
	parts := []string{tools, body.Get("system").Raw + body.Get("instructions").Raw}
	for _, message := range slices.Concat(body.Get("messages").Array(), body.Get("input").Array()) {
		if r.API != Messages {
			parts = append(parts, message.Raw)
			continue
		}
		for _, block := range message.Get("content").Array() {
			parts = append(parts, block.Raw)
		}
	}
	return parts
}

// Signature is the one that [BoundThinking] takes for the thinking that answers the request.
func (r Request) Signature() string { return sign(r.Prefix()) }

func sign(prefix []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(prefix, "\n"))))
}

// BoundThinking is Anthropic's rule: thinking comes back only after the very prefix that led to it.
func BoundThinking(r Request) error {
	parts := r.Prefix()
	for i, part := range parts {
		if gjson.Get(part, "type").Str == "thinking" && gjson.Get(part, "signature").Str != sign(parts[:i]) {
			return errors.New("this block is bound to a different conversation")
		}
	}
	return nil
}
