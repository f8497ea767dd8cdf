package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// checkHost lets only a key from known_hosts pass, whatever StrictHostKeyChecking says.
func (t target) checkHost(config *ssh.ClientConfig) error {
	known, err := knownhosts.New(slices.Concat(
		t.files("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2"),
		t.files("globalknownhostsfile", systemFolder+"/ssh_known_hosts"))...)
	if err != nil {
		return fault.New(fault.Invalid, "the list of known hosts cannot be used (%v). The user must correct or remove that line.", err)
	}
	name := t.host.Address()
	if alias := t.first("hostkeyalias"); alias != "" {
		name = net.JoinHostPort(alias, "22") // it stands for the port too
	}
	check := func(key ssh.PublicKey) error { return known(name, &net.TCPAddr{}, key) }
	config.HostKeyAlgorithms = preferredAlgorithms(check)
	config.HostKeyCallback = func(_ string, _ net.Addr, key ssh.PublicKey) error {
		err := check(key)
		if certificate, ok := key.(*ssh.Certificate); ok && err != nil && check(certificate.Key) == nil {
			return nil
		}
		return t.explainKey(key, err)
	}
	return nil
}

func (t target) explainKey(key ssh.PublicKey, err error) error {
	shown := key.Type() + " " + ssh.FingerprintSHA256(key)
	switch mismatch, ok := errors.AsType[*knownhosts.KeyError](err); {
	case err == nil:
		return nil
	case !ok:
		return fault.New(fault.Denied, "the key of %s (%s) is not accepted: %v. Do not look for another way; tell the user.", t.host, shown, err)
	case len(mismatch.Want) == 0:
		return fault.New(fault.Denied, "%s is not in known_hosts, so tend did not log in. Its key is %s. Do not add it yourself: the user must check it, by running `%s` once.", t.host, shown, t.command())
	default:
		return fault.New(fault.Denied, "the key of %s has CHANGED, so tend did not log in: it may be another machine. It sent %s, which is not the key in %s, line %d. Do not look for another way; tell the user.",
			t.host, shown, mismatch.Want[0].Filename, mismatch.Want[0].Line)
	}
}

// preferredAlgorithms puts first the kinds of key that are known for a host.
// It has several, and one of another kind would pass for a changed key.
func preferredAlgorithms(check func(ssh.PublicKey) error) []string {
	all := ssh.SupportedAlgorithms().HostKeys
	nobodys, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	mismatch, _ := errors.AsType[*knownhosts.KeyError](check(nobodys))
	var kinds []string
	for _, known := range cmp.Or(mismatch, &knownhosts.KeyError{}).Want {
		if isAuthority(known) {
			return all // certificates come first in it
		}
		kinds = append(kinds, strings.Replace(known.Key.Type(), ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, 1))
	}
	// For a stranger, this is the key whose fingerprint ssh would show.
	return slices.Concat(kinds, []string{ssh.KeyAlgoED25519}, all)
}

func isAuthority(known knownhosts.KnownKey) bool {
	content, _ := os.ReadFile(known.Filename) // it was just read
	lines := text.Lines(string(content))
	return known.Line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[known.Line-1]), "@cert-authority")
}

// identities are the keys to log in with.
type identities struct {
	signers []ssh.Signer
	// locked are key files that need a passphrase or a device, and are not in the agent.
	locked []string
}

// identities puts the configured keys first, as a server allows only a few tries.
// The agent is in use until ctx ends.
func (t target) identities(ctx context.Context) identities {
	var found identities
	var held []ssh.Signer
	socket := cmp.Or(t.first("identityagent"), "SSH_AUTH_SOCK")
	if socket == "SSH_AUTH_SOCK" {
		socket = "$" + socket
	}
	if socket != "none" {
		if conn, err := net.Dial("unix", t.expand(socket)); err == nil { // many people have no agent
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			held, _ = agent.NewClient(conn).Signers()
		}
	}
	for _, file := range t.files("identityfile", "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa") {
		signer := signerOf(file, held)
		if signer == nil {
			found.locked = append(found.locked, file)
			continue
		}
		for _, name := range append(t.files("certificatefile"), file+"-cert.pub") {
			if certificate, ok := publicKeyIn(name).(*ssh.Certificate); ok {
				if certified, err := ssh.NewCertSigner(certificate, signer); err == nil {
					found.signers = append(found.signers, certified)
				}
			}
		}
		found.signers = append(found.signers, signer)
	}
	for _, signer := range held {
		if !strings.EqualFold(t.first("identitiesonly"), "yes") && holding(found.signers, signer.PublicKey()) == nil {
			found.signers = append(found.signers, signer)
		}
	}
	return found
}

// signerOf returns a key file's signer or, if it is locked or only the public half, the agent's for it.
func signerOf(file string, held []ssh.Signer) ssh.Signer {
	content, _ := os.ReadFile(file) // what cannot be read counts as locked
	signer, err := ssh.ParsePrivateKey(content)
	if err == nil {
		return signer
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return holding(held, locked.PublicKey)
	}
	return holding(held, publicKeyIn(strings.TrimSuffix(file, ".pub")+".pub"))
}

func publicKeyIn(file string) ssh.PublicKey {
	content, _ := os.ReadFile(file) // then there is no key
	key, _, _, _, _ := ssh.ParseAuthorizedKey(content)
	return key
}

func holding(signers []ssh.Signer, key ssh.PublicKey) ssh.Signer {
	for _, signer := range signers {
		if key != nil && bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) {
			return signer
		}
	}
	return nil
}

func (i identities) refused(t target) error {
	advice := "The user must set up a key for it; tend asks for no password."
	if len(i.locked) > 0 {
		advice = "A key is locked or unreadable: the user must run `ssh-add " + i.locked[0] + "`."
	}
	if t.skipped {
		advice += " A Match block of the SSH configuration was left out, as tend runs no exec."
	}
	return fault.New(fault.Unavailable, "the login as %s failed (%s offered). %s", t, text.Count(len(i.signers), "key"), advice)
}
