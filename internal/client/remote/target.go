package remote

import (
	"cmp"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
)

const (
	systemFolder = "/etc/ssh"
	maxJumps     = 8
)

// target is one machine to log in to.
type target struct {
	*settings
	host network.Host
}

func (t target) String() string { return t.user() + "@" + t.host.Address() }

func (s *settings) user() string { return cmp.Or(s.first("user"), s.localUser) }

func (s *settings) hostName() string {
	return cmp.Or(strings.NewReplacer("%%", "%", "%h", s.alias).Replace(s.first("hostname")), s.alias)
}

// route returns the machines on the way to [user@]host[:port], which is the last.
func (m *Machines) route(typed string, depth int) ([]target, error) {
	t, err := m.resolve(typed)
	if err != nil {
		return nil, err
	}
	jumps := t.first("proxyjump")
	if command := t.first("proxycommand"); jumps == "" && command != "" && command != "none" {
		return nil, fault.New(fault.Unsupported, "%s is reached by a ProxyCommand, which tend does not run. The user can set ProxyJump instead, or you can run ssh in a command.", t.alias)
	}
	if jumps == "" || jumps == "none" {
		return []target{t}, nil
	}
	if depth == maxJumps {
		return nil, fault.New(fault.Invalid, "the ProxyJump of %s leads in a circle. The user must correct the SSH configuration.", t.alias)
	}
	// As in ssh, only the first jump may have jumps of its own.
	names := strings.Split(t.expand(jumps), ",")
	hops, err := m.route(names[0], depth+1)
	for _, name := range names[1:] {
		hop, hopErr := m.resolve(name)
		hops, err = append(hops, hop), cmp.Or(err, hopErr)
	}
	return append(hops, t), err
}

func (m *Machines) resolve(typed string) (target, error) {
	s := &settings{alias: strings.TrimSuffix(strings.TrimPrefix(typed, Scheme+"://"), "/"), home: m.Home, values: map[string][]string{}}
	if account, err := user.Current(); err == nil {
		s.localUser = account.Username[strings.LastIndexByte(account.Username, '\\')+1:] // Windows puts the domain first
	}
	if at := strings.LastIndexByte(s.alias, '@'); at >= 0 {
		s.values["user"], s.alias = []string{s.alias[:at]}, s.alias[at+1:]
	}
	if name, port, err := net.SplitHostPort(s.alias); err == nil {
		s.alias = name
		if port != "" {
			s.values["port"] = []string{port}
		}
	}
	s.alias = strings.Trim(s.alias, "[]")
	if s.alias == "" || strings.ContainsAny(s.alias, "/\\ ") || strings.Contains(s.first("user"), ":") {
		return target{}, fault.New(fault.Invalid, "the host is malformed. Give [user@]host[:port], or a name from the SSH configuration; passwords are not taken.")
	}
	own := filepath.Join(m.Home, ".ssh")
	if err := cmp.Or(s.read(filepath.Join(own, "config"), own, 0), s.read(filepath.Join(systemFolder, "ssh_config"), systemFolder, 0)); err != nil {
		return target{}, err
	}
	port, err := strconv.Atoi(cmp.Or(s.first("port"), "22"))
	if err != nil {
		return target{}, fault.New(fault.Invalid, "%q is not a port. A file's address is ssh://host/path, or ssh://host/~/path for one in the home folder.", text.Clip(s.first("port"), 40))
	}
	host, err := network.Host{Name: s.hostName(), Port: port, Alias: s.alias}.Canonical()
	return target{s, host}, err
}

// expand replaces ~, ${VARIABLE} and the usual % tokens.
func (t target) expand(value string) string {
	value = strings.NewReplacer("%%", "%", "%d", t.home, "%h", t.host.Name, "%n", t.alias, "%p", strconv.Itoa(t.host.Port), "%r", t.user(), "%u", t.localUser).Replace(value)
	return workspace.ExpandHome(t.home, os.ExpandEnv(value))
}

// files returns those that a keyword names, or else the defaults, if they exist.
func (t target) files(keyword string, defaults ...string) (files []string) {
	if named := t.values[keyword]; named != nil {
		defaults = named
	}
	for _, name := range defaults {
		if _, err := os.Stat(t.expand(name)); err == nil && !slices.Contains(files, t.expand(name)) {
			files = append(files, t.expand(name))
		}
	}
	return files
}

// command is what the user would type to log in.
func (t target) command() string {
	if t.host.Port == 22 || !strings.EqualFold(t.alias, t.host.Name) {
		return "ssh " + t.alias
	}
	return "ssh -p " + strconv.Itoa(t.host.Port) + " " + t.alias
}
