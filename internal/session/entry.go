// Package session holds what is kept of a conversation.
package session

import "tend/internal/model"

// Message is a message of the model's history, with what only tend needs of it.
type Message struct {
	model.Message
	// Typed is a user's message as they wrote it, before its @paths were resolved.
	Typed string `json:"typed,omitempty"`
}
