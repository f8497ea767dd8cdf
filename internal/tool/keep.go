package tool

import "context"

// Keep is a change to what tend itself stores. It needs no approval, and a dry run leaves it out.
type Keep struct {
	Apply func(context.Context) error
	// Notice, if any, tells the person about it.
	Notice string
	// Result is the call's result once Apply has succeeded.
	Result Result
}

// Keeper defines a tool that may propose a [Keep]. Its answer holds once that is applied.
func Keeper[In, Out any](spec Spec, plan func(context.Context, *Env, In) (Answer[Out], *Keep, error)) *Tool {
	spec.Policy = State
	return define[In, Out](spec, plan, func(ctx context.Context, env *Env, in In) (Proposal, error) {
		answer, keep, err := plan(ctx, env, in)
		result := Result{OK: true, Text: answer.Text, Data: answer.Data}
		if keep == nil {
			return result, err
		}
		keep.Result = result
		return *keep, err
	})
}
