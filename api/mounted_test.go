package api

import "regexp"

// Mounted lists what the router really serves, as "GET /v1/auctions/{id}".
func (s *Server) Mounted() (routes []string) {
	parameter := regexp.MustCompile(`:(\w+)`)
	for _, route := range s.router.Routes() {
		routes = append(routes, route.Method+" "+parameter.ReplaceAllString(route.Path, "{$1}"))
	}
	return routes
}
