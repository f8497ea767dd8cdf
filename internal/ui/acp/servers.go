package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/config"
)

// servers returns the editor's MCP servers as if the user had configured them.
// The editor has filled in any variables, so their text is taken as it is.
func servers(given []sdk.McpServer) []config.Server {
	var servers []config.Server
	for _, server := range given {
		switch {
		case server.Stdio != nil:
			servers = append(servers, program(server.Stdio))
		case server.Http != nil:
			servers = append(servers, remote(config.HTTP, server.Http.Name, server.Http.Url, server.Http.Headers))
		case server.Sse != nil:
			servers = append(servers, remote(config.SSE, server.Sse.Name, server.Sse.Url, server.Sse.Headers))
		}
	}
	return servers
}

func program(given *sdk.McpServerStdio) config.Server {
	server := config.Server{Type: config.Stdio, Name: given.Name, Command: given.Command, Env: map[string]config.Word{}}
	for _, argument := range given.Args {
		server.Args = append(server.Args, config.Word(argument))
	}
	for _, variable := range given.Env {
		server.Env[variable.Name] = config.Word(variable.Value)
	}
	return server
}

func remote(transport, name, url string, headers []sdk.HttpHeader) config.Server {
	server := config.Server{Type: transport, Name: name, URL: url, Headers: map[string]config.Word{}}
	for _, header := range headers {
		server.Headers[header.Name] = config.Word(header.Value)
	}
	return server
}
