//go:build slow

package upgrade

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// A read is a request, and the answer that the released version gave.
type read struct {
	credential, path string
	answer           outcrytest.Reply
}

// reads asks about everything, as an admin, as a bidder and as the public.
func (h *history) reads(large ...string) (reads []read) {
	ask := func(c outcrytest.Client, prefix string, paths ...string) {
		for _, path := range paths {
			reads = append(reads, firstPages(c, prefix+path)...)
		}
	}
	ann := h.Bidder("ann")
	for _, id := range slices.Concat(h.auctions, large) {
		auction := "/v1/auctions/" + id
		for _, c := range []outcrytest.Client{h.Client, ann, h.Anonymous()} {
			ask(c, auction, "", "/bids", "/bids?order=newest")
		}
		ask(h.Client, auction, "/events", "/timeline", "/price-curve",
			"/replay?sequence=2", "/verify", "/watch/snapshot")
	}
	for _, id := range h.auctions {
		ask(h.Client, "/v1/auctions/"+id, "/export")
	}
	for _, id := range slices.Concat(h.open, []string{h.offered}) {
		ask(h.Client, "/v1/auctions/"+id, "/explain?bidder_id=cem")
		ask(ann, "/v1/auctions/"+id, "/explain")
	}
	ask(h.Client, "/v1/auctions/"+large[0], "/replay?sequence=66000")
	for _, sale := range h.sales {
		ask(h.Anonymous(), sale, "", "/lots")
		ask(h.Client, sale, "", "/lots", "/approvals", "/results", "/results?by=buyer", "/results?format=csv")
	}
	for _, bidder := range []string{"ann", "bob", "cem", "dora", "eve", "mallory", "crowd-1"} {
		ask(h.Client, "/v1/bidders/"+bidder, "", "/auctions", "/notices")
	}
	ask(h.Anonymous(), "/v1/auctions", "?limit=10", "?q=telescope", "?status=live&order=ending", "?category=flash")
	ask(h.Client, "/v1/", "auctions?seller_id=sam", "auctions?external_id=sku-1", "sales", "feed", "keys", "webhooks",
		"analytics/bids", "analytics/refusals", "analytics/results?by=category")
	ask(h.Anonymous(), "/.well-known/jwks.json", "")
	return reads
}

// firstPages follows a list's cursors a little way, so that this version is given the released one's.
func firstPages(c outcrytest.Client, path string) (pages []read) {
	for next := path; len(pages) < 3; {
		answer := c.Get(next).Expect(http.StatusOK)
		pages = append(pages, read{c.Credential, next, answer})
		var page struct {
			Cursor string `json:"next_cursor"`
		}
		if json.Unmarshal(answer.Body, &page) != nil || page.Cursor == "" {
			break
		}
		separator := "?"
		if strings.Contains(path, "?") {
			separator = "&"
		}
		next = path + separator + "cursor=" + url.QueryEscape(page.Cursor)
	}
	return pages
}

// mayChange returns patterns for a request's path, a space and a change in its reply. Each needs a reason.
func (h *history) mayChange() *regexp.Regexp {
	voided := `^/v1/auctions/(` + strings.Join(h.voided, "|") + `)`
	return regexp.MustCompile(strings.Join([]string{
		// When the reply was made.
		`^\S+ \S*\.(server_time|as_of):`,
		// The prices that a void bid set gave away the leader's maximum.
		voided + `/bids\S* \.items\.\d+\.price: was \d+, and is <nil>$`,
		voided + `/price-curve \.items:`,
		// A sale's first close now follows its lots.
		`^/v1/sales\S* \S*\.first_close_(at|local):`,
		// Statements and timelines have other words. Their codes, figures and times must stay.
		`/(explain|timeline)\S* \S*\.text:`,
	}, "|"))
}

func (r read) assertAgrees(t *testing.T, c outcrytest.Client, mayChange *regexp.Regexp) {
	reply := c.WithCredential(r.credential).Get(r.path)
	if !assert.Equal(t, http.StatusOK, reply.Status, "GET %s: %s", r.path, reply.Body) {
		return
	}
	now := valuesOf(reply.Body)
	if strings.HasPrefix(r.path, "/v1/bidders/") && strings.HasSuffix(r.path, "/auctions") {
		// The list has gained the auctions on which all the bidder's bids were refused, so that they have no alias.
		list := now.(object)
		list["items"] = slices.DeleteFunc(list["items"].([]any), func(item any) bool {
			return item.(object)["alias"] == ""
		})
	}
	if statement, isObject := now.(object); isObject && strings.Contains(r.path, "/explain") {
		// Statements have gained topics.
		statement["findings"] = slices.DeleteFunc(statement["findings"].([]any), func(finding any) bool {
			return slices.Contains([]any{"payment", "voids", "correction"}, finding.(object)["topic"])
		})
	}
	found := slices.DeleteFunc(changes("", valuesOf(r.answer.Body), now), func(change string) bool {
		return mayChange.MatchString(r.path + " " + change)
	})
	assert.Empty(t, found[:min(3, len(found))], "GET %s", r.path)
}

type csvLine string

// valuesOf reads a reply as JSON, or else line by line.
func valuesOf(body []byte) any {
	var value any
	if json.Unmarshal(body, &value) == nil {
		return value
	}
	var lines []any
	for line := range bytes.Lines(body) {
		var value any
		if json.Unmarshal(line, &value) != nil {
			value = csvLine(strings.Trim(string(line), "\uFEFF\r\n")) // Excel needs the mark that CSV has gained.
		}
		lines = append(lines, value)
	}
	return lines
}

// changes lists where a JSON value is no longer what it was. An object may have gained fields, and CSV columns.
func changes(at string, was, is any) (found []string) {
	switch was := was.(type) {
	case object:
		if is, same := is.(object); same {
			for name, value := range was {
				if _, kept := is[name]; !kept {
					found = append(found, fmt.Sprintf("%s.%s: is gone", at, name))
					continue
				}
				found = append(found, changes(at+"."+name, value, is[name])...)
			}
			return found
		}
	case csvLine:
		if is, same := is.(csvLine); same && strings.HasPrefix(string(is+","), string(was+",")) {
			return nil
		}
	case []any:
		if is, same := is.([]any); same && len(is) == len(was) {
			for i := range was {
				found = append(found, changes(fmt.Sprint(at, ".", i), was[i], is[i])...)
			}
			return found
		}
	default:
		if was == is {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s: was %.300s, and is %.300s", at, fmt.Sprint(was), fmt.Sprint(is))}
}

func TestOnlyAnAddedFieldIsNoChange(t *testing.T) {
	const was = `{"a": [{"b": 1}], "c": null}`
	for is, count := range map[string]int{
		`{"a": [{"b": 1, "new": 2}], "c": null}`: 0,
		`{"a": [{"b": 2}], "c": null}`:           1,
		`{"a": [{"b": 1}, {}], "c": null}`:       1,
		`{"a": [{"b": 1}]}`:                      1,
		`{"a": 1, "c": {}}`:                      2,
	} {
		require.Len(t, changes("", valuesOf([]byte(was)), valuesOf([]byte(is))), count, is)
	}
	for is, count := range map[string]int{"a,b,new\n1,2,3\n": 0, "a,b\n1,23\n": 1, "new,a,b\n3,1,2\n": 2} {
		require.Len(t, changes("", valuesOf([]byte("a,b\n1,2\n")), valuesOf([]byte(is))), count, is)
	}
}
