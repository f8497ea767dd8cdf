package agent

// notes returns the part of the system prompt that says which notes there are, if any.
func (a *Agent) notes() []string {
	const most = 800
	if a.Notes == nil || a.Executor.Workspace.Organize {
		return nil
	}
	overview, err := a.Notes(min(most, a.Executor.Budget()/8))
	if err != nil {
		a.notify("The notes of earlier conversations were left out: %v", err)
	}
	if overview == "" {
		return nil
	}
	return []string{overview}
}
