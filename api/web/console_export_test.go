package web

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Gaps lists what the API can do and the console cannot, and what the console declares for no route.
func (s *Site) Gaps() (gaps []string) {
	report := func(format string, args ...any) { gaps = append(gaps, fmt.Sprintf(format, args...)) }
	written := map[string]bool{}
	for _, route := range s.api.Routes() {
		c, _, has := s.control(route.ID)
		written[route.ID] = route.Method != http.MethodGet
		if written[route.ID] && has == (withoutControl[route.ID] != "") {
			report("%s needs either a control or a line in withoutControl, in console_controls.go", route.ID)
		}
		if !has {
			continue
		}
		own := s.source("ask-"+c.Route) + s.source("effect-"+c.Route)
		for _, m := range s.members(bodyOf(s.operation(route)), "") {
			inTemplate := strings.Contains(own, `name="`+m.path+`"`)
			if !hasWords(m.name()) && !inTemplate && notAsked[m.name()] == "" {
				report("%s takes %s, which needs its words in console_fields.go", route.ID, m.path)
			}
		}
	}
	for _, c := range controls {
		if !written[c.Route] {
			report("the control %s has no route", c.Route)
		}
	}
	return slices.Sorted(slices.Values(gaps))
}

var calls = regexp.MustCompile(`\{\{template "([^"]+)"`)

// source is the text of a template, and of those that it calls.
func (s *Site) source(name string) (text string) {
	if t := s.templates["console/control"].Lookup(name); t != nil {
		text = t.Tree.Root.String()
	}
	for _, call := range calls.FindAllStringSubmatch(text, -1) {
		text += s.source(call[1])
	}
	return text
}

// notAsked says why a member of a body is not a field.
var notAsked = map[string]string{
	"reason":      "every form ends with it",
	"actor":       "every form ends with it",
	"dry_run":     "a review sends it",
	"auction_ids": "a single lot is paid on its own page",
}
