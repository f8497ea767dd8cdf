package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"tend/internal/base/fault"
	"tend/internal/model/retry"
)

// Unreachable explains an error of the network. A server that cannot be
// reached fails at once; a connection that broke is worth another try.
func (e Endpoint) Unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper only repeats the address
	}
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case operation != nil && operation.Op == "proxyconnect":
		return fault.New(fault.Unavailable, "cannot reach the proxy for %s: %v. Check HTTPS_PROXY and HTTP_PROXY.", e, operation.Err)
	case is[*net.DNSError](err):
		return fault.New(fault.Unavailable, "cannot find the host %s. Check the address and the network connection.", e.URL.Hostname())
	case operation != nil && operation.Op == "dial":
		return fault.New(fault.Unavailable, "cannot reach %s (%v). %s", e, operation.Err,
			cmp.Or(e.Remedy, "Check that the server is running and that --base-url is right."))
	case is[*tls.CertificateVerificationError](err):
		return fault.New(fault.Unavailable, "%s: %v. Check the address, or add the server's authority to the system's certificates.", e, err)
	case errors.Is(err, http.ErrSchemeMismatch) || is[tls.RecordHeaderError](err):
		return fault.New(fault.Unavailable, "%s does not speak HTTPS. Start --base-url with http://.", e)
	default:
		return &retry.Transient{Reason: fmt.Sprintf("the connection to %s broke: %s", e, e.Quote(err.Error()))}
	}
}

func is[E error](err error) bool {
	return errors.As(err, new(E))
}
