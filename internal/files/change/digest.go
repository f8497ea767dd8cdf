package change

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	"tend/internal/base/volume"
)

// Digest returns the revision of the bytes.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Key names what belongs to a project's root, or to any other text, in tend's own folders.
// Stored data is found by it, so it never changes.
func Key(name string) string { return Digest([]byte(name))[:16] }

// DigestOf returns the revision of all that r holds.
func DigestOf(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// DigestFile returns the revision of a file.
func DigestFile(path string) (string, error) {
	file, err := volume.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return DigestOf(file)
}

// Tag returns the short form of a revision.
func Tag(digest string) string { return digest[:min(len(digest), 8)] }
