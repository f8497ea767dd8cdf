package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tend/internal/cli"
	"tend/internal/config"
	"tend/internal/tool"
)

var regenerate = flag.Bool("regenerate", false, "add to testdata/surface.txt, and write docs/tools.md anew")

const howToRegenerate = "go test ./cmd/tend -run 'Surface|ToolReference' -regenerate"

func (p *trial) descriptors() []tool.Descriptor {
	listing, _ := p.tend("capabilities", "--json")
	var registry struct{ Capabilities []tool.Descriptor }
	if err := json.Unmarshal([]byte(listing), &registry); err != nil || len(registry.Capabilities) == 0 {
		p.Fatalf("capabilities: %v\n%s", err, listing)
	}
	return registry.Capabilities
}

// TestTheSurfaceOnlyGrows keeps a line for each thing that a script may rely on.
// Regenerating adds lines, and never takes one away.
func TestTheSurfaceOnlyGrows(t *testing.T) {
	const path = "testdata/surface.txt"
	p := newTrial(t)
	now := slices.Concat(commandFacts(cli.Commands()), settingFacts(reflect.TypeFor[config.Settings](), ""))
	for _, d := range p.descriptors() {
		now = append(now, toolFacts(d)...)
	}
	content, err := os.ReadFile(path)
	p.must(err)
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	for _, fact := range promised {
		if !slices.Contains(now, fact) {
			t.Errorf("this was released, and no longer holds: %s", fact)
		}
	}
	for _, fact := range now {
		name, isRequirement := strings.CutSuffix(fact, " is required")
		owner := name[:max(strings.LastIndexByte(name, '.'), 0)]
		switch {
		case slices.Contains(promised, fact) || isRequirement && slices.ContainsFunc(promised, func(old string) bool { return strings.HasPrefix(old, name+" is ") }):
		case isRequirement && slices.Contains(promised, owner+" is object"):
			t.Errorf("this would break the calls that were written without it: %s", fact)
		case !*regenerate && !isRequirement:
			t.Errorf("this is new: %s. If it is to last, run: %s", fact, howToRegenerate)
		}
	}
	if *regenerate && !t.Failed() {
		now = slices.DeleteFunc(now, func(fact string) bool { return strings.HasSuffix(fact, " is required") })
		p.must(os.WriteFile(path, []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(now))), "\n")+"\n"), 0o644))
	}
}

func commandFacts(command *cobra.Command) []string {
	name := "command " + command.CommandPath()
	facts := []string{name}
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if facts = append(facts, fmt.Sprintf("%s --%s is %s", name, f.Name, f.Value.Type())); f.Shorthand != "" {
			facts = append(facts, fmt.Sprintf("%s -%s means --%s", name, f.Shorthand, f.Name))
		}
	})
	for _, below := range command.Commands() {
		facts = append(facts, commandFacts(below)...)
	}
	return facts
}

func settingFacts(setting reflect.Type, name string) []string {
	switch setting.Kind() {
	case reflect.Pointer:
		return settingFacts(setting.Elem(), name)
	case reflect.Slice:
		return settingFacts(setting.Elem(), name+"[]")
	case reflect.Map:
		return settingFacts(setting.Elem(), name+".*")
	case reflect.Struct:
		var facts []string
		for _, field := range reflect.VisibleFields(setting) {
			if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
				facts = append(facts, settingFacts(field.Type, name+"."+key)...)
			}
		}
		return facts
	default:
		return []string{fmt.Sprintf("setting %s is %s", name[1:], setting.Kind())}
	}
}

func toolFacts(d tool.Descriptor) []string {
	facts := []string{fmt.Sprintf("tool %s has policy %s", d.Name, d.Policy)}
	for _, alias := range d.Aliases {
		facts = append(facts, fmt.Sprintf("tool %s is also %s", d.Name, alias))
	}
	walkSchema(d.InputSchema, "", false, func(path string, s *jsonschema.Schema, required bool) {
		name := "tool " + d.Name + " input" + path
		if facts = append(facts, name+" is "+typeOf(s)); required {
			facts = append(facts, name+" is required")
		} else if path != "" && !strings.HasSuffix(path, "[]") {
			facts = append(facts, name+" is optional")
		}
		for _, value := range s.Enum {
			facts = append(facts, fmt.Sprintf("%s may be %v", name, value))
		}
	})
	walkSchema(d.OutputSchema, "", false, func(path string, s *jsonschema.Schema, _ bool) {
		facts = append(facts, "tool "+d.Name+" data"+path+" is "+typeOf(s))
	})
	return facts
}

// walkSchema visits a schema and all below it, the required properties first.
func walkSchema(s *jsonschema.Schema, path string, required bool, visit func(path string, s *jsonschema.Schema, required bool)) {
	if visit(path, s, required); s.Items != nil {
		walkSchema(s.Items, path+"[]", false, visit)
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	for i, name := range slices.Concat(s.Required, optional) {
		walkSchema(s.Properties[name], path+"."+name, i < len(s.Required), visit)
	}
}

func typeOf(s *jsonschema.Schema) string {
	return cmp.Or(s.Type, strings.Join(slices.DeleteFunc(slices.Clone(s.Types), func(name string) bool { return name == "null" }), " or "), "anything")
}

func TestTheToolReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/tools.md"
	p := newTrial(t)
	var page strings.Builder
	page.WriteString("# Tool reference\n\nGenerated from the registry. `tend capabilities --json` adds each result's schema, and whether the tool can run here. Required arguments are **bold**.\n")
	descriptors := p.descriptors()
	var families []string
	for _, d := range descriptors {
		if !slices.Contains(families, d.Family) {
			families = append(families, d.Family)
		}
	}
	for _, family := range families {
		page.WriteString("\n## The " + family + " family\n")
		for _, d := range descriptors {
			if d.Family == family {
				page.WriteString(describeTool(d))
			}
		}
	}
	if *regenerate {
		p.must(os.WriteFile(path, []byte(page.String()), 0o644))
	}
	if saved, _ := os.ReadFile(path); string(saved) != page.String() {
		t.Errorf("docs/tools.md is out of date. Run: %s", howToRegenerate)
	}
}

func describeTool(d tool.Descriptor) string {
	plain := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "\n", " ").Replace
	out := fmt.Sprintf("\n### %s\n\n%s\n\nPolicy: `%s`.", d.Name, plain(d.Description), d.Policy)
	if len(d.Aliases) > 0 {
		out += " Also called `" + strings.Join(d.Aliases, "`, `") + "`."
	}
	out += "\n\n| Argument | Type | |\n|---|---|---|\n"
	walkSchema(d.InputSchema, "", false, func(path string, s *jsonschema.Schema, required bool) {
		if path == "" || strings.HasSuffix(path, "[]") {
			return
		}
		name, kind := "`"+path[1:]+"`", typeOf(s)
		if required {
			name = "**" + name + "**"
		}
		if s.Items != nil {
			kind = typeOf(s.Items) + "s"
		} else if s.Enum != nil {
			kind = "`" + strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Enum), "[]"), " ", "`, `") + "`"
		}
		out += fmt.Sprintf("| %s | %s | %s |\n", name, kind, plain(s.Description))
	})
	return out
}
