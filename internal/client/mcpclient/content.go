package mcpclient

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/text"
	"tend/internal/format/picture"
	"tend/internal/model"
)

const maxImages = 8

// Output is what a tool or a prompt gave, in the forms that a model takes.
type Output struct {
	Text       string
	Images     []model.Image
	Structured any
}

func (o *Output) say(format string, args ...any) {
	if o.Text != "" && !strings.HasSuffix(o.Text, "\n") {
		o.Text += "\n"
	}
	o.Text += fmt.Sprintf(format, args...)
}

func (s *Server) add(o *Output, content mcp.Content) {
	switch c := content.(type) {
	case *mcp.TextContent:
		o.say("%s", c.Text)
	case *mcp.ImageContent:
		o.addImage(c.Data)
	case *mcp.AudioContent:
		o.say("[audio (%s, %s) was left out]", c.MIMEType, text.Size(int64(len(c.Data))))
	case *mcp.ResourceLink:
		o.say("%s", s.describe(c.URI, cmp.Or(c.Description, c.Name)))
	case *mcp.EmbeddedResource:
		switch r := c.Resource; {
		case r == nil:
		case r.Blob == nil:
			o.say("[%s]\n%s", s.Address(r.URI), r.Text)
		case strings.HasPrefix(r.MIMEType, "image/"):
			o.addImage(r.Blob)
		default:
			o.say("[%s (%s, %s) was left out; read it if you need it]", s.Address(r.URI), cmp.Or(r.MIMEType, "binary"), text.Size(int64(len(r.Blob))))
		}
	default:
		o.say("[content of an unknown kind was left out]")
	}
}

// addImage lets through only what a provider would take, as a bad image would fail every later request.
func (o *Output) addImage(data []byte) {
	if len(o.Images) == maxImages {
		o.say("[an image was left out: only %d are passed on]", maxImages)
	} else if image, err := picture.Prepare(data); err != nil {
		o.say("[an image was left out: %v]", err)
	} else {
		o.Images = append(o.Images, image)
		o.say("(image: %s)", image.MediaType)
	}
}
