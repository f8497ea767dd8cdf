package mcpclient

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
)

// Prompt is a message that a server writes, for a person to send.
type Prompt struct {
	Name, Description string
	Parameters        []Parameter
}

// Parameter is what a prompt takes.
type Parameter struct {
	Name     string
	Required bool
}

// Prompts returns the server's prompts.
func (s *Server) Prompts(ctx context.Context) ([]Prompt, error) {
	return remembered(ctx, s, &s.prompts, func(l *link) *listState { return &l.prompts }, listPrompts)
}

func listPrompts(ctx context.Context, l *link) ([]Prompt, error) {
	if l.offers().Prompts == nil {
		return nil, nil
	}
	listed, err := collect(l.session.Prompts(ctx, nil))
	prompts := make([]Prompt, len(listed))
	for i, p := range listed {
		prompts[i] = Prompt{Name: p.Name, Description: Brief(p.Description)}
		for _, argument := range p.Arguments {
			prompts[i].Parameters = append(prompts[i].Parameters, Parameter{argument.Name, argument.Required})
		}
	}
	return prompts, err
}

// Usage sketches the parameters, such as "CITY [STATE]".
func (p Prompt) Usage() string {
	var names []string
	for _, parameter := range p.Parameters {
		if name := strings.ToUpper(Key(parameter.Name)); parameter.Required {
			names = append(names, name)
		} else {
			names = append(names, "["+name+"]")
		}
	}
	return strings.Join(names, " ")
}

// Render returns a prompt's text, for what a person typed after its name.
func (s *Server) Render(ctx context.Context, p Prompt, typed string) (Output, error) {
	arguments, err := p.arguments(typed)
	if err != nil {
		return Output{}, err
	}
	result, err := request(ctx, s, func(ctx context.Context, l *link) (*mcp.GetPromptResult, error) {
		return l.session.GetPrompt(ctx, &mcp.GetPromptParams{Name: p.Name, Arguments: arguments})
	})
	if err != nil {
		return Output{}, err
	}
	var output Output
	for _, message := range slices.DeleteFunc(result.Messages, func(m *mcp.PromptMessage) bool { return m == nil }) {
		if message.Role == "assistant" {
			output.say("[an answer, by way of example:]")
		}
		s.add(&output, message.Content)
	}
	if strings.TrimSpace(output.Text) == "" {
		return Output{}, fault.New(fault.Failed, "%s gave an empty prompt, so nothing was sent.", s)
	}
	return output, nil
}

// arguments takes values in order or as name=value, in double quotes if they have spaces. The last takes the rest of the line.
func (p Prompt) arguments(typed string) (map[string]string, error) {
	arguments, open := map[string]string{}, slices.Clone(p.Parameters)
	for rest := strings.TrimSpace(typed); rest != ""; rest = strings.TrimSpace(rest) {
		if len(open) == 0 {
			return nil, fault.New(fault.Invalid, "the prompt takes no arguments. Type its name alone.")
		}
		name, after, _ := strings.Cut(rest, "=")
		at := slices.IndexFunc(open, func(parameter Parameter) bool { return strings.EqualFold(parameter.Name, name) })
		if at >= 0 && name != rest {
			rest = after
		} else {
			at = 0
		}
		var value string
		value, rest = cutValue(rest, len(open) == 1)
		arguments[open[at].Name] = value
		open = slices.Delete(open, at, at+1)
	}
	if i := slices.IndexFunc(open, func(parameter Parameter) bool { return parameter.Required }); i >= 0 {
		return nil, fault.New(fault.Invalid, "the prompt needs %s. After its name, type %s.", Key(open[i].Name), p.Usage())
	}
	return arguments, nil
}

func cutValue(typed string, last bool) (value, rest string) {
	if inner, opened := strings.CutPrefix(typed, `"`); opened {
		if value, rest, closed := strings.Cut(inner, `"`); closed && (!last || rest == "") {
			return value, rest
		}
	}
	if end := strings.IndexAny(typed, " \t\n"); !last && end >= 0 {
		return typed[:end], typed[end:]
	}
	return typed, ""
}
