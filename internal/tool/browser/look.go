package browser

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/png"
	"strings"

	"tend/internal/base/fault"
	engine "tend/internal/client/browser"
	"tend/internal/format/picture"
	"tend/internal/model"
	"tend/internal/tool"
)

type tabInput struct {
	Place
	Action string `json:"action,omitempty" enum:"open,list,switch,close" jsonschema:"default: open with url, switch with tab, else list"`
}

type tabData struct {
	Page *Shown        `json:"page,omitempty" jsonschema:"the one opened or switched to"`
	Tabs []engine.Info `json:"tabs,omitempty"`
}

func (in tabInput) action() (string, error) {
	switch {
	case in.URL != "" && in.Action != "" && in.Action != "open":
		return "", fault.New(fault.Invalid, "%s takes no url. Name the tab by its number.", in.Action)
	case in.URL == "" && in.Action == "open":
		return "", fault.New(fault.Invalid, "open needs url.")
	case in.URL != "":
		return "open", nil
	case in.Tab != 0:
		return cmp.Or(in.Action, "switch"), nil
	}
	return cmp.Or(in.Action, "list"), nil
}

func (f family) tab(ctx context.Context, env *tool.Env, in tabInput) (answer tool.Answer[tabData], err error) {
	action, err := in.action()
	if err != nil {
		return answer, err
	}
	if action != "list" {
		tab, err := f.page(ctx, env, in.Place, in.Tab == 0)
		if err != nil {
			return answer, err
		}
		if action == "close" {
			tab.Close()
			answer.Text = fmt.Sprintf("Closed tab %d.\n", tab.ID)
		} else {
			outline, _, err := tab.Snapshot(ctx)
			if err != nil {
				return answer, err
			}
			head, shown := f.describe(ctx, tab)
			answer.Text, answer.Data.Page = head+shortOutline(outline, "", env.Budget-min(len(head), env.Budget/2)), &shown
		}
	}
	var list string
	for _, tab := range f.browser.Tabs() {
		info := tab.Info(ctx)
		answer.Data.Tabs, list = append(answer.Data.Tabs, info), list+title(info)+"\n"
	}
	if answer.Data.Page == nil {
		answer.Text += cmp.Or(list, "No tab is open.\n")
	}
	return answer, nil
}

type extractInput struct {
	Place
	Part
	Format string `json:"format,omitempty" enum:"markdown,snapshot" jsonschema:"default: markdown"`
}

func (f family) extract(ctx context.Context, env *tool.Env, in extractInput) (answer tool.Answer[Shown], err error) {
	if in.Format == "snapshot" && in.Part != (Part{}) {
		return answer, fault.New(fault.Invalid, "a snapshot is of the whole page. Leave out ref and selector.")
	}
	tab, element, err := f.element(ctx, env, in.Place, in.Part)
	if err != nil {
		return answer, err
	}
	var content string
	if in.Format == "snapshot" {
		content, _, err = tab.Snapshot(ctx)
	} else {
		content, err = tab.Markdown(ctx, element)
	}
	if err != nil {
		return answer, err
	}
	answer.Text, answer.Data = f.describe(ctx, tab)
	answer.Text += cmp.Or(strings.TrimSpace(content), "It shows no text. A screenshot may tell more.") + "\n"
	return answer, nil
}

type screenshotInput struct {
	Place
	Part
	FullPage bool `json:"full_page,omitempty" jsonschema:"beyond the window"`
	Width    int  `json:"width,omitempty" min:"100" jsonschema:"resizes the window, at first 1280 by 800"`
	Height   int  `json:"height,omitempty" min:"100"`
}

func (f family) screenshot(ctx context.Context, env *tool.Env, in screenshotInput) (answer tool.Answer[Shown], err error) {
	if max(in.Width, in.Height) > engine.MaxSide {
		return answer, fault.New(fault.TooLarge, "a window has at most %d pixels a side.", engine.MaxSide)
	}
	tab, element, err := f.element(ctx, env, in.Place, in.Part)
	if err == nil && in.Width+in.Height > 0 {
		err = tab.Resize(ctx, in.Width, in.Height)
	}
	if err != nil {
		return answer, err
	}
	encoded, cut, err := tab.Screenshot(ctx, element, in.FullPage)
	if err != nil {
		return answer, err
	}
	image, err := picture.Prepare(encoded)
	if err != nil {
		return answer, err
	}
	answer.Images = []model.Image{image}
	answer.Text, answer.Data = f.describe(ctx, tab)
	what := "the window"
	if in.FullPage {
		what = "the whole page"
	}
	answer.Text += "A picture of " + cmp.Or(element.Label, what) + ".\n"
	if cut {
		answer.Text += fmt.Sprintf("It ends after %d pixels. Scroll, and take the window, for the rest.\n", engine.MaxSide)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(encoded)); err == nil && max(size.Width, size.Height) > picture.MaxSide {
		answer.Text += fmt.Sprintf("It is scaled down from %d by %d pixels. For small print, take the window or an element.\n", size.Width, size.Height)
	}
	return answer, nil
}
