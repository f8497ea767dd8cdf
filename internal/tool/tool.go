// Package tool defines what a tool is: a descriptor, and a function that turns
// arguments into a proposal.
//
// A tool never acts. It gets a read-only [Env] and returns either a result or
// an effect, which the executor checks, asks about and carries out. Its schemas
// come from its input and output structs.
package tool

import (
	"context"
	"encoding/json"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/client/remote"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/model"
	"tend/internal/process/proc"
)

// Policy is the class that picks a tool's gate.
type Policy string

// The policy classes.
const (
	Read    Policy = "read"
	State   Policy = "state"
	Network Policy = "network"
	Write   Policy = "write"
	Command Policy = "command"
)

// Spec is the part of a descriptor that a tool's author writes.
type Spec struct {
	Name        string
	Aliases     []string
	Description string
	// Policy is set by the constructor; a reader may choose State or Network.
	Policy Policy
	// Core tools are in a model's first request. The others load on demand.
	Core bool
	// Organize tools make up the organize profile, where all of them are core.
	Organize bool
	// Index marks the tool whose description lists the tools not yet loaded.
	Index bool
	// Subject, if set, words a call's main argument where the first one would not do.
	Subject func(arguments string) string
	// Lead tools are not given to child agents.
	Lead bool
	// Health probes what the tool depends on. Nil means healthy.
	Health func() Health
	// Members is set for a tool that stands for others, and Group names that tool in each of them.
	Members Members
	Group   string
}

// Tool is a registered tool.
type Tool struct {
	Spec
	Family string
	// Source is "builtin", or where else the tool comes from.
	Source string

	handler   any
	inputType reflect.Type
	// foreign is set if someone else wrote the input schema.
	foreign       func() Schema
	input, output func() *jsonschema.Schema
	plan          func(context.Context, *Env, json.RawMessage) (Proposal, error)
}

// Env is all that a tool gets for one call.
type Env struct {
	Files     *workspace.View
	Revisions *revision.Ledger
	Toolset   *Toolset
	// Budget is how many bytes of text the result may have, not counting one
	// header and one footer line. A tool that can page keeps within it itself.
	Budget int
	// InConversation is set if tend's own model made the call, and not a script or an MCP client.
	InConversation bool
	// Redact, if set, hides secrets as the executor will in the result.
	Redact func(string) string
	// Schemes holds a reader for each kind of address, such as "artifact".
	Schemes map[string]Scheme
	// Cache is tend's folder for what is costly to make and safe to lose.
	Cache string
	// Net admits the hosts that the call contacts, which may mean a question.
	Net network.Guard
	// Programs starts the programs that the call needs and does not propose.
	Programs proc.Guard
	// Machines holds the SSH connections.
	Machines *remote.Machines
}

// Answer is what a tool without effects returns.
type Answer[Out any] struct {
	Text     string
	Data     Out
	Images   []model.Image
	Verbatim bool
}

// Reader defines a tool without effects.
func Reader[In, Out any](spec Spec, read func(context.Context, *Env, In) (Answer[Out], error)) *Tool {
	if spec.Policy == "" {
		spec.Policy = Read
	}
	return define[In, Out](spec, read, func(ctx context.Context, env *Env, in In) (Proposal, error) {
		answer, err := read(ctx, env, in)
		return Result{OK: true, Text: answer.Text, Data: answer.Data, Images: answer.Images, Verbatim: answer.Verbatim}, err
	})
}

// Changer defines a tool that proposes file changes.
func Changer[In any](spec Spec, plan func(context.Context, *Env, In) (change.Plan, error)) *Tool {
	spec.Policy = Write
	return define[In, ChangeData](spec, plan, func(ctx context.Context, env *Env, in In) (Proposal, error) {
		files, err := plan(ctx, env, in)
		return Changes(files), err
	})
}

// AnyChanger is Changer for a tool whose file may also be on another machine,
// where no undo reaches. It proposes [Changes], or an [Action] there.
func AnyChanger[In any](spec Spec, plan func(context.Context, *Env, In) (Proposal, error)) *Tool {
	spec.Policy = Write
	return define[In, ChangeData](spec, plan, plan)
}

// Changes returns the proposal to carry out a plan.
func Changes(plan change.Plan) Proposal {
	if plan.Rows != nil {
		return RowChanges{plan.Rows}
	}
	return FileChanges{plan}
}

// Commander defines a tool that proposes a command.
func Commander[In any](spec Spec, plan func(context.Context, *Env, In) (Invocation, error)) *Tool {
	spec.Policy = Command
	return define[In, CommandData](spec, plan, func(ctx context.Context, env *Env, in In) (Proposal, error) {
		return plan(ctx, env, in)
	})
}

func define[In, Out any](spec Spec, handler any, plan func(context.Context, *Env, In) (Proposal, error)) *Tool {
	t := &Tool{Spec: spec, Source: "builtin", handler: handler, inputType: reflect.TypeFor[In]()}
	t.input = sync.OnceValue(func() *jsonschema.Schema { return inputSchema(reflect.TypeFor[In]()) })
	t.output = sync.OnceValue(func() *jsonschema.Schema { return schemaFor(reflect.TypeFor[Out]()) })
	if spec.Policy == Network {
		t.output = sync.OnceValue(schemaOrPreview[Out])
	}
	t.plan = func(ctx context.Context, env *Env, arguments json.RawMessage) (Proposal, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, invalidArguments(t, err.Error())
		}
		return plan(ctx, env, in)
	}
	return t
}

// Plan runs the tool on arguments that [Tool.Validate] returned.
func (t *Tool) Plan(ctx context.Context, env *Env, arguments json.RawMessage) (Proposal, error) {
	return t.plan(ctx, env, arguments)
}

// InputSchema describes the arguments. The caller must not change it.
func (t *Tool) InputSchema() *jsonschema.Schema { return t.input() }

// OutputSchema describes a result's data. The caller must not change it.
func (t *Tool) OutputSchema() *jsonschema.Schema { return t.output() }

func (t *Tool) handlerName() string {
	name := runtime.FuncForPC(reflect.ValueOf(t.handler).Pointer()).Name()
	return strings.TrimPrefix(name, "tend/internal/")
}

// Family sets the family of each tool and returns them.
func Family(name string, tools ...*Tool) []*Tool {
	for _, t := range tools {
		t.Family = name
	}
	return tools
}

// Subject returns a call's main argument, for the line that announces it: the
// first one of the schema that was given, shortened and safe for a terminal.
func (t *Tool) Subject(arguments string) string {
	const width = 120
	if t.Spec.Subject != nil {
		return text.VisibleLine(text.Clip(t.Spec.Subject(arguments), width))
	}
	var given map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &given) != nil {
		return ""
	}
	for _, name := range t.InputSchema().PropertyOrder {
		var subject string
		if json.Unmarshal(given[name], &subject) != nil {
			subject = string(given[name])
		}
		if subject != "" {
			return text.VisibleLine(text.Clip(subject, width))
		}
	}
	return ""
}
