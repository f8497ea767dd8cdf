package browser

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	engine "tend/internal/client/browser"
	"tend/internal/files/workspace"
	"tend/internal/tool"
)

// step is an action whose arguments have been checked.
type step struct {
	// verb comes before the element's label, and detail is all that would be sent.
	verb, detail string
	needsElement bool
	// onlyLooks is set if it gives the page nothing, and so needs no approval.
	onlyLooks bool
	do        doing
}

type doing func(context.Context, *engine.Tab, engine.Element) (value string, err error)

func silently(do func(*engine.Tab, context.Context, engine.Element) error) doing {
	return func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
		return "", do(tab, ctx, element)
	}
}

func stepFor(env *tool.Env, in actionInput) (step, error) {
	switch in.Action {
	case "click":
		return step{verb: "click", needsElement: true, do: silently((*engine.Tab).Click)}, nil
	case "hover":
		return step{verb: "hover over", needsElement: true, do: silently((*engine.Tab).Hover)}, nil
	case "type":
		return typing(in)
	case "select":
		return selecting(in)
	case "press":
		key, err := engine.ParseKey(cmp.Or(in.Key, in.words()))
		return step{verb: "press " + cmp.Or(in.Key, in.words()) + " in", do: func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
			if in.Part == (Part{}) {
				if err := tab.CheckFocus(ctx); err != nil {
					return "", err
				}
			}
			return "", tab.Press(ctx, element, key)
		}}, err
	case "scroll":
		if in.Part == (Part{}) {
			in.Direction = cmp.Or(in.Direction, "down")
		}
		return step{verb: "scroll " + cmp.Or(in.Direction, "to"), do: func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
			return tab.Scroll(ctx, element, in.Direction)
		}}, nil
	case "wait":
		return waiting(in)
	case "upload":
		return uploading(env, in)
	case "evaluate":
		if strings.TrimSpace(in.Script) == "" || in.Part != (Part{}) {
			return step{}, fault.New(fault.Invalid, "evaluate needs script, and takes no ref or selector.")
		}
		return step{verb: "run a script", detail: in.Script, do: func(ctx context.Context, tab *engine.Tab, _ engine.Element) (string, error) {
			value, err := tab.Evaluate(ctx, in.Script)
			return cmp.Or(value, `""`), err
		}}, nil
	}
	by, verb := map[string]int{"back": -1, "forward": 1}[in.Action], "go "+in.Action+" from a page"
	if by == 0 {
		verb = "reload a page"
	}
	return step{verb: verb, do: func(ctx context.Context, tab *engine.Tab, _ engine.Element) (string, error) {
		return "", tab.Step(ctx, by)
	}}, nil
}

func typing(in actionInput) (step, error) {
	if in.Text == nil {
		return step{}, fault.New(fault.Invalid, `type needs text. Give "" to empty the field.`)
	}
	s := step{verb: "type in", detail: fmt.Sprintf("%q", *in.Text), needsElement: true}
	if in.Submit {
		s.detail += ", and then Enter"
	}
	enter, err := engine.ParseKey("Enter")
	s.do = func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
		if err := tab.Type(ctx, element, *in.Text); err != nil || !in.Submit {
			return "", err
		}
		return "", tab.Press(ctx, engine.Element{}, enter)
	}
	return s, err
}

func selecting(in actionInput) (step, error) {
	if len(in.Options) == 0 && in.Text != nil {
		in.Options = []string{*in.Text}
	} else if len(in.Options) == 0 {
		return step{}, fault.New(fault.Invalid, "select needs options.")
	}
	return step{verb: "choose in", detail: fmt.Sprintf("%q", in.Options), needsElement: true, do: func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
		return "", tab.Select(ctx, element, in.Options)
	}}, nil
}

func waiting(in actionInput) (step, error) {
	forTime := in.words() == "" && in.Selector == ""
	if in.Ref != "" || forTime && in.Timeout == 0 {
		return step{}, fault.New(fault.Invalid, "wait needs text or selector, or only timeout for a pause. It takes no ref.")
	}
	return step{verb: "wait", onlyLooks: true, do: func(ctx context.Context, tab *engine.Tab, _ engine.Element) (string, error) {
		if !forTime {
			return "", tab.Wait(ctx, in.words(), in.Selector, in.Gone, in.limit())
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(in.limit()):
			return "", nil
		}
	}}, nil
}

func uploading(env *tool.Env, in actionInput) (step, error) {
	if len(in.Paths) == 0 {
		return step{}, fault.New(fault.Invalid, "upload needs paths.")
	}
	s := step{verb: "upload " + text.Count(len(in.Paths), "file") + " with", needsElement: true}
	var files []string
	for _, typed := range in.Paths {
		path, err := env.Files.Existing(typed, workspace.Read)
		if err != nil {
			return s, err
		} else if !path.Info.Mode().IsRegular() {
			return s, fault.New(fault.Invalid, "%s is not a file. Name each file to upload.", path.Name)
		}
		files, s.detail = append(files, path.Abs), s.detail+path.Name+" ("+text.Size(path.Info.Size())+")\n"
	}
	s.do = func(ctx context.Context, tab *engine.Tab, element engine.Element) (string, error) {
		return "", tab.Upload(ctx, element, files)
	}
	return s, nil
}
