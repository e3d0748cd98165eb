package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

func sweep(b *bench) {
	ordinary, _ := b.tour(1)
	large, untimed := b.tour(10)
	slowestFirst := func(x, y string) int { return cmp.Compare(large[y], large[x]) }
	for _, name := range slices.SortedFunc(maps.Keys(large), slowestFirst) {
		b.report.Row([]string{"What", "Ordinary", "Ten times that", "Growth"},
			"`"+name+"`", ordinary[name], large[name], report.Ratio(large[name])/report.Ratio(ordinary[name]))
	}
	if untimed != nil {
		b.report.Text("Not timed here: `" + strings.Join(untimed, "`, `") + "`.")
	}
}

// A tour takes the steps in order on a database of one size.
type tour struct {
	*bench
	values map[string]string // for the {names} in steps
}

// tour returns each step's time, and the routes of the OpenAPI document that no step took.
func (b *bench) tour(size int) (times map[string]time.Duration, untimed []string) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	t, times := &tour{bench: b}, map[string]time.Duration{}
	b.Run(func() {
		t.prepare(size, receiver.URL)
		var failures error
		for _, step := range steps {
			if err := must.Catch(func() { times[step.what] = t.take(step) }); err != nil {
				must.Succeed(b.Context.Err())
				failures = errors.Join(failures, fmt.Errorf("%s: %w", step.what, err))
			}
		}
		must.Succeed(failures)
		untimed = t.untimed()
	})
	return times, untimed
}

func (t *tour) prepare(size int, receiver string) {
	ended := time.Now().Add(-time.Minute)
	t.seed(seed.Plan{Auctions: size * t.scaled(2000), Bids: 5, Bidders: 5, Finished: true})
	t.seed(seed.Plan{Auctions: size * t.scaled(2000), Bids: 5, Bidders: 5})
	busy := t.seed(seed.Plan{Auctions: 1, Bids: 10 + size*t.scaled(1000), Bidders: 20 * size})
	won := t.seed(seed.Plan{Auctions: 2, Bids: 2, Bidders: 2, EndsAt: ended})
	overrides := domain.Overrides{PaymentWindow: new(domain.Millis(1)), OutageGrace: new(domain.Millis(0))}
	brief := must.Get(domain.PresetStandard.Rules(overrides))
	lapsed := t.seed(seed.Plan{Auctions: 2, Bids: 2, Bidders: 2, EndsAt: ended, Rules: &brief})
	t.serve("--webhook-allow", "127.0.0.1")
	t.awaitCloses(time.Now().Add(time.Hour))

	dir := must.Get(os.MkdirTemp(t.Scratch, ""))
	t.values = map[string]string{
		"busy": busy.ids[0].String(), "won": won.ids[0].String(), "won2": won.ids[1].String(),
		"lapsed": lapsed.ids[0].String(), "lapsed2": lapsed.ids[1].String(),
		"bidder": busy.BidderOf(0), "winner": busy.BidderOf(1),
		"tomorrow": inDays(1), "next_week": inDays(7), "a_moment_ago": ended.Format(time.RFC3339),
		"sheet": csvOf(lotSheet(size * t.scaled(500))), "receiver": receiver, "dir": dir,
	}
	must.Succeed(os.WriteFile(filepath.Join(dir, "lots.csv"), []byte(t.values["sheet"]), 0o600))
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (t *tour) fill(text string) string {
	valueOf := func(name string) string { return t.values[strings.Trim(name, "{}")] }
	return placeholder.ReplaceAllStringFunc(text, valueOf)
}

func (t *tour) take(s step) time.Duration {
	t.catchUp()
	verb, rest, _ := strings.Cut(s.what, " ")
	if verb == "outcry" {
		return t.runCommand(rest)
	}
	request := rig.Request{Method: verb, Path: t.fill(rest), Body: t.fill(s.body)}
	if s.body == "{sheet}" {
		request.Header = http.Header{"Content-Type": {spreadsheet.CSVType}}
	}
	began := time.Now()
	reply := t.call(request)
	took := time.Since(began)
	if s.names != "" {
		named := resourceIn(reply)
		if len(named.Items) > 0 {
			named = named.Items[0]
		}
		t.values[s.names] = named.ID
	}
	if verb == http.MethodGet {
		return median([]time.Duration{took, t.time(request), t.time(request)})
	}
	return took
}

// runCommand takes "> file" at the end as a shell would.
func (t *tour) runCommand(line string) time.Duration {
	line, target, redirected := strings.Cut(line, " > ")
	args, out := strings.Fields(line), io.Discard
	for i := range args {
		args[i] = t.fill(args[i])
	}
	if redirected {
		file := must.Get(os.Create(t.fill(target)))
		defer file.Close()
		out = file
	}
	took, _ := t.Command(out, args...)
	return took
}

func (t *tour) untimed() (routes []string) {
	var document struct {
		Paths map[string]map[string]struct{} `json:"paths"`
	}
	must.Succeed(json.Unmarshal(t.call(rig.Request{Path: "/openapi.json"}), &document))
	for path, methods := range document.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			pattern := regexp.MustCompile(fmt.Sprintf(`^%s(\?|$)`, placeholder.ReplaceAllString(route, `[^/]+`)))
			if !slices.ContainsFunc(steps, func(s step) bool { return pattern.MatchString(s.what) }) {
				routes = append(routes, route)
			}
		}
	}
	slices.Sort(routes)
	return routes
}
