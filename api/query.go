package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/danielgtaylor/huma/v2"
)

// queryParameters holds the names that a route takes in its query, and for each whether it may be repeated.
type queryParameters map[string]bool

func (s *Server) noteQuery(_ *huma.OpenAPI, op *huma.Operation) {
	known := queryParameters{}
	for _, parameter := range op.Parameters {
		if parameter.In == "query" {
			known[parameter.Name] = parameter.Schema.Type == huma.TypeArray
		}
	}
	s.queries[op.OperationID] = known
}

// checkQuery refuses a query of which a part would be dropped in silence: the reply would answer another question.
// huma's own check would miss a malformed or repeated parameter, and the Direct routes. Probes and the documents
// outside /v1 answer no question, and the tools that fetch them add parameters of their own.
func (s *Server) checkQuery(routeID string, target *url.URL) error {
	if target.RawQuery == "" || !strings.HasPrefix(target.Path, "/v1/") {
		return nil
	}
	known := s.queries[routeID]
	query, err := url.ParseQuery(target.RawQuery)
	if err != nil {
		return Invalid("query", "is malformed: "+err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		repeatable, isKnown := known[name]
		switch {
		case !isText(name):
			return Invalid("query", notText)
		case !isKnown:
			return Invalid(fmt.Sprintf("%.100s", name), "is not a query parameter of this route"+known.advice(name))
		case len(query[name]) > 1 && !repeatable:
			return Invalid(name, "may be given only once")
		case !isText(strings.Join(query[name], " ")):
			return Invalid(name, notText)
		}
	}
	return nil
}

// advice names the parameter that was probably meant, if one is near enough, and lists them all.
func (known queryParameters) advice(sent string) string {
	names := slices.Sorted(maps.Keys(known))
	if len(names) == 0 {
		return ", which takes none"
	}
	sent = strings.ToLower(fmt.Sprintf("%.40s", sent))
	distance := func(name string) int {
		if min(len(name), len(sent)) > 2 && (strings.Contains(name, sent) || strings.Contains(sent, name)) {
			return 1 // as seller for seller_id
		}
		return levenshtein.ComputeDistance(sent, name)
	}
	advice := ", which takes " + strings.Join(names, ", ")
	nearest := slices.MinFunc(names, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= min(2, len(nearest)/2) {
		advice += ". Did you mean " + nearest + "?"
	}
	return advice
}
