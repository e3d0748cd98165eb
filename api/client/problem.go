package client

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"outcry/api/wire"
)

const maxProblemBytes = 64 << 20

// Problem is a reply that is not a success.
type Problem struct {
	wire.Problem
	Body []byte // the reply as it came
}

func readProblem(reply *http.Response) *Problem {
	problem := &Problem{}
	problem.Body, _ = io.ReadAll(io.LimitReader(reply.Body, maxProblemBytes))
	// A proxy's error page is not JSON; its status is then all there is to tell.
	_ = json.Unmarshal(problem.Body, &problem.Problem)
	problem.Status = reply.StatusCode
	return problem
}

func (p *Problem) Error() string {
	detail, code := cmp.Or(p.Detail, http.StatusText(p.Status)), cmp.Or(p.Code, fmt.Sprint(p.Status))
	var text strings.Builder
	text.WriteString(Printable(detail + " (" + code + ")"))
	for _, e := range p.Errors {
		if strings.Contains(p.Detail, e.Message) {
			continue
		}
		place := cmp.Or(OrZero(e.Column), e.Field)
		if line := OrZero(e.Line); line > 0 {
			place = strings.TrimSuffix(fmt.Sprintf("line %d, %s", line, place), ", ")
		}
		text.WriteString("\n  " + Printable(strings.TrimPrefix(place+": "+e.Message, ": ")))
	}
	return text.String()
}
