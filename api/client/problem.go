package client

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

const maxProblemBytes = 64 << 20

// Problem is a reply that is not a success.
type Problem struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Errors []struct {
		Line    int    `json:"line"`
		Column  string `json:"column"`
		Field   string `json:"field"`
		Message string `json:"message"`
	} `json:"errors"`
	// Body is the reply as it came.
	Body []byte `json:"-"`
}

func readProblem(reply *http.Response) *Problem {
	problem := &Problem{Status: reply.StatusCode}
	problem.Body, _ = io.ReadAll(io.LimitReader(reply.Body, maxProblemBytes))
	// A proxy's error page is not JSON; its status is then all there is to tell.
	_ = json.Unmarshal(problem.Body, problem)
	return problem
}

func (p *Problem) Error() string {
	var text strings.Builder
	text.WriteString(Printable(fmt.Sprintf("%s (%s)", cmp.Or(p.Detail, http.StatusText(p.Status)), cmp.Or(p.Code, fmt.Sprint(p.Status)))))
	for _, e := range p.Errors {
		if strings.Contains(p.Detail, e.Message) {
			continue
		}
		place := cmp.Or(e.Column, e.Field)
		if e.Line > 0 {
			place = strings.TrimSuffix(fmt.Sprintf("line %d, %s", e.Line, place), ", ")
		}
		text.WriteString("\n  " + Printable(strings.TrimPrefix(place+": "+e.Message, ": ")))
	}
	return text.String()
}
