package watch

import "time"

// Viewer returns who holds the connection.
func (w *Watcher) Viewer() Viewer {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.viewer
}

// Renew gives the connection a new token: its own bidder's or, if it was anonymous, anyone's.
func (w *Watcher) Renew(bidderID, token string, expires time.Time) error {
	if w.viewer.BidderID != bidderID {
		if w.viewer.BidderID != "" {
			return ErrOtherBidder
		}
		w.hub.mu.Lock()
		err := w.hub.seat(bidderID)
		w.hub.mu.Unlock()
		if err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.viewer.BidderID, w.viewer.Token, w.viewer.Expires = bidderID, token, expires
	w.watchExpiry()
	return nil
}

// watchExpiry needs w.mu.
func (w *Watcher) watchExpiry() {
	if w.expiry != nil {
		w.expiry.Stop()
	}
	if !w.viewer.Expires.IsZero() {
		w.expiry = time.AfterFunc(time.Until(w.viewer.Expires), func() { w.end(tokenExpired) })
	}
}

func (w *Watcher) ping() {
	if err := w.transport.ping(w.hub.limits.Patience); err != nil {
		w.outlet.abort(err)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.gone {
		w.pinger.Reset(w.hub.limits.Patience)
	}
}

// end says goodbye. The goroutine that reads the connection then sees it close, and calls leave.
func (w *Watcher) end(why Farewell) {
	w.mu.Lock()
	w.leaving = &why
	transport := w.transport
	w.mu.Unlock()
	if transport != nil {
		transport.goodbye(why)
	}
}

// leave gives back all that the watcher holds, once its connection has closed.
func (w *Watcher) leave() {
	for _, id := range w.Following() {
		w.Unsubscribe(id)
	}
	w.mu.Lock()
	w.gone = true
	w.pinger.Stop()
	if w.expiry != nil {
		w.expiry.Stop()
	}
	w.mu.Unlock()
	if w.outlet.finish() {
		w.hub.stalled.Add(1)
	}
	w.hub.forget(w, w.viewer)
}
