package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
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
	Class       work.Class      // left out, Reads for a GET (Browsing without a credential) and else Commands
	Status      int             // of success; 200 if left out
	AlsoStatus  []int           // other statuses that carry the same body as success
	Produces    []string        // media types of the reply other than JSON
	TakesFile   bool            // the body is a file, which the handler gets from Call.TakeFile
	MaxBody     int64           // bytes; MaxJSONBody if left out
	Timeout     time.Duration   // of the handler; if left out, HandlerTimeout for Handle, and none for Stream

	// Atomic is for a write that goes to a table and not to the engine. It is committed together with its reply, so
	// a retry after a crash finds both or neither.
	Atomic bool
	// Cumulative marks the released routes whose effect adds up: see replies.Request. A new route needs no mark.
	Cumulative bool
	// Durable says that the reply needs no confirmation, and so goes on while a synchronous standby is away. That is
	// true of a bid, which is answered only after its own commit is confirmed; of a read that stops at the last
	// durable commit, as the follower and the consumers do; and of a report on the service, which an operator needs
	// most when it is in trouble. Any other route is confirmed, which is safe whatever it reads or writes.
	Durable bool
}

// The time that most handlers have, and that of one which reads or writes every lot of a sale.
const (
	HandlerTimeout   = 30 * time.Second
	WholeSaleTimeout = 2 * time.Minute
)

// None is the input of a route that takes nothing, or the output of one whose reply is not JSON.
type None = struct{}

// Handle declares an operation that answers with JSON. In is a huma input: fields tagged path, query or header, and
// a Body. Structs embedded in it must be exported.
func Handle[In, Out any](s *Server, r Route, handle func(*Call, *In) (Out, error)) {
	r.Timeout = cmp.Or(r.Timeout, HandlerTimeout)
	Stream[Out](s, r, func(c *Call, in *In) error {
		out, err := handle(c, in)
		if err != nil {
			return err
		}
		return WriteJSON(c.Gin, cmp.Or(r.Status, http.StatusOK), out)
	})
}

// Stream is Handle for a handler that writes its own reply, such as a file. Out describes the reply when it is JSON.
// An error after the first byte cuts the connection, so that a part never passes for the whole.
func Stream[Out, In any](s *Server, r Route, handle func(*Call, *In) error) {
	body, _ := reflect.TypeFor[In]().FieldByName("Body")
	p := pipeline{route: r, bodyType: body.Type}
	p.signedIn, p.anonymous = s.lanes(r)
	register[In, Out](s, r, p.serve, func(ctx context.Context, in *In) (*None, error) {
		c := callOf(ctx)
		s.fail(c.Gin, handle(c, in))
		c.Gin.Writer.WriteHeaderNow()
		return nil, nil // To huma, this means that the reply is written.
	})
}

// Direct declares a route whose handler does everything itself, Admit included, because it is too hot for reflection
// or takes over the connection. In and Out only describe it. A handler that outlives writeTimeout sets its own
// deadlines. It takes no turn, and what it reads from the database is of the class Lookups.
func Direct[In, Out any](s *Server, r Route, handle func(*Server, *gin.Context) error) {
	register[In, Out](s, r, handle, nil)
}

// register has huma document and mount a route, behind a gin middleware. Only if that calls Next does huma parse and
// validate an In, and call handle.
func register[In, Out any](
	s *Server, r Route, front func(*Server, *gin.Context) error, handle func(context.Context, *In) (*None, error),
) {
	s.declared = append(s.declared, r)
	group := s.router.Group("", s.confirmed(r, func(c *gin.Context) {
		err := s.checkQuery(r.ID, c.Request.URL)
		if err == nil {
			err = front(s, c)
		}
		s.fail(c, err)
		c.Abort()
	}))
	op := operation(s.spec.Components.Schemas, r, reflect.TypeFor[Out]())
	huma.Register(humagin.NewWithGroup(s.router, group, s.spec), op, handle)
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
