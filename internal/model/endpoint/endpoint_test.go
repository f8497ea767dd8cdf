package endpoint_test

import (
	"net"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/model/endpoint"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for _, address := range []string{"http://h:1/v1", " http://h:1/v1/ ", "HTTP://h:1/v1/chat/completions", "http://me:secret@h:1/v1?key=secret"} {
		parsed, err := endpoint.ParseURL(address)
		if err != nil || (endpoint.Endpoint{URL: parsed}).String() != "http://h:1/v1" {
			t.Errorf("%q: %v, %v", address, parsed, err)
		}
	}
	for _, address := range []string{"localhost:8080/v1", "127.0.0.1:8080", "ftp://h", "http://", "http://h:port"} {
		if _, err := endpoint.ParseURL(address); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestUnknownHostIsNotRetried(t *testing.T) {
	address, _ := endpoint.ParseURL("https://models.invalid/v1")
	err := endpoint.Endpoint{URL: address}.Unreachable(t.Context(), &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}})
	if !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "cannot find the host models.invalid") {
		t.Errorf("error %v", err)
	}
}
