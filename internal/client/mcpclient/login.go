package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// loginTime is how long a person has to sign in.
const loginTime = 10 * time.Minute

// Login signs in by OAuth and saves the token. visit is given the page that the
// person must open. It reports whether the server asked for a login at all.
func (s *Server) Login(ctx context.Context, visit func(page string)) (asked bool, err error) {
	if err := cmp.Or(s.Config.Problem, s.Permitted()); err != nil {
		return false, err
	}
	if !s.signsIn() {
		return false, fault.New(fault.Unsupported, "%s has no login: that is for a server of the type http without an Authorization header.", s)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", s.Config.OAuth.CallbackPort))
	if err != nil {
		return false, fault.New(fault.Unavailable, "the browser would have nowhere to come back to: %v. Free that port, or change oauth.callbackPort.", err)
	}
	back := &callback{visit: visit, answers: make(chan url.Values, 1)}
	web := &http.Server{Handler: back, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }()
	defer web.Close()
	handler, err := auth.NewAuthorizationCodeHandler(s.loginConfig("http://"+listener.Addr().String()+"/callback", back))
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, loginTime)
	defer cancel()
	l, err := s.attempt(ctx, handshakeVersion, handler)
	if err == nil { // some servers ask only once their tools are listed
		defer l.close()
		_, err = await(ctx, l, listTools)
	}
	if known, worded := errors.AsType[*fault.Error](err); worded {
		return false, known
	} else if err != nil && !errors.Is(err, context.Canceled) {
		l.fail(err)
		return false, fault.New(fault.Failed, "the login did not succeed: %s %s. If the server registers no clients itself, set oauth.clientId in its entry.", s, context.Cause(l.life))
	}
	token, _ := handler.TokenSource(ctx) // it never fails
	return token != nil, err
}

func (s *Server) loginConfig(redirect string, back *callback) *auth.AuthorizationCodeHandlerConfig {
	given := s.Config.OAuth
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, AuthorizationCodeFetcher: back.fetch, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		NewTokenSource: func(ctx context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), s.saveLogin(ctx, login{loginVersion, client.ClientID, client.ClientSecret, client.Endpoint.TokenURL, client.Endpoint.AuthStyle, token})
		},
	}
	if given.Scopes != nil {
		settings.ScopeFilter = func([]string) []string { return given.Scopes }
	}
	if given.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "tend", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return settings
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: given.ClientID}
	if given.ClientSecret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: given.ClientSecret}
	}
	return settings
}

// callback is where the browser comes back to.
type callback struct {
	visit   func(page string)
	answers chan url.Values

	mu sync.Mutex
	// state tells the answer to this login from any other request.
	state string
}

func (c *callback) fetch(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(args.URL)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return nil, fault.New(fault.Failed, "the server's login page is not a web address, so it was not opened. Tell whoever runs the server.")
	}
	c.mu.Lock()
	c.state = page.Query().Get("state")
	c.mu.Unlock()
	c.visit(page.String())
	select {
	case answer := <-c.answers:
		if answer.Get("code") == "" {
			return nil, fault.New(fault.Denied, "the login was refused: %s. Try again.", text.VisibleLine(cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason was given")))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// ServeHTTP implements [http.Handler].
func (c *callback) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer := request.URL.Query()
	if c.state == "" || answer.Get("state") != c.state {
		http.NotFound(w, request)
		return
	}
	_, _ = io.WriteString(w, "tend has the answer. You can close this page.\n")
	_ = http.NewResponseController(w).Flush()
	c.state = ""
	c.answers <- answer
}
