package browser

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"tend/internal/base/fault"
)

// Type replaces what a field holds.
func (t *Tab) Type(ctx context.Context, element Element, words string) error {
	const prepare = `function (words) {
		if (this.matches(":disabled") || this.readOnly) throw "that field cannot be changed at present.";
		if (this.matches("input") && /^(date|time|month|week|color|range)/.test(this.type)) {
			// React ignores a value that is assigned in the usual way.
			const before = this.value, set = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.bind(this);
			set(words);
			if (this.value != words.toLowerCase() && this.value != words) { set(before); throw "a field of type " + this.type + " does not take that. Dates are written 2030-01-31, and times 13:45."; }
			this.focus();
			for (const name of ["input", "change"]) this.dispatchEvent(new Event(name, {bubbles: true, composed: true}));
			return "set";
		}
		const field = this.matches("textarea, input:not([type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset], [type=image])");
		if (!field && !this.isContentEditable) throw "that element takes no text. Use click, select or upload.";
		this.focus();
		if (!this.getRootNode().activeElement?.contains(this) || !this.matches(":focus") && field) throw "that field cannot take the focus. It may be hidden.";
		field ? this.select() : this.ownerDocument.getSelection().selectAllChildren(this);
		return "";
	}`
	var state string
	switch err := t.runOn(ctx, element, &state, prepare, words); {
	case err != nil || state == "set":
		return err
	case words == "":
		return t.Press(ctx, Element{}, Key{code: '\b'})
	}
	// Codes and masked fields need a real key for each character. A longer text is inserted, but for its end.
	const mostKeys = 32
	start := len(words)
	for start > 0 && len(words)-start < mostKeys && words[start-1] >= ' ' && words[start-1] <= '~' {
		start--
	}
	if start > 0 {
		start = max(start, len(words)-1)
		if err := do(ctx, t.session, input.InsertText, input.InsertTextParams{Text: words[:start]}); err != nil {
			return err
		}
	}
	for _, code := range words[start:] {
		if err := t.Press(ctx, Element{}, Key{code: code}); err != nil {
			return err
		}
	}
	return nil
}

// Select chooses the options of a list by their labels or values.
func (t *Tab) Select(ctx context.Context, element Element, choices []string) error {
	const choose = `function (choices) {
		if (!this.matches("select")) throw "that element is not a <select>. Click it, and then click the option.";
		if (this.matches(":disabled")) throw "that list is disabled.";
		if (choices.length > 1 && !this.multiple) throw "that list takes one option.";
		const options = [...this.options].filter(o => !o.matches(":disabled"));
		const chosen = choices.map(c => {
			const found = options.find(o => o.label == c) ?? options.find(o => o.value == c);
			if (!found) throw "there is no option " + JSON.stringify(c) + ". There are: " + options.map(o => o.label).join(", ");
			return found;
		});
		this.selectedIndex = -1;
		for (const option of chosen) option.selected = true;
		for (const name of ["input", "change"]) this.dispatchEvent(new Event(name, {bubbles: true}));
	}`
	return t.runOn(ctx, element, nil, choose, choices)
}

// Key is a key with its modifiers.
type Key struct {
	code      rune
	modifiers kb.Modifier
}

// ParseKey reads a key such as "Enter", "a" or "Control+Shift+ArrowLeft".
func ParseKey(typed string) (key Key, err error) {
	modifiers := map[string]kb.Modifier{
		"alt": kb.ModifierAlt, "control": kb.ModifierCtrl, "ctrl": kb.ModifierCtrl, "meta": kb.ModifierMeta, "cmd": kb.ModifierMeta, "shift": kb.ModifierShift,
	}
	name := typed
	for {
		first, rest, _ := strings.Cut(name, "+")
		modifier, known := modifiers[strings.ToLower(first)]
		if !known || rest == "" {
			break
		}
		key.modifiers, name = key.modifiers|modifier, rest
	}
	if utf8.RuneCountInString(name) == 1 {
		key.code, _ = utf8.DecodeRuneInString(name)
		if key.modifiers&^kb.ModifierShift != 0 {
			key.code = unicode.ToLower(key.code)
		} else if key.modifiers != 0 {
			key.code = unicode.ToUpper(key.code)
		}
		return key, nil
	}
	if short, known := map[string]string{"space": " ", "esc": "Escape", "return": "Enter"}[strings.ToLower(name)]; known {
		name = short
	}
	for code, known := range kb.Keys {
		if name != "" && (strings.EqualFold(known.Key, name) || strings.EqualFold(known.Key, "Arrow"+name)) {
			key.code = code
			return key, nil
		}
	}
	return key, fault.New(fault.Invalid, "%q is not a key. Give one such as Enter, Tab, Escape, ArrowDown or Control+a.", typed)
}

