package tool

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
)

// Toolset is the registry as one conversation sees it: every tool, which of them
// the gates let through, and which the model has been given.
type Toolset struct {
	tools    []*Tool
	gate     func(*Tool) error
	organize bool

	mu      sync.Mutex
	loaded  []*Tool
	encoded map[*Tool]model.Tool
}

// NewToolset registers the tools. gate returns why a tool is closed, or nil.
func NewToolset(tools []*Tool, gate func(*Tool) error, organize bool) *Toolset {
	tools = slices.DeleteFunc(slices.Clone(tools), func(t *Tool) bool { return t.Group != "" }) // they come with their group
	return &Toolset{tools: tools, gate: gate, organize: organize, encoded: map[*Tool]model.Tool{}}
}

// All returns every registered tool.
func (s *Toolset) All() []*Tool { return withMembers(s.tools) }

// Find returns the tool with this name or alias.
func (s *Toolset) Find(name string) (*Tool, error) {
	if t, found := s.lookUp(name); found {
		return t, nil
	}
	return nil, fault.New(fault.Invalid, "there is no tool named %q. The tools are: %s.", text.Clip(name, 80), names(s.Available()))
}

// Admit returns why a tool cannot be called now, or nil.
func (s *Toolset) Admit(t *Tool) error {
	if err := s.gate(t); err != nil {
		return err
	}
	return t.Ready()
}

// Ready returns why a tool's health keeps it from running, or nil.
func (t *Tool) Ready() error {
	if health := t.Probe(); !health.Usable() {
		return fault.New(fault.Unavailable, "%s is %s: %s", t.Name, health.State, health.Detail)
	}
	return nil
}

// Available returns the tools that can be called now.
func (s *Toolset) Available() []*Tool {
	return slices.DeleteFunc(s.All(), func(t *Tool) bool { return s.Admit(t) != nil })
}

// OnDemand returns the available tools that a first request leaves out. A group stands for its members.
func (s *Toolset) OnDemand() []*Tool {
	return slices.DeleteFunc(slices.Clone(s.tools), func(t *Tool) bool { return s.isCore(t) || s.Admit(t) != nil })
}

func (s *Toolset) isCore(t *Tool) bool { return t.Core || s.organize }

// Load adds a tool to the model's later requests.
func (s *Toolset) Load(t *Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isCore(t) && !slices.ContainsFunc(s.loaded, func(loaded *Tool) bool { return loaded.Name == t.Name }) {
		s.loaded = append(s.loaded, t)
	}
}

// Offered returns the tools that the model should know of now: the core, then the loaded ones in order.
func (s *Toolset) Offered() []model.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var offered []model.Tool
	for _, t := range slices.Concat(slices.DeleteFunc(s.All(), func(t *Tool) bool { return !s.isCore(t) }), s.loaded) {
		t = s.current(t)
		if t == nil || s.Admit(t) != nil {
			continue
		}
		described, ok := s.encoded[t]
		if !ok {
			described = model.Tool{Name: t.Name, Description: t.Description, Schema: t.modelSchema(), Foreign: t.foreign != nil}
			s.encoded[t] = described
		}
		if t.Index {
			described.Description += " " + names(s.OnDemand())
		}
		offered = append(offered, described)
	}
	return offered
}

func names(tools []*Tool) string {
	list := make([]string, len(tools))
	for i, t := range tools {
		list[i] = t.Name
	}
	return strings.Join(list, ", ")
}

// Descriptor is the public description of a tool.
type Descriptor struct {
	Name         string             `json:"name"`
	Aliases      []string           `json:"aliases"`
	Family       string             `json:"family"`
	Description  string             `json:"description"`
	Source       string             `json:"source"`
	Version      string             `json:"version"`
	Policy       Policy             `json:"policy"`
	InputSchema  *jsonschema.Schema `json:"input_schema"`
	OutputSchema *jsonschema.Schema `json:"output_schema"`
	Handler      string             `json:"handler"`
	Health       Health             `json:"health"`
	UI           Presentation       `json:"ui"`
}

// Presentation tells a front end whether to offer a tool.
type Presentation struct {
	Executable bool `json:"executable"`
	// Closed says why a gate keeps the tool out.
	Closed string `json:"closed,omitempty"`
}

// interfaceVersion rises when a built-in tool's arguments or data gain something.
const interfaceVersion = "1"

// Descriptors describes every registered tool.
func (s *Toolset) Descriptors() []Descriptor {
	all := s.All()
	descriptors := make([]Descriptor, len(all))
	for i, t := range all {
		d := Descriptor{
			Name: t.Name, Aliases: append([]string{}, t.Aliases...), Family: t.Family, Description: t.Description,
			Source: t.Source, Version: interfaceVersion, Policy: t.Policy,
			InputSchema: t.InputSchema(), OutputSchema: t.OutputSchema(), Handler: t.handlerName(), Health: t.Probe(),
		}
		if err := s.gate(t); err != nil {
			d.UI.Closed = err.Error()
		}
		d.UI.Executable = d.UI.Closed == "" && d.Health.Usable()
		descriptors[i] = d
	}
	return descriptors
}
