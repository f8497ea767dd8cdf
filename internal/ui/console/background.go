package console

import (
	"fmt"
	"time"

	"tend/internal/base/text"
	"tend/internal/process/proc"
	"tend/internal/ui/console/show"
)

// background follows the project's jobs.
type background struct {
	// jobs is nil until the project is open.
	jobs *proc.Jobs
	// ended holds the numbers of those whose end has been seen.
	ended   map[int]bool
	polling bool
}

// checkJobs counts the running jobs, says which have failed, and looks again for as long as one runs.
func (s *screen) checkJobs() {
	const every = 500 * time.Millisecond
	b := &s.background
	if b.jobs == nil {
		return
	}
	s.status.jobs = 0
	for _, job := range b.jobs.All() {
		status, exited := job.Status()
		if !exited || job.Lingers() {
			s.status.jobs++
		}
		if !exited || b.ended[job.ID] {
			continue
		}
		b.ended[job.ID] = true
		if status != 0 && !job.Stopped() {
			name := text.VisibleLine(text.Clip(s.project.Secrets.Text(job.Name), 60))
			s.out.add(block, show.Notice(fmt.Sprintf("Job %d (%s) failed with exit %d. /jobs %d shows its output.", job.ID, name, status, job.ID), s.width))
		}
	}
	if s.status.jobs > 0 && !b.polling {
		b.polling = true
		s.after(every, func(s *screen) {
			s.background.polling = false
			s.checkJobs()
		})
	}
}
