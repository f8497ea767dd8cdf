package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

// source is a file on this machine, or else a repository on the hub.
type source struct {
	file string

	repository string
	// quant picks a file: a quantisation such as Q8_0, or the file's own name.
	quant string
}

// repositoryPattern also takes what people copy from the hub: the address of a repository or of a file in it.
var repositoryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:https://)?(?:(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)` +
		`(?:/|/tree/main|:([\w./-]+)|/(?:blob|resolve)/main/([\w./-]+)(?:\?.*)?)?$`)
})

func parseSource(name string) (source, error) {
	home, _ := os.UserHomeDir() // with no home, the file is reported as missing
	path := workspace.ExpandHome(home, name)
	info, err := os.Stat(path)
	match := repositoryPattern().FindStringSubmatch(name)
	switch {
	case err == nil && info.Mode().IsRegular():
		return source{file: path}, checkGGUF(path)
	case match != nil && !isGGUFName(match[1]):
		return source{repository: match[1], quant: match[2] + match[3]}, nil
	case err == nil:
		return source{}, fault.New(fault.Unsupported, "%s is not a regular file. Give --model a .gguf file.", name)
	case errors.Is(err, fs.ErrPermission):
		return source{}, err
	default:
		return source{}, fault.New(fault.NotFound,
			"there is no model file %q. With --local, --model takes a .gguf file or a Hugging Face repository, such as %s.", name, DefaultModel)
	}
}

func isGGUFName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gguf") }

func checkGGUF(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var magic [4]byte
	if _, err := io.ReadFull(file, magic[:]); err != nil || string(magic[:]) != "GGUF" {
		return fault.New(fault.Unsupported, "%s is not a GGUF file. Download the model's GGUF release, or convert it with llama.cpp.", path)
	}
	return nil
}
