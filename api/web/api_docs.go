package web

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

type docsPage struct {
	*huma.OpenAPI
	ByTag map[string][]*huma.Operation // each group in the order of its paths
}

func apiDocs(v *visit) error {
	get[struct{}](v, "/openapi.json", nil) // so that the page counts against the rate limit, as the document does
	p := docsPage{v.site.api.OpenAPI(), map[string][]*huma.Operation{}}
	for _, path := range slices.Sorted(maps.Keys(p.Paths)) {
		item := p.Paths[path]
		for _, op := range []*huma.Operation{item.Delete, item.Get, item.Patch, item.Post, item.Put} {
			if op != nil {
				p.ByTag[op.Tags[0]] = append(p.ByTag[op.Tags[0]], op)
			}
		}
	}
	return show(v, "console/docs", p)
}
