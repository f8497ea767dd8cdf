package tool

import (
	"context"
	"io"
	"maps"
	"reflect"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/files/change"
)

// Action is something outside the project that a tool proposes, such as a call
// to a server, a click or a change on another machine. It cannot be undone.
type Action struct {
	// Summary is a phrase that starts with a verb: "click Send on example.com".
	Summary string
	// Detail is all that would be sent or done.
	Detail string
	// Scope is what a grant covers, worded to follow "allow all actions on":
	// "the MCP server github". Equal words are one grant. Without one, none is offered.
	Scope string

	// Host and Port, if set, are held against the rules for hosts.
	Host string
	Port int
	// Script, if set, is shell that would run. It is held against the rules that
	// deny or ask about commands, and earns a command's warnings.
	Script string
	// Target, if set, is the address of a file that would change, and Preview the change.
	Target  string
	Preview *change.Preview
	// Local is set if the work is done on this machine, where it may change the
	// project's files. Undo then covers those, as it does for a command.
	Local bool

	// Timeout bounds Do. Zero means two minutes.
	Timeout time.Duration
	// Do is the work, which only the executor starts, and only after approval.
	// What it writes to progress is shown meanwhile, and is no part of the result.
	Do func(ctx context.Context, progress io.Writer) (Result, error)
}

// ActionData is the data of an action's dry run.
type ActionData struct {
	Preview string `json:"preview" jsonschema:"in a dry run, what would be done"`
	DryRun  bool   `json:"dry_run"`
}

// Actor defines a tool that proposes an action, whose result has data of type
// Out. For a call that needs no action, it may propose anything else. Its class
// is Command, unless the spec names another.
func Actor[In, Out any](spec Spec, plan func(context.Context, *Env, In) (Proposal, error)) *Tool {
	if spec.Policy == "" {
		spec.Policy = Command
	}
	t := define[In, Out](spec, plan, plan)
	t.output = sync.OnceValue(schemaOrPreview[Out])
	return t
}

// schemaOrPreview describes data of type Out, or a dry run's.
func schemaOrPreview[Out any]() *jsonschema.Schema {
	schema := schemaFor(reflect.TypeFor[ActionData]())
	maps.Copy(schema.Properties, schemaFor(reflect.TypeFor[Out]()).Properties)
	schema.Required, schema.PropertyOrder = nil, nil
	return schema
}
