package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// schemaProblem replaces huma's reply to a request that its schema refuses.
func schemaProblem(_ int, message string, causes ...error) huma.StatusError {
	const mostFaults = 20
	p := problem(http.StatusBadRequest, "VALIDATION", message)
	var sentences []string
	for _, cause := range causes[:min(len(causes), mostFaults)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](cause)
		if !ok {
			continue
		}
		if detail.Location == "path.id" {
			return notFound("id")
		}
		fault := faultOf(detail)
		p.Errors = append(p.Errors, fault)
		sentences = append(sentences, fault.Field+": "+fault.Message)
	}
	if sentences != nil {
		p.Detail = strings.Join(sentences, "; ")
	}
	return p
}

func faultOf(detail *huma.ErrorDetail) Fault {
	location, message := detail.Location, detail.Message
	if missing, ok := strings.CutPrefix(message, "expected required property "); ok {
		location, message = location+"."+strings.TrimSuffix(missing, " to be present"), "is required"
	}
	if _, field, ok := strings.Cut(location, "."); ok {
		location = field
	}
	return Fault{Field: location, Message: message}
}
