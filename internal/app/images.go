package app

import (
	"fmt"
	"os"
	"path/filepath"

	"tend/internal/agent"
	"tend/internal/files/workspace"
	"tend/internal/format/picture"
	"tend/internal/model"
)

// Attachments returns the images that --image names. A relative name starts in
// the current folder, where the shell completed it, or else in the project.
func (p *Project) Attachments(names []string) ([]model.Image, error) {
	var images []model.Image
	for _, given := range names {
		name := given
		if _, err := os.Lstat(given); err == nil {
			name, _ = filepath.Abs(given)
		}
		image, err := p.LoadImage(name)
		if err != nil {
			return nil, fmt.Errorf("--image %s: %w", given, err)
		}
		images = append(images, image)
	}
	return images, nil
}

// LoadImage reads an image that the person named, which may lie outside the roots.
func (p *Project) LoadImage(name string) (model.Image, error) {
	path, err := agent.UserView(p.Workspace, name).Resolve(name, workspace.Read)
	if err != nil {
		return model.Image{}, err
	}
	return picture.Load(path.Abs)
}
