// Package shell reads a script without running it, and says which commands it
// would start.
//
// It looks through whatever only passes a command on: chains, substitutions,
// `env`, `timeout`, `xargs`, `sh -c` and their like. What depends on the moment,
// such as a variable's value, is marked as unknown and never guessed, so that a
// caller can put it to a person.
package shell

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxDepth bounds scripts inside scripts and wrappers around wrappers.
	maxDepth = 16
	// maxOpenings bounds the brackets of a script, as the parser recurses on each.
	maxOpenings = 20000
)

// Script is what a piece of shell would do.
type Script struct {
	// Commands are all that it starts, at any depth, a wrapper before what it wraps.
	Commands []Command
	// Words are all its words, with redirects, assignments and here-documents.
	Words []Word
	// Writes are the files that it redirects output to.
	Writes []Word
	// Opaque is set if it does more than start its commands: it substitutes,
	// redirects to or from a file, defines something, or does not parse.
	Opaque bool
}

// Command is one program with its arguments.
type Command struct {
	// Variables are set for this command, as NAME=value.
	Variables []Word
	// Words are the program and its arguments. There is at least one.
	Words []Word
	// Transparent marks a wrapper that does nothing but start the next command.
	Transparent bool
	// Passes is how many of a wrapper's last words are the command that it starts.
	Passes int
	// Piped marks a shell that runs whatever arrives on its input.
	Piped bool
}

// Program returns the program's name without its folder, or "" if it is unknown.
func (c Command) Program() string {
	if c.Words[0].Kind != Literal {
		return ""
	}
	return strings.TrimSuffix(path.Base(c.Words[0].Text), ".exe")
}

// Parse reads a script. What cannot be read becomes one unknown command.
func Parse(source string) Script {
	var script Script
	script.read(source, context{})
	return script
}

// context is what a command inherits from those around it.
type context struct {
	depth     int
	variables []Word
	// input is the here-document that the command reads, if it has one.
	input *Word
}

func (s *Script) read(source string, in context) {
	in.depth++
	if in.depth > maxDepth || strings.Count(source, "(")+strings.Count(source, "{") > maxOpenings {
		s.addUnknown(source)
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		s.addUnknown(source)
		return
	}
	// This parser takes a carriage return for a space, and bash for a letter.
	if strings.Contains(source, "\r") {
		s.addUnknown("")
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		s.visit(node, in)
		return true
	})
}

func (s *Script) addUnknown(source string) {
	word := Word{Text: source, Kind: Unknown}
	s.Opaque = true
	s.Words = append(s.Words, word)
	s.Commands = append(s.Commands, Command{Words: []Word{word}})
}

func (s *Script) visit(node syntax.Node, in context) {
	switch node := node.(type) {
	case *syntax.Stmt:
		in.input = nil
		for _, redirect := range node.Redirs {
			in.input = cmp.Or(s.redirect(redirect), in.input)
		}
		if call, ok := node.Cmd.(*syntax.CallExpr); ok {
			s.call(call, in)
		}
	case *syntax.Word:
		s.Words = append(s.Words, expandWord(node)...)
	case *syntax.ParamExp:
		s.Opaque = s.Opaque || !isPlainVariable(node)
	case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.ExtGlob,
		*syntax.FuncDecl, *syntax.DeclClause, *syntax.ForClause, *syntax.TestClause, *syntax.CoprocClause:
		s.Opaque = true
	}
}

// redirect records a redirect, and returns the text that it feeds to the command, if any.
func (s *Script) redirect(redirect *syntax.Redirect) *Word {
	target := plainWord(redirect.Word)
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
		s.Opaque = true // {NAME}> sets a variable
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return new(document(redirect.Hdoc))
	case syntax.WordHdoc:
		return &target
	case syntax.DplIn, syntax.DplOut:
		if target.Kind == Literal && strings.Trim(target.Text, "0123456789-") == "" {
			return nil
		}
	default:
	}
	if target.Kind == Literal && (target.Text == "/dev/null" || target.Text == "/dev/stdout" || target.Text == "/dev/stderr") {
		return nil
	}
	s.Opaque = true
	if redirect.Op != syntax.RdrIn {
		s.Writes = append(s.Writes, target)
	}
	return nil
}

func (s *Script) call(call *syntax.CallExpr, in context) {
	var words []Word
	for _, argument := range call.Args {
		words = append(words, expandWord(argument)...)
	}
	for _, assignment := range call.Assigns {
		value := plainWord(assignment.Value)
		if assignment.Append || assignment.Index != nil || assignment.Array != nil {
			value.Kind = Unknown
		}
		in = in.with(Word{Text: assignment.Name.Value + "=" + value.Text, Kind: value.Kind})
	}
	if len(words) == 0 {
		s.Opaque = true // a lasting assignment, such as to PATH, changes what later words mean
		return
	}
	s.add(words, in)
}

func (c context) with(variable Word) context {
	c.variables = append(c.variables[:len(c.variables):len(c.variables)], variable)
	return c
}
