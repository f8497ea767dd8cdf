package proc

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const (
	maxRunningJobs = 32
	// maxJobs bounds the list, from which the oldest that have exited go.
	maxJobs = 64
)

// Jobs are the processes that a model or a person can name by a number. It is safe for concurrent use.
type Jobs struct {
	mu   sync.Mutex
	list []*Process
	last int
}

func (j *Jobs) add(start func() (*Process, error)) (*Process, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p, err := start()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(j.list, (*Process).Exited); len(j.list) >= maxJobs && i >= 0 {
		j.list = slices.Delete(j.list, i, i+1)
	}
	j.last++
	p.ID, j.list = j.last, append(j.list, p)
	return p, nil
}

// Room returns why no more jobs should be started, or nil.
func (j *Jobs) Room() error {
	if len(slices.DeleteFunc(j.All(), (*Process).Exited)) >= maxRunningJobs {
		return fault.New(fault.TooLarge, "%d jobs are running, which is the limit. Stop one with the job tool first.", maxRunningJobs)
	}
	return nil
}

// All returns the jobs, the oldest first.
func (j *Jobs) All() []*Process {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.list)
}

// Find returns the job with this number.
func (j *Jobs) Find(id int) (*Process, error) {
	all := j.All()
	if i := slices.IndexFunc(all, func(p *Process) bool { return p.ID == id }); i >= 0 {
		return all[i], nil
	}
	if len(all) == 0 {
		return nil, fault.New(fault.NotFound, "there is no job %d, and no other. Jobs end with the tend that started them.", id)
	}
	return nil, fault.New(fault.NotFound, "there is no job %d. The jobs are:\n%s", id, j)
}

// String lists the jobs, one a line, safe for a terminal.
func (j *Jobs) String() string {
	var lines string
	for _, p := range j.All() {
		kind := ""
		if p.IsTerminal() {
			kind = " (terminal)"
		}
		lines += fmt.Sprintf("%d  %s%s  %s\n", p.ID, p.State(), kind, text.VisibleLine(text.Clip(p.Name, 200)))
	}
	return lines
}

// State says for how long the process has run, or how it ended.
func (p *Process) State() string {
	if status, exited := p.Status(); exited && p.Lingers() {
		return fmt.Sprintf("exit %d, but what it started is still running", status)
	} else if exited {
		return fmt.Sprintf("exit %d", status)
	}
	return "running for " + time.Since(p.Started).Round(time.Second).String()
}
