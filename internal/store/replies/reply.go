package replies

import (
	"bytes"
	"io"

	"github.com/google/uuid"
	"github.com/klauspost/compress/s2"
)

// Reply is an HTTP answer.
type Reply struct {
	Status      int
	ContentType string
	Body        []byte
	Compressed  bool `json:",omitzero"` // Body is an S2 stream

	// Shows has the auctions whose text is in the body, or the sale of whose lots it may have any.
	Shows []uuid.UUID `json:",omitempty"`
	// ShowsTakenDown has those that it shows as taken down already. They still have text that an erasure removes.
	ShowsTakenDown []uuid.UUID `json:"-"`
}

const (
	compressAbove = 64 << 10 // far above any reply that holds a secret
	blockBytes    = 1 << 20
)

// WriteBody writes the body as the client is to get it.
func (r Reply) WriteBody(w io.Writer) (err error) {
	if r.Compressed {
		_, err = io.CopyBuffer(w, s2.NewReader(bytes.NewReader(r.Body)), make([]byte, blockBytes))
	} else {
		_, err = w.Write(r.Body)
	}
	return err
}

// A Recorder takes the body of a reply. It compresses a large one as it comes: that of a command on a whole sale has
// tens of megabytes, and holding or copying those makes the collector hold up other requests.
type Recorder struct {
	body       bytes.Buffer
	compressor *s2.Writer
}

func (r *Recorder) Write(p []byte) (int, error) {
	if r.compressor == nil && r.body.Len()+len(p) > compressAbove {
		start := r.body.Bytes()
		r.body = bytes.Buffer{}
		r.compressor = s2.NewWriter(&r.body, s2.WriterConcurrency(1), s2.WriterBlockSize(blockBytes))
		_, _ = r.compressor.Write(start) // A buffer takes every write.
	}
	if r.compressor != nil {
		return r.compressor.Write(p)
	}
	return r.body.Write(p)
}

// Reply ends the body.
func (r *Recorder) Reply(status int, contentType string) Reply {
	if r.compressor != nil {
		_ = r.compressor.Close() // A buffer takes every write.
	}
	return Reply{Status: status, ContentType: contentType, Body: r.body.Bytes(), Compressed: r.compressor != nil}
}
