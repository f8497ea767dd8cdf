package app

import (
	"cmp"
	"context"
	"slices"

	"tend/internal/agent"
	"tend/internal/executor"
	"tend/internal/executor/policy"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/journal"
	"tend/internal/model"
	"tend/internal/model/connect"
	"tend/internal/process/proc"
	"tend/internal/tool"
	"tend/internal/tool/read"
)

// Conversation is what lasts between turns: the history, the known revisions,
// the grants and the loaded tools. Leaving one for another builds a new value.
type Conversation struct {
	*agent.Agent
	project *Project
}

// Conversation returns the present one. Before [Project.Start] it has no model, and serves single calls.
func (p *Project) Conversation() *Conversation { return p.conversation.Load() }

// Start connects to the model and begins a conversation: the stored one whose id is given, or a new one.
func (p *Project) Start(ctx context.Context, id string) (*Conversation, error) {
	var err error
	p.model, err = p.openModel(ctx, p.attended(p.modelOptions()))
	if err != nil {
		return nil, err
	}
	p.noteBrokenTools()
	p.Schemes[agent.SkillScheme] = tool.FileScheme(p.skills().Find)
	return p.enter(p.Workspace, id)
}

// replace leaves the present conversation for a stored one or, without an id, a new one. Only the mode stays.
func (p *Project) replace(id string) (*Conversation, error) {
	return p.enter(p.Workspace.Fresh(), id)
}

// enter leaves the present conversation untouched after an error.
func (p *Project) enter(files *workspace.Workspace, id string) (*Conversation, error) {
	next := p.newConversation(files, p.Conversation().Executor.Policy.Mode())
	next.Began = "startup"
	if files != p.Workspace {
		next.Began = "clear"
	}
	if id != "" {
		next.Began = "resume"
		if _, err := next.Resume(id); err != nil {
			return nil, err
		}
	}
	previous := p.conversation.Swap(next)
	previous.Close()
	return next, nil
}

func (p *Project) newConversation(files *workspace.Workspace, mode policy.Mode) *Conversation {
	if p.Hooks == nil {
		p.Hooks = p.loadHooks()
	}
	gates := policy.New(mode, files.Root, p.options.Home)
	gates.SetRules(p.rules)
	c := &Conversation{project: p, Agent: &agent.Agent{
		Executor: &executor.Executor{
			Project:  p.Project,
			FrontEnd: p.front.FrontEnd,
			Conversation: executor.Conversation{
				Workspace: files,
				Policy:    gates,
				Toolset:   tool.NewToolset(p.tools, gates.Gate, mode.Organize),
				Revisions: revision.NewLedger(p.Journal.Saved),
				Window:    p.window(),
			},
		},
		Session:     journal.NewID(),
		FrontEnd:    p.front.Name,
		MaxSteps:    cmp.Or(p.options.MaxSteps, p.settings.MaxSteps),
		Effort:      model.Effort(cmp.Or(p.options.Effort, p.settings.Effort)),
		OpenModel:   p.taskModel,
		Store:       p.Sessions(),
		Notes:       p.Notes().Overview,
		Skills:      p.skills(),
		JobsRunning: p.jobsRunning,
	}}
	c.Mention = c.mention
	c.OwnInstructions = p.ownInstructions()
	if p.model != nil {
		c.Executor.Delegate = c.Delegate
		c.use(p.model)
	}
	return c
}

// Turn is [agent.Agent.Turn], in front of the guests.
func (c *Conversation) Turn(ctx context.Context, message agent.Message) agent.Outcome {
	sharing := c.project.front.Sharing
	if sharing == nil {
		return c.Agent.Turn(ctx, message)
	}
	sharing.TurnBegan(message)
	outcome := c.Agent.Turn(ctx, message)
	sharing.TurnEnded(outcome)
	return outcome
}

func (p *Project) jobsRunning() bool {
	return slices.ContainsFunc(p.Runner.Jobs.All(), func(job *proc.Process) bool {
		_, exited := job.Status()
		return !exited || job.Lingers()
	})
}

// use goes on with a model. One that was trained on apply_patch gets it in its first request.
func (c *Conversation) use(connection *connect.Connection) {
	c.SetModel(connection.Provider, connection.Info)
	patch, err := c.Executor.Toolset.Find("apply_patch")
	if err == nil && connection.Info.WritesPatches {
		c.Executor.Toolset.Load(patch)
	}
}

// mention reads an @path, whose text reaches the model without being a call's result.
func (c *Conversation) mention(ctx context.Context, env *tool.Env, path string) (tool.Result, error) {
	result, err := read.Mention(ctx, env, path)
	return c.Executor.Redact(result), err
}
