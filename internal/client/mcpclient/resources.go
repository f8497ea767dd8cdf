package mcpclient

import (
	"cmp"
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// Scheme is what a resource's address starts with, before "://".
const Scheme = "mcp"

// Address returns the path by which a resource is read.
func (s *Server) Address(uri string) string { return Scheme + "://" + Key(s.Config.Name) + "/" + uri }

func (s *Server) describe(uri, description string) string {
	return text.VisibleLine(strings.TrimSpace(s.Address(uri) + "  " + Brief(description)))
}

// Resources lists the server's resources and their templates, one a line.
func (s *Server) Resources(ctx context.Context) ([]string, error) {
	return request(ctx, s, func(ctx context.Context, l *link) (lines []string, err error) {
		if l.offers().Resources == nil {
			return nil, nil
		}
		resources, err := collect(l.session.Resources(ctx, nil))
		for _, r := range resources {
			lines = append(lines, s.describe(r.URI, cmp.Or(r.Description, r.Name)))
		}
		templates, _ := collect(l.session.ResourceTemplates(ctx, nil)) // many servers do not know the request
		for _, t := range templates {
			lines = append(lines, s.describe(t.URITemplate, cmp.Or(t.Description, t.Name)))
		}
		return lines, err
	})
}

// Read returns a resource's bytes. Of one with several parts, the texts are joined.
func (s *Server) Read(ctx context.Context, uri string) (data []byte, mediaType string, err error) {
	result, err := request(ctx, s, func(ctx context.Context, l *link) (*mcp.ReadResourceResult, error) {
		return l.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	})
	if fault.Is(err, fault.Invalid) || fault.Is(err, fault.NotFound) { // the address is the only parameter
		return nil, "", fault.New(fault.NotFound, "%s. Read %s for a list of its resources.", strings.TrimSuffix(err.Error(), "."), s.Address(""))
	} else if err != nil {
		return nil, "", err
	}
	if parts := result.Contents; len(parts) == 1 && parts[0] != nil {
		return append(parts[0].Blob, parts[0].Text...), parts[0].MIMEType, nil
	}
	var joined Output
	for _, part := range result.Contents {
		s.add(&joined, &mcp.EmbeddedResource{Resource: part})
	}
	return []byte(joined.Text), "text/plain", nil
}
