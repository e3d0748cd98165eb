package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"outcry/internal/platform/listener"
	"outcry/internal/platform/machine"
	"outcry/internal/platform/work"
)

const (
	uploadTimeout  = 5 * time.Minute // for a file to arrive
	uploadShare    = 8               // the part of the memory that is for files
	uploadPatience = time.Minute
)

// uploads bounds the bytes of the files that a server holds. A file reserves its whole length
// before it is read, so one that has begun is never cut off to make room for another.
type uploads struct {
	room     *semaphore.Weighted
	size     int64
	patience time.Duration // for room
	silence  time.Duration // after which a file that has stopped arriving loses its room
}

func newUploads(silence time.Duration) *uploads {
	size := machine.Allowance() / uploadShare
	return &uploads{room: semaphore.NewWeighted(size), size: size, patience: uploadPatience, silence: silence}
}

// receive waits for room, and reads a file of at most limit bytes. Unless it fails, call release.
func (u *uploads) receive(c *gin.Context, limit int64) (file []byte, release func(), _ error) {
	ctx, length := c.Request.Context(), c.Request.ContentLength
	if length > limit {
		return nil, nil, tooLarge(limit)
	}
	listener.Exempt(ctx)
	control := http.NewResponseController(c.Writer)
	body := &arriving{http.MaxBytesReader(c.Writer, c.Request.Body, limit), control, u.silence, time.Time{}}

	// One that is larger than all the room, or may be, has the room to itself.
	reserved := min(cmp.Or(max(length, 0), limit), u.size)
	waiting, cancel := context.WithTimeout(ctx, u.patience)
	defer cancel()
	if u.room.Acquire(waiting, reserved) != nil {
		if c.GetHeader("Expect") == "" { // Closing a socket with bytes unread resets it, and the reply with it.
			_, _ = io.Copy(io.Discard, body)
		}
		return nil, nil, fmt.Errorf("%w with other uploads; try again shortly", work.ErrShed)
	}
	var err error
	if length > 0 {
		file = make([]byte, length)
		_, err = io.ReadFull(body, file)
	} else {
		file, err = io.ReadAll(body)
	}
	if err != nil {
		u.room.Release(reserved)
		return nil, nil, bodyProblem(err, limit)
	}
	return file, func() { u.room.Release(reserved) }, nil
}

// arriving is a body that may take uploadTimeout in all, so long as it keeps coming.
type arriving struct {
	io.Reader
	control *http.ResponseController
	silence time.Duration
	end     time.Time
}

func (a *arriving) Read(p []byte) (int, error) {
	if a.end.IsZero() {
		a.end = time.Now().Add(uploadTimeout)
	}
	// A closed connection fails the read.
	_ = a.control.SetReadDeadline(time.Now().Add(min(a.silence, time.Until(a.end))))
	return a.Reader.Read(p)
}
