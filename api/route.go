package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"outcry/internal/auth"
	"outcry/internal/platform/work"
)

// Route declares one operation, for the router and the OpenAPI document alike.
type Route struct {
	ID          string // the operation's name in generated clients, as in create-auction
	Method      string
	Path        string // with {id} for a parameter
	Tag         string
	Summary     string
	Description string
	Needs       auth.Permission // left out, nobody may call the route
	Class       work.Class      // left out, Reads for a GET and else Commands; without a credential, Reads are Browsing
	Status      int             // of success; 200 if left out
	AlsoStatus  []int           // other statuses that carry the same body as success
	Produces    []string        // media types of the reply other than JSON
	TakesFile   bool            // the body is a file, which the handler gets from takeFile
	MaxBody     int64           // bytes; maxJSONBody if left out
	Timeout     time.Duration   // of the handler; handlerTimeout for route, and none for stream, if left out
	Cumulative  bool            // running it twice would double its effect, so a retry whose first outcome is unknown is refused
}

const handlerTimeout = 30 * time.Second

// none is the input of a route that takes nothing, or the output of one whose reply is not JSON.
type none = struct{}

// route declares an operation that answers with JSON. In is a huma input: fields tagged path, query or header, and
// a Body. Structs embedded in it must be exported.
func route[In, Out any](s *Server, r Route, handle func(context.Context, auth.Caller, *In) (Out, error)) {
	r.Timeout = cmp.Or(r.Timeout, handlerTimeout)
	stream[Out](s, r, func(c *gin.Context, caller auth.Caller, in *In) error {
		out, err := handle(c.Request.Context(), caller, in)
		if err != nil {
			return err
		}
		return writeJSON(c, cmp.Or(r.Status, http.StatusOK), out)
	})
}

// stream is route for a handler that writes its own reply, such as a file. Out describes the reply when it is JSON.
// An error after the first byte cuts the connection, so that a part never passes for the whole.
func stream[Out, In any](s *Server, r Route, handle func(*gin.Context, auth.Caller, *In) error) {
	bind := describe[In, Out](s, r, func(ctx context.Context, in *In) {
		call := callOf(ctx)
		if err := handle(call.gin, call.caller, in); err != nil {
			s.fail(call.gin, err)
		}
		call.gin.Writer.WriteHeaderNow()
	})
	body, takesJSON := reflect.TypeFor[In]().FieldByName("Body")
	p := pipeline{server: s, route: r, bind: bind}
	p.signedIn, p.anonymous = s.lanes(r)
	if takesJSON {
		p.bodyType = body.Type
	}
	s.mount(r, p.serve)
}

// lanes gives a route a queue of its own in each class that its callers can fall in.
func (s *Server) lanes(r Route) (signedIn, anonymous *work.Lane) {
	class := cmp.Or(r.Class, work.Reads)
	if r.Method != http.MethodGet {
		class = cmp.Or(r.Class, work.Commands)
	}
	signedIn = s.Work.Lane(class)
	if class == work.Reads {
		return signedIn, s.Work.Lane(work.Browsing)
	}
	return signedIn, signedIn
}

// direct declares a route whose handler does everything itself, s.admit included, because it is too hot for reflection
// or takes over the connection. In and Out only describe it. A handler that outlives writeTimeout sets its own deadlines.
// It takes no turn, and what it reads from the database is of the class Lookups.
func direct[In, Out any](s *Server, r Route, handle func(*gin.Context) error) {
	describe[In, Out](s, r, func(context.Context, *In) {})
	s.mount(r, handle)
}

var ginPath = strings.NewReplacer("{", ":", "}", "")

func (s *Server) mount(r Route, handle func(*gin.Context) error) {
	s.declared = append(s.declared, r)
	handle = checkingQuery(s.binder.operation, handle)
	s.router.Handle(r.Method, ginPath.Replace(r.Path), s.confirmed(r, s.handler(handle)))
}

func (s *Server) handler(handle func(*gin.Context) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		if err := handle(c); err != nil {
			s.fail(c, err)
		}
	}
}

// describe adds the route to the OpenAPI document. It returns a handler that parses and validates an In, then calls handle.
func describe[In, Out any](s *Server, r Route, handle func(context.Context, *In)) gin.HandlerFunc {
	huma.Register(s.spec, operation(s.spec.OpenAPI().Components.Schemas, r, reflect.TypeFor[Out]()),
		func(ctx context.Context, in *In) (*none, error) {
			handle(ctx, in)
			return nil, nil //nolint:nilnil // To huma, this means that the reply is written.
		})
	return s.binder.last
}

// binder is a huma.Adapter that hands each operation's handler back, so that the pipeline can be put in front of it.
type binder struct {
	http.Handler
	last      gin.HandlerFunc
	operation *huma.Operation // that last serves
}

func (b *binder) Handle(op *huma.Operation, handle func(huma.Context)) {
	documentIdempotency(op)
	b.operation = op
	b.last = func(c *gin.Context) { handle(humagin.NewContext(op, c)) }
}
