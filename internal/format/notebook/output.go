package notebook

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/picture"
)

// maxImages is how many images one cell brings.
const maxImages = 5

// imageTypes are those that are shown, in order of preference.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif"}

type output struct {
	Type      string           `json:"output_type"`
	Stream    string           `json:"name"`
	Text      lines            `json:"text"`
	Data      map[string]lines `json:"data"`
	Error     string           `json:"ename"`
	Message   string           `json:"evalue"`
	Traceback []string         `json:"traceback"`
}

// show returns the output as text, and adds its image or what is left out to the section.
func (o output) show(section *format.Section) string {
	switch o.Type {
	case "stream":
		return "Output (" + text.VisibleLine(o.Stream) + "):\n" + fenced("", plain(string(o.Text)))
	case "error":
		return "Error:\n" + fenced("", plain(cmp.Or(strings.Join(o.Traceback, "\n"), o.Error+": "+o.Message)))
	}
	var out strings.Builder
	for _, kind := range imageTypes {
		if encoded, ok := o.Data[kind]; ok {
			out.WriteString("Output: (image: " + kind + ")\n")
			addImage(section, string(encoded))
			break
		}
	}
	for _, kind := range []string{"text/markdown", "application/json", "text/plain", "text/latex", "text/html"} {
		// The plain form of something richer may be no more than the name of its class.
		if content, ok := o.Data[kind]; ok && (kind != "text/plain" || len(o.Data) == 1 || !strings.HasPrefix(string(content), "<IPython.")) {
			out.WriteString("Output:\n" + fenced("", plain(string(content))))
			break
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
		if !strings.HasPrefix(kind, "text/") && kind != "application/json" && !slices.Contains(imageTypes, kind) {
			section.Notes = append(section.Notes, "outputs of type "+kind+" are left out")
		}
	}
	return out.String()
}

func addImage(section *format.Section, encoded string) {
	if len(section.Images) == maxImages {
		section.Notes = append(section.Notes, "a cell's images after the fifth are left out")
		return
	}
	data, _ := base64.StdEncoding.DecodeString(encoded) // what is cut short fails as an image
	image, err := picture.Read(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		section.Notes = append(section.Notes, "an image that cannot be read is left out")
		return
	}
	section.Images = append(section.Images, image)
}

// plain drops colours, and the progress lines that later ones drew over.
func plain(written string) string {
	shown := strings.Split(ansi.Strip(written), "\n")
	for i, line := range shown {
		line = strings.TrimRight(line, "\r")
		shown[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(shown, "\n")
}
