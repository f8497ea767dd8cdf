package read

import (
	"fmt"
	"time"

	"tend/internal/base/text"
	"tend/internal/files/change"
	"tend/internal/files/revision"
	"tend/internal/format/media"
	"tend/internal/format/picture"
	"tend/internal/model"
	"tend/internal/tool"
)

// image returns the file's header if it is an image and no bytes of it are selected.
func (s *source) image(part selector) *media.Image {
	if part.bytes != nil {
		return nil
	}
	return media.ImageOf(s, s.size)
}

func readImage(env *tool.Env, file *source, image *media.Image) (tool.Answer[readData], error) {
	if image.IsHEIF() {
		facts := fmt.Sprintf("%s, %dx%d", image.Format, image.Width, image.Height)
		if taken := media.TakenOf(file, file.size); !taken.IsZero() {
			facts += "; taken " + taken.Format(time.DateTime)
		}
		return describeOnly(env, file, facts+"; only a copy saved as JPEG or PNG can be shown")
	}
	prepared, err := picture.Read(file, file.size)
	if err != nil {
		return tool.Answer[readData]{}, fmt.Errorf("%s: %w", file.name, err)
	}
	digest, err := change.DigestOf(file.stored(0))
	if err != nil {
		return tool.Answer[readData]{}, err
	}
	env.Revisions.Saw(file.key, revision.Reading{Digest: digest})
	data := readData{Path: file.name, SHA256: digest, Tag: change.Tag(digest), Size: file.size, Binary: true, MediaType: "image/" + image.Format}
	note := fmt.Sprintf("%s\n(image: %s) %dx%d, %s\n", header(data), data.MediaType, image.Width, image.Height, text.Size(file.size))
	return tool.Answer[readData]{Text: note, Data: data, Images: []model.Image{prepared}}, nil
}
