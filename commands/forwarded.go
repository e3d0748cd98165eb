package commands

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/internal/store/eventlog"
)

// ForwardPath is where a node takes the commands that other nodes have stamped.
const ForwardPath = "/internal/forward"

// credential is what a node must show to one other. Only the database's users can make
// it, so no client can supply a stamp, and it is worthless once that node has gone.
func credential(secret []byte, to uuid.UUID) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write(to[:])
	return "Outcry-Node " + hex.EncodeToString(mac.Sum(nil))
}

// ServeForwarded is the handler for POST on ForwardPath.
//
// It streams each answer as it comes. A batch answered whole could wait for ever: a late
// bid in it waits for the sender's watermark, which waits for the answer to a timely one.
func (e *Engine) ServeForwarded(w http.ResponseWriter, r *http.Request) {
	if !hmac.Equal([]byte(r.Header.Get("Authorization")), []byte(credential(e.member.Secret, e.member.ID))) {
		http.Error(w, "this route is for the cluster's own nodes", http.StatusUnauthorized)
		return
	}
	var batch forwardedBatch
	if err := json.UnmarshalRead(r.Body, &batch, json.RejectUnknownMembers(true)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if err := e.admit(len(batch.Jobs)); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer e.leave(len(batch.Jobs))

	answers := make(chan forwardedAnswer, 2*len(batch.Jobs)) // each may be adopted first
	var jobs []*core.Job
	for i, text := range batch.Jobs {
		j, err := decodeJob(batch.Sender, text)
		l := &forwardedListener{index: i, answers: answers}
		if j.Listener = l; err != nil {
			fail(j, err)
			continue
		}
		if j.ReceivedAt == 0 {
			l.ticket = e.Receive()
			l.ticket.Narrow(eventlog.PartitionSet(0).With(j.Partition()))
			j.ReceivedAt, j.Sender = l.ticket.ReceivedAt, e.member.ID
		}
		jobs = append(jobs, j)
	}
	e.router.dispatch(jobs)

	w.Header().Set("Content-Type", "application/jsonl")
	encoder, controller := jsontext.NewEncoder(w), http.NewResponseController(w)
	for left := len(batch.Jobs); left > 0; {
		if len(answers) == 0 {
			_ = controller.Flush()
		}
		answer := <-answers
		if !answer.Adopted {
			left--
		}
		_ = json.MarshalEncode(encoder, answer) // a sender that has gone tries again
	}
}

// A forwardedListener passes what becomes of a job back to its sender.
type forwardedListener struct {
	index   int
	answers chan<- forwardedAnswer
	ticket  *Ticket // if the sender left the stamping to this node
}

func (l *forwardedListener) Adopted(*core.Job) { l.send(forwardedAnswer{Adopted: true}) }

func (l *forwardedListener) Answered(j *core.Job) {
	l.send(forwardedAnswer{Decision: j.Decision, Result: j.Result, Failure: failureOf(j.Err)})
}

func (l *forwardedListener) send(answer forwardedAnswer) {
	if answer.Index = l.index; l.ticket != nil {
		l.ticket.Release()
	}
	l.answers <- answer
}
