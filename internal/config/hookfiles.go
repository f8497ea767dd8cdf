package config

// HooksFile holds a source's hooks.
const HooksFile = "hooks.json"

// HookFile is a file that may have the key "hooks". Content is strict JSON, with the file's own lines.
type HookFile struct {
	Path    string
	Content []byte
}

// ReadJSON returns a file of a source as strict JSON, or nil if there is none.
func ReadJSON(source Source, name string) ([]byte, error) {
	data, err := source.File(name)
	if err != nil || data == nil {
		return nil, err
	}
	return strictJSON(source.Path(name), data)
}
