package commands

// Waiting counts the commands that have no answer yet.
func (e *Engine) Waiting() int64 { return e.waiting.Load() }
