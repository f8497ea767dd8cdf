package agent

import (
	"tend/internal/base/fault"
	"tend/internal/journal"
	"tend/internal/store/session"
)

// Resume takes up the stored conversation whose id starts with prefix. Call it
// before the first turn. Grants do not come back.
func (a *Agent) Resume(prefix string) (session.Info, error) {
	if a.Store == nil {
		return session.Info{}, fault.New(fault.Unsupported, "conversations are not kept here. Start tend in the project to resume one.")
	}
	info, err := a.Store.Find(prefix)
	if err != nil {
		return info, err
	}
	log, err := a.Store.Open(info, journal.NewID())
	if err != nil {
		return info, err
	}
	conversation, err := log.Load(session.End)
	if err != nil {
		log.Close()
		return info, err
	}
	if log.ID != info.ID {
		a.notify("Conversation %s is open in another tend, so this one goes on in a copy, %s.", info.ID, log.ID)
	}
	a.log = log
	a.Session = log.ID
	a.restore(conversation)
	return log.Info, nil
}

// Close lets other processes continue the conversation. Ending the process does so too.
func (a *Agent) Close() {
	if a.log != nil {
		a.log.Close()
		a.log = nil
	}
}
