package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
)

const stateVersion = 1

// State is what keeps a person signed in.
type State struct {
	Version int      `json:"version"`
	Cookies []Cookie `json:"cookies"`
	// Storage is the local storage of each origin.
	Storage map[string]Items `json:"storage"`
}

// Items are the keys and values of a storage.
type Items map[string]string

// Cookie is a cookie. One without Expires ends with the browser.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires,omitempty"`
	HTTPOnly bool    `json:"http_only,omitempty"`
	Secure   bool    `json:"secure,omitempty"`
	SameSite string  `json:"same_site,omitempty"`
}

// Cookies returns the cookies of all sites.
func (t *Tab) Cookies(ctx context.Context) (cookies []Cookie, err error) {
	_, pages := t.browser.running()
	err = t.within(ctx, stepTime, func(ctx context.Context) error {
		got, err := call(ctx, t.run.session, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: pages})
		for _, c := range got.Cookies {
			cookies = append(cookies, Cookie{c.Name, c.Value, c.Domain, c.Path, max(c.Expires, 0), c.HTTPOnly, c.Secure, string(c.SameSite)})
		}
		return err
	})
	return cookies, err
}

// Storage returns the page's local and session storage.
func (t *Tab) Storage(ctx context.Context) (local, session Items, err error) {
	const read = `function () {
		const items = store => Object.fromEntries(Array.from({length: store.length}, (_, i) => [store.key(i), store.getItem(store.key(i))]));
		try { return [items(localStorage), items(sessionStorage)] } catch { return [{}, {}] }
	}`
	var both [2]Items
	err = t.within(ctx, stepTime, func(ctx context.Context) error { return t.runOn(ctx, Element{}, &both, read) })
	return both[0], both[1], err
}

// State returns all cookies, and the local storage of the sites that are open.
func (b *Browser) State(ctx context.Context) (State, error) {
	state := State{Version: stateVersion, Storage: map[string]Items{}}
	current, err := b.Tab(0)
	if err != nil {
		return state, err
	}
	for _, tab := range b.Tabs() {
		address, err := url.Parse(tab.Address())
		if err != nil || !strings.HasPrefix(address.Scheme, "http") {
			continue
		}
		local, _, err := tab.Storage(ctx)
		if err != nil {
			return state, err
		} else if len(local) > 0 {
			state.Storage[address.Scheme+"://"+address.Host] = local
		}
	}
	state.Cookies, err = current.Cookies(ctx)
	return state, err
}

// Restore adds a state to the browser's. It contacts nobody.
func (b *Browser) Restore(ctx context.Context, state State) error {
	tab, err := b.newTab(ctx)
	if err != nil {
		return err
	}
	defer tab.Close()
	_, pages := b.running()
	params := storage.SetCookiesParams{BrowserContextID: pages, Cookies: []*cdpnetwork.CookieParam{}}
	for _, c := range state.Cookies {
		params.Cookies = append(params.Cookies, &cdpnetwork.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(c.Expires),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: cdpnetwork.CookieSameSite(c.SameSite),
		})
	}
	if err := tab.within(ctx, stepTime, func(ctx context.Context) error { return do(ctx, tab.run.session, storage.SetCookies, params) }); err != nil {
		return err
	}
	for origin, items := range state.Storage {
		if err := tab.store(ctx, origin, items); err != nil {
			return err
		}
	}
	return nil
}

// store fills an origin's storage from an empty page that stands in for the site.
func (t *Tab) store(ctx context.Context, origin string, items Items) error {
	standIn := origin + "/" + rand.Text()
	t.locked(func() { t.browser.standIn = standIn })
	err := t.Go(ctx, Destination{URL: standIn}, stepTime, Reply{}, func(string) (Destination, error) {
		return Destination{}, fault.New(fault.Invalid, "the saved state has storage for %s, which is not an origin. Save it again.", origin)
	})
	if err != nil {
		return err
	}
	return t.within(ctx, stepTime, func(ctx context.Context) error {
		return t.runOn(ctx, Element{}, nil, `function (items) { for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value) }`, items)
	})
}

// StateFile returns where a state of that name is kept.
func (b *Browser) StateFile(name string) (string, error) {
	if name == "" || len(name) > 64 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return "", fault.New(fault.Invalid, "%q cannot name a saved state. Use up to 64 letters, digits, - and _.", name)
	}
	return filepath.Join(b.Saved, name+".json"), nil
}

// Save writes the state, in one step and for the user's eyes only.
func (s State) Save(path string) error {
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return ownfiles.Write(path, bytes.NewReader(encoded))
}

// LoadState reads what [State.Save] wrote.
func LoadState(path string) (state State, err error) {
	encoded, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		var names []string
		others, _ := os.ReadDir(filepath.Dir(path)) // without the folder there are none
		for _, other := range others {
			if name, saved := strings.CutSuffix(other.Name(), ".json"); saved {
				names = append(names, name)
			}
		}
		return state, fault.New(fault.NotFound, "no state of that name was saved in this project. The saved ones are: %q.", names)
	} else if err != nil {
		return state, err
	}
	if json.Unmarshal(encoded, &state) != nil || state.Version != stateVersion {
		return state, fault.New(fault.Unsupported, "%s is damaged, or from a newer tend. Sign in and save it again.", path)
	}
	return state, nil
}
