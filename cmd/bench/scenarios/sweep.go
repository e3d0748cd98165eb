package scenarios

import (
	"cmp"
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

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
)

var sweepScenario = scenario{name: "sweep", run: sweep,
	about: "Routes and commands, slowest first. The ordinary size is 4,000 auctions with 5 bids each, half of them finished, " +
		"one with 1,000 bids and a sale of 500 lots. A read is the median of three; all else runs once."}

func sweep(b *bench) {
	ordinary, _ := b.tour(1)
	large, untimed := b.tour(10)
	var rows [][]string
	for _, name := range slices.SortedFunc(maps.Keys(large), func(x, y string) int { return cmp.Compare(large[y], large[x]) }) {
		rows = append(rows, []string{"`" + name + "`", report.Time(ordinary[name]).String(), report.Time(large[name]).String(),
			(report.Ratio(large[name]) / report.Ratio(ordinary[name])).String()})
	}
	b.report.Table([]string{"What", "Ordinary", "Ten times that", "Growth"}, rows...)
	if untimed != nil {
		b.report.Text("Not timed here: `" + strings.Join(untimed, "`, `") + "`.")
	}
}

// A tour takes the steps in order on a site of one size.
type tour struct {
	*site
	values map[string]string // for the {names} in steps
}

// tour returns each step's time, and the routes of the OpenAPI document that no step took.
func (b *bench) tour(size int) (times map[string]time.Duration, untimed []string) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	t := &tour{site: b.emptySite()}
	defer t.close()
	t.prepare(size, receiver.URL)

	times = map[string]time.Duration{}
	var failures []string
	for _, step := range steps {
		if err := catch(func() { times[step.what] = t.take(step) }); err != nil {
			check(b.ctx.Err())
			failures = append(failures, step.what+": "+err.Error())
		}
	}
	expect(failures == nil, "%s", strings.Join(failures, "\n"))
	return times, t.untimed()
}

func (t *tour) prepare(size int, receiver string) {
	b, ended := t.b, time.Now().Add(-time.Minute)
	t.seed(seed.Plan{Auctions: size * b.scaled(2000), Bids: 5, Bidders: 5, Finished: true})
	t.seed(seed.Plan{Auctions: size * b.scaled(2000), Bids: 5, Bidders: 5})
	busy := t.seed(seed.Plan{Auctions: 1, Bids: 10 + size*b.scaled(1000), Bidders: 20 * size})
	won := t.seed(seed.Plan{Auctions: 2, Bids: 2, Bidders: 2, EndsAt: ended})
	brief := must(domain.PresetStandard.Rules(domain.Overrides{PaymentWindow: new(domain.Millis(1)), OutageGrace: new(domain.Millis(0))}))
	lapsed := t.seed(seed.Plan{Auctions: 2, Bids: 2, Bidders: 2, EndsAt: ended, Rules: &brief})
	t.serve("--webhook-allow", "127.0.0.1")
	t.awaitCloses(time.Now().Add(time.Hour))

	first, _, _ := busy.Bid(0, 0)
	second, _, _ := busy.Bid(0, 1)
	dir := must(os.MkdirTemp(b.rig.Dir, ""))
	t.values = map[string]string{
		"busy": busy.ids[0].String(), "won": won.ids[0].String(), "won2": won.ids[1].String(),
		"lapsed": lapsed.ids[0].String(), "lapsed2": lapsed.ids[1].String(), "bidder": seed.Bidder(first), "winner": seed.Bidder(second),
		"tomorrow": inDays(1), "next_week": inDays(7), "a_moment_ago": ended.Format(time.RFC3339),
		"sheet": lotCSV(size * b.scaled(500)), "receiver": receiver, "dir": dir,
	}
	check(os.WriteFile(filepath.Join(dir, "lots.csv"), []byte(t.values["sheet"]), 0o600))
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func (t *tour) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return t.values[strings.Trim(name, "{}")] })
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
		_, id, _ := strings.Cut(string(reply), `"id":"`)
		t.values[s.names], _, _ = strings.Cut(id, `"`)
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
		file := must(os.Create(t.fill(target)))
		defer file.Close()
		out = file
	}
	return must(t.Command(t.b.ctx, out, args...)).Elapsed
}

func (t *tour) untimed() (routes []string) {
	var document struct {
		Paths map[string]map[string]struct{} `json:"paths"`
	}
	check(json.Unmarshal(t.call(rig.Request{Path: "/openapi.json"}), &document))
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
