// Package web fetches addresses and asks search services. Every request goes
// through a [network.Guard].
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
)

const (
	// MaxSize is the most that one download holds, after decompression.
	MaxSize      = 64 << 20
	maxRedirects = 10
	requestTime  = 2 * time.Minute
	userAgent    = "Mozilla/5.0 (compatible; tend)"
)

// Download is a server's answer, whole.
type Download struct {
	// Address is where it came from, after any redirects.
	Address     *url.URL
	Redirected  bool
	ContentType string
	Body        []byte
}

// fetch gets an address. Cookies last only for its redirects.
func fetch(ctx context.Context, guard network.Guard, address string) (*Download, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%q is not a web address: %v. Correct it; a %% sign of its own is written %%25.", text.Clip(address, 200), cause(err))
	}
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20")
	request.Header.Set("Accept", "*/*")
	jar, _ := cookiejar.New(nil) // it never fails
	return send(request, &http.Client{
		Transport: network.Transport{Guard: guard, Limit: requestTime}, Jar: jar,
		CheckRedirect: func(_ *http.Request, earlier []*http.Request) error {
			if len(earlier) > maxRedirects {
				return fault.New(fault.Failed, "%s redirects more than %d times, probably in a circle. Try another address.", address, maxRedirects)
			}
			return nil
		},
	})
}

func send(request *http.Request, client *http.Client) (*Download, error) {
	request.Header.Set("User-Agent", userAgent)
	response, err := client.Do(request)
	if err != nil {
		return nil, explain(request.URL, err)
	}
	defer response.Body.Close()
	download := &Download{Address: response.Request.URL, Redirected: response.Request.Response != nil, ContentType: response.Header.Get("Content-Type")}
	name := download.Address.Redacted()
	if response.StatusCode >= http.StatusMultipleChoices {
		const errorPage = 256 << 10
		download.Body, _ = io.ReadAll(io.LimitReader(response.Body, errorPage)) // the status is what matters
		return nil, refusedWith(response, download)
	}
	tooLarge := fault.New(fault.TooLarge, "%s has more than %s, which is the limit. Download it with a command, and read the file.", name, text.Size(MaxSize))
	if response.ContentLength > MaxSize {
		return nil, tooLarge
	}
	if coding := response.Header.Get("Content-Encoding"); coding == "br" || coding == "zstd" || coding == "deflate" {
		return nil, fault.New(fault.Unsupported, "%s came compressed with %s, which was not asked for. Download it with a command.", name, coding)
	}
	download.Body, err = io.ReadAll(io.LimitReader(response.Body, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("the download of %s broke off after %s, so none of it is shown: %w", name, text.Size(int64(len(download.Body))), err)
	}
	if len(download.Body) > MaxSize {
		return nil, tooLarge
	}
	return download, nil
}

// cause drops the method and address that net/http puts before every error.
func cause(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		return outer.Err
	}
	return err
}

func explain(address *url.URL, err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		if last, bad := url.Parse(outer.URL); bad == nil && last.Host != address.Host {
			return fmt.Errorf("%s redirects to %s: %w", address.Host, text.Clip(outer.URL, 200), explain(last, outer.Err))
		}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Failed, "the certificate of %s is not trusted (%v), so nothing was sent. If it is right, the user can add its authority to the system's.", address.Host, untrusted.Err)
	}
	if _, worded := errors.AsType[*fault.Error](err); worded {
		return cause(err)
	}
	return fmt.Errorf("%s gave no usable answer: %w", address.Host, cause(err))
}

// statusError is an answer that is no success.
type statusError struct {
	status int
	// said is the status with the start of the page that came with it.
	said  string
	fault *fault.Error
}

func (e *statusError) Error() string { return e.fault.Message }
func (e *statusError) Unwrap() error { return e.fault }

func refusedWith(response *http.Response, page *Download) error {
	said := strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if view, err := page.View(Whole); err == nil && len(view.Content) > 0 && !(text.Form{}).IsBinary(view.Content) {
		said += " (" + text.Clip(text.OneLine(text.Valid(string(view.Content))), 300) + ")"
	}
	code, advice := fault.Failed, "Check the address, or try later."
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		code, advice = fault.NotFound, "Check the address."
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "It wants a login or a real browser; read sends no credentials."
	case http.StatusTooManyRequests:
		advice = "Wait before you ask again."
	}
	if wait := response.Header.Get("Retry-After"); wait != "" {
		said += ", retry after " + text.Clip(wait, 40)
	}
	return &statusError{response.StatusCode, said, fault.New(code, "%s answered %s. %s", page.Address.Redacted(), said, advice)}
}
