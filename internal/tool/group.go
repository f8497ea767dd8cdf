package tool

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"tend/internal/process/proc"
)

// Members are the tools that one tool stands for, such as those of a server,
// which are known only once it has started. Their names begin with that tool's and "__".
type Members interface {
	// Known returns those that are known so far, and starts nothing.
	Known() []*Tool
	Discover(ctx context.Context) ([]*Tool, error)
	// Assume returns the member that a name would stand for, so that a dry run can show its call.
	Assume(name string) *Tool
	// Advice returns whole lines on how to use them, if there are any.
	Advice() string
}

// withMembers returns each tool, followed by its known members.
func withMembers(tools []*Tool) []*Tool {
	all := make([]*Tool, 0, len(tools))
	for _, t := range tools {
		all = append(all, t)
		if t.Members != nil {
			all = append(all, t.Members.Known()...)
		}
	}
	return all
}

// FindOrDiscover is [Toolset.Find], but discovers the members among which the name may be, if admit lets their group through.
func (s *Toolset) FindOrDiscover(ctx context.Context, name string, admit func(group *Tool) error) (*Tool, error) {
	if t, found := s.lookUp(name); found {
		return t, nil
	}
	var failure error
	for _, group := range s.tools {
		if group.Members == nil || !strings.HasPrefix(name, group.Name+"__") {
			continue
		}
		failure = admit(group)
		if failure == nil {
			_, failure = group.Members.Discover(ctx)
		}
		if errors.As(failure, new(proc.Preview)) {
			return group.Members.Assume(name), nil
		}
		if t, found := s.lookUp(name); found {
			return t, nil
		}
	}
	if failure != nil {
		return nil, failure
	}
	return s.Find(name)
}

func (s *Toolset) lookUp(name string) (*Tool, bool) {
	for _, t := range s.tools {
		if t.Name == name || slices.Contains(t.Aliases, name) {
			return t, true
		}
		if t.Members != nil && strings.HasPrefix(name, t.Name) {
			members := t.Members.Known()
			if i := slices.IndexFunc(members, func(member *Tool) bool { return member.Name == name }); i >= 0 {
				return members[i], true
			}
		}
	}
	return nil, false
}

// current returns a tool as it is now, or nil for a member that its group no longer has.
func (s *Toolset) current(t *Tool) *Tool {
	if t.Group != "" {
		t, _ = s.lookUp(t.Name)
	}
	return t
}

// Discover finds the members of every group that admit lets through. A failure shows in the group's health.
func (s *Toolset) Discover(ctx context.Context, admit func(group *Tool) error) {
	var discovering sync.WaitGroup
	for _, group := range s.tools {
		if group.Members != nil && admit(group) == nil {
			discovering.Go(func() { _, _ = group.Members.Discover(ctx) })
		}
	}
	discovering.Wait()
}

// DiscoverFor is [Toolset.Discover] for only the available groups that may have members with these names.
func (s *Toolset) DiscoverFor(ctx context.Context, names []string) {
	s.Discover(ctx, func(group *Tool) error {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, group.Name+"__") }) {
			return errors.New("not needed")
		}
		return s.Admit(group)
	})
}

// Weight returns about how many bytes the tool adds to a request.
func (t *Tool) Weight() int { return len(t.Name) + len(t.Description) + len(t.modelSchema()) }
