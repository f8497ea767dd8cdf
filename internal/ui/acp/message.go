package acp

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/agent"
	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/format/picture"
)

// draft is a message that is being put together from a prompt's blocks.
type draft struct {
	agent.Message
	files *workspace.Workspace
	// room is how many bytes of embedded text may still be attached.
	room int
}

// compose turns a linked file into an @path, so that it meets the same rules and counts as read.
func compose(e *executor.Executor, blocks []sdk.ContentBlock) (agent.Message, error) {
	const mostAttached = 1 << 20
	d := &draft{files: e.Workspace, room: mostAttached}
	if e.Window > 0 {
		d.room = e.Budget()
	}
	for _, block := range blocks {
		var err error
		switch {
		case block.Text != nil:
			d.say(block.Text.Text)
		case block.Image != nil:
			err = d.addImage(block.Image.Data)
		case block.ResourceLink != nil:
			d.link(block.ResourceLink.Uri)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			d.embed(*block.Resource.Resource.TextResourceContents)
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			err = d.embedBlob(*block.Resource.Resource.BlobResourceContents)
		default:
			err = fault.New(fault.Unsupported, "a message can hold text, images and files, and this one holds something else. Send it without that.")
		}
		if err != nil {
			return agent.Message{}, err
		}
	}
	if strings.TrimSpace(d.Text) == "" && len(d.Images) == 0 {
		return agent.Message{}, fault.New(fault.Invalid, "the message is empty. Say what you want done.")
	}
	d.Attached = e.Secrets.Text(d.Attached)
	return d.Message, nil
}

// say keeps the words of neighbouring blocks apart.
func (d *draft) say(words string) {
	if d.Text != "" && words != "" && d.Text == strings.TrimRightFunc(d.Text, unicode.IsSpace) && words == strings.TrimLeftFunc(words, unicode.IsSpace) {
		d.Text += " "
	}
	d.Text += words
}

// quote adds words in which an @ means nothing.
func (d *draft) quote(words string) {
	d.say(words)
	d.Literal = append(d.Literal, text.Span{Start: len(d.Text) - len(words), End: len(d.Text)})
}

func (d *draft) addImage(encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fault.New(fault.Invalid, "an image is not in base64 (%v), so nothing was sent. Attach it again.", err)
	}
	image, err := picture.Prepare(data)
	if err != nil {
		return fmt.Errorf("nothing was sent, because of an image: %w", err)
	}
	d.Images = append(d.Images, image)
	return nil
}

// fileOf returns the path that a file: address names, or "", and the lines in it as a selector.
func fileOf(uri string) (path, selector string) {
	address, err := url.Parse(uri)
	if err != nil {
		return "", ""
	}
	path = workspace.PathOfURL(address)
	if path == "" {
		return "", ""
	}
	// Editors write #L10, #L10:20 or #L10-L20.
	if lines := strings.NewReplacer("L", "", ":", "-").Replace(address.Fragment); lines != "" && strings.Trim(lines, "0123456789-") == "" {
		selector = ":" + lines
	}
	return path, selector
}

func (d *draft) name(path string) string { return d.files.Name(workspace.Physical(path)) }

func (d *draft) link(uri string) {
	switch path, selector := fileOf(uri); {
	case path == "":
		d.quote(uri)
	case strings.ContainsAny(path, "\"`\n"):
		d.quote(d.name(path) + selector) // no @path can hold these, so the model reads it itself
	default:
		d.say(`@"` + d.name(path) + selector + `"`)
	}
}

func (d *draft) isPrivate(path string) bool {
	return path != "" && (d.files.IsPrivate(path) || d.files.IsPrivate(workspace.Physical(path)))
}

// embed attaches the editor's own text where that is not simply the file on disk, as with a selection or unsaved work.
func (d *draft) embed(resource sdk.TextResourceContents) {
	path, selector := fileOf(resource.Uri)
	if path != "" && selector == "" && onDisk(path, resource.Text) || d.isPrivate(path) {
		d.link(resource.Uri) // of a private file, this leaves a notice
		return
	}
	name := resource.Uri
	if path != "" {
		name = d.name(path) + selector
	}
	d.quote(name)
	content := text.Head(resource.Text, d.room)
	d.room -= len(content)
	if len(content) < len(resource.Text) {
		content += fmt.Sprintf("\n[cut after %s of %s]", text.Size(int64(len(content))), text.Size(int64(len(resource.Text))))
	}
	d.Attached += fmt.Sprintf("\n\n<attached>\n%s, as the editor has it:\n%s\n</attached>", name, strings.TrimSuffix(content, "\n"))
}

func onDisk(path, content string) bool {
	if state, err := change.Stat(path); err != nil || state.Kind != change.File || state.Size != int64(len(content)) {
		return false
	}
	digest, _ := change.DigestFile(path) // an unreadable file has none
	return digest == change.Digest([]byte(content))
}

func (d *draft) embedBlob(resource sdk.BlobResourceContents) error {
	path, _ := fileOf(resource.Uri)
	switch {
	case resource.MimeType != nil && strings.HasPrefix(*resource.MimeType, "image/") && !d.isPrivate(path):
		return d.addImage(resource.Blob)
	case path == "":
		d.quote(resource.Uri + " (not attached: it is neither text nor an image)")
	default:
		d.link(resource.Uri)
	}
	return nil
}
