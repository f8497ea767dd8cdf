package agent

import (
	"tend/internal/base/fault"
	"tend/internal/journal"
	"tend/internal/store/session"
)

// Reset starts a new conversation, with no history, grants or known revisions. The mode stays.
func (a *Agent) Reset() {
	a.leave()
	a.Session = journal.NewID()
	a.restore(session.Conversation{})
}

// Resume goes on with the conversation whose id starts with prefix or, if that
// is empty, with the project's latest other one. Grants do not come back.
// After an error the present conversation is untouched.
func (a *Agent) Resume(prefix string) (session.Info, error) {
	if a.Store == nil {
		return session.Info{}, fault.New(fault.Unsupported, "conversations are not kept here. Start tend in the project to resume one.")
	}
	find := a.Store.Find
	if prefix == "" {
		find, prefix = a.Store.Latest, a.Session
	}
	info, err := find(prefix)
	if err != nil || a.log != nil && info.ID == a.Session {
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
	a.leave()
	a.log, a.Session = log, log.ID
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

// leave drops all that belongs to the present conversation, apart from what restore replaces.
func (a *Agent) leave() {
	if a.Renew != nil && (a.system != "" || len(a.history) > 0) {
		if err := a.Renew(); err != nil {
			a.notify("What you allowed earlier still holds, until you start tend again: %v", err)
		}
	}
	a.Close()
	a.inbox.take()
	a.system = ""
}
