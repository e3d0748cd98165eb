package commands

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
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
	if !hmac.Equal([]byte(r.Header.Get("Authorization")), []byte(credential(e.member.Secret(), e.member.ID))) {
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

	answers, now := make(chan forwardedAnswer, len(batch.Jobs)), time.Now()
	jobs := make([]*job, len(batch.Jobs))
	for i, forwarded := range batch.Jobs {
		jobs[i] = forwarded.job(batch.Sender, now, listenerFunc(func(j *job) {
			answers <- forwardedAnswer{Index: i, Decision: j.decision, Result: j.result, Failure: failureOf(j.err)}
		}))
	}
	e.router.dispatch(jobs)

	w.Header().Set("Content-Type", "application/jsonl")
	encoder, controller := jsontext.NewEncoder(w), http.NewResponseController(w)
	for range batch.Jobs {
		if len(answers) == 0 {
			_ = controller.Flush()
		}
		_ = json.MarshalEncode(encoder, <-answers) // a sender that has gone tries again
	}
}