// Press presses a key, in an element or wherever the focus is.
func (t *Tab) Press(ctx context.Context, element Element, key Key) error {
	if element.node != 0 {
		const focus = `function () {
			this == this.ownerDocument.body && !this.isContentEditable ? this.ownerDocument.activeElement?.blur() : this.focus();
			const active = this.getRootNode().activeElement;
			if (active != this && !(this.isContentEditable && active?.isContentEditable && active.contains(this)))
				throw "that element cannot take the focus. Click it, or leave it out to press the key where the focus is.";
		}`
		if err := t.runOn(ctx, element, nil, focus); err != nil {
			return err
		}
	}
	for _, event := range kb.Encode(key.code) {
		event.Modifiers |= int64(key.modifiers)
		if event.Type == kb.KeyChar && key.modifiers&^kb.ModifierShift != 0 {
			continue // a shortcut types nothing
		}
		if err := do(ctx, t.session, input.DispatchKeyEvent, *event); err != nil {
			return err
		}
	}
	return nil
}

// CheckFocus fails if a key would go to a frame of another site, which an approval for the page does not cover.
func (t *Tab) CheckFocus(ctx context.Context) error {
	const check = `function () {
		for (let e = document.activeElement; e; e = (e.shadowRoot ?? e.contentDocument)?.activeElement)
			if (e.contentWindow && !e.contentDocument) throw "the focus is in a frame of another site. Name the element there with ref.";
	}`
	return t.runOn(ctx, Element{}, nil, check)
}

// Scroll moves the page, or what holds an element, and says where it now is.
// Without a direction, it brings the element into view.
func (t *Tab) Scroll(ctx context.Context, element Element, direction string) (where string, err error) {
	const scroll = `function (direction) {
		const page = (this.ownerDocument ?? this).scrollingElement;
		const scrolls = e => e.scrollHeight > e.clientHeight && (e == page || /auto|scroll/.test(getComputedStyle(e).overflowY));
		let box = this.ownerDocument ? this : scrolls(page) ? page : document.elementFromPoint(innerWidth / 2, innerHeight / 2);
		while (box && !scrolls(box)) box = box.parentElement;
		box ??= page;
		const step = box.clientHeight * 0.9, top = {up: -step, down: step, top: -box.scrollHeight, bottom: box.scrollHeight}[direction];
		direction ? box.scrollBy({top, behavior: "instant"}) : this.scrollIntoView({block: "center", behavior: "instant"});
		return "Pixels " + Math.round(box.scrollTop) + " to " + Math.round(box.scrollTop + box.clientHeight) + " of " + box.scrollHeight + " are in view.";
	}`
	err = t.runOn(ctx, element, &where, scroll, direction)
	return where, err
}

// Upload gives files to a file field, or to the chooser that a click on the element opens.
func (t *Tab) Upload(ctx context.Context, element Element, paths []string) error {
	var isField bool
	if err := t.runOn(ctx, element, &isField, `function () {
		if (this.matches(":disabled")) throw "that element is disabled.";
		return this.matches("input[type=file]");
	}`); err != nil {
		return err
	}
	if !isField {
		t.locked(func() { t.chooser = 0 })
		if err := t.Click(ctx, element); err != nil {
			return err
		}
		waiting, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		var field cdp.BackendNodeID
		if until(waiting, func() bool { t.locked(func() { field = t.chooser }); return field != 0 }) != nil {
			return fault.New(fault.Failed, "%s was clicked, but asked for no file. Name the file field.", element.Label)
		}
		element.node = field
	}
	if err := t.runOn(ctx, element, nil, `function (count) { if (count > 1 && !this.multiple) throw "that field takes one file." }`, len(paths)); err != nil {
		return err
	}
	return do(ctx, t.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: element.node})
}
