package tool

import "tend/internal/files/change"

// Proposal is what a tool wants: a [Result], [FileChanges], [RowChanges], an
// [Invocation], an [Action], a [Keep], an [Inquiry] or [Tasks], each by value.
// No other package can add a kind, as the executor must know what each does.
type Proposal interface{ isProposal() }

// FileChanges proposes to make, change, move or delete files.
type FileChanges struct{ change.Plan }

// RowChanges proposes a transaction in a database.
type RowChanges struct{ *change.RowPlan }

// Tasks proposes work for child agents.
type Tasks []Task

func (Result) isProposal()      {}
func (FileChanges) isProposal() {}
func (RowChanges) isProposal()  {}
func (Invocation) isProposal()  {}
func (Action) isProposal()      {}
func (Keep) isProposal()        {}
func (Inquiry) isProposal()     {}
func (Tasks) isProposal()       {}
