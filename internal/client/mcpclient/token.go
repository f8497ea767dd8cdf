package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/oauth2"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/config"
	"tend/internal/files/change"
	"tend/internal/process/shell"
)

const loginVersion = 1

// login is what it takes to use and renew a token. It belongs to a server's
// address, not its name, so that another entry of that name never gets it.
type login struct {
	Version      int              `json:"version"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Token        *oauth2.Token    `json:"token"`
}

// signsIn reports whether the server may use OAuth, which a header of the user's rules out.
func (s *Server) signsIn() bool {
	for name := range s.Config.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	return s.Config.Type == config.HTTP
}

func (s *Server) logins() ownfiles.Folder {
	return ownfiles.Folder{Dir: s.options.Logins, Noun: "login", Limit: math.MaxInt}
}

func (s *Server) loginName() string { return change.Digest([]byte(s.Config.URL))[:32] + ".json" }

func (s *Server) saveLogin(ctx context.Context, saved login) error {
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return s.logins().Put(ctx, s.loginName(), bytes.NewReader(data), true)
}

func (s *Server) loadLogin() (saved login, found bool) {
	data, err := os.ReadFile(filepath.Join(s.options.Logins, s.loginName()))
	found = err == nil && json.Unmarshal(data, &saved) == nil && saved.Version == loginVersion && saved.Token != nil
	return saved, found
}

// Logout forgets the server's token, and reports whether there was one.
func (s *Server) Logout() (bool, error) {
	err := s.logins().Delete(s.loginName())
	if fault.Is(err, fault.NotFound) {
		return false, nil
	}
	return err == nil, err
}

// storedLogin uses the saved token, and never waits for a person.
func (s *Server) storedLogin() auth.OAuthHandler {
	if !s.signsIn() {
		return nil
	}
	return &keeper{server: s}
}

// keeper reads the token anew for each request, as another tend may have renewed it.
type keeper struct {
	server   *Server
	renewing sync.Mutex
}

// TokenSource implements [auth.OAuthHandler].
func (k *keeper) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	saved, found := k.server.loadLogin()
	if !found {
		return nil, nil
	}
	var err error
	if !saved.Token.Valid() && saved.Token.RefreshToken != "" {
		saved, err = k.renew(ctx, saved.Token.AccessToken)
	}
	return oauth2.StaticTokenSource(saved.Token), err
}

// Authorize implements [auth.OAuthHandler]. A token may be refused before its time, or have none.
func (k *keeper) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	_ = response.Body.Close()
	if response.StatusCode == http.StatusForbidden && !strings.Contains(response.Header.Get("WWW-Authenticate"), "insufficient_scope") {
		return k.server.unavailable("refuses the request (HTTP 403). Check that your account and its headers allow it.")
	}
	if response.StatusCode == http.StatusForbidden {
		return k.needsLogin()
	}
	_, err := k.renew(ctx, strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	return err
}

func (k *keeper) needsLogin() error {
	return k.server.unavailable("needs a login. The user must run `tend mcp login %s`, or give it a key in its headers.", shell.Quote(k.server.Config.Name))
}

// renew replaces a token that no longer works.
func (k *keeper) renew(ctx context.Context, spent string) (login, error) {
	k.renewing.Lock()
	defer k.renewing.Unlock()
	saved, found := k.server.loadLogin()
	if found && saved.Token.AccessToken != spent {
		return saved, nil
	}
	if !found || saved.Token.RefreshToken == "" {
		return saved, k.needsLogin()
	}
	// A refresh token may work only once, so an exchange that has begun is seen through.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	client := oauth2.Config{ClientID: saved.ClientID, ClientSecret: saved.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: saved.TokenURL, AuthStyle: saved.AuthStyle}}
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: saved.Token.RefreshToken}).Token()
	if err != nil {
		return saved, k.needsLogin()
	}
	saved.Token = token
	return saved, k.server.saveLogin(ctx, saved)
}
