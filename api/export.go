package api

import (
	"io"
	"time"

	"github.com/gin-gonic/gin"

	"outcry/commands"
	"outcry/internal/auth"
)

func (s *Server) export(c *gin.Context, caller auth.Caller, in *ByID) error {
	history, err := s.openHistory(c.Request.Context(), caller, in.ID, "export")
	if err != nil {
		return err
	}
	c.Header("Content-Type", linesType)
	c.Header("Content-Disposition", `attachment; filename="`+in.ID.String()+`.jsonl"`)
	return history.Export(c.Request.Context(), givingWay{c.Writer, s.Engine})
}

// givingWay rests before each write while bids are waiting. An export would otherwise keep two cores busy.
type givingWay struct {
	io.Writer
	engine *commands.Engine
}

func (w givingWay) Write(p []byte) (int, error) {
	if w.engine.Waiting() > 0 {
		time.Sleep(4 * time.Millisecond)
	}
	return w.Writer.Write(p)
}
