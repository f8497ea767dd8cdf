package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// workspace is a fresh copy of a task's project, with a home folder of its own.
type workspace struct {
	task                  task
	folder, project, home string
	env                   []string
}

const commitAll = `git init -q -b main
	printf '%s\n' __pycache__ .pytest_cache >>.git/info/exclude
	git add -A
	git -c user.name=tasks -c user.email=tasks@example.com commit -qm Release`

// inWorkspace works beside the cache, since sandboxes treat the temporary folder differently.
func (c cache) inWorkspace(ctx context.Context, t task, work func(workspace) error) error {
	parent := string(c) + "-work"
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	folder, err := newFolderIn(parent)
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	w := workspace{task: t, folder: folder, project: filepath.Join(folder, "project"), home: filepath.Join(folder, "home")}
	if err := errors.Join(os.Mkdir(w.home, 0o755), c.layOut(ctx, t, w.project)); err != nil {
		return err
	}
	toolchain, err := c.toolchain(ctx, t, w.project)
	if err != nil {
		return err
	}
	w.env = append([]string{"HOME=" + w.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=dumb"}, toolchain...)
	if t.Registry != "" {
		if _, err := shell(ctx, w.project, w.env, commitAll); err != nil {
			return err
		}
	}
	return work(w)
}

// newFolderIn takes the lowest free number. The path is in the prompt, so a random
// one would change a small model's answers, and lose its server's cache at each task.
func newFolderIn(parent string) (string, error) {
	for n := 1; ; n++ {
		folder := filepath.Join(parent, strconv.Itoa(n))
		if err := os.Mkdir(folder, 0o700); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
	}
}

func (c cache) layOut(ctx context.Context, t task, folder string) error {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	if t.Registry != "" {
		release, err := c.release(ctx, t, t.Version)
		if err != nil {
			return err
		}
		if err := os.CopyFS(folder, os.DirFS(release)); err != nil {
			return err
		}
	}
	if err := writeFiles(folder, t.files); err != nil {
		return err
	}
	_, err := shell(ctx, folder, nil, t.setup)
	return err
}

func writeFiles(folder string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// judge returns what is wrong with the project, or "". It may change the project.
func (c cache) judge(ctx context.Context, w workspace, answer []byte) (string, error) {
	original := filepath.Join(w.folder, "original")
	answerFile := filepath.Join(w.folder, "answer")
	if err := errors.Join(c.layOut(ctx, w.task, original), os.WriteFile(answerFile, answer, 0o644)); err != nil {
		return "", err
	}
	if err := writeFiles(w.project, w.task.hidden); err != nil {
		return "", err
	}
	env := slices.Concat(w.env, []string{"ORIGINAL=" + original, "ANSWER=" + answerFile})
	fault := ""
	if _, err := shell(ctx, w.project, env, w.task.check); err != nil {
		fault = err.Error()
	}
	return fault, ctx.Err()
}

// check proves a task's judge.
func (r runner) check(ctx context.Context, t task) error {
	untouched := r.cache.inWorkspace(ctx, t, func(w workspace) error {
		fault, err := r.cache.judge(ctx, w, nil)
		if err == nil && fault == "" {
			return errors.New("the judge passes the untouched project")
		}
		log.Printf("%s, untouched: %s", t.name, fault)
		return err
	})
	if untouched != nil {
		return untouched
	}
	return r.cache.inWorkspace(ctx, t, func(w workspace) error {
		env := w.env
		if t.Fixed != "" {
			fixed, err := r.cache.release(ctx, t, t.Fixed)
			if err != nil {
				return err
			}
			env = slices.Concat(env, []string{"FIXED=" + fixed})
		}
		answer, err := shell(ctx, w.project, env, t.solution)
		if err != nil {
			return fmt.Errorf("the solution: %w", err)
		}
		fault, err := r.cache.judge(ctx, w, []byte(answer))
		if err != nil {
			return err
		}
		if fault != "" {
			return fmt.Errorf("the judge fails the solution: %s", fault)
		}
		log.Printf("%s: the judge is proved", t.name)
		return nil
	})
}
