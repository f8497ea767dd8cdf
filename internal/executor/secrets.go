package executor

import (
	"bytes"
	"cmp"
	"encoding/json"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/process/secret"
	"tend/internal/tool"
)

// Redact returns a result without its secrets. Every call's result passes here, and so must a mention's.
func (e *Executor) Redact(result tool.Result) tool.Result {
	shown := e.Secrets.Text(result.Text) // first, as it may lead to secrets that the data has too
	result.Text = ""
	result = secret.Redact(e.Secrets, result)
	result.Text = shown
	return result
}

// redactEffect returns an effect as events carry it. A question is not redacted: the person must see what they approve.
func (e *Executor) redactEffect(effect policy.Effect) policy.Effect {
	switch effect := effect.(type) {
	case policy.FileChange:
		effect.Preview = secret.Redact(e.Secrets, effect.Preview)
		return effect
	case policy.Command:
		effect.Script = e.Secrets.Text(effect.Script)
		effect.Body = e.Secrets.Text(effect.Body)
		return effect
	case policy.Action:
		return secret.Redact(e.Secrets, effect)
	}
	return effect
}

// refuseMarkers keeps a secret's marker from taking the secret's place in a file or anywhere else.
func (e *Executor) refuseMarkers(c *running, proposal tool.Proposal) error {
	switch p := proposal.(type) {
	case tool.FileChanges:
		return e.refuseMarkersInFiles(c, p.Plan)
	case tool.Action:
		if p.Preview != nil {
			return e.Secrets.RefuseAdded(sides(*p.Preview))
		}
		return e.Secrets.RefuseAdded("", c.argumentText())
	case tool.Invocation, tool.RowChanges:
		return e.Secrets.RefuseAdded("", c.argumentText())
	}
	return nil
}

func (e *Executor) refuseMarkersInFiles(c *running, plan change.Plan) error {
	var err error
	for _, part := range plan.Parts {
		err = cmp.Or(err, e.refuseMarkersIn(part.Before, part.After, part.Encoding))
	}
	for _, item := range plan.Items {
		switch {
		case item.After == nil || item.After.Data == nil:
		case len(plan.Parts) == 0 && bytes.HasPrefix(item.After.Data, []byte("PK\x03\x04")): // a document's bytes do not show its text
			err = cmp.Or(err, e.Secrets.RefuseAdded("", c.argumentText()))
		case item.Before == nil:
			err = cmp.Or(err, e.refuseMarkersIn(nil, item.After.Data, item.After.Encoding))
		default:
			err = cmp.Or(err, e.refuseMarkersIn(item.Before.Data, item.After.Data, item.After.Encoding))
		}
	}
	return err
}

func (e *Executor) refuseMarkersIn(before, after []byte, encoding string) error {
	decoded := func(raw []byte) []byte {
		if doc, err := text.Decode(raw, encoding); err == nil {
			return doc.Body
		}
		return raw
	}
	after = decoded(after)
	if !secret.MayHoldMarker(after) {
		return nil
	}
	return e.Secrets.RefuseAdded(string(decoded(before)), string(after))
}

// sides returns the lines that a preview's diffs remove, and those that they add.
func sides(preview change.Preview) (removed, added string) {
	var old, updated bytes.Buffer
	for _, diff := range preview.Diffs {
		for _, hunk := range diff.Hunks {
			for _, line := range hunk.Lines {
				switch line.Op {
				case '-':
					old.WriteString(line.Text + "\n")
				case '+':
					updated.WriteString(line.Text + "\n")
				}
			}
		}
	}
	return old.String(), updated.String()
}

// argumentText returns the strings of the call's arguments, one a line.
func (c *running) argumentText() string {
	var out bytes.Buffer
	decoder := json.NewDecoder(bytes.NewReader(c.arguments))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if word, ok := token.(string); ok {
			out.WriteString(word + "\n")
		}
	}
	return out.String()
}

// explainMarker adds the likely cause to a failure to find text that has a marker in it.
func (e *Executor) explainMarker(c *running, err error) error {
	if !fault.Is(err, fault.NoMatch) {
		return err
	}
	if marker := e.Secrets.Added("", c.argumentText()); marker != "" {
		return fault.New(fault.NoMatch, "%s stands for a secret, so the file has other text there. Match only what is around it. %s", marker, fault.From(err).Message)
	}
	return err
}
