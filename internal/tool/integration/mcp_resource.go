package integration

import (
	"bytes"
	"cmp"
	"context"
	"mime"
	"net/url"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/mcpclient"
	"tend/internal/files/revision"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/tool"
)

// Resources is the reader of mcp://SERVER/URI. Without a URI, it lists the server's resources.
func Resources(servers []*mcpclient.Server) tool.Scheme {
	return func(ctx context.Context, env *tool.Env, address string) (tool.Resource, error) {
		name, selected := format.CutSelector(address)
		name, _ = revision.CutTag(name)
		resource, err := readResource(ctx, env, servers, name)
		resource.Selector = selected
		if fault.Is(err, fault.NotFound) && name != address {
			if whole, err := readResource(ctx, env, servers, address); err == nil { // such as urn:ticket:42
				return whole, nil
			}
		}
		return resource, err
	}
}

// FindServer returns the server with a name, as it was written or as it stands in a tool's.
func FindServer(servers []*mcpclient.Server, name string) (*mcpclient.Server, error) {
	var names []string
	for _, server := range servers {
		names = append(names, mcpclient.Key(server.Config.Name))
	}
	if i := slices.Index(names, mcpclient.Key(name)); i >= 0 {
		return servers[i], nil
	}
	return nil, fault.New(fault.NotFound, "there is no MCP server named %q. The configured ones are: %s.", text.Clip(name, 80), cmp.Or(strings.Join(names, ", "), "none"))
}

func readResource(ctx context.Context, env *tool.Env, servers []*mcpclient.Server, address string) (tool.Resource, error) {
	name, uri, _ := strings.Cut(address, "/")
	server, err := FindServer(servers, name)
	if err != nil {
		return tool.Resource{}, err
	}
	if err := cmp.Or(server.Permitted(), checkPrivacy(env, uri)); err != nil {
		return tool.Resource{}, err
	}
	var data []byte
	var mediaType string
	if uri == "" {
		var lines []string
		lines, err = server.Resources(ctx)
		data = []byte(cmp.Or(strings.Join(lines, "\n"), "It lists no resources.") + "\n")
	} else {
		data, mediaType, err = server.Read(ctx, uri)
	}
	mediaType, _, _ = mime.ParseMediaType(mediaType) // without one, the content tells
	return tool.Resource{Name: server.Address(uri), Content: bytes.NewReader(data), Size: int64(len(data)), MediaType: mediaType}, err
}

// checkPrivacy keeps a server for files from being a way around the private ones, as nobody is asked about a read.
func checkPrivacy(env *tool.Env, uri string) error {
	file, err := url.Parse(uri)
	if err == nil && file.Scheme == "file" {
		if strings.EqualFold(file.Host, "localhost") {
			file.Host = ""
		}
		path := cmp.Or(file.Host+file.Path, file.Opaque)
		if env.Files.IsPrivate(workspace.Physical(path)) || env.Files.IsPrivate(path) {
			return fault.New(fault.Private, "%s is private, so it cannot be read. Ask the user for what you need from it.", text.Clip(uri, 200))
		}
	}
	return nil
}
