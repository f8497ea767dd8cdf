package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	engine "tend/internal/client/browser"
	"tend/internal/tool"
)

type stateInput struct {
	Action string `json:"action,omitempty" enum:"console,requests,cookies,storage,save,restore" jsonschema:"default: the first four together"`
	Name   string `json:"name,omitempty" jsonschema:"of the state to save or restore"`
	Place
}

type stateData struct {
	Page           *Shown          `json:"page,omitempty"`
	Console        []string        `json:"console,omitempty"`
	Requests       []string        `json:"requests,omitempty" jsonschema:"those that failed"`
	Cookies        []engine.Cookie `json:"cookies,omitempty" jsonschema:"without the values that are kept from scripts"`
	LocalStorage   engine.Items    `json:"local_storage,omitempty"`
	SessionStorage engine.Items    `json:"session_storage,omitempty"`
}

func (f family) state(ctx context.Context, env *tool.Env, in stateInput) (tool.Proposal, error) {
	if in.Action == "restore" {
		return f.restore(env, in)
	}
	tab, err := f.page(ctx, env, in.Place, false)
	if err != nil {
		return nil, err
	} else if in.Action == "save" {
		return f.save(ctx, cmp.Or(in.Name, "default"))
	}
	head, shown := f.describe(ctx, tab)
	report, data := head, stateData{Page: &shown}
	wants := func(action string) bool { return in.Action == "" || in.Action == action }
	console, failed := tab.Logs()
	if wants("console") {
		data.Console, report = console, report+section("Console", console)
	}
	if wants("requests") {
		data.Requests, report = failed, report+section("Failed requests", failed)
	}
	if wants("cookies") {
		data.Cookies, err = tab.Cookies(ctx)
		if err != nil {
			return nil, err
		}
		report += section("Cookies", concealAndList(data.Cookies))
	}
	if wants("storage") {
		data.LocalStorage, data.SessionStorage, err = tab.Storage(ctx)
		if err != nil {
			return nil, err
		}
		report += section("Local storage", listItems(data.LocalStorage)) + section("Session storage", listItems(data.SessionStorage))
	}
	return tool.Result{OK: true, Text: report, Data: data}, nil
}

func section(heading string, lines []string) string {
	if len(lines) == 0 {
		return heading + ": none.\n"
	}
	return heading + ":\n  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n"
}

const valueWidth = 500

// concealAndList drops the values that a site keeps even from its own scripts, as those sign a person in.
func concealAndList(cookies []engine.Cookie) (lines []string) {
	for i, c := range cookies {
		value := text.Clip(c.Value, valueWidth)
		if c.HTTPOnly {
			cookies[i].Value, value = "", "(HttpOnly, not shown)"
		}
		lines = append(lines, fmt.Sprintf("%s%s %s = %s", c.Domain, c.Path, c.Name, value))
	}
	slices.Sort(lines)
	return lines
}

func listItems(items engine.Items) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(items)) {
		lines = append(lines, key+" = "+text.Clip(items[key], valueWidth))
	}
	return lines
}

func size(state engine.State) string {
	return text.Count(len(state.Cookies), "cookie") + " and the local storage of " + text.Count(len(state.Storage), "site")
}

func (f family) save(ctx context.Context, name string) (tool.Proposal, error) {
	path, err := f.browser.StateFile(name)
	if err != nil {
		return nil, err
	}
	state, err := f.browser.State(ctx)
	return tool.Keep{
		Apply:  func(context.Context) error { return state.Save(path) },
		Notice: "The browser's cookies and storage were saved in " + path,
		Result: tool.Result{OK: true, Text: fmt.Sprintf("Saved %s as %s.\n", size(state), name), Data: stateData{}},
	}, err
}

func (f family) restore(env *tool.Env, in stateInput) (tool.Proposal, error) {
	if in.URL != "" {
		return nil, fault.New(fault.Invalid, "restore takes no url. Load the page after it.")
	}
	path, err := f.browser.StateFile(cmp.Or(in.Name, "default"))
	if err != nil {
		return nil, err
	}
	state, err := engine.LoadState(path)
	f.browser.Use(env.Net, env.Programs)
	return tool.Keep{
		Apply:  func(ctx context.Context) error { return f.browser.Restore(ctx, state) },
		Notice: "The browser was given the cookies and storage in " + path,
		Result: tool.Result{OK: true, Text: fmt.Sprintf("Restored %s. A page sees them once it is loaded.\n", size(state)), Data: stateData{}},
	}, err
}
